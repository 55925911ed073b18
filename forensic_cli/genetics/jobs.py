"""From profiles to the engine's jobs: one for each distinct marker and set of genotypes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Ints, distinct
from forensic_cli.errors import listing, warn
from forensic_cli.genetics.alleles import NO_ALLELE, allele_order
from forensic_cli.genetics.markers import NEW_ALLELE_FREQ, Locus, Marker
from forensic_cli.genetics.typings import Typings

NOT_IN_TABLE = -2


class Jobs(NamedTuple):
    """`of[case, marker]` is a job of `typings`, and `marker[job]` its marker.

    The first loci are those of the markers, in order; a case that changes a marker's frequencies
    has a locus of its own after them.
    """

    typings: Typings
    of: Ints
    marker: Ints


def table_spelling(marker: Marker, allele: str) -> str:
    """The table's allele that differs from this one in letter case at most, if it has just one."""
    if allele in marker.table:
        return allele
    alike = [name for name in marker.table if name.casefold() == allele.casefold()]
    return alike[0] if len(alike) == 1 else allele


def seen_alleles(
    genotypes: Ints, alleles: Sequence[str], markers: Sequence[Marker]
) -> list[list[str]]:
    """Each marker's alleles in `genotypes` (samples, markers, 2), as its table spells them."""
    seen: list[list[str]] = [[] for _ in markers]
    pairs = np.arange(len(markers))[:, None] * len(alleles) + genotypes
    for pair in distinct(pairs[genotypes != NO_ALLELE]).tolist():
        marker, allele = divmod(pair, len(alleles))
        seen[marker].append(table_spelling(markers[marker], alleles[allele]))
    return seen


def warn_of_new_alleles(markers: Sequence[Marker], seen: Sequence[Sequence[str]]) -> None:
    for marker, alleles in zip(markers, seen, strict=True):
        if new := sorted(set(alleles) - marker.table.keys(), key=allele_order):
            warn(
                f"{marker.name}: the frequency table lacks allele "
                f"{listing(new, None)}, which joins it at "
                f"{marker.model.min_freq or NEW_ALLELE_FREQ:g}"
            )


def _distinct_jobs(genotypes: Ints, drops: Bools, vocabulary: int) -> tuple[Ints, Ints]:
    """The first (case × markers + marker) of each distinct job, and each such cell's job."""
    cases, markers, profiles, _ = genotypes.shape
    key, span = np.tile(np.arange(markers), (cases, 1)), markers
    if cases == 1:
        return key[0], key
    base = 2 * (vocabulary + 1) ** 2
    for profile in range(profiles):
        calls = genotypes[:, :, profile].astype(np.int64) + 1
        code = 2 * (calls[..., 0] * (vocabulary + 1) + calls[..., 1]) + drops[:, profile, None]
        if (code != code[0]).any():
            if span * base >= 2**62:
                key, span = np.unique(key, return_inverse=True)[1], key.size
            key, span = key * base + code, span * base
    _, first, inverse = np.unique(key, return_index=True, return_inverse=True)
    return first, inverse


def _table_indices(
    calls: Ints, marker: Ints, alleles: Sequence[str], markers: Sequence[Marker]
) -> tuple[Ints, Bools]:
    """Each allele's index in its marker's table, and whether it changes the table."""
    pairs, inverse = np.unique(
        marker[:, None, None] * (len(alleles) + 1) + calls + 1, return_inverse=True
    )
    indices, changes = [], []
    for pair in pairs.tolist():
        column, allele = divmod(pair, len(alleles) + 1)
        table, floor = markers[column].table, markers[column].model.min_freq or 0.0
        name = table_spelling(markers[column], alleles[allele - 1]) if allele else None
        indices.append(
            NO_ALLELE
            if name is None
            else list(table).index(name)
            if name in table
            else NOT_IN_TABLE
        )
        changes.append(name is not None and (name not in table or table[name] < floor))
    return np.array(indices, np.intp)[inverse], np.array(changes, bool)[inverse]


def make_jobs(
    genotypes: Ints, drops: Bools, alleles: Sequence[str], markers: Sequence[Marker]
) -> Jobs:
    """`genotypes` is (cases, markers, profiles, 2), as indices into `alleles`.

    `drops` is (cases, profiles), and says where the markers' drop-out applies.
    """
    first, job_of = _distinct_jobs(genotypes, drops, len(alleles))
    case, marker = np.divmod(first, len(markers))
    raw = genotypes[case, marker]
    calls, changes = _table_indices(raw, marker, alleles, markers)
    loci: list[Locus] = [each.locus() for each in markers]
    locus = marker.copy()
    own: dict[tuple[int, tuple[str, ...]], int] = {}
    for job in np.flatnonzero(changes.any(axis=(1, 2))).tolist():
        column = int(marker[job])
        called = raw[job] != NO_ALLELE
        names = [table_spelling(markers[column], alleles[a]) for a in raw[job][called].tolist()]
        key = column, tuple(sorted(set(names)))
        if key not in own:
            own[key] = len(loci)
            loci.append(markers[column].locus(key[1]))
        locus[job] = own[key]
        calls[job][called] = list(map(loci[own[key]].alleles.index, names))
    dropout = np.array([each.model.dropout for each in markers])[marker, None] * drops[case]
    return Jobs(Typings(loci, locus, calls, dropout), job_of, marker)
