"""Tell views, labels, masks and IDs apart among the variables of a .mat or .npz file."""

import re
from typing import Any

import numpy as np
from scipy import sparse

from mvcore.errors import InputError, name_some
from mvcore.io.contents import Contents
from mvcore.io.sources import Source, natural_order
from mvcore.tables import roles
from mvcore.tables.block import Block
from mvcore.tables.table import cell_text

_VIEW_CELL = re.compile(r"xs?|data|fea|features?|views?")
_NUMBERED_VIEW = re.compile(r"(x|v|view|fea|data) ?\d+")
_MASK = re.compile(r"observed|masks?")
_FOLDS = re.compile(r"observed|masks?|folds?")
_NOT_A_VIEW = re.compile(r"(observed|masks?|folds?|missing|index|indices)( .*)?")
_VIEW_NAMES = re.compile(r"view ?(names?|meaning)")


def add_variables(variables: dict[str, Any], source: Source, contents: Contents) -> None:
    """Add what the file holds in the role that it was given for."""
    if contents.role == "mask":
        contents.masks += _masks(variables, source.name)
        return
    labels = _named_labels(variables, source, contents)
    ids = _texts(variables, roles.SAMPLE_NAME) if contents.options.id_column is not False else None
    rest = {name: value for name, value in variables.items() if name not in labels}
    views = _views(rest, labels, source, contents) if contents.role == "views" else {}
    if not labels and contents.options.label_column is None:
        labels = _only_vector(rest, views)
    only_masks = contents.role == "views" and rest and all(_FOLDS.fullmatch(_word(k)) for k in rest)
    if not views and not labels and not contents.chosen and not only_masks:
        raise InputError(f"Found no {contents.role} in {source.name!r}: {_describe(variables)}.")
    for name, matrix in views.items():
        fits = ids is not None and len(ids) in matrix.shape
        flip = ids is not None and fits and len(ids) != matrix.shape[0]
        contents.parts.append(
            Block(name, matrix.T if flip else matrix, ids if fits else None, transposed=flip)
        )
    for name, values in labels.items():
        fits = ids is not None and len(ids) == len(values)
        contents.labels.append(Block(source.name, values[:, None], ids if fits else None, [name]))
    if contents.role == "views":
        masks = rest if only_masks else {k: v for k, v in rest.items() if _MASK.fullmatch(_word(k))}
        if masks and contents.options.mask is None:
            contents.masks += _masks(masks, source.name)
            contents.notes.append(f"Used {name_some(list(masks))} of {source.name!r} as the mask.")


def _word(name: str) -> str:
    return roles.words(name.rpartition(".")[2])


def _is_numeric(value: Any) -> bool:
    return (isinstance(value, np.ndarray) or sparse.issparse(value)) and value.dtype.kind in "biufc"


def _is_matrix(value: Any) -> bool:
    return _is_numeric(value) and value.ndim == 2 and min(value.shape) > 1


def _is_thin_view(name: str, value: Any, alone: bool) -> bool:
    """A single feature or a single sample is a view if its name, or nothing else, says so."""
    named = bool(_NUMBERED_VIEW.fullmatch(_word(name)))
    return _is_numeric(value) and value.ndim in (1, 2) and (named or (alone and value.ndim == 2))


def _is_view_cell(value: Any) -> bool:
    return (
        isinstance(value, list)
        and any(map(_is_matrix, value))
        and all(_is_numeric(item) and item.ndim == 2 for item in value)
    )


def _vector(value: Any) -> np.ndarray | None:
    """A row, a column or a cell of single values, as a flat array."""
    if isinstance(value, list):
        if not all(v is None or isinstance(v, str) or np.size(v) <= 1 for v in value):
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


def _texts(variables: dict[str, Any], pattern: re.Pattern[str]) -> list[str] | None:
    for name, value in variables.items():
        if pattern.fullmatch(_word(name)) and (vector := _vector(value)) is not None:
            return [cell_text(item) for item in vector]
    return None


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


