"""Numbers as people write them, parsed in bulk."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mvcore.errors import InputError

# What a cell holds. ABSENT is a spelled-out gap such as "NA".
BLANK, ABSENT, NUMBER, TEXT = range(4)

ABSENT_SPELLINGS = (
    *("na", "n/a", "n.a.", "nan", "-nan", "<na>", "nat", "null", "none", "missing", "\\n"),
    *("-", "--", "'--", "–", "—", ".", "?", "not available", "not applicable", "not reported"),
    *("[not available]", "[not applicable]", "[not evaluated]", "[unknown]", "[discrepancy]"),
    *("#n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#nv"),
)

_CELLS_PER_PIECE = 2**18
_PLAIN = r"^[+-]?((\d+\.?\d*|\.\d+)(e[+-]?\d+)?|inf|infinity)$"
_REWRITES = (
    (r"[−–]", "-"),
    (r"^(-?)[$€£¥] ?| ?[$€£¥%]$", r"\1"),
    (r"^\((.+)\)$|^(.+)-$", r"-\1\2"),
    (r"^true$", "1"),
    (r"^false$", "0"),
)
_GROUPED = r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$|^[+-]?[1-9]\d{0,2}([ '’]\d{3})+(\.\d*)?$"
_OPENS_A_VALUE = np.isin(np.arange(256), list(b"nmtfi"))  # NA, missing, true, false, inf
_SWAP_MARKS = bytes.maketrans(b",.", b".,")


def parse_numbers(text: pa.Array, decimal: str = ".") -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's value (NaN where it has none) and kind."""
    values = np.full(len(text), np.nan)
    kinds = np.full(len(text), BLANK, dtype=np.uint8)
    for start in range(0, len(text), _CELLS_PER_PIECE):
        piece = slice(start, start + _CELLS_PER_PIECE)
        _parse_piece(text[piece], decimal, values[piece], kinds[piece])
    return values, kinds


def has_fraction(numbers: np.ndarray) -> bool:
    return bool((np.floor(numbers) < numbers).any())


def voted_mark(text: pa.Array) -> str | None:
    """Tell 1,234.5 from 1.234,5 by the cells that can be read in only one way."""
    for_comma, for_point = _votes(text, ",", "."), _votes(text, ".", ",")
    return "," if for_comma > for_point else "." if for_point else None


def decimal_mark(text: pa.Array, separator: str | None, table: str) -> str:
    """The mark that the cells or else the separator show. Refuses if neither does."""
    if separator != ";" and b"," not in _bytes_of(text)[1].tobytes():
        return "."
    if mark := voted_mark(text):
        return mark
    either = r"^\s*[+-]?\d{1,3}[.,]\d{3}\s*$"
    with_comma, with_point = (_matching(_cells_with(text, mark), either) for mark in ",.")
    if len(with_comma) and not len(with_point) and separator in (",", ";"):
        return "." if separator == "," else ","
    # Among small whole numbers, 1.234 may be a count with a thousands point.
    if len(with_comma) or (len(with_point) and len(_matching(text[-10_000:], r"^\d{1,3}$"))):
        example = (with_comma if len(with_comma) else with_point)[0].as_py()
        raise InputError(
            f"In {table!r}, {example!r} may have decimals or thousands. "
            'Give the decimal mark: decimal="," or decimal=".".'
        )
    return "."


