"""Notes from pitch: the score that a recording implies."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor

from descant.audio.frames import Frames
from descant.phrase import Phrase, SungNote
from descant.phrase.expression import hz_to_midi

_VIBRATO = 19  # frames in about one cycle
_SHORTEST = 7  # frames
_SAME_NOTE = 0.65  # semitones


def pseudo_midi(frames: Frames, onsets: Iterable[int] = ()) -> list[SungNote]:
    """Quantise F0, cut it into notes and tidy them. `onsets` part notes of one pitch."""
    pitch, voiced = hz_to_midi(frames.f0.numpy()), frames.voicing.numpy() > 0.5
    around = sliding_window_view(np.pad(pitch, _VIBRATO // 2, mode="edge"), _VIBRATO)
    steady = np.sort(around, axis=1)[:, _VIBRATO // 2]
    # A singer who is sharp throughout would otherwise hover between two semitones.
    tuning = np.angle(np.exp(2j * np.pi * steady[voiced]).sum()) / (2 * np.pi)
    keys = np.where(voiced, np.rint(steady - tuning), 0)
    fixed = {int(onset) for onset in onsets if 0 <= onset < len(keys)}
    cuts = sorted({0, len(keys), *fixed, *(np.flatnonzero(np.diff(keys)) + 1).tolist()})
    notes: list[SungNote] = []
    for start, end in pairwise(cuts):
        if not voiced[start] and start not in fixed:
            continue
        middle = float(steady[start:end].mean())
        if notes and notes[-1].end == start and start not in fixed:
            last = notes[-1]
            if last.end - last.start < _SHORTEST:  # a scoop belongs to the note that it leads to
                notes[-1] = SungNote(last.start, end, middle)
                continue
            if end - start < _SHORTEST or abs(middle - last.pitch) < _SAME_NOTE:
                notes[-1] = replace(last, end=end)
                continue
        notes.append(SungNote(start, end, middle))
    return [
        replace(note, pitch=float(np.rint(note.pitch - tuning) + tuning))
        for note in notes
        if note.end - note.start >= _SHORTEST or note.start in fixed
    ]


def with_notes(phrase: Phrase, f0: Tensor) -> Phrase:
    """Give recorded singing one note for each vowel, which lasts until the next vowel or rest."""
    edges, pitch = phrase.edges, hz_to_midi(f0.numpy())
    notes: list[SungNote] = []
    phones = []
    for index, phone in enumerate(phrase.phones):
        start, end = edges[index : index + 2]
        if phone.is_vowel:
            notes.append(SungNote(start, end, float(np.median(pitch[start:end]))))
        elif notes and notes[-1].end == start and not phone.is_pause:
            notes[-1] = replace(notes[-1], end=end)
        # A consonant just before a vowel is that vowel's onset.
        leads = not phone.is_vowel and any(p.is_vowel for p in phrase.phones[index + 1 : index + 2])
        owned = not phone.is_pause and (leads or notes)
        phones.append(replace(phone, note=len(notes) - 1 + leads) if owned else phone)
    return replace(phrase, phones=tuple(phones), notes=tuple(notes))
