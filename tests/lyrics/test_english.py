import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from descant.lyrics import Word, is_word, pronounce, spell_syllables, syllables_of
from descant.lyrics.dictionary import DICTIONARY, look_up
from descant.lyrics.letter_to_sound import guess

WORDS = [row.partition("\t")[0] for row in DICTIONARY.read_text("ascii").splitlines()]
dictionary_words = st.integers(0, len(WORDS) - 1).map(WORDS.__getitem__)


def phonemes(syllables, joint=" | "):
    return joint.join(" ".join(syllable.phonemes) for syllable in syllables)


def on_notes(written):
    """Hyphens part the notes. In the answer, _ is a hold and + joins syllables on one note."""
    (notes,) = pronounce([Word(written.replace("-", ""), tuple(written.split("-")))], "en")
    return " | ".join(phonemes(note, " + ") or "_" for note in notes)


def test_syllables_have_stress_word_starts_and_the_longest_onsets():
    syllables = syllables_of("Extra singer")
    assert phonemes(syllables) == "eh k | s t r ax | s ih ng | er"
    assert [syllable.stress for syllable in syllables] == [1, 0, 1, 0]
    assert [syllable.starts_word for syllable in syllables] == [True, False, True, False]


@pytest.mark.parametrize(
    ("written", "sung"),
    [
        ("ev-'ry", "eh v | r iy"),
        ("ev-er-y", "eh | v er | iy"),
        ("heav’n", "hh eh v n"),
        ("heaven", "hh eh v n"),
        ("heav-'n", "hh eh | v ax n"),
        ("o'er", "ao r"),
        ("lov-in'", "l ah | v ih n"),
        ("blessed", "b l eh s t"),
        ("bless-ed", "b l eh | s ih d"),
        ("be-lov'd", "b ih | l ah v d"),
        ("fire", "f ay r"),
        ("fi-re", "f ay | er"),
        ("flow'r", "f l aw r"),
        ("power", "p aw r"),
        ("pow-er", "p aw | er"),
        ("glo-rious", "g l ao r | y ax s"),
        ("u-ni-on", "y uw | n iy | ax n"),
        ("sal-va-ti-on", "s ae l | v ey | sh iy | ax n"),
        ("ev-e-ning", "iy | v ax | n ih ng"),
        ("di-a-mond", "d ay | ax | m ax n d"),
        ("th'e-ter-nal", "dh ih | t er | n ax l"),
        ("lo-ve", "l ah v | _"),
        ("a-a-men", "aa | _ | m eh n"),
        ("beauti-ful", "b y uw + t ax | f ax l"),
        ("beau-tiful", "b y uw | t ax + f ax l"),
        ("the o-pen", "dh iy + ow | p ax n"),
    ],
)
def test_the_notes_decide_the_syllable_count(written, sung):
    assert on_notes(written) == sung


def test_pieces_need_not_spell_the_word():
    (notes,) = pronounce([Word("sunlight", ("sunlight", "+", "+"))])
    assert [phonemes(note) for note in notes] == ["s ah n", "l ay t", ""]


@pytest.mark.parametrize(
    ("text", "sung"),
    [
        ("rob'd", "r ow b d"),
        ("kiss'd", "k ih s t"),
        ("chang'd", "ch ey n jh d"),
        ("reignèd", "r ey | n ih d"),
        ("maketh", "m ey | k ax th"),
        ("singeth", "s ih ng | ax th"),
        ("cam'st", "k ey m s t"),
        ("splendour", "s p l eh n | d er"),
        ("sceptres", "s eh p | t er z"),
        ("fadeless", "f ey d | l ax s"),
        ("whisp'ring", "w ih | s p r ih ng"),
        ("'cross", "k r ao s"),
        ("lovelight", "l ah v | l ay t"),
        ("bless-ed", "b l eh | s ih d"),
        ("la-la", "l aa | l aa"),
        ("loooove", "l ah v"),
        ("mmmm", "ah m"),
        ("shh", "sh ax"),
        ("café", "k ax | f ey"),
    ],
)
def test_words_are_derived_from_their_stems(text, sung):
    assert phonemes(syllables_of(text)) == sung


@pytest.mark.parametrize(
    ("line", "index", "sung"),
    [
        ("the wind blows", 1, "w ih n d"),
        ("I wind the clock", 1, "w ay n d"),
        ("my tears fall down", 1, "t ih r z"),
        ("a single tear", 2, "t ih r"),
        ("it tears me apart", 1, "t eh r z"),
        ("long live the king", 1, "l ih v"),
        ("all our lives", 2, "l ay v z"),
        ("he lives", 1, "l ih v z"),
        ("close your eyes", 0, "k l ow z"),
        ("hold me close", 2, "k l ow s"),
        ("the end", 0, "dh iy"),
        ("the one", 0, "dh ax"),
    ],
)
def test_context_chooses_a_reading(line, index, sung):
    notes = pronounce([Word(word) for word in line.split()])[index]
    assert phonemes(notes[0]) == sung


@pytest.mark.parametrize(
    ("digits", "words"),
    [
        ("21", "twenty one"),
        ("1984", "nineteen eighty four"),
        ("1905", "nineteen oh five"),
        ("1,500", "one thousand five hundred"),
        ("42nd", "forty second"),
        ("20th", "twentieth"),
        ("007", "zero zero seven"),
        ("$2", "two dollars"),
        ("2.5%", "two point five percent"),
        ("you & me", "you and me"),
    ],
)
def test_numbers_are_sung_as_words(digits, words):
    assert syllables_of(digits) == syllables_of(words)


def test_unknown_words_are_guessed():
    assert not look_up("snorbing")
    assert guess("snorbing")[0] == ("s", "n", "ao1", "r", "b", "ih0", "ng")
    assert phonemes(syllables_of("snorbing")) == "s n ao r | b ih ng"


def test_is_word_takes_derived_words_but_not_two_run_together():
    assert all(map(is_word, ["Heav’n,", "seal'd", "knoweth", "vapour", "o'er", "darlin'"]))
    assert not any(map(is_word, ["", "___", "lovethe", "alove", "my love", "beauti", "我"]))


def test_looking_words_up_loads_nothing_heavy():
    code = (
        "import sys, descant.lyrics as lyrics; lyrics.is_word('snorbing');"
        "lyrics.guess_language(['snorbing', '我']);"
        "print({'numpy', 'pypinyin', 'opencc', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    "written",
    [
        "hap-py",
        "Beau-ti-ful,",
        "fa-ther",
        "na-tion",
        "flow-er",
        "ex-cuse",
        "我-们",
        "21-+-+",
        "love",
    ],
)
def test_words_are_spelled_in_syllables(written):
    assert "-".join(spell_syllables(written.replace("-", "").replace("+", ""))) == written


def test_the_dictionary_is_searched_to_both_ends():
    assert look_up(WORDS[0]) and look_up(WORDS[-1])
    assert look_up("") == look_up("zzzzzz") == look_up("é") == []


@given(dictionary_words)
def test_spelled_pieces_sing_the_natural_syllables(word):
    (notes,) = pronounce([Word(word, spell_syllables(word, "en"))], "en")
    assert [len(note) for note in notes] == [1] * len(syllables_of(word, "en"))


@given(dictionary_words, st.integers(1, 6))
def test_any_word_fits_any_number_of_notes(word, size):
    (notes,) = pronounce([Word(word, (word, *"+" * (size - 1)))], "en")
    assert len(notes) == size
    assert notes[0][0].starts_word
