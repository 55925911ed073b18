"""Wide tables: people in rows and markers in one column or two each, or the other way round."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Coded, Ints, distinct
from forensic_cli.errors import InputError, listing
from forensic_cli.io.cells import first_row
from forensic_cli.io.lab_words import (
    SEX_WORDS,
    is_amelogenin,
    is_y_marker,
    sex_fault,
)
from forensic_cli.io.profiles.calls import (
    Calls,
    distinct_calls,
    find_separator,
    has_dash,
)
from forensic_cli.io.profiles.grid import ID_COLUMNS, POPULATION_COLUMNS, Grid, read_grid
from forensic_cli.io.table import REMARK_COLUMNS, Table
from forensic_cli.names import marker_key, name_key

SEX_COLUMNS = ("sex", "gender")
NOT_MARKERS = REMARK_COLUMNS | {
    *map(name_key, ID_COLUMNS),
    *POPULATION_COLUMNS,
    *SEX_COLUMNS,
    *("family", "famid", "father", "mother", "fid", "mid", "case", "casenumber", "truth"),
    *("relationship", "role", "category", "kit", "panel", "date"),
}
_SUFFIX = r"(?i)[._\- ]+allele[._\- ]*[12]$|[._\- ]+[12]$| *\([12]\)$"


class Headed(NamedTuple):
    """A marker or a person, and its one or two columns of a grid."""

    name: str
    columns: tuple[int, ...]


def gives_genotypes(marker: str) -> bool:
    key = marker_key(marker)
    return not (is_amelogenin(key) or is_y_marker(key))


def _shared_name(first: str, second: str, key: Callable[[str], str]) -> str | None:
    """The name of two neighbouring columns, if they are a pair."""
    for name in (first, re.sub(_SUFFIX, "", first)):
        if not second or key(name) in (key(second), key(re.sub(_SUFFIX, "", second))):
            return name
    return None


def _may_be_paired(cells: Sequence[str], separator: str) -> bool:
    """A slash rules it out. A dash may be part of an allele's name, unless most cells have one."""
    if separator == "-":
        return sum(cell.count("-") == 1 and has_dash(cell) for cell in cells) <= len(cells) / 2
    return separator != "/"


def group_columns(
    grid: Grid,
    columns: Sequence[int],
    calls: Sequence[str],
    separator: str,
    key: Callable[[str], str],
    counts: Callable[[str], bool],
) -> tuple[list[Headed], str]:
    """Pair the grid's columns, which are the table's `columns`, if each holds one allele.

    `calls` is the distinct cells that hold genotypes, and a name that `counts` must have as many
    columns as the others. Also gives the `separator` in force: none if the columns are paired.
    """
    table, may_pair = grid.table, _may_be_paired(calls, separator)
    names = [table.header[column] for column in columns]
    blank = {i for i, name in enumerate(names) if not name and not any(grid.labels_in([i]))}
    groups: list[Headed] = []
    for i, name in enumerate(names):
        follows = groups and groups[-1].columns == (i - 1,) and columns[i - 1] + 1 == columns[i]
        if may_pair and follows and (shared := _shared_name(names[i - 1], name, key)):
            groups[-1] = Headed(shared, (i - 1, i))
        elif name:
            groups.append(Headed(name, (i,)))
        elif i not in blank:
            raise InputError(f"{table.name}: column {columns[i] + 1} holds values but has no name")
    # An empty column without a name is no sign of pairs, but is the second of a homozygous one.
    trimmed = [Headed(name, tuple(c for c in own if c not in blank)) for name, own in groups]
    if not (paired := [name for name, own in trimmed if len(own) == 2 and counts(name)]):
        return trimmed, separator
    if lone := [name for name, own in groups if len(own) == 1 and counts(name)]:
        raise InputError(
            f"{table.name}: there is only one column for {listing(lone)}, where {paired[0]} has two"
        )
    return trimmed, ""


def grouped_calls(grid: Grid, groups: Sequence[Headed]) -> tuple[list[tuple[str, ...]], Ints]:
    """The distinct calls, and the code of each, with shape (groups, rows)."""
    firsts = [group.columns[0] for group in groups]
    if all(len(group.columns) == 1 for group in groups):
        codes = grid.codes if len(groups) == len(grid.codes) else grid.codes[firsts]
        return [(label,) for label in grid.labels], codes
    seconds = grid.codes[[group.columns[-1] for group in groups]]
    seconds[[len(group.columns) == 1 for group in groups]] = len(grid.labels)
    return distinct_calls([*grid.labels, ""], [grid.codes[firsts], seconds])


