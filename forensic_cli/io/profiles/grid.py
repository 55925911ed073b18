"""A table of any length, held as numbers that stand for its distinct cells."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Coded, Ints, encode
from forensic_cli.io import cells
from forensic_cli.io.table import Table, line_numbers

ID_COLUMNS = (
    "Sample Name",
    "id",
    "sample",
    "sample id",
    "specimen id",
    "ind",
    "name",
    "sample file",
)
MARKER_COLUMNS = ("Marker", "Locus", "System")
POPULATION_COLUMNS = ("pop", "population")


class Grid(NamedTuple):
    """`labels[codes[i, row]]` is the cell of the ith chosen column.

    `table` holds the header and the lines, and only those other columns that were asked for.
    """

    table: Table
    labels: list[str]
    codes: Ints

    def labels_in(self, columns: Sequence[int]) -> list[str]:
        if len(columns) == len(self.codes):
            return self.labels
        used = np.zeros(len(self.labels), bool)
        used[self.codes[list(columns)]] = True
        return [self.labels[code] for code in np.flatnonzero(used).tolist()]


def read_grid(chunks: Iterable[Table], coded: Sequence[int], kept: Iterable[int | None]) -> Grid:
    """Code the columns `coded` with one set of labels, and keep the columns `kept` as they are."""
    parts: list[Coded] = []
    lines = []
    others: dict[int, list[Sequence[str]]] = {column: [] for column in kept if column is not None}
    for chunk in chunks:
        flat = cells.coded(cells.concatenate([chunk.columns[column] for column in coded]))
        parts.append(Coded(list(flat.labels), flat.codes.reshape(len(coded), len(chunk))))
        lines.append(line_numbers(chunk))
        for column, pieces in others.items():
            pieces.append(chunk.columns[column])
    columns: list[Sequence[str]] = [()] * len(chunk.header)
    for column, pieces in others.items():
        columns[column] = cells.concatenate(pieces)
    table = replace(chunk, columns=columns, lines=np.concatenate(lines))
    if len(parts) == 1:
        return Grid(table, list(parts[0].labels), parts[0].codes)

    labels = encode([label for part in parts for label in part.labels])
    codes, stop, end = np.empty((len(coded), len(table)), np.int32), len(table), len(labels.codes)
    while parts:  # each is freed as soon as it is copied
        part = parts.pop()
        start, end = stop - part.codes.shape[1], end - len(part.labels)
        codes[:, start:stop], stop = labels.codes[end:][part.codes], start
    return Grid(table, list(labels.labels), codes)
