"""Users' files to raw tables, and the calls that read them. docs/data.md has the rules."""

from mvcore.io.companions import read_covariates, read_folds
from mvcore.io.loading import load, read, read_new, survey
from mvcore.io.reading import Reading
from mvcore.io.sources import Upload
from mvcore.tables.options import Limits, load_call, parse_views

__all__ = [
    "Limits",
    "Reading",
    "Upload",
    "load",
    "load_call",
    "parse_views",
    "read",
    "read_covariates",
    "read_folds",
    "read_new",
    "survey",
]
