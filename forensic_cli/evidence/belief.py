"""From odds to probabilities, without leaving logs until the last step."""

import numpy as np

from forensic_cli.arrays import Floats


def probability(log10_odds: Floats) -> Floats:
    """odds / (1 + odds), accurate at both extremes."""
    lesser = 10.0 ** -np.abs(log10_odds)
    return np.where(log10_odds >= 0, 1.0, lesser) / (1 + lesser)
