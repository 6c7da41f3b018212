"""Reading users' files. docs/data.md has the formats, rules, options and limits."""

from mvcore.io.companions import read_covariates, read_folds
from mvcore.io.limits import Limits
from mvcore.io.loading import load, read, survey
from mvcore.io.new_samples import read_new
from mvcore.io.options import load_call, parse_views
from mvcore.io.report import Reading
from mvcore.io.sources import Upload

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
