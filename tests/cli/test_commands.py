import inspect
import json
import os
import signal
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest
import soundfile

from descant.cli import run
from descant.cli.sing import sing
from descant.singing.options import Options

CASES = Path(__file__).parents[1] / "score" / "cases"
SONG = "tempo: 120\nnotes: r C4 E4 | r:2\nwords: Hel-lo\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("song.txt").write_text(SONG)
    Path("tune.txt").write_text("notes: C4 D4\n")
    Path("russian.txt").write_text("notes: C4:4 | D4\nwords: la да\n", "utf-8")
    Path("page.xml").write_text("<html/>")
    Path("band.wav").write_text("not sound")
    soundfile.write("real.wav", [0.0] * 10, 8000)
    return tmp_path


def python(code, *arguments, **environment):
    command = [sys.executable, "-c", code, *arguments]
    return subprocess.run(command, capture_output=True, env=os.environ | environment, check=False)


def notes(capsys, *arguments):
    assert run(["inspect", "--json", *map(str, arguments)]) == 0
    parts = json.loads(capsys.readouterr().out)["parts"]
    return [(n["start"], n["pitch"], n["lyric"]) for part in parts for n in part["notes"]]


def test_the_command_has_every_option_of_the_library_with_its_default():
    flags = {name: one.default for name, one in inspect.signature(sing).parameters.items()}
    del flags["score"]
    assert flags == {field.name: field.default for field in fields(Options)}


def test_inspect_applies_the_options(capsys):
    assert notes(capsys, "song.txt") == [(0.5, 60, "Hel"), (1, 64, "lo")]
    flags = ["--tempo", "50%", "--transpose", "-2", "--octave", "Voice=1", "--vocalise", "oo"]
    assert notes(capsys, "song.txt", *flags) == [(1, 70, "oo"), (2, 74, "oo")]
    assert notes(capsys, "tune.txt", "--lyrics", "good day", "--lead-in", 1)[1] == (2.5, 62, "day")
    assert notes(capsys, "russian.txt", "--bars", 2) == [(0, 62, "да")]
    assert notes(capsys, CASES / "midi_gbk_lyrics.mid", "--encoding", "gbk")[0][2].isalpha()
    verses = CASES / "xml_three_verses_no_repeat.musicxml"
    assert 3 * len(notes(capsys, verses, "--verse", "1,3")) == 2 * len(notes(capsys, verses))
    steady = notes(capsys, "example:doxology", "--part", "Bass")
    assert notes(capsys, "example:doxology", "--part", "4", "--rubato")[8][0] > steady[8][0] + 1


def test_inspect_prints_a_table_and_its_notices_apart(capsys):
    Path("song.txt").write_text("title: [bold]Hi[/red]\nnotes: C4 E4\nwords: Hel-lo")
    assert run(["inspect", "song.txt", "--voice", "bass", "--octave", "1"]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("[bold]Hi[/red]: ")
    assert out.splitlines()[-1].split() == ["1", "0.500", "0.500", "E5", "lo", "(Hello)"]
    assert "notice: Voice (C5-E5) lies outside the range of bass" in err


def test_voices_are_listed(capsys):
    assert run(["voices"]) == 0
    names = [row.split()[0] for row in capsys.readouterr().out.splitlines()]
    assert {"soprano", "alto", "tenor", "bass"} <= set(names)


def test_sing_writes_what_it_names(capsys):
    flags = "-o mix.flac --stems parts --practice parts --timings a.lrc --timings a.srt"
    assert run(["sing", "song.txt", *flags.split()]) == 0
    written = [Path(row) for row in capsys.readouterr().out.splitlines()]
    names = ["mix.flac", "Voice.flac", "Voice-practice.flac", "a.lrc", "a.srt"]
    assert [path.name for path in written if path.is_file()] == names
    assert "Hello" in Path("a.srt").read_text()


def test_the_default_name_never_replaces_a_file(capsys):
    assert run(["sing", "song.txt"]) == 0
    assert soundfile.info("song.wav").samplerate == 44_100
    assert run(["sing", "song.txt"]) == 1
    assert "song.wav: this exists already" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.xml", "missing.xml: No such file"),
        ("page.xml", "page.xml"),
        ("example:nothing", "choose example:amazing-grace"),
        ("tune.txt", "--lyrics"),
        ("russian.txt", "russian.txt, bar 2"),
        ("song.txt --voice [/nobody]", "no voice '[/nobody]'"),
        ("song.txt --voice Cello=bass", "names no one part"),
        ("song.txt --octave up", "--octave"),
        ("song.txt --lyrics wrods.txt", "no such file"),
        ("song.txt --lyrics la --vocalise la", "only one"),
        ("song.txt --language de", "en, zh, la"),
        ("song.txt --lexicon mine.txt", "mine.txt"),
        ("song.txt --singers 0", "1 to 16"),
        ("song.txt --reverb nan", "0 to 1"),
        ("song.txt --seed x", "--seed"),
        ("song.txt --loud", "--loud"),
        ("song.txt -o nowhere/a.wav", "nowhere doesn't exist"),
        ("song.txt -o a.m4a", ".flac"),
        (f"song.txt -o {'a' * 300}.wav", "aaa"),
        ("song.txt -o Voice.wav --stems .", "two outputs"),
        ("song.txt --stems song.txt", "this is a file"),
        ("song.txt --stems a/b", "doesn't exist"),
        ("song.txt --timings a.txt", ".TextGrid"),
        ("song.txt --backing band.wav", "band.wav: this can't be read as audio"),
        ("song.txt --backing real.wav -o real.wav", "also an input"),
    ],
)
def test_bad_input_gets_one_line_before_a_model_loads(arguments, message, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "descant.singing.perform", None)  # importing it now fails
    before = set(Path().iterdir())
    assert run(["sing", *arguments.split()]) in (1, 2)
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1) and message in err
    assert set(Path().iterdir()) == before


def test_torch_stays_unloaded_until_something_is_sung():
    code = """
import sys, descant
from descant.cli import run
assert run(["--help"]) == run(["voices"]) == run(["inspect", "example:doxology"]) == 0
assert "numpy" not in sys.modules
assert run(["sing", "russian.txt"]) == 1 and descant.sing
assert "torch" not in sys.modules
"""
    assert python(code).returncode == 0


MAIN = "import runpy; runpy.run_module('descant')"
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_an_ascii_locale_is_safe_and_another_process_gives_the_same_bytes():
    table = python(MAIN, "inspect", "example:molihua", **ASCII)
    assert table.returncode == 0 and table.stdout.startswith(rb"\u8309")
    Path("歌.txt").write_text("part: 女高音\n" + SONG, "utf-8")
    assert python(MAIN, "sing", "歌.txt", "-o", "歌.ogg", "--stems", "s", **ASCII).returncode == 0
    assert run(["sing", "歌.txt", "-o", "here.ogg"]) == 0
    assert Path("歌.ogg").read_bytes() == Path("here.ogg").read_bytes()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_in_mid_write_keeps_the_earlier_output(number):
    code = f"""
import signal, soundfile
signal.signal(signal.SIGINT, signal.default_int_handler)
soundfile.SoundFile.write = lambda *_: signal.raise_signal({int(number)})
{MAIN}
"""
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = python(code, "sing", "song.txt", "-o", "band.wav", "--stems", "parts")
    assert (result.returncode, result.stderr.strip()) == (128 + number, b"")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
