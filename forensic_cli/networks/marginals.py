"""The marginals of all variables at once, from one pass along an elimination and one back.

The steps of a plan form a tree. Going up, each table sums up the factors beneath it. Going down,
each is given the sum of all the other factors (Shafer and Shenoy, 1990). Tables are natural logs,
each up to a constant, so that no cell underflows beside another.
"""

import math
from collections.abc import Hashable, Sequence

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.inference.elimination import plan, variable_sizes
from forensic_cli.inference.factor import Factor
from forensic_cli.logs import LN10, log_shares, log_sum

# The cells of all the products together, which bounds both the time and the memory.
_MOST_CELLS = 2**23
_ONE = Factor((), np.zeros(1))


def _summed(tables: Sequence[Factor], keep: Sequence[Hashable]) -> Factor:
    """The product of the tables, summed over the variables that are not in `keep`."""
    scope = tuple(dict.fromkeys(variable for table in tables for variable in table.scope))
    logs = sum((table.aligned(scope) for table in tables[1:]), tables[0].aligned(scope))
    if axes := tuple(axis for axis, variable in enumerate(scope, 1) if variable not in keep):
        logs = log_sum(logs, axes)
    return Factor(tuple(variable for variable in scope if variable in keep), logs - logs.max())


def log10_marginals(factors: Sequence[Factor]) -> dict[Hashable, Floats] | None:
    """Each variable's distribution in a product that is not 0, or None if that is too large."""
    sizes, chosen = variable_sizes(factors), plan(factors)
    variables = list(sizes)
    scopes = [factor.scope for factor in factors]
    scopes += [tuple(variables[number] for number in step.scope) for step in chosen.steps]
    parts = [[n for n in (step.first, step.second) if n is not None] for step in chosen.steps]
    touched = [{variable for n in part for variable in scopes[n]} for part in parts]
    cells = sum(math.prod(map(sizes.__getitem__, scope)) for scope in touched)
    if max(cells, chosen.largest) > _MOST_CELLS:
        return None

    with np.errstate(divide="ignore"):
        beneath = [Factor(factor.scope, np.log(factor.values)) for factor in factors]
    for number, part in enumerate(parts, len(factors)):
        beneath.append(_summed([beneath[n] for n in part], scopes[number]))

    others: dict[int, Factor] = {}
    marginals = {}
    for number, part in reversed(list(enumerate(parts, len(factors)))):
        above = others.pop(number, _ONE)
        for n in part:
            if n >= len(factors):
                others[n] = _summed([above, *(beneath[m] for m in part if m != n)], scopes[n])
        for variable in touched[number - len(factors)].difference(scopes[number]):
            joint = _summed([above, *(beneath[n] for n in part)], [variable])
            marginals[variable] = log_shares(joint.values[0]) / LN10
    return marginals
