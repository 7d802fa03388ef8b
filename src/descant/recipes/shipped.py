"""Every shipped weight and voice, from a packed corpus. Each stage resumes from its checkpoint."""

from pathlib import Path

from descant.corpus.lending import LendingCorpus
from descant.corpus.sampler import Corpus
from descant.models.weights import Model
from descant.recipes.aligner import realign, train_aligner
from descant.recipes.melodisinger import train_melodisinger
from descant.recipes.priorsinger import train_priorsinger
from descant.recipes.speaker import Singers, train_speaker_encoder
from descant.recipes.vocalrender import train_vocalrender
from descant.recipes.voices import cast_voices
from descant.training.processes import on_main


def train_all(corpus_folder: Path, out: Path, scale: float = 1.0, size: str = "small") -> None:
    """Fill `out / "weights"` and `out / "shipped"`. `scale` multiplies every stage's steps."""
    corpus, runs, weights = Corpus.load(corpus_folder), out / "runs", out / "weights"

    def keep(model: Model, name: str) -> None:
        on_main(lambda: model.save(weights / name))

    keep(encoder := train_speaker_encoder(corpus, runs, scale), "speaker")
    aligner = train_aligner(corpus, runs, scale)
    corpus = LendingCorpus(
        [realign(one, aligner) if one.kind != "sung" else one for one in corpus.utterances]
    )
    keep(train_aligner(corpus, runs, scale, aligner), "aligner")
    singers = Singers(corpus, encoder)
    on_main(lambda: cast_voices(singers, out / "shipped"))
    singer = train_priorsinger(singers, runs, scale, size)
    keep(singer, "priorsinger")
    keep(train_melodisinger(singers, singer, runs, scale, size), "melodisinger")
    keep(train_vocalrender(singers, runs, scale, size), "vocalrender")
