"""Muon for the hidden matrices, which learns in fewer steps than Adam, and AdamW for the rest."""

import torch
from torch import nn

_SMALLEST_MATRIX = 128


def build_optimisers(model: nn.Module) -> list[torch.optim.Optimizer]:
    hidden = {
        id(module.weight)
        for module in model.modules()
        if isinstance(module, nn.Linear) and min(module.weight.shape) >= _SMALLEST_MATRIX
    }
    learning = [parameter for parameter in model.parameters() if parameter.requires_grad]
    matrices = [parameter for parameter in learning if id(parameter) in hidden]
    others = [parameter for parameter in learning if id(parameter) not in hidden]
    optimisers: list[torch.optim.Optimizer] = [
        torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.0, fused=True)
    ]
    if matrices:
        # Matching Adam's step size lets both share one learning rate.
        optimisers.append(
            torch.optim.Muon(matrices, weight_decay=0.03, adjust_lr_fn="match_rms_adamw")
        )
    return optimisers
