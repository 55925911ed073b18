"""Folds for cross-validation, dealt like cards. They are numbered from 0."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forensic_cli.arrays import Ints


def deal(order: Ints, folds: int) -> Ints:
    """The fold of each row, when rows are dealt in turn in the order of the permutation `order`."""
    fold = np.empty(len(order), np.intp)
    fold[order] = np.arange(len(order)) % folds
    return fold


def deal_names(names: Sequence[str], folds: int) -> Ints:
    """The fold of each of some distinct names, which are dealt after sorting them as text."""
    return deal(np.array(sorted(range(len(names)), key=names.__getitem__), np.intp), folds)


def deal_each_class(classes: NDArray[Any], folds: int) -> Ints:
    """The rows of each class are dealt in the order given, starting again at the first fold."""
    order = np.argsort(classes, kind="stable")
    ranked = classes[order]
    fold = np.empty(len(order), np.intp)
    fold[order] = (np.arange(len(order)) - np.searchsorted(ranked, ranked)) % folds
    return fold


def deal_shuffled(classes: NDArray[Any], folds: int, random: np.random.Generator) -> Ints:
    """Each class is shuffled, and dealt on from where the last one ended.

    So every fold gets its share of each class, and the folds differ in size by one row at most.
    """
    return deal(np.lexsort((random.permutation(len(classes)), classes)), folds)
