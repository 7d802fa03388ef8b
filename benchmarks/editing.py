"""`descant.edit` on real singers whom training never heard.

python benchmarks/editing.py DATA [--tuning]
"""

import argparse
import csv
import time
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import parselmouth
import soundfile
from edit_set import EDITS
from rapidfuzz.distance import Levenshtein

import descant
from descant.corpus.splits import FINAL_SINGER
from descant.metrics.aesthetics import content_enjoyment
from descant.metrics.intelligibility import error_rate, hear, units
from descant.metrics.similarity import similarity


def mono(samples):
    return np.asarray(samples, np.float32).reshape(len(samples), -1).mean(axis=1)


def pitch(samples, rate):
    track = parselmouth.Sound(samples.astype(float), rate).to_pitch_ac(0.01, 65, pitch_ceiling=1100)
    return (track.xs() * rate).astype(int), track.selected_array["frequency"]


@cache
def judged_take(path, language):
    samples, rate = soundfile.read(path, dtype="float32")
    return hear([mono(samples)], rate, language)[0], content_enjoyment(mono(samples), rate)


def kept(first, second):
    """The indices of `first` that line up with equal words of `second`."""
    blocks = Levenshtein.opcodes(first, second)
    return {i for b in blocks if b.tag == "equal" for i in range(b.src_start, b.src_end)}


def compare(take, edit):
    """The figures of one edit that need neither Whisper nor CE."""
    old, rate = soundfile.read(take, dtype="float32")
    old, new = mono(old), mono(edit.samples)
    changed, sung = np.zeros(len(old), bool), np.zeros(len(old), bool)
    for span in edit.spans:
        changed[span.first_sample : span.end_sample] = True
        sung[span.first_sample : span.end_sample] = bool(span.new)
    figures = {"untouched": len(old) == len(new) and np.array_equal(old[~changed], new[~changed])}
    (at, before), (_, after) = pitch(old, rate), pitch(new, rate)
    both = (before > 0) & (after > 0)
    figures["FPC-Cut"] = np.corrcoef(before[both], after[both])[0, 1]
    if sung.any():
        inside = both & sung[at]
        figures["melody kept"] = np.abs(np.log2(after[inside] / before[inside])) <= 1 / 12
        own, ours = (similarity(clip[sung], old[~changed], rate) for clip in (old, new))
        figures["SIM lost"] = own - ours
    return figures


def measure(data, edits, listen=True, enjoy=True):
    table = (data / "takes/lyrics.tsv").read_text("utf-8").splitlines()
    takes = {row["file"]: row for row in csv.DictReader(table, delimiter="\t")}
    figures, texts = defaultdict(list), defaultdict(list)
    for name, kind, new in edits:
        path, old, language = data / "takes" / name, takes[name]["lyrics"], takes[name]["language"]
        start = time.perf_counter()
        try:
            edit = descant.edit(path, old, new)
        except descant.DescantError as error:
            print(f"REFUSED {new}: {error}")
            continue
        clip, rate = mono(edit.samples), edit.sample_rate
        figures["RTF"].append((time.perf_counter() - start) * rate / len(clip))
        for measure_name, value in compare(path, edit).items():
            figures[measure_name].extend(np.atleast_1d(value))
        if enjoy:
            lost = judged_take(path, language)[1] - content_enjoyment(clip, rate)
            figures["CE lost"].append(lost)
            figures[f"CE lost, {kind}"].append(lost)
        if listen:
            heard, wanted = hear([clip], rate, language)[0], units(new, language)
            texts[language].append((old, judged_take(path, language)[0], new, heard))
            fresh = set(range(len(wanted))) - kept(wanted, units(old, language))
            caught = kept(wanted, units(heard, language))
            figures["new words heard"] += [index in caught for index in fresh]
            print(f"    {name} {kind}: {new} -> {heard}", flush=True)
    for name, values in sorted(figures.items()):
        error = np.std(values) / np.sqrt(len(values))
        print(f"{name}: {np.mean(values):.3f} (standard error {error:.3f}, n = {len(values)})")
    for language, rows in texts.items():
        old, heard_old, new, heard = zip(*rows, strict=True)
        before, after = error_rate(old, heard_old, language), error_rate(new, heard, language)
        print(f"{language} errors: takes {before:.1%}, edits {after:.1%} (n = {len(rows)})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tuning", action="store_true", help="every other edit, less one singer")
    args = parser.parse_args()
    tuning = [edit for edit in EDITS[::2] if not edit[0].startswith(FINAL_SINGER)]
    measure(args.data, tuning if args.tuning else EDITS)
