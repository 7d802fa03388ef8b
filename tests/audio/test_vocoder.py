from dataclasses import replace

import numpy as np
import pytest
import torch

from descant.audio.analysis import analyse
from descant.audio.files import read_mono
from descant.audio.frames import BANDS, HOP, NOISE_BANDS, SAMPLE_RATE, Frames, band_centres
from descant.audio.vocoder import pulse_train, synthesise


def vowel(hz, length=60, noise=0.02):
    formants = sum(2 * torch.exp(-(((band_centres() - f) / 250) ** 2)) for f in (700, 1800))
    envelope = formants - torch.log1p(band_centres() / 500)
    ones = torch.ones(length)
    noisy = torch.full((length, NOISE_BANDS), noise)
    return Frames(envelope.expand(length, -1), noisy, -2.5 * ones, ones, hz * ones)


def sound(frames):
    return synthesise(frames, torch.Generator().manual_seed(0))


@pytest.mark.parametrize("hz", [82.4, 220.0, 523.3, 1046.5])
def test_pitch_and_loudness_survive_the_round_trip_from_e2_to_c6(hz):
    samples = sound(vowel(hz))
    assert len(samples) == 60 * HOP
    assert samples[5000:-5000].std().log() == pytest.approx(-2.5, abs=0.1)
    found = analyse(samples)[15:-15]
    assert (1200 * torch.log2(found.f0 / hz)).abs().max() < 5
    assert found.loudness.mean() == pytest.approx(-2.5, abs=0.15)
    assert found.voicing.min() == 1


def test_formants_and_noise_are_found_again():
    given, bands = vowel(110.0), slice(5, 60)
    found = analyse(sound(given))[15:-15]
    assert (found.envelope.mean(0) - given.envelope[0])[bands].std() < 0.15
    assert found.aperiodicity[:, 2:8].mean() < 0.1
    assert analyse(sound(vowel(110.0, noise=1.0)))[15:-15].aperiodicity[:, 3:].mean() > 0.8


def test_noise_is_more_even_than_white_noise_and_differs_with_the_seed():
    hiss = replace(vowel(200.0, 700, noise=1.0), envelope=torch.zeros(700, BANDS))
    one, other = (synthesise(hiss, torch.Generator().manual_seed(seed)) for seed in (0, 1))

    def roughness(samples):
        spectra = torch.stft(samples, 256, window=torch.hann_window(256), return_complex=True)
        return spectra[10:-10, 20:-20].abs().log().std()

    assert one.std().log() == pytest.approx(-2.5, abs=0.05)
    assert roughness(one) < 0.7 * roughness(torch.randn(len(one)))
    assert abs(np.corrcoef(one, other)[0, 1]) < 0.02


def test_the_harmonics_of_a_bright_low_note_do_not_all_peak_at_once():
    frames = replace(vowel(100.0, noise=0.0), envelope=torch.zeros(60, BANDS))
    samples, pulses = sound(frames), pulse_train(frames.f0)
    assert samples.abs().max() / samples.std() < 0.4 * pulses.abs().max() / pulses.std()


def test_quickening_steepens_a_move_and_leaves_a_held_sound():
    frames = vowel(200.0)
    moving = replace(frames, envelope=frames.envelope + (torch.arange(60.0)[:, None] - 30).tanh())
    quick = moving.quickened(0.5).envelope
    assert quick.diff(dim=0).max() > 1.2 * moving.envelope.diff(dim=0).max()
    assert torch.allclose(quick[:15], moving.envelope[:15], atol=1e-4)


def test_features_hold_all_but_pitch():
    frames = vowel(200.0)
    again = Frames.from_features(frames.features(), frames.f0)
    for name, part in frames.parts().items():
        assert torch.allclose(part, again.parts()[name], atol=1e-5)


@pytest.mark.parametrize("length", [1, 440, 441, 5000])
def test_silence_of_any_length_stays_silent(length):
    frames = analyse(torch.zeros(length))
    assert len(frames) == -(-length // HOP)
    assert sound(frames).abs().max() < 1e-3


def test_a_real_take_keeps_its_loudness_contour(data):
    take = torch.from_numpy(read_mono(data / "takes/zh-alto-5.flac", SAMPLE_RATE))[: 90 * 2205]
    levels = [x[: len(take)].reshape(-1, 2205).std(1) for x in (take, sound(analyse(take)))]
    assert np.corrcoef(*levels)[0, 1] > 0.98
