"""MeloDRP: shares each span's fixed budget of frames among its phonemes, by the melody."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from descant.layers.attention import Attention, Transformer, TransformerBlock
from descant.layers.flow import sinusoids
from descant.lyrics.phonemes import MANNER, MANNERS, PHONEMES
from descant.models.inputs import PhonemeEmbedding, Tokens, tokens_of
from descant.models.melodisinger.config import MeloDISingerConfig
from descant.phrase import Phrase, SungNote

SHORTEST = 3.0  # frames; the paper's d_min
PHONEME_DROPOUT = 0.3
_TIME, _TIME_UNIT = 24, 200.0


class Request(NamedTuple):
    """A phrase with numbered spans. Inside them only the sum of the durations is read."""

    phrase: Phrase
    spans: Sequence[int]  # for each phone: its span, from 1, or 0 outside them
    melody: Sequence[SungNote]


class RatioBatch(NamedTuple):
    tokens: Tokens
    spans: Tensor  # (B, N)
    durations: Tensor  # (B, N)
    timing: (
        Tensor  # (B, N, 4): budget, duration outside spans, evenly spread start, syllable's share
    )
    notes: Tensor  # (B, M, 3): start, end, pitch about the mean
    note_mask: Tensor


def _timing(request: Request) -> np.ndarray:
    spans, edges = np.array(request.spans), np.array(request.phrase.edges, dtype=float)
    vowels = np.array([phone.is_vowel for phone in request.phrase.phones])
    rows = np.column_stack([0 * spans, np.diff(edges), edges[:-1], 0 * spans])
    for number in range(1, spans.max() + 1):
        inside = np.flatnonzero(spans == number)
        budget, guess = rows[inside, 1].sum(), 1 + 3 * vowels[inside]
        starts = edges[inside[0]] + budget * (guess.cumsum() - guess) / guess.sum()
        rows[inside] = [budget, 0, 0, budget / max(vowels[inside].sum(), 1)]
        rows[inside, 2] = starts
    return rows


def ratio_batch(requests: Sequence[Request]) -> RatioBatch:
    def padded(rows: Sequence[object]) -> Tensor:
        return pad_sequence([torch.tensor(np.array(row)).float() for row in rows], batch_first=True)

    melodies = []
    for request in requests:
        notes = np.array([(n.start, n.end, n.pitch) for n in request.melody] or [(0, 1, 0.0)])
        melodies.append(notes - [0, 0, notes[:, 2].mean()])
    return RatioBatch(
        tokens_of([request.phrase for request in requests]),
        padded([request.spans for request in requests]).long(),
        padded([request.phrase.durations for request in requests]),
        padded([_timing(request) for request in requests]),
        padded(melodies),
        padded([np.ones(len(notes)) for notes in melodies]).bool(),
    )


class RatioDecoderLayer(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.cross = Attention(width, heads, rope=False)
        self.nearness = nn.Parameter(torch.ones(heads, 1, 1))
        self.offset = nn.Linear(2 * heads, width)
        self.block = TransformerBlock(width, heads)

    def forward(self, x: Tensor, melody: Tensor, batch: RatioBatch) -> tuple[Tensor, Tensor]:
        """The tokens, and their (B, N, M) attention to the notes."""
        query, key, value = (part.float() for part in self.cross.project(self.norm(x), melody))
        # How far each note's start and end lie from where the phoneme would be if all were even.
        offsets = (batch.notes[:, None, :, :2] - batch.timing[:, :, None, 2:3]) / 40
        outside = offsets[..., 0].relu() + (-offsets[..., 1]).relu()
        scores = query @ key.mT / query.shape[-1] ** 0.5 - self.nearness * outside[:, None]
        weights = scores.masked_fill(~batch.note_mask[:, None, None], -1e4).softmax(dim=-1)
        seen = (weights[..., None] * offsets.clamp(-4, 4)[:, None]).sum(3)
        x = x + self.cross.out((weights @ value).transpose(1, 2).flatten(2))
        x = x + self.offset(seen.transpose(1, 2).flatten(2))
        return self.block(x, batch.tokens.mask[:, None]), weights.mean(1)


class MeloDRP(nn.Module):
    manner_of: Tensor

    def __init__(self, config: MeloDISingerConfig) -> None:
        super().__init__()
        width, self.config = config.width, config
        self.phonemes = PhonemeEmbedding(width)
        self.manner = nn.Embedding(len(MANNERS), width)
        manners = torch.tensor([list(MANNERS).index(MANNER[name]) for name in PHONEMES])
        self.register_buffer("manner_of", manners, persistent=False)
        self.timing = nn.Linear(3 + _TIME, width)
        self.notes = nn.Linear(2 + _TIME, width)
        self.phoneme_encoder = Transformer(width, config.heads, config.encoder_layers)
        self.melody_encoder = Transformer(width, config.heads, config.encoder_layers)
        self.layers = nn.ModuleList(
            RatioDecoderLayer(width, config.heads) for _ in range(config.ratio_layers)
        )
        self.out = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 1))

    def forward(self, batch: RatioBatch) -> tuple[Tensor, Tensor]:
        """(B, N) log ratios, which sum to one in each span, and the attention to the notes."""
        tokens, lengths = batch.tokens, batch.timing[..., [0, 1, 3]].log1p()
        x = self.phonemes(tokens)
        if self.training:
            x = x * (torch.rand_like(x[..., :1]) > PHONEME_DROPOUT)
        x = (x + self.manner(self.manner_of[tokens.phoneme])) * self.config.phoneme_cues
        times = sinusoids(batch.timing[..., 2] / _TIME_UNIT, _TIME) / 2
        x = x + self.timing(torch.cat([lengths * self.config.budget, times], dim=-1))
        x = self.phoneme_encoder(x, tokens.mask[:, None])
        if not self.config.melody:
            batch = batch._replace(notes=torch.zeros_like(batch.notes))
        start, end, pitch = batch.notes.unbind(-1)
        shape = torch.stack([(end - start).log1p(), pitch / 4], dim=-1)
        melody = self.notes(torch.cat([shape, sinusoids(start / _TIME_UNIT, _TIME) / 2], dim=-1))
        melody = self.melody_encoder(melody, batch.note_mask[:, None])
        for layer in self.layers:
            x, attention = layer(x, melody, batch)
        logits = self.out(x)[..., 0].float()
        together = batch.spans[:, :, None] == batch.spans[:, None]
        return logits - logits[:, None].masked_fill(~together, -1e4).logsumexp(-1), attention

    def losses(self, batch: RatioBatch) -> dict[str, Tensor]:
        log_ratios, attention = self(batch)
        inside, budgets = batch.spans > 0, batch.timing[..., 0].clamp(min=1)
        spans = batch.spans.amax(1).sum()
        truth, ratios = batch.durations / budgets * inside, log_ratios.exp() * inside
        words = (batch.tokens.starts == 2).cumsum(1)
        word_errors = ratios.new_zeros(len(words), words.shape[1] + 1)
        word_errors = word_errors.scatter_add(1, words, ratios - truth)
        ends = batch.durations.cumsum(1)[..., None]
        starts, notes = ends - batch.durations[..., None], batch.notes[:, None]
        overlap = ((notes[..., 0] < ends) & (notes[..., 1] > starts)).float() * inside[..., None]
        wanted = overlap / overlap.sum(-1, keepdim=True).clamp(min=1)
        astray = ((attention - wanted).abs().sum(-1) * overlap.amax(-1)).sum() / inside.sum()
        return {
            "phoneme": functional.kl_div(log_ratios, truth, reduction="sum") / spans,
            "word": 0.3 * word_errors.abs().sum() / spans,
            "shortest": 0.05 * (SHORTEST - ratios * budgets).relu()[inside].mean(),
            "guided attention": 0.1 * astray * self.config.guided_attention,
        }
