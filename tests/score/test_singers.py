from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from score.engrave import part, pitches, read, rhythm, sung

from descant.errors import DescantError
from descant.score.borrow import match_onsets
from descant.score.names import is_vocal, voice_types

UPPER = "E4+C5:Ho- F4+C5:ly | D5*2:night < G4 F4"
LOWER = "C3+G3 F3+A3 | B3*2 < G2*2"
BOTH = "E4+C5:Ho- F4+C5:ly < C3+G3,low F3+A3,low | D5*2:night < G4 F4 < B3*2,low < G2*2,low"
HYMN = [[72, 72, 74], [64, 65, 67, 65], [55, 57, 59], [48, 53, 43]]


@pytest.mark.parametrize(
    "parts",
    [
        [part(UPPER, "Soprano Alto"), part(LOWER, "Tenor/Bass")],
        [part(UPPER, "S. A."), part(LOWER, "T. B.")],
        [part(UPPER, "Women"), part(LOWER, "Men")],
        [part(BOTH, "Choir")],
    ],
)  # fmt: skip
def test_a_hymn_on_two_staves_gives_four_lines(tmp_path, parts):
    score = read(tmp_path, *parts)
    assert [line.name for line in score.lines] == ["Soprano", "Alto", "Tenor", "Bass"]
    assert [pitches(line) for line in score.lines] == HYMN
    assert [sung(line) for line in score.lines] == [
        "Ho ly night", "Ho ly night _", "Ho ly night", "Ho ly night"
    ]  # fmt: skip
    assert {note.word for line in score.lines for note in line.notes} == {"Holy", "night"}


def test_a_choir_known_by_its_sound(tmp_path):
    score = read(tmp_path, part(UPPER, "P", "voice.vocals"), part(LOWER, "Q", "voice.vocals"))
    assert [pitches(line) for line in score.lines] == HYMN


def test_words_come_from_the_line_whose_rhythm_fits(tmp_path):
    score = read(
        tmp_path,
        part("C5:fly D5:a- E5:way F5:now", "Soprano"),
        part("E4*3:stay F4:here", "Alto"),
        part("C3*3 D3", "Bass"),
    )
    assert sung(score.lines[2]) == "stay here"
    assert "Bass takes words from Alto" in score.notices


def test_a_held_note_is_repeated_so_that_no_syllable_is_lost(tmp_path):
    score = read(
        tmp_path, part("C5:heav- D5:en E5*1.5:on F5*.5:high", "S"), part("C4*2 E4 F4", "A")
    )
    assert sung(score.lines[1]) == "heav en on high"
    assert rhythm(score.lines[1]) == [(0, 1), (1, 1), (2, 1), (3, 1)]


def test_a_bass_with_words_only_in_the_refrain(tmp_path):
    soprano = "C5:red/green C5:leaves/fields C5:fall/will C5:down/grow | C5*2:sing"
    score = read(tmp_path, part(soprano, "Soprano"), part("C3 C3 C3 C3 | C3:we C3:sing", "Bass"))
    assert sung(score.lines[1]) == "red leaves fall down we sing green fields will grow we sing"


def test_a_choir_keeps_its_own_long_melisma(tmp_path):
    soprano = "C5:born C5:to C5:us C5:this C5:day C5:now"
    score = read(tmp_path, part(soprano, "Soprano"), part("E4:born_ F4 G4 F4 E4 D4", "Alto"))
    assert sung(score.lines[1]) == "born _ _ _ _ _"


def test_divisi_share_the_notes_that_are_not_divided(tmp_path):
    score = read(
        tmp_path,
        part("C5:a- C5+E5:men", "Soprano"),
        part("E4:a- G4:men", "Alto"),
        part("C3:a- C3:men", "Bass"),
    )
    assert [(line.name, pitches(line)) for line in score.lines[:2]] == [
        ("Soprano 1", [72, 76]),
        ("Soprano 2", [72, 72]),
    ]


def test_a_voice_that_rests_is_not_in_unison(tmp_path):
    score = read(tmp_path, part("C5:come D5:home < r F4", "Soprano Alto"))
    assert [sung(line) for line in score.lines] == ["come home", "home"]


def test_a_soloist_sings_the_top_full_size_note(tmp_path):
    high = "<note><chord/><pitch><step>C</step><octave>6</octave></pitch><cue/></note>"
    (line,) = read(tmp_path, f"E4+C5+G4:high {high} D4:note").lines
    assert pitches(line) == [72, 62]


