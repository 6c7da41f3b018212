"""Time, peak memory and accuracy as the samples grow, at missing rate 0.5. Linux only.

python -m benchmarks.scale [--largest]      (--largest adds 280,000 x 2,672, which needs 7 GB)
"""

import resource
from argparse import ArgumentParser
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

from benchmarks.timing import print_table, timed
from mvcore import CPSPAN, BanditClustering, MultiViewData, hide_views
from mvcore.data.catalogue import make_mixture
from mvcore.layout.projection import drawn_rows, project
from mvcore.numerics.scores import label_scores

NARROW, WIDE = (20, 30, 12), (944, 576, 512, 640)


def incomplete_mixture(n_samples: int, widths: tuple[int, ...]) -> MultiViewData:
    """Blanked in place: a second copy would hide the fit's own peak memory."""
    full = make_mixture(n_samples, 10, widths, separation=6, random_state=0)
    observed = hide_views([np.zeros((n_samples, 1))] * len(widths), 0.5, random_state=0).observed
    for view, seen in zip(full.views, observed.T, strict=True):
        view[~seen] = np.nan
    return MultiViewData(full.views, labels=full.labels)


def measure(n_samples: int, widths: tuple[int, ...]) -> list[str]:
    small = incomplete_mixture(100, NARROW)
    BanditClustering(random_state=0).fit(small)
    project(CPSPAN(2, random_state=0).fit(small).embedding_)
    data = incomplete_mixture(n_samples, widths)
    model, fit_seconds = timed(CPSPAN(10, random_state=0).fit, data)
    search, search_seconds = timed(BanditClustering(k_max=20, random_state=0).fit, data)
    layout_seconds = timed(project, model.embedding_[drawn_rows(n_samples)])[1]
    return [
        f"{n_samples:,} x {sum(widths):,}",
        f"{label_scores(np.asarray(data.labels), model.labels_)['acc']:.3f}",
        f"{fit_seconds:.1f}",
        str(search.n_clusters_),
        f"{search_seconds:.1f}",
        f"{layout_seconds:.1f}",
        f"{n_samples * sum(widths) * 4 / 1e9:.2f}",
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.2f}",
    ]


def rows(largest: bool) -> Iterator[list[str]]:
    sizes: list[tuple[int, tuple[int, ...]]] = [(n, NARROW) for n in (500, 5_000, 50_000, 500_000)]
    for size in sizes + [(10_000, WIDE), (280_000, WIDE)] * largest:
        with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as fresh_process:
            yield fresh_process.submit(measure, *size).result()


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--largest", action="store_true")
    header = ["Samples x features", "ACC", "Fit, s", "k found", "Find k, s", "t-SNE, s"]
    print_table([*header, "Input, GB", "Peak, GB"], rows(parser.parse_args().largest))
