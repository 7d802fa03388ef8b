from unittest.mock import patch

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from descant.analysis import alignment, viterbi
from descant.analysis.alignment import Hearing, Lyric, force_align, listen, phrase_of
from descant.analysis.finding import find_lyrics
from descant.analysis.notes import pseudo_midi
from descant.audio.frames import BANDS, FEATURES, NOISE_BANDS, Frames
from descant.errors import DescantError
from descant.lyrics import syllables_of
from descant.lyrics.phonemes import PHONEME_IDS, PHONEMES
from descant.phrase.expression import midi_to_hz
from descant.voices.models import aligner


def lyrics(text):
    return [Lyric.of(word, syllables_of(word)) for word in text.split()]


def planted(text, intro=50, seed=0):
    """Noisy scores with a known path through the words, and the start of each word."""
    random, columns, starts = np.random.default_rng(seed), [0] * intro, []
    for word in lyrics(text):
        starts.append(len(columns))
        for phone in word.phones:
            columns += [PHONEME_IDS[phone.name]] * random.integers(5, 40 if phone.is_vowel else 9)
        columns += [0] * random.choice([0, 30])
    scores = random.uniform(-7, -3, (len(columns), len(PHONEMES)))
    scores[np.arange(len(columns)), columns] = 0
    scores = np.column_stack([scores, scores[:, 0]])
    return Hearing(scores, np.full(len(columns), -2.0)), starts


LINE = "we walked along the shore"


@pytest.mark.parametrize("whole", [0, viterbi._WHOLE])
def test_a_long_song_after_a_long_intro_is_followed_to_its_end(monkeypatch, whole):
    monkeypatch.setattr(viterbi, "_WHOLE", whole)
    text = " ".join([LINE, "by fields of green"] * 30)  # more states than a band holds
    hearing, starts = planted(text, intro=3000)
    words = force_align(hearing, lyrics(text))
    assert [word.start for word in words] == pytest.approx(starts, abs=5)
    assert sum(phrase_of(words, 3010, 3500).durations) == 490


@given(seed=st.integers(0, 9999), length=st.integers(1, 300), other=st.sampled_from([0.8, np.inf]))
def test_both_searches_find_the_same_words(seed, length, other):
    random = np.random.default_rng(seed)
    hearing = Hearing(
        random.uniform(-7, 0, (length, len(PHONEMES) + 1)), random.normal(size=length)
    )
    with patch.object(viterbi, "_WHOLE", 0):
        banded = force_align(hearing, lyrics(LINE), other)
    assert force_align(hearing, lyrics(LINE), other) == banded


def test_a_long_text_that_is_sung_unclearly_is_still_found(monkeypatch):
    monkeypatch.setattr(viterbi, "_WHOLE", 0)
    monkeypatch.setattr(viterbi, "_BAND", 200)
    hearing, starts = planted(text := " ".join([LINE] * 4))
    hearing.scores[:, 1:-1] -= 1.6  # so that other singing, at its cheapest, always scores better
    (words,) = find_lyrics(hearing, lyrics(text), "take.wav")
    assert [word.start for word in words] == pytest.approx(starts, abs=5)


def test_a_take_is_heard_alike_in_blocks_and_whole(monkeypatch):
    torch.manual_seed(0)
    frames = Frames.from_features(torch.randn(300, FEATURES), 200 + 50 * torch.rand(300))
    whole = listen(aligner(), frames)
    monkeypatch.setattr(alignment, "_BLOCK", 70)
    blocks = listen(aligner(), frames)
    assert np.allclose(blocks.scores, whole.scores, atol=1e-4)
    assert np.allclose(blocks.starts, whole.starts, atol=1e-4)


def test_a_line_is_found_each_time_that_it_comes():
    hearing, starts = planted(f"by fields of green {LINE} under bright stars {LINE} home")
    places = find_lyrics(hearing, lyrics(LINE), "take.wav")
    assert [words[0].start for words in places] == [starts[4], starts[12]]


def test_wrong_lyrics_are_refused_with_their_words_and_time():
    with pytest.raises(DescantError, match=r"take\.wav, at \d+\.\d s: .*jumping"):
        find_lyrics(planted(LINE)[0], lyrics("five jumping fish"), "take.wav")
    with pytest.raises(DescantError, match="too short"):
        find_lyrics(planted(LINE)[0][:20], lyrics(LINE), "take.wav")


def test_pseudo_midi_folds_vibrato_scoops_and_tuning_into_notes():
    pitch = np.repeat([60.0, 64, 64, 62], 60) + 0.4 + 0.45 * np.sin(np.arange(240) * 0.35)
    pitch[:5] -= 1.5
    ones = torch.ones(240)
    f0 = torch.from_numpy(midi_to_hz(pitch))
    frames = Frames(torch.zeros(240, BANDS), torch.zeros(240, NOISE_BANDS), ones, ones, f0)
    notes = pseudo_midi(frames, onsets=[120])
    assert [note.pitch for note in notes] == pytest.approx([60.4, 64.4, 64.4, 62.4], abs=0.1)
    assert [note.start for note in notes] == pytest.approx([0, 60, 120, 180], abs=4)


@pytest.mark.parametrize("after", ["by fields of green", ""])
def test_a_held_ending_that_is_misheard_stays_with_its_word(after):
    hearing, _ = planted(f"{LINE} {after}", seed=3)
    end = force_align(hearing, lyrics(f"{LINE} {after}"))[4].end
    held = np.repeat(hearing.scores[end - 1 : end], 30, axis=0)
    held[:, PHONEME_IDS["r"]], held[:, PHONEME_IDS["uw"]] = -1.8, 0
    scores = np.insert(hearing.scores, end, held, axis=0)
    changes = np.diff(scores[:, :-1].argmax(axis=1), prepend=0) != 0
    changes[end] = False
    (words,) = find_lyrics(Hearing(scores, np.where(changes, 2.0, -4.0)), lyrics(LINE), "take.wav")
    assert words[-1].end == pytest.approx(end + 30, abs=3)