@pytest.mark.parametrize("flag", [",cue", ",small", ""])
def test_other_notes_for_one_verse(tmp_path, flag):
    music = f"C4*2:love D4:me/you < E4:/lov-{flag} F4:/ing{flag}"
    (line,) = read(tmp_path, music).lines
    assert sung(line) == "love me lov ing you"
    assert pitches(line) == [60, 62, 64, 65, 62]


@pytest.mark.parametrize(
    "parts",
    [
        ["C4:sing D4:on < G4,cue A4,cue"],
        ["C4:sing D4:on < G4:sing,small A4:on,small"],
        ["ossia C4:sing D4:on < G4:sing,low A4:on,low"],
        [part("G4:sing A4:on", "Ossia"), "C4:sing D4:on"],
    ],
)
def test_cues_and_ossias_are_not_singers(tmp_path, parts):
    assert [pitches(line) for line in read(tmp_path, *parts).lines] == [[60, 62]]


def test_two_voices_with_a_lyric_line_each_sing_together(tmp_path):
    score = read(tmp_path, "E4:low E4:tide < C5:/high C5:/noon")
    assert [(line.name, sung(line)) for line in score.lines] == [
        ("Voice 1", "high noon"),
        ("Voice 2", "low tide"),
    ]


def test_instruments_are_played_and_not_sung(tmp_path):
    drum = "<note><unpitched/><duration>48</duration></note>"
    score = read(
        tmp_path,
        "C4:sing D4:on",
        part("C4*2", "Alto Sax"),
        part("C2,tie C2,end", "Bass"),
        part(drum, "Drums"),
        part("C3:6 D3:64", "Continuo"),
    )
    assert len(score.lines) == 1
    assert [(one.name, one.drums, rhythm(one)) for one in score.instruments] == [
        ("Alto Sax", False, [(0, 2)]),
        ("Bass", False, [(0, 2)]),
        ("Drums", True, [(0, 2)]),
        ("Continuo", False, [(0, 1), (1, 1)]),
    ]


def test_a_piano_with_words_sings_its_tune_and_plays_the_rest(tmp_path):
    score = read(tmp_path, part("C5:sing D5:on < C3*2,low", "Piano"))
    assert [pitches(one) for one in (*score.lines, *score.instruments)] == [[72, 74], [48]]


@pytest.mark.parametrize(
    ("name", "music", "expected"),
    [
        ("Tenor", "G4:sing E5:on", [55, 64]),
        ("Tenor", "G3:sing A4:on", [55, 69]),
        ("Bass", "C4:sing A4:on", [48, 57]),
        ("Soprano or Tenor", "G4:sing E5:on", [67, 76]),
        ("Countertenor", "G4:sing E5:on", [67, 76]),
    ],
)
def test_men_written_an_octave_high(tmp_path, name, music, expected):
    score = read(tmp_path, part("@60 " + music, name))
    assert pitches(score.lines[0]) == expected
    assert bool(score.notices) == (expected[0] < 60 and "G3" not in music)


def test_a_score_without_lyrics(tmp_path):
    parts = part("C3 D3", "Piano"), part("C4 D4", "Soprano")
    with pytest.raises(DescantError, match=r"no lyrics.*--lyrics.*--vocalise"):
        read(tmp_path, *parts)
    (line,) = read(tmp_path, *parts, wordless=True).lines
    assert (line.name, sung(line)) == ("Soprano", "_ _")
    score = read(tmp_path, part("C3*2,low < E4+C5 D5", "Piano"), wordless=True)
    assert pitches(score.lines[0]) == [72, 74]


@pytest.mark.parametrize(
    ("name", "vocal", "kinds"),
    [
        ("Ténor II", True, ["Tenor"]),
        ("SATB", True, ["Soprano", "Alto", "Tenor", "Bass"]),
        ("Mezzo-soprano", True, ["Soprano"]),
        ("Singstimme", True, []),
        ("Lead Vocal", True, []),
        ("Clarinet in A", False, []),
        ("Bass Clarinet", False, ["Bass"]),
    ],
)
def test_names(name, vocal, kinds):
    assert (is_vocal(name), voice_types(name)) == (vocal, kinds)


@given(st.sets(st.integers(1, 31)), st.sets(st.integers(0, 31)))
def test_an_unbroken_line_takes_every_syllable_in_order(cuts, syllables):
    edges = [Fraction(edge) for edge in sorted({0, 32, *cuts})]
    pieces = list(match_onsets(list(zip(edges, edges[1:], strict=False)), sorted(syllables)))  # noqa: RUF007
    assert [source for *_, source in pieces if source is not None] == list(range(len(syllables)))
    assert [onset for _, onset, _, _ in pieces] == [0, *(end for _, _, end, _ in pieces[:-1])]
    assert all(onset < end for _, onset, end, _ in pieces)
