"""A cutoff for C_W+: a number, or a row of the table that a calibration wrote."""

import os
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.errors import InputError, listing, warn
from forensic_cli.evidence.fragility import Calibration
from forensic_cli.evidence.table import Evidence
from forensic_cli.io.numbers import BadCell, parse_numbers
from forensic_cli.io.report import Columns
from forensic_cli.io.source import Source
from forensic_cli.io.table import read_table


class Cutoff(NamedTuple):
    """`items` is the size of the panel that it was calibrated for, if its `source` says."""

    value: float
    source: str
    quantile: float | None = None
    items: int | None = None


def calibration_columns(calibration: Calibration, quantiles: Sequence[float]) -> Columns:
    return {
        "quantile": list(quantiles),
        "cutoff": calibration.cutoffs,
        "cases": [len(calibration.cw_plus)] * len(quantiles),
        "items": [calibration.items] * len(quantiles),
    }


def parse_share(text: str, option: str) -> float:
    try:
        share = float(parse_numbers([text.strip()])[0])
    except BadCell as fault:
        raise InputError(f"{option}: {fault.cause if text.strip() else 'it is empty'}") from None
    if not 0 <= share <= 1:
        raise InputError(f"{option} {text}: a share must be from 0 to 1")
    return share


def _from_file(path: str, quantile: float) -> Cutoff:
    table = read_table(Source(path, "a table of cutoffs"))
    quantile_column, cutoff_column = table.require("quantile"), table.require("cutoff")
    cutoffs = table.numbers(cutoff_column)
    rows = np.flatnonzero(np.abs(table.numbers(quantile_column) - quantile) < 1e-12).tolist()
    if not rows:
        raise InputError(
            f"{table.name} has no cutoff for the quantile {quantile:.15g}; "
            f"choose one of {listing(table.columns[quantile_column])} with --quantile"
        )
    row = rows[0]
    if rivals := [other for other in rows if cutoffs[other] != cutoffs[row]]:
        cause = f"a second cutoff for the quantile {quantile:.15g}"
        raise table.error(rivals[0], cutoff_column, cause)
    if not 0 <= cutoffs[row] <= 1:
        raise table.error(row, cutoff_column, f"{cutoffs[row]:g} is not a share from 0 to 1")
    items = None
    if (column := table.find("items")) is not None:
        count = float(table.numbers(column)[row])
        if count < 1 or not count.is_integer():
            raise table.error(row, column, f"{count:g} is not a number of items")
        items = int(count)
    return Cutoff(float(cutoffs[row]), table.name, quantile, items)


def read_cutoff(text: str, quantile: float) -> Cutoff:
    """The value of --cutoff. What reads as a number is one, so a file named 1 is ./1."""
    try:
        parse_numbers([text.strip()])
    except BadCell:
        if text == "-" or os.path.exists(text):
            return _from_file(text, quantile)
        raise InputError(f"--cutoff {text}: no such file, and not a number from 0 to 1") from None
    return Cutoff(parse_share(text, "--cutoff"), "--cutoff")


def check_panel(cutoff: Cutoff, evidence: Evidence) -> None:
    """Warn of cases with more or fewer items than the cutoff was calibrated for."""
    sizes = evidence.sizes()
    if cutoff.items is None or not len(others := np.flatnonzero(sizes != cutoff.items)):
        return
    cases = listing(f"case {evidence.cases[c]} has {sizes[c]}" for c in others[:5].tolist())
    more = f", and {len(others) - 5:,} more cases differ" if len(others) > 5 else ""
    warn(
        f"the cutoff in {cutoff.source} is for {cutoff.items} items, but {cases}{more}: "
        "a cutoff holds for one panel and one set of typed relatives"
    )
