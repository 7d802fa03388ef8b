from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sung import lyrics, melody, words

from descant.errors import DescantError
from descant.score.setting import set_lyrics, vocalise
from descant.score.text import parse_text


def tune(count):
    return parse_text("notes: " + "C4 " * count)


@pytest.mark.parametrize(
    ("typed", "sung", "whole"),
    [
        ("A-ma-zing grace", "A ma zing grace", "Amazing grace"),
        ("A - ma -- zing grace", "A ma zing grace", "Amazing grace"),
        ("A-ma_-zing grace__", "A ma _ zing grace _ _", "Amazing grace"),
        ("A- _ men _", "A _ men _", "Amen"),
        ("Glo - - - ri-a", "Glo _ _ ri a", "Gloria"),
        ("[Chorus]\n1. Go, now !", "Go, now!", "Go now"),
        ("Verse 1:\nlove—and light", "love— and light", "love and light"),
        ("love - and sun - shine", "love— and sun shine", "love and sunshine"),
        ("the~old way", "the old way", "the old way"),
        ("你好，_世界-", "你 好， _ 世 界 _", "你 好 世 界"),
        ("river + runs", "river + runs", "river runs"),
    ],
)
def test_as_singers_write_them(typed, sung, whole):
    score = set_lyrics(tune(len(sung.split()) - typed.count("~")), typed)
    assert (lyrics(score), words(score)) == (sung, whole)


@pytest.mark.parametrize(
    ("typed", "count", "whole"),
    [
        ("“Amazing grace!”", 4, "Amazing grace"),
        ("ever-lasting", 4, "everlasting"),
        ("ever-lasting", 2, "everlasting"),
    ],
)
def test_words_are_split(typed, count, whole):
    score = set_lyrics(tune(count), typed)
    assert words(score) == whole
    assert "_" not in lyrics(score)


def test_the_notes_may_stretch_or_squeeze_a_word():
    assert words(set_lyrics(tune(3), "fire burns")) == "fire burns"
    assert lyrics(set_lyrics(tune(2), "fire burns")) == "fire burns"


def test_new_words_keep_the_old_melismas_or_take_every_note():
    old = parse_text("notes: C4 D4 E4\nwords: one _ two")
    assert lyrics(set_lyrics(old, "red blue")) == "red _ blue"
    assert lyrics(set_lyrics(old, "red and blue")) == "red and blue"
    assert lyrics(set_lyrics(old, "red blue _")) == "red blue _"


def test_slurs_hold_a_syllable():
    score = tune(3)
    first, *others = score.lines[0].notes
    line = replace(score.lines[0], notes=(replace(first, marks=frozenset({"slur"})), *others))
    assert lyrics(set_lyrics(replace(score, lines=(line,)), "red blue")) == "red _ blue"


def test_verses_go_through_the_music_again():
    score = set_lyrics(tune(2), "1. red blue\r\n\r\n2. green gold")
    assert lyrics(score) == "red blue green gold"
    assert [onset for onset, *_ in melody(score)] == [0, 1, 4, 5]


def test_a_line_of_another_rhythm_follows_the_one_that_fits():
    score = parse_text("part: A\nnotes: C5:2 D5:2\npart: B\nnotes: C4 B3 A3:2")
    assert lyrics(set_lyrics(score, "red blue"), 1) == "red _ blue"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (
            "one two three\nfour five six ten",
            "7 syllables for 6 notes: the notes run out in bar 2 before 'ten';",
        ),
        ("one two three four", "the words run out in bar 2 after 'four'; add words, or _"),
        ("one two\nfour five six", "the rest in bar 1 already falls between 'four' and 'five'"),
        (" _ [Chorus] ", "no words"),
    ],
)
def test_out_of_step(typed, message):
    with pytest.raises(DescantError, match=message):
        set_lyrics(parse_text("notes: C4 C4 C4 rest C4 C4 C4"), typed)


def test_vocalise():
    worded = parse_text("notes: C4 D4 E4 rest F4\nwords: Grü- _ ße _")
    assert lyrics(vocalise(worded, "la")) == "la _ la la"
    assert words(vocalise(tune(2), "ah")) == "ah ah"
    with pytest.raises(DescantError, match="one syllable"):
        vocalise(worded, "hello")


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*"-_+~ \n,[]1é你—'", "river", "la", "[l aa]"]), max_size=8),
    st.integers(1, 5),
)
def test_any_text_is_set_or_refused_and_the_pitches_stay(pieces, count):
    try:
        score = set_lyrics(tune(count), "".join(pieces))
    except DescantError as error:
        assert "\n" not in str(error)
    else:
        assert set(melody(score)) & set(melody(tune(count)))
        assert {pitch for *_, pitch in melody(score)} == {60}
        assert words(score)
