"""How clear, in tune and pleasant `descant.sing` is, on words and tunes never trained on.

python benchmarks/singing.py DATA [--steps N] [--seed N] [--sets en zh zh-fast songs] [--tuning]
"""

import argparse
import itertools
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import parselmouth

import descant
from descant.corpus.splits import score_split
from descant.evaluation.following import score_following
from descant.lyrics import guess_language, spell_syllables, split_words
from descant.metrics.aesthetics import content_enjoyment
from descant.metrics.intelligibility import error_rate, hear
from descant.metrics.melody import in_tune
from descant.score import Line, Score, TempoMap, read_score
from descant.voices import shipped_voices

RATE = 44_100
TUNING_LINES = 12  # the first of each language's lines; the rest are for final figures


def praat_pitch(samples, rate, ceiling=1100):
    """Times and F0 from a tracker that the product doesn't use."""
    sound = parselmouth.Sound(samples.astype(float), rate)
    track = sound.to_pitch_ac(0.01, 65, pitch_ceiling=ceiling)
    return track.xs(), track.selected_array["frequency"]


def songs(data, split):
    for path in sorted(data.glob("lieder/*.mxl")):
        if score_split(path.stem) == split:
            score = read_score(path)
            words = [note.word for note in score.lines[0].notes if note.lyric and note.starts_word]
            if guess_language(words) == "en":
                yield score


def excerpt(score, notes, shift=0):
    """Some notes as a score of their own, after one beat of rest."""
    start = notes[0].onset - 1
    moved = tuple(replace(n, onset=n.onset - start, pitch=n.pitch + shift) for n in notes)
    tempo = TempoMap(((Fraction(0), score.tempo.bpm(notes[0].onset)),))
    return Score((Line("Voice", moved),), tempo)


def seconds(score):
    return score.tempo.seconds(score.lines[0].notes[-1].end)


def opening(score):
    """A song's first phrase as written: five words or more, up to a rest, a stop or 10 s."""
    notes, words = score.lines[0].notes, []
    for index, note in enumerate(notes):
        if note.lyric and note.starts_word:
            before = notes[index - 1]
            written = next((n.lyric for n in reversed(notes[:index]) if n.lyric), "")
            pause = note.onset > before.end or written[-1:] in ",.;:!?"
            if len(words) >= 5 and (pause or seconds(excerpt(score, notes[:index])) > 10):
                return excerpt(score, notes[:index]), " ".join(words)
            words.append(note.word)
    return excerpt(score, notes), " ".join(words)


def set_line(text, language, tunes, voice):
    """A line on the next real melody that holds it in 10 s, moved to the middle of a voice."""
    pieces = [
        (piece, word, not index)
        for word in split_words(text)
        for index, piece in enumerate(spell_syllables(word, language))
    ]
    for song in tunes:
        waiting, notes = list(pieces), []
        for note in song.lines[0].notes:
            if note.lyric and not waiting:
                break
            if note.lyric:
                lyric, word, starts = waiting.pop(0)
                note = replace(note, lyric=lyric, word=word, starts_word=starts)
            notes.append(note)
        shift = round((voice.lowest + voice.highest) / 2 - np.mean([n.pitch for n in notes]))
        if not waiting and seconds(score := excerpt(song, notes, shift)) <= 10:
            return score
    raise ValueError(f"no melody holds {text}")


def quickly(score):
    """A line's pitches as a pop phrase: five syllables a second, and a longer last note."""
    *run, last = (
        replace(note, onset=1 + Fraction(index, 2), length=Fraction(1, 2), marks=frozenset())
        for index, note in enumerate(note for note in score.lines[0].notes if note.lyric)
    )
    notes = (*run, replace(last, length=Fraction(2)))
    return Score((Line("Voice", notes),), TempoMap(((Fraction(0), 150),)))


def tuning(samples, score):
    """Whether each frame is within 50 cents: early in every note, and late in the long ones."""
    early, late = in_tune(score, *praat_pitch(samples, RATE, ceiling=1400))
    return list(early), list(late)


def lines_of(name):
    return (Path(__file__).parent / f"lines/{name}.txt").read_text("utf-8").splitlines()


def cases(data, for_tuning):
    """For each set: its language, and its (score, words, voice) cases."""
    held_out, voices = list(songs(data, "tune" if for_tuning else "test")), shipped_voices()
    found = {}
    for name, language in (("en", "en"), ("zh", "zh"), ("zh-fast", "zh")):
        lines = lines_of(language)[:TUNING_LINES] if for_tuning else lines_of(name)
        if name == language and not for_tuning:
            lines = lines[TUNING_LINES:]
        tunes, chosen = itertools.cycle(held_out), []
        for line, voice in zip(lines, itertools.cycle(voices)):
            score = set_line(line, language, tunes, voice)
            chosen.append((score if name == language else quickly(score), line, voice.name))
        found[name] = language, chosen
    found["songs"] = "en", [(*opening(song), None) for song in held_out]
    return found


def measure(name, language, chosen, listen=True, **options):
    clips = [descant.sing(score, voice=voice, **options).samples for score, _, voice in chosen]
    tuned = [tuning(clip, score) for clip, (score, _, _) in zip(clips, chosen, strict=True)]
    early, late = (np.mean(np.concatenate(part)) for part in zip(*tuned, strict=True))
    enjoyment = np.array([content_enjoyment(clip, RATE) for clip in clips])
    row = f"{name}: {len(clips)} lines, in tune {early:.1%} (ends of long notes {late:.1%}), "
    following = [score_following(c, RATE, case[0]) for c, case in zip(clips, chosen, strict=True)]
    iou, rpa = np.mean(following, axis=0)
    row += f"IOU {iou:.3f}, RPA {rpa:.3f}, CE {enjoyment.mean():.2f}"
    if chosen[0][2]:
        row += f" (S A T B: {' '.join(f'{enjoyment[i::4].mean():.2f}' for i in range(4))})"
    if listen:
        truths, heard = [text for _, text, _ in chosen], hear(clips, RATE, language)
        row += f", errors {error_rate(truths, heard, language):.1%}"
        for truth, words, (_, _, voice) in zip(truths, heard, chosen, strict=True):
            if error_rate([truth], [words], language):
                print(f"    {voice or ''} {truth} -> {words}")
    print(row, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--steps", type=int)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sets", nargs="+", default=["en", "zh", "zh-fast", "songs"])
    parser.add_argument("--tuning", action="store_true", help="use the sets that may be tuned on")
    args = parser.parse_args()
    for name, (language, chosen) in cases(args.data, args.tuning).items():
        if name in args.sets:
            measure(name, language, chosen, steps=args.steps, seed=args.seed)
