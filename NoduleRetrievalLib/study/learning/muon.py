"""The Muon optimiser for convolution kernels (`torch.optim.Muon` takes only matrices)."""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.9


class Muon(torch.optim.Optimizer):
    """Nesterov momentum whose update is orthogonalised (Jordan and others, 2024)."""

    def __init__(self, kernels: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        """Update every kernel from its gradient."""
        for group in self.param_groups:
            for kernel in group["params"]:
                velocity = self.state[kernel].setdefault("velocity", torch.zeros_like(kernel))
                velocity.lerp_(kernel.grad, 1 - MOMENTUM)
                update = _orthogonalise(kernel.grad.lerp(velocity, MOMENTUM).flatten(1))
                kernel.mul_(1 - group["lr"] * group["weight_decay"])
                kernel.add_(update.view(kernel.shape), alpha=-group["lr"])


def _orthogonalise(matrix: Tensor) -> Tensor:
    x = (matrix / (matrix.norm() + 1e-12)).bfloat16()
    for _ in range(4):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return x
