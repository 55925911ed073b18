"""Columns of text cells: plain lists when small, and `ArrowCells` when large."""

from abc import abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import overload

import numpy as np

from forensic_cli.arrays import Coded, Floats, Ints, encode


class LazyCells(Sequence[str]):
    """A column that makes Python strings only for the rows that are asked for."""

    @abstractmethod
    def texts(self, rows: range) -> list[str]: ...

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        rows = range(len(self))[index]
        return self.texts(rows) if isinstance(rows, range) else self.texts(range(rows, rows + 1))[0]


class PackedCells(LazyCells):
    """A column held by a library that can code and convert it without Python strings."""

    @abstractmethod
    def coded(self) -> Coded: ...

    @abstractmethod
    def floats(self) -> Floats | None:
        """The cells as numbers, or None unless every one is plainly a number."""

    @abstractmethod
    def concatenate(self, columns: Sequence[Sequence[str]]) -> "PackedCells": ...


class Generated(LazyCells):
    """Cells computed from their row number."""

    def __init__(self, count: int, cell: Callable[[int], str]) -> None:
        self._count, self._cell = count, cell

    def __len__(self) -> int:
        return self._count

    def texts(self, rows: range) -> list[str]:
        return list(map(self._cell, rows))


def chain(columns: Sequence[Sequence[str]]) -> Sequence[str]:
    """A view of several columns end to end."""
    columns = [column for column in columns if len(column)]
    if len(columns) == 1:
        return columns[0]
    starts = [0, *accumulate(map(len, columns))]

    def cell(row: int) -> str:
        part = bisect_right(starts, row) - 1
        return columns[part][row - starts[part]]

    return Generated(starts[-1], cell)


def concatenate(columns: Sequence[Sequence[str]]) -> Sequence[str]:
    for column in columns:
        if isinstance(column, PackedCells):
            return column.concatenate(columns)
    return [cell for column in columns for cell in column]


def coded(cells: Sequence[str]) -> Coded:
    """The distinct cells in order of first appearance, and each row's place among them."""
    return cells.coded() if isinstance(cells, PackedCells) else encode(cells)


def merge_coded(parts: Sequence[Coded]) -> Coded:
    """Coded columns end to end, with one set of labels."""
    if len(parts) == 1:
        return parts[0]
    merged = coded(concatenate([part.labels for part in parts]))
    starts = accumulate((len(part.labels) for part in parts), initial=0)
    codes = [merged.codes[start:][part.codes] for start, part in zip(starts, parts, strict=False)]
    return Coded(merged.labels, np.concatenate([np.empty(0, np.int32), *codes]))


def first_row(column: Coded, label: int) -> int:
    return int(np.argmax(column.codes == label))


def empty_rows(column: Coded) -> Ints:
    if "" not in column.labels:
        return np.empty(0, np.intp)
    return np.flatnonzero(column.codes == column.labels.index(""))
