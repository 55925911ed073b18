"""Calibrates the two-level model's LRs on the background's own items."""

import numpy as np

from forensic_cli.arrays import Bools, Floats
from forensic_cli.errors import InputError
from forensic_cli.evidence.folds import deal
from forensic_cli.glass.measurements import Measurements
from forensic_cli.glass.two_level import Between, fit_two_level, halves
from forensic_cli.scores.calibration import Calibration, Settings, calibrate

FOLDS, LEAST_ITEMS, MAX_ITEMS = 5, 25, 10_000


def held_out_scores(background: Measurements, between: Between) -> tuple[Floats, Bools]:
    """Scores of known truth, and whether each is of one source.

    Each fold's items are cut in halves and compared in all pairs, under the other folds' model.
    """
    divisible = np.bincount(background.item) >= 2
    count = int(divisible.sum())
    if not LEAST_ITEMS <= count <= MAX_ITEMS:
        rule = f"needs {LEAST_ITEMS}" if count < LEAST_ITEMS else f"has a limit of {MAX_ITEMS:,}"
        raise InputError(
            f"the background has {count:,} items with two or more fragments, and calibration "
            f"{rule}; --calibration none writes the model's own LRs"
        )
    fold = np.full(len(divisible), -1)
    fold[divisible] = deal(np.arange(count), FOLDS)
    scores, is_hp = [], []
    for number in range(FOLDS):
        try:
            model = fit_two_level(background.of_items(fold != number), between)
        except InputError as error:
            raise InputError(
                f"with a fifth of its items held out for calibration, {error}. "
                "--calibration none writes the model's own LRs"
            ) from None
        log10_lr = model.log10_lr(*halves(background.of_items(fold == number)))
        scores.append(log10_lr.ravel())
        is_hp.append(np.eye(len(log10_lr), dtype=np.bool_).ravel())
    return np.concatenate(scores), np.concatenate(is_hp)


def calibrate_sources(background: Measurements, between: Between = "kde") -> Calibration:
    """Isotonic regression of truth on those scores, within the limits that they support."""
    scores, is_hp = held_out_scores(background, between)
    return calibrate(scores, is_hp, Settings(method="pav"), direction_known=True)
