"""A run as one HTML file, and its figures as an archive. Both work offline."""

import html
import io
import zipfile
from collections.abc import Iterator

import numpy as np
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from mvcore.data.catalogue import CATALOGUE
from mvcore.numerics.arrays import label_codes
from mvcore.runs import Run, as_python, tables
from mvcore.runs.differences import settings_in_use
from mvcore.spec import SETTINGS
from mvui.figures.markup import SCORE_NAMES, data_name, score_text, setting_text, table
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
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .25rem .9rem .25rem 0;
  border-bottom: 1px solid #ddd; white-space: pre-line; overflow-wrap: break-word; }
pre { background: #f1f4f8; padding: 1rem; white-space: pre-wrap; }
"""
_FEATURES_A_VIEW = 3
_LEAST_SURE = 15


def html_report(run: Run, title: str | None = None, source: str | None = None) -> str:
    """The whole report. ``source`` is the call that reads the data, as for ``as_python``."""
    heading = html.escape(f"Clusters of {title or data_name(run)}")
    body = "\n".join(_sections(run, source))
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


def _sections(run: Run, source: str | None) -> Iterator[str]:
    observed = run.samples.observed
    credit = f" Data: {CATALOGUE[run.spec.sample].credit}." if run.spec.sample else ""
    yield _paragraph(
        f"mvcore's CPSPAN put {len(observed):,} samples with {observed.shape[1]} views into "
        f"{run.k} clusters. {(~observed.all(axis=1)).mean():.0%} of the samples lack a view, and "
        f"{(~observed).mean():.0%} of all their views are missing.{credit}"
    )
    if run.k_doubt:
        yield _paragraph(run.k_doubt)
    scores = [(SCORE_NAMES.get(name, name), score_text(x)) for name, x in run.scores.items()]
    settings = [
        (SETTINGS[name].label, setting_text(name, x)) for name, x in settings_in_use(run).items()
    ]
    yield _pairs([table(("Score", "Value"), scores), table(("Setting", "Value"), settings)])
    yield "<h2>Clusters and views</h2>"
    yield _pairs([_cluster_table(run), _view_table(run)])
    yield "<h2>Figures</h2>"
    yield _paragraph(
        "Stars are prototypes, a shape a view; lines join matched ones. "
        "The camera button of a figure saves it as SVG."
    )
    yield _pairs([_embedded(figure, name) for name, figure in run_figures(run).items()])
    if run.data is not None:
        yield "<h2>What sets each cluster apart</h2>"
        yield _paragraph("The cluster's mean minus the mean of the rest, in standard deviations.")
        yield _feature_table(run)
    yield "<h2>The least certain samples</h2>"
    doubtful = tables.clusters(run).nsmallest(_LEAST_SURE, "confidence").astype(object).fillna("")
    yield table(list(doubtful.columns), doubtful.itertuples(index=False))
    yield f"<h2>To repeat this run</h2><pre>{html.escape(as_python(run, source))}</pre>"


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
        full_html=False, include_plotlyjs=False, config=_CONFIG, default_height=400, div_id=name
    )


def _pairs(parts: list[str]) -> str:
    return f'<div class="pairs">{"".join(parts)}</div>'


def _paragraph(words: str) -> str:
    return f"<p>{html.escape(words)}</p>"
