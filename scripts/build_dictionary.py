"""Write the English dictionary that Descant ships, from CMUdict's `cmudict.dict`."""

import argparse
import re
from collections import defaultdict
from pathlib import Path

from descant.lyrics.dictionary import DICTIONARY


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cmudict", type=Path)
    readings = defaultdict(list)
    for line in parser.parse_args().cmudict.read_text("utf-8").splitlines():
        word, phones = line.partition("#")[0].strip().lower().split(" ", 1)
        word = word.partition("(")[0]
        if re.fullmatch("[a-z']+", word) and re.search(r"\d", phones):
            readings[word].append(phones.replace("ah0", "ax0"))
    rows = [f"{word}\t{','.join(readings[word])}\n" for word in sorted(readings)]
    DICTIONARY.write_bytes("".join(rows).encode("ascii"))


if __name__ == "__main__":
    main()
