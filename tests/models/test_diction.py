import json
import shutil
from dataclasses import replace

import torch

from descant.lyrics import syllables_of
from descant.models.priorsinger import PriorSinger
from descant.models.priorsinger.accent import as_english, with_neighbours
from descant.phrase.model import Phone, Phrase, syllable_phones
from descant.voices import WEIGHTS, find_voice

SHIPPED = WEIGHTS / "priorsinger"


def phrase_of(text, language):
    sung = (phone for one in syllables_of(text, language) for phone in syllable_phones(one))
    phones = (Phone("SP"), *sung, Phone("SP"))
    return Phrase(phones, (), 10 * len(phones), (10,) * len(phones))


def envelope(model, phrase, **changes):
    model.config = replace(model.config, **changes)
    f0, speaker = torch.full((phrase.length,), 220.0), torch.tensor(find_voice("alto").vector)
    return model.render(phrase, f0, speaker, 0, torch.Generator()).envelope


def test_mandarin_is_a_blend_of_two_readings_and_english_is_not():
    model = PriorSinger.load(SHIPPED)
    mandarin, english = phrase_of("大海", "zh"), phrase_of("the sea", "en")
    native, half, accented = (envelope(model, mandarin, accent=share) for share in (0, 0.5, 1))
    assert (native - accented).abs().mean() > 0.1
    assert torch.allclose(half, (native + accented) / 2, atol=1e-4)
    assert torch.equal(envelope(model, english, accent=0), envelope(model, english, accent=1))
    assert {phone.language for phone in as_english(mandarin).phones} == {None, "en"}


def test_a_held_vowel_loses_the_colour_of_its_consonants():
    model = PriorSinger.load(SHIPPED)
    words = (phrase_of(word, "en").timed([10, 8, 100, 8, 10]) for word in ("will", "kick"))
    words = [replace(word, length=136) for word in words]

    def apart(purity):
        one, other = (envelope(model, word, purity=purity)[:, :40] for word in words)
        return (one - other).abs().mean(1)

    plain, pure = apart(0), apart(0.8)
    assert pure[40:90].mean() < 0.4 * plain[40:90].mean()
    assert torch.allclose(pure[:18], plain[:18], atol=1e-5)


def test_weights_stored_without_the_blend_still_sing_english_neighbours(tmp_path):
    shutil.copytree(SHIPPED, folder := tmp_path / "model")
    header = json.loads((folder / "config.json").read_text())
    del header["config"]["accent"], header["config"]["quickening"], header["config"]["purity"]
    header["config"]["native_mandarin"] = [0.0] * 64
    (folder / "config.json").write_text(json.dumps(header))
    phrase, shipped = phrase_of("大海", "zh"), PriorSinger.load(SHIPPED)
    expected = envelope(shipped, with_neighbours(phrase), accent=0, quickening=0)
    assert torch.allclose(envelope(PriorSinger.load(folder), phrase), expected, atol=1e-3)
