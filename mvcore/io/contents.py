"""What readers find in files, before any of it is joined."""

from dataclasses import dataclass, field

import numpy as np

from mvcore.io.limits import Budget
from mvcore.io.options import Options
from mvcore.tables.block import Block
from mvcore.tables.table import Table


@dataclass
class Contents:
    """Each reader adds to this. ``role`` says what the files were given as."""

    options: Options
    budget: Budget
    role: str = "views"  # or "labels", "mask"
    parts: list[Table | Block] = field(default_factory=list)
    labels: list[Block] = field(default_factory=list)
    masks: list[np.ndarray | Table] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    on_offer: list[str] = field(default_factory=list)  # every name that views= could pick
    either_way: set[str] = field(default_factory=set)  # matrices with no customary orientation

    def wants(self, name: str) -> bool:
        """Record that a view of this name exists, and say if the ``views`` option leaves it in."""
        self.on_offer.append(name)
        return not self.chosen or name in self.chosen

    @property
    def chosen(self) -> list[str]:
        views = self.options.views
        return list(views) if self.role == "views" and isinstance(views, list | tuple) else []
