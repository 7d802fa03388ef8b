"""What the round trip through Frames costs on real singing: python benchmarks/vocoder.py DATA"""

import sys
import time
from pathlib import Path

import numpy as np
import torch

from descant.audio.analysis import analyse
from descant.audio.files import read_mono
from descant.audio.frames import SAMPLE_RATE
from descant.audio.vocoder import synthesise
from descant.metrics.aesthetics import content_enjoyment

rows = []
for path in sorted(Path(sys.argv[1]).glob("takes/*.flac")):
    take = read_mono(path, SAMPLE_RATE)[: 10 * SAMPLE_RATE]
    start = time.perf_counter()
    frames = analyse(torch.from_numpy(take))
    analysed = time.perf_counter()
    copy = synthesise(frames, torch.Generator().manual_seed(0)).numpy()
    spent = np.diff([start, analysed, time.perf_counter()]) * SAMPLE_RATE / len(take)
    rows.append([*(content_enjoyment(clip, SAMPLE_RATE) for clip in (take, copy)), *spent])
(before, after), (analysis, synthesis) = np.mean(rows, 0)[:2], np.median(rows, 0)[2:]
print(f"{len(rows)} takes: CE {before:.2f} to {after:.2f}, {before - after:.2f} lost")
print(f"RTF: analysis {analysis:.3f}, synthesis {synthesis:.4f}")
