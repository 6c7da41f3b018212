"""A run as one HTML file, and its figures as an archive. Both work offline."""

import html
import io
import zipfile
from collections.abc import Iterator

import numpy as np
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from mvcore.assessment import Assessment, Covariates
from mvcore.data.catalogue import CATALOGUE
from mvcore.errors import InputError
from mvcore.numerics.arrays import label_codes
from mvcore.runs import Run, as_python, tables
from mvcore.runs.differences import settings_in_use
from mvcore.spec import SETTINGS
from mvui.figures import captions
from mvui.figures.covariates import associations_figure, covariate_figure, survival_figure
from mvui.figures.evidence import contributions_figure, space_figure, stability_figure
from mvui.figures.heatmap import heatmap_figure
from mvui.figures.markup import SCORE_NAMES, data_name, frame_table, score_text, setting_text, table
from mvui.figures.results import MOST_VIEWS, named_features, run_figures

_CONFIG = {
    "displaylogo": False,
    "responsive": True,
    "modeBarButtons": [["zoom2d", "pan2d", "resetScale2d", "toImage"]],
    "toImageButtonOptions": {"format": "svg"},
}
# With this policy the browser itself refuses any request that the page might make.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)
_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2330; background: white;
  max-width: 70rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
.pairs { display: grid; grid-template-columns: repeat(auto-fit, minmax(26rem, 1fr)); gap: 1rem 2rem;
  align-items: start; }
