"""Learn the letter costs and the letter-to-sound network from the shipped dictionary.

One word in twenty is held out of both, and the errors on those words are printed.
"""

import json
import math
import zlib
from collections import Counter, defaultdict

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from torch import nn

from descant.lyrics import letter_to_sound as model
from descant.lyrics.dictionary import DICTIONARY, look_up
from descant.lyrics.letters import COSTS, Costs, align
from descant.lyrics.syllables import Phones, bare

Entry = tuple[str, Phones]
EPOCHS = 4
BATCH = 512
WIDTH = 448


def letter_sounds(word: str, phones: Phones, costs: Costs) -> list[list[str]]:
    chunks: list[list[str]] = [[] for _ in word]
    for letter, phone in align(word, phones, costs):
        chunks[letter].append(phone)
    return chunks


def costs_from(pairs: list[tuple[str, str]]) -> dict[str, dict[str, int]]:
    totals = Counter(letter for letter, _ in pairs)
    costs: dict[str, dict[str, int]] = defaultdict(dict)
    for (letter, sound), seen in sorted(Counter(pairs).items()):
        if seen > 1:
            costs[letter][sound] = round(-10 * math.log(seen / totals[letter]))
    return costs


def learn_costs(entries: list[Entry]) -> Costs:
    """Viterbi training, started from the words that have as many phones as letters."""
    even = [entry for entry in entries if len(entry[0]) == len(entry[1])]
    costs = costs_from([pair for w, p in even for pair in zip(w, map(bare, p), strict=True)])
    for letter in model.ALPHABET[1:]:
        costs[letter][""] = 20
    costs["x"]["k s"] = costs["u"]["y uw"] = costs["l"]["ax l"] = 20
    for turn in range(4):
        costs = costs_from(
            [
                (letter, " ".join(map(bare, chunk)))
                for word, phones in entries[turn::12]
                for letter, chunk in zip(word, letter_sounds(word, phones, costs), strict=True)
            ]
        )
    return costs


class Network(nn.Module):
    def __init__(self, sounds: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(len(model.ALPHABET), 14)
        self.heard = nn.Embedding(sounds, 20)
        sizes = [(2 * model.REACH + 1) * 14 + model.MEMORY * 20 + 1]
        sizes += [WIDTH] * (model.LAYERS - 1) + [sounds]
        self.layers = nn.ModuleList(map(nn.Linear, sizes, sizes[1:]))

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        letters, heard, stressed = rows.split([2 * model.REACH + 1, model.MEMORY, 1], dim=1)
        x = torch.cat([self.letters(letters).flatten(1), self.heard(heard).flatten(1), stressed], 1)
        for index, layer in enumerate(self.layers):
            x = layer(x.relu() if index else x)
        return x


def examples(entries: list[Entry], costs: Costs) -> tuple[torch.Tensor, list[str]]:
    """A row for each letter, of the network's inputs and then the answer; and the sounds."""
    aligned = [(w, [" ".join(chunk) for chunk in letter_sounds(w, p, costs)]) for w, p in entries]
    seen = Counter(sound for _, chunks in aligned for sound in chunks)
    sounds = ["", *sorted(sound for sound in seen if seen[sound] >= 20)]
    ids = {sound: index for index, sound in enumerate(sounds)}
    rows = bytearray()
    for word, chunks in aligned:
        if all(sound in ids for sound in chunks):
            chosen = [ids[sound] for sound in reversed(chunks)]
            for at, window in enumerate(model.windows(word)):
                rows += bytes([*window, *model.history(chosen[:at], sounds), chosen[at]])
    width = 2 * model.REACH + model.MEMORY + 3
    return torch.frombuffer(rows, dtype=torch.uint8).view(-1, width), sounds


def train(rows: torch.Tensor, sounds: list[str]) -> None:
    network = Network(len(sounds))
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    steps = EPOCHS * math.ceil(len(rows) / BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 4e-3, total_steps=steps, pct_start=0.05, anneal_strategy="linear"
    )
    for _ in range(EPOCHS):
        for batch in rows[torch.randperm(len(rows))].split(BATCH):
            optimizer.zero_grad()
            nn.functional.cross_entropy(network(batch[:, :-1].long()), batch[:, -1]).backward()
            optimizer.step()
            schedule.step()
    weights = {name: value.half().numpy() for name, value in network.state_dict().items()}
    np.savez_compressed(model.WEIGHTS, sounds=np.array(sounds), **weights)


def report(words: list[str]) -> None:
    """Errors against the nearest of each word's readings. Without stress, `ax` counts as `ah`."""
    for name, show in {"with": str, "without": lambda p: bare(p).replace("ax", "ah")}.items():
        errors = []
        for word in words:
            guessed = list(map(show, model.guess(word)[0]))
            truths = [list(map(show, reading)) for reading in look_up(word)]
            errors.append(min((Levenshtein.distance(guessed, one), len(one)) for one in truths))
        wrong, lengths = np.array(errors).T
        print(
            f"{len(words)} held-out words, {name} stress: "
            f"phoneme error {wrong.sum() / lengths.sum():.1%}, word error {(wrong > 0).mean():.1%}"
        )


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    words = [row.partition("\t")[0] for row in DICTIONARY.read_text("ascii").splitlines()]
    held_out = {word for word in words if zlib.crc32(word.encode()) % 20 == 0}
    entries = [(word, look_up(word)[0]) for word in words if word not in held_out]
    entries = [(word, phones) for word, phones in entries if len(phones) <= len(word) + 2]
    costs = learn_costs(entries)
    COSTS.write_text(json.dumps(costs, separators=(",", ":")) + "\n", "ascii")
    train(*examples(entries, costs))
    report(sorted(held_out))


if __name__ == "__main__":
    main()
