"""`forensic profiles`."""

from typing import Annotated

from forensic_cli.commands.options import AllowEmpty, inputs
from forensic_cli.io.profiles import profile_columns, read_profiles
from forensic_cli.io.report import Report

COLUMNS = {
    "id": "The sample.",
    "sex": "M, F or U, if the input has a sex column or Amelogenin.",
    "MARKER...": "A genotype such as 12/15, half of one such as 15/-, or empty if untyped.",
}
EXAMPLES = [
    "forensic profiles examples/files/genemapper.txt",
    "forensic profiles examples/files/kit-a.csv examples/files/kit-b.xml --format json",
]


def run(
    files: Annotated[
        list[str] | None, inputs("FILE", "Tables, workbooks, CODIS XML or Familias files.")
    ] = None,
    allow_empty: AllowEmpty = False,
) -> Report:
    """Show how a laboratory's profiles are read, in the standard layout.

    The layout is recognised by content. Rows and files that share an id are merged, and two
    genotypes that differ are an error. Mixtures, controls and Y markers are left out.
    """
    return Report(profile_columns(read_profiles(files or ["-"], allow_empty=allow_empty)))
