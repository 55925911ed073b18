"""Mutation matrices: M[i, j] is the chance that a parent's allele i reaches a child as j."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.errors import InputError
from forensic_cli.genetics.alleles import is_numeric

ModelName = Literal["none", "equal", "proportional", "stepwise"]
STR_RATE, SNP_RATE = 1e-3, 1e-8


class Mutation(NamedTuple):
    """The model for one sex. Without a `rate`, a marker has `SNP_RATE` or `STR_RATE`."""

    model: ModelName = "stepwise"
    rate: float | None = None
    range: float = 0.1
    rate2: float = 1e-6

    def model_for(self, alleles: Sequence[str]) -> ModelName:
        """Steps need numbers, so any other allele makes a stepwise model equal."""
        stepless = self.model == "stepwise" and not all(map(is_numeric, alleles))
        return "equal" if stepless else self.model


def _with_diagonal(changes: Floats) -> Floats:
    """M[i, i] is what the changes leave of each row."""
    np.fill_diagonal(changes, 0.0)
    staying = 1 - changes.sum(axis=1)
    if staying.min() < -1e-12:
        raise InputError("the chances of mutation from an allele sum to more than 1; lower --rate")
    np.fill_diagonal(changes, np.maximum(staying, 0.0))
    return changes


def _stepwise(alleles: Sequence[str], rate: float, spread: float, rate2: float) -> Floats:
    """Whole steps within a group of one decimal part, and rare jumps between groups."""
    repeats = np.array([float(allele.partition(".")[0]) for allele in alleles])
    group = np.array([float("0." + allele.partition(".")[2]) for allele in alleles])
    outside = group[:, None] != group
    steps = np.abs(repeats[:, None] - repeats)
    steps[outside | (steps == 0)] = np.inf
    inside = np.isfinite(steps)
    # Counting from the nearest neighbour changes no share, and keeps a long step from underflowing.
    nearest = np.where(inside.any(axis=1), steps.min(axis=1), 0.0)[:, None]
    weights = np.where(inside, spread ** (steps - nearest), 0.0)
    shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1.0)
    jumps = outside / np.maximum(outside.sum(axis=1, keepdims=True), 1)
    matrix: Floats = rate * shares + rate2 * jumps
    return matrix


@lru_cache(maxsize=1024)
def _whatever_the_frequencies(mutation: Mutation, rate: float, alleles: tuple[str, ...]) -> Floats:
    count, model = len(alleles), mutation.model_for(alleles)
    if model == "stepwise":
        return _with_diagonal(_stepwise(alleles, rate, mutation.range, mutation.rate2))
    each = rate / (count - 1) if model == "equal" and count > 1 else 0.0
    return _with_diagonal(np.full((count, count), each))


def mutation_matrix(
    mutation: Mutation, default_rate: float, alleles: tuple[str, ...], freq: Floats, silent: float
) -> Floats:
    """The matrix over the visible alleles, whose frequencies `freq` sum to 1. Do not change it."""
    rate = default_rate if mutation.rate is None else mutation.rate
    if mutation.model != "proportional" or len(alleles) == 1:
        return _whatever_the_frequencies(mutation, rate, alleles)
    heterozygosity = freq @ (1 - freq)
    return _with_diagonal(np.tile(rate * freq / ((1 - silent) * heterozygosity), (len(freq), 1)))
