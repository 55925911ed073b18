"""Variable elimination: the sum of a product of factors over all variables but those kept."""

import math
from collections.abc import Hashable, Sequence

import numpy as np

from forensic_cli.arrays import Floats, log10
from forensic_cli.errors import InputError
from forensic_cli.inference.factor import Factor, Scaled
from forensic_cli.inference.ordering import MAX_CELLS, Plan, Scope, Step, plan_elimination

# An underflow costs at most about 1e-300, which no result above this can feel.
_SAFE = 1e-120


class TooLarge(InputError):
    """An exact answer would need an array of more than `MAX_CELLS` numbers."""


def variable_sizes(factors: Sequence[Factor]) -> dict[Hashable, int]:
    """Each variable's number of states, in the order in which a plan numbers them."""
    sizes: dict[Hashable, int] = {}
    for factor in factors:
        sizes.update(zip(factor.scope, factor.values.shape[1:], strict=True))
    return sizes


def _numbered(
    factors: Sequence[Factor], keep: Sequence[Hashable]
) -> tuple[tuple[Scope, ...], tuple[int, ...], Scope]:
    """Variables numbered as they appear, so that problems of one shape share a plan."""
    sizes = variable_sizes(factors)
    number = {variable: index for index, variable in enumerate(sizes)}
    scopes = tuple(tuple([number[variable] for variable in factor.scope]) for factor in factors)
    return scopes, tuple(sizes.values()), tuple(number[variable] for variable in keep)


def plan(factors: Sequence[Factor], keep: Sequence[Hashable] = ()) -> Plan:
    """What `eliminate` would cost. Only shapes matter, so the batch may be empty."""
    return plan_elimination(*_numbered(factors, keep))


def _total(values: Floats, axes: tuple[int, ...], in_logs: bool) -> Floats:
    if not axes:
        return values
    total: Floats = (np.logaddexp if in_logs else np.add).reduce(values, axis=axes)
    return total


def _as_matrices(
    values: Floats, scope: Scope, parts: Sequence[Sequence[int]], in_logs: bool
) -> Floats:
    """Shape (batch, cells of each of the `parts`), summed over the variables in none of them."""
    axes = [[scope.index(variable) + 1 for variable in part] for part in parts]
    used = [axis for part in axes for axis in part]
    unused = [axis for axis in range(1, values.ndim) if axis not in used]
    shape = [math.prod([values.shape[axis] for axis in part]) for part in axes]
    ordered = values.transpose(0, *used, *unused)
    summed = _total(ordered, tuple(range(len(used) + 1, values.ndim)), in_logs)
    return summed.reshape(len(values), *shape)


def _product(a: Floats, b: Floats, in_logs: bool) -> Floats:
    """Stacks of matrix products."""
    inner = a.shape[-1]
    if not in_logs and inner > 1 and a.shape[-2] * inner * b.shape[-1] > 16:
        return a @ b
    times, plus = (np.add, np.logaddexp) if in_logs else (np.multiply, np.add)
    result: Floats = times(a[..., :1], b[..., :1, :])
    for k in range(1, inner):
        plus(result, times(a[..., k : k + 1], b[..., k : k + 1, :]), out=result)
    return result


def _take_step(
    step: Step,
    tables: dict[int, Floats],
    scopes: Sequence[Scope],
    sizes: Sequence[int],
    in_logs: bool,
) -> Floats:
    first = scopes[step.first]
    if step.second is None:
        result = _as_matrices(tables.pop(step.first), first, [step.scope], in_logs)
    else:
        second = scopes[step.second]
        shared = [v for v in step.scope if v in first and v in second]
        rows = [v for v in step.scope if v not in second]
        columns = [v for v in step.scope if v not in first]
        inner = [v for v in first if v in second and v not in step.scope]
        result = _product(
            _as_matrices(tables.pop(step.first), first, [shared, rows, inner], in_logs),
            _as_matrices(tables.pop(step.second), second, [shared, inner, columns], in_logs),
            in_logs,
        )
    return result.reshape(len(result), *[sizes[variable] for variable in step.scope])


def _follow(
    steps: Sequence[Step],
    inputs: Sequence[Floats],
    shape: tuple[tuple[Scope, ...], tuple[int, ...], Scope],
    in_logs: bool,
) -> tuple[Floats, list[Floats]]:
    """The table over the kept variables, and the sums of the parts not linked to them."""
    given, sizes, keep = shape
    scopes = [*given, *(step.scope for step in steps)]
    tables = dict(enumerate(inputs))
    for number, step in enumerate(steps, len(inputs)):
        tables[number] = _take_step(step, tables, scopes, sizes, in_logs)
    kept = [Factor(scopes[n], values).aligned(keep) for n, values in tables.items() if scopes[n]]
    sums = [values for number, values in tables.items() if not scopes[number]]
    return kept[0] if kept else np.full(1, 0.0 if in_logs else 1.0), sums


def eliminate(factors: Sequence[Factor], keep: Sequence[Hashable] = ()) -> Scaled:
    """Σ Π factors over every variable not in `keep`, with shape (batch, *sizes of `keep`).

    The factors are probabilities. The work is done in plain doubles, and again in logs for any
    problem that an underflow could have touched, so a result may be as small as 1e-100000. Within
    one problem's table, a cell below 1e-150 of the largest may be lost: to compare such cells,
    make them problems of their own.
    """
    shape = _numbered(factors, keep)
    chosen = plan_elimination(*shape)
    if chosen.largest > MAX_CELLS:
        raise TooLarge(f"an exact answer needs an array past the limit of {MAX_CELLS:,} numbers")
    inputs = [factor.values for factor in factors]
    (batch,) = np.broadcast_shapes((1,), *{values.shape[:1] for values in inputs})
    underflows: list[str] = []
    with np.errstate(under="call", call=lambda kind, _: underflows.append(kind)):
        table, sums = _follow(chosen.steps, inputs, shape, in_logs=False)
    if len(table) != batch:
        table = np.repeat(table, batch, axis=0)
    scale = sum(map(log10, sums), np.zeros(batch))
    if not underflows:
        return Scaled(table, scale)

    doubtful = table.reshape(batch, -1).max(axis=1) < _SAFE
    for values in sums:
        doubtful |= values < _SAFE
    if doubtful.any():
        with np.errstate(divide="ignore"):
            logs = [np.log(values[doubtful] if len(values) > 1 else values) for values in inputs]
        log_table, log_sums = _follow(chosen.steps, logs, shape, in_logs=True)
        peak = log_table.max(axis=tuple(range(1, log_table.ndim)), keepdims=True)
        table = table.copy()
        table[doubtful] = np.exp(log_table - np.where(np.isfinite(peak), peak, 0.0))
        scale[doubtful] = sum(log_sums, peak.ravel()) / math.log(10)
    return Scaled(table, scale)
