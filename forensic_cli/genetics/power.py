"""The exact distribution of each marker's LR, and what it says about the power of a study."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.distribution.variable import Truth, Variable, from_outcomes
from forensic_cli.errors import listing
from forensic_cli.genetics.outcomes import count_outcomes, outcome_tables
from forensic_cli.genetics.study import Advance, Study
from forensic_cli.inference.elimination import TooLarge

MAX_OUTCOMES = 25_000_000


class Power(NamedTuple):
    """The number of values of an LR, its expected log10 under each truth, and P(LR = 0 | Hd)."""

    outcomes: int
    mean_log10_hp: float
    mean_log10_hd: float
    exclusion: float


def work(study: Study) -> list[int]:
    """The number of joint genotypes at each marker. One past the limit is refused."""
    counts = [count_outcomes(study, marker) for marker in range(len(study.markers))]
    if large := [marker for marker, count in enumerate(counts) if count > MAX_OUTCOMES]:
        raise TooLarge(
            f"typing {listing(study.people)} gives more than the limit of {MAX_OUTCOMES:,} joint "
            f"genotypes at {listing(study.markers[marker].name for marker in large)}; "
            "forensic simulate takes any number of people, or --markers can leave markers out"
        )
    return counts


def _variables(study: Study, advance: Advance) -> Iterator[tuple[int, Variable]]:
    """The largest markers come first, as they are the ones that the engine may refuse."""
    counts = work(study)
    try:
        for marker, table in outcome_tables(
            study, sorted(range(len(counts)), key=lambda marker: -counts[marker])
        ):
            name = study.markers[marker].name
            yield marker, from_outcomes(name, table.log10_lr, table.p_hp, table.p_hd)
            advance(counts[marker])
    except TooLarge as error:
        raise TooLarge(f"{error}; forensic simulate may still reach it") from None


def distributions(study: Study, advance: Advance = lambda outcomes: None) -> list[Variable]:
    """The distribution of each marker's LR. `advance` is told of the joint genotypes done."""
    found = dict(_variables(study, advance))
    return [found[marker] for marker in sorted(found)]


def power_of(variable: Variable) -> Power:
    def mean(truth: Truth) -> float:
        chances = variable.under(truth)
        return float(np.sum(chances[chances > 0] * variable.log10_lr[chances > 0]))

    exclusion = float(variable.p_hd[0]) if variable.log10_lr[0] == -np.inf else 0.0
    return Power(len(variable), mean("hp"), mean("hd"), exclusion)


def marker_powers(study: Study, advance: Advance = lambda outcomes: None) -> list[Power]:
    found = {marker: power_of(variable) for marker, variable in _variables(study, advance)}
    return [found[marker] for marker in sorted(found)]


def total_power(powers: Sequence[Power]) -> Power:
    """Outcomes multiply, means add, and the chance of an exclusion is 1 − Π(1 − e)."""
    outcomes, hp, hd, exclusion = zip(*powers, strict=True)
    with np.errstate(divide="ignore"):
        excluded = -np.expm1(np.log1p(-np.minimum(exclusion, 1.0)).sum())
    return Power(math.prod(outcomes), math.fsum(hp), math.fsum(hd), float(excluded))


def gains(totals: Sequence[Power], baseline: Power) -> list[tuple[int, float]]:
    """Each total's index and rise in `mean_log10_hp`, best first, with ties in the order given.

    The rise is NaN where the mean is infinite already.
    """
    rises = [total.mean_log10_hp - baseline.mean_log10_hp for total in totals]
    rises = [0.0 if abs(rise) < 1e-11 else rise for rise in rises]
    order = sorted(range(len(totals)), key=lambda index: -round(totals[index].mean_log10_hp, 9))
    return [(index, rises[index]) for index in order]
