"""The typed score, and scores built in Python."""

import re
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from sung import assert_read_or_refused, damaged, lyrics, melody, names, saved, words

from descant.errors import DescantError
from descant.score.build import build_score
from descant.score.text import parse_text, read_text

DUET = """\
title: Lantern  # a comment
tempo: 90
time: 3/4

part: High
notes: G4 | C5:1.5 B4:1/2 A4 | p F#4:2~ F#4 |
words: The lantern _ glows
tempo: 60
notes: rest Bb4:1/3 A4:1/3 G4:1/3 C5 |
words: all _ _ night

part: Low
notes: r | C3:h. | D3:3
"""


def test_a_duet():
    score = parse_text(DUET)
    third = Fraction(1, 3)
    assert (score.title, names(score)) == ("Lantern", ["High", "Low"])
    assert melody(score) == [
        (0, 1, 67), (1, 1.5, 72), (2.5, 0.5, 71), (3, 1, 69), (4, 3, 66),
        (8, third, 70), (8 + third, third, 69), (9 - third, third, 67), (9, 1, 72),
    ]  # fmt: skip
    assert words(score) == "The lantern glows all night"
    assert [note.lyric is None for note in score.lines[0].notes] == [0, 0, 0, 1, 0, 0, 1, 1, 0]
    assert (melody(score, 1), lyrics(score, 1)) == ([(1, 3, 48), (4, 3, 50)], "_ _")
    assert score.tempo.changes == ((0, 90), (7, 60))
    assert [bar.length for bar in score.bars] == [1, 3, 3, 3]
    assert [note.dynamics[0] for note in score.lines[0].notes[3:5]] == [0.6, 0.3]


@pytest.mark.parametrize(
    ("typed", "quarters"),
    [
        ("w", 4),
        ("q.", 1.5),
        ("h..", 3.5),
        ("et", "1/3"),
        ("0.33", "1/3"),
        ("1,5", 1.5),
        (".25", 0.25),
        ("0.1", "1/10"),
    ],
)
def test_lengths(typed, quarters):
    assert melody(parse_text(f"notes: c4:{typed}")) == [(0, Fraction(quarters), 60)]


def test_words_may_come_first_and_a_word_may_cross_rows():
    score = parse_text("Lyrics: go hel-\nNotes: C4, D4\nlyrics: lo\nnotes: E4")
    assert words(score) == "go hello"


def test_bar_lines_alone_set_the_bars():
    score = parse_text("notes: C4 | C4 D4 E4 | F4:1.5 | G4")
    assert [bar.length for bar in score.bars][:3] == [1, 3, 1.5]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode("utf-16"),
        lambda text: text.replace(" ", "\xa0").encode(),
        lambda text: text.replace(" ", " \t").encode(),
    ],
)
def test_as_editors_save_it(tmp_path, change):
    assert read_text(saved(tmp_path, "a.txt", change(DUET))).lines == parse_text(DUET).lines


def test_a_legacy_encoding(tmp_path):
    path = saved(tmp_path, "a.txt", "notes: C4 D4\nwords: 你好".encode("gbk"))
    with pytest.raises(DescantError, match=r"a.txt, line 2: .*--encoding"):
        read_text(path)
    assert lyrics(read_text(path, "gbk")) == "你 好"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no notes"),
        ("Twinkle twinkle", "line 1: start each line with"),
        ("notes: C D E", "'C' is no note; write a letter and an octave"),
        ("notes: C4:0", "'0' is no length"),
        ("notes: C4:2.", "'2.' is no length"),
        ("notes: C4~ D4", "ties two notes of one pitch"),
        ("tempo: 0\nnotes: C4", "line 1: a tempo of 0"),
        (
            "time: 3/4\nnotes: C4:3 | C4:2 | C4",
            "line 2: a bar line comes 2 quarter notes into bar 2",
        ),
        ("notes: C4\nwords: la\nnotes: C4 D4\nwords: la", "line 3: 1 syllable"),
        ("notes: C4:99999999999", "more than 20,000 bars"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(DescantError, match=message):
        parse_text(text)


@settings(max_examples=300)
@given(damaged(DUET.encode()))
def test_damage_raises_only_descant_errors(tmp_path_factory, data):
    assert_read_or_refused(read_text, saved(tmp_path_factory.getbasetemp(), "bad.txt", data))


def test_building_in_python():
    score = build_score(
        [("C4", 1 / 3, "Hel-"), (62, 2 / 3), ("E4", "q", "lo"), (None, 2), ("G4", 1, "you")], 80
    )
    assert melody(score) == [
        (0, Fraction(1, 3), 60),
        (Fraction(1, 3), Fraction(2, 3), 62),
        (1, 1, 64),
        (4, 1, 67),
    ]
    assert (lyrics(score), words(score)) == ("Hel _ lo you", "Hello you")
    assert (score.tempo.bpm(0), score.lines[0].notes[-1].bar) == (80, "2")
    with pytest.raises(DescantError, match="Alto, note 1: 'H4' is no note"):
        build_score({"Alto": [("H4", 1)]})


def test_the_manual_s_examples_are_read():
    manual = (Path(__file__).parents[2] / "docs" / "formats.md").read_text("utf-8")
    examples = re.findall(r"```text\n(.*?)```", manual, re.DOTALL)
    assert [words(parse_text(example)).split()[0] for example in examples] == ["Good", "Amazing"]
