"""Sums within groups, of numbers that are held as natural logs."""

import numpy as np

from forensic_cli.arrays import Floats, Ints


def ln(values: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(values)


def greatest(logs: Floats, group: Ints, groups: int) -> Floats:
    top = np.full(groups, -np.inf)
    np.maximum.at(top, group, logs)
    return top


def leaders(logs: Floats, group: Ints, groups: int) -> Ints:
    """The index of one greatest term of each group that has any."""
    tied = np.flatnonzero(logs == greatest(logs, group, groups)[group])
    leader = np.full(groups, -1)
    leader[group[tied]] = tied
    return leader[leader >= 0]


def log_sums(logs: Floats, group: Ints, groups: int) -> Floats:
    """ln Σ exp(logs) for each group."""
    top = greatest(logs, group, groups)
    top[top == -np.inf] = 0.0
    terms = logs - top[group]
    total = np.bincount(group, np.exp(terms, out=terms), groups)
    return top + ln(total.astype(float, copy=False))


def log_less(whole: Floats, part: Floats) -> Floats:
    """ln(exp(whole) − exp(part)), which is accurate unless the part is nearly the whole."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return whole + np.log1p(-np.exp(np.fmin(part - whole, 0.0)))


def log_others(logs: Floats, group: Ints, base: Floats) -> Floats:
    """For each term, its group's `base` plus the group's other terms.

    The greatest term is kept apart, since subtracting it from the total would lose every digit.
    """
    lead = leaders(logs, group, len(base))
    lesser = logs.copy()
    lesser[lead] = -np.inf
    rest = np.logaddexp(base, log_sums(lesser, group, len(base)))
    total = rest.copy()
    total[group[lead]] = np.logaddexp(rest[group[lead]], logs[lead])
    others = log_less(total[group], logs)
    others[lead] = rest[group[lead]]
    return others
