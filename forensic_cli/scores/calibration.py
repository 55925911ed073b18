"""From scores of known truth to LRs that stay within what those scores can support.

calibration = calibrate(known_scores, is_hp, Settings(method="pav"))
log10_lr = calibration.log10_lr(questioned_scores)

Nothing here warns. The caller passes on `cautions` and `outside`, or keeps silent for a fold.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from forensic_cli.arrays import Bools, Floats
from forensic_cli.errors import InputError
from forensic_cli.evidence.limits import elub
from forensic_cli.scores.curve import Curve, mean_and_sd
from forensic_cli.scores.isotonic import fit_isotonic
from forensic_cli.scores.kde import fit_kernel_ratio
from forensic_cli.scores.locfdr import BINS, fit_two_groups
from forensic_cli.scores.logistic import fit_logistic

Method = Literal["logistic", "pav", "kde", "locfdr"]
Bound = Literal["elub", "none"]
Null = Literal["theoretical", "empirical"]
LEAST_ROWS = 5
HISTOGRAM_BINS = 60
_MOST_DF = BINS - 3


@dataclass(frozen=True)
class Settings:
    """How to calibrate. The fields are the options of `lr scores`; the last three are locfdr's."""

    method: Method = "logistic"
    bound: Bound = "elub"
    distance: bool = False
    z: bool = False
    null: Null = "theoretical"
    df: int = 7

    def __post_init__(self) -> None:
        if self.null == "empirical" and not self.z:
            raise InputError(
                "--null empirical needs --z: z made from hd scores is standard already"
            )
        if self.z and self.method != "locfdr":
            raise InputError("--z needs --method locfdr")
        if not 1 <= self.df <= _MOST_DF:
            raise InputError(f"--df {self.df}: give a number from 1 to {_MOST_DF}")


@dataclass(frozen=True)
class Calibration:
    """A curve with its limits. Scores go in as the user has them, from `lowest` to `highest`.

    The counts are None for z-values without truth. `supported` is False if every LR is 1.
    `histogram` counts the hp and the other training scores, for plots.
    """

    settings: Settings
    curve: Curve
    n_hp: int | None
    n_hd: int | None
    lowest: float
    highest: float
    histogram: Floats
    log10_lr_min: float = -math.inf
    log10_lr_max: float = math.inf
    supported: bool = True

    def _on_curve(self, scores: Floats) -> Floats:
        within: Floats = np.clip(scores, self.lowest, self.highest)
        return -within if self.settings.distance else within

    def raw(self, scores: Floats) -> Floats:
        """log10 LR before the limits. A score outside the training range is read at its end."""
        return self.curve.log10_lr(self._on_curve(scores))

    def limited(self, log10_lr_raw: Floats) -> Floats:
        return np.clip(log10_lr_raw, self.log10_lr_min, self.log10_lr_max)

    def log10_lr(self, scores: Floats) -> Floats:
        return self.limited(self.raw(scores))

    def results(self, scores: Floats) -> dict[str, Floats]:
        """`log10_lr`, `log10_lr_raw`, and what else the method says of each score."""
        raw = self.raw(scores)
        details = self.curve.details(self._on_curve(scores))
        return {"log10_lr": self.limited(raw), "log10_lr_raw": raw, **details}

    def outside(self, scores: Floats) -> int:
        """How many of the scores lie outside the training range."""
        return int(np.count_nonzero((scores < self.lowest) | (scores > self.highest)))

    def cautions(self) -> list[str]:
        useless = "the training scores do no better than no evidence at all, so every LR is 1"
        return self.curve.cautions() + ([] if self.supported else [useless])

    def summary(self) -> dict[str, str | float | None]:
        return {
            "method": self.settings.method,
            "n_hp": self.n_hp,
            "n_hd": self.n_hd,
            "log10_lr_min": self.log10_lr_min,
            "log10_lr_max": self.log10_lr_max,
            **self.curve.summary(),
        }


def _fit_curve(similarity: Floats, is_hp: Bools | None, settings: Settings) -> Curve:
    if is_hp is None or settings.method == "locfdr":
        empirical = settings.null == "empirical"
        return fit_two_groups(similarity, is_hp, settings.z, empirical, settings.df)
    fit = {"logistic": fit_logistic, "pav": fit_isotonic, "kde": fit_kernel_ratio}
    return fit[settings.method](similarity, is_hp)


def _histogram(scores: Floats, is_hp: Bools | None) -> Floats:
    position = (scores - scores.min()) / (np.ptp(scores) or 1.0)
    bins = np.minimum(position * HISTOGRAM_BINS, HISTOGRAM_BINS - 1).astype(np.intp)
    bins += HISTOGRAM_BINS * (1 if is_hp is None else ~is_hp)
    return np.bincount(bins, minlength=2 * HISTOGRAM_BINS).reshape(2, -1).astype(np.float64)


def count_truths(is_hp: Bools) -> tuple[int, int]:
    n_hp, n_hd = int(np.count_nonzero(is_hp)), int(np.count_nonzero(~is_hp))
    if min(n_hp, n_hd) < LEAST_ROWS:
        raise InputError(
            f"there are {n_hp} hp and {n_hd} hd scores; at least {LEAST_ROWS} of each are needed"
        )
    return n_hp, n_hd


def direction_fault(scores: Floats, is_hp: Bools, distance: bool) -> str | None:
    """What is wrong, if pairs from the same source do not look more alike than the others."""
    hp, hd = mean_and_sd(scores[is_hp])[0], mean_and_sd(scores[~is_hp])[0]
    if hp < hd if distance else hp > hd:
        return None
    side, advice = ("below", "drop") if distance else ("above", "add")
    meaning = "higher" if distance else "lower"
    return (
        f"the mean hp score, {hp:.6g}, is not {side} the mean hd score, {hd:.6g}: {advice} "
        f"--distance if a {meaning} score means more alike, or see whether the truths are swapped"
    )


def calibrate(
    scores: Floats,
    is_hp: Bools | None,
    settings: Settings = Settings(),
    direction_known: bool = False,
) -> Calibration:
    """Fit the curve and its limits to finite scores. `is_hp` may be None only for z-values.

    Scores that run the wrong way are an error. If they are the program's own (`direction_known`),
    that can only mean that they tell nothing, and the limits make every LR 1.
    """
    if is_hp is None and not settings.z:
        raise InputError("the scores need a truth, unless they are z-values (--method locfdr --z)")
    n_hp, n_hd = (None, None) if is_hp is None else count_truths(is_hp)
    lowest, highest = float(scores.min()), float(scores.max())
    if not math.isfinite(highest - lowest):
        raise InputError(f"the scores run from {lowest:g} to {highest:g}, past a double's range")
    fault = None if is_hp is None else direction_fault(scores, is_hp, settings.distance)
    if fault and not direction_known:
        raise InputError(fault)

    curve = _fit_curve(-scores if settings.distance else scores, is_hp, settings)
    unlimited = Calibration(settings, curve, n_hp, n_hd, lowest, highest, _histogram(scores, is_hp))
    if settings.bound == "none":
        return unlimited
    if is_hp is None:
        reach = math.log10(len(scores))
        return replace(unlimited, log10_lr_min=-reach, log10_lr_max=reach)
    limits = None if fault else elub(unlimited.raw(scores), is_hp)
    low, high = limits or (0.0, 0.0)
    return replace(unlimited, log10_lr_min=low, log10_lr_max=high, supported=limits is not None)
