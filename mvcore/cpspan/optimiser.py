"""torch's fused Adam step, without ``torch.optim.Adam``.

That class imports torch's compiler on first use, which takes longer than a whole default fit.
"""

import torch
from torch import Tensor, nn
from torch.optim.adam import adam


class Adam:
    def __init__(self, *networks: nn.Module) -> None:
        self.parameters: list[Tensor] = [p for network in networks for p in network.parameters()]
        self.means = [torch.zeros_like(p) for p in self.parameters]
        self.squares = [torch.zeros_like(p) for p in self.parameters]
        self.steps = [p.new_zeros(()) for p in self.parameters]

    def step(self, loss: Tensor, learning_rate: float) -> None:
        gradients = [g.contiguous() for g in torch.autograd.grad(loss, self.parameters)]
        with torch.no_grad():
            adam(
                self.parameters, gradients, self.means, self.squares, [], self.steps,
                lr=learning_rate, beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=0,
                fused=True, amsgrad=False, maximize=False,
            )  # fmt: skip

    def shrink(self, parameter: Tensor, kept: Tensor, dim: int) -> None:
        """Keep only these indices of a parameter, and of its moments."""
        i = next(i for i, p in enumerate(self.parameters) if p is parameter)
        for tensor in (parameter, self.means[i], self.squares[i]):
            tensor.data = tensor.take_along_dim(kept, dim=dim)

    def is_finite(self) -> bool:
        """False once a gradient has overflowed, which would silently stop all learning."""
        return bool(torch.stack([square.max() for square in self.squares]).isfinite().all())
