"""Synthetic genotypes for benchmarks, by dropping genes through a pedigree."""

import numpy as np

from forensic_cli.io.frequencies import read_frequencies

FREQS = "examples/synthetic-freqs.tsv"


def write_rows(path, rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))


def write_pedigree(path, parents):
    """`parents` maps each child to its father and mother, elders first."""
    founders = {p: ("0", "0") for pair in parents.values() for p in pair if p not in parents}
    people = founders | parents
    write_rows(path, [("id", "father", "mother", "sex"), *((p, *people[p], 0) for p in people)])


def snp_frequencies(path, count):
    shares = np.random.default_rng(5).uniform(0.05, 0.95, count).round(3).tolist()
    table = {f"rs{i}": {"A": p, "G": round(1 - p, 3)} for i, p in enumerate(shares)}
    rows = ((marker, *entry) for marker, alleles in table.items() for entry in alleles.items())
    write_rows(path, [("marker", "allele", "freq"), *rows])
    return table


def write_families(path, parents, typed, copies, table=None):
    """Profiles of the `typed` in each copy of a family. Ids after the first copy end in -N."""
    table = table or read_frequencies(FREQS)
    rng = np.random.default_rng(7)
    columns = []
    for alleles in table.values():
        names, genes = np.array(list(alleles), object), {}
        for person in [*(p for pair in parents.values() for p in pair), *typed]:
            genes[person] = rng.choice(names, (copies, 2), p=list(alleles.values()))
        for child, pair in parents.items():
            gametes = [genes[p][np.arange(copies), rng.integers(2, size=copies)] for p in pair]
            genes[child] = np.column_stack(gametes)
        columns.append(
            np.column_stack([genes[p][:, 0] + "/" + genes[p][:, 1] for p in typed]).ravel()
        )
    ids = [f"{person}-{copy}" if copy else person for copy in range(copies) for person in typed]
    write_rows(path, [("id", *table), *zip(ids, *columns, strict=True)])
    return ids
