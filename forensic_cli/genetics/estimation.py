"""Allele frequencies estimated by counting the alleles of unrelated people."""

from collections.abc import Mapping

import numpy as np

from forensic_cli.arrays import Bools
from forensic_cli.genetics.alleles import NO_ALLELE, allele_order
from forensic_cli.genetics.markers import Frequencies, Marker
from forensic_cli.genetics.pedigree import Sex
from forensic_cli.genetics.profiles import Profiles

Counts = Mapping[str, Mapping[str, int]]


def count_alleles(profiles: Profiles, chosen: Bools | None = None) -> Counts:
    """How often each allele is typed at each marker, in the `chosen` samples or in all.

    Half a genotype counts once, and so does the one allele of a male at an X marker.
    """
    rows = slice(None) if chosen is None else chosen
    counts = {}
    for column, name in enumerate(profiles.markers):
        first, second = profiles.genotypes[rows, column].T
        if profiles.sex is not None and Marker(name, {}).is_x():
            second = second[(profiles.sex[rows] != Sex.MALE) | (second != first)]
        typed = np.concatenate([first, second])
        tally = np.bincount(typed[typed != NO_ALLELE])
        seen = {profiles.alleles[i]: int(tally[i]) for i in np.flatnonzero(tally).tolist()}
        if seen:
            counts[name] = {allele: seen[allele] for allele in sorted(seen, key=allele_order)}
    return counts


def shares(counts: Counts) -> Frequencies:
    """Each allele's share of the alleles typed at its marker."""
    totals = {marker: sum(table.values()) for marker, table in counts.items()}
    return {
        marker: {allele: count / totals[marker] for allele, count in table.items()}
        for marker, table in counts.items()
    }
