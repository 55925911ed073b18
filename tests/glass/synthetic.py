"""Invented glass, for the tests and benchmarks. `python -m tests.glass.synthetic` remakes the
files in examples/glass.

A recipe is a normal population of items. Fragments and replicates add normal noise, and a trace
below the detection limit reads as 0.
"""

from pathlib import Path

import numpy as np

ELEMENTS = ("O", "Na", "Mg", "Al", "Si", "K", "Ca", "Fe")
# Weight percent of every element but oxygen, which makes up the rest.
RECIPES = {
    "building": [(9.8, 2.2, 0.45, 33.5, 0.15, 6.2, 0), (9.4, 2.0, 0.75, 33.2, 0.40, 6.0, 0)],
    "car": [(9.9, 2.3, 0.35, 33.2, 0, 6.3, 0.35), (9.6, 2.2, 0.50, 33.3, 0.18, 6.4, 0)],
    "container": [(9.5, 0.9, 0.90, 33.6, 0.55, 7.4, 0), (9.7, 1.4, 0.80, 33.4, 0.40, 6.7, 0.20)],
    "bulb": [(11.5, 1.8, 1.00, 33.9, 0.90, 3.7, 0)],
    "headlamp": [(10.2, 0, 0.70, 34.2, 1.10, 5.4, 0), (3.2, 0, 1.30, 38.0, 0, 0, 0)],
}
POTASH_GLASS = (2.0, 0, 0.2, 29.0, 9.5, 2.0, 0)
_TYPES = ["building"] * 4 + ["car"] * 3 + ["container"] * 3 + ["bulb", "headlamp"]
_SPREAD = np.array([0.25, 0.12, 0.09, 0.45, 0.07, 0.25, 0.06])
_DETECTION_LIMIT = 0.08


def source(recipe, random):
    return np.where(np.array(recipe) > 0, random.normal(recipe, _SPREAD), 0.0)


def measure(item, composition, random, fragments=4, replicates=2, kind=None):
    """The lines of one item."""
    lines = []
    for fragment in range(1, fragments + 1):
        piece = random.normal(composition, _SPREAD / 4)
        for _ in range(replicates):
            amounts = random.normal(piece, _SPREAD / 6)
            amounts[(amounts < _DETECTION_LIMIT) | (composition == 0)] = 0
            cells = [f"{round(amount, 2):g}" for amount in (100 - amounts.sum(), *amounts)]
            lines.append("\t".join([item, str(fragment), *([kind] if kind else []), *cells]))
    return lines


def table(lines, typed=False):
    header = "\t".join(["item", "fragment", *(["type"] if typed else []), *ELEMENTS])
    return "\n".join([header, *lines]) + "\n"


def database(items, seed=1, prefix="g", fragments=4, replicates=2):
    random, lines = np.random.default_rng(seed), []
    for number in range(items):
        kind = _TYPES[number % len(_TYPES)]
        recipe = RECIPES[kind][random.integers(len(RECIPES[kind]))]
        composition = source(recipe, random)
        lines += measure(f"{prefix}{number + 1}", composition, random, fragments, replicates, kind)
    return table(lines, typed=True)


def casework():
    """A broken window and a bottle, and four recovered items, the first from that window."""
    random = np.random.default_rng(2)
    window, bottle = source(RECIPES["building"][1], random), source(RECIPES["container"][0], random)
    control = measure("window", window, random) + measure("bottle", bottle, random)
    questioned = [
        *measure("jacket", window, random, fragments=2),
        *measure("shoe", source(RECIPES["car"][0], random), random, fragments=2),
        *measure("hair", source(RECIPES["bulb"][0], random), random, fragments=1, replicates=1),
        *measure("glove", source(POTASH_GLASS, random), random, fragments=2),
    ]
    return table(control), table(questioned)


if __name__ == "__main__":
    texts = (database(120), *casework())
    for name, text in zip(("database", "control", "questioned"), texts, strict=True):
        Path(f"examples/glass/synthetic-{name}.tsv").write_text(text)
