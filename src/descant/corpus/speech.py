"""Lines for Kokoro to speak, each cached on disk under a name made from its content."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import soundfile

from descant.corpus.kokoro import SAMPLE_RATE, Kokoro
from descant.files import atomic
from descant.lyrics import syllables_of
from descant.lyrics.phonemes import Language, Syllable

# Every voice auditions with the same words, so that their results can be compared.
AUDITION: dict[Language, str] = {
    "en": (
        "she keeps a little boat beside the bridge and watches yellow leaves fall through the rain"
    ),
    "zh": "我们坐在窗前看着雪花飘落 想起去年春天走过的那条小河",
}


@dataclass(frozen=True)
class Speech:
    voice: str
    language: Language
    text: str
    shift: float = 0.0  # semitones from the voice's own pitch

    @property
    def name(self) -> str:
        digest = hashlib.sha256(f"{self.text} {self.shift:.2f}".encode()).hexdigest()
        return f"{self.voice}-{self.language}-{digest[:12]}"

    @property
    def syllables(self) -> list[Syllable]:
        return syllables_of(self.text, self.language)


@cache
def _kokoro(voices: Path, folder: Path) -> Kokoro:
    return Kokoro(voices, folder, threads=1)  # one process for each core is faster than threads


def record(speech: Speech, voices: Path, folder: Path) -> Path:
    """The file that holds this speech, spoken now if it isn't there yet."""
    path = folder / "speech" / f"{speech.name}.flac"
    if not path.exists():
        samples = _kokoro(voices, folder).speak(speech.syllables, speech.voice, speech.shift)
        path.parent.mkdir(exist_ok=True)
        with atomic(path) as partial:
            soundfile.write(partial, samples / max(1.0, abs(samples).max()), SAMPLE_RATE, "PCM_24")
    return path
