"""The training items, each with its type, and the coordinates that they give to every cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forensic_cli.arrays import Coded, Floats, Ints
from forensic_cli.errors import InputError, listing
from forensic_cli.glass.cells import moments
from forensic_cli.glass.measurements import Items, group_means, pooled_covariance

MAX_ITEMS, MAX_TYPES = 50_000, 100
_LEAST_SHARE_OF_VARIANCE = 1e-4


def check_types(types: Coded) -> None:
    """Refuse a training set from which types cannot be learnt."""
    counts = np.bincount(types.codes, minlength=len(types.labels))
    if len(types.labels) < 2:
        raise InputError(f"every item has the type {types.labels[0]}; training needs 2 or more")
    if rare := [f"{name} ({n})" for name, n in zip(types.labels, counts, strict=True) if n < 2]:
        raise InputError(f"training needs at least 2 items of each type; too few: {listing(rare)}")
    if len(types.codes) > MAX_ITEMS or len(types.labels) > MAX_TYPES:
        raise InputError(
            f"{len(types.codes):,} items of {len(types.labels):,} types are past the limit of "
            f"{MAX_ITEMS:,} items and {MAX_TYPES} types in training"
        )


@dataclass(frozen=True)
class Database:
    """`items` holds only elements that vary, and `type_of` indexes `types`."""

    items: Items
    types: Sequence[str]
    type_of: Ints

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.type_of)

    @property
    def shares(self) -> Floats:
        return self.counts / len(self.type_of)

    @cached_property
    def members(self) -> list[Ints]:
        return [np.flatnonzero(self.type_of == t) for t in range(len(self.types))]

    @cached_property
    def centres(self) -> Floats:
        """m₀, the mean y of each type."""
        return group_means(self.items.mean, self.type_of)

    @cached_property
    def unit(self) -> Floats:
        """s, the pooled standard deviation of y within types."""
        y = self.items.mean
        floor = _LEAST_SHARE_OF_VARIANCE * y.var(axis=0, ddof=1)
        unit: Floats = np.sqrt(np.maximum(np.diag(pooled_covariance(y, self.type_of)), floor))
        return unit

    def moments_as(self, t: int, y: Floats) -> Floats:
        """The `moments` that items would have as members of type t."""
        return moments((y - self.centres[t]) / self.unit)

    @cached_property
    def member_moments(self) -> list[Floats]:
        return [self.moments_as(t, self.items.mean[rows]) for t, rows in enumerate(self.members)]
