"""A product on a lattice of log10 values: its tails, with their bounds, and its chances.

One tilt serves the thresholds within a few deviations of its mean, so a series of tilts walks
from the centre of the sum out to each end. Every point keeps the best that any of them gave.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.distribution.characteristic import characteristic_function
from forensic_cli.distribution.product import SMALLEST_TAIL, Product, Sum, product_under
from forensic_cli.distribution.spectrum import degree_for, spectrum, window_for
from forensic_cli.distribution.tilting import Tilt, chernoff_edge, outline, tilt
from forensic_cli.distribution.variable import LOG10_TIE, Truth, Variable

_STRIDE, _REACH = 3.0, 3.0  # in deviations: from one tilt to the next, and each side of a tilt
_LEAST_DEGREE, _MOST_DEGREE = 1 << 12, 1 << 19
_BLUR = 0.7  # in steps; under a narrower blur, an outcome's shares of the points would not sum to 1
_NOISE = 1e-9  # in tilted chance


class Lattice(NamedTuple):
    """The log10 thresholds `first` × `step` to `last` × `step`."""

    step: float
    first: int
    last: int

    def points(self) -> Floats:
        return self.step * np.arange(self.first, self.last + 1, dtype=np.float64)


class Curves(NamedTuple):
    """P(Y > T) and P(Y ≤ T). Each has the rows estimate, lower and upper, and a column per T."""

    above: Floats
    at_most: Floats


def lattice_over(low: float, high: float, most_points: int) -> Lattice:
    """A lattice with a round step, from below `low` to above `high`."""
    least = max(high - low, 0.01) / most_points
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least)
    return Lattice(step, math.floor(low / step) - 5, math.ceil(high / step) + 5)


def span(products: Sequence[Product], chance: float) -> tuple[float, float]:
    """The log10 values beyond which each finite product lies with at most `chance`."""
    edges = []
    for product in products:
        if not product.is_never_finite:
            sketch, untilted = outline(product.log10), tilt(product.log10, 0.0)
            edges += [chernoff_edge(sketch, untilted, chance, side) for side in (-1, 1)]
    return min(edges, default=0.0), max(edges, default=0.0)


def _tilts(sketch: Sum, step: float, last: float, depth: float) -> Iterator[Tilt]:
    """Tilts `_STRIDE` deviations apart, until the tail is below `depth` or the lattice ends."""
    current = tilt(sketch, 0.0)
    while True:
        yield current
        spent = current.ln_chernoff() < math.log(depth)
        if spent or current.mean > last or sketch.top - current.mean < step / 2:
            return
        rise = _STRIDE / max(current.deviation, step / 10)
        # Δθ × Δmean is the squared distance between two tilts, in deviations.
        while rise * ((ahead := tilt(sketch, current.theta + rise)).mean - current.mean) > (
            1.5 * _STRIDE**2
        ):
            rise *= 0.7
        current = ahead


def _upper_tails(total: Sum, cuts: Floats, step: float, width: float) -> Floats:
    """The estimate and bounds of P(S > cut) for rising cuts, close only from about the mean up."""
    certain, possible = cuts < total.bottom - total.roundoff, cuts <= total.top + total.roundoff
    tails = np.array([certain, certain, possible], float)
    gaps = tails[2] - tails[1]
    sketch = outline(total)
    for rough in _tilts(sketch, step, cuts[-1], SMALLEST_TAIL) if total.bottom < total.top else ():
        reach = _REACH * rough.deviation + step
        start, stop = np.searchsorted(cuts, [rough.mean - reach, rough.mean + reach]).tolist()
        if start == stop:
            continue
        tilted = rough if sketch is total else tilt(total, rough.theta)
        epsilon = 2e-3 * width * tilted.typical_expectation()
        window = window_for(sketch, tilted, cuts[start], cuts[stop - 1], epsilon, step)
        degree = min(max(degree_for(window, tilted, width), _LEAST_DEGREE), _MOST_DEGREE)
        new = spectrum(total, tilted, window, int(degree)).on_lattice(
            cuts[start], step, stop - start
        )
        old, gap = tails[:, start:stop], gaps[start:stop]
        old[0] = np.where(new[2] - new[1] < gap, new[0], old[0])
        old[1], old[2] = np.maximum(old[1], new[1]), np.minimum(old[2], new[2])
        np.minimum(gap, new[2] - new[1], out=gap)
    return tails


def _falling(tails: Floats, of_complement: Floats) -> Floats:
    """Sharpen a tail by its complement, and by the fact that it never rises."""
    other = 1 - of_complement[[0, 2, 1]] + np.array([[0], [-1e-15], [1e-15]])
    estimate = np.where(other[2] - other[1] < tails[2] - tails[1], other[0], tails[0])
    lower = np.maximum.accumulate(np.maximum(tails[1], other[1])[::-1])[::-1]
    upper = np.minimum.accumulate(np.minimum(tails[2], other[2]))
    # Where the bounds are far apart, the estimate may be noise, which must not spread.
    estimate = np.where(upper > 4 * lower, lower, np.clip(estimate, lower, upper))
    return np.array([np.maximum.accumulate(estimate[::-1])[::-1], lower, upper])


def tail_curves(product: Product, lattice: Lattice, width: float) -> Curves:
    """The bounds always hold. They are within `width` but where single outcomes weigh too much."""
    cuts, total = lattice.points() + LOG10_TIE, product.log10
    above = _upper_tails(total, cuts, lattice.step, width)
    below = _upper_tails(total.negated(), -cuts[::-1], lattice.step, width)
    above, below = _falling(above, below[:, ::-1]), _falling(below, above[:, ::-1])[:, ::-1]
    return Curves(
        np.minimum(product.at_infinity + product.finite * above, 1),
        np.minimum(product.at_zero + product.finite * below, 1),
    )


def _blurred_upwards(total: Sum, lattice: Lattice, depth: float) -> tuple[Floats, Floats]:
    """Each point's blurred chance, from the tilt θ ≥ 0 that suits it best, and ln of its error."""
    points, step, sketch = lattice.points(), lattice.step, outline(total)
    chances, ln_errors = np.zeros(len(points)), np.full(len(points), np.inf)
    for rough in _tilts(sketch, step, points[-1], depth):
        tilted = rough if sketch is total else tilt(total, rough.theta)
        if tilted.theta * step > 1:  # a steeper tail lies within a step or two of the top
            break
        low, high = (chernoff_edge(sketch, tilted, _NOISE, side) / step for side in (-1, 1))
        window = np.arange(math.floor(low) - 6, math.ceil(high) + 7)
        size = len(window)
        k, phi = characteristic_function(total, tilted.p, size * step, 3 * size // 2, _NOISE / 10)
        blur = np.exp(((tilted.theta * step + 2j * np.pi * k / size) * _BLUR) ** 2 / 2)
        folded = np.zeros(size, complex)
        np.add.at(folded, k % size, np.where(k, 2, 1) * phi * blur)
        window = window[(window >= lattice.first) & (window <= lattice.last)]
        masses, at = np.fft.fft(folded).real[window % size] / size, window - lattice.first
        ln_scale = tilted.cumulant - tilted.theta * points[at]
        better = (ln_scale < ln_errors[at]) & (ln_scale <= 1e-9)
        masses[masses < _NOISE] = 0
        chances[at[better]] = masses[better] * np.exp(ln_scale[better])
        ln_errors[at[better]] = ln_scale[better]
    return chances, ln_errors


def blurred_chances(product: Product, lattice: Lattice, depth: float) -> Floats:
    """The chance of each point when a finite log10 Y is moved to the lattice by a normal blur.

    The blur, of `_BLUR` steps, is the same under both truths. Tails below `depth` may be lost.
    """
    upper, upper_errors = _blurred_upwards(product.log10, lattice, depth)
    mirrored = Lattice(lattice.step, -lattice.last, -lattice.first)
    lower, lower_errors = _blurred_upwards(product.log10.negated(), mirrored, depth)
    return product.finite * np.where(upper_errors <= lower_errors[::-1], upper, lower[::-1])


def overview(
    variables: Sequence[Variable], truths: Sequence[Truth], log10_thresholds: Sequence[float]
) -> tuple[Floats, dict[Truth, Floats]]:
    """Lattice points over the bulk of the product and the thresholds, and P(Y > T) at them."""
    products = {truth: product_under(variables, truth) for truth in truths}
    shown = [*span(list(products.values()), 1e-4), *filter(math.isfinite, log10_thresholds)]
    margin = 0.04 * (max(shown) - min(shown)) or 1.0
    lattice = lattice_over(min(shown) - margin, max(shown) + margin, 1500)
    return lattice.points(), {
        truth: tail_curves(product, lattice, 0.01).above for truth, product in products.items()
    }
