"""What one call has found in its files so far."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mvcore.tables.limits import Budget
from mvcore.tables.options import Options
from mvcore.tables.table import Block, Table


class Variables(NamedTuple):
    """The arrays, lists and strings of a .mat or NumPy file."""

    file: str
    values: dict[str, Any]


type Part = Table | Block
type Raw = Part | Variables


@dataclass
class Outline:
    """The names that options can refer to. It is filled even if the reading is then refused."""

    views: list[str] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)  # of each table, as written
    features: dict[str, list[str]] = field(default_factory=dict)  # with samples in rows
    turned: set[str] = field(default_factory=set)  # tables with their samples in columns
    labels: list[str] = field(default_factory=list)  # variables, and columns of obs
    formats: set[str] = field(default_factory=set)
    n_folds: int | None = None  # None until the views are known


class Contents:
    def __init__(self, options: Options) -> None:
        self.options, self.budget, self.outline = options, Budget(options.limits), Outline()
        self.role = "views"  # what the file being read was given as
        self.parts: list[Part] = []
        self.label_files: list[str] = []  # the parts that were given as the labels
        self.notes: list[str] = []  # all that was left out or given a role unasked

    def wants(self, name: str) -> bool:
        """Record that a view of this name exists, and say if the ``views`` option leaves it in."""
        if self.role == "views":
            self.outline.views.append(name)
        return not self.chosen or name in self.chosen

    @property
    def chosen(self) -> list[str]:
        views = self.options.views
        return list(views) if self.role == "views" and isinstance(views, list | tuple) else []
