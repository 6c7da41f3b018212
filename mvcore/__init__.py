"""Clustering of multi-view data in which some samples lack some views."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mvcore.errors import InputError

if TYPE_CHECKING:
    from mvcore.assessment import assess
    from mvcore.bandit import BanditClustering
    from mvcore.cpspan.estimator import CPSPAN
    from mvcore.data import MultiViewData
    from mvcore.data.catalogue import load_sample
    from mvcore.data.hiding import hide_views
    from mvcore.io import load
    from mvcore.sweeps import sweep

# Imported on first use, so that `import mvcore` and `mvcore --help` stay quick.
_HOMES = {
    "BanditClustering": "mvcore.bandit",
    "CPSPAN": "mvcore.cpspan.estimator",
    "MultiViewData": "mvcore.data",
    "assess": "mvcore.assessment",
    "hide_views": "mvcore.data.hiding",
    "load": "mvcore.io",
    "load_sample": "mvcore.data.catalogue",
    "sweep": "mvcore.sweeps",
}

__all__ = [
    "CPSPAN",
    "BanditClustering",
    "InputError",
    "MultiViewData",
    "assess",
    "hide_views",
    "load",
    "load_sample",
    "sweep",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mvcore' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
