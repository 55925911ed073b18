"""Allele frequencies, in the layouts of STRmix, EuroForMix, NIST, Familias and STRidER."""

import re

from forensic_cli.errors import InputError
from forensic_cli.genetics.alleles import is_numeric
from forensic_cli.genetics.markers import Frequencies
from forensic_cli.io.frequencies.listed import Listed, choose_population, normalised
from forensic_cli.io.frequencies.tables import table_listed
from forensic_cli.io.report import Column
from forensic_cli.io.sheet import Sheet, read_sheet
from forensic_cli.io.source import Source
from forensic_cli.io.table import sheet_table
from forensic_cli.names import name_key


def _sheet_listed(sheet: Sheet, population: str | None) -> Listed:
    """A name alone on the first line is a title, unless what follows is a marker's block."""
    rows = sheet.rows
    if rows[0][0] and not any(rows[0][1:]):
        from forensic_cli.io.frequencies import blocks

        heads = [row for row, cells in enumerate(rows) if name_key(cells[0]) == "allele"]
        if heads[1:] or any(cells[0] == "" for row in heads for cells in rows[row + 1 : row + 2]):
            return blocks.strider_csv(sheet, population)
        first = next((cells for cells in rows if any(cells[1:])), ["", ""])
        if first[0] and not heads and (is_numeric(first[0]) or re.match("[0-9.,]", first[1])):
            return blocks.familias_text(sheet, population)
    table = sheet_table(sheet)
    if not len(table):
        raise InputError(f"{sheet.name} has a header but no rows")
    return table_listed(table, population)


def read_frequencies(path: str, population: str | None = None) -> Frequencies:
    """The markers and alleles of a file (`-` is standard input), in its order and spelling."""
    source = Source(path, "allele frequencies")
    if source.is_familias():
        from forensic_cli.io.familias import read_familias

        choose_population(source.name, [], population)
        return read_familias(source).frequencies()
    if source.is_xml():
        from forensic_cli.io.frequencies.blocks import strider_xml

        return normalised(strider_xml(source, population))
    return normalised(_sheet_listed(read_sheet(source), population))


def frequency_columns(frequencies: Frequencies) -> dict[str, Column]:
    tables = frequencies.values()
    return {
        "marker": [marker for marker, table in frequencies.items() for _ in table],
        "allele": [allele for table in tables for allele in table],
        "freq": [freq for table in tables for freq in table.values()],
    }
