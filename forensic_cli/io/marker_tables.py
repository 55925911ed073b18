"""The tables that describe markers: their own models, and the genetic map."""

import math
from typing import Any

from forensic_cli.genetics.markers import Position
from forensic_cli.genetics.model import SETTINGS, check_setting
from forensic_cli.io.table import Table, read_table
from forensic_cli.names import marker_key

_CHROMOSOME_NAMES = {"23": "X", "24": "Y", "M": "MT"}


def _marker_names(table: Table) -> list[str]:
    column = table.require("marker", "locus", "system")
    table.names(column)
    names, met = table.texts(column), set()
    for row, name in enumerate(names):
        if (key := marker_key(name)) in met:
            raise table.error(row, column, f"{name} is listed twice")
        met.add(key)
    return names


def read_marker_settings(path: str) -> dict[str, dict[str, Any]]:
    """The filled cells of each marker's row."""
    table = read_table(path)
    table.allow_only(["marker", *SETTINGS])
    names = _marker_names(table)
    settings: dict[str, dict[str, Any]] = {name: {} for name in names}
    for setting in SETTINGS:
        if (column := table.find(setting)) is None:
            continue
        texts = [text.lower() for text in table.texts(column)]
        values = texts if setting == "mutation" else table.numbers(column, blanks=[""]).tolist()
        for row, (text, value) in enumerate(zip(texts, values, strict=True)):
            if text:
                check_setting(setting, value, table.place(row, column))
                settings[names[row]][setting] = value
    return settings


def read_map(path: str) -> dict[str, Position]:
    table = read_table(path)
    names = _marker_names(table)
    chrom, cm = table.require("chrom", "chromosome", "chr"), table.find("cm")
    table.names(chrom)
    if cm is None and (unused := table.find("position", "pos", "mb", "bp")) is not None:
        raise table.error(0, unused, "positions must be in centimorgans, in a column named cm")
    places = (
        [math.nan] * len(table) if cm is None else table.numbers(cm, blanks=["", "NA"]).tolist()
    )
    positions = {}
    for row, (text, place) in enumerate(zip(table.texts(chrom), places, strict=True)):
        if math.isinf(place):
            raise table.error(row, cm, f"{place} is not a position")
        label = text.upper().removeprefix("CHR").removesuffix(".0").lstrip("0 _")
        # Genotyping software writes chromosome 0 for a marker that it could not place.
        if label:
            positions[names[row]] = Position(
                _CHROMOSOME_NAMES.get(label, label), None if math.isnan(place) else place
            )
    return positions
