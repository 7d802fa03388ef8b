"""Whether the speaker encoder tells apart real singers whom it never heard.

python benchmarks/speaker.py DATA
"""

import itertools
import sys
from pathlib import Path

import numpy as np
import torch

from descant.audio.analysis import analyse
from descant.audio.files import read_mono
from descant.audio.frames import SAMPLE_RATE
from descant.models.speaker import SpeakerEncoder
from descant.voices import WEIGHTS

encoder, clips = SpeakerEncoder.load(WEIGHTS / "speaker"), []
for path in sorted(Path(sys.argv[1]).glob("takes/*.flac")):
    frames = analyse(torch.from_numpy(read_mono(path, SAMPLE_RATE)))
    # Each language and voice type is taken for one singer, and each vocadito track for another.
    singer = "-".join(path.stem.split("-")[:2])
    clips.append((singer, "-".join(path.stem.split("-")[:3]), encoder.embed(frames)))
pairs = [(a[0] == b[0], float(a[2] @ b[2])) for a, b in itertools.combinations(clips, 2)]
same, other = (np.array([score for match, score in pairs if match == kind]) for kind in (1, 0))
equal_error = min(max((same < t).mean(), (other >= t).mean()) for _, t in pairs)
print(f"cosine: same singer {same.mean():.2f} ({len(same)} pairs), others {other.mean():.2f}")
print(f"equal error rate {equal_error:.1%} over {len(pairs)} pairs")
asked = [a for a in clips if any(a[0] == b[0] and a[1] != b[1] for b in clips)]
found = [
    max((b for b in clips if b[1] != a[1]), key=lambda b: a[2] @ b[2])[0] == a[0] for a in asked
]
print(f"the nearest take of another song is by the same singer for {sum(found)} of {len(found)}")
