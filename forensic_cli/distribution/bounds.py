"""Bounds on one tail of a sum, narrowed until they are as close as asked, and the inverse."""

import math
from collections.abc import Callable

from forensic_cli.distribution.product import SMALLEST_TAIL, Sum, Tail
from forensic_cli.distribution.spectrum import degree_for, spectrum, window_for
from forensic_cli.distribution.tilting import outline, rough_quantile, tilt, tilt_towards

MOST_DEGREE = 1 << 22
_STALLED_DEGREE = 1 << 20
_FIRST_DEGREE = 1 << 19
_LEAST_DEGREE = 256


class _Narrowing:
    """Ever closer bounds on P(S > τ) for τ from `first` to `last`, where bottom < top."""

    def __init__(self, total: Sum, first: float, last: float, width: float) -> None:
        self._total, ln_kept = total.reaching(first)
        self._kept, self._range, self._width = math.exp(ln_kept), (first, last), width
        self._sketch = outline(self._total)
        cut = (first + last) / 2
        self._tilted = tilt_towards(self._sketch, cut)
        if self._sketch is not self._total:
            self._tilted = tilt(self._total, self._tilted.theta)
        self._degree, self._gap = 0, math.inf
        if self._total.bottom < self._total.top:
            self._compute(self._tilted.typical_expectation(), 0)

    def _compute(self, expectation: float, degree: float) -> None:
        epsilon = max(self._width * expectation / 200, 1e-14)
        window = window_for(self._sketch, self._tilted, *self._range, epsilon)
        degree = degree or min(degree_for(window, self._tilted, self._width), _FIRST_DEGREE)
        self._degree = max(int(degree), _LEAST_DEGREE)
        self._spectrum = spectrum(self._total, self._tilted, window, self._degree)

    def at(self, cut: float) -> Tail:
        tail = _without_computing(self._total, cut)
        if tail is None:
            tail = Tail(*self._spectrum.at(cut).tolist()) if self._degree else Tail(0, 0, 1)
        return Tail(*(self._kept * chance for chance in tail))

    def narrow(self, cut: float, tail: Tail) -> bool:
        """Raise the degree, unless `tail` is close enough or nothing more can be done."""
        gap = tail.relative_width()
        # Bounds that do not close straddle an outcome, and may never: spend less on those.
        closing = gap < 0.6 * self._gap and gap < 0.05
        most = MOST_DEGREE if closing else _STALLED_DEGREE // (1 + len(self._total.starts) // 64)
        if gap <= self._width or not 0 < self._degree < most:
            return False
        self._gap = gap
        ln_scale = self._tilted.cumulant - self._tilted.theta * cut
        chance = max(tail.lower, tail.upper / 1000) / self._kept
        factor = min(max(1.2 * gap / self._width, 2), 8)
        expectation = math.exp(min(math.log(chance) - ln_scale, 0))
        self._compute(expectation, min(factor * self._degree, most))
        return True


def _without_computing(total: Sum, cut: float) -> Tail | None:
    if cut > total.top + total.roundoff:
        return Tail.exactly(0.0)
    return Tail.exactly(1.0) if cut < total.bottom - total.roundoff else None


def _narrowed(total: Sum, cut: float, width: float, close_enough: float) -> Tail:
    bounds = _Narrowing(total, cut, cut, width)
    tail = bounds.at(cut)
    while tail.upper - tail.lower > close_enough and bounds.narrow(cut, tail):
        tail = bounds.at(cut)
    return tail


def tail_bounds(total: Sum, cut: float, width: float) -> Tail:
    """Bounds that hold both P(S > cut) and P(S ≥ cut), within `width` if that can be reached."""
    if (plain := _without_computing(total, cut)) is not None:
        return plain
    untilted = tilt(total, 0.0)
    if untilted.mean - cut <= 1.1 * untilted.deviation:
        return _narrowed(total, cut, width, close_enough=0)
    # Readers take 1 − P of a tail near 1, so find that to at least 1% and subtract it.
    # By Cantelli's inequality, the odds of the tail are at least these.
    odds = ((untilted.mean - cut) / max(untilted.deviation, 1e-100)) ** 2
    rest = _narrowed(total.negated(), -cut, min(width * odds / 1.1, 0.01), width / 2.5)
    return Tail(1 - rest.probability, 1 - rest.upper, 1 - rest.lower)


def _bisect(is_enough: Callable[[float], bool], low: float, high: float) -> float:
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high


def least_cut(total: Sum, chance: float, width: float, tie: float) -> tuple[float, Tail]:
    """The least c at which the upper bound of P(S > c + tie) is at most `chance`, and that tail."""
    low, high, tail = total.bottom, total.top, Tail.exactly(0.0)
    if low == high or math.log(max(chance, SMALLEST_TAIL)) < total.ln_p[total.lasts].sum():
        return high, tail
    sketch = outline(total)
    centre = rough_quantile(sketch, max(chance, SMALLEST_TAIL))
    while high - low > tie:
        reach = max(tilt_towards(sketch, centre).deviation / 2, 1e-3 * (high - low))
        first, last = max(centre - reach, low), min(centre + reach, high)
        bounds = _Narrowing(total, first, last + tie, width)

        def is_enough(cut: float, bounds: _Narrowing = bounds) -> bool:
            return bounds.at(cut + tie).upper <= chance

        while True:
            cut = first if is_enough(first) else _bisect(is_enough, first, last)
            found = bounds.at(cut + tie)
            if found.lower > chance or (cut == first and found.upper <= chance):
                break
            if not bounds.narrow(cut, found):
                break
        if found.upper > chance:
            low = last
        elif cut > first or first == low:
            return cut, found
        else:
            high, tail = cut, found
        centre = (low + high) / 2
    return high, tail
