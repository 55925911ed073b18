"""A table with a header: columns found by name, and cells that know their place in the file."""

import codecs
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from forensic_cli.arrays import Coded, Floats, Ints
from forensic_cli.errors import InputError, listing, suggestion
from forensic_cli.io import cells as column_of
from forensic_cli.io.numbers import BadCell, parse_log10s, parse_numbers
from forensic_cli.io.sheet import (
    Sheet,
    from_row,
    is_json,
    is_workbook,
    read_sheet,
    split_rows,
    text_sheet,
    without_titles,
)
from forensic_cli.io.source import MAX_FILE_BYTES, Source, decode
from forensic_cli.names import name_key

MAX_LINE_BYTES = 50 * 10**6
FIRST_LINES = 100
REMARK_COLUMNS = frozenset({"comment", "comments", "remark", "remarks", "note", "notes"})
_WRITTEN_BY_US = ({"lr", "log10_lr"}, {"p_hp", "p_hd"})


@dataclass(frozen=True)
class Table:
    """Columns of trimmed text. A column is addressed by its index, which `find` gives."""

    name: str
    header: Sequence[str]
    columns: Sequence[Sequence[str]]
    lines: Ints | range
    delimiter: str = ""
    unit: str = "line"

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def keys(self) -> list[str]:
        return [name_key(name) for name in self.header]

    def find(self, *names: str) -> int | None:
        """The column with the first of `names` that any has, whatever its case and punctuation."""
        for key in map(name_key, names):
            if self.keys.count(key) > 1:
                raise InputError(
                    f"{self.name}: two columns are named {self.header[self.keys.index(key)]}"
                )
            if key in self.keys:
                return self.keys.index(key)
        return None

    def require(self, *names: str) -> int:
        if (column := self.find(*names)) is None:
            raise InputError(
                f"{self.name} has no column {' or '.join(names)}; "
                f"its header is {listing(self.header)}"
            )
        return column

    def allow_only(self, names: Sequence[str]) -> None:
        known = set(map(name_key, names))
        for name, key in zip(self.header, self.keys, strict=True):
            if key not in known:
                raise InputError(
                    f"{self.name}: unknown column {name or '(no name)'}{suggestion(name, names)}; "
                    f"the columns are {listing(names)}"
                )

    def place(self, row: int, column: int | None = None) -> str:
        named = f", column {self.header[column] or column + 1}" if column is not None else ""
        return f"{self.name}, {self.unit} {self.lines[row]}{named}"

    def error(self, row: int, column: int | None, cause: str) -> InputError:
        return InputError(f"{self.place(row, column)}: {cause}")

    def texts(self, column: int) -> list[str]:
        return list(self.columns[column])

    def coded(self, column: int) -> Coded:
        return column_of.coded(self.columns[column])

    def names(self, column: int) -> Coded:
        """As `coded`, for a column in which an empty cell is an error."""
        names = self.coded(column)
        if len(empty := column_of.empty_rows(names)):
            raise self.error(int(empty[0]), column, "the cell is empty")
        return names

    def numbers(self, column: int, blanks: Sequence[str] = ()) -> Floats:
        """The column as numbers, infinities included. Cells among `blanks` are NaN."""
        try:
            return parse_numbers(self.columns[column], blanks, self.delimiter == ";")
        except BadCell as fault:
            raise self.error(fault.row, column, fault.cause) from None

    def log10s(self, column: int, blanks: Sequence[str] = ()) -> Floats:
        """log10 of a column of numbers that are not negative, and may be as large as 1e+5000."""
        try:
            return parse_log10s(self.columns[column], blanks, self.delimiter == ";")
        except BadCell as fault:
            raise self.error(fault.row, column, fault.cause) from None


def _from_rows(sheet: Sheet, header: Sequence[str], width: int) -> Table:
    for row, cells in enumerate(sheet.rows):
        if len(cells) != width or any(cells[len(header) :]):
            raise InputError(
                f"{sheet.place(row)}: {len(cells)} cells, where the header has {len(header)}"
            )
    columns = [list(column) for column in zip(*sheet.rows, strict=True)] or [[]] * width
    lines = np.array(sheet.lines, np.int64)
    return Table(
        sheet.name, header[:width], columns[: len(header)], lines, sheet.delimiter, sheet.unit
    )


def _row_width(sheet: Sheet) -> int:
    """The header's length, unless all rows differ from it alike, by trailing empty cells."""
    header, widths = sheet.rows[0], set(map(len, sheet.rows[1:]))
    if len(widths) == 1 and not any(header[min(widths) :]):
        return min(widths)
    return len(header)


def _without_blank_columns(table: Table) -> Table:
    kept = [i for i, name in enumerate(table.header) if name or any(table.columns[i])]
    if len(kept) == len(table.header):
        return table
    return replace(
        table, header=[table.header[i] for i in kept], columns=[table.columns[i] for i in kept]
    )


def _below_header(sheet: Sheet) -> Table:
    sheet = without_titles(sheet)
    return _from_rows(from_row(sheet, 1), sheet.rows[0], _row_width(sheet))