def _named_labels(variables: dict[str, Any], source: Source, contents: Contents) -> dict[str, Any]:
    asked = contents.options.label_column
    found = {}
    for name, value in variables.items():
        if name == asked or roles.names_labels(_word(name)):
            if asked is False and isinstance(value, list) and not _is_view_cell(value):
                continue
            if (labels := _as_labels(value, name, source.name)) is not None:
                found[name] = labels
    # A list of class names is shorter than the labels themselves.
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def _only_vector(variables: dict[str, Any], views: dict[str, Any]) -> dict[str, np.ndarray]:
    """The one vector, whatever its name, that can be labels: a value a sample, with repeats."""
    found = {}
    for name, value in variables.items():
        vector = None if name in views else _vector(value)
        if vector is None or _NOT_A_VIEW.fullmatch(_word(name)):
            continue
        fits = all(len(vector) in view.shape for view in views.values())
        if fits and 1 < len(set(vector.tolist())) <= len(vector) / 2:
            found[name] = vector
    return found if len(found) == 1 else {}


def _views(
    variables: dict[str, Any], labels: dict[str, Any], source: Source, contents: Contents
) -> dict[str, Any]:
    usable = {k: v for k, v in variables.items() if not _NOT_A_VIEW.fullmatch(_word(k))}
    cells = {k: _cell_views(k, v, variables) for k, v in usable.items() if _is_view_cell(v)}
    matrices = {
        name: value.reshape(-1, 1) if value.ndim == 1 else value
        for name, value in sorted(usable.items(), key=lambda item: natural_order(item[0]))
        if _is_matrix(value) or _is_thin_view(name, value, alone=len(usable) == 1)
    }
    if len(matrices) == 1 and not cells and not _NUMBERED_VIEW.fullmatch(_word(*matrices)):
        matrices = {source.stem: next(iter(matrices.values()))}
    every = {name: view for views in cells.values() for name, view in views.items()} | matrices
    contents.on_offer += [*cells, *every]
    if contents.chosen:
        groups = {name: {name: view} for name, view in every.items()} | cells
        return {k: view for name in contents.chosen for k, view in groups.get(name, {}).items()}
    if cells:
        usual = [name for name in cells if _VIEW_CELL.fullmatch(_word(name))] or list(cells)
        if len(usual) > 1:
            raise InputError(
                f"{source.name!r} has several cells of views: {name_some(usual)}. "
                f"Pick one, as in views=[{usual[0]!r}]."
            )
        views = cells[usual[0]]
    else:
        views = _separate_views(matrices, labels)
    if unused := [name for name in every if name not in views]:
        contents.notes.append(f"Not used from {source.name!r}: {name_some(unused, 10)}.")
    return views


def _cell_views(name: str, cell: list[Any], variables: dict[str, Any]) -> dict[str, Any]:
    names = _texts(variables, _VIEW_NAMES) or []
    if not len(set(names) - {""}) == len(names) == len(cell):
        names = [f"{name}{v + 1}" for v in range(len(cell))]
    return dict(zip(names, cell, strict=True))


def _separate_views(matrices: dict[str, Any], labels: dict[str, Any]) -> dict[str, Any]:
    """X1, X2, ... if there are such; else every matrix that has a side as long as the labels."""
    numbered = {k: v for k, v in matrices.items() if _NUMBERED_VIEW.fullmatch(_word(k))}
    if len(numbered) > 1:
        return numbered
    lengths = [len(values) for values in labels.values()][:1]
    return {k: v for k, v in matrices.items() if all(n in v.shape for n in lengths)} or matrices


def _masks(variables: dict[str, Any], file: str) -> list[np.ndarray]:
    """The masks of the one variable that holds only 0 and 1: a matrix, a cell or a stack."""
    found = {}
    for name, value in variables.items():
        stacked = isinstance(value, np.ndarray) and value.ndim == 3
        if stacked and file.lower().endswith(".mat"):
            value = np.moveaxis(value, 2, 0)
        masks = list(value) if stacked or isinstance(value, list) else [value]
        dense = all(isinstance(mask, np.ndarray) and _is_matrix(mask) for mask in masks)
        if masks and dense and all(np.isin(mask, (0, 1)).all() for mask in masks):
            found[name] = masks
    named = [name for name in found if _NOT_A_VIEW.fullmatch(_word(name))] or list(found)
    if len(named) != 1:
        raise InputError(
            f"A mask file must hold one matrix of 0 and 1, or one cell of them. {file!r} has "
            f"{_describe(variables)}."
        )
    return found[named[0]]


def _describe(variables: dict[str, Any]) -> str:
    shapes = (" x ".join(map(str, getattr(value, "shape", ()))) for value in variables.values())
    named = [f"{k} ({shape})" if shape else k for k, shape in zip(variables, shapes, strict=True)]
    return name_some(named, 10) or "no variables"
