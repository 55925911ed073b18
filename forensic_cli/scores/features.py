"""From measurements to scores: principal components, a linear SVM, and Platt's probabilities.

The score of a mark for a source is the log odds that the source made it. Every step is linear, so
a fitted model is a few arrays, and applying it needs no scikit-learn.
"""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Coded, Floats, Ints
from forensic_cli.errors import InputError, listing
from forensic_cli.evidence.folds import deal_shuffled
from forensic_cli.scores.crossvalidation import Known
from forensic_cli.scores.curve import unit_of
from forensic_cli.scores.logistic import platt_targets, regress
from forensic_cli.scores.optional import require_scikit_learn

DEFAULT_COMPONENTS = 12
_MOST_FOLDS = 10


class Marks(NamedTuple):
    """Marks of known source. `values` has a row for each mark, and the named `columns`."""

    columns: Sequence[str]
    values: Floats
    source: Coded


@dataclass(frozen=True)
class Scorer:
    """Shapes: `projection` (columns, components), and `weights` (components, sources)."""

    columns: Sequence[str]
    sources: Sequence[str]
    mean: Floats
    projection: Floats
    weights: Floats
    offsets: Floats

    def scores(self, values: Floats) -> Floats:
        """Shape (marks, sources): natural log odds."""
        with np.errstate(over="ignore", invalid="ignore"):
            scores = (values - self.mean) @ self.projection @ self.weights + self.offsets
        if not np.isfinite(scores).all():
            raise InputError("a mark's measurements are too large to give a finite score")
        return scores


def _fit(marks: Marks, rows: Ints, components: int) -> Scorer:
    from sklearn.decomposition import PCA
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    unit, source = unit_of(marks.values), marks.source.codes[rows]
    values = marks.values[rows] / unit
    if (values == values[0]).all():
        raise InputError("the marks have the same measurements, so there is nothing to learn")
    pca = PCA(components, random_state=0).fit(values)
    # One scale for all components keeps their proportions, and frees the SVM from the units.
    projection = pca.components_.T / math.sqrt(pca.explained_variance_.mean())
    points = (values - pca.mean_) @ projection

    weights, offsets = [], []
    for number in range(len(marks.source.labels)):
        own = source == number
        with warnings.catch_warnings():
            # An unfinished SVM scores less well, and the calibration then gives weaker LRs.
            warnings.simplefilter("ignore", ConvergenceWarning)
            svm = LinearSVC(dual=False, class_weight="balanced").fit(points, own)
        centre, level, slope = regress(points @ svm.coef_[0], platt_targets(own), np.ones(len(own)))
        weights.append(math.log(10) * slope * svm.coef_[0])
        offsets.append(math.log(10) * (level - slope * centre))
    return Scorer(
        marks.columns,
        list(marks.source.labels),
        mean=pca.mean_ * unit,
        projection=projection / unit,
        weights=np.column_stack(weights),
        offsets=np.array(offsets),
    )


def _folds(source: Coded, seed: int) -> Ints:
    """As many folds as a typical source has marks, so that each fit lacks one mark of each."""
    counts = np.bincount(source.codes)
    if len(counts) < 2:
        raise InputError("--features needs marks from at least two sources")
    if lone := [source.labels[number] for number in np.flatnonzero(counts < 2).tolist()]:
        raise InputError(f"every source needs at least two marks, unlike {listing(lone)}")
    folds = min(int(np.median(counts)), _MOST_FOLDS)
    return deal_shuffled(source.codes, folds, np.random.default_rng(seed))


def train_scorer(
    marks: Marks,
    components: int | None = None,
    seed: int = 1,
    advance: Callable[[float], None] = lambda share: None,
) -> tuple[Scorer, Known]:
    """A scorer fitted on all marks, and scores to calibrate it on: each mark against each source.

    Those come from fits that left the mark out. By default there are 12 components, or as many as
    the data allow.
    """
    require_scikit_learn("--features")
    fold = _folds(marks.source, seed)
    sizes = np.bincount(fold)
    most = min(len(marks.columns), len(fold) - int(sizes.max()) - 1)
    if components is not None and components > most:
        raise InputError(f"--components {components}: these marks and columns allow at most {most}")
    components = components or min(DEFAULT_COMPONENTS, most)

    scores = np.empty((len(fold), len(marks.source.labels)))
    for number in range(len(sizes)):
        scorer = _fit(marks, np.flatnonzero(fold != number), components)
        scores[fold == number] = scorer.scores(marks.values[fold == number])
        advance(1 / (len(sizes) + 1))
    mark, candidate = np.indices(scores.shape).reshape(2, -1)
    own = marks.source.codes[mark]
    pairs = Coded(marks.source.labels, np.column_stack([own, candidate]))
    known = Known(scores.ravel(), own == candidate, pairs, direction_known=True)
    return _fit(marks, np.arange(len(fold)), components), known
