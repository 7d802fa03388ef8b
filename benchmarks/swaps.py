"""Where CE and SIM are lost, by swapping real and predicted parts of the takes' Frames.

python benchmarks/swaps.py DATA

PriorSinger sings each take's own phonemes, timing and notes, with the take as its reference.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from descant.analysis.alignment import phrase_of
from descant.analysis.transcription import with_score
from descant.audio.files import read_mono
from descant.audio.frames import SAMPLE_RATE
from descant.audio.vocoder import synthesise
from descant.editing.session import Session
from descant.evaluation.manifest import read_manifest
from descant.metrics.aesthetics import content_enjoyment
from descant.metrics.similarity import similarity
from descant.singing.render import render_phrase
from descant.voices.reference import voice_of
from descant.voices.stretch import LONGEST

PREDICTED = {
    "nothing": (),
    "pitch": ("f0",),
    "aperiodicity": ("aperiodicity", "voicing"),
    "envelope": ("envelope",),
    "loudness": ("loudness",),
    "all but pitch": ("aperiodicity", "voicing", "envelope", "loudness"),
    "everything": ("f0", "aperiodicity", "voicing", "envelope", "loudness"),
}

results = defaultdict(list)
for row in read_manifest(Path(sys.argv[1]) / "takes/lyrics.tsv").rows:
    if not row.get("lyrics"):
        continue
    path = row.path("audio")
    take, session = read_mono(path, SAMPLE_RATE), Session(path)
    real = session.analysis.frames
    real = real.louder(real.levelling_gain())
    phrase = with_score(phrase_of(session.words(row.get("lyrics")), 0, len(real)), real)
    sung = render_phrase(phrase, voice_of(take[: LONGEST * SAMPLE_RATE], path), 0).frames
    for name, parts in PREDICTED.items():
        frames = replace(real, **{part: getattr(sung, part) for part in parts})
        clip = synthesise(frames, torch.Generator().manual_seed(0)).numpy()
        likeness = similarity(clip, take, SAMPLE_RATE)
        results[name].append([content_enjoyment(clip, SAMPLE_RATE), likeness])
for name, rows in results.items():
    enjoyment, likeness = np.mean(rows, axis=0)
    print(f"predicted {name}: {len(rows)} takes, CE {enjoyment:.2f}, SIM {likeness:.3f}")
