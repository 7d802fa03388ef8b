import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from descant.audio.frames import BANDS, NOISE_BANDS, Frames
from descant.corpus.lending import LendingCorpus
from descant.corpus.melody import draw_melody
from descant.corpus.sampler import perform, timbre_of
from descant.corpus.splits import recording_split, score_split
from descant.corpus.timbre import Timbre
from descant.corpus.utterance import Utterance, load_utterances, save_utterances
from descant.lyrics import syllables_of
from descant.lyrics.phonemes import PHONEME_IDS
from descant.models.melodisinger import MeloDISinger
from descant.models.priorsinger import PriorSinger
from descant.phrase.model import Phone, Phrase, syllable_phones
from descant.recipes.melodisinger import draw_mask
from descant.recipes.voices import CAST

WORDS = syllables_of("a quiet river runs beside the old stone mill")


def speech(voice="one", kind="synthetic", words=WORDS):
    """An utterance whose top band spells out its phonemes."""
    phones = (Phone("SP"), *(p for one in words for p in syllable_phones(one)), Phone("SP"))
    ids = torch.tensor([PHONEME_IDS[phone.name] for phone in phones]).repeat_interleave(8)
    ones, envelope = torch.ones(len(ids)), torch.zeros(len(ids), BANDS)
    envelope[:, -1] = ids / 20
    frames = Frames(
        envelope, torch.full((len(ids), NOISE_BANDS), 0.25), -3 * ones, ones, 200 * ones
    )
    phrase = Phrase(phones, (), len(ids), (8,) * len(phones))
    return Utterance(f"{voice} line", voice, kind, "train", 11_000.0, phrase, frames)


@given(st.integers(0, 9999))
def test_warped_speech_has_each_phoneme_where_its_label_says(seed):
    example = perform(speech(), 0, np.random.default_rng(seed))
    phrase, frames = example.phrase, example.frames
    assert len(frames) == sum(phrase.durations)
    assert frames.features().isfinite().all()
    # Dynamics and breathiness tilt everything above 4 kHz alike.
    spelled = 20 * (frames.envelope[:, -1] - frames.envelope[:, -2])
    for phone, start, length in zip(phrase.phones, phrase.edges, phrase.durations, strict=False):
        if not phone.is_pause and not phone.slur and length >= 4:
            assert spelled[start + length // 2] == pytest.approx(PHONEME_IDS[phone.name], abs=0.01)


def test_melodies_cover_the_ranges_that_scores_use():
    random = np.random.default_rng(0)
    phrases = [draw_melody(WORDS, random.uniform(42, 82), random) for _ in range(600)]
    notes = [note for phrase in phrases for note in phrase.notes]
    lengths = [note.end - note.start for note in notes]
    assert (min(n.pitch for n in notes), max(n.pitch for n in notes)) == (40, 84)
    assert min(n.bpm for n in notes) < 53 and max(n.bpm for n in notes) > 197
    assert min(lengths) < 10 and max(lengths) > 900
    assert all(abs((n.end - n.start) / 100 - n.value * 60 / n.bpm) < 0.04 for n in notes)
    assert any(phone.slur for phrase in phrases for phone in phrase.phones)


def test_english_voices_borrow_native_mandarin_in_their_own_timbre():
    def line(voice, words, formants=1.0, hz=200, mark=0):
        spoken = speech(voice, words=words)
        envelope = spoken.frames.envelope
        place = 14 + (20 * envelope[:, -1:]).round() % 20  # a formant for each phoneme
        envelope += 3 * torch.exp(-((torch.arange(BANDS) - place) ** 2) / 8)
        frames = replace(Timbre(formants).apply(spoken.frames), f0=hz * spoken.frames.voicing)
        return replace(spoken, frames=frames, fit=mark, song="one")

    mandarin = syllables_of("小河流过山村", "zh")
    accented = line("af_one", mandarin, 1.12, 240, mark=1)
    near = line("zf_xiaobei", WORDS), line("zf_xiaobei", mandarin, mark=2)
    far = line("zm_yunxi", WORDS, hz=100), line("zm_yunxi", mandarin, hz=100, mark=3)
    corpus = LendingCorpus([line("af_one", WORDS, 1.12, 240), accented, *near, *far])
    random = np.random.default_rng(0)
    picked = [corpus.pick("synthetic", False, random) for _ in range(150)]
    own = {one.fit: one for one in picked if one.voice == "af_one"}
    assert {mark: one.phrase.phones[1].language for mark, one in own.items()} == {
        0: "en",
        1: "en",
        2: "zh",
    }
    assert torch.allclose(own[2].frames.f0, accented.frames.f0)
    assert (own[2].frames.envelope - accented.frames.envelope)[:, :56].abs().max() < 0.3


def test_timbres_are_repeatable_and_move_formants():
    assert timbre_of("a", 3) == timbre_of("a", 3) != timbre_of("b", 3)
    frames = speech().frames
    frames.envelope[:, 30] = 9
    assert Timbre(1.1, (0.0,)).apply(frames).envelope[0].argmax() == 32


def test_a_song_has_one_split_whatever_its_folder_or_edition():
    assert recording_split("Hello_seg001") == recording_split("Hello2_seg000") == "tune"
    assert {score_split(f"a-song-lc{number}") for number in range(30)} == {score_split("a-song")}


@given(st.integers(3, 60), st.integers(0, 999))
def test_masks_hide_between_three_and_seven_tenths(count, seed):
    hidden = draw_mask(count, np.random.default_rng(seed)).sum()
    assert round(0.3 * count) <= hidden <= round(0.7 * count)


def test_packed_utterances_come_back(tmp_path):
    save_utterances([speech("one"), speech("two")], tmp_path / "all.safetensors")
    first, second = load_utterances(tmp_path / "all.safetensors")
    assert (first.voice, second.voice, second.phrase) == ("one", "two", speech().phrase)
    assert torch.allclose(second.frames.envelope, speech().frames.envelope, atol=0.01)


BARE = """
import sys
from pathlib import Path
for name in "soundfile soxr swift_f0 typer rich tensorboard pypinyin opencc defusedxml".split():
    sys.modules[name] = None
from descant.recipes.shipped import train_all
train_all(Path(sys.argv[1]), Path(sys.argv[1]) / "out", scale=0.001)
"""


def test_every_recipe_runs_on_packed_features_with_no_audio_library(tmp_path):
    lines = [speech(voice) for voices, *_ in CAST.values() for voice in voices]
    lines += [speech("singer", "sung"), speech("speaker", "spoken")]
    save_utterances(lines, tmp_path / "all.safetensors")
    subprocess.run([sys.executable, "-c", BARE, tmp_path], check=True)
    assert PriorSinger.load(tmp_path / "out/weights/priorsinger").denoiser.out.weight.any()
    assert MeloDISinger.load(tmp_path / "out/weights/melodisinger").config.channels == 128
    assert {path.name for path in (tmp_path / "out/shipped").iterdir()} == set(CAST)
