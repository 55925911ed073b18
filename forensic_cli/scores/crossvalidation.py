"""An LR for each known comparison, from a calibration that has seen neither of its sources."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Coded, Floats, Ints, groups
from forensic_cli.errors import InputError
from forensic_cli.evidence.folds import deal_each_class, deal_names
from forensic_cli.scores.calibration import Settings, calibrate


class Known(NamedTuple):
    """Comparisons to train on. `sources` has codes of shape (rows, 1) or (rows, 2).

    `direction_known` is as in `calibrate`.
    """

    scores: Floats
    is_hp: Bools | None
    sources: Coded | None = None
    direction_known: bool = False


def folds_of_rows(is_hp: Bools, sources: Coded | None, folds: int) -> Ints:
    """Shape (rows, 2): the folds of each row's sources, the lower first."""
    folds = min(folds, 2 * len(is_hp))
    if sources is None:
        dealt = deal_each_class(is_hp, folds)[:, None]
    else:
        dealt = deal_names(sources.labels, folds)[sources.codes]
    return np.column_stack([dealt.min(axis=1), dealt.max(axis=1)])


def cross_validate(
    known: Known,
    settings: Settings,
    folds: int,
    advance: Callable[[float], None] = lambda rows: None,
) -> dict[str, Floats]:
    """`Calibration.results` for every row. The limits too are fitted without the row's folds."""
    if known.is_hp is None:
        raise InputError("--cv needs a truth for every score")
    row_folds = folds_of_rows(known.is_hp, known.sources, folds)
    lower, upper = row_folds.T.copy()
    results: dict[str, Floats] = {}
    for rows in groups(row_folds):
        a, b = row_folds[rows[0]].tolist()
        kept = (lower != a) & (lower != b) & (upper != a) & (upper != b)
        try:
            fit = calibrate(known.scores[kept], known.is_hp[kept], settings, known.direction_known)
        except InputError as error:
            left_out = f"fold {a + 1}" if a == b else f"folds {a + 1} and {b + 1}"
            raise InputError(f"--cv {folds} cannot fit without {left_out}: {error}") from None
        for name, values in fit.results(known.scores[rows]).items():
            results.setdefault(name, np.empty(len(kept)))[rows] = values
        advance(len(rows))
    return results
