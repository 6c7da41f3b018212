"""One autoencoder a view, all run as one batched product (Eq. 1)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss


@dataclass(frozen=True)
class Layers:
    """A ReLU network a view. Weights are (V, inputs, outputs) and biases (V, 1, outputs)."""

    weights: list[Tensor]
    biases: list[Tensor]

    @classmethod
    def random(cls, sizes: Sequence[Sequence[int]], rng: np.random.Generator) -> Layers:
        """``sizes[v]`` lists view v's layer widths. Narrower views are padded with zeros."""
        weights, biases = [], []
        for inputs, outputs in pairwise(np.transpose(sizes)):
            shape = (len(sizes), inputs.max() + 1, outputs.max())
            # The same range as torch.nn.Linear, drawn from the run's own generator.
            values = (2 * rng.random(shape, dtype=np.float32) - 1) / np.sqrt(inputs)[:, None, None]
            values *= np.arange(shape[1])[:, None] <= inputs[:, None, None]
            values *= np.arange(shape[2]) < outputs[:, None, None]
            weights.append(torch.tensor(values[:, 1:], dtype=torch.float32))
            biases.append(torch.tensor(values[:, :1], dtype=torch.float32))
        return cls(weights, biases)

    def __call__(self, x: Tensor, on_hidden: Callable[[Tensor], None] | None = None) -> Tensor:
        with torch.autocast(x.device.type, torch.bfloat16, enabled=_gains_from_bfloat16(x)):
            for depth, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
                if depth:
                    x = x.relu_()
                    if on_hidden:
                        on_hidden(x)
                x = torch.baddbmm(bias, x, weight)
        return x.float()

    @property
    def parameters(self) -> list[Tensor]:
        return [*self.weights, *self.biases]

    def map(self, change: Callable[[Tensor], Tensor]) -> Layers:
        return Layers([*map(change, self.weights)], [*map(change, self.biases)])

    def copy(self, device: torch.device) -> Layers:
        return self.map(lambda p: p.detach().to(device, copy=True).requires_grad_())

    def keep(self, units: list[Tensor]) -> Layers:
        """The network with only these units, (V, count) for each hidden layer."""
        weights, biases = [*self.weights], [*self.biases]
        for depth, kept in enumerate(units):
            weights[depth] = weights[depth].take_along_dim(kept[:, None], dim=2)
            biases[depth] = biases[depth].take_along_dim(kept[:, None], dim=2)
            weights[depth + 1] = weights[depth + 1].take_along_dim(kept[..., None], dim=1)
        return Layers(weights, biases)


def _gains_from_bfloat16(x: Tensor) -> bool:
    """Training products are several times faster on CPUs that have the instructions for it."""
    native = x.device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return native and torch.is_grad_enabled()


@dataclass(frozen=True)
class Packing:
    """Gathers each view's observed rows to the front, so missing rows need no forward pass."""

    rows: Tensor  # (V, m) positions in the batch, the observed ones first
    filled: Tensor  # (V, m) False where a view has fewer than m observed rows
    batch_size: int

    @classmethod
    def of(cls, present: Tensor) -> Packing:
        filled, rows = present.sort(dim=1, descending=True, stable=True)
        longest = max(1, int(present.sum(dim=1).max()))
        return cls(rows[:, :longest], filled[:, :longest], present.shape[1])

    def pack(self, x: Tensor, batch: Tensor) -> Tensor:
        """(V, m, width) from the samples ``batch`` of a (V, n, width) tensor."""
        starts = torch.arange(len(x), device=x.device)[:, None] * x.shape[1]
        picked = x.flatten(end_dim=1).index_select(0, (batch[self.rows] + starts).flatten())
        return picked.view(*self.rows.shape, -1)

    def unpack(self, packed: Tensor) -> Tensor:
        """(V, batch size, width), with zeros where a view is missing."""
        blank = packed.new_zeros(len(packed), self.batch_size, packed.shape[2])
        places = self.rows[..., None].expand_as(packed)
        return blank.scatter(1, places, packed * self.filled[..., None])


def reconstruction_loss(x: Tensor, rebuilt: Tensor, present: Tensor, own_columns: Tensor) -> Tensor:
    """Eq. 1: each view's mean squared error over its observed rows, summed over the views.

    ``x`` and ``rebuilt`` are (V, m, width); ``own_columns`` (V, 1, width) is 0 in the padding.
    """
    counted = present[..., None] * own_columns
    weights = counted / counted.sum(dim=(1, 2), keepdim=True).clamp(min=1)
    return torch.dot(mse_loss(rebuilt, x, reduction="none").flatten(), weights.flatten())


@torch.no_grad()
def encode(encoder: Layers, x: Tensor, present: Tensor) -> Tensor:
    """Latent codes (V, n, d) of all samples, zero where a view is missing."""
    parts = [packing.unpack(encoder(rows)) for packing, rows in _packed_batches(x, present)]
    return torch.cat(parts, dim=1)


@torch.no_grad()
def live_units(encoder: Layers, decoder: Layers, x: Tensor, present: Tensor) -> list[list[Tensor]]:
    """For :meth:`Layers.keep` of both networks: the hidden units that some sample switches on.

    The others add nothing to any output and get no gradient. In wide layers they are about half.
    """
    peaks: list[Tensor] = []
    for _, rows in _packed_batches(x, present):
        for layers in (encoder, decoder):
            rows = layers(rows, on_hidden=lambda hidden: peaks.append(hidden.amax(dim=1)))
    depth = len(encoder.weights) - 1
    units = []
    for layer in range(2 * depth):
        live = torch.stack(peaks[layer :: 2 * depth]).amax(dim=0) > 0
        # Products are a tenth faster at widths that are multiples of 16.
        width = 16 * max(1, -(-int(live.sum(dim=1).max()) // 16))
        units.append(live.argsort(dim=1, descending=True, stable=True)[:, :width])
    return [units[:depth], units[depth:]]


def _packed_batches(x: Tensor, present: Tensor) -> Iterator[tuple[Packing, Tensor]]:
    for batch in torch.arange(x.shape[1], device=x.device).split(512):
        packing = Packing.of(present[:, batch])
        yield packing, packing.pack(x, batch)
