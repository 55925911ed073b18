"""Any tabular input as rows of trimmed text, before anything is known about its header."""

import csv
import io
import re
from collections.abc import Iterable
from typing import NamedTuple

from forensic_cli.errors import InputError
from forensic_cli.io.source import Source, decode

DELIMITERS = "\t;,"
MAX_TITLES = 50
_JSON_START = re.compile(r'\s*(\[\s*[{\]]|\{\s*["}])')
_NUMBER_LIKE = re.compile(r"[-+0-9.,]+(e[-+]?[0-9]+)?|[-+]?inf|na|nan", re.I)
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,\d+([eE][+-]?\d+)?")


class Sheet(NamedTuple):
    """The rows that are not empty, of any lengths, with the line on which each starts.

    `delimiter` is empty for a workbook or JSON. An array in JSON counts records, not lines.
    """

    name: str
    rows: list[list[str]]
    lines: list[int]
    delimiter: str = ""
    unit: str = "line"

    def place(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.lines[row]}"


def collect(name: str, numbered: Iterable[tuple[int, Iterable[str]]], delimiter: str = "") -> Sheet:
    """Trim the cells and skip the empty rows."""
    rows, lines = [], []
    for line, cells in numbered:
        if any(row := list(map(str.strip, cells))):
            rows.append(row)
            lines.append(line)
    return Sheet(name, rows, lines, delimiter)


def is_workbook(source: Source) -> bool:
    return source.head.startswith(b"PK\x03\x04")


def is_json(text: str) -> bool:
    return _JSON_START.match(text) is not None


def find_delimiter(text: str) -> str | None:
    """Whichever of tab, semicolon and comma is on most of the first ten lines."""
    filled = (line for line in io.StringIO(text[: 1 << 20], newline=None) if line.strip())
    lines = [line for _, line in zip(range(10), filled, strict=False)]
    # A lone number with a decimal comma is no sign of a delimiter.
    lines = [line for line in lines if not _DECIMAL_COMMA.fullmatch(line.strip())]
    counts = [sum(delimiter in line for line in lines) for delimiter in DELIMITERS]
    return DELIMITERS[counts.index(max(counts))] if any(counts) else None


def _check_quotes(lines: list[str], cells: list[str], delimiter: str) -> None:
    """A row of several lines is quoted exactly, or else a stray quote has swallowed other rows."""
    next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    for cell in cells:
        is_ditto = cell.startswith((delimiter, "\r", "\n")) and cell.endswith(delimiter)
        if is_ditto and ("\n" in cell or "\r" in cell):
            raise csv.Error


def split_rows(name: str, text: str, delimiter: str, first_line: int = 1) -> Sheet:
    """Rows of delimited text, with CSV's quoting."""
    if "\0" in text:
        raise InputError(
            f"{name} is not a text table or an xlsx workbook (.xls, .ods and raw instrument files "
            "are not read, and UTF-16 needs its byte order mark)"
        )
    # The empty line at the end is swallowed by a quote that is still open.
    lines = [*io.StringIO(text, newline=""), "\n"]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    numbered, start = [], 0
    try:
        for cells in reader:
            if reader.line_num > start + 1:
                _check_quotes(lines[start : reader.line_num], cells, delimiter)
            numbered.append((first_line + start, cells))
            start = reader.line_num
    except csv.Error:
        line = first_line + start
        cause = "a quote is opened and never closed"
        if '"' not in lines[start]:
            cause = f"a cell is past the limit of {csv.field_size_limit():,} characters"
        raise InputError(f"{name}, line {line}: {cause}") from None
    return collect(name, numbered, delimiter)


def text_sheet(name: str, text: str, otherwise: str = "\t") -> Sheet:
    """Rows of JSON or delimited text. `otherwise` parts the cells where no delimiter is found."""
    if is_json(text):
        from forensic_cli.io.json_records import json_sheet

        return json_sheet(name, text)
    delimiter = find_delimiter(text) or otherwise
    if delimiter == " ":
        text = re.sub(r" +(?=[\r\n]|$)", "", text)
    return split_rows(name, text, delimiter)


def read_sheet(source: Source, otherwise: str = "\t") -> Sheet:
    """All the rows of a workbook, JSON or delimited text. An input without any is an error."""
    if is_workbook(source):
        from forensic_cli.io.workbook import workbook_sheet

        sheet = workbook_sheet(source.name, source.whole())
    else:
        sheet = text_sheet(source.name, decode(source.whole()), otherwise)
    if not sheet.rows:
        raise InputError(f"{source.name} is empty")
    return sheet


def _titles_of_one_column(sheet: Sheet) -> int:
    """How many rows of text stand above a one-word header that has numbers below it."""
    cells = [max(row) for row in sheet.rows[: MAX_TITLES + 2]]
    first = next((i for i, cell in enumerate(cells) if _NUMBER_LIKE.fullmatch(cell)), 0)
    is_titled = first > 1 and " " in cells[0] and re.fullmatch(r"\w+", cells[first - 1])
    return first - 1 if is_titled else 0


def from_row(sheet: Sheet, start: int) -> Sheet:
    return sheet._replace(rows=sheet.rows[start:], lines=sheet.lines[start:]) if start else sheet


def without_titles(sheet: Sheet) -> Sheet:
    """Drop the rows of one filled cell that stand above the first row with several."""
    filled = ([i for i, cell in enumerate(row) if cell] for row in sheet.rows[: MAX_TITLES + 1])
    lone: list[int] = []
    for columns in filled:
        if len(columns) > 1:
            # A lone cell right of the first column heads a table whose corner is empty.
            is_header = (
                lone and lone[-1] > columns[0] and len(columns) == 2 and lone[-1] == columns[1]
            )
            return from_row(sheet, len(lone) - bool(is_header))
        lone.append(columns[0])
    return from_row(sheet, _titles_of_one_column(sheet))
