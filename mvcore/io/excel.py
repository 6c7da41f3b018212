"""Excel workbooks: a sheet a table."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mvcore.errors import InputError
from mvcore.io.sources import Source, open_zip
from mvcore.tables import roles
from mvcore.tables.contents import Contents
from mvcore.tables.numbers import NUMBER, decimal_mark, parse_numbers
from mvcore.tables.table import Table, text_array

_is_default_name = roles.named(r"(sheet|tabelle|feuil|hoja|blad|foglio) ?1?|data")
_ADDRESS = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)(\d+)""")
_UNADDRESSED = re.compile(rb"<(?:\w+:)?c\b(?![^>]*\sr\s*=)")
_FORMULA = re.compile(rb"<c ([^>]*)><f\b(?:[^>]*/>|[^<]*</f>)(?:<v>([^<]*))?")
_OTHER_KINDS = {"xl/workbook.bin", "content.xml"}

type Sheet = tuple[str, bool, list[list[Any]]]  # name, is it hidden, rows


def read(source: Source, contents: Contents) -> Iterator[Table]:
    packed = source.stream.read(2) == b"PK"
    source.stream.seek(0)
    tables = []
    for name, hidden, rows in (_xlsx_sheets if packed else _xls_sheets)(source, contents):
        if rows and hidden and name not in contents.chosen:
            contents.wants(name)
            contents.notes.append(f"Skipped the hidden sheet {name!r} of {source.name!r}.")
        elif rows:
            tables.append(_grid(name, rows, contents))
    tables = [replace(table, role="views") for table in tables] if len(tables) == 1 else tables
    data = [table for table in tables if table.role != "notes"]
    for table in data if data and contents.role != "views" else tables:
        unnamed = data == [table] and _is_default_name(table.name)
        yield replace(table, name=source.stem) if unnamed else table


def _xlsx_sheets(source: Source, contents: Contents) -> Iterator[Sheet]:
    archive = open_zip(source, contents.budget)
    if _OTHER_KINDS.intersection(map(str.lower, archive.namelist())):
        raise InputError(f"{source.name!r} is another kind of workbook. Save it as .xlsx.")
    members = {name: archive.read(name) for name in archive.namelist()}
    for xml in members.values():
        _spend_sheet(xml, source.name, contents)
    source.stream.seek(0)
    book = CalamineWorkbook.from_filelike(source.stream)
    for number, sheet in enumerate(book.sheets_metadata, 1):
        if sheet.typ != SheetTypeEnum.WorkSheet:
            continue
        hidden = sheet.visible != SheetVisibleEnum.Visible
        unused = hidden or roles.names_notes(sheet.name) or contents.chosen
        # Programs that write formulas without their values number the sheets in this way.
        xml = members.get(f"xl/worksheets/sheet{number}.xml", b"")
        if (sheet.name in contents.chosen or not unused) and _lacks_values(xml, members):
            raise InputError(
                f"The sheet {sheet.name!r} of {source.name!r} has formulas with no saved value. "
                "Open it in a spreadsheet program, recalculate it and save it again."
            )
        rows = book.get_sheet_by_name(sheet.name, load_merged_cells=False).to_python()
        yield sheet.name, hidden, rows


def _lacks_values(xml: bytes, members: dict[str, bytes]) -> bool:
    """openpyxl saves no result for a formula, and XlsxWriter saves 0."""
    formulas = _FORMULA.findall(xml) if b"<f" in xml else []
    uncomputed = b"fullCalcOnLoad" in members.get("xl/workbook.xml", b"")
    zeros = uncomputed and {value for _, value in formulas} == {b"0"}
    return zeros or any(not value and b'"str"' not in cell for cell, value in formulas)


def _xls_sheets(source: Source, contents: Contents) -> Iterator[Sheet]:
    """The old format goes to xlrd, which bounds a sheet's size where calamine does not."""
    import xlrd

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
    width = max(sum(26**i * (c % 32) for i, c in enumerate(word[7::-1])) for word in letters)
    if _UNADDRESSED.search(xml):  # such a cell follows the one before it
        width += max(len(_UNADDRESSED.findall(row)) for row in xml.split(b"row>"))
    shape = (max(map(int, numbers)), width)
    contents.budget.spend_array(shape, name)
    if shape[0] * shape[1] > max(20_000_000, len(xml)):
        raise InputError(
            f"A sheet of {name!r} spans {shape[0]:,} rows and {shape[1]:,} columns but is "
            "nearly empty. Delete the stray cells far from its table."
        )


def _grid(name: str, rows: list[list[Any]], contents: Contents) -> Table:
    cells = np.array(rows, dtype=object)
    typed = np.frompyfunc(lambda cell: type(cell) in (float, int), 1, 1)(cells).astype(bool)
    numbers, kinds = np.empty(cells.shape), np.full(cells.shape, NUMBER, dtype=np.uint8)
    numbers[typed] = cells[typed]
    text = text_array(cells[~typed])
    decimal = contents.options.decimal or decimal_mark(text, None, name)
    numbers[~typed], kinds[~typed] = parse_numbers(text, decimal)
    prose = len(rows) < 10 and NUMBER not in kinds and not roles.names_label_table(name)
    role = "notes" if prose or roles.names_notes(name) else "views"
    return Table(name, numbers, kinds, lambda r, c: text_array(cells[r, c]), role=role)
