"""Traits recorded as numbers, which fall into bins: a range (age, height) or a date."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forensic_cli.arrays import Floats, log10
from forensic_cli.errors import InputError


@dataclass(frozen=True)
class Uniform:
    """A population spread evenly from `low` to `high`, with a weight of 1 for each unit."""

    low: float
    high: float

    def weight_below(self, edges: Floats, or_equal: bool = False) -> Floats:
        return np.clip(edges, self.low, self.high) - self.low


@dataclass(frozen=True)
class Observed:
    """A population of `values` in rising order. The first i weigh `running_weight[i]`."""

    values: Floats
    running_weight: Floats

    def weight_below(self, edges: Floats, or_equal: bool = False) -> Floats:
        count = np.searchsorted(self.values, edges, side="right" if or_equal else "left")
        return self.running_weight[count]


def observed(values: Floats, weights: Floats) -> Observed:
    order = np.argsort(values)
    return Observed(values[order], np.append(0.0, np.cumsum(weights[order])))


def _shares(name: str, weights: Floats, bins: list[str]) -> Floats:
    if not weights.all():
        raise InputError(
            f"the population of {name} has nobody {bins[int(weights.argmin())]}, so a record "
            "there would have no LR; widen the population, or set a pseudocount"
        )
    shares: Floats = weights / weights.sum()
    return shares


@dataclass(frozen=True)
class _Binned(ABC):
    name: str

    @property
    def columns(self) -> list[str]:
        return [self.name]

    @abstractmethod
    def outcomes(self) -> tuple[Floats, Floats]: ...

    @cached_property
    def _log10_lrs(self) -> Floats:
        return log10(np.divide(*self.outcomes()))


@dataclass(frozen=True)
class RangeTrait(_Binned):
    """A record in the person's closed range has LR (1 − e) / p, and any other e / (1 − p).

    p is the population's share of that range, which is `value`.
    """

    population: Uniform | Observed
    error: float
    pseudocount: float = 0.0
    value: tuple[float, float] | None = None

    def outcomes(self) -> tuple[Floats, Floats]:
        """The chances of inside and outside, for the missing person and for the population."""
        assert self.value is not None
        low, high = self.value
        (below,) = self.population.weight_below(np.array([low]))
        through, total = self.population.weight_below(np.array([high, np.inf]), or_equal=True)
        weights = np.array([through - below, below + (total - through)]) + self.pseudocount
        bins = [f"{side} the range {low:g} to {high:g}" for side in ("in", "outside")]
        return np.array([1 - self.error, self.error]), _shares(self.name, weights, bins)

    def log10_lr(self, records: Floats) -> Floats:
        """A record that is NaN has LR 1."""
        if self.value is None:
            return np.zeros(len(records))
        inside = (self.value[0] <= records) & (records <= self.value[1])
        return np.where(np.isnan(records), 0.0, np.where(inside, *self._log10_lrs))


@dataclass(frozen=True)
class DateTrait(_Binned):
    """LR = a bin's share of the solved cases / its share of the population.

    The bin is that of the recorded minus the true date, in days, and a cut belongs to the bin
    above it. Dates are day numbers, and `value` is the true one. `population` is one of dates,
    or a weight for each bin.
    """

    cuts: Floats
    solved: Floats
    population: Uniform | Observed | Floats
    pseudocount: float = 0.0
    value: float | None = None

    def outcomes(self) -> tuple[Floats, Floats]:
        """The chance of each bin, for the missing person and for the population."""
        assert self.value is not None
        weights = self.population
        if isinstance(weights, Uniform | Observed):
            first_days = self.value + np.concatenate([[-np.inf], np.ceil(self.cuts), [np.inf]])
            weights = np.diff(weights.weight_below(first_days))
        bins = [f"in the bin below {self.cuts[0]:g} days"]
        bins += [f"in the bin from {cut:g} days" for cut in self.cuts]
        return self.solved / self.solved.sum(), _shares(self.name, weights + self.pseudocount, bins)

    def log10_lr(self, records: Floats) -> Floats:
        """A record that is NaN has LR 1."""
        if self.value is None:
            return np.zeros(len(records))
        bins = np.searchsorted(self.cuts, records - self.value, side="right")
        return np.where(np.isnan(records), 0.0, self._log10_lrs[bins])
