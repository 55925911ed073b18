"""The `population` of a trait: relative weights, a uniform spread, or a table of people."""

import math
import os
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Coded, Floats, encode
from forensic_cli.errors import InputError, naming
from forensic_cli.evidence.binned_traits import Observed, Uniform, observed
from forensic_cli.io import trait_values
from forensic_cli.io.cells import first_row
from forensic_cli.io.dates import DateOrder
from forensic_cli.io.strict_yaml import Text, Value, as_mapping
from forensic_cli.io.table import Table, read_table
from forensic_cli.io.trait_values import number, scalar, scalars

MAX_COMBINATIONS = 10**6
MAX_MEMBERS = 12
_LIKE_A_COUNT = ("counts", "n", "freq", "frequency", "proportion", "percent", "share")


class Counted(NamedTuple):
    """The categories of each member, and `weights` with an axis for each member."""

    categories: list[list[str]]
    weights: Floats


def is_uniform(population: Value) -> bool:
    return isinstance(population, dict) and isinstance(population.get(Text("uniform")), list)


def _ends(population: Value, key: Text) -> list[Text]:
    ((word, ends),) = as_mapping(population, key.place, ["uniform"]).items()
    return scalars(ends, word, 2)


def _nested_weights(value: Value, key: Text, depth: int) -> Iterator[tuple[list[Text], float]]:
    """Each path of `depth` keys, with the weight at its end."""
    if depth == 0:
        yield [], number(value, key, low=0)
        return
    if not isinstance(value, dict) or not value or "" in value:
        raise InputError(
            f"{key.place}: {key} needs relative weights, such as {{F: 1, M: 1}}, "
            "or the name of a table"
        )
    for category, inner in value.items():
        for path, weight in _nested_weights(inner, category, depth - 1):
            yield [category, *path], weight


def _counts(table: Table) -> Floats:
    if (column := table.find("count")) is None:
        if (other := table.find(*_LIKE_A_COUNT)) is not None:
            raise InputError(
                f"{table.name} has no column count, so each row would be one person; "
                f"rename {table.header[other]} to count if it weighs the rows, or else remove it"
            )
        return np.ones(len(table))
    counts = trait_values.column_of_numbers(table, column)
    if len(faulty := np.flatnonzero(~(counts >= 0))):
        cell = table.columns[column][row := int(faulty[0])]
        raise table.error(row, column, f"{cell} is negative" if cell else "the cell is empty")
    return counts


def _categories(table: Table, name: str) -> Coded:
    column = table.require(name)
    cells = table.coded(column)
    spellings: dict[str, str] = {}
    for label, text in enumerate(cells.labels):
        if text.casefold() == "total":
            cause = f"{text} would be a category, and count everyone twice; remove the row"
            raise table.error(first_row(cells, label), column, cause)
        # Other punctuation tells categories apart, as in the blood groups A+ and A-.
        plain = unicodedata.normalize("NFKC", text).casefold().rstrip(".") or text
        if (other := spellings.setdefault(plain, text)) != text:
            cause = f"{text} and {other} would be two categories; spell them alike"
            raise table.error(first_row(cells, label), column, cause)
    return cells


def _cross_tabulate(columns: Sequence[Coded], counts: Floats, key: Text) -> Counted:
    """A row with an empty cell says nothing about the combinations, and is left out."""
    shape = [len(column.labels) for column in columns]
    if math.prod(shape) > MAX_COMBINATIONS or len(shape) > MAX_MEMBERS:
        raise InputError(
            f"{key.place}: {math.prod(shape):,} combinations of {len(shape)} traits are past the "
            f"limit of {MAX_COMBINATIONS:,} combinations of {MAX_MEMBERS} traits"
        )
    cells = np.ravel_multi_index([column.codes for column in columns], shape)
    weights = np.bincount(cells, counts, math.prod(shape)).reshape(shape)
    filled = [np.flatnonzero([bool(text) for text in column.labels]) for column in columns]
    categories = [[str(text) for text in column.labels if text] for column in columns]
    return Counted(categories, weights[np.ix_(*filled)].astype(np.float64))


@dataclass(frozen=True)
class Populations:
    """Reads the populations of one YAML file, whose tables lie in `folder`."""

    folder: str
    date_order: DateOrder | None
    _tables: dict[str, Table] = field(default_factory=dict)

    def _table(self, name: Text, key: Text) -> Table:
        if "\0" in name:
            raise InputError(f"{key.place}: {name} is not the name of a file")
        path = os.path.join(self.folder or os.curdir, os.path.expanduser(scalar(name, key)))
        if path not in self._tables:
            with naming(f"{key.place}, {key}"):
                self._tables[path] = read_table(path)
        return self._tables[path]

    def of_categories(self, population: Value, key: Text, members: Sequence[str]) -> Counted:
        if isinstance(population, Text):
            table = self._table(population, key)
            return _cross_tabulate([_categories(table, m) for m in members], _counts(table), key)
        paths, weights = zip(*_nested_weights(population, key, len(members)), strict=True)
        columns = [encode(categories) for categories in zip(*paths, strict=True)]
        return _cross_tabulate(columns, np.array(weights), key)

    def of_numbers(
        self, population: Value, key: Text, name: str, are_dates: bool = False
    ) -> Uniform | Observed:
        def parsed(texts: list[Text]) -> Floats:
            if are_dates:
                return trait_values.days(texts, self.date_order)
            return np.array([number(text, key) for text in texts])

        if is_uniform(population):
            low, high = parsed(ends := _ends(population, key)).tolist()
            high += are_dates  # the last day counts in full
            if low >= high:
                raise InputError(f"{key.place}: uniform from {ends[0]} to {ends[1]} holds nobody")
            return Uniform(low, high)
        if not isinstance(population, Text):
            if isinstance(population, dict) and any(
                isinstance(entry, list) for entry in population.values()
            ):
                as_mapping(population, key.place, ["uniform"])
            paths, weights = zip(*_nested_weights(population, key, 1), strict=True)
            return observed(parsed([path[0] for path in paths]), np.array(weights))
        table = self._table(population, key)
        if are_dates:
            values = trait_values.column_of_days(table, table.require(name), self.date_order)
        else:
            values = trait_values.column_of_numbers(table, table.require(name))
        if not (recorded := ~np.isnan(values)).any():
            raise InputError(f"{table.name}: the column {name} is empty")
        return observed(values[recorded], _counts(table)[recorded])
