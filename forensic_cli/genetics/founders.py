"""The probability of the founders' alleles, with the θ correction of Balding and Nichols.

After m draws, m_a of them a, the next founder allele is a with probability

    (m_a θ + (1 − θ) p_a) / (1 + (m − 1) θ).

The observed alleles are drawn first, leaving weights w_a = m_a θ + (1 − θ) p_a. The joint
probability of the k unknown ones is then a sum over the ways to part them into blocks of equal
alleles: a block of b is one variable with weight (b − 1)! θ^(b − 1) w_a. At θ = 0 only blocks of
one remain, and the alleles are independent.
"""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache, reduce
from itertools import product

import numpy as np

from forensic_cli.arrays import Floats, log10
from forensic_cli.genetics.batch import Batch
from forensic_cli.genetics.inheritance import Network
from forensic_cli.inference.factor import Factor, Scaled, diagonal
from forensic_cli.inference.slicing import eliminate_in_slices

MAX_UNKNOWN_WITH_THETA = 8

# The block of each allele, with blocks numbered as they first appear.
Partition = tuple[int, ...]


@cache
def _partitions(count: int, swappable: tuple[tuple[int, int], ...]) -> list[tuple[Partition, int]]:
    """The set partitions that differ by more than swaps, each with how many it stands for."""
    partitions: list[Partition] = [()]
    for _ in range(count):
        partitions = [(*p, block) for p in partitions for block in range(max(p, default=-1) + 2)]
    found: list[tuple[Partition, int]] = []
    met: set[Partition] = set()
    for partition in partitions:
        if partition not in met:
            images = set()
            for swaps in product((False, True), repeat=len(swappable)):
                image = list(partition)
                for (a, b), swap in zip(swappable, swaps, strict=True):
                    image[a], image[b] = (image[b], image[a]) if swap else (image[a], image[b])
                renumbered = {block: new for new, block in enumerate(dict.fromkeys(image))}
                images.add(tuple(renumbered[block] for block in image))
            met |= images
            found.append((partition, len(images)))
    return found


def partitions(network: Network, with_theta: bool) -> list[tuple[Partition, int]]:
    if not with_theta:
        return [(tuple(range(len(network.unknown))), 1)]
    index = network.unknown.index
    return _partitions(
        len(network.unknown), tuple((index(a), index(b)) for a, b in network.swappable)
    )


def _renamed(factor: Factor, names: Mapping[Hashable, Hashable]) -> Factor:
    """A factor in which variables that get one name keep their diagonal."""
    scope = [names.get(variable, variable) for variable in factor.scope]
    distinct = tuple(dict.fromkeys(scope))
    if len(distinct) == len(scope):
        return Factor(distinct, factor.values)
    return Factor(distinct, diagonal(factor.values, [distinct.index(v) for v in scope]))


def with_blocks(
    network: Network, partition: Partition, weights: Floats, kept: Sequence[Hashable]
) -> list[Factor]:
    """The factors with one variable, of probability `weights`, for each block."""
    blocks: dict[int, list[Hashable]] = {}
    for variable, block in zip(network.unknown, partition, strict=True):
        blocks.setdefault(block, []).append(variable)
    names, factors = {}, []
    for members in blocks.values():
        leader, *others = sorted(members, key=lambda variable: variable not in kept)
        factors.append(Factor((leader,), weights))
        for variable in others:
            if variable in kept:
                factors.append(Factor((leader, variable), np.eye(weights.shape[1])[None]))
            else:
                names[variable] = leader
    return factors + ([_renamed(f, names) for f in network.factors] if names else network.factors)


def _draw_observed(network: Network, batch: Batch) -> tuple[Floats, Floats]:
    """log10 of the probability of the observed founder alleles, and the weights w after them."""
    job, theta = np.arange(len(batch.theta)), batch.theta
    weights = (1 - theta[:, None]) * batch.freq
    total = np.zeros(len(job))
    for draws, allele in enumerate(network.drawn):
        total += log10(weights[job, allele] / (1 + (draws - 1) * theta))
        weights[job, allele] += theta
    return total, weights


def _terms(network: Network, batch: Batch, kept: Sequence[Hashable]) -> Iterator[Scaled]:
    observed, weights = _draw_observed(network, batch)
    theta, drawn = batch.theta, len(network.drawn)
    mass = 1 + (drawn - 1) * theta
    shares = weights / mass[:, None]
    with_theta = bool(theta.any())
    if with_theta:
        observed -= sum(log10(mass + k * theta) for k in range(len(network.unknown)))
    for partition, copies in partitions(network, with_theta):
        sizes = Counter(partition).values()
        scale = observed
        if with_theta:
            ways = copies * math.prod(math.factorial(size - 1) for size in sizes)
            merged = len(partition) - len(sizes)
            scale = scale + math.log10(ways) + merged * log10(theta) + len(sizes) * log10(mass)
        term = eliminate_in_slices(with_blocks(network, partition, shares, kept), kept)
        values = np.broadcast_to(term.values, (len(theta), *term.values.shape[1:]))
        yield Scaled(values, term.log10_scale + scale)


def sum_over_founders(
    networks: Sequence[Network], batch: Batch, kept: Sequence[Hashable]
) -> Scaled:
    """The probability of all the calls, jointly with each value of the `kept` variables."""
    return reduce(Scaled.plus, (term for each in networks for term in _terms(each, batch, kept)))
