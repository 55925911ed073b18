"""`forensic glass classify`."""

from dataclasses import replace
from itertools import compress
from typing import Annotated

from forensic_cli.commands.glass_options import TYPICALITY_COLUMNS, QuestionOptions
from forensic_cli.commands.options import DEFAULT_SEED, AllowEmpty, PlotFile, Seed, inputs, option
from forensic_cli.errors import listing, warn
from forensic_cli.io.figure import save_figure
from forensic_cli.io.glass import read_glass
from forensic_cli.io.glass_model import load_type_model
from forensic_cli.io.glass_results import posterior_columns, type_evidence_columns
from forensic_cli.io.messages import progress
from forensic_cli.io.report import Report

COLUMNS = {
    "item": "The questioned item; with --hp, the words glass type.",
    "type, rank": "Each type, the most probable first.",
    "prior, posterior": "Its probability before and after the measurements.",
    "case, lr, log10_lr": "With --hp, instead: the item, and its LR for --hp against --hd.",
    **TYPICALITY_COLUMNS,
}
_FIT = (
    'model="$(mktemp)"; forensic glass fit examples/glass/synthetic-database.tsv --save "$model" '
    '&& forensic glass classify examples/glass/synthetic-questioned.tsv --model "$model"'
)
EXAMPLES = [f"{_FIT} --prior equal", f"{_FIT} --hp building,car"]


def run(
    model: Annotated[str, option("--model", "FILE", "A model that glass fit saved.")],
    question: QuestionOptions,
    files: Annotated[list[str] | None, inputs("FILE", "Questioned measurements.")] = None,
    seed: Seed = DEFAULT_SEED,
    allow_empty: AllowEmpty = False,
    plot: PlotFile = None,
) -> Report:
    """Give each questioned item a probability for each type of glass, or an LR for some types.

    The probabilities suppose that the item is of one of the model's types. An item that resembles
    none of them is marked atypical.
    """
    fitted = load_type_model(model)
    fitted = replace(fitted, settings=replace(fitted.settings, seed=seed))
    types = fitted.database.types
    groups, stated = question.groups(types), question.stated_prior(types)
    prior = fitted.database.shares if stated is None else stated
    data = read_glass(files, allow_empty).measurements(fitted.scale)
    with progress("Classifying", 1 if question.joint else None) as advance:
        assessment = fitted.assess(data, question.joint, advance)
    if assessment.atypical is not None and assessment.atypical.any():
        strangers = listing(compress(data.names, assessment.atypical))
        warn(f"these items resemble no known type, so do not rely on their results: {strangers}")
    if plot and data.names:
        from forensic_cli.plots.glass import posterior_figure

        save_figure(plot, posterior_figure({fitted.settings.method: (assessment, prior)}))
    return Report(
        posterior_columns(assessment, prior)
        if groups is None
        else type_evidence_columns(assessment, prior, *groups),
        [f"Method {fitted.settings.method} on {fitted.scale}; prior {question.prior}"],
        fitted.summary() | {"prior": dict(zip(types, prior.tolist(), strict=True))},
    )
