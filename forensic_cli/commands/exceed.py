"""`forensic exceed`."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from forensic_cli.commands.options import DEFAULT_SEED, AllowEmpty, PlotFile, Seed, inputs, option
from forensic_cli.commands.threshold_options import listed, log10_thresholds
from forensic_cli.distribution.exceedance import (
    DEFAULT_DRAWS,
    DEFAULT_WIDTH,
    Method,
    Settings,
    ignore,
)
from forensic_cli.distribution.product import SMALLEST_TAIL
from forensic_cli.distribution.questions import Answer, Questions, answer
from forensic_cli.distribution.variable import TRUTHS, Truth
from forensic_cli.errors import InputError
from forensic_cli.io.distributions import Distributions, read_distributions
from forensic_cli.io.messages import progress
from forensic_cli.io.numbers import parse_log10
from forensic_cli.io.report import Column, FromLog10, Report

COLUMNS = {
    "threshold": "T, as given with -t or found for -p.",
    "truth": "hp or hd; - for a table of item, value and p.",
    "probability": "The chance that the product of the items is greater than T.",
    "lower, upper": "Limits on it: guaranteed for bounds, and 95% for the two kinds of sampling.",
    "method": "The method used.",
    "expected": "With --database-size N, the hits among N unrelated people; empty for hp.",
}
EXAMPLES = [
    "forensic exceed -t 100,1e4 --database-size 50000 examples/exceed/siblings.tsv",
    "forensic exceed -p 1e-5 --method bounds examples/exceed/siblings.tsv",
    "forensic exceed -t 100 examples/exceed/dice.tsv",
]
METHOD = "Method"
_QUICK = 10_000  # rows times tails that are done before a progress bar would have loaded


@dataclass(frozen=True)
class MethodOptions:
    method: Annotated[
        Method, option("--method", None, "auto is exact if that fits, else bounds.", METHOD)
    ] = "auto"
    width: Annotated[
        float, option("--width", "W", "The most that bounds may differ, relatively.", METHOD)
    ] = DEFAULT_WIDTH
    draws: Annotated[
        int, option("--draws -n", "N", "Draws for sample and importance.", METHOD, min=1)
    ] = DEFAULT_DRAWS
    seed: Seed = DEFAULT_SEED

    def __post_init__(self) -> None:
        if not 0 < self.width <= 1:
            raise InputError(f"--width {self.width:g}: it must be above 0 and at most 1")
        if self.method == "importance" and self.draws < 2:
            raise InputError("-n 1: a standard error needs at least 2 draws")

    def in_force(self, method: str) -> tuple[dict[str, Any], str]:
        """The settings that bear on the method used, and what its limits mean."""
        if method == "exact":
            return {"method": method}, "The items are taken as independent."
        if method == "bounds":
            note = "If the items are independent, the true chance lies from lower to upper."
            return {"method": method, "width": self.width}, note
        note = f"Lower and upper are 95% limits from {self.draws:,} draws, with seed {self.seed}."
        return {"method": method, "draws": self.draws}, note


def _chance(text: str) -> float:
    parts = text.split("/", 1)
    logs = [parse_log10(part, "--probability") for part in parts]
    if not logs[0] - sum(logs[1:]) <= 0 or not np.isfinite(logs[1:]).all():
        raise InputError(f"--probability {text}: it must be from 0 to 1")
    if -np.inf < logs[0] - sum(logs[1:]) < np.log10(SMALLEST_TAIL):
        raise InputError(f"--probability {text} is below the limit of {SMALLEST_TAIL:g}")
    return float(text) if len(parts) == 1 and text.isascii() else 10 ** (logs[0] - sum(logs[1:]))


def _columns(answers: list[Answer], has_truths: bool, size: int | None) -> dict[str, Column]:
    table: dict[str, Column] = {
        "threshold": FromLog10(np.array([row.log10_threshold for row in answers])),
        "truth": [row.truth if has_truths else "-" for row in answers],
        "probability": [row.tail.probability for row in answers],
        "lower": [row.tail.lower for row in answers],
        "upper": [row.tail.upper for row in answers],
        "method": [row.method for row in answers],
    }
    if size is not None:
        table["expected"] = [
            size * row.tail.probability if row.truth == "hd" else None for row in answers
        ]
    return table


def _draw(path: str, table: Distributions, questions: Questions, answers: list[Answer]) -> None:
    from forensic_cli.distribution.lattice import overview
    from forensic_cli.io.figure import save_figure
    from forensic_cli.plots.exceedance import exceedance_figure

    curves = overview(table.variables, questions.truths, [row.log10_threshold for row in answers])
    save_figure(path, exceedance_figure(*curves, answers))


def run(
    how: MethodOptions,
    files: Annotated[list[str] | None, inputs("FILE", "Distribution tables.")] = None,
    threshold: Annotated[
        list[str] | None,
        option("--threshold -t", "T,T", "Give the chance of exceeding T. May be repeated."),
    ] = None,
    probability: Annotated[
        list[str] | None,
        option("--probability -p", "Q,Q", "Find the least T exceeded with chance Q or less."),
    ] = None,
    under: Annotated[Truth, option("--under", None, "The truth that -p refers to.")] = "hd",
    database_size: Annotated[
        int | None,
        option("--database-size", "N", "Add the hits expected among N.", min=0, max=10**18),
    ] = None,
    plot: PlotFile = None,
    allow_empty: AllowEmpty = False,
) -> Report:
    """The chance that a product of independent LRs exceeds a threshold.

    Reads item, lr, p_hp and p_hd, as lr distribution writes them, or item, value and p for any
    other variables. The answer is exact where that is feasible, and otherwise has bounds that
    are guaranteed to hold it.
    """
    thresholds = log10_thresholds(threshold)
    chances = [_chance(word) for word in listed(probability, "--probability")]
    if not thresholds and not chances:
        raise InputError("give a threshold with -t, or a probability with -p")
    table = read_distributions(files or ["-"], allow_empty)
    truths: tuple[Truth, ...] = TRUTHS if table.has_truths else ("hd",)
    questions = Questions(thresholds, chances, under if table.has_truths else "hd", truths)
    rows = sum(map(len, table.variables))
    is_long = how.method in ("sample", "importance") or rows * questions.tails() > _QUICK
    with progress("Tails", questions.tails()) if is_long else nullcontext(ignore) as advance:
        settings = Settings(how.method, how.width, how.draws, how.seed, advance)
        answers = answer(table.variables, questions, settings) if table.variables else []
    if plot and answers:
        _draw(plot, table, questions, answers)
    model, note = how.in_force(answers[0].method if answers else "exact")
    return Report(_columns(answers, table.has_truths, database_size), [note], model)