.pairs > * { min-width: 0; break-inside: avoid; }
table { border-collapse: collapse; width: 100%; margin-bottom: 1.2rem;
  font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .25rem .9rem .25rem 0;
  border-bottom: 1px solid #ddd; white-space: pre-line; overflow-wrap: break-word; }
.verdict { font-size: 1.15rem; padding: .7rem 1rem; border-left: 4px solid #2f86e0;
  background: #f1f4f8; }
.doubtful { border-color: #e69f00; background: #fdf3de; }
pre { background: #f1f4f8; padding: 1rem; white-space: pre-wrap; }
"""
_FEATURES_A_VIEW = 3
_LEAST_SURE = 15
_COVARIATES_DRAWN = 2


def html_report(
    run: Run,
    title: str | None = None,
    source: str | None = None,
    covariates: Covariates | None = None,
) -> str:
    """The whole report. ``source`` is the call that reads the data, as for ``as_python``."""
    heading = html.escape(f"Clusters of {title or data_name(run)}")
    body = "\n".join(_sections(run, source, covariates))
    return (
        f'<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f'<meta name="viewport" content="width=device-width"><title>{heading}</title>'
        f"<style>{_STYLE}</style><script>{get_plotlyjs()}</script></head>\n"
        f"<body><h1>{heading}</h1>\n{body}\n</body></html>\n"
    )


def figures_zip(run: Run) -> bytes:
    """Each figure as a page that can save it as SVG, and as JSON for ``plotly.io.read_json``."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("plotly.min.js", get_plotlyjs())
        for name, figure in run_figures(run).items():
            page = figure.to_html(include_plotlyjs="directory", config=_CONFIG)
            archive.writestr(f"{name}.html", page.encode(errors="replace"))
            archive.writestr(f"{name}.json", figure.to_json().encode(errors="replace"))
    return buffer.getvalue()


def _sections(run: Run, source: str | None, covariates: Covariates | None) -> Iterator[str]:
    observed = run.samples.observed
    credit = f" Data: {CATALOGUE[run.spec.sample].credit}." if run.spec.sample else ""
    yield _paragraph(
        f"mvcore's CPSPAN put {len(observed):,} samples with {observed.shape[1]} views into "
        f"{run.k} clusters. {(~observed.all(axis=1)).mean():.0%} of the samples lack a view, and "
        f"{(~observed).mean():.0%} of all their views are missing.{credit}"
    )
    if assessment := run.assessment:
        look = "verdict" if assessment.clustered and not assessment.cautions else "verdict doubtful"
        yield f'<p class="{look}">{html.escape(assessment.statement)}</p>'
    if run.k_doubt:
        yield _paragraph(run.k_doubt)
    scores = [(SCORE_NAMES.get(name, name), score_text(x)) for name, x in run.scores.items()]
    settings = [
        (SETTINGS[name].label, setting_text(name, x)) for name, x in settings_in_use(run).items()
    ]
    yield _pairs([table(("Score", "Value"), scores), table(("Setting", "Value"), settings)])
    yield "<h2>Clusters and views</h2>"
    yield _pairs([_cluster_table(run), _view_table(run)])
    if assessment and run.data is not None:
        # Thirty refits of the paper's recipe would take most of an hour.
        yield from _evidence(assessment, assessment.has_refits or run.spec.recipe != "paper")
    if covariates:
        yield from _covariates(covariates)
    yield "<h2>The training</h2>"
    yield _paragraph(
        "Training pulls clusters apart, even in noise, so these pictures are no evidence. "
        "Stars are prototypes, a shape a view; lines join matched ones. "
        "The camera button of a figure saves it as SVG."
    )
    yield _pairs([_embedded(figure, name) for name, figure in run_figures(run).items()])
    if assessment and run.data is not None:
        yield "<h2>What sets each cluster apart</h2>"
        yield _paragraph(captions.HEATMAP)
        yield _embedded(heatmap_figure(assessment, covariates), "heatmap")
        yield _paragraph("The cluster's mean minus the mean of the rest, in standard deviations.")
        yield _feature_table(run)
    yield "<h2>The least certain samples</h2>"
    doubtful = tables.clusters(run).nsmallest(_LEAST_SURE, "confidence").astype(object).fillna("")
    yield table(list(doubtful.columns), doubtful.itertuples(index=False))
    yield f"<h2>To repeat this run</h2><pre>{html.escape(as_python(run, source))}</pre>"


def _evidence(assessment: Assessment, with_refits: bool) -> Iterator[str]:
    yield "<h2>Are the clusters real?</h2>"
    yield _paragraph(captions.SPACE)
    yield _embedded(space_figure(assessment), "space")
    if not with_refits:
        return
    yield "<h2>Stability</h2>"
    try:
        stability = assessment.stability
    except InputError as error:
        yield _paragraph(str(error))
    else:
        yield _paragraph(f"{stability.statement} {captions.STABILITY}")
        yield _embedded(stability_figure(assessment), "stability")
        shakiest = stability.samples.nsmallest(_LEAST_SURE, "agreement")
        yield _pairs([frame_table(stability.clusters), frame_table(shakiest)])
    yield "<h2>Which views carry the clusters</h2>"
    yield _paragraph(captions.VIEWS)
    yield _embedded(contributions_figure(assessment), "views")


def _covariates(covariates: Covariates) -> Iterator[str]:
    yield "<h2>What the clusters go with</h2>"
    yield _paragraph(f"{covariates.statement} {captions.COVARIATES}")
    figures = {"associations": associations_figure(covariates)}
    if survival := covariates.survival:
        yield _paragraph(survival.statement)
        figures["survival"] = survival_figure(survival)
    for place, name in enumerate(covariates.tested[:_COVARIATES_DRAWN]):
        figures[f"covariate_{place}"] = covariate_figure(covariates, name)
    yield _pairs([_embedded(figure, name) for name, figure in figures.items()])
    if survival:
        yield frame_table(survival.clusters.rename(columns={"median": "median time"}))
    yield frame_table(covariates.associations)


def _cluster_table(run: Run) -> str:
    labels = run.samples.labels
    codes, classes = (None, []) if labels is None else label_codes(labels)
    rows = []
    for cluster in np.unique(run.model.labels_):
        members = run.model.labels_ == cluster
        row = [cluster, f"{members.sum():,}", f"{run.model.confidence_[members].mean():.2f}"]
        if codes is not None:
            counts = np.bincount(codes[members & (codes >= 0)], minlength=1)
            best = counts.argmax()
            row.append(
                f"{classes[best]} ({counts[best] / counts.sum():.0%})" if counts.any() else ""
            )
        rows.append(row)
    header = ("Cluster", "Samples", "Mean confidence", "Commonest label")
    return table(header[: len(rows[0])], rows)


def _view_table(run: Run) -> str:
    samples = run.samples
    columns = samples.view_names, samples.widths, samples.observed.T, run.model.view_weights_
    rows = [
        (name, f"{width:,}", f"{1 - seen.mean():.0%}", f"{weight:.2f}")
        for name, width, seen, weight in zip(*columns, strict=True)
    ]
    return table(("View", "Features", "Missing", "Weight"), rows)


def _feature_table(run: Run) -> str:
    features = named_features(run, tables.features(run, _FEATURES_A_VIEW))
    cells: dict[tuple[int, str], str] = {}
    for row in features.itertuples():
        line = f"{row.feature}:\N{NO-BREAK SPACE}{row.effect:+.1f}\n"
        cells[row.cluster, row.view] = cells.get((row.cluster, row.view), "") + line
    views = run.samples.view_names[:MOST_VIEWS]
    rows = [(c, *(cells.get((c, view), "") for view in views)) for c in range(run.k)]
    return table(("Cluster", *views), rows)


def _embedded(figure: go.Figure, name: str) -> str:
    return figure.to_html(
        full_html=False,
        include_plotlyjs=False,
        config=_CONFIG,
        default_height=figure.layout.height or 400,
        div_id=name,
    )


def _pairs(parts: list[str]) -> str:
    return f'<div class="pairs">{"".join(parts)}</div>'


def _paragraph(words: str) -> str:
    return f"<p>{html.escape(words)}</p>"
