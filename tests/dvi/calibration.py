"""Stated posteriors against the truth: `python -m tests.dvi.calibration [open|closed] [OPTION...]`.

Prints the figures of docs/dvi.md. The options go to `dvi solve`.
"""

import csv
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from forensic_cli.__main__ import main
from tests.dvi.disasters import FREQS, Disaster, simulate

EVENTS = {
    "open": Disaster(missing=500, fragments=3, dropout=0.02),
    "closed": Disaster(missing=150, unlisted=0, found=1, fragments=1, dropout=0.02),
}
SEEDS = range(1, 21)
EDGES = [0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999, 1.0]


def solved(disaster, options):
    with TemporaryDirectory() as name:
        folder = Path(name)
        truth = simulate(folder, disaster)
        files = [folder / "pm.tsv", "--given", folder / "am.tsv", "--freqs", FREQS]
        files += ["--pedigree", folder / "pedigree.tsv", "-o", folder / "out.tsv"]
        assert main(["dvi", "solve", *map(str, files), *options]) == 0
        with (folder / "out.tsv").open() as stream:
            return truth, list(csv.DictReader(stream, delimiter="\t"))


def measure(disaster, options):
    stated, right = [], []
    totals = dict.fromkeys(["samples", "found", "named", "identified", "wrong", "allowed"], 0)
    for seed in SEEDS:
        truth, rows = solved(disaster._replace(seed=seed), options)
        pairs = [row for row in rows if "none" not in (row["victim"], row["missing"])]
        for row in (row for row in pairs if row["victim"] == row["body"]):
            stated.append(float(row["posterior"]))
            right.append(truth[row["victim"]] == row["missing"])
        named = [row for row in pairs if row["conclusion"] == "identified"]
        correct = [row for row in named if truth[row["victim"]] == row["missing"]]
        totals["samples"] += len(truth)
        totals["found"] += len(set(truth.values()) - {"none"})
        totals["named"] += len({row["missing"] for row in correct})
        totals["identified"] += len(named)
        totals["wrong"] += len(named) - len(correct)
        totals["allowed"] += sum(1 - float(row["posterior"]) for row in named)
    stated, right = np.array(stated), np.array(right)
    print("stated posterior | pairs | mean stated | share right")
    for number, own in enumerate(np.digitize(stated, EDGES[:-1]) == np.c_[1 : len(EDGES)]):
        span = f"{EDGES[number]:g} to {EDGES[number + 1]:g}"
        print(f"{span} | {own.sum():,} | {stated[own].mean():.5f} | {right[own].mean():.5f}")
    print(totals)


if __name__ == "__main__":
    measure(EVENTS[sys.argv[1] if sys.argv[1:] else "open"], sys.argv[2:])
