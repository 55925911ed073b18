"""Chooses the order of elimination, and turns it into products of two factors at a time.

Variables and factors are numbers here. Nothing in this file touches a probability, so the order
changes the time and memory that a sum takes and never its value.
"""

import heapq
import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from random import Random
from typing import NamedTuple

Scope = tuple[int, ...]
MAX_CELLS = 2**27

# Costs are rough nanoseconds, from a model and never from a clock, so that runs repeat exactly.
_COST_OF_PLANNING_A_FACTOR = 40_000
_MOST_PLANNING_COST = 1e9
_MOST_ATTEMPTS = 60
_HOPELESS_LOG2_CELLS = 45


class Step(NamedTuple):
    """Multiply factors `first` and `second` (None: `first` alone) and sum out all but `scope`.

    The result takes the next free number. Its scope lists the variables that both factors have,
    then those of the first alone, then those of the second.
    """

    first: int
    second: int | None
    scope: Scope


class Plan(NamedTuple):
    """`largest` counts the cells of the biggest array, and `cost` is the time, for one problem."""

    steps: tuple[Step, ...]
    largest: float
    cost: float


def rank(plan: Plan) -> tuple[bool, float]:
    """Plans within the limit come first, and among them the quickest."""
    return plan.largest > MAX_CELLS, plan.cost


def _greedy_order(
    scopes: Sequence[Scope], sizes: Sequence[int], keep: Scope, attempt: int
) -> list[int] | None:
    """Always take the variable that leaves the smallest table or, in odd attempts, that adds the
    fewest links (min-fill). From the third attempt on, seeded noise perturbs these scores.
    """
    draw, noise = Random(attempt).random, 0.5 * (attempt > 1)
    neighbours: list[set[int]] = [set() for _ in sizes]
    for scope in scopes:
        for variable in scope:
            neighbours[variable].update(scope)
    for variable, around in enumerate(neighbours):
        around.discard(variable)
    bits = [math.log2(size) for size in sizes]

    def score(variable: int) -> tuple[float, float]:
        around = neighbours[variable]
        table = sum([bits[other] for other in around])
        if table > _HOPELESS_LOG2_CELLS:
            return math.inf, table
        if attempt % 2 == 0:
            return table * (1 + noise * draw()), table
        links = (bits[a] * bits[b] for a, b in combinations(around, 2) if b not in neighbours[a])
        return sum(links) * (1 + noise * draw()), table

    scores = {variable: score(variable) for variable in range(len(sizes)) if variable not in keep}
    queue = [(value, variable) for variable, value in scores.items()]
    heapq.heapify(queue)
    order = []
    while scores:
        value, variable = heapq.heappop(queue)
        if scores.get(variable) != value:
            continue
        if value[0] == math.inf:
            return None
        del scores[variable]
        order.append(variable)
        around = neighbours[variable]
        for other in around:
            neighbours[other] |= around
            neighbours[other] -= {other, variable}
        for other in around & scores.keys():
            scores[other] = score(other)
            heapq.heappush(queue, (scores[other], other))
    return order


def _steps(
    inputs: Sequence[Scope], sizes: Sequence[int], keep: Scope, order: Sequence[int]
) -> Plan:
    scopes = list(inputs)
    holders: list[set[int]] = [set() for _ in sizes]
    for number, scope in enumerate(scopes):
        for variable in scope:
            holders[variable].add(number)

    def cells(scope: Sequence[int]) -> int:
        return math.prod([sizes[variable] for variable in scope])

    def product(first: int, second: int | None) -> Scope:
        a, b = scopes[first], () if second is None else scopes[second]
        shared = [v for v in a if v in b and (v in keep or len(holders[v]) > 2)]
        alone = [v for v in a + b if (v in a) != (v in b) and (v in keep or len(holders[v]) > 1)]
        return (*shared, *alone)

    steps, work = [], 0.0

    def merge(bucket: list[int]) -> None:
        """Multiply the bucket's factors, always the smallest with its best partner."""
        nonlocal work
        bucket.sort(key=lambda number: (cells(scopes[number]), number))
        first = bucket.pop(0)
        while True:
            second = min(bucket[:8], key=lambda other: cells(product(first, other)), default=None)
            steps.append(Step(first, second, product(first, second)))
            used = [first] if second is None else [first, second]
            work += cells(list({v for number in used for v in scopes[number]})) / 8
            for number in used:
                for variable in scopes[number]:
                    holders[variable].discard(number)
            first = len(scopes)
            scopes.append(steps[-1].scope)
            for variable in scopes[first]:
                holders[variable].add(first)
            if second is not None:
                bucket.remove(second)
            if not bucket:
                return
            if cells(scopes[bucket[0]]) < cells(scopes[first]):
                bucket.append(first)
                bucket.sort(key=lambda number: cells(scopes[number]))
                first = bucket.pop(0)

    for variable in order:
        if holders[variable]:
            merge(list(holders[variable]))
    if len(last := {number for variable in keep for number in holders[variable]}) > 1:
        merge(list(last))
    tables = [cells(scope) for scope in scopes]
    return Plan(tuple(steps), max(tables, default=1), work + 3 * sum(tables))


@lru_cache(maxsize=4096)
def plan_elimination(scopes: tuple[Scope, ...], sizes: tuple[int, ...], keep: Scope) -> Plan:
    """The cheapest of some greedy orders. Further, seeded orders are tried only while they pay."""
    best = Plan((), math.inf, math.inf)
    for attempt in range(_MOST_ATTEMPTS):
        spent = attempt * len(scopes) * _COST_OF_PLANNING_A_FACTOR
        if spent > best.cost or (attempt > 1 and spent > _MOST_PLANNING_COST):
            break
        order = _greedy_order(scopes, sizes, keep, attempt)
        if order is not None:
            best = min(best, _steps(scopes, sizes, keep, order), key=rank)
    return best
