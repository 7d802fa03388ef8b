import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch import nn

from descant.errors import DescantError
from descant.training.loop import Stage, train


def run(folder, trouble=lambda calls: 1.0):
    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(128, 128), nn.Dropout(0.1), nn.Linear(128, 1))
    calls = []

    def draw(random, validating):
        calls.extend([] if validating else [1])
        return torch.from_numpy(random.normal(size=(64, 128))).float() * trouble(len(calls))

    def losses(x):
        return {"error": (model(x)[:, 0] - x[:, 0]).square().mean()}

    train(model, Stage("toy", 30, draw, losses, 1e-2, warm_up=2, save_every=10), folder)
    return model


def kill(calls):
    if calls > 15:
        raise KeyboardInterrupt
    return 1.0


def test_it_learns_and_tensorboard_reads_its_logs(tmp_path):
    run(tmp_path)
    logged = EventAccumulator(str(tmp_path / "logs/toy")).Reload().Scalars("validation/error")
    assert [event.step for event in logged] == [10, 20, 30]
    assert logged[-1].value < logged[0].value / 2


def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    whole = run(tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "killed", kill)
    resumed = run(tmp_path / "killed")
    assert all(map(torch.equal, whole.parameters(), resumed.parameters()))


def test_a_loss_that_is_not_a_number_never_replaces_a_checkpoint(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, kill)
    good = (tmp_path / "toy.safetensors").read_bytes()
    with pytest.raises(DescantError, match="stopped being a number at step 10"):
        run(tmp_path, lambda calls: float("nan"))
    assert (tmp_path / "toy.safetensors").read_bytes() == good
