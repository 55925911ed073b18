"""A product with too many values, listed by merging neighbours that weigh too little to matter.

A lattice merges values that are close, however heavy, and so cannot part the outcomes of a tight
cluster. Here neighbours merge only if that changes P(S ≤ x | Hp) and P(S > x | Hd) by a small
share. A tail of the whole sum is a mixture of the tails of any part, so that share does not grow
as further items are multiplied in.
"""

from collections.abc import Sequence

import numpy as np

from forensic_cli.distribution.exact import ONE, Outcomes, finite_part, product_of
from forensic_cli.distribution.variable import Variable, run_starts

_SUMS_IN_ALL, _SUMS_AT_ONCE = 20_000_000, 4_000_000
_FEWEST_VALUES, _MOST_VALUES = 2000, 50_000
# A merger at the mean biases a smooth tail by about share² / 24, and these biases add up.
_MOST_SQUARED_SHARES = 0.1


def _thinned(outcomes: Outcomes, count: int, floor: float) -> tuple[Outcomes, float]:
    """About `count` values, and the share of the error rates, plus `floor`, that one may span."""
    if len(outcomes.x) <= count:
        return outcomes, 0.0
    x, (hp, hd) = outcomes
    fnr, fpr = np.cumsum(hp) - hp / 2 + floor, np.cumsum(hd[::-1])[::-1] - hd / 2 + floor
    balance = np.log(fnr) - np.log(fpr)
    share = max(float(balance[-1] - balance[0]) / count, 1e-9)
    starts = run_starts(np.floor(balance / share), 0)
    weight = hp / fnr + hd / fpr + 1e-100
    means = np.add.reduceat(weight * x, starts) / np.add.reduceat(weight, starts)
    return Outcomes(means, np.add.reduceat(outcomes.p, starts, axis=1)), share


def thinned_product(variables: Sequence[Variable], floor: float) -> Outcomes | None:
    """The finite part of the product, true to error rates well above `floor`.

    Gives None if the items are so many that the mergers would add up to a bias.
    """
    sums = min(_SUMS_IN_ALL // len(variables), _SUMS_AT_ONCE)
    product, squared_shares = ONE, 0.0
    for done, variable in enumerate(sorted(variables, key=len, reverse=True)):
        item, of_item = _thinned(finite_part(variable), _FEWEST_VALUES, floor)
        count = min(max(sums // len(item.x), _FEWEST_VALUES), _MOST_VALUES)
        product, of_product = _thinned(product, count, floor)
        squared_shares += of_item**2 + of_product**2
        if squared_shares + of_product**2 * (len(variables) - done - 1) > _MOST_SQUARED_SHARES:
            return None
        product = product_of(product, item)
    return product
