"""Standard classifiers on the items' means, against which the type models are judged."""

from typing import Any

import numpy as np

from forensic_cli.arrays import Coded, Floats
from forensic_cli.errors import InputError
from forensic_cli.glass.database import check_types
from forensic_cli.glass.measurements import pooled_covariance

BASELINES = ("lda", "svm", "forest")
_TREES = 500


def _tuned_svm(y: Floats, types: Coded, seed: int) -> Any:
    """An RBF machine on standardised y. C, gamma and Platt's curve come from inner folds."""
    from sklearn.calibration import CalibratedClassifierCV
    from sklearn.model_selection import GridSearchCV, StratifiedKFold
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    folds = StratifiedKFold(
        min(5, int(np.bincount(types.codes).min())), shuffle=True, random_state=seed
    )
    grid = {"svc__C": [1, 10, 100], "svc__gamma": [width / y.shape[1] for width in (0.25, 1, 4)]}
    search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), grid, cv=folds)
    return CalibratedClassifierCV(
        search.fit(y, types.codes).best_estimator_, cv=folds, ensemble=False
    )


def _classifier(method: str, y: Floats, types: Coded, seed: int) -> Any:
    if method == "svm":
        return _tuned_svm(y, types, seed)
    if method == "lda":
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

        if not pooled_covariance(y, types.codes).any():
            raise InputError("--method lda: no element varies within a type")
        return LinearDiscriminantAnalysis()
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(_TREES, random_state=seed)


def baseline_log_likelihood(
    method: str, y: Floats, types: Coded, questioned: Floats, seed: int
) -> Floats:
    """ln of a classifier's probabilities over the training shares, so that any prior may apply."""
    check_types(types)
    classifier = _classifier(method, y, types, seed % 2**32).fit(y, types.codes)
    with np.errstate(divide="ignore"):
        log_posterior: Floats = np.log(classifier.predict_proba(questioned))
    return log_posterior - np.log(np.bincount(types.codes) / len(y))
