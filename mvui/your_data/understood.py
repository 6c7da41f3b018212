"""What was understood of the files. All names are users' text, and are escaped."""

import html
from collections.abc import Sequence
from typing import Any

import streamlit as st

from mvcore.errors import name_some
from mvcore.io import Reading
from mvcore.numerics.arrays import label_codes
from mvui.figures.markup import table
from mvui.figures.overlap import overlap_figure
from mvui.shell import state, text
from mvui.shell.charts import chart
from mvui.your_data.words import choice, in_page_words

_SHOWN_SAMPLES, _SHOWN_VIEWS, _SHOWN_CHARACTERS = 4, 3, 300

_STYLE = """<style>
.mv-table { margin-bottom: 0.6rem; font-size: 0.93rem; }
.mv-table table { border-collapse: collapse; width: 100%; }
.mv-table th, .mv-table td { padding: 0.25rem 0.9rem 0.25rem 0; text-align: left;
  border-bottom: 1px solid rgb(128 128 128 / 30%); vertical-align: top; overflow-wrap: anywhere;
  min-width: 5.5rem; }
.mv-table th { overflow-wrap: break-word; }
</style>"""

_WELCOME = (
    ("CSV, TSV, Parquet, GCT, GEO", "A file a view, joined by sample ID. A sample may lack any."),
    ("Excel", "A sheet a view. A sheet or file named labels holds the labels."),
    ("One wide table", "Columns such as rna_TP53 and protein_AKT, or assigned by you."),
    ("MATLAB, NumPy", "A cell of views or a variable a view, with labels and an optional mask."),
    ("One long table", "Columns sample, feature, value and view."),
    ("MuData, AnnData", "A modality, or an .h5ad file, a view."),
    (".zip, .gz", "Any of these, packed."),
)


def welcome() -> None:
    _table(("Format", "Layout"), _WELCOME)
    st.caption(
        "Labels are optional, and are used only for scores and colours. "
        "Files stay in this server's memory, for your visit alone."
    )


def show(reading: Reading) -> None:
    data = reading.data
    left, right = st.columns([3, 2], gap="medium")
    with left:
        _table(("View", "Samples", "Features", "Sample IDs", "Samples in"), _view_rows(reading))
        if dropped := _dropped_rows(reading):
            _table(("Column", "In", "Read as"), dropped)
        if reading.unmatched:
            rows = [(t, f"{len(ids):,}", name_some(ids)) for t, ids in reading.unmatched.items()]
            _table(("IDs found only in", "Count", "Such as"), rows)
        notes = [*reading.notes, *(note for own in data.notes.values() for note in own)]
        if notes:
            _table(("Also assumed",), [(in_page_words(note),) for note in notes])
        _table(*_first_samples(reading))
    with right:
        chart(overlap_figure(reading.overlap, data.view_names), key="overlap", height=300)


def headline(reading: Reading) -> None:
    data = reading.data
    st.html(
        f"<b>{data.n_samples:,} samples in {data.n_views} views</b>, "
        f"{data.missing_rate:.0%} incomplete. {html.escape(reading.describe_labels())}"
    )


def remarks(corrections: dict[str, Any], applied: dict[str, Any], reading: Reading) -> None:
    """Where k will come from, and the corrections that name something the files lack."""
    k = state.k_for(reading.data)
    st.caption(
        f"Training starts with k = {k}, the number of classes. The fit never sees the labels."
        if k
        else "Training starts with a search for the number of clusters."
    )
    if idle := [choice(o, value) for o, value in corrections.items() if applied.get(o) != value]:
        text.note(f"Partly or wholly unused, for naming what these files lack: {'; '.join(idle)}.")


def _view_rows(reading: Reading) -> list[Sequence[str]]:
    data = reading.data
    unnamed = "column names" if reading.by_id else "none: by position"
    return [
        (
            view.name,
            f"{seen.sum():,}",
            f"{matrix.shape[1]:,}",
            view.id_column or (unnamed if view.transposed or not reading.by_id else "in the file"),
            "columns" if view.transposed else "rows",
        )
        for view, matrix, seen in zip(reading.views, data.views, data.observed.T, strict=True)
    ]


def _first_samples(reading: Reading) -> tuple[list[str], list[Sequence[str]]]:
    """A few real values, in which a wrong decimal mark or header shows at once."""
    data = reading.data.subset(slice(_SHOWN_SAMPLES))
    columns = {"First samples": list(data.sample_ids)}
    if data.labels is not None:
        codes, classes = label_codes(data.labels)
        columns["Label"] = [classes[code] if code >= 0 else "unknown" for code in codes]
    for v, view in enumerate(data.views[:_SHOWN_VIEWS]):
        feature = (data.feature_names[v] or ["first feature"])[0]
        columns[f"{data.view_names[v]}: {feature}"] = [
            f"{view[r, 0]:.6g}" if seen else "missing" for r, seen in enumerate(data.observed[:, v])
        ]
    return list(columns), list(zip(*columns.values(), strict=True))


def _dropped_rows(reading: Reading) -> list[Sequence[str]]:
    groups: dict[tuple[str, str], list[str]] = {}
    for view in reading.views:
        for column, why in view.dropped.items():
            groups.setdefault((view.name, f"no feature: {why}"), []).append(column)
        if view.categorical:
            groups[view.name, "categories: a 0/1 feature for each value"] = view.categorical
    return [(name_some(columns), view, why) for (view, why), columns in groups.items()]


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """st.table would render the cells as Markdown."""

    def cut(cells: Sequence[str]) -> list[str]:
        return [cell[:_SHOWN_CHARACTERS] for cell in cells]

    st.html(f'{_STYLE}<div class="mv-table">{table(cut(header), map(cut, rows))}</div>')
