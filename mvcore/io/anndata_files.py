"""AnnData (.h5ad) is one view, and MuData (.h5mu) has one for each modality.

They are read with h5py, since anndata follows links to other files and declares no sizes.
"""

from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np
from scipy import sparse

from mvcore.errors import InputError
from mvcore.io.hdf5 import member, open_hdf5, read_array
from mvcore.io.numpy_files import checked_sparse
from mvcore.io.sources import DamageError, Source
from mvcore.tables import roles
from mvcore.tables.contents import Contents
from mvcore.tables.table import Block, Text, strings, text_array

_SPARSE = {"csr_matrix": sparse.csr_array, "csc_matrix": sparse.csc_array}


def read(source: Source, contents: Contents) -> Iterator[Block]:
    with open_hdf5(source.stream) as file:
        reader, modalities = Reader(contents, source.name), {source.stem: file}
        if source.suffix == ".h5mu":
            if file.attrs.get("axis") == 1:
                raise InputError(
                    f"The modalities of {source.name!r} are cohorts that share their features "
                    "(axis=1), not views of the same samples."
                )
            group = member(file, "mod")
            order = [name for name in group.attrs.get("mod-order", []) if name in group]
            modalities = {name: member(group, name) for name in [*order, *group]}
            yield from reader.labels(member(file, "obs"), "")
        for name, modality in modalities.items():
            if "X" not in modality or getattr(member(modality, "X"), "shape", ()) is None:
                contents.notes.append(f"Skipped {name!r} in {source.name!r}: it has no matrix X.")
            elif contents.role == "views" and contents.wants(name):
                yield reader.view(name, modality)
            yield from reader.labels(member(modality, "obs"), f"{name}:")


class Reader:
    """The parts of the AnnData on-disk format that views need."""

    def __init__(self, contents: Contents, name: str) -> None:
        self._contents, self._name = contents, name

    def view(self, name: str, modality: h5py.Group) -> Block:
        ids, features = (self.index(member(modality, axis)) for axis in ("obs", "var"))
        matrix = self._matrix(member(modality, "X"))
        if matrix.shape != (len(ids), len(features)) or 0 in matrix.shape:
            raise InputError(f"In {self._name!r}, the names of {name!r} do not fit its matrix.")
        return Block(name, matrix, ids, strings(features), id_column="obs_names")

    def labels(self, frame: h5py.Group, prefix: str) -> Iterator[Block]:
        """A modality's columns are called ``modality:column``, as MuData does."""
        asked = self._contents.options.label_column
        for key in map(str, frame.attrs.get("column-order", frame)):
            self._contents.outline.labels.append(prefix + key)
            if asked in (key, prefix + key) if asked else roles.names_labels(key):
                values, ids = self._column(frame, key), self.index(frame)
                if values.shape != (len(ids),):
                    raise DamageError(f"the column {key} does not fit its table")
                if asked or roles.are_classes(len(set(map(str, values))), len(ids)):
                    yield Block(self._name, values[:, None], ids, [prefix + key], "labels")

    def index(self, frame: h5py.Group) -> Text:
        return text_array(self._column(frame, frame.attrs["_index"]))

    def _array(self, group: h5py.Group, key: str) -> np.ndarray:
        return read_array(member(group, key), self._contents.budget, self._name)

    def _matrix(self, node: Any) -> Any:
        if isinstance(node, h5py.Dataset):
            return read_array(node, self._contents.budget, self._name)
        if (kind := _SPARSE.get(node.attrs["encoding-type"])) is None:
            raise DamageError("X is of no known kind")
        shape = tuple(node.attrs["shape"])
        self._contents.budget.spend_array(shape, self._name, stored=0)
        parts = tuple(self._array(node, key) for key in ("data", "indices", "indptr"))
        return checked_sparse(kind(parts, shape=shape))

    def _column(self, frame: h5py.Group, key: str) -> np.ndarray:
        node = member(frame, key)
        if isinstance(node, h5py.Dataset):
            values = self._array(frame, key)
            if "categories" not in node.attrs:
                return values
            codes, names = values, self._array(member(frame, "__categories"), key)  # before 0.8
        elif "codes" in node:
            codes, names = self._array(node, "codes"), self._column(node, "categories")
        else:
            names, gaps = self._array(node, "values"), self._array(node, "mask")
            codes = np.where(gaps, -1, np.arange(gaps.size))
        return np.take(np.array([*names.tolist(), None], dtype=object), codes)
