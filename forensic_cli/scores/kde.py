"""Kernel-density calibration: the LR is the ratio of two smoothed histograms."""

import math
from dataclasses import dataclass

import numpy as np

from forensic_cli.arrays import Bools, Floats
from forensic_cli.errors import InputError
from forensic_cli.scores.curve import Curve, mean_and_sd, require, require_rising
from forensic_cli.scores.kernel_sum import log_kernel_sum

# Past this, the square of a distance in bandwidths would near the range of a double.
_MOST_BANDWIDTHS = 1e100


def log_density(at: Floats, sample: Floats, bandwidth: float) -> Floats:
    """ln of the mean over the sorted `sample` of φ((at − sample) / bandwidth) / bandwidth."""
    log_area = math.log(len(sample) * math.sqrt(2 * math.pi)) + math.log(bandwidth)
    return log_kernel_sum(at, sample, bandwidth) - log_area


@dataclass(frozen=True)
class KernelRatio(Curve):
    """The training scores of each truth, sorted, and their bandwidths."""

    hp_scores: Floats
    hd_scores: Floats
    bandwidth_hp: float
    bandwidth_hd: float

    def log10_lr(self, scores: Floats) -> Floats:
        distinct, rows = np.unique(scores, return_inverse=True)
        under_hp = log_density(distinct, self.hp_scores, self.bandwidth_hp)
        under_hd = log_density(distinct, self.hd_scores, self.bandwidth_hd)
        return (under_hp - under_hd)[rows] / math.log(10)

    def summary(self) -> dict[str, float | None]:
        return {"bandwidth_hp": self.bandwidth_hp, "bandwidth_hd": self.bandwidth_hd}

    def check(self) -> None:
        require_rising("hp_scores", self.hp_scores)
        require_rising("hd_scores", self.hd_scores)
        least = np.ptp(np.append(self.hp_scores, self.hd_scores)) / _MOST_BANDWIDTHS
        require(min(self.bandwidth_hp, self.bandwidth_hd) > least, "a bandwidth is too small")


def fit_kernel_ratio(scores: Floats, is_hp: Bools) -> KernelRatio:
    """Each bandwidth follows Silverman's rule, sd × (4 / 3n)^(1/5)."""
    hp, hd = np.sort(scores[is_hp]), np.sort(scores[~is_hp])
    bandwidths = [mean_and_sd(sample)[1] * (4 / (3 * len(sample))) ** 0.2 for sample in (hp, hd)]
    for truth, bandwidth in zip(("hp", "hd"), bandwidths, strict=True):
        if bandwidth <= np.ptp(scores) / _MOST_BANDWIDTHS:
            raise InputError(
                f"the {truth} scores have an sd of 0, so kde has no bandwidth; try --method pav"
            )
    return KernelRatio(hp, hd, *bandwidths)
