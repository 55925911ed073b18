"""Tails estimated from random draws, plain or tilted, in memory that does not grow with them."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.distribution.binomial import interval
from forensic_cli.distribution.product import Sum, Tail
from forensic_cli.distribution.streams import draw, uniforms
from forensic_cli.distribution.tilting import Tilt
from forensic_cli.distribution.variable import Truth

CHUNK = 1 << 17
_BINS = 1 << 18
NORMAL_95 = 1.96


@dataclass(frozen=True)
class Draws:
    """`count` sums of one value of each table. Going through them again gives the same sums.

    A table is an item's name, log10 values and chances. `advance` is told each share of the work.
    """

    tables: Sequence[tuple[str, Floats, Floats]]
    truth: Truth
    count: int
    seed: int
    advance: Callable[[float], None]

    def __iter__(self) -> Iterator[Floats]:
        for start in range(0, self.count, CHUNK):
            sums = np.zeros(min(CHUNK, self.count - start))
            for name, x, p in self.tables:
                sums += x[draw(p, uniforms(self.seed, self.truth, name, start, len(sums)))]
                self.advance(len(sums) / self.count / len(self.tables))
            yield sums


def sampled_tails(draws: Draws, cuts: Sequence[float]) -> list[Tail]:
    """The share of draws above each cut, with its 95% Clopper–Pearson interval."""
    hits = sum(np.array([np.count_nonzero(sums > cut) for cut in cuts]) for sums in draws)
    return [Tail(k / draws.count, *interval(k, draws.count)) for k in np.ravel(hits).tolist()]


def importance_tail(draws: Draws, tilted: Tilt, cut: float) -> Tail:
    """P(S > cut) ± 1.96 standard errors, from tilted draws that each weigh e^(Λ − θS)."""
    total = squares = 0.0
    for sums in draws:
        weights = np.exp(-tilted.theta * (sums[sums > cut] - cut))
        total, squares = total + float(weights.sum()), squares + float((weights**2).sum())
    scale = math.exp(min(tilted.cumulant - tilted.theta * cut, 700))
    if not total:  # a standard error of 0 would claim that the tail is empty
        return Tail(0.0, 0.0, scale * interval(0, draws.count)[1])
    mean = total / draws.count
    error = NORMAL_95 * math.sqrt(max(squares / draws.count - mean**2, 0) / (draws.count - 1))
    return Tail(scale * mean, scale * max(mean - error, 0), scale * (mean + error))


def sampled_quantile(draws: Draws, total: Sum, chance: float, tilted: Tilt | None = None) -> float:
    """The least c at which the estimate of P(S > c) is at most `chance`; it may be infinite.

    A first pass finds the bin that holds c, and a second looks only at the draws in that bin.
    """
    scale = _BINS / ((total.top - total.bottom) or 1)

    def bins(sums: Floats) -> Ints:
        return np.clip((sums - total.bottom) * scale + 2, 0, _BINS + 4).astype(np.intp)

    def weights(sums: Floats) -> Floats:
        """In units of the weight that may lie above c."""
        if tilted is None:
            return np.full(len(sums), 1 / (chance * draws.count))
        allowed = math.log(chance * draws.count)
        return np.exp(np.minimum(tilted.cumulant - tilted.theta * sums - allowed, 1))

    def from_the_top(masses: Floats) -> Floats:
        return np.cumsum(masses[::-1])[::-1]

    masses = np.zeros(_BINS + 6)
    for sums in draws:
        masses += np.bincount(bins(sums), weights(sums), len(masses))
    tails, limit = from_the_top(masses), 1 + 1e-10
    crucial = max(int((tails > limit).sum()) - 1, 0)
    values, masses = np.array([-np.inf]), np.zeros(1)
    for sums in draws:
        inside = sums[bins(sums) == crucial]
        values, places = np.unique(np.append(values, inside), return_inverse=True)
        masses = np.bincount(places, np.append(masses, weights(inside))).astype(float)
    too_much = int((from_the_top(masses) + tails[crucial + 1] > limit).sum())
    return float(values[max(too_much - 1, min(crucial, 1))])
