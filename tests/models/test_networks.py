import itertools
import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file, save_file

from descant.corpus.melody import draw_melody
from descant.errors import DescantError
from descant.layers.attention import rotate
from descant.layers.flow import solve
from descant.layers.search import monotonic_alignment
from descant.lyrics import syllables_of
from descant.models import melodisinger, priorsinger
from descant.models.melodisinger.melodrp import Request, ratio_batch
from descant.models.speaker import SpeakerConfig, SpeakerEncoder
from descant.phrase.timing import fit_to_notes
from descant.voices import WEIGHTS


def phrase(seed=0):
    drawn = draw_melody(syllables_of("the quiet river runs"), 60, np.random.default_rng(seed))
    return fit_to_notes(drawn, [7] * len(drawn.phones))


@given(st.integers(1, 4), st.integers(0, 4), st.integers(0, 999))
def test_alignment_search_finds_the_best_of_all_paths(tokens, spare, seed):
    scores = np.random.default_rng(seed).normal(size=(tokens, tokens + spare))

    def total(durations):
        return scores[np.repeat(np.arange(tokens), durations), np.arange(tokens + spare)].sum()

    cuts = itertools.combinations(range(1, tokens + spare), tokens - 1)
    best = max(total(np.diff([0, *cut, tokens + spare])) for cut in cuts)
    assert total(monotonic_alignment(scores)) == pytest.approx(best)


def test_rotary_positions_leave_only_the_distance():
    x, positions = torch.randn(5, 16), torch.arange(5)
    near, far = rotate(x, positions), rotate(x, positions + 40)
    assert torch.allclose(near @ near.T, far @ far.T, atol=1e-3)
    assert not torch.allclose(near @ near.T, x @ x.T, atol=1e-2)


def test_the_flow_solver_follows_a_straight_path_to_its_end():
    goal = torch.tensor([[3.0, -1.0]])
    assert torch.allclose(solve(lambda x, t: (goal - x) / (1 - t), torch.randn(1, 2), 5), goal)


@pytest.mark.parametrize("off", ["frequency_attention", "temporal_attention", "cross_attention"])
def test_priorsinger_draws_frames_without_each_attention(off):
    whole = priorsinger.PriorSinger(priorsinger.SIZES["small"])
    model = priorsinger.PriorSinger(replace(whole.config, **{off: False})).eval()
    assert len(model.state_dict()) < len(whole.state_dict())
    f0 = torch.full((phrase().length,), 220.0)
    frames = model.render(phrase(), f0, torch.ones(64) / 8, 2, torch.Generator())
    assert len(frames) == len(f0)
    assert frames.features().isfinite().all()


def test_the_paper_sizes_build():
    with torch.device("meta"):
        singer = priorsinger.PriorSinger(priorsinger.SIZES["paper"])
        editor = melodisinger.MeloDISinger(melodisinger.SIZES["paper"])
    assert sum(weights.numel() for weights in singer.parameters()) > 15e6
    assert (len(editor.decoder.layers), len(editor.melodrp.layers)) == (20, 6)


@given(st.integers(0, 999))
def test_melodrp_shares_out_each_span_whole_and_never_reads_the_answer(seed):
    model, sung = melodisinger.MeloDISinger(melodisinger.SIZES["small"]).eval(), phrase(seed)
    spans = [0, 0, 1, 1, 1, 0, 2, 2] + [0] * (len(sung.phones) - 8)
    swapped = list(sung.durations)
    swapped[2], swapped[4] = swapped[4], swapped[2]
    requests = [Request(one, spans, sung.notes) for one in (sung, sung.timed(swapped))]
    with torch.no_grad():
        ratios = model.melodrp(ratio_batch(requests))[0].exp()
    assert [ratios[0, 2:5].sum(), ratios[0, 6:8].sum()] == pytest.approx([1, 1], abs=1e-5)
    assert torch.allclose(ratios[0], ratios[1], atol=1e-5)


def test_weights_load_strictly_and_by_format(tmp_path):
    model = SpeakerEncoder(SpeakerConfig(width=16))
    model.save(tmp_path)
    assert torch.allclose(SpeakerEncoder.load(tmp_path).out.weight, model.out.weight, atol=1e-3)
    weights = load_file(tmp_path / "model.safetensors")
    save_file({k: v.clone() for k, v in weights.items() if k != "out.bias"}, tmp_path / "less")
    del weights
    (tmp_path / "less").replace(tmp_path / "model.safetensors")
    with pytest.raises(DescantError, match=r"out\.bias"):
        SpeakerEncoder.load(tmp_path)
    (tmp_path / "config.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(DescantError, match="format 99"):
        SpeakerEncoder.load(tmp_path)


def test_the_shipped_weights_stay_under_40_megabytes():
    assert 1e6 < sum(path.stat().st_size for path in WEIGHTS.rglob("*.safetensors")) < 40e6
