"""Tables of traits: the records of candidates, and what is known of the missing people."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from forensic_cli.arrays import Coded, Ints, distinct_rows
from forensic_cli.errors import InputError, listing, naming, warn
from forensic_cli.evidence.binned_traits import DateTrait, RangeTrait
from forensic_cli.evidence.category_traits import NOT_RECORDED, Member
from forensic_cli.evidence.traits import Trait, TraitOfPeople
from forensic_cli.io.cells import first_row, merge_coded
from forensic_cli.io.dates import DateOrder
from forensic_cli.io.numbers import parse_numbers
from forensic_cli.io.source import Source
from forensic_cli.io.table import Table, read_table
from forensic_cli.io.trait_values import column_of_days, column_of_numbers

_END = r"([+-]?[0-9.,]+)"
_RANGE = re.compile(rf"{_END}(?:\s*(?:[-–—]|to)\s*{_END})?")


class Records(NamedTuple):
    """`values` has an array for each trait. `columns` names those that some input has."""

    ids: Sequence[str]
    values: list[NDArray[Any]]
    columns: set[str]


class People(NamedTuple):
    ids: Sequence[str]
    traits: list[TraitOfPeople]


def _columns_present(table: Table, traits: Sequence[Trait]) -> list[str]:
    names = [name for trait in traits for name in trait.columns]
    if not (present := [name for name in names if table.find(name) is not None]):
        raise InputError(
            f"{table.name} has no column for any trait ({listing(names)}); "
            f"its header is {listing(table.header)}"
        )
    return present


def _ids(tables: Sequence[Table], are_paired: bool) -> Sequence[str]:
    """Each id becomes a case, or one side of RECORD=PERSON."""
    ids = merge_coded([table.names(table.require("id")) for table in tables])

    def place(row: int) -> str:
        for table in tables:
            if row < len(table):
                break
            row -= len(table)
        return table.place(row)

    if len(ids.labels) < len(ids.codes):
        again = int(np.argmax(ids.codes != np.arange(len(ids.codes))))
        first = first_row(ids, int(ids.codes[again]))
        raise InputError(f"{place(again)}: the id {ids.label(again)} is also at {place(first)}")
    for row, text in enumerate(ids.labels if are_paired else ()):
        if "=" in text:
            raise InputError(f"{place(row)}: the id {text} holds =, which parts record from person")
    return ids.labels


def _cells(table: Table, name: str) -> Coded:
    """An absent column is one of empty cells."""
    column = table.find(name)
    return Coded([""], np.zeros(len(table), np.int32)) if column is None else table.coded(column)


def _positions(table: Table, member: Member) -> Ints:
    cells = _cells(table, member.name)
    positions = np.full(len(cells.labels), NOT_RECORDED, np.int32)
    for label, text in enumerate(cells.labels):
        try:
            positions[label] = member.position(text) if text else NOT_RECORDED
        except InputError as fault:
            row = first_row(cells, label)
            raise table.error(row, table.find(member.name), str(fault)) from None
    return positions[cells.codes]


def _recorded(table: Table, trait: Trait, date_order: DateOrder | None) -> NDArray[Any]:
    if not isinstance(trait, RangeTrait | DateTrait):
        return np.column_stack([_positions(table, member) for member in trait.members])
    if (column := table.find(trait.name)) is None:
        return np.full(len(table), np.nan)
    if isinstance(trait, DateTrait):
        return column_of_days(table, column, date_order)
    return column_of_numbers(table, column)


def read_records(
    paths: Sequence[str],
    traits: Sequence[Trait],
    date_order: DateOrder | None = None,
    allow_empty: bool = False,
    are_paired: bool = False,
) -> Records:
    """The records of all files, in order. `are_paired` says that each will meet several people."""
    tables = [read_table(Source(path, "records of traits"), allow_empty) for path in paths]
    columns = {name for table in tables for name in _columns_present(table, traits)}
    ids = _ids(tables, are_paired)
    values = [
        np.concatenate([_recorded(table, trait, date_order) for table in tables])
        for trait in traits
    ]
    return Records(ids, values, columns)


def _range(text: str) -> tuple[float, float]:
    if (ends := _RANGE.fullmatch(text)) is None:
        raise InputError(f"{text} is not a range such as 34-46")
    low, high = parse_numbers([ends[1], ends[2] or ends[1]]).tolist()
    if low > high:
        raise InputError(f"the range {text} runs backwards")
    return low, high


def _of_people(table: Table, trait: Trait, date_order: DateOrder | None) -> TraitOfPeople:
    """People whose cells agree share one variant of the trait."""
    columns = [_cells(table, name) for name in trait.columns]
    rows, variant_of = distinct_rows(np.column_stack([column.codes for column in columns]))
    days = _recorded(table, trait, date_order) if isinstance(trait, DateTrait) else np.empty(0)
    variants: list[Trait] = []
    for row in rows.tolist():
        cells = tuple(column.label(row) for column in columns)
        with naming(table.place(row, table.find(trait.name))):
            if not any(cells):
                variants.append(replace(trait, value=None))
                continue
            if isinstance(trait, DateTrait):
                variants.append(replace(trait, value=float(days[row])))
            elif isinstance(trait, RangeTrait):
                variants.append(replace(trait, value=_range(cells[0])))
            else:
                variants.append(replace(trait, value=cells))
            variants[-1].outcomes()
    return TraitOfPeople(variants, variant_of)


def read_people(
    path: str, traits: Sequence[Trait], records: Records, date_order: DateOrder | None = None
) -> People:
    """The missing people, whose cells replace the traits' own values."""
    table = read_table(Source(path, "the missing people"))
    if absent := sorted(records.columns - set(_columns_present(table, traits))):
        warn(f"{table.name} has no column {listing(absent)}, so those records give LR 1")
    return People(_ids([table], True), [_of_people(table, trait, date_order) for trait in traits])
