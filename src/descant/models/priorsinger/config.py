"""PriorSinger's sizes. The paper's review gives no dimensions or steps, so all are our own."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PriorSingerConfig:
    width: int = 192
    heads: int = 3
    encoder_layers: int = 2
    reach: int = 4  # tokens that each token attends to on either side; 0 for all of them
    dilations: tuple[int, ...] = (1, 2, 4, 1)  # of the blocks that shape the prior's frames
    stem: tuple[int, ...] = (4, 2)  # bands and frames in each of the denoiser's first cells
    channels: tuple[int, ...] = (24, 48, 64)  # of each U-Net level, and then of the transformers
    transformers: int = 2
    window: int = 128  # frames that the denoiser sees at once
    sharpening: float = 1.0  # of the formants, which a prior flattens
    quickening: float = 0.0  # of the moves between sounds, which a prior slows
    purity: float = 0.0  # how far a held vowel is freed of its consonants; see diction.py
    accent: float = 0.0  # the share of an English speaker's Mandarin in the blend; see accent.py
    # For weights that know only that Mandarin: added to the speaker vector that pronounces it.
    native_mandarin: tuple[float, ...] = ()
    # The paper's ablations.
    frequency_attention: bool = True
    temporal_attention: bool = True
    cross_attention: bool = True
    rope: bool = True
    # Sampling
    steps: int = 0  # of the denoiser; with none, the prior is sung as it is


SIZES = {
    "small": PriorSingerConfig(sharpening=0.3, quickening=0.5, purity=0.8, accent=0.4),
    "paper": PriorSingerConfig(
        width=256,
        heads=4,
        encoder_layers=6,
        reach=0,
        dilations=(1, 2, 4, 8, 1, 2),
        stem=(1, 1),
        channels=(64, 128, 256, 256),
        transformers=4,
        window=512,
        steps=50,
    ),
}
