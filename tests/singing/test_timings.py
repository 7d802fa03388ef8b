import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import descant
from descant.score.build import build_score
from descant.score.text import parse_text
from descant.singing.captions import format_timings
from descant.singing.timings import Timings
from descant.textgrid import Interval, format_textgrid


def part(text, start=0.0, lengths=None):
    """Words of a second each, unless `lengths` says otherwise."""
    words, marks = [], []
    for word in text.split():
        end = start + (lengths or {}).get(word, 1)
        words.append(Interval(start, end, word.rstrip(",.，")))
        marks.append(word[len(words[-1].text) :])
        start = end
    return Timings(words, [], marks)


def intervals(textgrid):
    found = re.findall(r'xmin = (\S+)\s+xmax = (\S+)\s+text = "(.*)"', textgrid)
    return [(float(start), float(end), text) for start, end, text in found]


def test_words_and_phones_follow_melismas_elisions_and_rests(tmp_path):
    score = parse_text("notes: r:2 C4 D4 E4 F4 r G4 A4 A4\nwords: Hel- _ lo, the~old _ la la.")
    song = descant.sing(score, language="en", timings=tmp_path / "song.TextGrid")
    timings = song.timings["Voice"]
    assert [word.text for word in timings.words] == ["Hello", "the", "old", "la", "la"]
    assert timings.punctuation == [",", "", "", "", "."]
    _, vowel, _, second = [phone for phone in timings.phones if phone.text != "AP"][:4]
    assert (vowel.start, second.start) == pytest.approx((1, 2), abs=0.011)
    assert timings.words[0].start < 1 and 3.5 < timings.words[2].end <= 4
    text = (tmp_path / "song.TextGrid").read_text("utf-8")
    assert re.findall(r'name = "(.*)"', text) == ["words", "phones"]


def test_no_drift_after_ten_minutes():
    bar = [(None, 2), ("C4", 1, "ta"), (None, 1)]
    song = descant.sing(build_score(bar * 243, tempo=97))
    assert song.timings["Voice"].phones[-1].start == pytest.approx(970 * 60 / 97, abs=0.006)


def test_lrc_and_srt():
    parts = {"Voice": part("Good morning, my <b>dear</b> [00:00]friend.", 3599)}
    assert format_timings(parts, 3604, ".lrc") == (
        "[59:59.00]Good morning,\n[60:01.00]my ‹b›dear‹/b› (00:00)friend.\n[60:04.00]\n"
    )
    assert format_timings(parts, 3604, ".srt").startswith(
        "1\n00:59:59,000 --> 01:00:01,000\nGood morning,\n\n2\n"
    )


def test_a_long_caption_breaks_after_a_long_note():
    words = part("how sweet the sound that saved a wretch like me", lengths={"sound": 2})
    rows = format_timings({"Voice": words}, 11, ".lrc").splitlines()
    assert rows[:2] == ["[00:00.00]how sweet the sound", "[00:05.00]that saved a wretch like me"]


def test_a_lower_part_is_captioned_only_where_it_sings_alone():
    parts = {"S": part("你 好，"), "A": part("oo oo", 0.5), "B": part("and you", 2)}
    assert format_timings(parts, 4, ".lrc") == "[00:00.00]你好，\n[00:02.00]and you\n[00:04.00]\n"
    assert 'name = "B - phones"' in format_timings(parts, 4, ".TextGrid")


def test_a_textgrid_fills_gaps_and_doubles_quotes():
    text = format_textgrid({"words": [Interval(1, 2, 'say\n"ah"')]}, 3)
    assert intervals(text) == [(0, 1, ""), (1, 2, 'say ""ah""'), (2, 3, "")]


@given(st.lists(st.tuples(st.floats(-1, 11), st.floats(0, 3))))
def test_a_tier_is_covered_from_end_to_end(spans):
    given = [Interval(start, start + length, "a") for start, length in sorted(spans)]
    found = intervals(format_textgrid({"words": given}, 10))
    assert [0, *(end for _, end, _ in found)] == [*(start for start, _, _ in found), 10]
    assert all(start < end for start, end, _ in found)
