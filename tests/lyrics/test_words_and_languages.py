import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from descant.errors import DescantError
from descant.lyrics import (
    LyricError,
    Word,
    guess_language,
    pronounce,
    read_lexicon,
    spell_syllables,
    split_words,
    syllables_of,
)
from descant.lyrics.phonemes import MANNER, VOWELS
from descant.score import pronounce_line, read_score


def sounds(text, **options):
    return [" ".join(syllable.phonemes) for syllable in syllables_of(text, **options)]


def test_pasted_lyrics_become_words():
    text = (
        "\ufeff[ar:Someone]\r\n[Verse 1]\r\n[00:12.30]“Don’t  STOP,” <00:13.10>well-known—1,000!\n"
        "Chorus:\n2. 我爱you，[hh ah0 l ow1] [Chorus] lovin’ (x2)"
    )
    assert split_words(text) == [
        *["Don't", "STOP", "well-known", "1,000", "我", "爱", "you", "[hh ah0 l ow1]", "lovin'"]
    ]


def test_brackets_give_phonemes():
    assert [(one.phonemes, one.stress) for one in syllables_of("[hh ah0 l ow1]")] == [
        (("hh", "ax"), 0),
        (("l", "ow"), 1),
    ]
    assert sounds("[hh ah l ow w er l d]") == ["hh ah", "l ow", "w er l d"]
    assert syllables_of("[l ow]")[0].stress is None
    assert sounds("read[r eh d] [Chorus] [HH AH] [verse]") == ["r eh d"]
    with pytest.raises(LyricError, match="no vowel"):
        syllables_of("[s t]")


def test_a_lyric_without_letters_holds():
    assert pronounce([Word("___", ("___",)), Word("...")]) == [((),), ()]


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("en", "Fa la la la la"),
        ("en", "He sang a long song"),
        ("en", "Ye banks and braes o' bonnie Doon"),
        ("en", "Wee sleekit cowrin tim'rous beastie, O what a panic's in thy breastie"),
        ("en", "Angelina, Rita, Monica, Erica"),
        ("en", "'Twas brillig, and the slithy toves"),
        ("en", ""),
        ("zh", "我爱你 baby"),
        ("zh", "ni hao ma"),
        ("la", "Ave Maria"),
        ("la", "Pange lingua gloriosi corporis mysterium"),
        ("de", "Im wunderschönen Monat Mai, als alle Knospen sprangen"),
        ("de", "Jesu, meine Freude, meines Herzens Weide"),
        ("fr", "Plaisir d’amour ne dure qu’un moment"),
        ("it", "Caro mio ben, credimi almen"),
        ("es", "Noche de paz, noche de amor, todo duerme en derredor"),
        ("ja", "桜の花"),
        ("ja", "sakura sakura yayoi no sora wa"),
        ("ru", "Калинка моя"),
    ],
)
def test_a_line_is_known_by_its_words(code, line):
    assert guess_language(line.split()) == code
    if code in ("en", "zh", "la"):
        assert all(pronounce([Word(word) for word in line.split()]))
    else:
        with pytest.raises(LyricError, match=r"--language.*--vocalise"):
            syllables_of(line)


def test_languages_mix_in_one_line():
    def languages(text, forced=None):
        return [notes[0][0].language for notes in pronounce([*map(Word, text.split())], forced)]

    assert languages("我 love you nǐ") == ["zh", "en", "en", "zh"]
    assert languages("angels sing gloria in excelsis Deo") == ["en"] * 2 + ["la"] * 4
    assert languages("I met Maria and said je t'aime") == ["en"] * 7
    assert languages("long song", "zh") == ["zh", "zh"]
    assert languages("ni like time baby", "zh") == ["zh", "en", "en", "en"]
    assert languages("ich liebe dich", "en") == ["en"] * 3


def test_a_refusal_points_at_its_word():
    english = "and all the night I hear the wind that sings to me of you and of my home"
    german = "ich weiß nicht was soll es bedeuten dass ich so traurig bin"
    with pytest.raises(LyricError, match=r'"ich".*German') as caught:
        pronounce([*map(Word, f"{english} {german}".split())])
    assert caught.value.index == len(english.split())
    with pytest.raises(LyricError, match="사랑") as caught:
        pronounce([*map(Word, ["my", "dear", "사랑"])], "en")
    assert caught.value.index == 2
    with pytest.raises(LyricError, match="over 100 letters"):
        syllables_of("ab" * 100_000)


def test_a_lexicon_overrules_everything(tmp_path):
    path = tmp_path / "words.txt"
    rows = "# mine\r\nWIND  W AY1 N D\r\nSiobhán: [sh ah0 v ao1 n]\r\nмир\tm i dx\r\n了 liǎo\r\n"
    path.write_bytes(rows.encode("utf-8-sig"))
    sung = sounds("Wind Siobhán мир 了", lexicon=read_lexicon(path))
    assert sung == ["w ay n d", "sh ax", "v ao n", "m i dx", "l y aw"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a ax\nlove", "line 2: write a word and then"),
        (b"love l uv", "line 1: 'uv' isn't a phoneme"),
        (b"psst p s t", "no vowel"),
        ("银行 yin".encode(), "one pinyin syllable for each"),
        ("café k ae f ey".encode("latin-1"), "save it as UTF-8"),
        (None, "can't be read"),
    ],
)
def test_a_bad_lexicon_names_its_fault(tmp_path, content, message):
    path = tmp_path / "words.txt"
    if content:
        path.write_bytes(content)
    with pytest.raises(DescantError, match=f"words.txt.*{message}"):
        read_lexicon(path)


FRAGMENTS = "a e i o u y h n ng qu ed st love 我 了 é ǐ ü æ ß 1 20 th ' - . : & % $ [ ] + ah"
texts = st.text(max_size=8) | st.lists(st.sampled_from([*FRAGMENTS.split(), " "]), max_size=5).map(
    "".join
)


@settings(max_examples=400)
@given(st.lists(texts, min_size=1, max_size=3), st.sampled_from([None, "en", "zh", "la"]))
@example(["h"], "la")
def test_any_text_is_sung_or_refused(pieces, language):
    text = "".join(pieces)
    try:
        fitted, free = pronounce([Word(text, tuple(pieces)), Word(text)], language)
        assert len(spell_syllables(text, language)) == len(pronounce([Word(text)], language)[0])
    except LyricError as error:
        assert error.index in (0, 1)
        assert "\n" not in str(error)
        return
    assert len(fitted) == len(pieces)
    assert any(fitted) == bool(free)
    assert len(free) >= len(split_words(text))
    for syllable in (one for note in fitted + free for one in note):
        assert set(syllable.phonemes) <= set(MANNER)
        assert sum(name in VOWELS for name in syllable.phonemes) == 1


def test_english_art_songs_are_not_refused(data):
    for path in sorted((data / "lieder").glob("*.mxl"))[::40]:
        score = read_score(path)
        for line in score.lines:
            assert guess_language([note.word for note in line.notes if note.word]) == "en"
            assert any(pronounce_line(score, line))
