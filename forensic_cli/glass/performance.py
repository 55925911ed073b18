"""How well posteriors agree with the true types."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints

_BIN_EDGES = np.arange(1, 10) / 10


class Reliability(NamedTuple):
    """Items binned by their highest posterior into (0, 0.1], ..., (0.9, 1]; no empty bins."""

    items: Ints
    mean_posterior: Floats
    share_correct: Floats


@dataclass(frozen=True)
class Performance:
    """`log_posterior` is (items, types), and `truth` is each item's type."""

    types: Sequence[str]
    log_posterior: Floats
    truth: Ints

    @cached_property
    def confusion(self) -> Ints:
        """Counts by true type (rows) and most probable type (columns)."""
        size = len(self.types)
        pairs = self.truth.astype(np.intp) * size + self.log_posterior.argmax(axis=1)
        return np.bincount(pairs, minlength=size**2).reshape(size, size)

    @property
    def items(self) -> Ints:
        return np.bincount(self.truth, minlength=len(self.types))

    @property
    def correct(self) -> Ints:
        return np.diag(self.confusion)

    def accuracy_by_type(self) -> Floats:
        return self.correct / self.items

    def brier_by_type(self) -> Floats:
        errors = np.exp(self.log_posterior) - np.eye(len(self.types))[self.truth]
        brier: Floats = (errors**2).mean(axis=0)
        return brier

    def reliability(self) -> Reliability:
        highest = np.exp(self.log_posterior.max(axis=1))
        right = self.log_posterior.argmax(axis=1) == self.truth
        # A forest's 0.7 must not cross into the next bin by its trip through logs.
        bins = np.unique(np.searchsorted(_BIN_EDGES, highest - 1e-14), return_inverse=True)[1]
        items = np.bincount(bins)
        return Reliability(
            items, np.bincount(bins, highest) / items, np.bincount(bins, right) / items
        )

    def summary(self) -> dict[str, float]:
        count, bins = len(self.truth), self.reliability()
        return {
            "items": count,
            "accuracy": float(self.correct.sum() / count),
            "balanced_accuracy": float(self.accuracy_by_type().mean()),
            "brier": float(self.brier_by_type().sum()),
            "ece": float(bins.items @ np.abs(bins.mean_posterior - bins.share_correct) / count),
            "log_loss": float(-self.log_posterior[np.arange(count), self.truth].mean()),
        }
