# ruff: noqa: E501 - a row of the table reads best on one line
import pytest
from score.engrave import part, pitches, read, rhythm, sung

from descant.errors import DescantError


def verses(*texts, bar=4):
    """Music with a syllable of each text on every note; . leaves a note free."""
    columns = zip(*(text.replace("-", "- ").split() for text in texts), strict=True)
    notes = ["C4:" + "/".join(one * (one != ".") for one in column)
             for column in columns]  # fmt: skip
    return " | ".join(" ".join(notes[at : at + bar]) for at in range(0, len(notes), bar))


@pytest.mark.parametrize(
    ("music", "expected"),
    [
        # Passes
        ("[: C4:red/green/blue | D4:sky :]", "red sky green sky blue sky"),
        ("C4:oh | [: C4:red/green/blue | [1 D4:sky stop :] | [2 D4:sea", "oh red sky green sky blue sea"),
        ("C4:red/green | [1 D4:sky stop :] | [2 D4:/sea", "red sky green sea"),
        ("C4:red/green/blue | [1,2 D4:sky/grass stop :] | [3 D4://sea", "red sky green grass blue sea"),
        ("C4:red/green fine | D4:sky D.C.", "red sky green"),
        ("C4:sing fine | D4:red/green/blue D.C.", "sing red sing green sing blue sing"),
        ("C4:red/green | [: D4:sing :]", "red sing sing green sing sing"),
        ("C4:red/green :] | [: D4://sky/sea :]", "red green sky sea"),
        ("C4:red//blue :]x3", "red red blue"),
        # Melismas stay melismas.
        (verses("we sing a song", "ah . . yes"), "we sing a song ah _ _ yes"),
        (verses("we sing a song", "they hum_ . ."), "we sing a song they hum _ _"),
        (verses("we sing a song of it all day", "glo- . . . . . ry be"), "we sing a song of it all day glo _ _ _ _ _ ry be"),
        ("C4:we/ah,slur | D4:all E4:sing,unslur | C4:on/yes", "we all sing on ah _ _ yes"),
        (verses("we sing a song of old", "they hum . . _ _"), "we sing a song of old they hum _ _ _ _"),
        ("C4:red/green == | D4:sky/_", "red sky green _"),
        # What is printed once is sung each time.
        (verses("red leaves fall-ing sing on", "green fields_ . . . ."), "red leaves fall ing sing on green fields _ _ sing on"),
        (verses("red leaves fall, And sing it all day", "green fields grow . . . . ."), "red leaves fall, And sing it all day green fields grow And sing it all day"),
        (verses("red fa la la la sky", "blue . . . . sea"), "red fa la la la sky blue fa la la la sea"),
        (verses("on you de-pend", "on me de- ."), "on you de pend on me de pend"),
        # Alternative wordings
        (verses("he is my own true love", "she . . . . ."), "he is my own true love"),
        (verses("he is my own true love", "she . . . . .") + " :]", "he is my own true love she is my own true love"),
        (verses("1.he is my own true love", "2.she . . . . ."), "he is my own true love she is my own true love"),
        ("C4:one D4:two | E4:/three F4:/four", "one two three four"),
        # An upbeat that one verse lacks
        ("C4:/the | D4:red/green E4:sky/sea", "red sky the green sea"),
        ("C4:red/green r D4:oh r E4:sky/sea", "red oh sky green oh sea"),
        ("C4:red/green r D4:and E4:sky/sea", "red and sky green sea"),
    ],
)  # fmt: skip
def test_what_is_sung(tmp_path, music, expected):
    assert sung(read(tmp_path, music).lines[0]) == expected


def test_a_tie_gives_way_to_a_syllable(tmp_path):
    (line,) = read(tmp_path, "C4:love/lov-,tie C4:/ing,end D4:me/you").lines
    assert sung(line) == "love me lov ing you"
    assert rhythm(line) == [(0, 2), (2, 1), (3, 1), (4, 1), (5, 1)]


def test_a_tie_reaches_both_endings(tmp_path):
    (line,) = read(tmp_path, "C4:red/green,tie | [1 C4,end stop :] | [2 C4*2").lines
    assert rhythm(line) == [(0, 2), (2, 3)]


GERMAN = "Ich hört ein Bäch-lein rau-schen wohl aus dem Fel-sen"
ENGLISH = "I heard a brook-let rush-ing from out the rock-y"
FRENCH = "Je suis dans la fo-rêt et tu es à mon cœur"


@pytest.mark.parametrize(
    ("first", "second"), [(GERMAN, ENGLISH), (ENGLISH, GERMAN), (FRENCH, GERMAN)]
)
def test_a_translation_adds_no_pass(tmp_path, first, second):
    music = verses(first, second)
    score = read(tmp_path, music)
    assert sung(score.lines[0]) == first.replace("-", " ")
    assert "lyric line 2 is a translation; --verse 2 sings it" in score.notices
    assert sung(read(tmp_path, music, verses=["2"]).lines[0]) == second.replace("-", " ")
    assert sung(read(tmp_path, music + " :]").lines[0]).count(first.replace("-", " ")) == 2


def test_two_verses_and_their_translations(tmp_path):
    more = "Und mei-ne See-le spann-te weit ih-re Flü-gel"
    music = verses(GERMAN, more, ENGLISH, "And then my soul was spread-ing her wings so wide now")
    assert sung(read(tmp_path, music).lines[0]) == f"{GERMAN} {more}".replace("-", " ")


def test_chinese_under_english_is_a_translation(tmp_path):
    assert sung(read(tmp_path, "C4:small/小 D4:stream/河").lines[0]) == "small stream"


@pytest.mark.parametrize(
    ("music", "wanted", "expected"),
    [
        ("C4:red/green/blue D4:sky/grass/sea", ["3", "1"], "blue sea red sky"),
        ("C4:red/green/blue | D4:sing | E4:on :]x3", ["2"], "green sing on"),
        ("C4:red/green | [1 D4:sky stop :] | [2 D4:/sea stop | E4:end", ["1"], "red sky end"),
        ("C4:red/green | [1 D4:sky stop :] | [2 D4:/sea", ["2", "1"], "green sea red sky"),
        ("C4:red/green | [: D4:sing :]", ["2"], "green sing sing"),
        ("C4:sing :]", ["1"], "sing sing"),
    ],
)
def test_picking_verses(tmp_path, music, wanted, expected):
    assert sung(read(tmp_path, music, verses=wanted).lines[0]) == expected


def test_a_verse_that_is_not_there(tmp_path):
    with pytest.raises(DescantError, match="there is no verse '3'; choose from 1, 2"):
        read(tmp_path, "C4:red/green", verses=["3"])


def test_every_part_goes_through_every_verse(tmp_path):
    score = read(tmp_path, "C5:red/green", part("E4:ah", "Alto"), part("C3+G3", "Piano"))
    assert [sung(line) for line in score.lines] == ["red green", "ah ah"]
    assert pitches(score.instruments[0]) == [48, 55, 48, 55]
    assert [(bar.name, bar.onset) for bar in score.bars] == [("1", 0), ("1", 1)]
