from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from descant.lyrics.phonemes import Syllable
from descant.phrase.cutting import LONGEST, cut_line
from descant.phrase.expression import Style, dynamics_curve, hz_to_midi, level_curve, pitch_curve
from descant.phrase.timing import fit_to_notes, whole_frames
from descant.score.model import Note, TempoMap

SIXTY = TempoMap(((Fraction(0), Fraction(60)),))  # so that a quarter is a second
STRENGTHS = Syllable(("s", "t", "r", "eh", "ng", "th", "s"))
LA, OWE, MOON = Syllable(("l", "aa")), Syllable(("ow",)), Syllable(("m", "uw", "n"))


def cut(*rows, **fields):
    """Rows of (onset, length, pitch, syllable)."""
    notes = [Note(Fraction(a), Fraction(b), pitch, **fields) for a, b, pitch, _ in rows]
    return cut_line(notes, [(row[3],) if row[3] else () for row in rows], SIXTY)


def timed(phrase):
    return fit_to_notes(phrase, [8] * len(phrase.phones))


def names(phrase):
    return " ".join(phone.name for phone in phrase.phones if not phone.is_pause)


@given(st.lists(st.floats(0, 500), min_size=1, max_size=40), st.integers(0, 900))
def test_whole_frames_sum_exactly_to_the_budget(lengths, spare):
    frames = whole_frames(lengths, len(lengths) + spare)
    assert sum(frames) == len(lengths) + spare
    assert min(frames) >= 1


def test_whole_frames_keep_proportions_and_refuse_the_impossible():
    assert whole_frames([1, 3, 6], 100) == [10, 30, 60]
    with pytest.raises(ValueError, match="don't fit"):
        whole_frames([1, 1, 1], 2)


def test_vowels_land_on_their_beats_with_consonants_before():
    (cue,) = cut((1, 1, 60, STRENGTHS), (2, "1/2", 62, MOON), ("5/2", 1, 64, OWE))
    onsets = cue.start + np.array(timed(cue.phrase).vowel_onsets) / 100
    assert onsets == pytest.approx([1, 2, 2.5], abs=0.006)


def test_only_a_syllable_at_time_zero_starts_late():
    (cue,) = cut((0, 1, 60, STRENGTHS), (1, 1, 60, LA))
    first, second = timed(cue.phrase).vowel_onsets
    assert (cue.start, second) == (0, 100)
    assert 10 < first < 25


def test_a_melisma_closes_its_syllable_last_even_after_a_rest():
    first, second = cut((1, 1, 60, MOON), (2, 1, 62, None), (4, 1, 64, None))
    assert (names(first.phrase), names(second.phrase)) == ("m uw uw", "uw n")
    assert [phone.slur for phone in first.phrase.phones if phone.is_vowel] == [False, True]


def test_an_unbroken_line_breathes_at_punctuation_without_moving_a_beat():
    notes = [Note(Fraction(i + 1), Fraction(1), 60, "la," if i == 6 else "la") for i in range(15)]
    first, second = cut_line(notes, [(LA,)] * 15, SIXTY)
    assert len(first.phrase.notes) == 7
    assert first.start + first.phrase.notes[-1].end / 100 == pytest.approx(7.7, abs=0.01)
    assert second.start + second.phrase.notes[0].start / 100 == pytest.approx(8, abs=0.01)
    assert second.phrase.phones[1].name == "AP"


lengths = st.sampled_from([Fraction(n, 48) for n in (1, 3, 6, 12, 16, 24, 48, 96, 700)])
events = st.tuples(
    st.just(0) | lengths, lengths, st.integers(40, 84), st.sampled_from([LA, OWE, STRENGTHS, None])
)


@given(
    st.lists(events, min_size=1, max_size=30),
    st.sampled_from(["staccato", "breath", "glissando", "accent"]),
)
def test_any_line_keeps_every_note_and_consonant(drawn, mark):
    rows, position = [], Fraction(0)
    for rest, length, pitch, syllable in drawn:
        rows.append((position + rest, length, pitch, syllable))
        position += rest + length
    cues = cut(*rows, marks=frozenset([mark]))
    assert [note.pitch for cue in cues for note in cue.phrase.notes] == [row[2] for row in rows]
    sung = [phone.name for cue in cues for phone in cue.phrase.phones]
    assert sung.count("th") == sum(row[3] is STRENGTHS for row in rows)
    for cue in cues:
        phrase = timed(cue.phrase)
        assert cue.start >= 0
        assert len(phrase.notes) == 1 or phrase.length <= 100 * (LONGEST + 1)
        f0 = pitch_curve(phrase, Style(), np.random.default_rng(0))
        assert len(f0) == len(dynamics_curve(phrase)) == sum(phrase.durations)
        assert f0.min() > 60 and f0.max() < 1200


def test_pitch_is_in_tune_with_a_scoop_and_vibrato_and_no_jumps():
    (cue,) = cut((1, "1/4", 60, OWE), ("5/4", "1/4", 67, None), ("3/2", 3, 64, None))
    phrase = timed(cue.phrase)
    pitch = hz_to_midi(pitch_curve(phrase, Style(), np.random.default_rng(1)))
    for note in phrase.notes:
        length = note.end - note.start
        early = pitch[note.start + length // 10 + 1 : note.start + length // 2]
        assert np.mean(np.abs(early - note.pitch) < 0.5) > 0.9
    assert pitch[phrase.notes[0].start - 8] < 59.7
    held = pitch[phrase.notes[2].start + 100 :][:200]
    assert np.abs(np.fft.rfft(held - 64)).argmax() / 2 == pytest.approx(5.6, abs=0.7)
    assert max(abs(b - a) for a, b in pairwise(pitch)) < 1


@given(st.integers(0, 999))
def test_loudness_pulses_with_the_vibrato_and_keeps_near_the_written_dynamic(seed):
    (cue,) = cut((1, 1, 48, OWE), (2, 5, 72, None))
    phrase, random = timed(cue.phrase), np.random.default_rng(seed)
    f0 = pitch_curve(phrase, Style(), random)
    level = level_curve(phrase, f0, random)
    held = slice(phrase.notes[1].start + 100, phrase.notes[1].end - 20)
    assert np.corrcoef(np.diff(level[held]), np.diff(f0[held]))[0, 1] > 0.7
    assert abs(level.mean()) < 0.35 and abs(level).max() < 1.25


def test_hairpins_and_accents_shape_the_dynamics():
    (cue,) = cut((1, 2, 60, LA), dynamics=(0.2, 0.8))
    note = cue.phrase.notes[0]
    curve = dynamics_curve(cue.phrase)
    assert curve[[note.start, note.start + 100, note.end]] == pytest.approx(
        [0.2, 0.5, 0.8], abs=0.02
    )
    (cue,) = cut((1, 2, 60, LA), marks=frozenset(["accent"]))
    assert dynamics_curve(cue.phrase)[note.start + 2] > 0.75
