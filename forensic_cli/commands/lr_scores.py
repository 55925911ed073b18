"""`forensic lr scores`."""

import os
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import typer

from forensic_cli.arrays import Floats
from forensic_cli.commands.options import DEFAULT_SEED, AllowEmpty, PlotFile, Seed, option
from forensic_cli.errors import InputError, naming, warn
from forensic_cli.evidence.pav import balanced
from forensic_cli.io.figure import save_figure
from forensic_cli.io.messages import progress
from forensic_cli.io.report import Report
from forensic_cli.io.scores import (
    compare_marks,
    read_comparisons,
    read_known,
    read_marks,
    score_marks,
)
from forensic_cli.io.scores_model import ScoreModel, load_score_model, save_score_model
from forensic_cli.io.source import Source
from forensic_cli.io.table import Table, read_table
from forensic_cli.scores.calibration import Bound, Calibration, Method, Null, Settings, calibrate
from forensic_cli.scores.crossvalidation import Known, cross_validate
from forensic_cli.scores.features import Scorer, train_scorer

COLUMNS = {
    "case, item, truth": "From the input. With --features, case is ID:SOURCE.",
    "lr, log10_lr": "The LR, within the limits.",
    "score": "The score as it was given, or made by --features.",
    "log10_lr_raw": "The value before the limits.",
    "z, pep, pep_low, pep_high": "locfdr: the z-value, and the posterior error probability with "
    "its band. Believability is 1 - pep.",
    "method, n_hp, n_hd, log10_lr_min, log10_lr_max": "With --summary: the training set and the "
    "limits, then the method's own numbers.",
    "intercept, slope": "logistic: log10 LR = intercept + slope * score (negated by --distance).",
    "bandwidth_hp, bandwidth_hd": "kde: the sd of each kernel.",
    "p0, delta, sigma, misfit, ks, ks_p": "locfdr: the null's share, mean and sd; tests of fit.",
    "sources, components": "--features: how many the model has.",
}
EXAMPLES = [
    "forensic lr scores --train examples/toolmarks/known.tsv examples/toolmarks/questioned.tsv",
    "forensic lr scores --train examples/toolmarks/known.tsv --cv 10"
    " | forensic threshold --validate",
    'forensic lr scores --train examples/toolmarks/known.tsv --method locfdr --save "$(mktemp)"',
]
_FITTING = ("method", "bound", "distance", "z", "null", "df", "features", "components")
ALTERNATIVES = [
    *(("model", name) for name in ("train", "cv", *_FITTING)),
    ("cv", "save"),
    ("cv", "summary"),
]
_FIT, _LOCFDR, _MARKS = "Calibration", "The method locfdr", "Scores from measurements"


@dataclass(frozen=True)
class FitOptions:
    """Each is None or False unless given, so that a clash with a saved model can be seen."""

    method: Annotated[Method | None, option("--method", None, "Default: logistic.", _FIT)] = None
    bound: Annotated[
        Bound | None,
        option("--bound", None, "elub (default) limits LRs to what KNOWN can support.", _FIT),
    ] = None
    distance: Annotated[
        bool, option("--distance", None, "A lower score means more alike.", _FIT)
    ] = False
    z: Annotated[
        bool, option("--z", None, "The scores are z-values; truth is then optional.", _LOCFDR)
    ] = False
    null: Annotated[
        Null | None,
        option("--null", None, "theoretical (default) is N(0, 1); empirical needs --z.", _LOCFDR),
    ] = None
    df: Annotated[
        int | None, option("--df", "N", "Degrees of freedom of the spline. Default: 7.", _LOCFDR)
    ] = None
    features: Annotated[
        bool,
        option("--features", None, "The tables hold measurements of marks (PCA-SVM).", _MARKS),
    ] = False
    components: Annotated[
        int | None, option("--components", "N", "Principal components. Default: 12.", _MARKS, min=1)
    ] = None

    def given(self) -> dict[str, Any]:
        return {k: v for k, v in vars(self).items() if v is not None and v is not False}

    def settings(self) -> Settings:
        given = self.given()
        for name in ("null", "df"):
            if name in given and self.method != "locfdr":
                raise InputError(f"--{name} needs --method locfdr")
        if self.components and not self.features:
            raise InputError("--components needs --features")
        if self.features and (self.distance or self.z):
            raise InputError("--features makes its own scores, so it takes no --distance or --z")
        return Settings(**{k: v for k, v in given.items() if k not in ("features", "components")})


def _description(settings: Settings, scorer: Scorer | None) -> dict[str, Any]:
    components = None if scorer is None else len(scorer.weights)
    return vars(settings) | {"features": scorer is not None, "components": components}


def _load(path: str, options: FitOptions) -> ScoreModel:
    model = load_score_model(path)
    saved = _description(model.calibration.settings, model.scorer)
    for name, value in options.given().items():
        if value != saved[name]:
            flag = f"--{name}" if value is True else f"--{name} {value}"
            raise InputError(f"{path} was not saved with {flag}; use --train to fit it anew")
    return model


def _training(table: Table, fit: FitOptions, seed: int, cv: bool) -> tuple[Scorer | None, Known]:
    if not fit.features:
        return None, read_known(table, needs_truth=not fit.z, with_sources=cv)
    marks = read_marks(table)
    with progress("Training", 1) as advance, naming(table.name):
        return train_scorer(marks, fit.components, seed, advance)


