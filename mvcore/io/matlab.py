"""MATLAB files, as a dict of arrays, lists (cells), strings and sparse matrices."""

from collections.abc import Iterator
from typing import Any

import h5py
import numpy as np
import scipy.io
from scipy import sparse

from mvcore.errors import InputError
from mvcore.io.hdf5 import member, open_hdf5, read_array
from mvcore.io.mat5 import MOST_DEPTH, checked_variables
from mvcore.io.numpy_files import checked_sparse
from mvcore.io.sources import DamageError, Source
from mvcore.tables.contents import Contents, Variables

_HDF5_SIGNATURE = b"\x89HDF"


def read(source: Source, contents: Contents) -> Iterator[Variables]:
    start = source.stream.read(516)
    source.stream.seek(0)
    if _HDF5_SIGNATURE in (start[:4], start[512:]):
        with open_hdf5(source.stream) as file:
            variables = _from_hdf5(file, source.name, contents, depth=0)
    elif start[126:128] in (b"IM", b"MI"):
        variables = {}
        for stream in checked_variables(source, contents):
            loaded = scipy.io.loadmat(stream, spmatrix=False)
            variables |= {k: _from_scipy(v) for k, v in loaded.items() if not k.startswith("__")}
    else:
        raise InputError(f"{source.name!r} is not a MATLAB file of version 5 to 7.3.")
    yield Variables(source.name, dict(_flat(variables)))


def _flat(variables: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A struct's fields count as variables named ``struct.field``."""
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _from_scipy(value: Any) -> Any:
    if sparse.issparse(value):
        return checked_sparse(value.tocsc())
    if not isinstance(value, np.ndarray):
        return None
    if value.dtype.names:
        fields = {name: _from_scipy(value[name]) for name in value.dtype.names}
        return {name: cell[0] if len(cell) == 1 else cell for name, cell in fields.items()}
    if value.dtype == object:
        return [_from_scipy(item) for item in value.ravel(order="F")]
    if value.dtype.kind == "U":
        return _strings(value.ravel().tolist())
    return value


def _strings(rows: list[str]) -> str | list[str]:
    return rows if len(rows) > 1 else "".join(rows)


def _from_hdf5(node: Any, name: str, contents: Contents, depth: int) -> Any:
    """MATLAB 7.3 stores each array transposed, and a cell as references."""
    if depth > MOST_DEPTH:
        raise InputError(f"{name!r} nests cells or structs more than {MOST_DEPTH} deep.")
    budget = contents.budget
    if isinstance(node, h5py.Group):
        budget.spend("parts", len(node), name)
        keys = [key for key in node if not key.startswith("#")]
        fields = {key: _from_hdf5(member(node, key), name, contents, depth + 1) for key in keys}
        if "MATLAB_sparse" not in node.attrs:
            return fields
        if not isinstance(fields.get("jc"), np.ndarray):
            raise DamageError("a sparse matrix lacks its columns")
        shape = (int(node.attrs["MATLAB_sparse"]), fields["jc"].size - 1)
        budget.spend_array(shape, name, stored=0)
        values, rows, starts = (np.ravel(fields.get(key, [])) for key in ("data", "ir", "jc"))
        parts = (values, rows.astype(np.int64), starts.astype(np.int64))
        return checked_sparse(sparse.csc_array(parts, shape=shape))
    if node.attrs.get("MATLAB_empty") or "MATLAB_object_decode" in node.attrs:
        return None
    values = read_array(node, budget, name)
    if h5py.check_ref_dtype(node.dtype):
        budget.spend("parts", values.size if depth > 2 else 1, name)  # cells can hold each other
        return [_from_hdf5(node.file[ref], name, contents, depth + 1) for ref in values.ravel()]
    if node.attrs.get("MATLAB_class") in (b"char", "char"):
        return _strings(["".join(map(chr, row)) for row in np.atleast_2d(values.T)])
    return values.T
