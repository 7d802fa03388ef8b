"""PriorSinger whole: timing a phrase, and then drawing its frames."""

from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from descant.audio.frames import BANDS, RECORDED_BANDWIDTH, Frames
from descant.layers.flow import solve
from descant.models.inputs import tokens_of
from descant.models.priorsinger.accent import as_english, with_neighbours
from descant.models.priorsinger.config import PriorSingerConfig
from descant.models.priorsinger.denoiser import ROWS, Denoiser
from descant.models.priorsinger.diction import bare_vowels, held
from descant.models.priorsinger.encoder import PriorConditionEncoder
from descant.models.weights import Model
from descant.phrase import Phrase
from descant.phrase.timing import fit_to_notes

RESIDUAL_SCALE = 0.35  # about the spread of real frames around the prior
_OVERLAP = 16  # frames that neighbouring windows of the denoiser share


class PriorSinger(Model):
    Config = PriorSingerConfig

    def __init__(self, config: PriorSingerConfig) -> None:
        super().__init__(config)
        self.encoder = PriorConditionEncoder(config)
        self.denoiser = Denoiser(config)

    def _known(self, phrase: Phrase) -> Phrase:
        return with_neighbours(phrase) if self.config.native_mandarin else phrase

    @torch.no_grad()
    def time(self, phrase: Phrase, speaker: Tensor) -> Phrase:
        """Predict each phoneme's duration, and fit them so that vowels land on their beats."""
        hidden = self.encoder(
            tokens_of([self._known(phrase)]).to(self.device), speaker[None].to(self.device)
        )
        return fit_to_notes(phrase, self.encoder.log_durations(hidden).exp().cpu().numpy())

    @torch.no_grad()
    def render(
        self, phrase: Phrase, f0: Tensor, speaker: Tensor, steps: int, generator: torch.Generator
    ) -> Frames:
        """The frames of a timed phrase. With no steps, they are the prior's."""
        prior = partial(self.encoder.prior_of, f0=f0, speakers=speaker[None].to(self.device))
        features = prior(self._known(phrase))
        if self.config.accent and (accented := as_english(with_neighbours(phrase))) != phrase:
            features = features.lerp(prior(accented), self.config.accent)
        if self.config.purity and (depth := held(phrase)).any():
            share = self.config.purity * torch.from_numpy(depth).to(features)[:, None]
            features[:, :BANDS] = features.lerp(prior(bare_vowels(phrase)), share)[:, :BANDS]
        if steps:
            features[:, :ROWS] += RESIDUAL_SCALE * self._sample(
                features[:, :ROWS], steps, generator
            )
        frames = Frames.from_features(features.cpu(), f0).quickened(self.config.quickening)
        return frames.sharpened(self.config.sharpening).faded_above(RECORDED_BANDWIDTH)

    def _sample(self, prior: Tensor, steps: int, generator: torch.Generator) -> Tensor:
        """A difference from the prior, drawn in windows that overlap and share their noise."""
        window, length = self.config.window, len(prior)
        count = -(-length // (window - _OVERLAP))
        index = torch.arange(count)[:, None] * (window - _OVERLAP) + torch.arange(window)
        index = index.to(self.device)
        noise = torch.randn(int(index.max()) + 1, ROWS, generator=generator).to(self.device)
        priors = prior[index.clamp(max=length - 1)]

        def velocity(point: Tensor, times: Tensor) -> Tensor:
            return (self.denoiser(point, times, priors) - point) / (1 - times[:, None, None])

        drawn = solve(velocity, noise[index], steps)
        edge = torch.arange(1.0, window + 1, device=self.device)
        weight = torch.minimum(edge, edge.flip(0)).clamp(max=_OVERLAP).expand(count, -1)
        weighted = functional.pad(drawn, (0, 1), value=1.0) * weight[..., None]
        sums = noise.new_zeros(len(noise), ROWS + 1)
        sums.index_add_(0, index.flatten(), weighted.flatten(0, 1))
        return sums[:length, :ROWS] / sums[:length, ROWS:]
