import json
import sys
import zipfile
from functools import cache
from importlib import import_module

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sung import assert_read_or_refused, damaged, lyrics, melody, names, saved, words

from descant.errors import DescantError
from descant.score import projects
from descant.score.projects import SUFFIXES, read_project

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
base = pytest.importorskip("libresvip.model.base")


@cache
def written(folder, suffix, typed=("ni", "hao", "-", "ma", "ya")):
    """A project from libresvip's own writer."""
    notes = [
        base.Note(start_pos=1920 + 960 * at, length=960, key_number=60 + at, lyric=lyric)
        for at, lyric in enumerate(typed)
    ]
    project = base.Project(
        song_tempo_list=[
            base.SongTempo(position=0, bpm=100),
            base.SongTempo(position=5760, bpm=80),
        ],
        time_signature_list=[base.TimeSignature()],
        track_list=[base.SingingTrack(title="Lead", note_list=notes)],
    )
    form = projects._FORMATS[suffix]
    path = folder / f"{typed[0]}{suffix}"
    getattr(import_module(f"libresvip.plugins.{form.module}"), form.converter).dump(
        path, project, {}
    )
    return path


# Where each writer puts the change in its file, in quarter notes from the first bar.
SLOWS_AT = {".svp": 8, ".s5p": 8, ".vsq": 8, ".vsqx": 4, ".vpr": 12, ".acep": 8}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_each_editor(tmp_path_factory, suffix):
    score = read_project(written(tmp_path_factory.getbasetemp(), suffix))
    assert lyrics(score) == "ni hao _ ma ya"
    assert [pitch for *_, pitch in melody(score)] == [60, 61, 62, 63, 64]
    assert melody(score)[0] == (4, 2, 60)
    assert score.tempo.bpm(0) == 100
    if suffix in SLOWS_AT:
        assert score.tempo.changes[1:] == ((SLOWS_AT[suffix], 80),)


def test_synthesizer_v_changes_stand_where_the_file_puts_them(tmp_path):
    project = json.loads(written(tmp_path, ".svp", ("river", "+")).read_bytes().rstrip(b"\0"))
    quarter = 705_600_000
    project["time"] = {
        "meter": [{"index": at, "numerator": 4 - at, "denominator": 4} for at in (0, 1)],
        "tempo": [{"position": 0, "bpm": 100}, {"position": 5 * quarter, "bpm": 80}],
    }
    score = read_project(saved(tmp_path, "a.SVP", json.dumps(project)))
    assert (names(score), lyrics(score), words(score)) == (["Lead"], "river +", "river")
    assert score.tempo.changes == ((0, 100), (5, 80))
    assert [bar.length for bar in score.bars] == [4, 3, 3]


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "libresvip.plugins.vpr.vpr_converter", None)
    with pytest.raises(DescantError, match=r"\.\[projects\]"):
        read_project(tmp_path / "a.vpr")


def test_files_that_expand_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(projects, "MAX_FILE_BYTES", 100)
    with zipfile.ZipFile(tmp_path / "a.vpr", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Project/sequence.json", " " * 1000)
    for path in (tmp_path / "a.vpr", written(tmp_path, ".acep")):
        with pytest.raises(DescantError, match="once unpacked"):
            read_project(path)
    with pytest.raises(DescantError, match="DOCTYPE"):
        read_project(saved(tmp_path, "a.vsqx", '<!DOCTYPE a [<!ENTITY b "c">]><vsq4>&b;</vsq4>'))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=30)
@given(st.data())
def test_damage_raises_only_descant_errors(tmp_path_factory, suffix, data):
    folder = tmp_path_factory.getbasetemp()
    content = data.draw(damaged(written(folder, suffix).read_bytes()))
    assert_read_or_refused(read_project, saved(folder, f"bad{suffix}", content))
