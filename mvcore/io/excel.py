"""Excel workbooks: a sheet a table."""

import re
import zipfile
from typing import Any

import numpy as np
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
_CELLS_PER_VALUE = 100


def read_excel(source: Source, contents: Contents) -> None:
    if zipfile.is_zipfile(source.stream):
        _spend_sheets(open_zip(source, contents.budget), source.name, contents)
    source.stream.seek(0)
    book = CalamineWorkbook.from_filelike(source.stream)
    sheets = {}
    for sheet in book.sheets_metadata:
        if sheet.typ != SheetTypeEnum.WorkSheet:
            continue
        rows = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python()
        hidden = sheet.visible != SheetVisibleEnum.Visible
        if rows and (sheet.name in contents.chosen or not (hidden or _is_notes(sheet.name, rows))):
            sheets[sheet.name] = rows
        elif rows:
            contents.on_offer.append(sheet.name)
            why = "hidden" if hidden else "not a table"
            contents.notes.append(f"Skipped the sheet {sheet.name!r} of {source.name!r}: {why}.")
    for name, rows in sheets.items():
        unnamed = len(sheets) == 1 and _DEFAULT_NAME.fullmatch(roles.words(name))
        add_table(_grid(source.stem if unnamed else name, rows, contents), contents)


def _spend_sheets(archive: zipfile.ZipFile, name: str, contents: Contents) -> None:
    """calamine allocates the rectangle around a sheet's cells, however few they are."""
    for member in archive.namelist():
        addresses = _ADDRESS.findall(archive.read(member))
        letters, numbers = (set(part) for part in zip(*addresses or [(b"", b"0")], strict=True))
        shape = (max(map(int, numbers)), max(map(_column_number, letters)))
        contents.budget.spend_array(shape, name)
        if shape[0] * shape[1] > max(20_000_000, _CELLS_PER_VALUE * len(addresses)):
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
