"""Simulated disasters with their truth, for tests, benchmarks and the calibration table.

Genes are dropped through small families with proportional mutation. Drop-out and untyped markers
affect the remains alone.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from forensic_cli.io.frequencies import read_frequencies

FREQS = Path(__file__).parents[2] / "examples" / "synthetic-freqs.tsv"
# role: father, mother, sex (None for either). Parents come before their children.
ROLES = {
    "gf": ("", "", "M"),
    "gm": ("", "", "F"),
    "fa": ("gf", "gm", "M"),
    "unc": ("gf", "gm", None),
    "mo": ("", "", "F"),
    "a": ("fa", "mo", None),
    "b": ("fa", "mo", None),
    "c": ("fa", "mo", None),
}
# The share of the families, who is missing, and who gives a reference.
ONE_MISSING = [
    (0.20, "a", "fa mo"),
    (0.13, "a", "mo"),
    (0.12, "fa", "mo a"),
    (0.12, "a", "b"),
    (0.05, "a", "b c"),
    (0.04, "a", "unc"),
    (0.22, "a", "a"),  # a toothbrush
    (0.04, "a", ""),
]
SEVERAL_MISSING = [(0.03, "a b", "fa mo"), (0.03, "fa a", "gm"), (0.02, "fa mo a", "b")]


class Disaster(NamedTuple):
    missing: int = 100
    unlisted: float = 0.05  # for each listed person
    found: float = 0.9
    fragments: float = 1.5  # the mean number of samples from a person who is found
    partial: float = 0.3  # the share of samples that lack markers
    dropout: float = 0.01
    rate: float = 0.002
    markers: int = 20
    kinds: list = ONE_MISSING + SEVERAL_MISSING
    seed: int = 1


class Population:
    def __init__(self, markers, rate, rng):
        self.table = dict(list(read_frequencies(str(FREQS)).items())[:markers])
        self.alleles = [list(freqs) for freqs in self.table.values()]
        p = np.zeros((len(self.table), max(map(len, self.alleles))))
        for row, freqs in zip(p, self.table.values(), strict=True):
            row[: len(freqs)] = list(freqs.values())
        self.cumulative = p.cumsum(axis=1) / p.cumsum(axis=1)[:, -1:]
        self.redraw, self.rng = rate / (1 - (p**2).sum(axis=1)), rng

    def gamete(self, parent):
        n = len(self.alleles)
        fresh = (self.rng.random((n, 1)) >= self.cumulative).sum(axis=1)
        if parent is None:
            return fresh
        inherited = parent[np.arange(n), self.rng.integers(2, size=n)]
        return np.where(self.rng.random(n) < self.redraw, fresh, inherited)

    def person(self, father=None, mother=None):
        return np.stack([self.gamete(father), self.gamete(mother)], axis=1)

    def cells(self, genotype, typed=1.0, dropout=0.0):
        seen = self.rng.random(genotype.shape) >= dropout
        seen &= self.rng.random((len(genotype), 1)) < typed
        kept = (sorted(pair[mask].tolist()) for pair, mask in zip(genotype, seen, strict=True))
        return [
            f"{names[pair[0]]}/{names[pair[-1]]}" if pair else ""
            for names, pair in zip(self.alleles, kept, strict=True)
        ]


def _with_ancestors(roles):
    parents = {parent for role in roles for parent in ROLES[role][:2] if parent}
    return roles | _with_ancestors(parents) if parents else roles


def _families(disaster, population, rng):
    """The rows of the pedigree and of the references, and the dead as (id, sex, genotype)."""
    pedigree, references, dead, number = [], [], [], 0
    shares = np.array([kind[0] for kind in disaster.kinds])
    while len(dead) + min(len(kind[1].split()) for kind in disaster.kinds) <= disaster.missing:
        kind = disaster.kinds[rng.choice(len(shares), p=shares / shares.sum())]
        lost, given = kind[1].split(), kind[2].split()
        if len(dead) + len(lost) > disaster.missing:
            continue
        number, roles = number + 1, {*lost, *given}
        if roles & {"gm", "unc"}:
            roles = _with_ancestors(roles)
        elif len(roles) > 1:
            roles |= {"fa", "mo"}
        ids, genotypes = {}, {}
        for role in (role for role in ROLES if role in roles):
            father, mother, sex = ROLES[role]
            sex = sex or "MF"[rng.integers(2)]
            genotypes[role] = population.person(genotypes.get(father), genotypes.get(mother))
            ids[role] = f"M{len(dead) + 1}" if role in lost else f"F{number}{role}"
            parents = ids.get(father, 0), ids.get(mother, 0)
            pedigree.append([f"F{number}", ids[role], *parents, sex, int(role in lost)])
            if role in lost:
                dead.append((ids[role], sex, genotypes[role]))
            if role in given:
                references.append([ids[role], *population.cells(genotypes[role])])
    return pedigree, references, dead


def write_table(path, rows):
    path.write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))


def simulate(folder, disaster):
    """Write pm.tsv, am.tsv and pedigree.tsv. Return each sample's person, or none."""
    rng = np.random.default_rng(disaster.seed)
    population = Population(disaster.markers, disaster.rate, rng)
    pedigree, references, dead = _families(disaster, population, rng)
    for _ in range(round(disaster.unlisted * disaster.missing)):
        dead.append(("none", "MF"[rng.integers(2)], population.person()))
    samples = []
    for person, sex, genotype in dead:
        if rng.random() < disaster.found:
            for _ in range(rng.geometric(1 / disaster.fragments)):
                typed = rng.uniform(0.2, 0.9) if rng.random() < disaster.partial else 1.0
                if any(cells := population.cells(genotype, typed, disaster.dropout)):
                    samples.append((person, sex, cells))
    named = {f"V{n}": samples[i] for n, i in enumerate(rng.permutation(len(samples)), 1)}
    remains = ([name, sex, *cells] for name, (_, sex, cells) in named.items())
    write_table(folder / "pm.tsv", [["id", "sex", *population.table], *remains])
    write_table(folder / "am.tsv", [["id", *population.table], *references])
    header = ["family", "id", "father", "mother", "sex", "missing"]
    write_table(folder / "pedigree.tsv", [header, *pedigree])
    return {name: person for name, (person, _, _) in named.items()}


FILES = "pm.tsv --given am.tsv --pedigree pedigree.tsv --freqs examples/synthetic-freqs.tsv"
