"""`forensic glass cv`."""

from typing import Annotated, Literal

from forensic_cli.commands.glass_options import (
    MODEL,
    TYPICALITY_COLUMNS,
    ModelOptions,
    QuestionOptions,
    ScaleOptions,
)
from forensic_cli.commands.options import PlotFile, comma_list, inputs, option
from forensic_cli.errors import InputError, listing, suggestion, warn
from forensic_cli.glass.baselines import BASELINES
from forensic_cli.glass.cross_validation import cross_validate, cross_validate_baseline, dealt_folds
from forensic_cli.glass.performance import Performance
from forensic_cli.glass.settings import METHODS
from forensic_cli.glass.type_model import cautions
from forensic_cli.io import glass_results as results
from forensic_cli.io.figure import save_figure
from forensic_cli.io.glass import read_glass
from forensic_cli.io.messages import progress
from forensic_cli.io.report import Report
from forensic_cli.scores.optional import require_scikit_learn

COLUMNS = {
    "method": "The model or baseline.",
    "items": "How many items the row counts.",
    "accuracy, balanced_accuracy": "The share classified rightly, and its mean over types.",
    "brier": "The mean squared error of the posteriors: 0 is perfect, and 2 the worst.",
    "ece": "The mean gap between the highest posterior and the share that is right.",
    "log_loss": "The mean of -ln of the true type's posterior.",
    "type, correct": "With --report types: a type, and how many of its items are right.",
    "predicted": "With --report confusion: the most probable type.",
    "fold, true_type": "With --report items, before the columns of glass classify.",
    "case, item, lr, log10_lr, truth": "With --hp, instead: evidence for threshold --validate.",
    **TYPICALITY_COLUMNS,
}
EXAMPLES = [
    "forensic glass cv examples/glass/synthetic-database.tsv --method none,configurations",
    "forensic glass cv examples/glass/synthetic-database.tsv --prior equal --report confusion",
]
ALTERNATIVES = [("hp", "report"), ("hd", "report")]
_KNOWN = (*METHODS, *BASELINES)


def _methods(text: str, question: QuestionOptions) -> list[str]:
    methods = list(dict.fromkeys(comma_list(text.lower())))
    for name in methods or [text]:
        if name not in _KNOWN:
            raise InputError(
                f"--method: unknown method {name}{suggestion(name, _KNOWN)}; "
                f"the methods are {listing(_KNOWN)}"
            )
        if name in BASELINES:
            require_scikit_learn(f"--method {name}")
        if question.joint and name != "integrated":
            raise InputError(f"--joint needs the method integrated, not {name}")
    if question.hp is not None and len(methods) > 1:
        raise InputError("--hp writes the evidence of one method, so --method cannot be a list")
    return methods


def run(
    scale: ScaleOptions,
    choices: ModelOptions,
    question: QuestionOptions,
    files: Annotated[list[str] | None, inputs("FILE", "Measurements of known type.")] = None,
    method: Annotated[
        str, option("--method", "NAME,NAME", f"Any of {listing(_KNOWN)}.", MODEL)
    ] = "integrated",
    folds: Annotated[
        int | None,
        option("--folds", "K", "Deal K folds; by default the fold column, or else 5.", min=2),
    ] = None,
    report: Annotated[
        Literal["summary", "types", "confusion", "items"] | None,
        option("--report", None, "What a row stands for; by default summary."),
    ] = None,
    plot: PlotFile = None,
) -> Report:
    """Measure how well glass types are told apart, by cross-validation over items.

    All methods get the same folds. lda, svm and forest are baselines, and need scikit-learn. The
    plot has confusion matrices and reliability diagrams, or with --report items the posteriors.
    """
    methods = _methods(method, question)
    if question.hp is not None and report is not None:
        raise InputError("--hp writes evidence, so it takes no --report")
    settings = {str(name): choices.settings(name) for name in METHODS}
    known = read_glass(files)
    data, types = scale.measurements(known), known.of_items("type")
    groups, stated = question.groups(types.labels), question.stated_prior(types.labels)
    given = folds is None and known.has("fold")
    fold = known.of_items("fold") if given else dealt_folds(types, folds or 5, choices.seed)

    with progress("Cross-validating", len(methods)) as advance:
        runs = {
            name: cross_validate_baseline(data, types, fold, name, choices.seed, advance)
            if name in BASELINES
            else cross_validate(data, types, fold, settings[name], question.joint, advance)
            for name in methods
        }
    fits = [summary for run in runs.values() for summary in run.fits]
    for caution in (*choices.idle(methods), *cautions(fits)):
        warn(caution)
    assessed = {
        name: (run.assessment, run.shares if stated is None else stated)
        for name, run in runs.items()
    }
    scored = {
        name: Performance(types.labels, assessment.log_posterior(prior), types.codes)
        for name, (assessment, prior) in assessed.items()
    }
    if groups is not None:
        tables = [results.type_evidence_columns(*assessed[methods[0]], *groups, types.codes)]
    else:
        tables = [
            results.under_method(
                name,
                results.held_out_columns(*assessed[name], types, fold)
                if report == "items"
                else results.performance_columns(scored[name], report or "summary"),
            )
            for name in methods
        ]
    if plot:
        from forensic_cli.plots.glass import performance_figure, posterior_figure

        figure = (
            posterior_figure(assessed, types) if report == "items" else performance_figure(scored)
        )
        save_figure(plot, figure)
    origin = "from the file" if given else f"dealt with seed {choices.seed}"
    note = f"{len(fold.labels)} folds {origin}; {data.scale}; prior {question.prior}"
    return Report(tables, [note], {"folds": origin, "fits": fits})
