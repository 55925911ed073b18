"""Joins several inputs of evidence by case, and refuses what would be counted twice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from forensic_cli.arrays import Coded, Floats, Ints
from forensic_cli.errors import InputError, listing, warn
from forensic_cli.evidence.table import (
    BLOCK_ROWS,
    HD,
    HP,
    NO_TRUTH,
    Evidence,
    runs_of_cases,
    sum_of_others,
)
from forensic_cli.names import marker_key

EVERY_CASE = -1
MAX_COPIED_ROWS = 10**8
_NAMES_OF_A_TOTAL = {
    marker_key(f"{word} {noun}")
    for word in ("total", "grand total", "combined", "cumulative", "overall", "product", "sum", "c")
    for noun in ("", "lr", "pi", "likelihood ratio", "paternity index", "index")
} - {"c"}
# A total that someone rounded to two digits is within this many bans of its items' sum.
_ROUNDED = 0.02


class Input(NamedTuple):
    """`is_sample`: totals with a known truth, of which a second file gives further cases."""

    name: str
    rows: slice
    names_cases: bool
    is_sample: bool = False


@dataclass(frozen=True)
class Rows:
    """The rows of all inputs, one input after another.

    `case` is `EVERY_CASE` throughout an input whose rows join every case. The first `named_items`
    item labels are the users' own, and the rest stand for one row each. `log10_lr_without` covers
    a row's own input, and is NaN where the row is independent. `places[i]` names the file and line
    of row i.
    """

    inputs: Sequence[Input]
    places: Sequence[str]
    case: Coded
    items: Coded
    named_items: int
    log10_lr: Floats
    truth: Ints | None = None
    mismatch: Ints | None = None
    log10_lr_without: Floats | None = None
    hypotheses: Coded | None = None


def _distinct(codes: Ints) -> Ints:
    ranked = np.sort(codes[np.append(True, codes[1:] != codes[:-1])[: len(codes)]])
    distinct: Ints = ranked[np.append(True, ranked[1:] != ranked[:-1])[: len(ranked)]]
    return distinct


def _first_spellings(rows: Rows) -> tuple[Ints, list[int]]:
    """For each item label, the first that spells the same marker; and the labels of totals.

    Only labels whose hashes collide are held as text, as there may be millions.
    """
    labels, count = rows.items.labels, rows.named_items
    hashes = np.empty(count, np.int64)
    for start in range(0, count, BLOCK_ROWS):
        stop = min(count, start + BLOCK_ROWS)
        hashes[start:stop] = [hash(marker_key(name)) for name in labels[start:stop]]
    ranked = np.sort(hashes)
    suspects = np.flatnonzero(np.isin(hashes, ranked[1:][ranked[1:] == ranked[:-1]]))
    first = np.arange(len(labels), dtype=np.int32)
    seen: dict[str, int] = {}
    first[suspects] = [seen.setdefault(marker_key(labels[i]), i) for i in suspects.tolist()]
    totals = [np.flatnonzero(hashes == hash(key)).tolist() for key in _NAMES_OF_A_TOTAL]
    return first, [label for found in totals for label in found]


def _check_overlap(rows: Rows, markers: Ints) -> None:
    """Inputs with cases that have nothing in common were meant to share a case name."""
    inputs = [each for each in rows.inputs if each.names_cases]
    if len(inputs) < 2:
        return
    cases = [_distinct(rows.case.codes[each.rows]) for each in inputs]
    panels = [_distinct(markers[rows.items.codes[each.rows]]) for each in inputs]
    panel_of = [panel.tobytes() for panel in panels]
    for a, b in combinations(range(len(inputs)), 2):
        if panel_of[a] == panel_of[b] or (inputs[a].is_sample and inputs[b].is_sample):
            continue
        if not np.isin(panels[a], panels[b]).any() and not np.isin(cases[a], cases[b]).any():
            first, second = (
                f"{inputs[i].name} (case {rows.case.label(inputs[i].rows.start)})" for i in (a, b)
            )
            raise InputError(
                f"{first} and {second} share neither a case nor an item; "
                "if they are about one comparison, give it one name with --case"
            )
    every = _distinct(np.concatenate(cases))
    if all(each.is_sample for each in inputs) and len(every) == sum(map(len, cases)):
        return
    lacking = [i for i, own in enumerate(cases) if len(own) < len(every)]
    for i in lacking[:20]:
        absent = every[~np.isin(every, cases[i])]
        names = listing(rows.case.labels[case] for case in absent[:20].tolist())
        more = f" and {len(absent) - 20:,} more" if len(absent) > 20 else ""
        warn(f"{inputs[i].name} has no rows for case {names}{more}, which the other inputs weigh")
    if len(lacking) > 20:
        warn(f"{len(lacking) - 20:,} more inputs lack some of the cases")


def _check_totals(rows: Rows, labels_of_totals: list[int]) -> None:
    """A spreadsheet's last row, the product of those above it, would square the LR."""
    has_unnamed = len(rows.items.labels) > rows.named_items > 0
    for each in rows.inputs if labels_of_totals or has_unnamed else ():
        codes = rows.items.codes[each.rows]
        is_total = np.isin(codes, labels_of_totals) | (codes >= rows.named_items)
        if is_total.all() or not is_total.any():
            continue
        case, weights = rows.case.codes[each.rows] + 1, rows.log10_lr[each.rows]
        own, size = case[is_total], int(case.max()) + 1
        others = np.bincount(case[~is_total], weights[~is_total], size)[own]
        counts = np.bincount(case[~is_total], minlength=size)[own]
        telling = np.isfinite(others) & (np.abs(others) > _ROUNDED) & (counts > 1)
        if (
            telling.any()
            and (np.abs(weights[is_total][telling] - others[telling]) < _ROUNDED).all()
        ):
            row = each.rows.start + int(np.flatnonzero(is_total)[telling.argmax()])
            raise InputError(
                f"{rows.places[row]}: {rows.items.label(row)} is the product of the other rows, "
                "which would be counted twice; remove it"
            )


