import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from descant.analysis.alignment import AlignedWord
from descant.editing.budgets import FADE, plan_budgets, wording
from descant.editing.diff import compare, line_ends, read_lyrics
from descant.editing.listening import choose
from descant.errors import DescantError


def timed(line, start=0):
    """Words written as "sky:40", with their frames; a bare number is a rest."""
    words = []
    for item in line.split():
        text, _, frames = item.rpartition(":")
        if text:
            (lyric,) = read_lyrics(text, "")
            edges = np.linspace(start, start + int(frames), len(lyric.phones) + 1).astype(int)
            words.append(AlignedWord(text, lyric.phones, tuple(edges.tolist()), 0.0))
        start += int(frames)
    return words, start


def budgets(line, new, breaths=()):
    words, end = timed(line)
    changes = compare(read_lyrics(wording(words), ""), read_lyrics(new, ""), (), line_ends(new))
    return plan_budgets(words, changes, (0, end), "take.wav", breaths)


def plan(*arguments):
    return [(one.start, one.end, wording(one.old), wording(one.new)) for one in budgets(*arguments)]


def test_a_replacement_keeps_its_time():
    assert plan("the:20 blue:40 sky:80 50", "the grey sky") == [(20, 60, "blue", "grey")]


def test_a_quick_word_may_be_replaced_by_another():
    assert plan("go:40 to:8 sea:40", "go by sea") == [(40, 48, "to", "by")]


def test_an_insertion_takes_the_rest_beside_it():
    line = "go:40 on:40 100 sing:40"
    assert plan(line, "go on now sing") == [(157, 180, "", "now")]
    assert plan(line, "go on now, sing") == [(80, 103, "", "now")]


def test_an_insertion_borrows_from_one_long_neighbour():
    assert plan("i:15 was:20 young:90 then:40", "i was so young then") == [
        (35, 125, "young", "so young")
    ]


def test_an_insertion_borrows_more_when_the_neighbours_are_short():
    (budget,) = budgets("i:30 was:25 young:25 then:25 too:90", "i was really very young then too")
    assert len(budget.old) > 1
    assert budget.end - budget.start >= 10 * (4 + len(budget.old))


def test_a_long_replacement_runs_on_into_the_rest():
    ((start, end, old, new),) = plan("my:30 love:30 200", "my beautiful darling")
    assert (start, old, new) == (30, "love", "beautiful darling")
    assert 100 < end < 160


def test_replaced_words_keep_the_breath_between_them():
    assert plan("go:40 radio:90 30 song:60 now:40", "go silver moon light now") == [
        (40, 130, "radio", "silver moon"),
        (160, 220, "song", "light"),
    ]


def test_a_deletion_takes_the_echo_of_its_word_but_not_the_next_breath():
    line = "go:40 on:40 100 sing:40"
    assert plan(line, "go sing") == [(40, 130, "on", "")]
    assert plan(line, "go sing", [(100, 170)]) == [(40, 100, "on", "")]


def test_spans_that_touch_become_one():
    line = "go:12 far:90 sea:40 red:40 now:40"
    assert plan(line, "go so far tree red now") == [(12, 142, "far sea", "so far tree")]


def test_the_refusal_says_how_many_syllables_fit():
    line = "10 go:30 far:40 now:30"
    with pytest.raises(
        DescantError, match=r'take\.wav, at 0\.4 s: "la la.* 30 syllables'
    ) as raised:
        plan(line, "go " + "la " * 30 + "now")
    most = int(re.search(r'at most (\d+) fit in place of "far"', str(raised.value))[1])
    assert most == 9
    assert plan(line, "go " + "la " * most + "now")[0][:2] == (0, 110)
    with pytest.raises(DescantError, match="at most 9 fit"):
        plan(line, "go " + "la " * (most + 1) + "now")


_WORDS = st.sampled_from(["a", "sun", "river", "strange", "beautiful"])


@given(
    st.lists(
        st.tuples(_WORDS, st.integers(16, 90), st.sampled_from([0, 0, 3, 25, 90])), min_size=1
    ),
    st.lists(_WORDS, max_size=12),
)
def test_budgets_never_overlap_and_give_the_new_lyrics(sung, new):
    line = " ".join(f"{text}:{frames} {rest}" for text, frames, rest in sung)
    words, end = timed(line)
    try:
        spans = budgets(line, " ".join(new))
    except DescantError as error:
        assert len(new) > 0 and " fit" in str(error)
        return
    assert all(0 <= span.start < span.end <= end for span in spans)
    assert all(after.start - before.end >= 2 * FADE for before, after in pairwise(spans))
    kept = [word for word in words if not any(word in span.old for span in spans)]
    assert all(word.end <= span.start or word.start >= span.end for word in kept for span in spans)
    pieces = [(word.start, word.text) for word in kept] + [(s.start, wording(s.new)) for s in spans]
    assert " ".join(text for _, text in sorted(pieces)).split() == new


def test_a_repeated_line_needs_a_time():
    places = [timed("go:50 on:54", start)[0] for start in (100, 204, 3000)]
    with pytest.raises(
        DescantError, match=r"3 times, at 1\.0, 2\.0, 30\.0 s; choose one with --at"
    ):
        choose(places, None, "take.wav")
    assert [choose(places, at, "")[0].start for at in (1.0, 1.7, 2.0, 29)] == [100, 100, 204, 3000]
    with pytest.raises(DescantError, match="isn't sung at 15 s"):
        choose(places, 15, "take.wav")
