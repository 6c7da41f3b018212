"""NumPy's .npz and .npy, and SciPy's sparse .npz. Nothing is ever unpickled."""

from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from mvcore.errors import InputError
from mvcore.io.contents import Contents
from mvcore.io.hdf5 import checked_sparse
from mvcore.io.sources import Source, open_zip
from mvcore.io.variables import add_variables


def read_npy(source: Source, contents: Contents) -> None:
    add_variables({source.stem: _array(source.stream, source.name, contents)}, source, contents)


def read_npz(source: Source, contents: Contents) -> None:
    archive = open_zip(source, contents.budget)
    variables: dict[str, Any] = {}
    for name in archive.namelist():
        with archive.open(name) as stream:
            variables[name.removesuffix(".npy")] = _array(stream, f"{source.name}/{name}", contents)
    if {"format", "shape", "data"} <= set(variables):
        contents.budget.spend_array(tuple(variables["shape"]), source.name, stored=0)
        source.stream.seek(0)
        matrix = sparse.load_npz(source.stream)
        compressed = matrix if hasattr(matrix, "indptr") else matrix.tocsr()
        variables = {source.stem: checked_sparse(compressed)}
    add_variables(variables, source, contents)


def _array(stream: IO[bytes], name: str, contents: Contents) -> np.ndarray:
    first_version = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(
        stream
    )
    if dtype.hasobject:
        raise InputError(
            f"{name!r} holds pickled Python objects, which are not safe to open. Save each view "
            "as an array of its own, and text with .astype(str)."
        )
    contents.budget.spend_array(shape, name)
    stream.seek(0)
    array = npy.read_array(stream, allow_pickle=False)
    return array.astype(str) if dtype.kind == "S" else array
