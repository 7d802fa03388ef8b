from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from score.engrave import read

from descant.errors import DescantError
from descant.score import Line, Note, Score, TempoMap, pronounce_line
from descant.score.words import Written, set_words

MARKS = {"s": "single", "b": "begin", "m": "middle", "e": "end"}


def notes_for(written):
    return set_words([Note(Fraction(at), Fraction(1), 60) for at in range(len(written))], written)


def words_of(texts, marks=None):
    texts = texts.split("|")
    written = list(map(Written, texts, map(MARKS.get, marks))) if marks else texts
    return " ".join(note.word for note in notes_for(written) if note.starts_word)


@pytest.mark.parametrize(
    ("texts", "marks", "expected"),
    [
        ("But-|ter-|fly,|wings", None, "Butterfly wings"),
        ("hel|-lo|there", None, "hello there"),
        ("love--|and|'tis|lov-|in'!", None, "love and 'tis lovin'"),
        ("1.\xa0Blow,|(2) come|1 & 2. Be-|cause|Verse 3: go", None, "Blow come Because go"),
        ("[Chorus] sing|[hh ah l ow]", None, "sing [hh ah l ow]"),
        ("小|河", "be", "小 河"),
        ("a|gain|we|go", "bsss", "again we go"),
        ("the|sai|lor", "sse", "the sailor"),
        ("to|them|and|us", "sbss", "to them and us"),
        ("Room!|Room!", "bs", "Room Room"),
        ("be|- fore", "ss", "before"),
        ("her|gen|tle|fea|tures", "sssss", "her gentle features"),
        ("ich|und|du|mein|Lie|be|die|ser", "ssssbsbs", "ich und du mein Liebe dieser"),
    ],
)
def test_joining(texts, marks, expected):
    assert words_of(texts, marks) == expected


def test_a_text_without_letters_is_a_melisma():
    notes = notes_for(["day,__", "___", "–", None, "1.", "– light"])
    assert [(note.lyric, note.word) for note in notes] == [
        ("day,", "day"), *[(None, "day")] * 4, ("light", "light")
    ]  # fmt: skip


@given(
    st.lists(
        st.builds(Written, st.text("abé小-_ .,'1[]–"), st.sampled_from([None, *MARKS.values()]))
    )
)
def test_no_letter_is_lost(written):
    def letters(texts):
        return [letter for text in texts for letter in text or "" if letter.isalpha()]

    notes = notes_for(written)
    assert letters(note.lyric for note in notes) == letters(one.text for one in written)
    assert all(note.word for note in notes if note.lyric)


def counts(written):
    line = Line("Voice", notes_for(written))
    score = Score((line,), TempoMap(((Fraction(0), Fraction(60)),)))
    return [len(syllables) for syllables in pronounce_line(score, line)]


def test_syllables_go_to_their_notes():
    assert counts(["heav-", None, "en", "heaven", "la", "la"]) == [1, 0, 1, 1, 1, 1]
    assert counts(["Through", "the o-", "pen", "door"]) == [1, 2, 1, 1]
    assert counts(["glo-", "ry and", None, "小", "河"]) == [1, 2, 0, 1, 1]
    assert counts([[Written("o", "begin"), Written("ver", "end")], "me"])[1:] == [1]


def test_a_word_that_cannot_be_sung_names_its_place(tmp_path):
    score = read(tmp_path, "C4:sing C4:to C4:the | C4:мир")
    with pytest.raises(DescantError, match=r"^song.musicxml, bar 2: .*мир.*--vocalise"):
        pronounce_line(score, score.lines[0])
