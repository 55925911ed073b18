"""The tables of a disaster: LRs of pairs, identifications already made, and who is missing."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Coded, Floats, Ints, distinct, encode
from forensic_cli.dvi.event import id_fault
from forensic_cli.dvi.pairs import Pairs, check_size, table_pairs
from forensic_cli.errors import InputError, listing, suggestion
from forensic_cli.genetics.pedigree import Sex
from forensic_cli.io.cells import Generated, chain, first_row, merge_coded
from forensic_cli.io.evidence import read_log10_lr
from forensic_cli.io.pedigrees import PedigreeFile
from forensic_cli.io.source import Source
from forensic_cli.io.table import Table, read_chunks, read_table

_YES, _NO = {"1", "1.0", "yes", "y", "true"}, {"", "0", "0.0", "no", "n", "false", "na", "-"}


class _Rows(NamedTuple):
    places: Sequence[str]
    victim: Coded
    missing: Coded
    item: Coded
    family: Coded
    log10_lr: Floats

    def pair(self, row: int) -> str:
        return f"{self.victim.label(row)} as {self.missing.label(row)}"


def missing_people(file: PedigreeFile) -> dict[str, Sex]:
    """Those whom the column `missing` marks, with their sexes."""
    marks = file.columns.get("missing", {})
    for person, mark in marks.items():
        if mark.casefold() not in _YES | _NO:
            raise InputError(
                f"{file.places[person]}, column missing: {mark} is not 1 or yes, nor 0, no or empty"
            )
    return {p: file.pedigree.sex(p) for p, mark in marks.items() if mark.casefold() in _YES}


def _split_cases(table: Table, column: int) -> list[Coded]:
    cases = table.texts(column)
    halves = "=".join(cases).split("=")
    sides = [encode(halves[side::2]) for side in (0, 1)]
    sides = [
        merge_coded([Coded([x.strip() for x in s.labels], s.codes), encode([])]) for s in sides
    ]
    if (
        len(halves) != 2 * len(cases)
        or not all("=" in case for case in cases)
        or any("" in side.labels for side in sides)
    ):
        for row, case in enumerate(cases):
            if case.count("=") != 1 or not all(map(str.strip, case.split("="))):
                cause = f"{case} is not VICTIM=MISSING" if case else "the cell is empty"
                raise table.error(row, column, cause)
    return sides


def _victim_and_missing(table: Table) -> list[Coded]:
    victim, missing, case = table.find("victim"), table.find("missing"), table.find("case")
    if victim is not None and missing is not None:
        sides = [table.names(victim), table.names(missing)]
    elif case is not None:
        sides = _split_cases(table, case)
    else:
        raise InputError(
            f"{table.name} has neither the columns victim and missing nor a column case; its "
            f"header is {listing(table.header, 8)}"
            + ("; profiles need --pedigree" if table.find("lr", "log10_lr") is None else "")
        )
    for side in sides:
        for label, name in enumerate(side.labels):
            if fault := id_fault(name):
                raise table.error(first_row(side, label), None, fault)
    return sides


def _optional(table: Table, *names: str) -> Coded:
    column = table.find(*names)
    return Coded([""], np.zeros(len(table), np.int32)) if column is None else table.coded(column)


def _chunk(table: Table) -> _Rows:
    name, unit, lines = table.name, table.unit, table.lines
    victim, missing = _victim_and_missing(table)
    places = Generated(len(lines), lambda row: f"{name}, {unit} {lines[row]}")
    item, family = _optional(table, "item", "marker"), _optional(table, "family")
    rows = _Rows(places, victim, missing, item, family, read_log10_lr(table))
    if len(infinite := np.flatnonzero(rows.log10_lr > 1e12)):
        row = int(infinite[0])
        value = "inf" if np.isinf(rows.log10_lr[row]) else "past the limit of 1e+1000000000000"
        cause = f"the LR of {rows.pair(row)} is {value}; give a certain identification in --fix"
        raise table.error(row, None, cause)
    return rows


def _read_rows(paths: Sequence[str], allow_empty: bool = False) -> _Rows:
    sources = (Source(path, "a table of LRs") for path in paths)
    chunks = [_chunk(table) for source in sources for table in read_chunks(source, allow_empty)]
    places, victim, missing, item, family, log10_lr = zip(*chunks, strict=True)
    coded = [merge_coded(column) for column in (victim, missing, item, family)]
    return _Rows(chain(places), coded[0], coded[1], coded[2], coded[3], np.concatenate(log10_lr))


def _repeats(rows: _Rows, cells: Ints) -> Iterator[tuple[int, int]]:
    """The rows that have the cell and the item of one before, each with the last such."""
    keys = cells * len(rows.item.labels) + rows.item.codes
    if not (keys[1:] > keys[:-1]).all():
        order = np.argsort(keys, kind="stable")
        later = np.flatnonzero(keys[order[1:]] == keys[order[:-1]])
        yield from zip(map(int, order[later]), map(int, order[later + 1]), strict=True)


def _cells(rows: _Rows) -> Ints:
    """Each row's place in a table of victims and missing people. No item may stand twice."""
    cells = rows.victim.codes.astype(np.int64) * len(rows.missing.labels) + rows.missing.codes
    for first, again in _repeats(rows, cells):
        item = f"the item {name} of " if (name := rows.item.label(again)) else ""
        raise InputError(
            f"{rows.places[again]}: {item}the pair {rows.pair(again)} is given twice, first at "
            f"{rows.places[first]}; LRs that multiply need different names in a column item"
        )
    return cells


