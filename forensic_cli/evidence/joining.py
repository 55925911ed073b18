"""Joins several inputs of evidence by case, and refuses what would be counted twice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forensic_cli.arrays import Bools, Coded, Floats, Ints, encode
from forensic_cli.errors import InputError, listing, warn
from forensic_cli.evidence.table import Evidence, sum_of_others
from forensic_cli.names import marker_key

EVERY_CASE = -1
HD, HP, NO_TRUTH = 0, 1, -1


@dataclass(frozen=True)
class Rows:
    """The rows of all inputs, one input after another.

    Input i is rows `input_bounds[i]` to `input_bounds[i + 1]`. `case` is `EVERY_CASE` throughout
    an input without cases. The first `named_items` item labels are the users' own, and the rest
    stand for one row each. `log10_lr_without` covers a row's own input, and is NaN where the row
    is independent. `places[i]` names the file and line of row i.
    """

    input_names: Sequence[str]
    input_bounds: Ints
    places: Sequence[str]
    case: Coded
    items: Coded
    named_items: int
    log10_lr: Floats
    truth: Ints | None = None
    mismatch: Ints | None = None
    log10_lr_without: Floats | None = None


def _present(codes: Ints, count: int) -> Bools:
    present = np.zeros(count, bool)
    present[codes[codes < count]] = True
    return present


def _item_keys(rows: Rows) -> Ints:
    """A number for each item label, shared by the spellings of one marker."""
    keys = np.arange(len(rows.items.labels), dtype=np.int32)
    named = rows.items.labels[: rows.named_items]
    keys[: rows.named_items] = encode([marker_key(name) for name in named]).codes
    return keys


def _check_overlap(rows: Rows, item_keys: Ints) -> None:
    """Inputs with cases that have nothing in common were meant to share a case name."""
    spans = [
        (name, slice(start, stop))
        for name, start, stop in zip(
            rows.input_names, rows.input_bounds, rows.input_bounds[1:], strict=False
        )
        if stop > start and rows.case.codes[start] != EVERY_CASE
        # Totals with a known truth are a sample, and more of them are more cases.
        if rows.truth is None or rows.items.codes[start] < rows.named_items
    ]
    if len(spans) < 2:
        return
    cases = [_present(rows.case.codes[span], len(rows.case.labels)) for _, span in spans]
    items = [_present(item_keys[rows.items.codes[span]], rows.named_items) for _, span in spans]
    for a, b in combinations(range(len(spans)), 2):
        if not (items[a] & items[b]).any() and not (cases[a] & cases[b]).any():
            first, second = (
                f"{spans[i][0]} (case {rows.case.label(spans[i][1].start)})" for i in (a, b)
            )
            raise InputError(
                f"{first} and {second} share neither a case nor an item; "
                "if they are about one comparison, give it one name with --case"
            )
    for (name, _), present in zip(spans, cases, strict=True):
        if len(absent := np.flatnonzero(~present)):
            names = listing(rows.case.labels[case] for case in absent[:20].tolist())
            more = f" and {len(absent) - 20:,} more" if len(absent) > 20 else ""
            warn(f"{name} has no rows for case {names}{more}; the other inputs are kept")


def _order_by_case(case: Ints, count: int) -> tuple[Ints | None, Ints]:
    """The input row of each joined row (None if nothing moves), and each case's bounds."""
    shared = np.flatnonzero(case == EVERY_CASE)
    order = None
    if len(shared) or (case[1:] < case[:-1]).any():
        own = np.flatnonzero(case != EVERY_CASE)
        order = np.concatenate([own, np.tile(shared, count)])
        case = np.concatenate([case[own], np.repeat(np.arange(count, dtype=np.int32), len(shared))])
        ranking = np.lexsort((order, case))
        order, case = order[ranking], case[ranking]
    return order, np.searchsorted(case, np.arange(count + 1, dtype=case.dtype))


