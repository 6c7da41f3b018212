"""Adam over networks whose layers may shrink."""

import torch
from torch import Tensor
from torch.optim.adam import adam

from mvcore.cpspan.autoencoders import Layers


class Adam:
    """torch's fused Adam step, without the second that ``torch.optim.Adam`` spends on imports."""

    def __init__(self, *networks: Layers) -> None:
        self.networks = list(networks)
        self.means = [layers.map(torch.zeros_like) for layers in networks]
        self.squares = [layers.map(torch.zeros_like) for layers in networks]
        self.steps = [p.new_zeros(()) for p in self.parameters]

    @property
    def parameters(self) -> list[Tensor]:
        return _flatten(self.networks)

    def step(self, loss: Tensor, learning_rate: float) -> None:
        gradients = [g.contiguous() for g in torch.autograd.grad(loss, self.parameters)]
        with torch.no_grad():
            adam(
                self.parameters,
                gradients,
                _flatten(self.means),
                _flatten(self.squares),
                [],
                self.steps,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=learning_rate,
                weight_decay=0,
                eps=1e-8,
                maximize=False,
            )

    def keep(self, units: list[list[Tensor]]) -> list[Layers]:
        """Go on with only these hidden units of each network, and return the smaller networks."""
        networks, self.means, self.squares = (
            [layers.keep(kept) for layers, kept in zip(group, units, strict=True)]
            for group in (self.networks, self.means, self.squares)
        )
        self.networks = [layers.copy(self.steps[0].device) for layers in networks]
        return self.networks

    def is_finite(self) -> bool:
        """False once a gradient has overflowed, which would silently stop all learning."""
        return all(square.max().isfinite() for square in _flatten(self.squares))


def _flatten(networks: list[Layers]) -> list[Tensor]:
    return [p for layers in networks for p in layers.parameters]