def _order_by_case(rows: Rows, count: int) -> tuple[Ints | None, Ints]:
    """The input row of each joined row (None if nothing moves), and each case's bounds."""
    case, order = rows.case.codes, None
    shared = int(np.count_nonzero(case == EVERY_CASE))
    if count == 1:
        return None, np.array([0, len(case)])
    if shared * count > MAX_COPIED_ROWS:
        raise InputError(
            f"{shared:,} rows without a case would join each of {count:,} cases, "
            f"past the limit of {MAX_COPIED_ROWS:,} rows"
        )
    if shared:
        orders, cases = [], []
        for each in rows.inputs:
            own = np.arange(each.rows.start, each.rows.stop, dtype=np.int32)
            is_shared = len(own) and case[own[0]] == EVERY_CASE
            orders.append(np.tile(own, count) if is_shared else own)
            every_case = np.arange(count, dtype=np.int32)
            cases.append(np.repeat(every_case, len(own)) if is_shared else case[each.rows])
        order, case = np.concatenate(orders), np.concatenate(cases)
        del orders, cases
    if (case[1:] < case[:-1]).any():
        ranking = np.argsort(case, kind="stable").astype(np.int32)
        order, case = ranking if order is None else order[ranking], case[ranking]
    return order, np.flatnonzero(np.diff(case, prepend=np.int32(-1), append=np.int32(count)))


class _Joined(NamedTuple):
    """Evidence that still knows the input row of each of its own."""

    evidence: Evidence
    rows: Rows
    order: Ints | None

    def place(self, row: int) -> str:
        return self.rows.places[row if self.order is None else int(self.order[row])]


def _check_double_counting(joined: _Joined, markers: Ints) -> None:
    evidence = joined.evidence
    for start, stop in runs_of_cases(evidence.bounds):
        bounds = evidence.bounds[start : stop + 1]
        span = slice(bounds[0], bounds[-1])
        keys = np.repeat(np.arange(stop - start) * len(markers), np.diff(bounds))
        keys += markers[evidence.items.codes[span]]
        if evidence.hypotheses is not None:
            keys = keys * len(evidence.hypotheses.labels) + evidence.hypotheses.codes[span]
        if (keys[1:] > keys[:-1]).all():
            continue
        ranked = np.sort(keys)
        if len(repeated := ranked[1:][ranked[1:] == ranked[:-1]]):
            first, second = (span.start + np.flatnonzero(keys == repeated[0])[:2]).tolist()
            case = int(np.searchsorted(evidence.bounds, first, side="right")) - 1
            raise InputError(
                f"{joined.place(second)}: {evidence.items.label(second)} would be counted twice "
                f"in case {evidence.cases[case]}, which has {evidence.items.label(first)} "
                f"from {joined.place(first)}"
            )


def _check_contradictions(joined: _Joined) -> None:
    evidence = joined.evidence
    with np.errstate(invalid="ignore"):
        undefined = np.flatnonzero(np.isnan(evidence.totals()))
    if len(undefined):
        case = int(undefined[0])
        start, stop = evidence.bounds[case : case + 2].tolist()
        weights = evidence.log10_lr[start:stop]
        zero, infinite = start + int(weights.argmin()), start + int(weights.argmax())
        raise InputError(
            f"case {evidence.cases[case]} is impossible under both hypotheses: "
            f"{evidence.items.label(zero)} ({joined.place(zero)}) has LR 0 and "
            f"{evidence.items.label(infinite)} ({joined.place(infinite)}) has LR inf"
        )


