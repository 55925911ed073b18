"""The exact probabilities of many sets of observations on one network.

A query gives each of some nodes a state, or `UNOBSERVED`. Queries are problems on the batch axis of
one elimination, each with a scale of its own, so two of them may differ by any factor. A node that
every query of a batch observes is cut out of the tables; one that only some observe stays in.
"""

import math
from collections.abc import Sequence

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints, distinct_rows
from forensic_cli.inference.elimination import eliminate, plan
from forensic_cli.inference.factor import Factor
from forensic_cli.inference.ordering import MAX_CELLS
from forensic_cli.networks.network import Network

UNOBSERVED = -1

# In the rough nanoseconds of `Plan.cost`. They affect the time and the memory, never a value.
_COST_OF_A_BATCH = 2**24
_SET_UP_COST_OF_A_FACTOR = 200_000
_WORTH_A_NEW_PLAN = 4


def factors_of(network: Network, nodes: Ints, queries: Ints, cut: Bools) -> list[Factor]:
    """The tables of the nodes' ancestry, and an indicator for each node that is not `cut`."""
    alike = (queries == queries[0]).all(axis=0)
    states = {
        node: queries[:1, column] if alike[column] else queries[:, column]
        for column, node in enumerate(nodes.tolist())
    }
    factors = []
    for node in nodes[~cut].tolist():
        seen = states.pop(node)[:, None]
        allowed = (seen == np.arange(len(network.nodes[node].states))) | (seen == UNOBSERVED)
        factors.append(Factor((node,), allowed.astype(np.float64)))
    for number in network.ancestry(nodes.tolist()):
        family = (*network.nodes[number].parents, number)
        fixed = [axis for axis, node in enumerate(family) if node in states]
        free = [axis for axis, node in enumerate(family) if node not in states]
        table = network.nodes[number].table.transpose(*fixed, *free)
        values = table[tuple(states[family[axis]] for axis in fixed)] if fixed else table[None]
        factors.append(Factor(tuple(family[axis] for axis in free), values))
    return factors


def _solve(network: Network, nodes: Ints, queries: Ints) -> Floats:
    """Like queries share a plan; the list is halved while simpler plans may repay their making."""
    used = (queries != UNOBSERVED).any(axis=0)
    nodes, queries = nodes[used], queries[:, used]
    cut = (queries != UNOBSERVED).all(axis=0)
    factors = factors_of(network, nodes, queries[:1], cut)
    shared = plan(factors)
    set_up = len(factors) * _SET_UP_COST_OF_A_FACTOR
    costly = shared.largest > MAX_CELLS or len(queries) * shared.cost > _WORTH_A_NEW_PLAN * set_up
    if costly and not cut.all():
        patterns = queries != UNOBSERVED
        if shared.largest > MAX_CELLS:  # If one query alone is too large, refuse before halving.
            _solve(network, nodes, queries[:1])
        changes = np.flatnonzero((patterns[1:] != patterns[:-1]).any(axis=1)) + 1
        halves = np.split(queries, [changes[np.abs(changes - len(queries) / 2).argmin()]])
        return np.concatenate([_solve(network, nodes, half) for half in halves])
    size = math.ceil(_COST_OF_A_BATCH / min(shared.cost + 1, _COST_OF_A_BATCH))
    results = np.empty(len(queries))
    for start in range(0, len(queries), size):
        batch = slice(start, start + size)
        results[batch] = eliminate(factors_of(network, nodes, queries[batch], cut)).log10()
    return results


def log10_probabilities(network: Network, nodes: Sequence[int], queries: Ints) -> Floats:
    """log10 P(observations) for each row of `queries`, which has a column for each of `nodes`."""
    first, place = distinct_rows(queries)
    patterns = queries[first] != UNOBSERVED
    # The fullest queries come first: they are the likeliest to be refused as too large.
    order = np.lexsort((distinct_rows(np.packbits(patterns, axis=1))[1], -patterns.sum(axis=1)))
    results = np.empty(len(first))
    results[order] = _solve(network, np.array(nodes, np.intp), queries[first[order]])
    return results[place]
