"""Tables of text as Markdown, LaTeX or CSV, in which users' names stay text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mvcore.runs.tables import to_csv

FORMATS = {"markdown": ".md", "latex": ".tex", "csv": ".csv"}

_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"${mark}$" for mark in "<>|"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "±": r"$\pm$",
    "−": "$-$",
    "[": "{[}",  # After a line break, LaTeX would take these two for its options.
    "*": "{*}",
}


class Bold(str):
    """An entry that is the best of its column."""


@dataclass(frozen=True)
class TextTable:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def typeset(tables: Sequence[TextTable], format: str) -> str:
    return "\n".join(map({"markdown": _markdown, "latex": _latex, "csv": _csv}[format], tables))


def _markdown(table: TextTable) -> str:
    def escaped(text: str) -> str:
        words = re.sub(
            r"[\\`*\[\]<>|$~]|\b_|_\b|(?<=\w):(?=//)", r"\\\g<0>", " ".join(text.split())
        )
        return f"**{words}**" if isinstance(text, Bold) else words

    header, *rows = (" | ".join(map(escaped, row)) for row in (table.header, *table.rows))
    rule = " | ".join(["---", *["---:"] * (len(table.header) - 1)])
    return f"{escaped(table.caption)}\n\n" + "".join(
        f"| {row} |\n" for row in (header, rule, *rows)
    )


def _latex(table: TextTable) -> str:
    def escaped(text: str) -> str:
        words = " ".join(text.split()).translate(str.maketrans(_LATEX))
        return rf"\textbf{{{words}}}" if isinstance(text, Bold) else words

    header, *rows = (" & ".join(map(escaped, row)) + r" \\" for row in (table.header, *table.rows))
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{escaped(table.caption)}}}",
        rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
        *(r"\hline", header, r"\hline", *rows, r"\hline"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _csv(table: TextTable) -> str:
    rows = [[table.caption], list(table.header), *map(list, table.rows)]
    return to_csv(pd.DataFrame(rows)).decode().partition("\n")[2]
