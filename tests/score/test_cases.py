"""Small scores with their right timelines (model-labelled), one for each known kind of fault."""

import json
import re
from pathlib import Path

import pytest

from descant.score import read_score, timeline

CASES = Path(__file__).parent / "cases"
SCORES = sorted(path for path in CASES.iterdir() if not path.name.endswith(".expected.json"))


def plain(text):
    return text and re.sub(r"[^\w+ ]", "", text.lower())


def test_every_case_is_there():
    assert len(SCORES) == 38


@pytest.mark.parametrize("path", SCORES, ids=lambda path: path.stem)
def test_case(path):
    expected = json.loads(path.with_suffix(".expected.json").read_text("utf-8"))
    flags = expected.get("args", [])
    options = {flag[2:]: value for flag, value in zip(flags[::2], flags[1::2], strict=True)}
    parts = timeline(read_score(path, **options))["parts"]

    assert [part["name"] for part in parts] == [part["name"] for part in expected["parts"]]
    for part, right in zip(parts, expected["parts"], strict=True):
        for key in ("start", "duration", "pitch"):
            values = [note[key] for note in right["notes"]]
            assert [note[key] for note in part["notes"]] == pytest.approx(values, abs=0.002), key
        for key in ("lyric", "word"):
            texts = [plain(note[key]) for note in right["notes"]]
            assert [plain(note[key]) for note in part["notes"]] == texts, key
