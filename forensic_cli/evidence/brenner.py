"""Brenner's rule: the LR that an identification needs when a disaster has N victims.

Each body is one given victim with prior odds 1 : (N − 1). To reach the posterior P, its LR must be
(N − 1) P / (1 − P). If each of the N identifications has that posterior, all are right with P^N.
"""

import math
from typing import NamedTuple

import numpy as np

from forensic_cli.logs import LN10


def _ln_probability(log10_odds: float) -> float:
    return -float(np.logaddexp(0.0, -log10_odds * LN10))


class BrennerRule(NamedTuple):
    victims: int
    log10_posterior_odds: float

    def prior(self) -> float:
        return 1 / self.victims

    def log10_threshold(self) -> float:
        return math.log10(self.victims - 1) + self.log10_posterior_odds

    def log10_all_correct(self) -> float:
        return self.victims * _ln_probability(self.log10_posterior_odds) / LN10


def rule_for_all_correct(victims: int, log10_odds_all_correct: float) -> BrennerRule:
    """The rule under which all identifications are right with probability Q, so P = Q^(1/N)."""
    if log10_odds_all_correct > 20:  # then 1 − P = (1 − Q) / N to the last digit, and may underflow
        return BrennerRule(victims, log10_odds_all_correct + math.log10(victims))
    ln_posterior = _ln_probability(log10_odds_all_correct) / victims
    return BrennerRule(victims, (ln_posterior - math.log(-math.expm1(ln_posterior))) / LN10)
