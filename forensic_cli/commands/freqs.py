"""`forensic freqs`."""

from typing import Annotated

import numpy as np
import typer

from forensic_cli.commands.options import option
from forensic_cli.errors import InputError, listing, warn
from forensic_cli.io.frequencies import frequency_columns, read_frequencies
from forensic_cli.io.frequencies.listed import choose_population
from forensic_cli.io.report import Report
from forensic_cli.io.source import STANDARD_INPUT

COLUMNS = {
    "marker, allele": "In the order of the file; estimated alleles by size.",
    "freq": "The allele's frequency. Those of a marker sum to 1.",
    "count": "How often the allele was typed, with --estimate.",
}
EXAMPLES = [
    "forensic freqs examples/files/strider.xml --population westland",
    "forensic freqs --estimate examples/files/survey.tsv --population north",
]


def _estimate(file: str, population: str | None) -> Report:
    from forensic_cli.genetics.estimation import count_alleles, shares
    from forensic_cli.io.profiles import read_populations

    name = STANDARD_INPUT if file == "-" else file
    profiles, populations = read_populations([file])
    chosen = None
    if population is not None:
        key = choose_population(name, populations, population)
        chosen = np.array([own.casefold() == key for own in populations])
    elif len(pooled := {own.casefold(): own or "(no name)" for own in populations}) > 1:
        warn(f"{name}: {listing(pooled.values())} are pooled; --population picks one population")
    if not (counts := count_alleles(profiles, chosen)):
        raise InputError(f"{name} has no typed alleles to count")
    tallies = [count for table in counts.values() for count in table.values()]
    return Report(frequency_columns(shares(counts)) | {"count": tallies})


def run(
    file: Annotated[
        str,
        typer.Argument(
            metavar="[FILE]",
            help="Frequencies, or profiles with --estimate. Standard input if none, or for -.",
            show_default=False,
        ),
    ] = "-",
    population: Annotated[
        str | None, option("--population", "NAME", "The one to use, if the file has several.")
    ] = None,
    estimate: Annotated[
        bool, option("--estimate", None, "Read profiles, and count their alleles.")
    ] = False,
) -> Report:
    """Show how a table of allele frequencies is read, or estimate one from profiles.

    The layout is recognised by content: long, a grid, Familias text or .fam, STRidER CSV or XML.
    Counts and percentages become shares. Amelogenin and Y markers are dropped.
    """
    if estimate:
        return _estimate(file, population)
    return Report(frequency_columns(read_frequencies(file, population)))
