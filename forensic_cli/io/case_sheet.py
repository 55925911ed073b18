"""The sheet of a day's cases."""

from forensic_cli.genetics.case_sheet import Entry
from forensic_cli.io.table import read_table


def read_case_sheet(path: str, allow_empty: bool = False) -> list[Entry]:
    """A row with no sample leaves its role untyped."""
    table = read_table(path, allow_empty)
    case, role = table.require("case"), table.require("role")
    sample = table.require("sample", "sample name", "sample id")
    table.names(case)
    table.names(role)
    columns = table.texts(case), table.texts(role), table.texts(sample)
    return list(map(Entry, *columns, map(table.place, range(len(table)))))
