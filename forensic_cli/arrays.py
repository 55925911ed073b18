"""Array types that every layer shares."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]


class Coded(NamedTuple):
    """A column of text whose row i is `labels[codes[i]]`."""

    labels: Sequence[str]
    codes: Ints

    def label(self, row: int | np.integer[Any]) -> str:
        return self.labels[int(self.codes[row])]


def encode(texts: Sequence[str]) -> Coded:
    """Number the distinct texts in order of first appearance."""
    labels = list(dict.fromkeys(texts))
    position = dict(zip(labels, range(len(labels)), strict=True))
    return Coded(labels, np.fromiter(map(position.__getitem__, texts), np.int32, len(texts)))


def distinct(values: NDArray[Any]) -> NDArray[Any]:
    """The sorted distinct values. A bare `np.unique` imports `numpy.ma`, which takes 12 ms."""
    return np.unique(values, return_counts=True)[0]


def distinct_rows(rows: NDArray[Any]) -> tuple[Ints, Ints]:
    """The index of each distinct row's first occurrence, and each row's place among those."""
    flat = np.ascontiguousarray(rows).reshape(len(rows), rows[:1].size)
    if flat.size == 0:
        return np.arange(min(len(rows), 1)), np.zeros(len(rows), np.intp)
    keys = flat if flat.shape[1] == 1 else flat.view(np.dtype((np.void, flat[0].nbytes)))
    _, first, inverse = np.unique(keys.ravel(), return_index=True, return_inverse=True)
    return first, inverse


def groups(rows: NDArray[Any]) -> Iterator[Ints]:
    """The indices of the rows that are equal, for each distinct row."""
    if len(rows):
        _, inverse = distinct_rows(rows)
        yield from np.split(
            np.argsort(inverse, kind="stable"), np.cumsum(np.bincount(inverse))[:-1]
        )


def log10(values: Floats) -> Floats:
    """log10 that gives -inf for 0 without a warning."""
    with np.errstate(divide="ignore"):
        return np.log10(values)
