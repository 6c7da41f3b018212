"""Tell views, labels, masks and IDs apart among the variables of a .mat or .npz file."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from scipy import sparse

from mvcore.errors import InputError, name_some
from mvcore.tables import roles
from mvcore.tables.contents import Contents, Variables
from mvcore.tables.matrix_sides import transposed
from mvcore.tables.table import Block, cell_text, text_array


def _word(name: str) -> str:
    """A struct's fields are called ``struct.field``."""
    return name.rpartition(".")[2]


def _named(pattern: str) -> Callable[[str], bool]:
    test = roles.named(pattern)
    return lambda name: test(_word(name))


_names_cell = _named(r"xs?|data|fea|features?|views?")
_is_numbered = _named(r"(x|v|view|fea|data) ?\d+")
_names_folds = _named(r"observed|masks?|(ind )?folds?")
_is_bookkeeping = _named(r"(observed|masks?|(ind )?folds?|missing|index|indices)( .*)?")
_names_view_names = _named(r"view ?(names?|meaning)")


def blocks_of(found: Variables, contents: Contents) -> list[Block]:
    """What the file holds in the role that it was given for."""
    (file, variables), options, notes = found, contents.options, contents.notes
    if contents.role == "mask" or (variables and all(map(_names_folds, variables))):
        return _masks(variables, file)
    labels = _named_labels(variables, file, options.label_column)
    rest = {name: value for name, value in variables.items() if name not in labels}
    views, used = _views(rest, labels, file, contents) if contents.role == "views" else ({}, [])
    vectors = {k: _vector(v) for k, v in rest.items() if not (k in views or _is_bookkeeping(k))}
    classes = {k: v for k, v in vectors.items() if v is not None and _are_classes(v, views)}
    contents.outline.labels += [*labels, *classes]
    if not labels and options.label_column is None and len(classes) == 1:
        labels = classes
        notes += [f"Used {name!r} of {file!r} as the labels." for name in labels if views]
    if not views and not labels and not contents.chosen:
        raise InputError(f"Found no {contents.role} in {file!r}: {name_some([*variables])}.")
    wanted = rest.items() if views and options.mask is None else ()
    masks = {k: v for k, v in wanted if _is_mask(k, v, list(views.values()), options.fold)}
    notes += [f"Used {name!r} of {file!r} as the mask." for name in masks]
    named = [k for k, v in vectors.items() if v is not None and roles.names_samples(_word(k))][:1]
    used += [*list(labels)[:1], *masks, *named, options.label_column]
    unused = [name for name in variables if name not in used and not _names_view_names(name)]
    if unused and views and not contents.chosen:
        notes.append(f"Not used from {file!r}: {name_some(unused, 10)}.")
    blocks = [Block(name, matrix, either_way=_is_matlab(file)) for name, matrix in views.items()]
    blocks += [Block(file, v[:, None], None, [name], "labels") for name, v in labels.items()]
    for ids in (text_array(v) for k, v in vectors.items() if k in named and v is not None):
        blocks = [transposed(b) if b.n_rows != len(ids) in b.matrix.shape else b for b in blocks]
        blocks = [replace(b, ids=ids) if b.n_rows == len(ids) else b for b in blocks]
    return blocks + (_masks(masks, file) if masks else [])


def _is_matlab(file: str) -> bool:
    return file.lower().endswith(".mat")


def _is_numeric(value: Any) -> bool:
    return (isinstance(value, np.ndarray) or sparse.issparse(value)) and value.dtype.kind in "biufc"


def _is_matrix(value: Any) -> bool:
    return _is_numeric(value) and value.ndim == 2 and min(value.shape) > 1


def _is_view_cell(value: Any) -> bool:
    cell = value if isinstance(value, list) else []
    return any(map(_is_matrix, cell)) and all(_is_numeric(x) and x.ndim == 2 for x in cell)


def _vector(value: Any) -> np.ndarray | None:
    """A row, a column or a cell of single values, as a flat array."""
    if isinstance(value, list):
        if not all(not isinstance(v, list | dict) and np.size(v) <= 1 for v in value):
            return None
        items = [v.item() if isinstance(v, np.ndarray) and v.size else v for v in value]
        texts = [cell_text(v) if isinstance(v, str | int | float) else "" for v in items]
        return np.array([text or None for text in texts], dtype=object)
    if sparse.issparse(value) and min(value.shape) == 1:
        value = value.toarray()
    if not isinstance(value, np.ndarray) or value.size not in value.shape:
        return None
    if value.dtype.kind == "U":
        return _vector(value.ravel().tolist())
    return value.ravel() if value.dtype.kind in "biuf" else None


def _as_labels(value: Any, name: str, file: str) -> np.ndarray | None:
    """A vector, a cell of copies of one, or a matrix with a column a class."""
    if (vector := _vector(value)) is not None:
        return vector if len(vector) > 1 else None
    if isinstance(value, list):
        copies = [copy for item in value if (copy := _vector(item)) is not None]
        if len(copies) < len(value):
            return None
        if len({tuple(map(cell_text, copy)) for copy in copies}) > 1:
            raise InputError(
                f"{name!r} in {file!r} has different labels for different views, so their rows may "
                "be different samples. If they are the same samples, use label_column=False."
            )
        return copies[0]
    if isinstance(value, np.ndarray) and _is_matrix(value) and np.isin(value, (0, 1)).all():
        tall = value if len(value) >= value.shape[1] else value.T
        if (tall.sum(axis=1) == 1).all():
            return tall.argmax(axis=1)
    return None