def _check_double_counting(
    evidence: Evidence, item_keys: Ints, rows: Rows, order: Ints | None
) -> None:
    pairs = evidence.case_of_rows() * np.int64(len(item_keys))
    pairs += item_keys[evidence.items.codes]
    if (pairs[1:] > pairs[:-1]).all():
        return
    ranked = np.sort(pairs)
    if len(repeated := ranked[1:][ranked[1:] == ranked[:-1]]):
        twice = np.flatnonzero(pairs == repeated[0])[:2]
        first, second = (twice if order is None else order[twice]).tolist()
        raise InputError(
            f"{rows.places[second]}: {rows.items.label(second)} would be counted twice in case "
            f"{evidence.cases[int(repeated[0]) // len(item_keys)]}, which has "
            f"{rows.items.label(first)} from {rows.places[first]}"
        )


def _check_contradictions(evidence: Evidence, rows: Rows, order: Ints | None) -> None:
    with np.errstate(invalid="ignore"):
        undefined = np.flatnonzero(np.isnan(evidence.totals()))
    if len(undefined):
        case = int(undefined[0])
        start, stop = evidence.bounds[case : case + 2]
        weights = evidence.log10_lr[start:stop]
        ends = start + np.array([weights.argmin(), weights.argmax()])
        zero, infinite = (ends if order is None else order[ends]).tolist()
        raise InputError(
            f"case {evidence.cases[case]} is impossible under both hypotheses: "
            f"{rows.items.label(zero)} ({rows.places[zero]}) has LR 0 and "
            f"{rows.items.label(infinite)} ({rows.places[infinite]}) has LR inf"
        )


def _truth_of_cases(evidence: Evidence, truth: Ints, rows: Rows, order: Ints | None) -> Bools:
    is_hp: Bools = np.logical_or.reduceat(truth == HP, evidence.bounds[:-1])
    is_hd: Bools = np.logical_or.reduceat(truth == HD, evidence.bounds[:-1])
    if len(faulty := np.flatnonzero(is_hp == is_hd)):
        case = int(faulty[0])
        row = int(evidence.bounds[case + 1]) - 1
        fault = "has two truths, hp and hd" if is_hp[case] else "has no truth, while others do"
        place = rows.places[row if order is None else int(order[row])]
        raise InputError(f"{place}: case {evidence.cases[case]} {fault}")
    return is_hp


def _with_dependence(evidence: Evidence, own_without: Floats, input_of: Ints) -> Evidence:
    """Widen each dependent row's `log10_lr_without` from its own input to its whole case."""
    starts = np.union1d(evidence.bounds[:-1], np.flatnonzero(np.diff(input_of)) + 1)
    lengths = np.diff(starts, append=len(input_of))
    own_total = np.add.reduceat(evidence.log10_lr, starts)
    other_inputs = sum_of_others(own_total, np.searchsorted(starts, evidence.bounds))
    dependent = ~np.isnan(own_without)
    with np.errstate(invalid="ignore"):
        without = own_without + np.repeat(other_inputs, lengths)
        cost = np.repeat(own_total, lengths) - own_without
    return replace(
        evidence,
        log10_lr_without=np.where(dependent, without, evidence.without()),
        removal_cost=np.where(np.isnan(cost), evidence.log10_lr, cost),
    )


def join(rows: Rows) -> Evidence:
    """Group the rows by case, in order of first appearance, and check that they may multiply."""
    item_keys = _item_keys(rows)
    _check_overlap(rows, item_keys)
    cases = rows.case.labels if len(rows.case.labels) or not len(rows.log10_lr) else ["1"]
    order, bounds = _order_by_case(rows.case.codes, len(cases))

    def joined(values: NDArray[Any]) -> NDArray[Any]:
        return values if order is None else values[order]

    evidence = Evidence(
        cases,
        bounds,
        Coded(rows.items.labels, joined(rows.items.codes)),
        joined(rows.log10_lr),
        mismatch=None if rows.mismatch is None else joined(rows.mismatch),
    )
    _check_double_counting(evidence, item_keys, rows, order)
    _check_contradictions(evidence, rows, order)
    if rows.truth is not None:
        evidence = replace(
            evidence, is_hp=_truth_of_cases(evidence, joined(rows.truth), rows, order)
        )
    if rows.log10_lr_without is not None and len(cases):
        input_of = np.repeat(np.arange(len(rows.input_names)), np.diff(rows.input_bounds))
        evidence = _with_dependence(evidence, joined(rows.log10_lr_without), joined(input_of))
    return evidence
