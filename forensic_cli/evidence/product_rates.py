"""Error rates for a product of independent LRs, from the distributions of its items."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.distribution.exact import Outcomes, multiply_out
from forensic_cli.distribution.exceedance import Exceedance, Settings
from forensic_cli.distribution.lattice import blurred_chances, lattice_over, span, tail_curves
from forensic_cli.distribution.product import SMALLEST_TAIL, Product, Tail, product_under
from forensic_cli.distribution.questions import warn_if_wide
from forensic_cli.distribution.thinning import thinned_product
from forensic_cli.distribution.tilting import outline
from forensic_cli.distribution.variable import LOG10_TIE, TRUTHS, Variable
from forensic_cli.evidence.rates import LeastRate, Rates, Totals

MOST_TOTALS = 10**6
WIDTH = 0.01
LATTICE_POINTS = 10_000
# Totals that span hundreds of bans get more points, as a wide blur would inflate their tails.
_WIDEST_STEP, _MOST_POINTS = 0.05, 200_000
_OUTLINE_CELLS = 4096


def _with_infinities(products: Sequence[Product], values: Floats, chances: Floats) -> Totals:
    """`chances` has a row for each truth, of the chances of the finite `values`."""
    values = np.concatenate([[-np.inf], values, [np.inf]])
    hp, hd = (
        np.concatenate([[product.at_zero], row, [product.at_infinity]])
        for product, row in zip(products, chances, strict=True)
    )
    possible = hp + hd > 0
    return Totals(values[possible], hp[possible], hd[possible])


def _of_outcomes(products: Sequence[Product], outcomes: Outcomes) -> Totals:
    finite = np.array([[product.finite] for product in products])
    return _with_infinities(products, outcomes.x, finite * outcomes.p)


def _is_lumpy(chances: Floats, rate: float) -> bool:
    """Whether the chances of lattice points jump by enough to hide an error rate above `rate`."""
    hp, hd = chances
    return any(
        (np.abs(np.diff(p, 2)) > WIDTH / 10 * (np.cumsum(p)[1:-1] + rate)).any()
        for p in (hp, hd[::-1])
    )


class UnlistedTotals:
    """Stands in for `Totals` when they are too many to list.

    Rates at a given T are exact if `exceed` finds them so, and otherwise lie within its bounds.
    """

    def __init__(self, variables: Sequence[Variable]) -> None:
        self._tails = Exceedance(variables, Settings(width=WIDTH / 5))
        self._products = list(self._tails.products.values())
        finite = [p.log10 for p in self._products if not p.is_never_finite]
        self._bottom = min((total.bottom for total in finite), default=math.inf)
        self._top = max((total.top for total in finite), default=-math.inf)

    def _next(self, log10_threshold: float) -> float:
        """The least total above T. Where it is not known, a value that cannot be beyond it."""
        cut = log10_threshold + LOG10_TIE
        if cut >= self._top:
            return math.inf
        if self._tails.halves:
            return self._tails.halves.neighbours(cut)[1]
        return max(cut, self._bottom)

    def _row(self, threshold: float) -> list[float]:
        fpr, fnr = self._tails.above([threshold], "hd")[0], self._tails.at_most(threshold, "hp")
        warn_if_wide("fpr", threshold, fpr, WIDTH)
        warn_if_wide("fnr", threshold, fnr, WIDTH)

        def complement(rate: Tail, afresh: Callable[[], Tail]) -> float:
            return 1 - rate.probability if rate.upper < 0.5 else afresh().probability

        tpr = complement(fnr, lambda: self._tails.above([threshold], "hp")[0])
        tnr = complement(fpr, lambda: self._tails.at_most(threshold, "hd"))
        return [threshold, self._next(threshold), fpr.probability, fnr.probability, tpr, tnr]

    def at(self, log10_thresholds: Sequence[float] | Floats) -> Rates:
        return Rates(*np.array([self._row(float(each)) for each in log10_thresholds]).T)

    def curve(self) -> Rates:
        """The rates at 0, at the lattice points where both are known to 1%, and at the top."""
        lattice = lattice_over(*span(self._products, SMALLEST_TAIL), LATTICE_POINTS)
        # The estimate is midway between the bounds, so these may be twice as far apart as it errs.
        hp, hd = (tail_curves(product, lattice, 1.5 * WIDTH) for product in self._products)
        points = lattice.points()
        known = (points >= self._bottom - LOG10_TIE) & (points < self._top - LOG10_TIE)
        for estimate, lower, upper in (hd.above, hp.at_most):
            error = np.maximum(upper - estimate, estimate - lower)
            known &= (error <= WIDTH * lower) | (upper <= SMALLEST_TAIL)
        inner = (points, points, hd.above[0], hp.at_most[0], hp.above[0], hd.at_most[0])
        ends = self.at([-math.inf, self._top])
        rates = Rates(
            *(np.insert(end, 1, part[known]) for end, part in zip(ends, inner, strict=True))
        )
        rates.log10_next_lr[1:-1] = rates.log10_threshold[2:]
        # The first row comes by another route, and its neighbours must not cross it.
        np.minimum.accumulate(rates.fpr, out=rates.fpr)
        np.maximum.accumulate(rates.fnr, out=rates.fnr)
        return rates

    def listed(self, depth: float, least_rate: LeastRate) -> Totals:
        """The totals moved to a lattice, or thinned if lumpy. Rates below `depth` may be lost."""
        depth = max(depth, SMALLEST_TAIL)
        low, high = span(self._products, depth)
        points = min(max(LATTICE_POINTS, math.ceil((high - low) / _WIDEST_STEP)), _MOST_POINTS)
        lattice = lattice_over(low, high, points)
        sketches = [replace(p, log10=outline(p.log10, _OUTLINE_CELLS)) for p in self._products]
        chances = np.array([blurred_chances(product, lattice, depth) for product in sketches])
        totals = _with_infinities(self._products, lattice.points(), chances)
        rate = max(least_rate(totals), depth)
        if not _is_lumpy(chances, rate):
            return totals
        # Parting a cluster may reveal far smaller rates, for which the thinning was too coarse.
        while thinned := thinned_product(self._tails.variables, floor := rate / 1000):
            totals = _of_outcomes(self._products, thinned)
            if (rate := max(least_rate(totals), depth)) > 10 * floor:
                break
        return totals

    def settle(self, log10_candidate: float) -> Rates:
        """The rates at a threshold, moved down to a total if the totals can be searched."""
        if self._tails.halves and log10_candidate > -math.inf:
            log10_candidate = self._tails.halves.neighbours(log10_candidate + LOG10_TIE)[0]
        if log10_candidate < self._bottom - LOG10_TIE:
            log10_candidate = -math.inf
        return self.at([min(log10_candidate, self._top)])


def totals_of_product(variables: Sequence[Variable]) -> Totals | UnlistedTotals:
    """Every total with its chances, if there are at most `MOST_TOTALS` of them."""
    listed = multiply_out(variables, 1, MOST_TOTALS)
    if listed is None:
        return UnlistedTotals(variables)
    return _of_outcomes([product_under(variables, truth) for truth in TRUTHS], listed[0])
