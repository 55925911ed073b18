"""Cross-validation by item. A held-out item has no part in the model that assesses it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from forensic_cli.arrays import Coded, Floats, Ints
from forensic_cli.errors import InputError
from forensic_cli.evidence.folds import deal_shuffled
from forensic_cli.glass.assessment import Assessment
from forensic_cli.glass.baselines import baseline_log_likelihood
from forensic_cli.glass.database import check_types
from forensic_cli.glass.measurements import Measurements
from forensic_cli.glass.sampler import Advance, part_of, unwatched
from forensic_cli.glass.settings import Settings
from forensic_cli.glass.type_model import fit


@dataclass(frozen=True)
class Validation:
    """Every item as assessed when held out, and the training `shares` of types in its turn.

    `fits` has the summary of each fold's model.
    """

    assessment: Assessment
    shares: Floats
    fits: Sequence[Mapping[str, Any]] = ()


def dealt_folds(types: Coded, folds: int, seed: int) -> Coded:
    """Each type's items are shuffled and dealt in turn. The folds are named from 1."""
    if folds > len(types.codes):
        raise InputError(f"--folds {folds}: there are only {len(types.codes)} items")
    fold = deal_shuffled(types.codes, folds, np.random.default_rng(seed))
    return Coded([str(number + 1) for number in range(folds)], fold)


def _training_types(types: Coded, folds: Coded) -> list[Coded]:
    """The types of the items that train for each fold. All are checked before any is fitted."""
    check_types(types)
    if len(folds.labels) < 2:
        raise InputError(f"every item is in fold {folds.labels[0]}; give 2 or more, or --folds")
    training = [
        Coded(types.labels, types.codes[folds.codes != f]) for f in range(len(folds.labels))
    ]
    for name, others in zip(folds.labels, training, strict=True):
        try:
            check_types(others)
        except InputError as error:
            raise InputError(f"with fold {name} held out, {error}") from None
    return training


def _shares(training: Sequence[Coded], fold: Ints) -> Floats:
    return np.array([np.bincount(types.codes) / len(types.codes) for types in training])[fold]


def cross_validate(
    data: Measurements,
    types: Coded,
    folds: Coded,
    settings: Settings,
    joint: bool = False,
    advance: Advance = unwatched,
) -> Validation:
    training, fits, count = _training_types(types, folds), [], len(data.names)
    log_likelihood = np.empty((count, len(types.labels)))
    typicality, atypical = np.empty(count), np.empty(count, np.bool_)
    advance_fold = part_of(advance, len(training) * (1 + joint))
    for fold, known in enumerate(training):
        held = folds.codes == fold
        model, _ = fit(data.of_items(~held), known, settings, advance_fold)
        fits.append(model.summary())
        part = model.assess(data.of_items(held), joint, advance_fold)
        log_likelihood[held] = part.log_likelihood
        typicality[held], atypical[held] = part.typicality, part.atypical
    assessment = Assessment(data.names, types.labels, log_likelihood, typicality, atypical)
    return Validation(assessment, _shares(training, folds.codes), fits)


def cross_validate_baseline(
    data: Measurements,
    types: Coded,
    folds: Coded,
    method: str,
    seed: int,
    advance: Advance = unwatched,
) -> Validation:
    training, y = _training_types(types, folds), data.items().mean
    log_likelihood = np.empty((len(y), len(types.labels)))
    for fold, known in enumerate(training):
        held = folds.codes == fold
        log_likelihood[held] = baseline_log_likelihood(method, y[~held], known, y[held], seed)
        advance(1 / len(training))
    assessment = Assessment(data.names, types.labels, log_likelihood)
    return Validation(assessment, _shares(training, folds.codes))
