"""Match new samples to the views that a model was fitted on: by name and columns, or not at all."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mvcore.errors import InputError, name_some
from mvcore.tables import roles
from mvcore.tables.matrix_sides import transposed
from mvcore.tables.table import Block

type Fitted = tuple[Sequence[str], Sequence[Sequence[str] | None], Sequence[int]]

_PLACEHOLDER = re.compile(r"view_\d+")  # the name of a view that was given none


def known_columns(features: Sequence[str] | None) -> set[str]:
    """The features, and the columns behind those of the form ``column=value``."""
    return {*(features or []), *(name.partition("=")[0] for name in features or [])}


def homes(blocks: list[Block], like: Fitted) -> list[list[int]]:
    """The fitted views that each block holds: one, or several if it is a wide table."""
    (names, features, widths), given = like, [block.name for block in blocks]
    columns = list(map(known_columns, features))
    found = [_by_name(block.name, names) or _by_columns(block, columns) for block in blocks]
    for block, own in zip(blocks, found, strict=True):
        free = [v for v in range(len(names)) if not any(v in taken for taken in found)]
        sides = [block.matrix.shape[1], *([] if block.features else [block.n_rows])]
        guesses = [[v for v in free if names[v] == block.name]]
        guesses += [[v for v in free if widths[v] == side] for side in sides]
        own += [] if own or len(guess := next(filter(None, guesses), [])) != 1 else guess
    twice = roles.repeated(names[v] for taken in found for v in taken)
    if all(found) and not twice:
        return found
    # Order says nothing once both sides have names, and those do not agree.
    unnamed = all(map(_PLACEHOLDER.fullmatch, names)) or all(map(_PLACEHOLDER.fullmatch, given))
    if unnamed and len(blocks) == len(names):
        return [[b] for b in range(len(blocks))]
    if twice:
        raise InputError(f"Two tables hold the view {name_some(twice)}.")
    lost, choices = given[found.index([])], name_some(names, 20)
    raise InputError(f"Cannot tell which fitted view {lost!r} is. Name it after one of {choices}.")


def as_fitted(blocks: list[Block], like: Fitted, notes: list[str]) -> list[Block]:
    """A block for each fitted view. One that no table holds is all NaN."""
    (names, features, widths), found = like, {}
    if not blocks:
        raise InputError("The files hold no view.")
    blocks = [_in_fitted_words(b, [n for own in features for n in own or []]) for b in blocks]
    for block, places in zip(blocks, homes(blocks, like), strict=True):
        for v in places:
            turn = block.ids is block.features is None and block.matrix.shape[1] != widths[v]
            found[v] = transposed(block) if turn and block.n_rows == widths[v] else block
            if len(places) > 1:
                known = known_columns(features[v])
                own = [not known.isdisjoint(known_columns([n])) for n in block.features or []]
                found[v] = block.with_features(np.flatnonzero(own))
    some = next(iter(found.values()))
    for v in (v for v in range(len(names)) if v not in found):
        notes.append(f"No file holds the view {names[v]!r}.")
        nothing = np.broadcast_to(np.float32(np.nan), (some.n_rows, widths[v]))
        found[v] = Block("", nothing, some.ids, list(features[v] or []) or None, blank=some.blank)
    return [replace(found[v], name=name) for v, name in enumerate(names)]


def _by_name(name: str, names: Sequence[str]) -> list[int]:
    """``RNA`` and ``new_rna`` are the view ``rna``."""
    own, theirs = roles.words(name), list(map(roles.words, names))
    found = [v for v, other in enumerate(names) if other == name]
    found = found or [v for v, other in enumerate(theirs) if other == own]
    found = found or [v for v, other in enumerate(theirs) if f" {other} " in f" {own} "]
    return found if len(found) == 1 and not _PLACEHOLDER.fullmatch(name) else []


def _by_columns(block: Block, columns: list[set[str]]) -> list[int]:
    own = known_columns(block.features)
    shared = [own & known for known in columns]
    found = [v for v, common in enumerate(shared) if common]
    if sum(map(len, shared)) == len(set().union(*shared)):
        return found
    fit = [len(common) / len(own | known) for common, known in zip(shared, columns, strict=True)]
    return [fit.index(max(fit))] if fit.count(max(fit)) == 1 else []


def _in_fitted_words(block: Block, fitted: list[str]) -> Block:
    """``Sex=MALE`` is no new category, and an empty column stands for each of its categories."""

    def key(name: str) -> tuple[str, str]:
        column, _, value = name.partition("=")
        return column.casefold(), roles.spelling_key(value)

    known, values = known_columns(fitted), dict[str, list[str]]()
    spelling = {key(name): name for name in sorted(known)}
    for name in dict.fromkeys(name for name in fitted if "=" in name):
        values.setdefault(name.partition("=")[0], []).append(name)
    names = [n if n in known else spelling.get(key(n), n) for n in block.features or []]
    pairs = [(c, new) for c, name in enumerate(names) for new in values.get(name, [name])]
    widened = block.with_features(np.array([c for c, _ in pairs])) if pairs else block
    return replace(widened, features=[name for _, name in pairs] or None)
