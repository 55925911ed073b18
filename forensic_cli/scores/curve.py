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


def unit_of(values: Floats) -> float:
    """A power of two near the largest value: dividing by it is exact, and keeps squares finite."""
    return math.ldexp(0.5, math.frexp(float(np.abs(values).max()))[1])


def mean_and_sd(values: Floats) -> tuple[float, float]:
    """The sd divides by n, and is exactly 0 if all values are equal."""
    unit = unit_of(values)
    offsets = values / unit - values[0] / unit
    return float(values[0] / unit + offsets.mean()) * unit, float(offsets.std()) * unit