def check_markers(name: str, markers: Sequence[str]) -> None:
    seen: dict[str, str] = {}
    for marker in markers:
        if (key := marker_key(marker)) in seen:
            also = f", also as {marker}" if marker != seen[key] else ""
            raise InputError(f"{name}: the marker {seen[key]} is there twice{also}")
        if marker[0].isdigit() and re.fullmatch(r"[0-9.]+[/,][0-9.]+", marker):
            raise InputError(f"{name}: {marker} is no marker's name; is the header missing?")
        seen[key] = marker


def read_sexes(words: Coded, place: Callable[[int], str]) -> Ints:
    sexes = [SEX_WORDS.get(word.casefold()) for word in words.labels]
    if None in sexes:
        label = sexes.index(None)
        raise InputError(f"{place(first_row(words, label))}: {sex_fault(words.labels[label])}")
    return np.array(sexes, np.int8)[words.codes]


def _check_ids(grid: Grid, id_column: int, first_marker: str) -> None:
    table, ids = grid.table, grid.table.columns[id_column]
    if "" in ids:
        raise table.error(ids.index(""), id_column, "the sample has no id")
    # In files joined by cat, the markers below a second header may stand in another order.
    if first_marker in grid.labels and (title := table.header[id_column]) in ids:
        raise table.error(ids.index(title), None, "a second header; give each file separately")


def people_in_rows(first: Table, chunks: Iterable[Table], separator: str = "") -> Calls:
    """`chunks` starts with `first`. `separator` is given if earlier rows have settled it."""
    id_column = first.find(*ID_COLUMNS)
    if id_column is None:
        id_column = next(i for i, name in enumerate(first.header) if name or any(first.columns[i]))
    sex_column, pop_column = first.find(*SEX_COLUMNS), first.find(*POPULATION_COLUMNS)
    # An unnamed column before the id is empty, or is the row numbers that R and pandas write.
    columns = [
        i
        for i, key in enumerate(first.keys)
        if i != id_column and key not in NOT_MARKERS and (key or i > id_column)
    ]
    grid = read_grid(chunks, columns, (id_column, sex_column, pop_column))
    table, names = grid.table, [first.header[column] for column in columns]
    _check_ids(grid, id_column, names[0] if names else "")
    counted = [i for i, name in enumerate(names) if gives_genotypes(re.sub(_SUFFIX, "", name))]
    calls = grid.labels_in(counted)
    groups, separator = group_columns(
        grid, columns, calls, separator or find_separator(calls), marker_key, gives_genotypes
    )
    markers = [group.name for group in groups]
    if not markers and sex_column is None:
        raise InputError(f"{table.name} has no markers; its header is {listing(table.header)}")
    check_markers(table.name, markers)
    cells, codes = grouped_calls(grid, groups)
    return Calls(
        table.columns[id_column],
        markers,
        codes.T,
        cells,
        separator,
        lambda row, marker: table.place(row),
        None
        if sex_column is None
        else read_sexes(table.coded(sex_column), lambda row: table.place(row, sex_column)),
        None if pop_column is None else table.coded(pop_column),
    )


def markers_in_rows(first: Table, chunks: Iterable[Table], marker_column: int) -> Calls:
    columns = [
        i for i, key in enumerate(first.keys) if i > marker_column and key not in REMARK_COLUMNS
    ]
    grid = read_grid(chunks, columns, [marker_column])
    table = grid.table
    table.names(marker_column)
    names = table.texts(marker_column)
    keys = list(map(name_key, names))
    rows = [row for row, key in enumerate(keys) if key not in NOT_MARKERS]
    markers = [names[row] for row in rows]
    check_markers(table.name, markers)
    counted = grid.codes[:, [row for row in rows if gives_genotypes(names[row])]]
    calls = [grid.labels[code] for code in distinct(counted).tolist()]
    people, separator = group_columns(grid, columns, calls, find_separator(calls), str, bool)
    if not people:
        raise InputError(f"{table.name} has no samples; its header is {listing(table.header)}")
    cells, codes = grouped_calls(grid, people)

    def about_people(wanted: Sequence[str]) -> tuple[int, Coded] | None:
        row = next((row for row, key in enumerate(keys) if key in wanted), None)
        if row is None:
            return None
        own = grid.codes[[person.columns[0] for person in people], row]
        used, inverse = np.unique(own, return_inverse=True)
        return row, Coded([grid.labels[code] for code in used.tolist()], inverse)

    sex, population = about_people(SEX_COLUMNS), about_people(POPULATION_COLUMNS)
    return Calls(
        [person.name for person in people],
        markers,
        codes[:, rows],
        cells,
        separator,
        lambda person, marker: table.place(rows[marker]),
        None if sex is None else read_sexes(sex[1], lambda person: table.place(sex[0])),
        None if population is None else population[1],
    )