def _named_labels(variables: dict[str, Any], file: str, asked: object) -> dict[str, np.ndarray]:
    named = [name for name in variables if name == asked or roles.names_labels(_word(name))]
    named = [name for name in named if not (asked is False and isinstance(variables[name], list))]
    found = {k: v for k in named if (v := _as_labels(variables[k], k, file)) is not None}
    # A list of class names is shorter than the labels themselves.
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def _are_classes(vector: np.ndarray, views: dict[str, Any]) -> bool:
    """Can it be labels, whatever its name: a value a sample, with repeats?"""
    fits = all(len(vector) in view.shape for view in views.values())
    return fits and 1 < len(set(vector.tolist())) <= len(vector) / 2


def _views(
    variables: dict[str, Any], labels: dict[str, Any], file: str, contents: Contents
) -> tuple[dict[str, Any], list[Any]]:
    """The views by name, and the variables that they come from."""
    usable = {k: v for k, v in variables.items() if not _is_bookkeeping(k)}
    cells = {k: _cell_views(k, v, variables) for k, v in usable.items() if _is_view_cell(v)}
    numeric = {k: v for k, v in usable.items() if _is_numeric(v) and v.ndim in (1, 2)}
    # A single feature or a single sample is a view if its name, or nothing else, says so.
    matrices = {
        name: value.reshape(-1, 1) if value.ndim == 1 else value
        for name, value in sorted(numeric.items(), key=lambda item: roles.natural_order(item[0]))
        if _is_matrix(value) or _is_numbered(name) or (len(usable) == 1 and value.ndim == 2)
    }
    sources = list(matrices)
    if len(matrices) == 1 and not cells and not _is_numbered(*matrices):
        matrices = {PurePosixPath(file).stem: next(iter(matrices.values()))}
    every = {name: view for views in cells.values() for name, view in views.items()} | matrices
    contents.outline.views += [*cells, *every]
    if contents.chosen:
        groups = {name: {name: view} for name, view in every.items()} | cells
        return {k: view for name in contents.chosen for k, view in groups.get(name, {}).items()}, []
    if len(usual := list(filter(_names_cell, cells)) or list(cells)) > 1:
        choices = " or ".join(f"views={[name]}" for name in usual[:5])
        raise InputError(f"{file!r} has several cells of views. Pick one, as in {choices}.")
    if cells:
        return cells[usual[0]], usual
    # X1, X2, ... if there are such; else every matrix that has a side as long as the labels.
    numbered = {k: v for k, v in matrices.items() if _is_numbered(k)}
    lengths = [len(values) for values in labels.values()][:1]
    fitting = {k: v for k, v in matrices.items() if all(n in v.shape for n in lengths)}
    views = numbered if len(numbered) > 1 else fitting or matrices
    return views, list(views) if len(sources) > 1 else sources


def _cell_views(name: str, cell: list[Any], variables: dict[str, Any]) -> dict[str, Any]:
    vector = next((_vector(v) for k, v in variables.items() if _names_view_names(k)), None)
    names = [] if vector is None else list(map(cell_text, vector))
    if not len(set(names) - {""}) == len(names) == len(cell):
        names = [f"{name}{v + 1}" for v in range(len(cell))]
    return dict(zip(names, cell, strict=True))


def _is_mask(name: str, value: Any, views: list[Any], fold: int | None) -> bool:
    """By its name, or because it has 0 just where the views have been filled with zeros."""
    if _names_folds(name) and (fold is not None or "fold" not in name.lower()):
        return True
    if not (_is_bookkeeping(name) and isinstance(value, np.ndarray) and _is_matrix(value)):
        return False
    mask = value if value.shape[1] == len(views) else value.T
    if mask.shape[1] != len(views) or mask.all() or not all(len(mask) in x.shape for x in views):
        return False
    sums = [np.ravel(abs(x).sum(axis=int(x.shape[0] == len(mask)))) for x in views]
    return bool(np.isin(mask, (0, 1)).all() and not np.column_stack(sums)[mask == 0].any())


def _masks(variables: dict[str, Any], file: str) -> list[Block]:
    """The masks of the one variable that holds only 0 and 1: a matrix, a cell or a stack."""
    found = {}
    for name, value in variables.items():
        stacked = isinstance(value, np.ndarray) and value.ndim == 3
        if stacked and _is_matlab(file):
            value = np.moveaxis(value, 2, 0)
        masks = list(value) if stacked or isinstance(value, list) else [value]
        dense = all(isinstance(mask, np.ndarray) and _is_matrix(mask) for mask in masks)
        if masks and dense and all(np.isin(mask, (0, 1)).all() for mask in masks):
            found[name] = masks
    named = list(filter(_is_bookkeeping, found)) or list(found)
    if len(named) != 1:
        raise InputError(f"{file!r} must hold one mask of 0 and 1, not {name_some([*variables])}.")
    return [Block("mask", mask, role="mask") for mask in found[named[0]]]
