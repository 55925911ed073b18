"""Fixed clusters, made before fitting from the elements that each item has (u).

Configurations are from Napier, Neocleous and Nobile (2015); the other two from Holland's thesis.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints, distinct_rows
from forensic_cli.errors import InputError, listing, suggestion
from forensic_cli.glass.measurements import group_means
from forensic_cli.names import name_key

MAX_PATTERNS = 2000
_KMEANS_STARTS = 25


@dataclass(frozen=True)
class Partition:
    """An item's cluster is the one whose mean u, over the elements `columns`, is nearest."""

    columns: Ints
    centres: Floats

    def cluster_of(self, present: Bools) -> Ints:
        distances = (self.centres**2).sum(axis=1) - 2 * (present[:, self.columns] @ self.centres.T)
        nearest: Ints = distances.argmin(axis=1)
        return nearest


def often_absent(present: Bools, eligible: Bools) -> Ints:
    """The elements that at least a tenth of the items lack; of more than four, the most lacked."""
    absent = (~present).sum(axis=0) * eligible
    ranked = np.argsort(-absent, kind="stable")[:4]
    return np.sort(ranked[10 * absent[ranked] >= len(present)])


def named_columns(names: Sequence[str], elements: Sequence[str]) -> Ints:
    keys = [name_key(element) for element in elements]
    for name in names:
        if name_key(name) not in keys:
            raise InputError(
                f"--split: there is no element {name}{suggestion(name, elements)}; "
                f"the elements are {listing(elements)}"
            )
    return np.array(sorted({keys.index(name_key(name)) for name in names}), np.intp)


def configurations(columns: Ints) -> Partition:
    """A cluster for each pattern of presence in these elements. With none, there is one cluster."""
    patterns = (np.arange(2 ** len(columns))[:, None] >> np.arange(len(columns))) & 1
    return Partition(columns, patterns.astype(np.float64))


def around_means(present: Bools, columns: Ints, cluster: Ints) -> Partition:
    return Partition(columns, group_means(present[:, columns].astype(np.float64), cluster))


def ward_clusters(present: Bools, clusters: int) -> Ints:
    """Ward's linkage on the square root of the Jaccard distance, cut at this many clusters.

    Equal items merge first and at no cost, so the tree starts from the distinct patterns, each
    with its count. scipy's linkage takes no counts, and would need the distances of all items.
    """
    first, pattern = distinct_rows(present)
    if len(first) > MAX_PATTERNS:
        raise InputError(
            f"--method hierarchical: {len(first):,} patterns of presence are past the limit of "
            f"{MAX_PATTERNS:,}"
        )
    u, size = present[first].astype(np.float64), np.bincount(pattern).astype(np.float64)
    shared = u @ u.T
    either = u.sum(axis=1) + u.sum(axis=1)[:, None] - shared
    jaccard = (either - shared) / np.maximum(either, 1)
    cost = jaccard * np.outer(size, size) / np.add.outer(size, size)
    np.fill_diagonal(cost, np.inf)
    cluster = np.arange(len(first))
    for _ in range(len(first) - clusters):
        i, j = divmod(int(cost.argmin()), len(first))
        # The update of Lance and Williams.
        merged = (size + size[i]) * cost[i] + (size + size[j]) * cost[j] - size * cost[i, j]
        cost[i] = cost[:, i] = merged / (size + size[i] + size[j])
        cost[j] = cost[:, j] = np.inf
        size[i] += size[j]
        cluster[cluster == j] = i
    return np.unique(cluster, return_inverse=True)[1][pattern]


def kmeans_clusters(present: Bools, clusters: int, random: np.random.Generator) -> Ints:
    """The start of k-means that ends with the least sum of squares."""
    first, best = distinct_rows(present)
    if len(first) <= clusters:
        return best
    from scipy.cluster.vq import ClusterError, kmeans2

    u, least = present.astype(np.float64), np.inf
    best = np.zeros_like(best)
    for _ in range(_KMEANS_STARTS):
        with suppress(ClusterError):  # a start that empties a cluster is not a candidate
            start = u[random.choice(first, clusters, replace=False)]
            centres, cluster = kmeans2(u, start, iter=20, minit="matrix", missing="raise")
            if (squares := ((u - centres[cluster]) ** 2).sum()) < least:
                best, least = cluster, squares
    return best
