"""CPSPAN.paper on HandWritten at rate 0.5, against a plain fp32 PyTorch loop on the same masks.

python -m benchmarks.paper_recipe    (takes minutes a seed)
"""

from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from torch import nn
from torch.nn.functional import cosine_similarity, mse_loss, one_hot

from benchmarks.timing import print_table, timed
from mvcore import CPSPAN, MultiViewData, hide_views, load_sample
from mvcore.cpspan.imputation import impute
from mvcore.data.preprocess import Preprocessor
from mvcore.numerics.scores import label_scores

K = 10


def network(sizes: list[int]) -> nn.Sequential:
    layers = [layer for a, b in pairwise(sizes) for layer in (nn.Linear(a, b), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


def reference_loop(data: MultiViewData, seed: int) -> np.ndarray:
    """The paper as one would first write it: a module a view, and all rows through every view."""
    torch.manual_seed(seed)
    features = Preprocessor("minmax", None).fit(data, np.random.default_rng(seed)).transform(data)
    views, present = [torch.tensor(x) for x in features], torch.tensor(data.observed.T)
    sizes = [[x.shape[1], 500, 500, 2000, 10] for x in views]
    encoders = nn.ModuleList(network(one) for one in sizes)
    decoders = nn.ModuleList(network(one[::-1]) for one in sizes)

    @torch.no_grad()
    def embed() -> np.ndarray:
        codes = torch.stack([encoder(x) for encoder, x in zip(encoders, views, strict=True)])
        return (codes * present[..., None]).numpy()

    for aligning, n_epochs, rate in ((False, 200, 5e-4), (True, 50, 1e-4)):
        optimiser = torch.optim.Adam([*encoders.parameters(), *decoders.parameters()], lr=rate)
        for _ in range(n_epochs):
            members = matched_members(embed(), data.observed, seed) if aligning else None
            for batch in torch.randperm(data.n_samples).split(256):
                seen = present[:, batch]
                codes = [encoder(x[batch]) for encoder, x in zip(encoders, views, strict=True)]
                terms = [
                    mse_loss(decoder(h)[has], x[batch][has])
                    for decoder, h, x, has in zip(decoders, codes, views, seen, strict=True)
                ]
                if members is not None:
                    terms.append(0.001 * alignment(codes, seen, members[:, batch]))
                optimiser.zero_grad()
                torch.stack(terms).sum().backward()
                optimiser.step()
    h, equal, cpu = embed(), np.ones(len(views)), torch.device("cpu")
    filled, _ = impute(
        h, data.observed, h, data.observed, equal, n_donors=1, donor_rank=1, device=cpu
    )
    return KMeans(K, n_init=4, random_state=seed).fit_predict(np.hstack(list(filled)))


def matched_members(codes: np.ndarray, observed: np.ndarray, seed: int) -> torch.Tensor:
    """One-hot k-means clusters (V, n, k), numbered after the first view's."""
    fits = [
        KMeans(K, random_state=seed).fit(h[has]) for h, has in zip(codes, observed.T, strict=True)
    ]
    labels = [
        linear_sum_assignment(fits[0].transform(fit.cluster_centers_) ** 2)[1][fit.predict(h)]
        for fit, h in zip(fits, codes, strict=True)
    ]
    return one_hot(torch.tensor(np.stack(labels)), K) * torch.tensor(observed.T[..., None])


def alignment(codes: list[torch.Tensor], seen: torch.Tensor, members: torch.Tensor) -> torch.Tensor:
    centres = [
        m.T.float() @ h / m.sum(dim=0).clamp(min=1)[:, None]
        for m, h in zip(members, codes, strict=True)
    ]
    terms = []
    for i, j in combinations(range(len(codes)), 2):
        cosines = cosine_similarity(codes[i], codes[j])[seen[i] & seen[j]]
        terms += [
            (cosines - 1).square().mean() / (len(codes) - 1),
            mse_loss(centres[i], centres[j]),
        ]
    return torch.stack(terms).sum()


def paper(data: MultiViewData, seed: int) -> np.ndarray:
    return CPSPAN.paper(K, random_state=seed).fit_predict(data)


def rows(n_seeds: int, n_reference_seeds: int) -> Iterator[list[object]]:
    full = load_sample("handwritten")
    for seed in range(max(n_seeds, n_reference_seeds)):
        data = hide_views(full, 0.5, random_state=seed)
        for name, fit, count in (
            ("CPSPAN.paper", paper, n_seeds),
            ("Reference loop", reference_loop, n_reference_seeds),
        ):
            if seed < count and data.labels is not None:
                labels, seconds = timed(fit, data, seed)
                scores = label_scores(data.labels, labels)
                yield [name, seed, f"{scores['acc']:.3f}", f"{scores['nmi']:.3f}", f"{seconds:.0f}"]


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--reference-seeds", type=int, default=1)
    options = parser.parse_args()
    print_table(
        ["Loop", "Seed", "ACC", "NMI", "Seconds"], rows(options.seeds, options.reference_seeds)
    )
