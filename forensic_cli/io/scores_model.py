"""A calibration on disk, with the scorer that feeds it if it was trained on measurements."""

import math
from dataclasses import fields
from typing import Any, Literal, NamedTuple, TypeVar, get_args, get_origin

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.io.saved_model import load_model, save_model
from forensic_cli.scores.calibration import HISTOGRAM_BINS, Calibration, Settings
from forensic_cli.scores.curve import Curve, require
from forensic_cli.scores.features import Scorer
from forensic_cli.scores.isotonic import Isotonic
from forensic_cli.scores.kde import KernelRatio
from forensic_cli.scores.locfdr import TwoGroups
from forensic_cli.scores.logistic import Logistic

FORMAT = "forensic-scores"
_CURVES: dict[str, type[Curve]] = {
    "logistic": Logistic,
    "pav": Isotonic,
    "kde": KernelRatio,
    "locfdr": TwoGroups,
}
Record = TypeVar("Record")


class ScoreModel(NamedTuple):
    calibration: Calibration
    scorer: Scorer | None = None


def save_score_model(path: str, model: ScoreModel) -> None:
    calibration = model.calibration
    document = vars(calibration) | {
        "settings": vars(calibration.settings),
        "curve": vars(calibration.curve),
        "features": None if model.scorer is None else vars(model.scorer),
    }
    if calibration.settings.bound == "none":
        document |= {"log10_lr_min": None, "log10_lr_max": None}
    save_model(path, FORMAT, 1, document)


def _value(name: str, kind: Any, value: Any) -> Any:
    """A JSON value as the type that its field declares."""
    kinds = get_args(kind) or (kind,)
    if kind == Floats:
        array = np.array(value)
        require(array.dtype.kind in "if" and np.isfinite(array).all(), f"{name} must be numbers")
        return array.astype(np.float64)
    if get_origin(kind) is Literal:
        fits = value in kinds
    elif kinds == (str,):
        fits = type(value) is list and all(type(text) is str for text in value)
    elif float in kinds and type(value) in (int, float):
        fits = math.isfinite(value := float(value))
    else:
        fits = type(value) in kinds
    require(fits, f"{name} cannot be {str(value)[:40]}")
    return value


def _record(kind: type[Record], saved: dict[str, Any], **given: Any) -> Record:
    wanted = [field for field in fields(kind) if field.name not in given]  # type: ignore[arg-type]
    return kind(**{f.name: _value(f.name, f.type, saved[f.name]) for f in wanted}, **given)


def _version_1(document: dict[str, Any]) -> ScoreModel:
    settings = _record(Settings, document["settings"])
    curve = _record(_CURVES[settings.method], document["curve"])
    curve.check()
    unlimited = {"log10_lr_min": -math.inf, "log10_lr_max": math.inf}
    limits = unlimited if settings.bound == "none" else {}
    calibration = _record(Calibration, document, settings=settings, curve=curve, **limits)
    require(calibration.lowest <= calibration.highest, "the training range is empty")
    require(calibration.log10_lr_min <= 0 <= calibration.log10_lr_max, "the limits exclude LR 1")
    require(calibration.histogram.shape == (2, HISTOGRAM_BINS), "the histogram has the wrong shape")
    if document["features"] is None:
        return ScoreModel(calibration)
    scorer = _record(Scorer, document["features"])
    columns, components, sources = len(scorer.columns), len(scorer.weights), len(scorer.sources)
    shapes = scorer.mean.shape, scorer.projection.shape, scorer.weights.shape, scorer.offsets.shape
    expected = (columns,), (columns, components), (components, sources), (sources,)
    require(shapes == expected, "the arrays of the features do not fit together")
    return ScoreModel(calibration, scorer)


def load_score_model(path: str) -> ScoreModel:
    return load_model(path, FORMAT, {1: _version_1})
