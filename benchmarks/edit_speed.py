"""How long an edit takes: python benchmarks/edit_speed.py DATA"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
from speed import report

import descant
from descant.audio.files import read_mono

RATE = 44_100
takes = Path(sys.argv[1]) / "takes"
with tempfile.TemporaryDirectory() as folder:
    # Four minutes of other songs, with the line to change once in the middle.
    others = [read_mono(path, RATE) for path in sorted(takes.glob("en-alto-[23]-*.flac"))]
    half = np.resize(np.concatenate(others), 116 * RATE)
    line = read_mono(takes / "en-alto-1-control.flac", RATE)
    soundfile.write(long := Path(folder, "long.wav"), np.concatenate([half, line, half]), RATE)
    old = "when i was young i'd listen to the radio"
    words = ("--from", old, "--to", old.replace("young", "small"))
    report("one word in 4 minutes", 1, "edit", long, *words, "-o", Path(folder, "out.wav"))

old = (
    "i wonder how i wonder why yesterday you told me about the blue blue sky and all that i can see"
)
factors = []
for _ in range(4):  # the first loads the models
    start = time.perf_counter()
    edit = descant.edit(takes / "en-alto-3-control.flac", old, old.replace("sky", "sea"))
    factors.append((time.perf_counter() - start) * edit.sample_rate / len(edit.samples))
print(f"RTF for a 10 s take, models loaded: {statistics.median(factors[1:]):.2f}")
