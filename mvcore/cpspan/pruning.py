"""Drop the hidden units that no sample switches on.

They add nothing to any output and get no gradient. In the paper's wide layers they are about half.
"""

import torch
from torch import Tensor

from mvcore.cpspan.networks import Network, packed_batches
from mvcore.cpspan.optimiser import Adam

PRUNING_EPOCHS = (5, 20, 80)  # most units that fall silent do so at once
# Products are a tenth faster at widths that are multiples of this.
_FAST_WIDTH = 16


@torch.no_grad()
def prune(encoder: Network, decoder: Network, optimiser: Adam, x: Tensor, present: Tensor) -> None:
    """Shrink both networks in place, and the optimiser's moments with them."""
    peaks: dict[tuple[Network, int], Tensor] = {}
    for _, rows in packed_batches(x, present):
        for network in (encoder, decoder):
            *hidden, rows = network.activations(rows)
            for depth, output in enumerate(hidden):
                peak = output.amax(dim=1)
                peaks[network, depth] = peak.maximum(peaks.get((network, depth), peak))
    for (network, depth), peak in peaks.items():
        live = peak > 0
        width = _FAST_WIDTH * max(1, -(-int(live.sum(dim=1).max()) // _FAST_WIDTH))
        kept = live.argsort(dim=1, descending=True, stable=True)[:, :width]
        optimiser.shrink(network.weights[depth], kept[:, None], dim=2)
        optimiser.shrink(network.biases[depth], kept[:, None], dim=2)
        optimiser.shrink(network.weights[depth + 1], kept[..., None], dim=1)
