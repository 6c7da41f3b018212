"""One autoencoder a view, all run as one batched product. Tensors are (V, samples, width)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

_ROWS_AT_ONCE = 1_024
_WIDE_LAYER = 500


class Network(nn.Module):
    """A ReLU network a view. Weights are (V, inputs, outputs) and biases (V, 1, outputs)."""

    def __init__(self, weights: Sequence[Tensor], biases: Sequence[Tensor]) -> None:
        super().__init__()
        self.weights, self.biases = nn.ParameterList(weights), nn.ParameterList(biases)

    @classmethod
    def random(cls, sizes: Sequence[Sequence[int]], rng: np.random.Generator) -> Network:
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

    def forward(self, x: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=self._gains_from_bfloat16()):
            *_, output = self.activations(x)
        return output.float()

    def activations(self, x: Tensor) -> Iterator[Tensor]:
        """What each layer puts out."""
        *hidden, (last_weight, last_bias) = zip(self.weights, self.biases, strict=True)
        for weight, bias in hidden:
            x = torch.baddbmm(bias, x, weight).relu_()
            yield x
        yield torch.baddbmm(last_bias, x, last_weight)

    def _gains_from_bfloat16(self) -> bool:
        """Only training gains, on CPUs that have the instructions, and with wide layers."""
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
        return native and torch.is_grad_enabled() and self.weights[0].shape[2] >= _WIDE_LAYER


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


def packed_batches(x: Tensor, present: Tensor) -> Iterator[tuple[Packing, Tensor]]:
    for batch in torch.arange(x.shape[1], device=x.device).split(_ROWS_AT_ONCE):
        packing = Packing.of(present[:, batch])
        yield packing, packing.pack(x, batch)


@torch.no_grad()
def encode(encoder: Network, x: Tensor, present: Tensor) -> Tensor:
    """Latent codes (V, n, d) of all samples, zero where a view is missing."""
    parts = [packing.unpack(encoder(rows)) for packing, rows in packed_batches(x, present)]
    return torch.cat(parts, dim=1)
