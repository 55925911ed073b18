"""A row for each sample and marker: GeneMapper, EuroForMix and relMix."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Coded, Ints, distinct, encode
from forensic_cli.errors import InputError, listing, warn
from forensic_cli.io.cells import first_row
from forensic_cli.io.lab_words import NOT_AVAILABLE
from forensic_cli.io.profiles.calls import Calls, check_size, distinct_calls
from forensic_cli.io.profiles.grid import ID_COLUMNS, POPULATION_COLUMNS, read_grid
from forensic_cli.io.table import Table
from forensic_cli.names import marker_key

_CONTROL = re.compile(r"(?<![^\W\d_])(ladder|control|ctrl|ntc)(?![^\W\d_])", re.I)


class Entry(NamedTuple):
    """One call, from an input that is not a table."""

    sample: str
    marker: str
    cells: tuple[str, ...]
    place: str


def _repeats(keys: Ints) -> Ints:
    """How many earlier entries have the same key."""
    order = np.argsort(keys, kind="stable")
    repeats = np.empty_like(order)
    repeats[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return repeats


def spread(
    name: str,
    samples: Coded,
    markers: Coded,
    cells: Sequence[tuple[str, ...]],
    codes: Ints,
    place: Callable[[int], str],
) -> tuple[Calls, Ints]:
    """Lay entries out by sample and marker. A marker that a sample repeats starts a further row.

    Every sample has a row, and these come first. Also gives each row's sample.
    """
    keys = encode(list(map(marker_key, markers.labels)))
    spellings = dict(zip(keys.codes.tolist()[::-1], list(markers.labels)[::-1], strict=True))
    columns, count = keys.codes[markers.codes], len(samples.labels)
    owners = samples.codes.astype(np.int64)
    slots = _repeats(owners * len(spellings) + columns) * count + owners
    used = np.append(np.arange(count), distinct(slots[slots >= count]))
    check_size(name, len(used), len(spellings))
    entries = np.full((len(used), len(spellings)), -1, np.int32)
    entries[np.searchsorted(used, slots), columns] = np.arange(len(codes))
    ids, row_samples = list(samples.labels), used % max(count, 1)
    calls = Calls(
        [ids[sample] for sample in row_samples.tolist()],
        [spellings[column] for column in range(len(spellings))],
        np.append(codes, len(cells)).astype(np.int32)[entries],
        [*cells, ()],
        "",
        lambda row, marker: place(int(entries[row, marker])),
    )
    return calls, row_samples


def from_entries(
    name: str, entries: Sequence[Entry], ids: Sequence[str], first_markers: Sequence[str] = ()
) -> Calls:
    """`ids` and `first_markers` give an order, and may hold some that have no entry."""
    markers = encode([*first_markers, *(entry.marker for entry in entries)])
    samples = encode([*ids, *(entry.sample for entry in entries)])
    cells: dict[tuple[str, ...], int] = {}
    codes = np.array([cells.setdefault(entry.cells, len(cells)) for entry in entries], np.int32)
    return spread(
        name,
        Coded(samples.labels, samples.codes[len(ids) :]),
        Coded(markers.labels, markers.codes[len(first_markers) :]),
        list(cells),
        codes,
        lambda index: entries[index].place,
    )[0]


def _restricted(column: Coded, rows: Ints) -> Coded:
    """The column at `rows`, with only the labels met there, in order of first appearance."""
    used, first, inverse = np.unique(column.codes[rows], return_index=True, return_inverse=True)
    order, labels = np.argsort(first), list(column.labels)
    return Coded([labels[code] for code in used[order].tolist()], np.argsort(order)[inverse])


def _controls(
    table: Table, samples: Coded, type_column: int | None, named: Collection[str]
) -> tuple[Ints, dict[str, str]]:
    """The rows to keep, and the message for each sample that has rows left out."""
    if type_column is not None:
        types = table.coded(type_column)
        kept = np.array([t.casefold() in ("", "sample") for t in types.labels], bool)[types.codes]
        others = np.flatnonzero(~kept)
        rows = others[np.unique(samples.codes[others], return_index=True)[1]].tolist()
        return np.flatnonzero(kept), {
            samples.label(row): f"{table.place(row)}: {samples.label(row)} is left out, "
            f"as its Sample Type is {types.label(row)}"
            for row in rows
        }
    ids = list(samples.labels)
    is_control = [bool(_CONTROL.search(name)) and name not in named for name in ids]
    controls = [name for name, left_out in zip(ids, is_control, strict=True) if left_out]
    if controls:
        warn(f"{table.name}: left out as controls or ladders: {listing(controls, None)}")
    return np.flatnonzero(~np.array(is_control, bool)[samples.codes]), {
        name: f"{table.name}: {name} is left out, as its name is that of a control or a ladder"
        for name in controls
    }


def long_calls(
    first: Table, chunks: Iterable[Table], marker_column: int, named: Collection[str]
) -> Calls:
    numbers = sorted({int(key[6:]) for key in first.keys if re.fullmatch("allele[1-9][0-9]?", key)})
    allele_columns = [first.require(f"Allele {number}") for number in numbers]
    id_column = first.find(*ID_COLUMNS)
    if id_column is None:
        id_column = next(i for i, name in enumerate(first.header) if name or any(first.columns[i]))
    if id_column in (marker_column, *allele_columns):
        raise InputError(f"{first.name} has no column Sample Name to say whose alleles these are")
    type_column, pop_column = first.find("Sample Type"), first.find(*POPULATION_COLUMNS)
    grid = read_grid(chunks, allele_columns, (id_column, marker_column, type_column, pop_column))
    table = grid.table
    samples, markers = table.names(id_column), table.names(marker_column)
    if (title := table.header[marker_column]) in markers.labels:
        row = first_row(markers, markers.labels.index(title))
        raise table.error(row, None, "a second header; give each file separately")

    rows, rejected = _controls(table, samples, type_column, named)
    samples = _restricted(samples, rows)
    cells, codes = distinct_calls(grid.labels, (column[rows] for column in grid.codes))
    # R fills the unused allele columns with NA, so there it does not mark half a genotype.
    cells = [(c[0], *("" if a.upper() in NOT_AVAILABLE else a for a in c[1:])) for c in cells]
    calls, row_samples = spread(
        table.name,
        samples,
        _restricted(markers, rows),
        cells,
        codes,
        lambda entry: table.place(int(rows[entry])),
    )
    if pop_column is not None:
        populations = table.coded(pop_column)
        firsts = rows[np.unique(samples.codes, return_index=True)[1]]
        calls = calls._replace(
            population=Coded(populations.labels, populations.codes[firsts][row_samples])
        )
    return calls._replace(rejected=rejected)
