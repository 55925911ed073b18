"""Trades memory for a loop: fixes a variable at each value in turn, and adds up the results."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import reduce
from itertools import product

from forensic_cli.inference.elimination import eliminate, plan, variable_sizes
from forensic_cli.inference.factor import Factor, Scaled
from forensic_cli.inference.ordering import MAX_CELLS, Plan

_COMFORTABLE_CELLS = 2**23
# Slices lift the limit on memory, so the planner's nanoseconds have to set one on time.
_MOST_COST = 1e11


def _fixed(factors: Sequence[Factor], values: dict[Hashable, int]) -> list[Factor]:
    return [
        Factor(
            tuple(variable for variable in factor.scope if variable not in values),
            factor.values[:, *(values.get(variable, slice(None)) for variable in factor.scope)],
        )
        for factor in factors
    ]


def plan_slices(factors: Sequence[Factor], keep: Sequence[Hashable]) -> tuple[list[Hashable], Plan]:
    """The variables to fix, usually none, and the plan of one slice with the cost of all."""
    sizes = variable_sizes(factors)
    enough = max(_COMFORTABLE_CELLS, math.prod(sizes[variable] for variable in keep))
    whole = current = plan(factors, keep)
    fixed: dict[Hashable, int] = {}
    while current.largest > enough and current.cost < _MOST_COST:
        names = list(variable_sizes(_fixed(factors, fixed)))
        load: Counter[Hashable] = Counter()
        for step in current.steps:
            scope = [names[number] for number in step.scope]
            cells = math.prod(sizes[variable] for variable in scope)
            load.update({variable: cells for variable in scope if variable not in keep})
        if not load:
            break
        fixed[max(load, key=lambda variable: load[variable] * math.log(sizes[variable]))] = 0
        current = plan(_fixed(factors, fixed), keep)
        current = current._replace(cost=current.cost * math.prod(sizes[v] for v in fixed))
    allowed = 3 * whole.cost if whole.largest <= MAX_CELLS else _MOST_COST
    return (list(fixed), current) if current.cost < allowed else ([], whole)


def eliminate_in_slices(factors: Sequence[Factor], keep: Sequence[Hashable] = ()) -> Scaled:
    """The result of `eliminate`, in less memory where that would need a great deal."""
    variables, _ = plan_slices(factors, keep)
    if not variables:
        return eliminate(factors, keep)
    sizes = variable_sizes(factors)
    slices = (
        eliminate(_fixed(factors, dict(zip(variables, values, strict=True))), keep)
        for values in product(*(range(sizes[variable]) for variable in variables))
    )
    return reduce(Scaled.plus, slices)
