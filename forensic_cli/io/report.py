"""What a command hands back: a table, and what is to be said about it."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from numpy.typing import NDArray

from forensic_cli.arrays import Coded, Floats, Ints


class FromLog10(NamedTuple):
    """A column of numbers written from their logs, so that 3.2e+4071 does not overflow."""

    log10: Floats


class Repeated(NamedTuple):
    """A column whose row i is `values[rows[i]]`. Each of the values is formatted once."""

    values: "Column"
    rows: Ints


# None, NaN and "" are empty cells. A column is one of text if it holds any string.
Column = Sequence[str | int | float | None] | NDArray[Any] | Coded | FromLog10 | Repeated
Columns = Mapping[str, Column]


class Report(NamedTuple):
    """`table` may be a stream of chunks with the same columns; there must be at least one.

    `notes` stand beneath the table on a terminal, and `model` goes to the audit log.
    """

    table: Columns | Iterable[Columns]
    notes: Sequence[str] = ()
    model: Mapping[str, Any] = MappingProxyType({})
    status: int = 0


def lr_columns(log10_lr: Floats) -> dict[str, Column]:
    return {"lr": FromLog10(log10_lr), "log10_lr": log10_lr}


def row_count(columns: Columns) -> int:
    column = next(iter(columns.values()))
    if isinstance(column, Coded | FromLog10 | Repeated):
        return len(column[-1])
    return len(column)
