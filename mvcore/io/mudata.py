"""MuData (.h5mu): a modality a view, joined by observation name."""

from typing import Any

import h5py
import numpy as np
from scipy import sparse

from mvcore.errors import InputError
from mvcore.io.contents import Contents
from mvcore.io.hdf5 import checked_sparse, member, open_hdf5, read_array
from mvcore.io.sources import Source
from mvcore.tables import roles
from mvcore.tables.block import Block
from mvcore.tables.table import cell_text


def read_mudata(source: Source, contents: Contents) -> None:
    with open_hdf5(source.stream) as file:
        reader = _Reader(contents, source.name)
        modalities = member(file, "mod")
        frames = [member(file, "obs")]
        for name in modalities:
            modality = member(modalities, name)
            frames.append(member(modality, "obs"))
            if contents.role == "views" and contents.wants(name):
                contents.parts.append(reader.view(name, modality))
        for frame in frames:
            contents.labels += reader.labels(frame)


class _Reader:
    """The parts of the AnnData on-disk format that views need."""

    def __init__(self, contents: Contents, name: str) -> None:
        self._contents, self._name = contents, name

    def view(self, name: str, modality: h5py.Group) -> Block:
        ids, features = (self._index(member(modality, axis)) for axis in ("obs", "var"))
        matrix = self._matrix(member(modality, "X"))
        if matrix.shape != (len(ids), len(features)):
            raise InputError(f"In {self._name!r}, the names of {name!r} do not fit its matrix.")
        return Block(name, matrix, ids, features, id_column="obs_names")

    def labels(self, frame: h5py.Group) -> list[Block]:
        asked = self._contents.options.label_column
        return [
            Block(self._name, self._column(frame, key)[:, None], self._index(frame), [key])
            for key in frame
            if (key == asked if asked else roles.names_labels(key))
        ]

    def _array(self, group: h5py.Group, key: str) -> np.ndarray:
        return read_array(member(group, key), self._contents.budget, self._name)

    def _matrix(self, node: Any) -> Any:
        if isinstance(node, h5py.Dataset):
            return read_array(node, self._contents.budget, self._name)
        shape = tuple(node.attrs["shape"])
        self._contents.budget.spend_array(shape, self._name, stored=0)
        kinds = {"csr_matrix": sparse.csr_array, "csc_matrix": sparse.csc_array}
        parts = tuple(self._array(node, key) for key in ("data", "indices", "indptr"))
        return checked_sparse(kinds[node.attrs["encoding-type"]](parts, shape=shape))

    def _index(self, frame: h5py.Group) -> list[str]:
        return [cell_text(name) for name in self._column(frame, frame.attrs["_index"])]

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
            values = self._array(node, "values").astype(object)
            values[self._array(node, "mask")] = None
            return values
        return np.array([*names.tolist(), None], dtype=object)[codes]
