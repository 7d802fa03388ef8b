from dataclasses import replace

import numpy as np
import pytest
import soundfile
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from descant.audio.analysis import analyse
from descant.audio.vocoder import synthesise
from descant.editing.band import foreign_sound, has_band
from descant.editing.deletion import silence
from descant.editing.infill import MARGIN, Infill
from descant.editing.room_tone import missing_floor
from descant.editing.splice import splice
from descant.editing.take import read_take

RATE = 48_000
FLOOR = 1e-3


def note(hz=220.0, rate=RATE):
    """Two seconds: a note with vibrato from 0.4 s to the end, in a little noise."""
    time = np.arange(2 * rate) / rate
    phase = 2 * np.pi * np.cumsum(hz * (1 + 0.01 * np.sin(35 * time))) / rate
    voice = 0.2 * sum(np.sin(n * phase + n * n) / n**1.5 for n in range(1, 12))
    noise = FLOOR * np.random.default_rng(1).standard_normal(len(time))
    return voice * np.clip((time - 0.4) * 30, 0, 1) + noise


def spliced(folder, samples, start, end, rate=RATE, gain=0.0, delete=False):
    soundfile.write(folder / "take.wav", samples, rate, "PCM_24")
    take = read_take(folder / "take.wav")
    frames = analyse(torch.from_numpy(take.voice()))
    own = frames[torch.arange(start - MARGIN, end + MARGIN).clamp(0, len(frames) - 1)]
    louder = torch.nn.functional.pad(torch.full((end - start,), gain), (MARGIN, MARGIN))
    own = replace(own, loudness=own.loudness + louder)
    infill = Infill((), own, synthesise(own, torch.Generator().manual_seed(0)).numpy())
    infill = silence(frames, start, end) if delete else infill
    patch = splice(take, infill, start, end, np.random.default_rng(0))
    return take.patched([patch]).squeeze() / take.scale, patch


def level(samples, start, end, rate=RATE):
    return 20 * np.log10(samples[round(start * rate) : round(end * rate)].std())


@settings(max_examples=12)
@given(st.floats(110, 600), st.integers(60, 100), st.sampled_from([22_050, 44_100, 96_000]))
def test_the_level_holds_through_both_crossfades(tmp_path_factory, hz, start, rate):
    old, end = note(hz, rate), start + 50
    new, patch = spliced(tmp_path_factory.mktemp("take"), old, start, end, rate)
    assert (patch.start, patch.end) == (
        round((start - 2) * rate / 100),
        round((end + 2) * rate / 100),
    )
    for middle in ((start - 1) / 100, (end + 1) / 100):
        cycles = (middle - 1 / hz, middle + 1 / hz, rate)
        assert level(new, *cycles) == pytest.approx(level(old, *cycles), abs=1)
    for edge in (start * rate // 100, end * rate // 100):  # in step, not merely as loud
        near = slice(edge - rate // 100, edge + rate // 100)
        assert np.corrcoef(old[near], new[near])[0, 1] > 0.7


@pytest.mark.parametrize(("gain", "delay"), [(1, 0), (0.3, 0), (0, 0), (-1, 0), (0.8, 30)])
def test_the_stereo_position_stays(tmp_path, gain, delay):
    old = np.stack([gain * np.roll(note(), delay), note()], axis=1)
    new, _ = spliced(tmp_path, old, 80, 130)
    inside = slice(80 * 480, 130 * 480)
    assert np.abs(new[inside, 1] - old[inside, 1]).max() > 0.01
    assert np.abs(new[:, 0] - gain * np.roll(new[:, 1], delay))[inside].max() < 4 * FLOOR
    assert gain != 1 or np.array_equal(new[:, 0], new[:, 1])


def test_loud_new_sound_is_turned_down_and_not_clipped(tmp_path):
    new, _ = spliced(tmp_path, note() * 2.5, 80, 130, gain=1.0)
    assert 0.9 < np.abs(new).max() < 0.999
    assert (np.abs(new) > 0.99).sum() < 200


def test_a_deletion_leaves_room_tone_between_soft_edges(tmp_path):
    new, _ = spliced(tmp_path, note(), 80, 150, delete=True)
    sung = level(new, 0.6, 0.7)
    assert level(new, 1.15, 1.4) == pytest.approx(20 * np.log10(FLOOR), abs=2)
    assert sung - 6 < level(new, 0.80, 0.82) > level(new, 0.84, 0.86) > level(new, 0.88, 0.90)
    assert level(new, 1.45, 1.47) + 6 < level(new, 1.48, 1.50) < sung


def test_room_tone_is_no_louder_in_any_band_than_the_closures_of_a_take_without_rests():
    random, time = np.random.default_rng(0), np.arange(4 * RATE) / RATE
    closed = time % 0.5 < 0.08  # only the voice's hum goes on; all else has breath in it
    hum = np.where(closed, 0.2, 0.05) * np.sin(2 * np.pi * 200 * time)
    take = hum + np.where(closed, FLOOR, 10 * FLOOR) * random.standard_normal(len(time))
    tone = missing_floor(np.zeros((RATE, 1)), take[:, None], RATE, random)[:, 0]
    assert 0.5 < np.diff(tone).std() / (FLOOR * 2**0.5) < 1.6


@pytest.mark.parametrize(("start", "end"), [(0, 60), (150, 200), (0, 200), (199, 200)])
@pytest.mark.parametrize("delete", [False, True])
def test_a_span_may_touch_the_ends_of_the_file(tmp_path, start, end, delete):
    new, patch = spliced(tmp_path, note(), start, end, delete=delete)
    assert (patch.start, patch.end) == (max(start - 2, 0) * 480, min(end + 2, 200) * 480)
    assert 1e-4 < np.abs(new[patch.start : patch.end]).max() < 0.99


def test_chords_behind_a_voice_are_heard():
    voice = np.concatenate([note(hz, 44_100) for hz in (330, 392, 349)])
    time = np.arange(len(voice)) / 44_100
    root = np.array([130.8, 174.6, 196.0])[(time // 2).astype(int)]
    chords = 0.03 * sum(np.sin(2 * np.pi * root * ratio * time) for ratio in (1, 1.26, 1.5))
    heard = [
        has_band(foreign_sound(sound, analyse(torch.from_numpy(sound))))
        for sound in np.float32([voice, voice + chords])
    ]
    assert heard == [False, True]
