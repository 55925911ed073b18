"""Columns to cells of text, for every output format."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from forensic_cli.arrays import Coded, Floats, Ints
from forensic_cli.io.report import Column, Columns, FromLog10, Repeated, row_count

DIGITS = 15
# An LR is 10 to the power of a sum of logs, which leaves noise in its 14th digit.
LR_DIGITS = 13
BATCH_ROWS = 1 << 16

# Turns the cells of a column, and whether they are numbers, into a format's own values.
Finish = Callable[[list[str], bool], list[Any]]
_Batches = Callable[[slice], list[Any]]


def beyond_double(number: str) -> bool:
    value = abs(float(number))
    return value == math.inf or (value < 1e-307 and number != "0")


def format_numbers(values: Floats, digits: int = DIGITS) -> list[str]:
    values = values + 0.0  # turns -0 into 0
    texts = (f"%.{digits}g\n" * len(values) % tuple(values.tolist())).split()
    for row in np.flatnonzero(np.isnan(values)).tolist():
        texts[row] = ""
    if digits < LR_DIGITS:  # a posterior short of certainty must not be rounded up to it
        for row in np.flatnonzero((values < 1) & (values > 0.99)).tolist():
            texts[row] = f"{values[row]:.{max(digits, 2 - int(math.log10(1 - values[row])))}g}"
    return texts


def format_powers(log10: Floats, digits: int = LR_DIGITS) -> list[str]:
    extreme = np.isfinite(log10) & (np.abs(log10) > 300)
    texts = format_numbers(10.0 ** np.where(extreme, 0.0, log10), digits)
    for row in np.flatnonzero(extreme).tolist():
        exponent = math.floor(log10[row])
        mantissa = f"{10.0 ** (log10[row] - exponent):.{digits}g}"
        texts[row] = f"1e{exponent + 1:+}" if float(mantissa) == 10 else f"{mantissa}e{exponent:+}"
    return texts


def _mixed(cells: Sequence[Any], digits: int) -> tuple[list[str], bool]:
    kinds = set(map(type, cells))
    if kinds <= {str}:
        return list(cells), False
    floats = iter(format_numbers(np.array([c for c in cells if isinstance(c, float)]), digits))
    texts = ["" if c is None else next(floats) if isinstance(c, float) else str(c) for c in cells]
    return texts, not any(isinstance(cell, str) and cell for cell in cells)


def _once_each(values: Any, render: Callable[[Any], list[Any]]) -> list[Any]:
    """Render an array, each distinct value once where a sample shows that they repeat."""
    sample = values[:: max(1, len(values) // 2000)]
    if len(values) < 1000 or len(set(sample.tolist())) > 0.9 * len(sample):
        return render(values)
    distinct, inverse = np.unique(values, return_inverse=True)
    cells: list[Any] = _objects(render(distinct))[inverse].tolist()
    return cells


def _objects(cells: list[Any]) -> Any:
    return np.fromiter(cells, object, len(cells))


def _looked_up(values: Column, rows: Ints, finish: Finish, digits: int) -> _Batches:
    """Batches of `values[rows]`. Each renders only the span of the values that it uses."""
    render = _batches(values, finish, digits)
    span, cells = (0, 0), _objects([])

    def batch(part: slice) -> list[Any]:
        nonlocal span, cells
        low, high = int(rows[part].min()), int(rows[part].max()) + 1
        if low < span[0] or high > span[1]:
            # Rows that jump about would otherwise render a wide span again for every batch.
            span = (low, high) if high - low <= BATCH_ROWS else (0, int(rows.max()) + 1)
            cells = _objects(render(slice(*span)))
        chosen: list[Any] = cells[rows[part] - span[0]].tolist()
        return chosen

    return batch


def _batches(column: Column, finish: Finish, digits: int) -> _Batches:
    if isinstance(column, Coded):
        return _looked_up(column.labels, column.codes, finish, digits)
    if isinstance(column, Repeated):
        return _looked_up(column.values, column.rows, finish, digits)

    def render(values: Any) -> list[Any]:
        if isinstance(column, FromLog10):
            return finish(format_powers(values, min(digits, LR_DIGITS)), True)
        if values.dtype.kind == "f":
            return finish(format_numbers(values, digits), True)
        return finish(list(map(str, (values + 0).tolist())), True)

    if isinstance(column, FromLog10):
        return lambda part: _once_each(column.log10[part], render)
    if isinstance(column, np.ndarray) and column.dtype.kind in "fiub":
        return lambda part: _once_each(column[part], render)
    return lambda part: finish(*_mixed(list(column[part]), digits))


def render_columns(
    columns: Columns, finish: Finish, digits: int = DIGITS, most: int | None = None
) -> Iterator[list[list[Any]]]:
    """The finished cells of every column, for one batch of the first `most` rows at a time."""
    renderers = [_batches(column, finish, digits) for column in columns.values()]
    count = row_count(columns) if most is None else min(most, row_count(columns))
    step = max(1, BATCH_ROWS * 16 // max(16, len(columns)))
    for start in range(0, count, step):
        yield [render(slice(start, min(start + step, count))) for render in renderers]


def render_rows(columns: Columns, finish: Finish) -> Iterator[Iterator[tuple[Any, ...]]]:
    return (zip(*batch, strict=True) for batch in render_columns(columns, finish))
