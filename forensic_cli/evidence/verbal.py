"""Verbal scales: ENFSI (2015), SWGDAM (2018) and Jeffreys (1961)."""

import math

import numpy as np

from forensic_cli.arrays import Coded, Floats
from forensic_cli.distribution.variable import LOG10_TIE

# For each scale: the words below its first grade, and each grade's lower edge as an LR.
SCALES: dict[str, tuple[str, dict[str, float]]] = {
    "enfsi": (
        "uninformative",
        {
            "weak": 2,
            "moderate": 10,
            "moderately strong": 100,
            "strong": 1e3,
            "very strong": 1e4,
            "extremely strong": 1e6,
        },
    ),
    "swgdam": ("uninformative", {"limited": 2, "moderate": 100, "strong": 1e4, "very strong": 1e6}),
    "jeffreys": (
        "barely worth mentioning",
        {"substantial": 10**0.5, "strong": 10, "very strong": 10**1.5, "decisive": 100},
    ),
}


def verbal(log10_lr: Floats, scale: str) -> Coded:
    """Each LR in words. A band holds its lower edge, and support for Hd is graded by 1/LR."""
    neutral, grades = SCALES[scale]
    edges = [*map(math.log10, grades.values()), math.inf]
    for_hp = [neutral, *(f"{grade} support for Hp" for grade in grades), "Hd excluded"]
    for_hd = [neutral, *(f"{grade} support for Hd" for grade in grades), "Hp excluded"]
    band = np.searchsorted(edges, np.abs(log10_lr) + LOG10_TIE, side="right")
    return Coded(for_hp + for_hd, band + len(for_hp) * (log10_lr < 0))
