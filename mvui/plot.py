"""Every chart of the app, as a plotly figure for notebooks and scripts. See docs/plots.md."""

import os
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mvcore.assessment import Assessment
from mvcore.assessment.covariates import Covariates
from mvcore.bandit import BanditClustering
from mvcore.bandit.regret import replay_policies
from mvcore.data import as_data
from mvcore.errors import InputError, check_choice, check_integer
from mvcore.layout.pictures import scaled_views
from mvcore.layout.projection import MOST_POINTS, drawn_rows, project
from mvcore.numerics import scores
from mvcore.numerics.arrays import label_codes
from mvcore.runs import Run, differences, iter_run, tables
from mvcore.runs.files import replacing
from mvcore.spec import spell
from mvcore.sweeps.outline import outline
from mvcore.sweeps.paper_table import usual_score
from mvui.figures import bandit, bandit_comparison, edges, evidence, overview, results, stills
from mvui.figures import covariates as covariate_figures
from mvui.figures.heatmap import heatmap_figure
from mvui.figures.overlap import overlap_figure
from mvui.figures.sweeps import experiment_figure
from mvui.lessons.catalogue import LESSONS

_WITH_FRAMES: WeakKeyDictionary[Run, Run] = WeakKeyDictionary()


# Of data


def missing_views(data: Any) -> go.Figure:
    """Which views each sample has, sorted by label and then by what it lacks."""
    data = as_data(data)
    rows = drawn_rows(data.n_samples, 800)
    return overview.pattern_figure(rows, data.observed, data.labels, data.view_names)


def overlap(data: Any) -> go.Figure:
    """How many samples each pair of views shares."""
    data = as_data(data)
    observed = data.observed.astype(np.int64)
    return overlap_figure(observed.T @ observed, data.view_names)


def shift(full: Any, shown: Any, k: int) -> go.Figure:
    """How each view's k prototypes move when ``full`` loses the views that ``shown`` lacks."""
    full, shown = as_data(full), as_data(shown)
    if shown.observed.shape != full.observed.shape or (shown.observed > full.observed).any():
        raise InputError("Give the full data first, then the same samples with views hidden.")
    return stills.shift(full, shown, k)


# Of a run


def prototypes(
    run: Run, stage: str = "cluster", projection: str = "tsne", data: Any = None
) -> go.Figure:
    """A stage of the Train page's film, in "tsne", "umap" or "pca"."""
    return stills.prototypes(_with_frames(run, data), stage, projection, data)


def readings(run: Run, data: Any = None) -> go.Figure:
    """The shift, the angle between a sample's views, the prototype gap and ACC, by epoch."""
    if not (run.steps or run.spec.sample) and data is None and run.scores["shift_before"]:
        raise InputError("The shift is read from the hidden values: give the full data as data=.")
    return stills.readings(_with_frames(run, data))


def losses(run: Run) -> go.Figure:
    """Each term of the loss, by epoch."""
    return stills.losses(_with_frames(run))


def matching(run: Run, first: int = 0, second: int = 1) -> go.Figure:
    """The distances between two views' prototypes, and the pairs that are matched."""
    return stills.matching(_with_frames(run), first, second)


def embedding(run: Run, raw: bool = False) -> go.Figure:
    """t-SNE of the trained embedding, or of the ``raw`` features; by label, or else by cluster."""
    labels, rows = run.samples.labels, drawn_rows(len(run.model.labels_))
    if raw and run.data is None:
        raise InputError("A saved run holds no feature values. Reopen it with its data.")
    points = (
        np.hstack(scaled_views(run.data, rows)) if raw and run.data else run.model.embedding_[rows]
    )
    colours = run.model.labels_ if labels is None else label_codes(labels)[0]
    title = "Raw features" if raw else "Final embedding"
    title += ", by cluster" if labels is None else ", by label"
    return overview.map_figure(project(points, seed=run.spec.seed), rows, colours[rows], title)


def confusion(run: Run) -> go.Figure:
    """Labels against clusters."""
    if run.samples.labels is None:
        raise InputError("A confusion matrix needs labels, and this data has none.")
    return overview.confusion_figure(scores.confusion(run.samples.labels, run.model.labels_))


def features(run: Run, cluster: int = 0) -> go.Figure:
    """The features of each view that set one cluster apart most."""
    check_integer("cluster", cluster, 0, run.k - 1)
    top = tables.features(run, 10)
    return results.features_figure(results.named_features(run, top[top["cluster"] == cluster]))


def moves(first: Run, second: Run) -> go.Figure:
    """t-SNE of the second run, with a ring round each sample that has changed cluster."""
    if (found := differences.moves(first, second)) is None:
        raise InputError("These two runs have no sample in common.")
    drawn = drawn_rows(len(found.changed))
    rows = found.rows[1][drawn]
    positions = project(second.model.embedding_[rows], seed=second.spec.seed)
    title = f"{found.changed.sum():,} of {len(found.changed):,} samples changed cluster"
    return results.moves_figure(
        positions, rows, found.clusters[1][drawn], found.changed[drawn], title
    )


# Of a fitted BanditClustering


def search(fitted: BanditClustering) -> go.Figure:
    """Every k's estimated reward Q and its pulls, at the end of the search."""
    return bandit.search_figure(_searched(fitted).history_)


