"""Checks on a MATLAB 5 to 7 file, whose sizes and type codes SciPy's reader trusts.

The file is a 128-byte header and a series of elements: a type, a length and that many bytes.
"""

import io
import math
import struct
import zlib
from collections.abc import Iterator

from mvcore.io.sources import DamageError, Source
from mvcore.tables.contents import Contents

type Buffer = bytes | memoryview

MOST_DEPTH = 8

_MATRIX, _COMPRESSED = 14, 15
_VALUE_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _STRUCT, _CHAR, _SPARSE = 1, 2, 4, 5
_NUMERIC = range(6, 16)
_COMPLEX_FLAG = 0x800


def checked_variables(source: Source, contents: Contents) -> Iterator[io.BytesIO]:
    """Yield each variable, unpacked, as a file of its own. Objects and handles are left out."""
    header = source.stream.read(128)
    order = "<" if header.endswith(b"IM") else ">"
    while tag := source.stream.read(8):
        kind, size = struct.unpack(f"{order}II", tag.ljust(8, b"\xff"))
        if kind not in (_MATRIX, _COMPRESSED):
            if source.stream.tell() <= 136 or (tag[0] in (_MATRIX, _COMPRESSED) and len(tag) < 8):
                raise DamageError("a variable is cut short")
            stray = len(tag) + len(source.stream.read())
            contents.notes.append(f"Ignored {stray:,} stray bytes at the end of {source.name!r}.")
            return
        contents.budget.spend("parts", 1, source.name)
        element = source.stream.read(size)
        if len(element) < size:
            raise DamageError("it ends in the middle of a variable")
        element = tag + element if kind == _MATRIX else _unpacked(element, order, source, contents)
        whole = memoryview(element)[8:]
        if plain := _plain(whole, order, source, contents, depth=0):
            yield io.BytesIO(header + (element if plain is whole else _tagged(plain, order)))


def _tagged(data: Buffer, order: str) -> bytes:
    return struct.pack(f"{order}II", _MATRIX, len(data)) + data


def _unpacked(packed: bytes, order: str, source: Source, contents: Contents) -> bytes:
    _, size = struct.unpack(f"{order}II", zlib.decompressobj().decompress(packed, 8))
    contents.budget.spend("unpacked_bytes", size, source.name)
    unpacker = zlib.decompressobj()
    element = unpacker.decompress(packed, size + 16)
    if not unpacker.eof:
        raise DamageError("a compressed variable is cut short")
    return element


def _elements(data: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    at = 0
    while at + 8 <= len(data):
        kind, size = struct.unpack_from(f"{order}II", data, at)
        if kind >> 16:  # up to four bytes share the tag
            yield kind & 0xFFFF, data[at + 4 : at + 4 + min(kind >> 16, 4)]
            at += 8
            continue
        if at + 8 + size > len(data):
            raise DamageError("a variable is shorter than it declares")
        yield kind, data[at + 8 : at + 8 + size]
        at += 8 + size + -size % 8


def _plain(data: memoryview, order: str, source: Source, contents: Contents, depth: int) -> Buffer:
    """An array with each object in it emptied. Raises if its parts do not fit class and shape."""
    if not len(data):
        return data
    elements = list(_elements(data, order))
    if depth > MOST_DEPTH or len(elements) < 2 or (elements[0][0], len(elements[0][1])) != (6, 8):
        raise DamageError("a variable is malformed")
    (_, flags), (_, sides), *rest = elements
    (flag_bits,) = struct.unpack_from(f"{order}I", flags)
    array_class, imaginary = flag_bits & 0xFF, bool(flag_bits & _COMPLEX_FLAG)
    if array_class not in (_CELL, _STRUCT, _CHAR, _SPARSE, *_NUMERIC):
        contents.notes.append(f"Skipped a MATLAB object (a table or string) in {source.name!r}.")
        return b""
    shape = struct.unpack(f"{order}{len(sides) // 4}I", sides)
    values = [part for kind, part in rest[1:] if kind in _VALUE_TYPES]
    arrays = [part for kind, part in rest[1:] if kind == _MATRIX]
    size = math.prod(shape)
    stored = sum(map(len, values)) // 12 if array_class == _SPARSE else None
    contents.budget.spend_array(shape, source.name, stored)
    if array_class == _CELL:
        fits = not values and len(arrays) == size
    elif array_class == _STRUCT and len(values) == 2:
        (name_length,) = struct.unpack(f"{order}I", values[0])
        n_fields = len(values[1]) // max(name_length, 1)
        fits = len(arrays) == size * n_fields and size <= max(len(arrays), 1)
    else:
        n_parts = (3 if array_class == _SPARSE else 1) + (imaginary and array_class != _CHAR)
        enough = stored is not None or size <= max(sum(map(len, values)), 1024)
        fits = not (arrays or array_class == _STRUCT) and len(values) == n_parts and enough
    if not fits or len(shape) < 2 or len(values) + len(arrays) != len(rest) - 1:
        raise DamageError("a variable does not have the size that it declares")
    inner = [_plain(array, order, source, contents, depth + 1) for array in arrays]
    if all(new is old for new, old in zip(inner, arrays, strict=True)):
        return data
    own = data[: len(data) - sum(8 + len(array) + -len(array) % 8 for array in arrays)]
    return b"".join([own, *(_tagged(array, order) for array in inner)])
