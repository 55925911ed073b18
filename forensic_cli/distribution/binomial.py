"""Clopper and Pearson's (1934) exact confidence limits for a share."""

import numpy as np

from forensic_cli.arrays import Floats, Ints


def _upper_by_bisection(hits: int, trials: int, risk: float) -> float:
    j = np.arange(hits + 1)
    ln_choose = np.append(0, np.cumsum(np.log((trials - j[:-1]) / j[1:])))
    low, high = hits / trials, 1.0
    while low < (share := (low + high) / 2) < high:
        at_most_hits = np.exp(ln_choose + j * np.log(share) + (trials - j) * np.log1p(-share)).sum()
        low, high = (share, high) if at_most_hits > risk else (low, share)
    return high


def upper_limits(hits: Ints, trials: int, risk: float) -> Floats:
    """For each count, the share at which P(at most that many hits) is `risk`; 1 if all hit."""
    distinct, places = np.unique(hits, return_inverse=True)
    if len(distinct) <= 20 and distinct.max(initial=0) <= 2000:
        # A few small counts are done long before scipy would have loaded.
        limits = np.array([_upper_by_bisection(k, trials, risk) for k in distinct.tolist()])
    else:
        from scipy.special import betaincinv

        misses = trials - distinct
        limits = np.where(misses, betaincinv(distinct + 1, np.maximum(misses, 1), 1 - risk), 1.0)
    return limits[places]


def interval(hits: int, trials: int, risk: float = 0.05) -> tuple[float, float]:
    """The two-sided interval, with half of `risk` on each side."""
    from scipy.special import betaincinv

    misses = trials - hits
    lower = float(betaincinv(hits, misses + 1, risk / 2)) if hits else 0.0
    return lower, float(upper_limits(np.array([hits]), trials, risk / 2)[0])
