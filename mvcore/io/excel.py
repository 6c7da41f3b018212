"""Excel workbooks: a sheet a table."""

import io
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import xlrd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mvcore.errors import InputError
from mvcore.io.contents import Contents
from mvcore.io.header import add_table
from mvcore.io.sources import Source, open_zip
from mvcore.tables import roles
from mvcore.tables.numbers import NUMBER, decimal_mark, parse_numbers
from mvcore.tables.table import Table, cell_text, text_array

_NOTES = re.compile(r"read ?me|notes?|about|info|legend|contents|description|(data )?dictionary")
_DEFAULT_NAME = re.compile(r"(sheet|tabelle|feuil|hoja|blad|foglio) ?1?|data")
_ADDRESS = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)(\d+)""")
_UNADDRESSED = re.compile(rb"<(?:\w+:)?c\b(?![^>]*\sr\s*=)")
_OTHER_KINDS = {"xl/workbook.bin", "content.xml"}


Sheet = tuple[str, bool, list[list[Any]]]  # name, is it hidden, rows


def read_excel(source: Source, contents: Contents) -> None:
    sheets = {}
    packed = source.stream.read(2) == b"PK"
    source.stream.seek(0)
    for name, hidden, rows in (_xlsx_sheets if packed else _xls_sheets)(source, contents):
        if rows and (name in contents.chosen or not (hidden or _is_notes(name, rows))):
            sheets[name] = rows
        elif rows:
            contents.on_offer.append(name)
            why = "hidden" if hidden else "not a table"
            contents.notes.append(f"Skipped the sheet {name!r} of {source.name!r}: {why}.")
    for name, rows in sheets.items():
        unnamed = len(sheets) == 1 and _DEFAULT_NAME.fullmatch(roles.words(name))
        add_table(_grid(source.stem if unnamed else name, rows, contents), contents)


def _xlsx_sheets(source: Source, contents: Contents) -> Iterator[Sheet]:
    archive = open_zip(source, contents.budget)
    if _OTHER_KINDS.intersection(map(str.lower, archive.namelist())):
        raise InputError(f"{source.name!r} is another kind of workbook. Save it as .xlsx.")
    for member in archive.namelist():
        _spend_sheet(archive.read(member), source.name, contents)
    source.stream.seek(0)
    book = CalamineWorkbook.from_filelike(source.stream)
    for sheet in book.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet:
            rows = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python()
            yield sheet.name, sheet.visible != SheetVisibleEnum.Visible, rows


def _xls_sheets(source: Source, contents: Contents) -> Iterator[Sheet]:
    """The old format goes to xlrd, which bounds a sheet's size where calamine does not."""
    book = xlrd.open_workbook(
        file_contents=source.stream.read(), logfile=io.StringIO(), on_demand=True, ragged_rows=True
    )
    for sheet in book:
        contents.budget.spend_array((sheet.nrows, sheet.ncols), source.name)
        rows = [
            ["#N/A" if cell.ctype == xlrd.XL_CELL_ERROR else cell.value for cell in row]
            + [""] * (sheet.ncols - len(row))
            for row in sheet.get_rows()
        ]
        yield sheet.name, bool(sheet.visibility), rows


def _spend_sheet(xml: bytes, name: str, contents: Contents) -> None:
    """calamine allocates the rectangle around a sheet's cells, however few they are."""
    if not (addresses := _ADDRESS.findall(xml)):
        return
    letters, numbers = (set(part) for part in zip(*addresses, strict=True))
    width = max(map(_column_number, letters))
    if _UNADDRESSED.search(xml):  # such a cell follows the one before it
        width += max(len(_UNADDRESSED.findall(row)) for row in xml.split(b"row>"))
    shape = (max(map(int, numbers)), width)
    contents.budget.spend_array(shape, name)
    if shape[0] * shape[1] > max(20_000_000, len(xml)):
        raise InputError(
            f"A sheet of {name!r} spans {shape[0]:,} rows and {shape[1]:,} columns but is "
            "nearly empty. Delete the stray cells far from its table."
        )


def _column_number(letters: bytes) -> int:
    return sum(26**i * (letter - 64) for i, letter in enumerate(reversed(letters.upper()[:8])))


def _is_notes(name: str, rows: list[list[Any]]) -> bool:
    if _NOTES.fullmatch(roles.words(name)):
        return True
    cells = [cell_text(cell) for row in rows[:50] for cell in row[:50]]
    has_digits = any(re.fullmatch(r"[-+\d.,eE]+", cell) for cell in cells)
    named = any(roles.names_ids(cell) or roles.names_labels(cell) for cell in cells)
    return not (has_digits or named or len(rows) >= 10 or roles.names_label_table(name))


def _grid(name: str, rows: list[list[Any]], contents: Contents) -> Table:
    cells = np.array(rows, dtype=object)
    typed = np.frompyfunc(lambda cell: type(cell) in (float, int), 1, 1)(cells).astype(bool)
    numbers, kinds = np.empty(cells.shape), np.full(cells.shape, NUMBER, dtype=np.uint8)
    numbers[typed] = cells[typed]
    text = text_array([cell_text(cell) for cell in cells[~typed]])
    decimal = contents.options.decimal or decimal_mark(text, None, name)
    numbers[~typed], kinds[~typed] = parse_numbers(text, decimal)
    return Table(name, numbers, kinds, lambda r, c: [cell_text(cell) for cell in cells[r, c]])
