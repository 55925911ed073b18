"""Frequencies under one header: a row for each allele of each marker, or a grid."""

from forensic_cli.errors import InputError, listing
from forensic_cli.io.frequencies.listed import Listed, choose_population
from forensic_cli.io.table import REMARK_COLUMNS, Table
from forensic_cli.names import marker_key, name_key

_MARKER = ("marker", "locus")
_SIZE_ROWS = ("n", "2n", "size", "samplesize")


def _long(table: Table, population: str | None) -> Listed:
    value_column = table.require("freq", "frequency", "count")
    columns = [
        table.texts(c) for c in (table.require(*_MARKER), table.require("allele"), value_column)
    ]
    pop_column = table.find("population", "pop")
    populations = [] if pop_column is None else table.texts(pop_column)
    chosen = choose_population(table.name, populations, population)
    rows = [row for row, own in enumerate(populations) if own.casefold() == chosen]
    if rows:
        columns = [[column[row] for row in rows] for column in columns]
    markers, alleles, values = columns
    return Listed(
        table.name,
        markers,
        alleles,
        values,
        lambda entry: table.place(rows[entry] if rows else entry),
        table.delimiter == ";",
        are_counts=table.keys[value_column] == "count",
    )


def _grid(table: Table) -> Listed:
    seen: dict[str, str] = {}
    alleles = table.texts(0)
    rows = [row for row, allele in enumerate(alleles) if name_key(allele) not in _SIZE_ROWS]
    entries = []
    for column, marker in enumerate(table.header):
        if column == 0 or table.keys[column] in REMARK_COLUMNS:
            continue
        if not marker:
            raise InputError(f"{table.name}: column {column + 1} holds values but has no name")
        if (key := marker_key(marker)) in seen:
            raise InputError(f"{table.name}: the marker {seen[key]} is there twice")
        seen[key], cells = marker, table.columns[column]
        entries += [(marker, row, cells[row]) for row in rows if cells[row]]
    return Listed(
        table.name,
        [marker for marker, _, _ in entries],
        [alleles[row] for _, row, _ in entries],
        [value for _, _, value in entries],
        lambda entry: table.place(entries[entry][1]),
        table.delimiter == ";",
    )


def table_listed(table: Table, population: str | None) -> Listed:
    if table.find(*_MARKER) is not None:
        return _long(table, population)
    if table.keys[0] not in ("allele", "alleles", ""):
        raise InputError(
            f"{table.name} is not a table of frequencies: it needs the columns marker, allele and "
            f"freq, or Allele and then the markers; its header is {listing(table.header, 6)}"
        )
    choose_population(table.name, [], population)
    return _grid(table)
