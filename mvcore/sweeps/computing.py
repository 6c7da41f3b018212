"""What a worker does with one cell."""

import time
from typing import Any

import numpy as np

from mvcore.assessment import label_free_scores
from mvcore.data import MultiViewData
from mvcore.errors import InputError
from mvcore.numerics.scores import label_scores
from mvcore.runs.fitting import find_k, fit_run, shown_data
from mvcore.sweeps.baselines import BASELINES
from mvcore.sweeps.cells import Cell, CellResult
from mvcore.sweeps.datasets import Dataset
from mvcore.sweeps.methods import Method


def compute(
    cell: Cell, checkpoints: dict[str, Any], share: bool, dataset: Dataset
) -> tuple[CellResult, dict[str, Any]]:
    """Run a cell, wherever that is. Returns its finished stages too, if others ``share`` them."""
    start = time.perf_counter()
    try:
        data = dataset.in_fold(cell.fold)
        if cell.rival is None:
            run = fit_run(cell.spec, data, checkpoints=checkpoints, warn=False)
            k, doubt, observed = run.k, run.k_doubt, run.samples.observed
            scores = {**run.scores, "clusters_found": len(np.unique(run.model.labels_))}
        else:
            shown = shown_data(cell.spec, data)
            k, doubt = find_k(cell.spec, shown, checkpoints)
            scores, observed = _score_rival(cell, shown, k), shown.observed
        result = CellResult(
            {
                "k": k,
                **scores,
                "incomplete_samples": float((~observed.all(axis=1)).mean()),
                "missing_pairs": float((~observed).mean()),
                **({"k_stands_out": float(not doubt)} if cell.spec.k is None else {}),
                "seconds": round(time.perf_counter() - start, 3),
            }
        )
    except (Exception, SystemExit) as error:  # One cell's failure must not lose the others.
        result = failure(error)
    return result, checkpoints if share else {}


def failure(error: BaseException) -> CellResult:
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return CellResult(error=kind + " ".join(str(error).split()))


def _score_rival(cell: Cell, shown: MultiViewData, k: int) -> dict[str, float]:
    if isinstance(cell.rival, Method):
        partitions = [cell.rival.fit_predict(shown, k, cell.spec.seed)]
    else:
        partitions = BASELINES[cell.method].partitions(shown, k, cell.spec.seed)

    def against_labels(clusters: np.ndarray) -> dict[str, float]:
        return {} if shown.labels is None else label_scores(shown.labels, clusters)

    best = max(partitions, key=lambda clusters: against_labels(clusters).get("acc", 0))
    return {
        **against_labels(best),
        **label_free_scores(shown, best),
        "clusters_found": len(np.unique(best)),
    }
