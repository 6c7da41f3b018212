"""What a name says of the column, table or variable that bears it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_LONGEST_NAME = 200
_SAMPLE = "sample|patient|subject|participant|specimen|individual|barcode|obs|observation"
_SAMPLES = rf"({_SAMPLE})s?( ?(ids?|names?|no|number|code|key|barcode))?|ids?"
_IDS = rf"{_SAMPLES}|(.* )?(id|uuid|identifier)|names?|key|row ?names?"


@lru_cache(maxsize=2**12)
def words(name: str) -> str:
    """``SampleID``, ``sample_id`` and ``Sample Id`` all give ``sample id``."""
    return _WORD_BREAK.sub(" ", name[:_LONGEST_NAME]).strip().casefold()


def named(pattern: str) -> Callable[[str], bool]:
    """A test of whether a name's words are of this pattern."""
    compiled = re.compile(pattern)
    return lambda name: bool(compiled.fullmatch(words(name)))


names_samples = named(_SAMPLES)
names_ids = named(_IDS)
is_unnamed = named(r"|unnamed 0( 1)?|(index )?level 0|(null dask )?index")
_FEATURES = (
    r"(gene|feature|probe|protein|variable|metabolite|term|otu|taxon|hugo|ensembl)s?"
    r"( ?(ids?|names?|symbols?))?|symbol|id ref"
)
names_features = named(_FEATURES)
_LABELS = (
    r"((true|class|cluster|gt) ?)?labels?|class(es|id| id| name)?|(ground ?)?truth|targets?"
    r"|y( true)?|gt|gnd|subtype|cell ?type|diagnosis|cluster|species|outcome"
)
names_labels = named(_LABELS)
names_label_table = named(rf"{_LABELS}|(.* )?labels?( .*)?|y (tr|te|train|test)")
names_annotation = named(
    rf"{_FEATURES}|{_IDS}|chr(om(osome)?)?|start|end|stop|strand|(gene )?length|position"
    "|description|taxonomy"
)
names_mask = named(r"(.* )?masks?|observed")
names_remarks = named(r"remarks?|notes?|comments?|description")
names_notes = named(r"read ?me|notes?|about|info|legend|contents|description|(data )?dictionary")


def spelling_key(text: str) -> str:
    """What ``Basal``, ``basal`` and ``Basal.`` share. Codes such as ``Aa`` keep their case."""
    text = " ".join(unicodedata.normalize("NFKC", text).split())
    word = text.casefold().removesuffix(".")
    return word if len(word) > 3 or word in ("yes", "no") else text


def natural_order(name: str) -> str:
    """A sort key that puts X2 before X10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name)


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def matching(columns: list[str], patterns: Iterable[str]) -> dict[str, list[int]]:
    """The places of each pattern: a name, a range ``first..last``, or a name with ``*``."""

    def find(pattern: str) -> list[int]:
        first, _, last = pattern.partition("..")
        if pattern not in places and first in places and last in places:
            return list(range(places[first][0], places[last][-1] + 1))
        return places.get(pattern) or [c for c, n in enumerate(columns) if fnmatchcase(n, pattern)]

    places: dict[str, list[int]] = {}
    for c, column in enumerate(columns):
        places.setdefault(column, []).append(c)
    return {pattern: find(pattern) for pattern in patterns}


def are_classes(n_values: int, n_rows: int) -> bool:
    """A column of values that hardly repeat is a measurement, whatever its name."""
    return n_values <= max(5, n_rows / 2)