def _parse_piece(text: pa.Array, decimal: str, values: np.ndarray, kinds: np.ndarray) -> None:
    offsets, data = _bytes_of(text)
    if not len(data):
        return
    if decimal == ",":
        data = np.frombuffer(data.tobytes().translate(_SWAP_MARKS), np.uint8)
    # Nearly every cell is a plain number. Two bytes of each pick those out for one quick cast.
    filled = offsets[1:] > offsets[:-1]
    first, last = data.take(offsets[:-1], mode="clip"), data.take(offsets[1:] - 1, mode="clip")
    plain = filled & (first >= ord("-")) & (first <= ord("9")) & (last - ord("0") <= 9)
    buffers = [pa.py_buffer(b) for b in (np.packbits(plain, bitorder="little"), offsets, data)]
    cells = pa.Array.from_buffers(text.type, len(text), buffers)
    try:
        values[:] = _floats(cells)
    except pa.ArrowInvalid:
        values[:] = _floats(_only_plain(cells))
        plain = ~np.isnan(values)
    kinds[:] = plain * np.uint8(NUMBER)
    rest = np.flatnonzero(filled & ~plain)
    # Most IDs and names show by the same two bytes that they are neither number nor gap.
    initial = first[rest] | 32
    name = (initial - ord("a") < 26) & ((last[rest] - ord("0") <= 9) | ~_OPENS_A_VALUE[initial])
    kinds[rest[name]] = TEXT
    if len(rest := rest[~name]):
        cells = pa.Array.from_buffers(text.type, len(text), [None, *buffers[1:]])
        distinct = cells.take(rest).dictionary_encode()
        spelled_values, spelled_kinds = _parse_spelled(distinct.dictionary, decimal)
        which = distinct.indices.to_numpy()
        values[rest], kinds[rest] = spelled_values[which], spelled_kinds[which]


def _parse_spelled(text: pa.Array, decimal: str) -> tuple[np.ndarray, np.ndarray]:
    """Parse the likes of ``1,234.5``, ``(12)``, ``5%``, ``TRUE`` and ``n/a``."""
    text = pc.utf8_lower(pc.utf8_trim_whitespace(pc.utf8_normalize(text, "NFKC")))
    absent = [word.replace(".", decimal) for word in ABSENT_SPELLINGS]
    kinds = np.where(np.asarray(pc.is_in(text, pa.array(absent, text.type))), ABSENT, TEXT)
    kinds[np.asarray(pc.equal(text, ""))] = BLANK
    if (kinds != TEXT).all():
        return np.full(len(text), np.nan), kinds
    percent = np.asarray(pc.ends_with(text, "%"))
    for pattern, replacement in _REWRITES:
        text = pc.replace_substring_regex(text, pattern, replacement)
    ungrouped = pc.replace_substring_regex(text, "[, '’]", "")
    text = pc.if_else(pc.match_substring_regex(text, _GROUPED), ungrouped, text)
    values = _floats(_only_plain(text)) / np.where(percent, 100, 1)
    return values, np.where(np.isnan(values), kinds, NUMBER)


def _bytes_of(text: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Where each cell starts, and the bytes of all cells end to end."""
    _, offsets, data = text.buffers()
    starts = np.frombuffer(offsets, np.int64)[text.offset : text.offset + len(text) + 1]
    return starts - starts[0], np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]]


def _cells_with(text: pa.Array, mark: str, enough: int = 10_000) -> pa.Array:
    """An even sample of the cells that hold ``mark``."""
    cells = text.filter(pc.match_substring(text, mark))
    return cells[:: 1 + len(cells) // enough]


def _votes(text: pa.Array, mark: str, other: str) -> int:
    """Count the cells in which ``mark`` can only be the decimal mark."""
    whole = rf"(\d*|\d{{1,3}}([{other}\p{{Zs}}'’]\d{{3}})+)"
    cells = _cells_with(text, mark)
    numbers = _matching(cells, rf"^\s*[(+−-]?[$€£¥]?{whole}[{mark}]\d+([eE][+-]?\d+)?\D{{0,2}}$")
    return len(numbers) - len(_matching(numbers, rf"^\D*[1-9]\d{{0,2}}[{mark}]\d{{3}}\D*$"))


def _matching(cells: pa.Array, pattern: str) -> pa.Array:
    return cells.filter(pc.match_substring_regex(cells, pattern))


def _only_plain(text: pa.Array) -> pa.Array:
    return pc.if_else(pc.match_substring_regex(text, _PLAIN, ignore_case=True), text, None)


def _floats(text: pa.Array) -> np.ndarray:
    return text.cast(pa.float64()).to_numpy(zero_copy_only=False)
