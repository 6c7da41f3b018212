"""NumPy's .npz and .npy, and SciPy's sparse .npz. Nothing is ever unpickled."""

from collections.abc import Iterator
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from mvcore.errors import InputError
from mvcore.io.sources import DamageError, Source, open_zip
from mvcore.tables.contents import Contents, Variables


def read(source: Source, contents: Contents) -> Iterator[Variables]:
    if source.suffix == ".npy":
        yield Variables(source.name, {source.stem: _array(source.stream, source.name, contents)})
        return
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
    yield Variables(source.name, variables)


def checked_sparse(matrix: Any) -> Any:
    """SciPy trusts a sparse matrix's indices, and crashes on damaged ones."""
    matrix.check_format(full_check=True)
    if (np.diff(matrix.indptr) < 0).any():
        raise DamageError("a sparse matrix has damaged indices")
    return sparse.csr_array(matrix)


def _array(stream: IO[bytes], name: str, contents: Contents) -> np.ndarray:
    old = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
    if dtype.hasobject:
        raise InputError(
            f"{name!r} holds pickled Python objects, which are not safe to open. Save each view "
            "as an array of its own, and text with .astype(str)."
        )
    contents.budget.spend_array(shape, name)
    stream.seek(0)
    array = npy.read_array(stream, allow_pickle=False)
    return array.astype(str) if dtype.kind == "S" else array
