"""Pronounce every score in a folder, and count the refusals and the notes that don't fit."""

import argparse
from collections import Counter
from pathlib import Path

from descant.errors import DescantError
from descant.lyrics import guess_language
from descant.score import pronounce_line, read_score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of .mxl scores")
    totals: Counter[str] = Counter()
    for path in sorted(parser.parse_args().folder.glob("*.mxl")):
        try:
            score = read_score(path)
        except DescantError:
            totals["scores not read"] += 1
            continue
        for line in score.lines:
            language = guess_language([note.word for note in line.notes if note.word])
            try:
                sung = pronounce_line(score, line)
            except DescantError:
                totals[f"{language} lines refused"] += 1
                continue
            totals[f"{language} lines sung"] += 1
            for note, syllables in zip(line.notes, sung, strict=True):
                if note.lyric:
                    totals[f"notes with a lyric and {min(len(syllables), 2)} syllables"] += 1
    for name, total in sorted(totals.items()):
        print(f"{total:7} {name.replace('2 s', '2 or more s')}")


if __name__ == "__main__":
    main()
