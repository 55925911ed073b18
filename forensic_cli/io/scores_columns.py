"""Columns that `lr scores` and `lr network` check and then pass on, and the place of an error."""

import numpy as np

from forensic_cli.arrays import Coded
from forensic_cli.evidence.table import HD, HP
from forensic_cli.io.evidence import read_truth
from forensic_cli.io.table import Table


def passed_truth(table: Table, column: int) -> Coded:
    """Empty cells stay empty."""
    truth = read_truth(table, column)
    return Coded(["", "hp", "hd"], (truth == HP) + 2 * (truth == HD))


def distinct_names(table: Table, column: int) -> Coded:
    names = table.names(column)
    if len(names.labels) < len(table):
        row = int(np.argmax(names.codes != np.arange(len(table))))
        raise table.error(row, column, f"{names.label(row)} is there twice")
    return names