def convergence(fitted: BanditClustering) -> go.Figure:
    """Every k's Q against the pulls."""
    return bandit.convergence_figure(_searched(fitted).history_)


def rewards(fitted: BanditClustering) -> go.Figure:
    """Each pull's reward, and their running mean."""
    return bandit.earnings_figure(_searched(fitted).history_)


def graph(fitted: BanditClustering) -> go.Figure:
    """The consensus graph, with the edges that the clusters cut."""
    scene = _searched(fitted).history_[0].scene
    network = edges.Network.of(scene, project(scene.points[:MOST_POINTS]))
    return edges.network_figure(network, fitted.labels_[scene.rows])


def criteria(fitted: BanditClustering) -> go.Figure:
    """The reward of every k beside three classic criteria. Tries every k, which takes time."""
    return bandit_comparison.criteria_figure(_searched(fitted).compare(), fitted.n_clusters_)


def regret(fitted: BanditClustering) -> go.Figure:
    """The reward that each policy would lose on this data. Tries every k."""
    return bandit_comparison.regret_figure(replay_policies(_searched(fitted).compare()))


def mistakes(fitted: BanditClustering) -> go.Figure:
    """How often each policy would name another k than the best. Tries every k."""
    return bandit_comparison.mistakes_figure(replay_policies(_searched(fitted).compare()))


# Of a sweep


def sweep(table: pd.DataFrame, score: str | None = None, x: str | None = None) -> go.Figure:
    """Mean ± s.d. along ``x``, a curve a method; or a heat map, if just two settings vary."""
    score = score or usual_score(table)
    experiment, found = outline(table, score, x)
    return experiment_figure(experiment, list(experiment.series), found, score, {})


# Of an assessment


def space(assessment: Assessment) -> go.Figure:
    """The untrained space by cluster, beside one cloud of the same covariance."""
    return evidence.space_figure(assessment)


def stability(assessment: Assessment) -> go.Figure:
    """The consensus matrix of refits on subsamples, and each cluster's Jaccard score."""
    return evidence.stability_figure(assessment)


def views(assessment: Assessment) -> go.Figure:
    """How much of each view the clusters explain, and what changes without it."""
    return evidence.contributions_figure(assessment)


def heatmap(assessment: Assessment) -> go.Figure:
    """The top features by cluster, with tracks for covariates and missing views."""
    return heatmap_figure(assessment)


def associations(assessment: Assessment) -> go.Figure:
    """The covariates that go with the clusters most clearly."""
    return covariate_figures.associations_figure(_covariates(assessment))


def covariate(assessment: Assessment, name: str) -> go.Figure:
    """One covariate in each cluster."""
    related = _covariates(assessment)
    return covariate_figures.covariate_figure(
        related, check_choice("name", name, list(related.table))
    )


def survival(assessment: Assessment) -> go.Figure:
    """A Kaplan-Meier curve a cluster."""
    if (curves := _covariates(assessment).survival) is None:
        raise InputError("Name the columns for it: mvcore.assess(..., time=, event=).")
    return covariate_figures.survival_figure(curves)


# Of a lesson


def lesson(name: str, at: float) -> list[go.Figure]:
    """The figures of a lesson at one value of its slider."""
    chosen = LESSONS[check_choice("The lesson", name, LESSONS)]
    if at not in chosen.values:
        raise InputError(f"This lesson takes {', '.join(map(spell, chosen.values))}, not {at!r}.")
    return chosen.answer(at).figures


def save(
    figure: go.Figure, path: str | os.PathLike[str], width: int = 900, height: int | None = None
) -> None:
    """Write a figure as .svg, .pdf or .png. Needs the plots extra, and Chrome or Chromium."""
    format = check_choice("The file's ending", Path(path).suffix.lower()[1:], ("svg", "pdf", "png"))
    try:
        import kaleido
    except ImportError as error:
        raise InputError("Saving a figure needs kaleido: pip install 'mvcore[plots]'.") from error
    size = {"width": width, "height": height or figure.layout.height or 500}
    options = {"format": format, "scale": 2 if format == "png" else 1, **size}
    # Without MathJax, which kaleido would fetch from the internet.
    content = kaleido.calc_fig_sync(figure, opts=options, kopts={"mathjax": False})
    with replacing(path) as file:
        file.write(content)


def _with_frames(run: Run, data: Any = None) -> Run:
    """``fit_run`` records no frames, so the same fit is made once more with them."""
    if run.steps:
        return run
    if run not in _WITH_FRAMES or data is not None:
        source = run.data if data is None and run.spec.sample is None else data
        *_, again = iter_run(run.spec.replace(k=run.k), source)
        if not isinstance(again, Run) or again.samples.fingerprint != run.samples.fingerprint:
            raise InputError("This is not the data of the run.")
        _WITH_FRAMES[run] = again
    return _WITH_FRAMES[run]


def _searched(fitted: BanditClustering) -> BanditClustering:
    if not hasattr(fitted, "history_"):
        raise InputError("Give a BanditClustering that has been fitted.")
    return fitted


def _covariates(assessment: Assessment) -> Covariates:
    if assessment.covariates is None:
        raise InputError("This assessment has no covariates: mvcore.assess(model, data, table).")
    return assessment.covariates
