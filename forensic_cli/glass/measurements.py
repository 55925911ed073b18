"""Measurements of glass on the scale z, and their hierarchy: item, fragment, replicate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints

Transform = Literal["sqrt", "log10", "none"]


@dataclass(frozen=True)
class Scale:
    """How the columns of a file become z. Without a denominator they are ratios already."""

    elements: Sequence[str]
    denominator: str | None = "O"
    transform: Transform = "sqrt"

    def z(self, ratios: Floats) -> Floats:
        if self.transform == "none":
            return ratios
        return np.sqrt(ratios) if self.transform == "sqrt" else np.log10(ratios)

    def __str__(self) -> str:
        over = f" over {self.denominator}" if self.denominator else ""
        return f"{', '.join(self.elements)}{over}; transform {self.transform}"


def group_sums(values: Floats, group: Ints, groups: int) -> Floats:
    """The sum of the rows of `values` in each group."""
    return np.stack([np.bincount(group, column, groups) for column in values.T], axis=1)


def group_means(values: Floats, group: Ints) -> Floats:
    """The mean of the rows of `values` in each group. No group may be empty."""
    sizes = np.bincount(group)
    return group_sums(values, group, len(sizes)) / sizes[:, None]


def pooled_covariance(values: Floats, group: Ints) -> Floats:
    """The covariance within groups, or 0 if no group has two rows."""
    means = group_means(values, group)
    deviations = values - means[group]
    return deviations.T @ deviations / max(len(values) - len(means), 1)


@dataclass(frozen=True)
class Items:
    """All that the type model needs of each item.

    `mean` is y and `present` is u, both (items, elements). `design` is (items, 2): an item with N
    rows, nⱼ of them from fragment j, has a = Σnⱼ²/N² and b = 1/N.
    """

    names: Sequence[str]
    mean: Floats
    present: Bools
    design: Floats

    def __len__(self) -> int:
        return len(self.names)

    def with_elements(self, kept: Bools) -> "Items":
        # Sums round by the layout in memory, and this is the layout of a model read from disk.
        mean, present = self.mean[:, kept].copy("C"), self.present[:, kept].copy("C")
        return Items(self.names, mean, present, self.design)

    def rows(self) -> Ints:
        return np.rint(1 / self.design[:, 1]).astype(np.int64)


@dataclass(frozen=True)
class Measurements:
    """`ratios` is (rows, elements), `fragment` numbers each row's fragment, and `item` each
    fragment's item. Fragments and items are numbered from 0 in order of first appearance.
    """

    scale: Scale
    names: Sequence[str]
    ratios: Floats
    fragment: Ints
    item: Ints

    @cached_property
    def z(self) -> Floats:
        return self.scale.z(self.ratios)

    def fragment_means(self) -> Floats:
        return group_means(self.z, self.fragment)

    def items(self) -> Items:
        item_of_row = self.item[self.fragment]
        rows = np.bincount(item_of_row)
        a = np.bincount(self.item, np.bincount(self.fragment) ** 2) / rows**2
        present = group_sums(np.abs(self.ratios), item_of_row, len(rows)) > 0
        design = np.column_stack([a, 1 / rows])
        return Items(self.names, group_means(self.z, item_of_row), present, design)

    def transformed(self, transform: Transform) -> "Measurements":
        return replace(self, scale=replace(self.scale, transform=transform))

    def of_fragments(self, kept: Bools) -> "Measurements":
        """These fragments alone, and the items that have any of them."""
        items, item = np.unique(self.item[kept], return_inverse=True)
        rows = kept[self.fragment]
        fragment = (np.cumsum(kept) - 1)[self.fragment[rows]]
        names = [self.names[number] for number in items.tolist()]
        return Measurements(self.scale, names, self.ratios[rows], fragment, item)

    def of_items(self, kept: Bools) -> "Measurements":
        return self.of_fragments(kept[self.item])


def measurement_covariances(data: Measurements, elements: Bools) -> Floats:
    """Moment estimates of Ψ, between fragments, and Σ, between replicates: shape (2, p, p).

    Ψ is the covariance of fragment means within items less Σ mean(1/nⱼ), which is the part of it
    that replicates explain. Negative eigenvalues become 0.
    """
    sigma = pooled_covariance(data.z[:, elements], data.fragment)
    excess = pooled_covariance(data.fragment_means()[:, elements], data.item)
    if len(data.item) > len(data.names):
        excess -= sigma * np.mean(1 / np.bincount(data.fragment))
    values, vectors = np.linalg.eigh(excess)
    return np.stack([(vectors * np.maximum(values, 0)) @ vectors.T, sigma])
