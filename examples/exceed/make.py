"""Writes the synthetic tables of this folder. Run it from the project's root, with `forensic`."""

import subprocess
from pathlib import Path

import numpy as np

FOLDER = Path("examples/exceed")
SIBLINGS = (
    "forensic lr distribution --freqs examples/synthetic-freqs.tsv --relationship full-siblings "
    "--given /dev/stdin --mutation none --markers D3S1358,vWA,D16S539,D8S1179,D21S11,D18S51,"
    "D19S433,TH01,FGA,D2S1338,D1S1656,D12S391"
)

# What the sibling of one synthetic person would give, at twelve markers.
header, person, *_ = Path("examples/missing-person/profiles.tsv").read_text().splitlines()
command = [*SIBLINGS.split(), "-o", str(FOLDER / "siblings.tsv")]
subprocess.run(command, input=f"{header}\n{person}\n", text=True, check=True)

dice = (f"die{die}\t{face}\t{1 / 6:.12f}\n" for die in range(1, 6) for face in range(1, 7))
(FOLDER / "dice.tsv").write_text("item\tvalue\tp\n" + "".join(dice))

# A calibrated system: ln LR is normal with mean ±4 and variance 8.
rng = np.random.default_rng(1)
cases = (
    f"{truth}-{number}\t{truth}\t{lr:.4g}\n"
    for truth, mean in (("hp", 4), ("hd", -4))
    for number, lr in enumerate(rng.lognormal(mean, 8**0.5, 200), 1)
)
(FOLDER / "validation.tsv").write_text("case\ttruth\tlr\n" + "".join(cases))
