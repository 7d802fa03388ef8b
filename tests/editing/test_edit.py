"""The whole editor, with a stand-in for the aligner's network that is never wrong."""

import re
from pathlib import Path

import numpy as np
import pytest
import soundfile
import torch

import descant
from descant.analysis import alignment
from descant.cli import run
from descant.editing import editor, listening
from descant.editing.diff import read_lyrics
from descant.lyrics.phonemes import PHONEME_IDS, SILENCE
from descant.models.aligner import AlignerConfig

LINE, OTHER = "we sail across the water", "morning is breaking"
RATE = 48_000
STARTS = [50, 90, 150, 240, 270, 480, 570, 600]  # of the words, in frames
ENDS, LENGTH = [*STARTS[1:5], 380, *STARTS[6:], 700], 760


def true_hearing(_, frames):
    """What a perfect aligner would hear in the take, or in several copies of it."""
    heard = np.full(LENGTH, PHONEME_IDS[SILENCE])
    for word, start, end in zip(read_lyrics(f"{LINE} {OTHER}", ""), STARTS, ENDS, strict=True):
        ids = np.array([PHONEME_IDS[phone.name] for phone in word.phones])
        heard[start:end] = ids[np.arange(end - start) * len(ids) // (end - start)]
    logits = 9 * torch.eye(len(PHONEME_IDS))[np.resize(heard, len(frames))]
    return alignment.listen(Oracle(logits), frames)


class Oracle:
    device, config = "cpu", AlignerConfig()

    def __init__(self, logits):
        self.logits = logits

    def __call__(self, _):
        return self.logits, torch.full((len(self.logits),), -2.0)


@pytest.fixture
def take(tmp_path, monkeypatch):
    """take.wav in the current folder: a note for each word, in stereo, with a noise floor."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(listening, "listen", true_hearing)
    hz = np.zeros(LENGTH)
    for number, (start, end) in enumerate(zip(STARTS, ENDS, strict=True)):
        hz[start:end] = 220 * 2 ** (number % 4 / 6)
    phase = 2 * np.pi * np.cumsum(hz.repeat(RATE // 100)) / RATE
    voice = 0.2 * sum(np.sin(n * phase) / n**1.5 for n in range(1, 12))
    voice = voice * (hz > 0).repeat(RATE // 100) + np.random.default_rng(0).normal(
        0, 2e-4, len(voice)
    )
    soundfile.write("take.wav", voice[:, None] * [0.5, 1], RATE, "PCM_24")
    return soundfile.read("take.wav", dtype="float32")[0]


def test_only_the_spans_change(take):
    result = descant.edit(
        "take.wav", f"{LINE} {OTHER}", "We row across the water.\nMorning breaking"
    )
    assert [(span.old, span.new) for span in result.spans] == [("sail", "row"), ("is", "")]
    assert [(span.start, span.end) for span in result.spans] == [(0.9, 1.5), (5.7, 6.0)]
    result.save("fixed.flac")
    saved, rate = soundfile.read("fixed.flac", dtype="float32")
    assert rate == result.sample_rate == RATE
    assert np.array_equal(saved, result.samples)
    changed = (saved != take).any(axis=1)
    for span in result.spans:
        assert changed[span.first_sample : span.end_sample].mean() > 0.9
        changed[span.first_sample : span.end_sample] = False
    assert not changed.any()
    with pytest.raises(descant.DescantError, match="also an input"):
        result.save("take.wav")


def test_an_insertion_before_one_line_stays_clear_of_the_line_before(take):
    (span,) = descant.edit("take.wav", OTHER, "oh the golden sunny " + OTHER).spans
    assert (span.old, span.end) == ("", 4.8)
    assert 3.8 < span.start < 4.0


def test_a_repeated_line_is_chosen_by_its_time(take):
    soundfile.write("twice.wav", np.concatenate([take, take]), RATE)
    with pytest.raises(descant.DescantError, match="2 times") as raised:
        descant.edit("twice.wav", OTHER, "evening is breaking")
    second = re.search(r"([\d.]+) s;", str(raised.value))[1]
    (span,) = descant.edit("twice.wav", OTHER, "evening is breaking", at=second).spans
    assert span.start == pytest.approx(7.6 + 4.8)


def test_the_command_writes_alternatives_and_a_picture(take, capsys, monkeypatch):
    pytest.importorskip("matplotlib")
    singers, singer = [], editor.Singer
    monkeypatch.setattr(editor, "Singer", lambda *given: singers.append(1) or singer(*given))
    Path("old.txt").write_text(LINE)
    options = "--from old.txt --redo water --takes 2 --plot edit.png -o out.wav"
    assert run(["edit", "take.wav", *options.split()]) == 0
    span, *paths = capsys.readouterr().out.splitlines()
    assert span == "   2.70 to   3.80 s  water -> water"
    assert paths == ["out.wav", "out-2.wav", "edit.png"]
    assert len(singers) == 1
    assert Path("out.wav").read_bytes() != Path("out-2.wav").read_bytes()
    assert Path("edit.png").read_bytes().startswith(b"\x89PNG")


def test_a_backing_goes_under_the_edit(take):
    backing = 0.05 * np.sin(np.arange(len(take)) / 20)
    soundfile.write("band.wav", backing, RATE, "FLOAT")
    result = descant.edit(
        "take.wav", LINE, "we sail the water", backing="band.wav", output="mix.wav"
    )
    mix = soundfile.read("mix.wav")[0]
    expected = result.vocal + backing[:, None]
    assert np.allclose(mix / mix.max(), expected / expected.max(), atol=1e-4)


def test_align_writes_the_words_where_they_were_sung(take):
    assert run(["align", "take.wav", "--lyrics", f"{LINE} {OTHER}", "-o", "take.TextGrid"]) == 0
    text = Path("take.TextGrid").read_text()
    assert re.findall(r'name = "(\w+)"', text) == ["words", "phones"]
    found = descant.align("take.wav", f"{LINE} {OTHER}")
    assert [word.text for word in found.words] == f"{LINE} {OTHER}".split()
    assert [word.start for word in found.words] == [start / 100 for start in STARTS]
    assert [one.text for one in found.phones if one.text != "AP"][:5] == ["w", "iy", "s", "ey", "l"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("chuck the fish that jumps", "chuck the fish", r"at [\d.]+ s: .*doesn't seem to sing"),
        (LINE, "we " + "la " * 80 + "across the water", r"at 0\.9 s: .* at most \d+ fit"),
    ],
)
def test_words_that_cannot_be_sung(take, old, new, message):
    with pytest.raises(descant.DescantError, match=message):
        descant.edit("take.wav", old, new)


@pytest.fixture
def no_models(monkeypatch):
    monkeypatch.setattr(listening, "aligner", lambda: pytest.fail("a model was loaded"))


def test_a_take_with_a_band_is_refused(take, no_models):
    time = np.arange(len(take)) / RATE
    chord = sum(np.sin(2 * np.pi * hz * time) for hz in (110, 165, 220, 277))
    soundfile.write("mix.wav", take[:, 1] + 0.25 * take[:, 1].std() * chord, RATE)
    with pytest.raises(descant.DescantError, match="needs the vocal stem"):
        descant.edit("mix.wav", LINE, "we row across the water")


def test_identical_lyrics_give_an_identical_copy(take, no_models, capsys):
    assert run(["edit", "take.wav", "--from", LINE, "--to", LINE.upper(), "-o", "out.wav"]) == 0
    assert Path("out.wav").read_bytes() == Path("take.wav").read_bytes()
    assert capsys.readouterr().err.startswith("notice: ")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--to row -o take.wav", "also an input"),
        ("--to row -o out.m4a", "end the name with"),
        ("--to row -o nowhere/out.wav", "doesn't exist"),
        ("--to new.txt -o out.wav", "no such file"),
        ("--to row -o out.wav --plot out.gif", "end the name with"),
        ("--to row -o out.wav --backing band.wav", "no such file"),
        ("--to row -o out.wav --lexicon mine.txt", "can't be read"),
        ("--to row -o out.wav --language fr", "choose en, zh or la"),
        ("--to row -o out.wav --at soon", "--at takes a time"),
        ("--to row -o out.wav --takes 0", "1 to 20"),
        ("--to row -o out.wav --from !", "there are no words"),
        ("-o out.wav", "--to"),
    ],
)
def test_mistakes_are_refused_before_any_model_loads(take, no_models, capsys, options, message):
    assert run(["edit", "take.wav", "--from", "sail", *options.split()]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert [path.name for path in Path().iterdir()] == ["take.wav"]
