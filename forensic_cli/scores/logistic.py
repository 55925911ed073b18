"""Logistic calibration: log10 LR is a straight line in the score."""

import math
from dataclasses import dataclass

import numpy as np

from forensic_cli.arrays import Bools, Floats
from forensic_cli.errors import InputError
from forensic_cli.scores.curve import Curve, unit_of

_TOLERANCE = 1e-11
# A wild score holds Newton's method back for about five steps per power of ten.
_MOST_STEPS = 1000


@dataclass(frozen=True)
class Logistic(Curve):
    """The line is held by its value at a central score, so that a large offset costs no digits."""

    centre: float
    at_centre: float
    slope: float
    overlap: bool = True

    def log10_lr(self, scores: Floats) -> Floats:
        return self.at_centre + self.slope * (scores - self.centre)

    def summary(self) -> dict[str, float | None]:
        return {"intercept": self.at_centre - self.slope * self.centre, "slope": self.slope}

    def cautions(self) -> list[str]:
        if self.overlap:
            return []
        return ["the hp and hd scores do not overlap, so the slope rests on Platt's targets"]


def platt_targets(is_hp: Bools) -> Floats:
    """1 and 0, drawn in as if one more row of each truth had been seen (Platt, 1999)."""
    n_hp, n_hd = np.count_nonzero(is_hp), np.count_nonzero(~is_hp)
    return np.where(is_hp, (n_hp + 1) / (n_hp + 2), 1 / (n_hd + 2))


def _loss_and_derivatives(
    log_odds: Floats, target: Floats, weight: Floats
) -> tuple[float, Floats, Floats]:
    """The weighted cross-entropy; and for each row weight × (target − p) and weight × p (1 − p)."""
    odds_against = np.exp(-np.abs(log_odds))
    lesser = odds_against / (1 + odds_against)
    surprise = target - (log_odds > 0)
    loss = weight @ (np.log1p(odds_against) - surprise * log_odds)
    residual = surprise + np.where(log_odds > 0, lesser, -lesser)
    return float(loss), weight * residual, weight * lesser * (1 - lesser)


def regress(scores: Floats, target: Floats, weight: Floats) -> tuple[float, float, float]:
    """Maximum likelihood by Newton's method: a centre, the log10 odds there, and their slope.

    Each step moves the centre to where the rows that still matter lie. The Hessian is then
    diagonal, whatever the units and offset of the score.
    """
    unit = unit_of(scores)
    x = scores / unit
    span = float(np.ptp(x))
    centre, level, slope = float(x[0]), 0.0, 0.0
    loss, residual, curvature = _loss_and_derivatives(np.zeros_like(x), target, weight)
    for _ in range(_MOST_STEPS):
        information = float(curvature.sum())
        moved = centre + float(curvature @ (x - centre)) / information
        centre, level = moved, level + slope * (moved - centre)
        offset = x - centre
        # Rounding the centre leaves this much of the offsets' mean.
        drift = float(curvature @ offset) / information
        spread = float(curvature @ (offset - drift) ** 2)
        slope_step = float(residual @ (offset - drift)) / spread if spread else 0.0
        level_step = float(residual.sum()) / information - slope_step * drift
        if abs(level_step) <= _TOLERANCE * max(1, abs(level)) and (
            abs(slope_step) * span <= _TOLERANCE * max(1, abs(slope) * span)
        ):
            level, slope = (level + level_step) / math.log(10), (slope + slope_step) / math.log(10)
            if math.isfinite(slope / unit) and (spread or not span):
                return centre * unit, level, slope / unit
            break
        for share in (0.5**halvings for halvings in range(60)):
            tried = level + share * level_step, slope + share * slope_step
            result = _loss_and_derivatives(tried[0] + tried[1] * offset, target, weight)
            if result[0] <= loss * (1 + 1e-12):
                break
        (level, slope), (loss, residual, curvature) = tried, result
    raise InputError(
        "the logistic fit does not converge; look for wild scores, or try --method pav"
    )


def fit_logistic(scores: Floats, is_hp: Bools) -> Logistic:
    """Both truths weigh the same, so the fitted odds are the LR."""
    hp, hd = scores[is_hp], scores[~is_hp]
    overlap = bool(hd.max() > hp.min() and hp.max() > hd.min())
    target = is_hp.astype(np.float64) if overlap else platt_targets(is_hp)
    return Logistic(*regress(scores, target, np.where(is_hp, 1 / len(hp), 1 / len(hd))), overlap)
