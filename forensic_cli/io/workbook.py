"""xlsx workbooks, in and out."""

import datetime
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

from forensic_cli.errors import InputError
from forensic_cli.io.formatting import beyond_double, render_rows
from forensic_cli.io.report import Columns
from forensic_cli.io.sheet import Sheet, collect

MAX_UNPACKED_BYTES = 100 * 10**6
MAX_CELLS = 10**7
MAX_ROWS, MAX_COLUMNS = 1 << 20, 1 << 14


def _text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return unicodedata.normalize("NFC", str(value))


def _first_sheet(data: bytes, stored_values: bool) -> Any:
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=stored_values)
    first: Any = book.worksheets[0]
    first.reset_dimensions()  # some programs state a wrong size, which would cut the sheet short
    return first


def _check_formulas(name: str, data: bytes) -> None:
    """A formula that no spreadsheet has computed would otherwise pass for an empty cell."""
    written, stored = (chain.from_iterable(_first_sheet(data, flag)) for flag in (False, True))
    for cell, result in zip(written, stored, strict=True):
        if cell.data_type == "f" and result.value is None and result.data_type != "str":
            raise InputError(
                f"{name}, cell {cell.coordinate}: the formula has no stored value; "
                "open the workbook in a spreadsheet and save it"
            )


def _values(name: str, data: bytes) -> Iterator[tuple[int, list[str]]]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES // 10**6
            raise InputError(f"{name} unpacks to more than the limit of {limit} MB; save it as CSV")
        parts = (part for part in archive.namelist() if "worksheets/" in part)
        has_formulas = any(re.search(rb"[<:]f[ />]", archive.read(part)) for part in parts)
    cells = 0
    for line, row in enumerate(_first_sheet(data, True).iter_rows(values_only=True), 1):
        cells += len(row) or 1
        if cells > MAX_CELLS:
            raise InputError(f"{name} has more than the limit of {MAX_CELLS:,} cells")
        yield line, [_text(value) for value in row]
    if has_formulas:
        _check_formulas(name, data)


def workbook_sheet(name: str, data: bytes) -> Sheet:
    """The values of the first sheet, with rows padded to one length."""
    try:
        sheet = collect(name, _values(name, data))
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise InputError(f"{name} is not a readable xlsx workbook: {error}") from None
    width = max(map(len, sheet.rows), default=0)
    if width * len(sheet.rows) > MAX_CELLS:
        raise InputError(f"{name} has more than the limit of {MAX_CELLS:,} cells")
    for row in sheet.rows:
        row += [""] * (width - len(row))
    return sheet


def _typed(texts: list[str], numeric: bool) -> list[Any]:
    if not numeric:
        return texts
    return [text if not text or beyond_double(text) else float(text) for text in texts]


def workbook_bytes(chunks: Iterable[Columns]) -> bytes:
    """A workbook in which every name and genotype is a text cell, never a formula or a date."""
    rows: list[tuple[Any, ...]] = []
    for chunk in chunks:
        rows = rows or [tuple(chunk)]
        for batch in render_rows(chunk, _typed):
            rows += batch
            if len(rows) > MAX_ROWS or len(chunk) > MAX_COLUMNS:
                raise InputError(
                    f"a workbook has a limit of {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns; "
                    "write TSV instead"
                )
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("forensic")

    def cell(value: Any) -> Any:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        text.data_type, text.number_format = "s", "@"
        return text

    for row in rows:
        sheet.append([cell(value) for value in row])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()