def _truth_of_cases(joined: _Joined, truth: Ints) -> Ints:
    bounds = joined.evidence.bounds
    is_hp = np.logical_or.reduceat(truth == HP, bounds[:-1])
    is_hd = np.logical_or.reduceat(truth == HD, bounds[:-1])
    if len(faulty := np.flatnonzero(is_hp & is_hd)):
        case = int(faulty[0])
        start, stop = bounds[case : case + 2].tolist()
        hp, hd = (start + int(np.argmax(truth[start:stop] == each)) for each in (HP, HD))
        raise InputError(
            f"case {joined.evidence.cases[case]} has two truths: "
            f"hp ({joined.place(hp)}) and hd ({joined.place(hd)})"
        )
    truths = np.full(len(is_hp), NO_TRUTH, np.int8)
    truths[is_hp], truths[is_hd] = HP, HD
    return truths


def _dependence(
    log10_lr: Floats, bounds: Ints, own_without: Floats, input_of: Ints
) -> tuple[Floats, Floats]:
    """Each row's `log10_lr_without`, widened from its input to its case, and its removal cost."""
    is_start = np.diff(input_of, prepend=-1) != 0
    is_start[bounds[:-1]] = True
    starts = np.flatnonzero(is_start)
    lengths = np.diff(starts, append=len(input_of))
    own_total = np.add.reduceat(log10_lr, starts)
    other_inputs = sum_of_others(own_total, np.searchsorted(starts, bounds))
    with np.errstate(invalid="ignore"):
        without = own_without + np.repeat(other_inputs, lengths)
        cost = np.repeat(own_total, lengths) - own_without
    # Where the total is infinite with the row and without it, the row keeps its own weight.
    return (
        np.where(np.isnan(own_without), sum_of_others(log10_lr, bounds), without),
        np.where(np.isnan(cost), log10_lr, cost),
    )


def _with_dependence(joined: _Joined, own_without: Floats) -> Evidence:
    evidence, ends = joined.evidence, [each.rows.stop for each in joined.rows.inputs]
    without, cost = np.empty((2, len(evidence.log10_lr)))
    for start, stop in runs_of_cases(evidence.bounds):
        bounds = evidence.bounds[start : stop + 1]
        span = slice(bounds[0], bounds[-1])
        rows = np.arange(bounds[0], bounds[-1]) if joined.order is None else joined.order[span]
        input_of = np.searchsorted(ends, rows, side="right")
        without[span], cost[span] = _dependence(
            evidence.log10_lr[span], bounds - bounds[0], own_without[rows], input_of
        )
    return replace(evidence, log10_lr_without=without, removal_cost=cost)


def join(rows: Rows) -> Evidence:
    """Group the rows by case, in order of first appearance, and check that they may multiply."""
    markers, labels_of_totals = _first_spellings(rows)
    _check_overlap(rows, markers)
    cases = rows.case.labels if len(rows.case.labels) or not len(rows.log10_lr) else ["1"]
    order, bounds = _order_by_case(rows, len(cases)) if len(cases) else (None, np.zeros(1, int))

    def in_order(values: NDArray[Any]) -> NDArray[Any]:
        return values if order is None else values[order]

    evidence = Evidence(
        cases,
        bounds,
        Coded(rows.items.labels, in_order(rows.items.codes)),
        in_order(rows.log10_lr),
        mismatch=None if rows.mismatch is None else in_order(rows.mismatch),
    )
    if rows.hypotheses is not None:
        # An item's rows find each other by its code, so its spellings must share one.
        evidence = replace(
            evidence,
            items=Coded(rows.items.labels, markers[evidence.items.codes]),
            hypotheses=Coded(rows.hypotheses.labels, in_order(rows.hypotheses.codes)),
        )
    joined = _Joined(evidence, rows, order)
    _check_double_counting(joined, markers)
    if rows.hypotheses is not None:
        return evidence
    _check_totals(rows, labels_of_totals)
    _check_contradictions(joined)
    if rows.log10_lr_without is not None:
        evidence = _with_dependence(joined, rows.log10_lr_without)
    if rows.truth is None:
        return evidence
    truths = _truth_of_cases(joined, in_order(rows.truth))
    if (truths == NO_TRUTH).any():
        return replace(evidence, partial_truth=truths)
    return replace(evidence, is_hp=truths == HP)
