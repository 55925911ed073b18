"""P(Y > T) for a product Y of independent variables, by each of four methods, and its inverse.

Thresholds are given as log10 T, so T = 0 is -inf. Y exceeds T if ln Y > ln T + 1e-9.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from forensic_cli.distribution.bounds import least_cut, tail_bounds
from forensic_cli.distribution.exact import MOST_IN_A_HALF, MOST_SUMS_UNASKED, split_in_halves
from forensic_cli.distribution.product import SMALLEST_TAIL, UNIT_ROUNDOFF, Tail, product_under
from forensic_cli.distribution.sampling import (
    Draws,
    importance_tail,
    sampled_quantile,
    sampled_tails,
)
from forensic_cli.distribution.tilting import Tilt, outline, rough_quantile, tilt, tilt_towards
from forensic_cli.distribution.variable import LOG10_TIE, TRUTHS, Truth, Variable
from forensic_cli.errors import InputError, warn

Method = Literal["auto", "exact", "bounds", "sample", "importance"]
DEFAULT_WIDTH, DEFAULT_DRAWS = 1e-3, 1_000_000
# A tail that equals Q but for rounding, as 1/6 + 1/6 + 1/6 does 0.5, counts as at most Q.
_EQUAL_CHANCE = 1 + 1e-12


def ignore(tails: float) -> None:
    """For a caller that shows no progress."""


@dataclass(frozen=True)
class Settings:
    """`advance` is told of the work done, in tails: each tail or inverse adds 1 in all."""

    method: Method = "auto"
    width: float = DEFAULT_WIDTH
    draws: int = DEFAULT_DRAWS
    seed: int = 1
    advance: Callable[[float], None] = ignore


class Exceedance:
    """The tails of one product. `method` is the one in force, never `auto`."""

    def __init__(self, variables: Sequence[Variable], settings: Settings | None = None) -> None:
        self.variables, self.settings = variables, settings or Settings()
        self.products = {truth: product_under(variables, truth) for truth in TRUTHS}
        asked = self.settings.method
        sums = math.inf if asked == "exact" else MOST_SUMS_UNASKED
        self.halves = split_in_halves(variables, sums) if asked in ("auto", "exact") else None
        if asked == "exact" and self.halves is None:
            raise InputError(
                f"these items are too many for the exact method, whose limit is two halves of "
                f"{MOST_IN_A_HALF:,} values each; use --method bounds"
            )
        self.method = "exact" if self.halves else "bounds" if asked == "auto" else asked

    def above(self, log10_thresholds: Sequence[float], truth: Truth) -> list[Tail]:
        """P(Y > T) for each threshold."""
        cuts = [log10_threshold + LOG10_TIE for log10_threshold in log10_thresholds]
        if self.method == "sample":
            return sampled_tails(self._draws(truth, None, len(cuts)), cuts) if cuts else []
        return [self._reported(self._of_sum(cut, truth), cut, truth) for cut in cuts]

    def at_most(self, log10_threshold: float, truth: Truth) -> Tail:
        """P(Y ≤ T), as accurate when small as `above` is. Only for `exact` and `bounds`."""
        product, cut = self.products[truth], log10_threshold + LOG10_TIE
        if self.halves:
            of_sum = Tail.exactly(self.halves.tails(cut, above=False)[truth])
        else:
            of_sum = tail_bounds(product.log10.negated(), -cut, self.settings.width)
        self.settings.advance(1)
        return product.tail(of_sum, above=False)

    def least_threshold(self, chance: float, truth: Truth) -> tuple[float, Tail]:
        """log10 of the least T with P(Y > T) ≤ `chance`, and that tail."""
        product, total = self.products[truth], self.products[truth].log10
        if product.at_infinity > chance * _EQUAL_CHANCE:
            raise InputError(
                f"no threshold is exceeded with probability {chance:g} or less under {truth}: "
                f"the product is inf with probability {product.at_infinity:.6g}"
            )
        if product.at_infinity + product.finite <= chance * _EQUAL_CHANCE:
            return -math.inf, self.above([-math.inf], truth)[0]
        given_finite = (chance - product.at_infinity) / product.finite
        if given_finite <= 0:
            return total.top, self.above([total.top], truth)[0]
        if self.method == "sample":
            return self._sampled_threshold(chance, truth)
        if self.halves:
            found = self.halves.least_cut(truth, given_finite * _EQUAL_CHANCE)
            tail = self._of_sum(found + LOG10_TIE, truth)
        elif self.method == "bounds":
            allowed = given_finite / (1 + 2 * self._rounding())
            found, tail = least_cut(total, allowed, self.settings.width, LOG10_TIE)
            self.settings.advance(1)
        else:
            tilted = self._tilt(truth, rough_quantile(outline(total), given_finite))
            draws = self._draws(truth, tilted, 1 / 3)
            found = max(sampled_quantile(draws, total, given_finite, tilted), total.bottom)
            tail = importance_tail(draws, tilted, found + LOG10_TIE)
        return found, self._reported(tail, found + LOG10_TIE, truth)

    def _sampled_threshold(self, chance: float, truth: Truth) -> tuple[float, Tail]:
        total, draws = self.products[truth].log10, self._draws(truth, None, 1 / 3)
        if chance * draws.count < 1:
            warn(
                f"{draws.count:,} draws cannot show a probability of {chance:g}, so the threshold "
                "is only the largest draw; use --method bounds"
            )
        found = min(sampled_quantile(draws, total, chance), total.top)
        return found, sampled_tails(draws, [found + LOG10_TIE])[0]

    def _of_sum(self, cut: float, truth: Truth) -> Tail:
        """P(S > cut), for the log10 S of a product that is neither 0 nor infinite."""
        total = self.products[truth].log10
        if self.method == "importance" and total.bottom <= cut < total.top:
            tilted = self._tilt(truth, cut)
            return importance_tail(self._draws(truth, tilted, 1), tilted, cut)
        if self.method == "bounds":
            tail = tail_bounds(total, cut, self.settings.width)
        elif self.halves and total.bottom <= cut < total.top:
            tail = Tail.exactly(self.halves.tails(cut)[truth])
        else:
            tail = Tail.exactly(float(cut < total.bottom))
        self.settings.advance(1)
        return tail

    def _rounding(self) -> float:
        """More than the relative error of setting 0 and infinity aside, and of printing."""
        return 1e-13 + 64 * UNIT_ROUNDOFF * len(self.variables)

    def _reported(self, of_sum: Tail, cut: float, truth: Truth) -> Tail:
        product = self.products[truth]
        if not product.at_infinity and cut > product.log10.top + product.log10.roundoff:
            return Tail.exactly(0.0)
        probability, lower, upper = product.tail(of_sum)
        if self.method == "bounds":
            lower, upper = lower * (1 - self._rounding()), min(upper * (1 + self._rounding()), 1)
        if upper < SMALLEST_TAIL and not product.is_never_finite:
            return Tail(0.0, 0.0, SMALLEST_TAIL)
        return Tail(probability, lower, upper)

    def _tilt(self, truth: Truth, cut: float) -> Tilt:
        total = self.products[truth].log10
        return tilt(total, tilt_towards(outline(total), cut).theta)

    def _draws(self, truth: Truth, tilted: Tilt | None, tails: float) -> Draws:
        """Plain draws are those of `simulate`. Tilted ones are of the finite values alone."""
        if tilted is None:
            tables = [(v.name, v.log10_lr, v.under(truth)) for v in self.variables]
        else:
            terms = replace(self.products[truth].log10, p=tilted.p).terms()
            tables = [(v.name, *term) for v, term in zip(self.variables, terms, strict=True)]
        count, seed, advance = self.settings.draws, self.settings.seed, self.settings.advance
        return Draws(tables, truth, count, seed, lambda share: advance(share * tails))
