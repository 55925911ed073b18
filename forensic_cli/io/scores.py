"""Tables of comparison scores, and of the measurements from which scores are made."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Coded, Floats
from forensic_cli.errors import InputError, listing
from forensic_cli.evidence.table import HP, NO_TRUTH
from forensic_cli.io.cells import Generated, merge_coded
from forensic_cli.io.evidence import read_truth, truth_column
from forensic_cli.io.report import Column, lr_columns
from forensic_cli.io.scores_columns import distinct_names, passed_truth
from forensic_cli.io.table import Table
from forensic_cli.names import name_key
from forensic_cli.scores.crossvalidation import Known
from forensic_cli.scores.features import Marks, Scorer

# These describe a mark even when they hold numbers. As measurements they would betray its source.
_NOT_MEASUREMENTS = re.compile(
    r"|id|source|case|item|truth|mark|replicate|fold|remarks?|notes?|comments?"
)
_LOOKS_NUMERIC = re.compile(r"[-+\u2212]?[.,]?[0-9][0-9.,]*([eE][-+]?[0-9]+)?")


class Comparisons(NamedTuple):
    """Scores to weigh, and the columns that name them."""

    scores: Floats
    case: Column | None
    item: Column | None = None
    truth: Column | None = None

    def evidence_columns(self, results: dict[str, Floats]) -> dict[str, Column]:
        columns: dict[str, Column] = {} if self.case is None else {"case": self.case}
        default_item = Coded(["score"], np.zeros(len(self.scores), np.int8))
        columns["item"] = default_item if self.item is None else self.item
        columns |= lr_columns(results["log10_lr"])
        if self.truth is not None:
            columns["truth"] = self.truth
        return columns | {"score": self.scores} | results


def _finite(table: Table, column: int) -> Floats:
    values = table.numbers(column)
    if len(infinite := np.flatnonzero(np.isinf(values))):
        row = int(infinite[0])
        raise table.error(row, column, f"{table.columns[column][row]} is not a finite number")
    return values


def _row_numbers(table: Table) -> Sequence[str]:
    return Generated(len(table), lambda row: str(row + 1))


def read_known(table: Table, needs_truth: bool = True, with_sources: bool = False) -> Known:
    scores = _finite(table, table.require("score"))
    column = table.require("truth") if needs_truth else table.find("truth")
    if column is None:
        return Known(scores, None)
    truth = read_truth(table, column)
    if len(empty := np.flatnonzero(truth == NO_TRUTH)):
        raise table.error(int(empty[0]), column, "the cell is empty, not hp or hd")
    found = map(table.find, ("source_a", "source_b")) if with_sources else ()
    if not (columns := [table.names(column) for column in found if column is not None]):
        return Known(scores, truth == HP)
    names = merge_coded(columns)
    return Known(
        scores, truth == HP, Coded(list(names.labels), names.codes.reshape(len(columns), -1).T)
    )


def read_comparisons(table: Table, own_cases: bool = False) -> Comparisons:
    """Items without a case join every case downstream, unless the rows must be `own_cases`."""
    case, item, truth = table.find("case"), table.find("item"), table.find("truth")
    numbers = _row_numbers(table) if item is None or own_cases else None
    return Comparisons(
        _finite(table, table.require("score")),
        numbers if case is None else table.columns[case],
        None if item is None else table.coded(item),
        None if truth is None else passed_truth(table, truth),
    )


def _measurement_columns(table: Table) -> list[int]:
    """A column with any number in it is a measurement, so a stray word in it is an error."""
    return [
        column
        for column, key in enumerate(table.keys)
        if not _NOT_MEASUREMENTS.fullmatch(key)
        and any(map(_LOOKS_NUMERIC.fullmatch, table.columns[column]))
    ]


def _values(table: Table, columns: Sequence[int]) -> Floats:
    return np.column_stack([_finite(table, column) for column in columns])


def read_marks(table: Table) -> Marks:
    source = table.names(table.require("source"))
    if not (columns := _measurement_columns(table)):
        raise InputError(f"{table.name} has no numeric columns of measurements")
    names = [table.header[column] for column in columns]
    return Marks(names, _values(table, _find_columns(table, names)), source)


def _find_columns(table: Table, names: Sequence[str]) -> list[int]:
    """The exact name comes first, since the punctuation of x-1.5 and x1.5 tells them apart."""
    exact: dict[str, int] = {}
    for column, name in enumerate(table.header):
        if name and exact.setdefault(name, column) != column:
            raise InputError(f"{table.name}: two columns are named {name}")
    taken = {name_key(name) for name in names if name in exact}
    spare = set(table.keys) - taken
    if missing := [name for name in names if name not in exact and name_key(name) not in spare]:
        raise InputError(f"{table.name} lacks these columns of the known marks: {listing(missing)}")
    columns = [exact[name] if name in exact else table.require(name) for name in names]
    if len(set(columns)) < len(columns):
        raise InputError(
            f"{table.name}: write the names of the columns as the known marks have them"
        )
    return columns


def compare_marks(table: Table, sources: Sequence[str], scores: Floats) -> Comparisons:
    """A row for each mark and source, with a truth if the table names each mark's source."""
    id_column, source_column = table.find("id"), table.find("source")
    ids = _row_numbers(table) if id_column is None else distinct_names(table, id_column).labels
    cases = [f"{mark}:{source}" for mark in ids for source in sources]
    if source_column is None or not all(own := table.texts(source_column)):
        return Comparisons(scores.ravel(), cases)
    is_hp = np.array([name == source for name in own for source in sources], bool)
    return Comparisons(scores.ravel(), cases, truth=truth_column(is_hp))


def score_marks(table: Table, scorer: Scorer) -> Comparisons:
    table.require("id")
    scores = scorer.scores(_values(table, _find_columns(table, scorer.columns)))
    return compare_marks(table, scorer.sources, scores)
