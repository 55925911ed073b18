"""How much of a case's weight rests on one item (Marsico's concentration indices)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Coded, Floats, Ints
from forensic_cli.distribution.variable import LOG10_TIE
from forensic_cli.errors import InputError, listing
from forensic_cli.evidence.table import HD, Evidence

NO_ITEM = -1
# A share this close to the cutoff does not exceed it, so that rounding never decides.
SHARE_TIE = 1e-9
FLAGS = ("no-support", "unchecked", "ok", "fragile")


def item_weights(evidence: Evidence) -> Floats:
    """What the removal of each row costs its case: its log10 LR, unless it depends on others."""
    return evidence.log10_lr if evidence.removal_cost is None else evidence.removal_cost


def _shares(evidence: Evidence, sizes: Floats) -> Floats:
    """Each row's part of its case's sum, or 0 if that is 0. Infinite sizes divide it equally."""
    sizes = np.where(sizes > LOG10_TIE, sizes, 0.0)
    sums = np.repeat(evidence.sum_by_case(sizes), evidence.sizes())
    if (unbounded := np.isinf(sums)).any():
        sizes = np.where(unbounded, np.isinf(sizes), sizes)
        sums = np.repeat(evidence.sum_by_case(sizes), evidence.sizes())
    np.divide(sizes, sums, out=sizes, where=sums > 0)
    return sizes


def shares(evidence: Evidence) -> Floats:
    """|w| / Σ |w| for each row."""
    return _shares(evidence, np.abs(item_weights(evidence)))


def concentration(evidence: Evidence) -> Floats:
    """C_W = max |w| / Σ |w| for each case."""
    return np.maximum.reduceat(shares(evidence), evidence.bounds[:-1])


def supporting_concentration(evidence: Evidence) -> Floats:
    """C_W+, the largest positive weight over the sum of the positive weights, for each case."""
    return np.maximum.reduceat(_shares(evidence, item_weights(evidence)), evidence.bounds[:-1])


def top_rows(evidence: Evidence) -> Ints:
    """The row of each case with the largest positive weight (the first, on a tie), or `NO_ITEM`."""
    weights, starts = item_weights(evidence), evidence.bounds[:-1]
    largest = np.maximum.reduceat(weights, starts)
    tied = np.flatnonzero(weights >= np.repeat(largest - LOG10_TIE, evidence.sizes()))
    return np.where(largest > LOG10_TIE, tied[np.searchsorted(tied, starts)], NO_ITEM)


@dataclass(frozen=True)
class Criteria:
    """A case is fragile if C_W+ exceeds `cutoff`, or if it needs its top item to pass the LR."""

    cutoff: float | None = None
    log10_threshold: float | None = None

    def are_set(self) -> bool:
        return self.cutoff is not None or self.log10_threshold is not None


class Fragility(NamedTuple):
    """An entry for each case. `top_log10_lr` is NaN where `top_row` is `NO_ITEM`."""

    log10_lr: Floats
    cw_plus: Floats
    top_row: Ints
    top_log10_lr: Floats
    residual_log10_lr: Floats
    is_fragile: Bools
    flag: Coded


def assess(evidence: Evidence, criteria: Criteria) -> Fragility:
    total, cw_plus, top = evidence.totals(), supporting_concentration(evidence), top_rows(evidence)
    top_weight = np.where(top == NO_ITEM, np.nan, item_weights(evidence)[top])
    residual = np.where(top == NO_ITEM, total, evidence.without()[top])
    fragile = np.zeros(len(total), bool)
    if criteria.cutoff is not None:
        fragile |= cw_plus > criteria.cutoff + SHARE_TIE
    if criteria.log10_threshold is not None:
        needed = criteria.log10_threshold + LOG10_TIE
        fragile |= (total > needed) & ~(residual > needed)
    supported = total > LOG10_TIE
    fragile &= supported
    flag = Coded(FLAGS, supported * (1 + criteria.are_set() + fragile))
    return Fragility(total, cw_plus, top, top_weight, residual, fragile, flag)


def top_items(evidence: Evidence, result: Fragility) -> list[str]:
    """The name of each case's top item, or "" for none."""
    codes = np.where(result.top_row == NO_ITEM, NO_ITEM, evidence.items.codes[result.top_row])
    labels = evidence.items.labels
    names = {code: "" if code == NO_ITEM else labels[code] for code in set(codes.tolist())}
    return [names[code] for code in codes.tolist()]


def _exclusions(evidence: Evidence) -> dict[int, list[str]]:
    rows = np.flatnonzero(evidence.log10_lr == -np.inf)
    codes = evidence.items.codes[rows].tolist()
    names = {code: evidence.items.labels[code] for code in set(codes)}
    of_case: dict[int, list[str]] = {}
    for case, code in zip(evidence.case_of_rows()[rows].tolist(), codes, strict=True):
        of_case.setdefault(case, []).append(names[code])
    return of_case


def statements(evidence: Evidence, result: Fragility) -> list[str]:
    """A sentence for the file of each case."""
    exclusions = _exclusions(evidence)
    figures = zip(
        result.log10_lr.tolist(),
        top_items(evidence, result),
        result.top_log10_lr.tolist(),
        result.cw_plus.tolist(),
        result.residual_log10_lr.tolist(),
        result.is_fragile.tolist(),
        strict=True,
    )
    texts = []
    for case, (total, item, weight, share, residual, is_fragile) in enumerate(figures):
        text = f"The weight of evidence is {total:z.2f} bans."
        if case in exclusions:
            text += f" Hp is excluded by {listing(exclusions[case], None)}."
        elif total <= LOG10_TIE:
            text += " It does not support Hp."
        elif not item:
            text += " Leaving out any one item does not lower it."
        else:
            text += (
                f" {item} gives {weight:.2f} bans, {share:.1%} of the supporting weight; "
                f"without it the weight is {residual:z.2f} bans."
            )
        texts.append(f"{text} Confirm {item} before reporting." if is_fragile else text)
    return texts


class Calibration(NamedTuple):
    """`cw_plus` of each case that counts, their number of `items`, and a cutoff per quantile."""

    cw_plus: Floats
    items: int
    cutoffs: Floats


def calibrate(evidence: Evidence, quantiles: Sequence[float]) -> Calibration:
    """Quantiles of C_W+ (R's type 7) over the cases that have some support and no truth hd."""
    sizes = evidence.sizes()
    if len(sizes) and sizes.max() == 1:
        raise InputError(
            "these cases are totals, with one item each: calibration needs a row for each marker"
        )
    cw_plus = np.concatenate([supporting_concentration(part) for part in evidence.blocks()])
    counted = cw_plus > 0
    if (truths := evidence.truths()) is not None:
        counted &= truths != HD
    if not len(cases := np.flatnonzero(counted)):
        raise InputError("no case is left to calibrate on: each has truth hd or no positive weight")
    first = int(cases[0])
    if len(unequal := cases[sizes[cases] != sizes[first]]):
        other = int(unequal[0])
        raise InputError(
            f"case {evidence.cases[first]} has {sizes[first]} items and case "
            f"{evidence.cases[other]} has {sizes[other]}: a cutoff holds for one panel"
        )
    if sizes[first] == 1:
        raise InputError("the cases that count are totals, with one item each")
    return Calibration(cw_plus[cases], int(sizes[first]), np.quantile(cw_plus[cases], quantiles))
