"""Chooses the order of elimination, and turns it into products of two factors at a time.

Variables and factors are numbers here. Nothing in this file touches a probability, so the order
changes the time and memory that a sum takes and never its value.
"""

import heapq
import math
from collections.abc import Iterable, Sequence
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
    """Always take the best variable, by each of three rules in turn: it leaves the smallest table,
    adds the fewest links (min-fill), or grows its table least. Later attempts add seeded noise.
    """
    rule, draw, noise = attempt % 3, Random(attempt).random, 0.3 * (attempt > 2)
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
        if rule != 1:
            return (table - bits[variable] * (rule == 2)) * (1 + noise * draw()), table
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
    def cells(scope: Iterable[int]) -> int:
        return math.prod(map(sizes.__getitem__, scope))

    scopes, tables = list(inputs), list(map(cells, inputs))
    # The factors that hold each variable. The result counts as a holder of those kept.
    holders: list[set[int]] = [
        {-1} if variable in keep else set() for variable in range(len(sizes))
    ]
    for number, scope in enumerate(scopes):
        for variable in scope:
            holders[variable].add(number)
    steps, products = [], []

    def step(first: int, second: int | None) -> Step:
        a, b = scopes[first], () if second is None else scopes[second]
        shared = [v for v in a if v in b and len(holders[v]) > 2]
        alone = [v for v in a + b if len(holders[v]) > 1 and (v in a) != (v in b)]
        return Step(first, second, (*shared, *alone))

    def take(chosen: Step) -> int:
        used = [number for number in (chosen.first, chosen.second) if number is not None]
        touched = {variable for number in used for variable in scopes[number]}
        for variable in touched:
            holders[variable].difference_update(used)
        for variable in chosen.scope:
            holders[variable].add(len(scopes))
        steps.append(chosen)
        products.append(cells(touched))
        scopes.append(chosen.scope)
        tables.append(cells(chosen.scope))
        return len(scopes) - 1

    def merge(bucket: list[int]) -> None:
        """Multiply the bucket's factors, always the smallest with its best partner."""
        while len(bucket) > 1:
            bucket.sort(key=tables.__getitem__)
            options = [step(bucket[0], other) for other in bucket[1:9]]
            chosen = min(options, key=lambda option: cells(option.scope))
            bucket = [n for n in bucket[1:] if n != chosen.second] + [take(chosen)]

    for variable in order:
        if len(bucket := sorted(holders[variable])) == 1:
            take(step(bucket[0], None))
        merge(bucket)
    merge(sorted({number for variable in keep for number in holders[variable]} - {-1}))
    return Plan(tuple(steps), max(tables, default=1), sum(products) / 8 + 3 * sum(tables))


@lru_cache(maxsize=4096)
def plan_elimination(scopes: tuple[Scope, ...], sizes: tuple[int, ...], keep: Scope) -> Plan:
    """The cheapest of some greedy orders. Further, seeded orders are tried only while they pay."""
    best = Plan((), math.inf, math.inf)
    for attempt in range(_MOST_ATTEMPTS):
        spent = attempt * len(scopes) * _COST_OF_PLANNING_A_FACTOR
        is_hopeless = attempt > 2 and best.largest > MAX_CELLS * 2**12
        if spent > best.cost or is_hopeless or (attempt > 1 and spent > _MOST_PLANNING_COST):
            break
        order = _greedy_order(scopes, sizes, keep, attempt)
        if order is not None:
            best = min(best, _steps(scopes, sizes, keep, order), key=rank)
    return best