def _check_families(rows: _Rows) -> None:
    people = len(rows.missing.labels)
    members: dict[str, list[str]] = {}
    if any(rows.family.labels):
        for key in distinct(rows.family.codes.astype(np.int64) * people + rows.missing.codes):
            family, person = divmod(int(key), people)
            members.setdefault(rows.family.labels[family], []).append(rows.missing.labels[person])
    for name, own in members.items():
        if name and len(own) > 1:
            raise InputError(
                f"the family {name} has several missing ({listing(own)}), which LRs of pairs "
                "cannot express; solve from genotypes, or accept the loss with --as-pairs"
            )


def read_pairs(paths: Sequence[str], as_pairs: bool = False, allow_empty: bool = False) -> Pairs:
    """A pair's items multiply, and a pair that is absent has LR 0."""
    rows = _read_rows(paths, allow_empty)
    bodies, people = list(rows.victim.labels), list(rows.missing.labels)
    check_size(len(bodies), len(people))
    cells = _cells(rows)
    if not as_pairs:
        _check_families(rows)
    log10_lr = np.full(len(bodies) * len(people), -np.inf)
    log10_lr[cells] = 0.0
    np.add.at(log10_lr, cells, rows.log10_lr)
    return table_pairs(bodies, people, log10_lr.reshape(len(bodies), len(people)))


def _indices(names: Coded, known: Sequence[str], noun: str, places: Sequence[str]) -> Ints:
    index = {name: number for number, name in enumerate(known)}
    for label, name in enumerate(names.labels):
        if name not in index:
            place, hint = places[first_row(names, label)], suggestion(name, known[:2000])
            raise InputError(f"{place}: there is no {noun} {name}{hint}")
    return np.array([index[name] for name in names.labels], np.int64)[names.codes]


def _bodies_and_people(
    victim: Coded, missing: Coded, pairs: Pairs, places: Sequence[str]
) -> tuple[Ints, Ints]:
    body = pairs.body_of_sample[_indices(victim, pairs.samples, "victim", places)]
    return body, _indices(missing, pairs.people, "missing person", places)


def read_further_evidence(paths: Sequence[str], pairs: Pairs, allow_empty: bool = False) -> Floats:
    """log10 LRs by body and person, where a pair that is absent has LR 1.

    Any sample speaks for its body. An item that two of them repeat is one finding, not two.
    """
    rows = _read_rows(paths, allow_empty)
    _cells(rows)
    body, person = _bodies_and_people(rows.victim, rows.missing, pairs, rows.places)
    cells, log10_lr = body * len(pairs.people) + person, rows.log10_lr
    telling = np.flatnonzero(log10_lr != 0)
    items = rows._replace(item=Coded(rows.item.labels, rows.item.codes[telling]))
    counts = np.ones(len(telling), bool)
    for first, again in _repeats(items, cells[telling]):
        counts[again] = False
        first, again = telling[first], telling[again]
        if log10_lr[first] != log10_lr[again]:
            raise InputError(
                f"{rows.places[again]}: {rows.victim.label(first)} and {rows.victim.label(again)} "
                f"are one body, yet differ in {rows.item.label(again) or 'their LR'} for "
                f"{rows.missing.label(again)}; keep one, or name them as different items"
            )
    total = np.zeros(pairs.log10_lr.size)
    np.add.at(total, cells[telling[counts]], log10_lr[telling[counts]])
    return total.reshape(pairs.log10_lr.shape)


def read_fixed(path: str, pairs: Pairs, allow_empty: bool = False) -> dict[int, int]:
    """The person of each identified body. Several samples of one body may name its person."""
    table = read_table(Source(path, "the identified pairs"), allow_empty)
    victim, missing = _victim_and_missing(table)
    places = [table.place(row) for row in range(len(table))]
    bodies, people = (each.tolist() for each in _bodies_and_people(victim, missing, pairs, places))
    first_rows: dict[tuple[str, int], int] = {}
    for row, (body, person) in enumerate(zip(bodies, people, strict=True)):
        for kind, key in (("sample", victim.codes[row]), ("body", body), ("person", person)):
            first = first_rows.setdefault((kind, int(key)), row)
            if first != row and (
                kind == "sample" or (bodies[first], people[first]) != (body, person)
            ):
                name = missing.label(row) if kind == "person" else victim.label(row)
                raise table.error(
                    row,
                    None,
                    f"{'the body of ' * (kind == 'body')}{name} is fixed twice, as "
                    + " and ".join(f"{victim.label(r)}={missing.label(r)}" for r in (first, row)),
                )
    return dict(zip(bodies, people, strict=True))
