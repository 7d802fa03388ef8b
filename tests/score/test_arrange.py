from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sung import lyrics, melody, names, words

from descant.errors import DescantError
from descant.score import arrange
from descant.score.model import Instrument, Note
from descant.score.text import parse_text

CHOIR = parse_text("""
tempo: 100
time: 2/4
part: Soprano
notes: C5 | D5 E5 |
words: O heav- _
tempo: 50
notes: F5 G5:2 A5 |
words: en so _
part: Alto 1
notes: G4:3
part: Alto 2
notes: E4:7
part: Solo
notes: r:5 C4:2
""")
BEAT = (Note(Fraction(0), Fraction(4), 36),)
BAND = replace(CHOIR, instruments=(Instrument("Bass", BEAT), Instrument("Kit", BEAT, drums=True)))


@pytest.mark.parametrize(
    ("asked", "chosen"),
    [
        ("soprano", ["Soprano"]),
        ("sop", ["Soprano"]),
        (2, ["Alto 1"]),
        ("Alto", ["Alto 1", "Alto 2"]),
        (["4", "alto 2"], ["Alto 2", "Solo"]),
        ("1, solo", ["Soprano", "Solo"]),
    ],
)
def test_parts(asked, chosen):
    assert names(arrange.select_parts(CHOIR, asked)) == chosen


@pytest.mark.parametrize("asked", ["tenor", "so", 0, 5, ""])
def test_a_wrong_part_lists_the_parts(asked):
    with pytest.raises(DescantError, match="1 Soprano, 2 Alto 1, 3 Alto 2, 4 Solo"):
        arrange.select_parts(CHOIR, asked)


def test_bars_start_at_zero_in_their_own_tempo():
    score = arrange.select_bars(BAND, "3-")
    assert (names(score), melody(score, 1)) == (["Soprano", "Alto 2", "Solo"], [(0, 4, 64)])
    assert score.tempo.changes == ((0, 50),)
    assert [(bar.name, bar.onset) for bar in score.bars] == [("3", 0), ("4", 2)]
    assert score.instruments[0].notes[0].length == 1


def test_a_cut_word_keeps_its_sound():
    assert words(arrange.select_bars(CHOIR, "1-2")) == "O [hh eh]"
    assert words(arrange.select_bars(CHOIR, 3)) == "[v ax n] so"


def test_a_cut_melisma_brings_its_syllable():
    score = parse_text("notes: C4 | D4 E4\nwords: so _ high")
    cut = arrange.select_bars(score, 2)
    assert (lyrics(cut), words(cut)) == ("so high", "so high")


def test_repeated_bars_are_sung_each_time():
    score = arrange.select_bars(arrange.repeat(CHOIR, 2), "1")
    assert melody(score) == [(0, 1, 72), (1, 1, 72)]


@pytest.mark.parametrize(
    ("bars", "message"), [("2-9", "run from 1 to 4"), ("3-2", "no bars 3-2"), ("x", "such as 5-12")]
)
def test_wrong_bars(bars, message):
    with pytest.raises(DescantError, match=message):
        arrange.select_bars(CHOIR, bars)


def test_tempo_scales_every_change():
    assert arrange.set_tempo(CHOIR, 80).tempo.changes == ((0, 80), (3, 40))
    assert arrange.set_tempo(CHOIR, "150%").tempo.changes == ((0, 150), (3, 75))
    for tempo in (0, -5, float("nan"), "fast"):
        with pytest.raises(DescantError, match="--tempo"):
            arrange.set_tempo(CHOIR, tempo)


def test_transposing_leaves_the_drums():
    score = arrange.transpose(BAND, -2)
    assert [part.notes[0].pitch for part in (score.lines[0], *score.instruments)] == [70, 34, 36]
    with pytest.raises(DescantError, match=r"Soprano, bar 3.*no voice can sing"):
        arrange.transpose(CHOIR, 20)


def test_an_octave_for_one_part():
    score = arrange.shift_octave(CHOIR, "Alto 2", -1)
    assert [line.notes[0].pitch for line in score.lines] == [72, 67, 52, 60]


def test_a_lead_in_fills_out_the_upbeat():
    score = arrange.lead_in(BAND, 2)
    assert melody(score)[0] == (5, 1, 72)
    assert score.instruments[0].notes[0].onset == 5
    assert score.tempo.changes == ((0, 100), (8, 50))
    assert [(bar.onset, bar.length) for bar in score.bars] == [(at, 2) for at in range(0, 12, 2)]


@given(st.integers(1, 3))
def test_two_halves_last_as_long_as_the_whole(last):
    def seconds(score):
        return score.tempo.seconds(score.bars[-1].onset + score.bars[-1].length)

    halves = [arrange.select_bars(CHOIR, bars) for bars in (f"-{last}", f"{last + 1}-")]
    assert sum(map(seconds, halves)) == pytest.approx(seconds(CHOIR))
