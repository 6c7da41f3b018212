"""Read new samples for a fitted model. Whole views may be absent, and one row is enough."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mvcore.errors import InputError, name_some
from mvcore.io.assemble import assemble
from mvcore.io.loading import gather
from mvcore.io.masks import read_mask
from mvcore.io.matrix_sides import transposed
from mvcore.io.options import Options
from mvcore.io.report import Reading
from mvcore.tables.block import Block
from mvcore.tables.roles import spelling_key

Fitted = tuple[Sequence[str], Sequence[Sequence[str] | None], Sequence[int]]


def read_new(*files: Any, like: Fitted, **options: Any) -> Reading:
    """Read files as the views of fitted data. ``like`` is its view names, feature names and widths.

    A table is matched to a view by its name, else by its columns, else by its width.
    """
    names, features, widths = like
    columns = [_columns(known or []) for known in features]
    blocks, labels, contents = gather(files, Options.checked(options), set().union(*columns))
    found: dict[int, Block] = {}
    for b, block in enumerate(blocks):
        block = _respelled(block, set().union(*columns))
        block = _with_unknown_categories(block, features)
        homes = _homes(block, like, columns, b if len(blocks) == len(names) else None)
        for v in homes:
            if v in found:
                raise InputError(f"Two tables hold the view {names[v]!r}; one is {block.name!r}.")
            found[v] = replace(_fitted(block, columns[v], widths[v], len(homes) > 1), name=names[v])
    if not found:
        raise InputError("The files hold no view.")
    some = next(iter(found.values()))
    views = [
        found.get(v) or _absent(some, name, features[v], widths[v]) for v, name in enumerate(names)
    ]
    if absent := [name for v, name in enumerate(names) if v not in found]:
        contents.notes.append(f"No file holds the view {name_some(absent)}.")
    reading = assemble(views, labels, read_mask(contents, views), contents, linked=False)
    return replace(reading, unmatched={})


def _columns(features: Sequence[str]) -> set[str]:
    """The features, and the columns behind those of the form ``column=value``."""
    return {*features, *(name.partition("=")[0] for name in features)}


def _respelled(block: Block, known: set[str]) -> Block:
    """Names in the fitted spelling: ``Sex=MALE`` must not pass for a category never seen."""

    def key(name: str) -> tuple[str, str]:
        column, _, value = name.partition("=")
        return column.casefold(), spelling_key(value)

    spelling = {key(name): name for name in sorted(known)}
    features, sources = (
        names and [name if name in known else spelling.get(key(name), name) for name in names]
        for names in (block.features, block.sources)
    )
    return replace(block, features=features, sources=sources)


def _with_unknown_categories(block: Block, fitted: Sequence[Sequence[str] | None]) -> Block:
    """A column of categories that is empty in all new samples stands for each of its values."""
    values: dict[str, dict[str, None]] = {}
    for name in (name for names in fitted for name in names or [] if "=" in name):
        values.setdefault(name.partition("=")[0], {})[name] = None
    if values.keys().isdisjoint(block.features or []):
        return block
    pairs = [
        (c, new) for c, name in enumerate(block.features or []) for new in values.get(name, [name])
    ]
    widened = block.with_features(np.array([c for c, _ in pairs]))
    return replace(widened, features=[name for _, name in pairs])


def _homes(block: Block, like: Fitted, columns: list[set[str]], place: int | None) -> list[int]:
    """The fitted views that a table holds: one, or several if it is a wide table."""
    names, _, widths = like
    if block.name in names:
        return [list(names).index(block.name)]
    own = set(block.sources or block.features or [])
    shared = [own & known for known in columns]
    if homes := [v for v, common in enumerate(shared) if common]:
        if sum(map(len, shared)) == len(set().union(*shared)):
            return homes
        fit = [
            len(common) / len(own | known) for common, known in zip(shared, columns, strict=True)
        ]
        homes = [v for v in homes if fit[v] == max(fit)]
    else:
        homes = [v for v, width in enumerate(widths) if width == block.matrix.shape[1]]
        homes = homes or [
            v for v, w in enumerate(widths) if w == block.n_rows and not block.features
        ]
    if len(homes) == 1:
        return homes
    if place in homes and not any(shared):
        return [place]
    raise InputError(
        f"Cannot tell which fitted view {block.name!r} is. Name the file after one of "
        f"{name_some(names, 20)}."
    )


def _fitted(block: Block, columns: set[str], width: int, wide: bool) -> Block:
    if wide:
        sources = block.sources or block.features or []
        return block.with_features(np.flatnonzero([name in columns for name in sources]))
    if block.ids is None and not block.features and block.matrix.shape[1] != width == block.n_rows:
        return transposed(block)
    return block


def _absent(some: Block, name: str, features: Sequence[str] | None, width: int) -> Block:
    nothing = np.broadcast_to(np.float32(np.nan), (some.n_rows, width))
    return Block(name, nothing, some.ids, list(features) if features else None, blank=some.blank)
