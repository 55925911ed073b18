"""`forensic trajectory`."""

from typing import Annotated

import numpy as np

from forensic_cli.arrays import Coded, Floats, Ints
from forensic_cli.commands.evidence_options import EvidenceOptions
from forensic_cli.commands.options import PlotFile, PriorOptions, comma_list, option
from forensic_cli.errors import InputError
from forensic_cli.evidence import trajectory
from forensic_cli.evidence.trajectory import Steps, Summary, Trajectories
from forensic_cli.io.cells import chain
from forensic_cli.io.evidence import item_column
from forensic_cli.io.numbers import parse_log10, parse_log10_odds
from forensic_cli.io.report import Column, Columns, Repeated, Report

COLUMNS = {
    "case, step, item": "The comparison and its items in order; step 0 is the prior.",
    "hypothesis": "If the input has that column; in a summary, the most probable one.",
    "log10_lr, cum_log10_lr": "The item's weight in bans, and the sum so far.",
    "posterior": "The probability of Hp, or of the hypothesis, after this step.",
    "entropy": "The uncertainty that is left, in bans.",
    "kl_step, kl_from_prior": "Kullback-Leibler divergence from the step before and the prior.",
    "tv_step": "The probability that this step moves.",
    "steps, path_length": "With --summary: the number of items, and the sum of tv_step.",
    "concentration, herfindahl, shannon": "With --summary: how unevenly the steps share kl_step.",
}
EXAMPLES = [
    "forensic trajectory examples/evidence.tsv --prior-odds 1:1000",
    "forensic trajectory examples/evidence.tsv --summary",
    "forensic trajectory examples/hypotheses.tsv --prior sister=1,cousin=1,stranger=1000",
]
ALTERNATIVES = [("prior", "prior_odds")]


def _log10_weights(text: str) -> dict[str, float]:
    weights: dict[str, float] = {}
    for entry in comma_list(text):
        name, _, weight = (part.strip() for part in entry.rpartition("="))
        if not name or not weight:
            raise InputError(f"--prior {text}: expected a weight for each hypothesis, as A=1,B=3")
        if name in weights:
            raise InputError(f"--prior {text}: {name} is given twice")
        parse = parse_log10_odds if "/" in weight else parse_log10
        weights[name] = parse(weight, "--prior")
    return weights


def _trajectories(source: EvidenceOptions, belief: PriorOptions) -> Trajectories:
    weights = log10_odds = None
    if belief.prior is not None and "=" in belief.prior and belief.prior_odds is None:
        weights = _log10_weights(belief.prior)
    else:
        log10_odds = belief.log10_odds()
    evidence = source.read(with_hypotheses=True)
    if evidence.hypotheses is None:
        if weights is not None:
            raise InputError(f"--prior {belief.prior} needs evidence with a hypothesis column")
        return trajectory.of_two(evidence, log10_odds or 0.0)
    if log10_odds is not None:
        raise InputError(
            "evidence with a hypothesis column takes a weight for each, as in --prior A=1,B=3"
        )
    return trajectory.of_several(evidence, weights)


def _step_columns(paths: Trajectories, steps: Steps) -> Columns:
    count = len(steps.posterior)
    step_of_row, hypothesis = np.divmod(np.arange(count * len(steps.step)), count)

    def of_step(values: Floats | Ints) -> Column:
        return values if count == 1 else Repeated(values, step_of_row)

    items = chain([["prior"], paths.items.labels])
    table: dict[str, Column] = {
        "case": Coded(paths.cases, steps.case[step_of_row]),
        "step": of_step(steps.step),
        "item": item_column(Coded(items, steps.item[step_of_row] - trajectory.PRIOR)),
    }
    if paths.hypotheses is not None:
        table["hypothesis"] = Coded(paths.hypotheses, hypothesis)
    for name in ("log10_lr", "cum_log10_lr", "posterior"):
        table[name] = getattr(steps, name).T.ravel()
    for name in ("entropy", "kl_step", "kl_from_prior", "tv_step"):
        table[name] = of_step(getattr(steps, name))
    return table


def _summary_columns(paths: Trajectories, summary: Summary) -> Columns:
    table: dict[str, Column] = summary._asdict()
    if paths.hypotheses is None:
        del table["hypothesis"]
    else:
        table["hypothesis"] = Coded(paths.hypotheses, summary.hypothesis)
        del table["log10_lr"]
    return {"case": table.pop("cases"), **table}


def run(
    source: EvidenceOptions,
    prior: Annotated[
        str | None,
        option(
            "--prior",
            "P",
            "Prior probability of Hp, 0.001 or 1/1001; or a weight for each hypothesis, A=1,B=9.",
        ),
    ] = None,
    prior_odds: Annotated[
        str | None, option("--prior-odds", "ODDS", "Prior odds of Hp: 0.001, 1/1000 or 1:1000.")
    ] = None,
    summary: Annotated[bool, option("--summary", None, "Write one row per case.")] = False,
    plot: PlotFile = None,
) -> Report:
    """Follow belief from the prior, one item at a time.

    The prior is even unless it is given. For more than two hypotheses, give each item a row for
    every one, with its name in a hypothesis column and its likelihood in lr.
    """
    paths = _trajectories(source, PriorOptions(prior, prior_odds))
    if plot:
        from forensic_cli.io.figure import save_figure
        from forensic_cli.plots.trajectory import trajectory_figure

        save_figure(plot, trajectory_figure(paths))
    if prior is not None:
        note, model = f"The prior is {prior}.", {"prior": prior}
    elif prior_odds is not None:
        note, model = f"The prior odds are {prior_odds}.", {"prior_odds": prior_odds}
    else:
        note, model = "No prior was given, so the hypotheses start even.", {"prior": "even"}
    if summary:
        table = (_summary_columns(paths, each) for each in trajectory.summaries(paths))
    else:
        table = (_step_columns(paths, each) for each in trajectory.steps(paths))
    return Report(table, [note], model)
