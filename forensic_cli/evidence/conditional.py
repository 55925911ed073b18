"""Rows that are each conditional on those before, as for linked markers and network findings."""

import numpy as np

from forensic_cli.arrays import Floats


def log10_ratio(log10_hp: Floats, log10_hd: Floats) -> Floats:
    """log10 LR, which is NaN where the evidence is impossible under both hypotheses."""
    with np.errstate(invalid="ignore"):
        return log10_hp - log10_hd


def conditional_rows(log10_hp: Floats, log10_hd: Floats) -> Floats:
    """log10 LRs that sum to the joint one, from log10 P(item | earlier items) under Hp and Hd.

    Items run along the last axis, and a hypothesis that one item excludes stays at -inf. The rows
    after an LR of 0 or inf are 1. The row at which both hypotheses are excluded is NaN.
    """
    hp_out = np.logical_or.accumulate(log10_hp == -np.inf, axis=-1)
    hd_out = np.logical_or.accumulate(log10_hd == -np.inf, axis=-1)
    rows = log10_ratio(log10_hp, log10_hd)
    rows[np.cumsum(hp_out | hd_out, axis=-1) > 1] = 0.0
    rows[np.cumsum(hp_out & hd_out, axis=-1) == 1] = np.nan
    return rows
