"""What the calibration methods have in common: each fits a curve from score to log10 LR."""

import math
from abc import ABC, abstractmethod

import numpy as np

from forensic_cli.arrays import Floats


class Curve(ABC):
    """A frozen dataclass of numbers and arrays, which are all that a saved model holds."""

    @abstractmethod
    def log10_lr(self, scores: Floats) -> Floats:
        """The LR before any limit, for scores within the training range."""

    def details(self, scores: Floats) -> dict[str, Floats]:
        """The method's further results for each score."""
        return {}

    def summary(self) -> dict[str, float | None]:
        return {}

    def cautions(self) -> list[str]:
        """What the user should know about the fit."""
        return []

    def check(self) -> None:  # noqa: B027
        """Raise ValueError if numbers that were read from a file cannot be those of a fit."""


def require(holds: bool | np.bool_, cause: str) -> None:
    if not holds:
        raise ValueError(cause)


def require_rising(name: str, x: Floats, *alongside: Floats) -> None:
    """`x` is a sorted list, and the arrays `alongside` have an entry for each of its own."""
    require(x.ndim == 1 and len(x) > 0 and (x[1:] >= x[:-1]).all(), f"{name} must be a rising list")
    require(all(y.shape == x.shape for y in alongside), f"a list differs in length from {name}")


def unit_of(values: Floats) -> float:
    """A power of two near the largest value: dividing by it is exact, and keeps squares finite."""
    return math.ldexp(0.5, math.frexp(float(np.abs(values).max()))[1])


def mean_and_sd(values: Floats) -> tuple[float, float]:
    """The sd divides by n, and is exactly 0 if all values are equal."""
    unit = unit_of(values)
    offsets = values / unit - values[0] / unit
    return float(values[0] / unit + offsets.mean()) * unit, float(offsets.std()) * unit