def sheet_table(sheet: Sheet) -> Table:
    """The table whose header is the sheet's first row below any titles."""
    return _without_blank_columns(_below_header(sheet))


def _check_finished(source: Source, sheet: Sheet, last_block: bytes) -> None:
    """Our writers hold back the last newline until they have succeeded."""
    ours = sheet.delimiter == "\t" and any(names <= set(sheet.rows[0]) for names in _WRITTEN_BY_US)
    if source.is_pipe and ours and not last_block.rstrip(b"\0").endswith((b"\n", b"\r")):
        raise InputError(
            f"{source.name} was cut short: it lacks its last newline, so the command before failed"
        )


def _whole_rows(source: Source, limit: int | None) -> Iterator[bytes]:
    """Blocks that end where a row does. Only the last may lack its newline."""
    held = b""
    for block in source.blocks(limit):
        held += block
        end = held.rfind(b"\n") + 1 or held.rfind(b"\r", 0, -1) + 1
        in_quotes = b'"' in held and held.count(b'"', 0, end) % 2
        if end and (not in_quotes or len(held) > MAX_LINE_BYTES):
            yield held[:end]
            held = held[end:]
        elif len(held) > MAX_LINE_BYTES:
            raise InputError(
                f"{source.name} has a line past the limit of {MAX_LINE_BYTES // 10**6} MB"
            )
    if held:
        yield held


def _count_lines(block: bytes) -> int:
    return block.count(b"\n") + block.count(b"\r") - block.count(b"\r\n")


def _first_rows(block: bytes) -> bytes:
    """Whole rows, enough to show the layout."""
    end = quotes = 0
    for count, line in enumerate(block.splitlines(keepends=True)):
        end, quotes = end + len(line), quotes + line.count(b'"')
        if count >= FIRST_LINES and not quotes % 2:
            break
    return block[:end]


def _stream(source: Source, limit: int | None) -> Iterator[Table]:
    """Large delimited text. Its first rows settle the layout, and pyarrow splits the rest."""
    from forensic_cli.io.arrow_cells import split_columns

    blocks = _whole_rows(source, limit)
    first = next(blocks)
    start = _first_rows(first)
    sheet = without_titles(text_sheet(source.name, decode(start)))
    if not sheet.rows:
        raise InputError(f"{source.name} starts with more than {FIRST_LINES} empty lines")
    header, width = sheet.rows[0], _row_width(sheet)
    _check_finished(source, sheet, first)
    yield _from_rows(from_row(sheet, 1), header, width)
    line_number, block = 1 + _count_lines(start), first[len(start) :] or next(blocks, b"")
    while block:
        _check_finished(source, sheet, block)
        text = decode(block)
        split = split_columns(text, sheet.delimiter, width)
        if split is None or any(map(any, split.columns[len(header) :])):
            yield _from_rows(
                split_rows(source.name, text, sheet.delimiter, line_number), header, width
            )
            line_number += _count_lines(block)
        else:
            every = range(line_number, line_number + split.line_count)
            lines = every if split.rows is None else line_number + split.rows
            columns = split.columns[: len(header)]
            yield Table(source.name, header[:width], columns, lines, sheet.delimiter)
            line_number = every.stop
        block = next(blocks, b"")


def _is_streamed(source: Source) -> bool:
    utf16 = source.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return not (source.is_small or utf16 or is_workbook(source) or is_json(source.opening))


def read_chunks(
    source: Source,
    allow_empty: bool = False,
    limit: int | None = None,
    keep_blank_columns: bool = False,
) -> Iterator[Table]:
    """The table a run of rows at a time, in memory that does not grow with its length.

    There is at least one chunk, and all have the same header.
    """
    if _is_streamed(source):
        chunks = _stream(source, limit)
    else:
        sheet = read_sheet(source)
        if source.is_small:
            _check_finished(source, sheet, source.head)
        table = _below_header(sheet)
        chunks = iter([table if keep_blank_columns else _without_blank_columns(table)])
    rows = 0
    for chunk in chunks:
        rows += len(chunk)
        if len(chunk):
            yield chunk
    if not rows:
        if not allow_empty:
            raise InputError(f"{source.name} has a header but no rows")
        yield chunk


def read_table(source: Source | str | os.PathLike[str], allow_empty: bool = False) -> Table:
    """A whole table of TSV, CSV, JSON or xlsx, from a path or `-`."""
    opened = source if isinstance(source, Source) else Source(source)
    chunks = list(read_chunks(opened, allow_empty, MAX_FILE_BYTES))
    if len(chunks) == 1:
        return _without_blank_columns(chunks[0])
    columns = [
        column_of.concatenate(parts) for parts in zip(*(c.columns for c in chunks), strict=True)
    ]
    lines = np.concatenate([line_numbers(chunk) for chunk in chunks])
    return _without_blank_columns(replace(chunks[0], columns=columns, lines=lines))


def line_numbers(table: Table) -> Ints:
    lines = table.lines
    return np.arange(lines.start, lines.stop) if isinstance(lines, range) else lines
