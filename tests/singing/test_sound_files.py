import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from descant import DescantError
from descant.audio.click import beats
from descant.audio.files import read_mono, write_audio
from descant.audio.mixing import CEILING, Track, mix, read_backing, with_backing
from descant.audio.reverb import reverberate
from descant.audio.tape import BLOCK, Tape
from descant.score.text import parse_text

RATE = 44_100


def tone(hz, seconds, rate=RATE, size=0.5):
    return (size * np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate)).astype("f")


def tape_of(samples, start=0):
    tape = Tape(RATE)
    tape.add(start, samples[:, None])
    return tape


@pytest.mark.parametrize("suffix", [".wav", ".flac", ".ogg", ".MP3"])
def test_files_are_repeatable_tagged_and_start_on_time(tmp_path, suffix):
    samples = tone(440, 1)
    first, second = tmp_path / f"一{suffix}", tmp_path / f"b{suffix}"
    write_audio(first, samples, RATE)
    write_audio(second, samples, RATE)
    assert first.read_bytes() == second.read_bytes()
    assert np.std(read_mono(first, RATE) - samples) < 0.02
    with soundfile.SoundFile(first) as file:
        assert file.comment == "Synthesised by Descant"


def test_a_long_ogg_is_whole(tmp_path):
    write_audio(tmp_path / "long.ogg", np.zeros(60 * RATE, "f"), RATE)
    assert len(read_mono(tmp_path / "long.ogg", RATE)) == 60 * RATE


def test_unreadable_audio_is_named(tmp_path):
    (tmp_path / "text.wav").write_text("not sound")
    (tmp_path / "bare.raw").write_bytes(bytes(100))
    soundfile.write(tmp_path / "empty.wav", [], RATE)
    soundfile.write(tmp_path / "nan.wav", [0.0, np.nan], RATE, "FLOAT")
    for name in ("text.wav", "bare.raw", "empty.wav", "nan.wav", "missing.wav"):
        with pytest.raises(DescantError, match=name):
            read_mono(tmp_path / name, RATE)


@given(st.lists(st.tuples(st.integers(-40, 200), st.integers(0, 50)), max_size=8))
def test_a_tape_adds_like_an_array(pieces):
    tape, expected = Tape(RATE), np.zeros(340, "f")
    for start, count in pieces:
        tape.add(start, np.arange(count, dtype="f")[:, None])
        expected[40 + start : 40 + start + count] += np.arange(count)
    assert np.array_equal(tape.read(0, 300)[:, 0], expected[40:])


def test_level_leaves_out_the_rests():
    assert tape_of(tone(440, 2), 20 * RATE).level() == pytest.approx(0.5 / 2**0.5, rel=0.05)
    assert Tape(RATE).level() == 0


@given(st.lists(st.tuples(st.floats(0, 20), st.floats(-1, 1)), min_size=1, max_size=5))
def test_a_mix_never_clips(settings):
    tape = tape_of(tone(440, 0.01))
    samples = mix([Track(tape, gain, pan) for gain, pan in settings]).samples
    assert np.abs(samples).max() <= CEILING + 1e-6


def test_a_quiet_mix_is_left_alone_and_panning_moves_it():
    samples = tone(440, 0.1)
    assert np.array_equal(mix([Track(tape_of(samples))]).samples, samples)
    left, right = mix([Track(tape_of(samples), pan=-1)]).samples.T
    assert np.allclose(left, samples * 2**0.5) and not right.any()


def test_a_backing_is_resampled_and_keeps_its_sides(tmp_path):
    sides = np.stack([tone(300, 1, 48_000, 0.2), np.zeros(48_000)], axis=1)
    soundfile.write(tmp_path / "band.wav", sides, 48_000)
    voice = tone(440, 0.5, size=0.3)
    left, right = with_backing(voice, RATE, tmp_path / "band.wav").T
    assert np.allclose(right, np.pad(voice, (0, RATE // 2)), atol=1e-4)
    assert np.std(left - right - tone(300, 1, size=0.2)) < 1e-3
    assert read_backing(tmp_path / "band.wav", RATE, -0.25).length == RATE * 3 // 4


def test_reverb_is_the_same_across_a_block_edge_and_dies_away():
    burst = tone(440, 0.1)
    early = reverberate(tape_of(burst)).read(0, 2 * RATE)
    late = reverberate(tape_of(burst, BLOCK - 1000)).read(BLOCK - 1000, 2 * RATE)
    assert np.allclose(early, late, atol=1e-5)
    assert np.abs(early[:800]).max() < 1e-5
    assert early[RATE : RATE + 9000].std() < 0.1 * early[:9000].std()


def test_the_click_counts_an_upbeat_and_compound_time():
    waltz = parse_text("time: 3/4\nnotes: C4 | C4:3 | C4:3\nwords: la la la")
    assert [position for position, first in beats(waltz) if first] == [1, 4]
    assert len(list(beats(waltz))) == 7
    jig = parse_text("time: 6/8\nnotes: C4:1/2 | C4:3\nwords: la la")
    assert list(beats(jig)) == [(0.5, True), (2, False)]
