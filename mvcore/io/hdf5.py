"""Guarded access to HDF5 files, for MATLAB 7.3 and AnnData."""

import io
import struct
from typing import IO, Any

import h5py
import numpy as np

from mvcore.errors import InputError
from mvcore.io.sources import DamageError
from mvcore.tables.contents import Budget


def open_hdf5(stream: IO[bytes]) -> h5py.File:
    return h5py.File(_HeapGuard(stream), "r")


class _HeapGuard(io.RawIOBase):
    """HDF5 loops for ever on a damaged heap of strings, so check each heap as it is read."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream: Any = stream

    def seek(self, offset: int, whence: int = 0) -> int:
        if abs(offset) >= 2**62:
            raise DamageError("it points past its own end")
        return int(self._stream.seek(offset, whence))

    def readinto(self, buffer: Any) -> int:
        start, count = self.tell(), int(self._stream.readinto(buffer))
        if count >= 16 and (head := bytes(memoryview(buffer)[:16])).startswith(b"GCOL\1"):
            at, end = start + 16, start + int.from_bytes(head[8:], "little")
            while at + 16 <= end:
                self.seek(at)
                index, size = struct.unpack("<H6xQ", self._stream.read(16))
                step = 16 + size + -size % 8 if index else size  # object 0 is the free space
                if not 0 < step <= end - at:
                    raise DamageError("its heap of strings is malformed")
                at += step
            self.seek(start + count)
        return count


def member(group: h5py.Group, key: str) -> Any:
    """``group[key]``, unless that would follow a link, which may lead to another file."""
    if not isinstance(group.get(key, getlink=True), h5py.HardLink):
        raise InputError(f"The file lacks {key!r} in {group.name!r}, or holds only a link to it.")
    return group[key]


def read_array(dataset: h5py.Dataset, budget: Budget, name: str) -> np.ndarray:
    if not isinstance(dataset, h5py.Dataset) or dataset.shape is None:
        raise DamageError(f"{dataset.name} is no array")
    if dataset.external or dataset.is_virtual:
        raise InputError(f"{name!r} keeps the values of {dataset.name!r} in another file.")
    budget.spend_array(dataset.shape, name)
    budget.spend("unpacked_bytes", dataset.nbytes, name)
    if dataset.nbytes > 2**20 and not dataset.id.get_storage_size():
        raise InputError(f"{name!r} declares {dataset.name!r} but holds no values for it.")
    return np.asarray(dataset.asstr()[()] if h5py.check_string_dtype(dataset.dtype) else dataset)