def _train(path: str, fit: FitOptions, seed: int) -> ScoreModel:
    settings, table = fit.settings(), read_table(Source(path, "the known comparisons"))
    scorer, known = _training(table, fit, seed, cv=False)
    with naming(table.name):
        calibration = calibrate(known.scores, known.is_hp, settings, known.direction_known)
    for caution in calibration.cautions():
        warn(f"{table.name}: {caution}")
    return ScoreModel(calibration, scorer)


def _cross_validate(path: str, fit: FitOptions, seed: int, folds: int, plot: str | None) -> Report:
    settings, table = fit.settings(), read_table(Source(path, "the known comparisons"))
    scorer, known = _training(table, fit, seed, cv=True)
    if scorer is None:
        rows = read_comparisons(table, own_cases=True)
    else:
        rows = compare_marks(table, scorer.sources, known.scores)
    with progress("Cross-validating", len(known.scores)) as advance, naming(table.name):
        results = cross_validate(known, settings, folds, advance)
    dealt = "rows, as no sources are named" if known.sources is None else "sources"
    note = f"Method {settings.method}, cross-validated in {folds} folds of {dealt}"
    if plot and known.is_hp is not None:
        from forensic_cli.plots.tippett import tippett_figure

        save_figure(plot, tippett_figure(results["log10_lr"], *balanced(known.is_hp), note))
    return Report(rows.evidence_columns(results), [f"{note}."], _description(settings, scorer))


def _plot(path: str | None, calibration: Calibration, questioned: Floats) -> None:
    if path:
        from forensic_cli.plots.scores import calibration_figure

        save_figure(path, calibration_figure(calibration, questioned))


def _summarise(model: ScoreModel, save: str | None, plot: str | None) -> Report:
    summary = model.calibration.summary()
    if model.scorer is not None:
        summary |= {"sources": len(model.scorer.sources), "components": len(model.scorer.weights)}
    _plot(plot, model.calibration, np.empty(0))
    if save is not None:
        save_score_model(save, model)
    return Report({name: [value] for name, value in summary.items()})


def _weigh(model: ScoreModel, table: Table, plot: str | None) -> Report:
    calibration, scorer = model
    rows = read_comparisons(table) if scorer is None else score_marks(table, scorer)
    if outside := calibration.outside(rows.scores):
        warn(
            f"{table.name}: {outside:,} of {len(rows.scores):,} scores outside the training range, "
            f"{calibration.lowest:.6g} to {calibration.highest:.6g}, read at its nearer end"
        )
    _plot(plot, calibration, rows.scores)
    low, high = calibration.log10_lr_min, calibration.log10_lr_max
    notes = [
        f"Method {calibration.settings.method}; log10 LR is held from {low:.3g} to {high:.3g}."
    ]
    if scorer is not None:
        notes.append(
            f"Hd is that another of the {len(scorer.sources)} known sources made the mark."
        )
    return Report(rows.evidence_columns(calibration.results(rows.scores)), notes)


def run(
    fit: FitOptions,
    questioned: Annotated[
        str | None,
        typer.Argument(metavar="[QUESTIONED]", help="A table with score, or standard input."),
    ] = None,
    train: Annotated[
        str | None, option("--train", "FILE", "KNOWN: a table with score, and truth hp or hd.")
    ] = None,
    model: Annotated[
        str | None, option("--model", "FILE", "A model from --save, in place of --train.")
    ] = None,
    summary: Annotated[
        bool, option("--summary", None, "Describe the calibration; read no QUESTIONED.")
    ] = False,
    save: Annotated[
        str | None, option("--save", "FILE", "As --summary, and save the model as JSON.")
    ] = None,
    cv: Annotated[
        int | None,
        option("--cv", "K", "Weigh the rows of KNOWN, leaving out K folds of sources.", min=2),
    ] = None,
    seed: Seed = DEFAULT_SEED,
    allow_empty: AllowEmpty = False,
    plot: PlotFile = None,
) -> Report:
    """Turn comparison scores into LRs, by calibration on comparisons of known truth.

    Every LR is limited to what the training set can support, and a score outside the training
    range is read at its nearer end. A score LR weighs similarity and not typicality, and holds only
    for the population that it was trained on.
    """
    if train is not None and model is not None:
        raise InputError("give --train or --model, not both")
    if train and save and os.path.realpath(train) == os.path.realpath(save):
        raise InputError(f"--save {save} would overwrite the known comparisons")
    describe = summary or save is not None
    if questioned is not None and (describe or cv):
        raise InputError(f"{questioned}: no scores are read with --summary, --save or --cv")
    if cv:
        if train is None or describe:
            raise InputError("--cv needs --train, and takes no --model, --summary or --save")
        return _cross_validate(train, fit, seed, cv, plot)

    if model is not None:
        fitted = _load(model, fit)
    elif train is not None:
        fitted = _train(train, fit, seed)
    else:
        raise InputError("give the known comparisons with --train, or a saved model with --model")
    if describe:
        report = _summarise(fitted, save, plot)
    else:
        source = Source(questioned or "-", "questioned scores, or else --summary")
        report = _weigh(fitted, read_table(source, allow_empty), plot)
    in_force = _description(fitted.calibration.settings, fitted.scorer)
    return report._replace(model=in_force | fitted.calibration.summary())
