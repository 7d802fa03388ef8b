import pytest
from hypothesis import given
from hypothesis import strategies as st

from descant.editing.budgets import wording
from descant.editing.diff import MAX_WORDS, compare, line_ends, read_lyrics
from descant.errors import DescantError


def changes(old, new, redo=()):
    before, after = read_lyrics(old, "old"), read_lyrics(new, "new")
    found = compare(before, after, redo, line_ends(new))
    return [(wording(before[one.first : one.last]), wording(one.words)) for one in found]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("i'd listen to the radio", "[Chorus]\n[00:12.30]I’d LISTEN, to the “radio”!"),
        ("twenty one guns", "21 guns"),
        ("2 hearts in 1984", "two hearts in nineteen eighty-four"),
        ("hot headed believer", "hot-headed believer"),
        ("their song", "there song"),
        ("hello my love", "[hh ah l ow] my love"),
        ("我爱你", "我愛你。"),
        ("我爱你", "wo3 ai4 ni3"),
    ],
)
def test_what_is_sung_alike_is_no_change(old, new):
    assert changes(old, new) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("when i was young", "when i was small", [("young", "small")]),
        (
            "got my head spinning no kidding i can't pin you down",
            "got my poor head spinning i can't hold you down",
            [("", "poor"), ("no kidding", ""), ("pin", "hold")],
        ),
        (
            "i wonder how i wonder why",
            "i wonder why i wonder how",
            [("how", "why"), ("why", "how")],
        ),
        ("to the end", "to the start", [("end", "start")]),
        ("red 21 guns", "blue twenty one roses", [("red", "blue"), ("guns", "roses")]),
        ("red twenty one guns", "blue 21 roses", [("red", "blue"), ("guns", "roses")]),
        ("we live on", "we live[l ay v] on", [("live", "live[l ay v]")]),
        ("we live on", "we live[l ih v] on", [("live", "live[l ih v]")]),
        ("别说话", "别再说话", [("", "再")]),
        ("all gone", "", [("all gone", "")]),
    ],
)
def test_changes(old, new, expected):
    assert changes(old, new) == expected


def test_a_word_can_be_sung_again():
    line = "listen to the radio"
    assert changes(line, line, ["Radio"]) == [("radio", "radio")]
    assert changes(line, line, ["listen to"]) == [("listen to", "listen to")]
    with pytest.raises(DescantError, match="don't have 'video'"):
        changes(line, line, ["video"])


@pytest.mark.parametrize(("new", "trails"), [("go on now\nsing", True), ("go on\nnow sing", False)])
def test_a_line_break_says_which_line_an_insertion_joins(new, trails):
    (change,) = compare(read_lyrics("go on sing", ""), read_lyrics(new, ""), (), line_ends(new))
    assert change.trails == trails


def test_messages_name_the_lyrics():
    with pytest.raises(DescantError, match=r"^new\.txt: .*привет"):
        read_lyrics("привет", "new.txt")
    with pytest.raises(DescantError, match="limit is 3,000 words"):
        read_lyrics("la " * (MAX_WORDS + 1), "new.txt")


_LINES = st.lists(st.sampled_from(["sun", "moon", "river", "blue", "sky"]), max_size=9)


@given(_LINES, _LINES)
def test_the_changes_turn_the_old_words_into_the_new(old, new):
    found = compare(read_lyrics(" ".join(old), ""), read_lyrics(" ".join(new), ""))
    for change in reversed(found):
        old[change.first : change.last] = [word.text for word in change.words]
    assert old == new
