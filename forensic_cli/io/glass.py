"""Tables of glass measurements: a row for each, and a column for each element."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forensic_cli.arrays import Bools, Coded, Floats, Ints, distinct_rows
from forensic_cli.errors import InputError, listing, warn
from forensic_cli.glass.measurements import Measurements, Scale, Transform
from forensic_cli.io.cells import merge_coded
from forensic_cli.io.source import Source
from forensic_cli.io.table import REMARK_COLUMNS, Table, read_table
from forensic_cli.names import name_key

MAX_ELEMENTS = 40
# Squares and ratios of values in this range are far from a double's limits.
_SMALLEST, _LARGEST = 1e-30, 1e30
_NOT_ELEMENTS = {"item", "fragment", "replicate", "type", "fold", *REMARK_COLUMNS}


def _refuse(table: Table, column: int, faulty: Bools, cause: str) -> None:
    if faulty.any():
        row = int(faulty.argmax())
        raise table.error(row, column, f"{table.columns[column][row]} {cause}")


def _amounts(table: Table, column: int, scale: Scale) -> Floats:
    try:
        values = table.numbers(column)
    except InputError as error:
        if not any(cell[:1].isdigit() for cell in table.columns[column][:100]):
            raise InputError(
                f"{error}. If this column is no element, name the elements with --elements"
            ) from None
        raise
    if scale.denominator or scale.transform != "none":
        cause = "is negative; logarithms need --denominator none --transform none"
        _refuse(table, column, values < 0, cause)
    size = np.abs(values)
    extreme = (size > _LARGEST) | ((size < _SMALLEST) & (size > 0))
    _refuse(table, column, extreme, f"is past the limits of {_SMALLEST:g} and {_LARGEST:g}")
    return values


def _ratios(table: Table, scale: Scale) -> Floats:
    denominator = np.ones(len(table))
    if scale.denominator:
        if (column := table.find(scale.denominator)) is None:
            raise InputError(
                f"{table.name} has no column {scale.denominator}, the --denominator; its header is "
                f"{listing(table.header)}"
            )
        denominator = _amounts(table, column, scale)
        _refuse(table, column, denominator == 0, "cannot be a denominator")
    ratios = []
    for column in [table.require(element) for element in scale.elements]:
        ratios.append(_amounts(table, column, scale) / denominator)
        if scale.transform == "log10":
            _refuse(table, column, ratios[-1] == 0, "has no log10; --transform sqrt takes zeros")
    return np.column_stack(ratios)


def _numbered_by_appearance(keys: Ints) -> tuple[Ints, Ints]:
    """Each distinct row's first place, in order, and each row's number among those."""
    first, number = distinct_rows(keys)
    return np.sort(first), np.argsort(np.argsort(first))[number]


@dataclass(frozen=True)
class GlassFiles:
    """Tables end to end. `item` is the item of each of their rows."""

    tables: Sequence[Table]
    item: Coded

    def _locate(self, row: int) -> tuple[Table, int]:
        for table in self.tables:
            if row < len(table):
                break
            row -= len(table)
        return table, row

    def _place(self, row: int) -> str:
        table, row = self._locate(row)
        return table.place(row)

    def has(self, name: str) -> bool:
        return any(table.find(name) is not None for table in self.tables)

    def scale(
        self, denominator: str | None, transform: Transform, elements: Sequence[str] = ()
    ) -> Scale:
        """The scale of these `elements`, or else of every column that has no other meaning."""
        for name in elements:
            if name_key(name) in _NOT_ELEMENTS:
                raise InputError(f"--elements: {name} is not an element")
        if name_key(denominator or "") in _NOT_ELEMENTS:
            raise InputError(f"--denominator: {denominator} is not an element")
        found: dict[str, str] = {}
        for table in self.tables:
            table.require("item")
            if not elements and "" in table.header:
                raise InputError(f"{table.name}: column {table.header.index('') + 1} has no name")
            for name in [table.header[table.require(e)] for e in elements] or table.header:
                if name_key(name) not in {*_NOT_ELEMENTS, name_key(denominator or "")}:
                    found.setdefault(name_key(name), name)
        if not found:
            beside = f" but the --denominator {denominator}" if denominator else ""
            raise InputError(f"{self.tables[0].name} has no element{beside}")
        if len(found) > MAX_ELEMENTS:
            raise InputError(
                f"{len(found)} elements are past the limit of {MAX_ELEMENTS}; choose some with "
                "--elements"
            )
        return Scale(list(found.values()), denominator, transform)

    def measurements(self, scale: Scale) -> Measurements:
        ratios = np.concatenate([_ratios(table, scale) for table in self.tables])
        for name in ("type", "fold"):
            self._labels(name)  # two of them for an item mean that two items share a name
        if self.has("fragment"):
            named = merge_coded([table.names(table.require("fragment")) for table in self.tables])
            first, fragment = _numbered_by_appearance(
                np.column_stack([self.item.codes, named.codes])
            )
        else:
            first = fragment = np.arange(len(ratios))
        item = self.item.codes[first].astype(np.intp)
        return Measurements(scale, list(self.item.labels), ratios, fragment, item)

    def _labels(self, name: str) -> Coded:
        """Each row's type or fold, or "". Spellings that differ by letter case are one label."""
        written = merge_coded(
            [
                Coded([""], np.zeros(len(table), np.int32))
                if (column := table.find(name)) is None
                else table.coded(column)
                for table in self.tables
            ]
        )
        spelling: dict[str, str] = {}
        counts = np.bincount(written.codes, minlength=len(written.labels))
        for label in np.argsort(-counts, kind="stable").tolist():
            spelling.setdefault(written.labels[label].casefold(), written.labels[label])
        labels = sorted(spelling.values())
        number = {label.casefold(): code for code, label in enumerate(labels)}
        codes = np.array([number[label.casefold()] for label in written.labels], np.intp)
        codes = codes[written.codes]

        filled = np.flatnonzero(codes != number.get("", -1))
        _, first, item = np.unique(self.item.codes[filled], return_index=True, return_inverse=True)
        earliest = filled[first][item]
        if (differs := codes[filled] != codes[earliest]).any():
            row, before = int(filled[differs.argmax()]), int(earliest[differs.argmax()])
            raise InputError(
                f"{self._place(row)}: item {self.item.label(row)} has two {name}s, "
                f"{labels[codes[row]]} here and {labels[codes[before]]} at {self._place(before)}"
            )
        return Coded(labels, codes)

    def of_items(self, name: str) -> Coded:
        """Each item's `type` or `fold`, which every row must have. The labels sort as text."""
        for table in self.tables:
            table.require(name)
        rows = self._labels(name)
        if rows.labels[0] == "":
            row = int(rows.codes.argmin())
            raise InputError(
                f"{self._place(row)}: item {self.item.label(row)} has no {name}; the cell is empty"
            )
        return Coded(rows.labels, rows.codes[np.unique(self.item.codes, return_index=True)[1]])


def read_glass(paths: Sequence[str] | None, allow_empty: bool = False) -> GlassFiles:
    """Read the files, or standard input if there are none."""
    tables: list[Table] = []
    items: list[Coded] = []
    file_of: dict[str, str] = {}
    for path in paths or ["-"]:
        table = read_table(Source(path, "glass measurements"), allow_empty)
        if any(table.name == other.name for other in tables):
            raise InputError(f"{table.name} is named twice, so its rows would be counted twice")
        tables.append(table)
        items.append(table.names(table.require("item")))
        if again := [name for name in items[-1].labels if name in file_of]:
            warn(
                f"{table.name} has items that {file_of[again[0]]} has too, and the rows of each "
                f"are taken as one item's: {listing(again)}"
            )
        file_of |= dict.fromkeys(items[-1].labels, table.name)
    return GlassFiles(tables, merge_coded(items))
