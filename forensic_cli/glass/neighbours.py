"""How much an item resembles the known items of each type, with no assumption of normality.

Each element's y becomes r, its percentile among the training items, from 0 to 1. Then

    k_t = mean over items i of type t of  Π_e 1 / (1 + ((r_e - r_ie)/h)²),   h = 1/8.

Percentiles resolve the crowded ranges where most glass lies, and set zeros apart from traces. The
Cauchy kernel's heavy tails keep one odd element from outweighing all the others.
"""

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.glass.database import Database

BANDWIDTH = 1 / 8
_PAIRS_AT_ONCE = 1 << 15


def percentiles(known: Floats, y: Floats) -> Floats:
    """The share of the known items below each value, plus half the share equal to it."""
    ranks = [
        np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")
        for ordered, values in zip(np.sort(known, axis=0).T, y.T, strict=True)
    ]
    shares: Floats = np.stack(ranks, axis=1) / (2 * len(known))
    return shares


def log_resemblance(database: Database, y: Floats | None = None) -> Floats:
    """ln k_t, (items, types). Without `y`, that of each training item to the others."""
    known = percentiles(database.items.mean, database.items.mean) / BANDWIDTH
    asked = known if y is None else percentiles(database.items.mean, y) / BANDWIDTH
    by_element = np.ascontiguousarray(known.T)
    membership = np.eye(len(database.types))[database.type_of]
    sums = np.empty((len(asked), len(database.types)))
    step = max(1, _PAIRS_AT_ONCE // len(known))
    for start in range(0, len(asked), step):
        part = asked[start : start + step]
        remoteness = np.ones((len(part), len(known)))
        for own, others in zip(part.T, by_element, strict=True):
            remoteness *= 1 + (own[:, None] - others) ** 2
        if y is None:
            np.fill_diagonal(remoteness[:, start:], np.inf)
        sums[start : start + step] = (1 / remoteness) @ membership
    return np.log(sums / (database.counts - (membership if y is None else 0)))
