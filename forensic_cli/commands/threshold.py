"""`forensic threshold`."""

import math
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain
from typing import Annotated

import numpy as np

from forensic_cli.commands.evidence_options import EvidenceOptions
from forensic_cli.commands.options import PlotFile, comma_list, option
from forensic_cli.commands.threshold_options import log10_thresholds
from forensic_cli.errors import InputError
from forensic_cli.evidence.belief import probability
from forensic_cli.evidence.brenner import BrennerRule, rule_for_all_correct
from forensic_cli.evidence.decision import (
    Loss,
    LossForm,
    Validation,
    best_threshold,
    fpr_upper,
    listed_for,
)
from forensic_cli.evidence.decision import validate as validation_of
from forensic_cli.evidence.product_rates import UnlistedTotals, totals_of_product
from forensic_cli.evidence.rates import Rates, Totals, totals_of_sample
from forensic_cli.io.distributions import is_distribution, join_distributions
from forensic_cli.io.evidence import join_tables
from forensic_cli.io.messages import progress
from forensic_cli.io.numbers import parse_probability_as_log10_odds
from forensic_cli.io.report import Column, FromLog10, Report
from forensic_cli.io.source import Source
from forensic_cli.io.table import read_chunks

COLUMNS = {
    "threshold, log10_threshold": "T. An identification is declared when the LR is greater.",
    "next_lr": "The least total above T; a threshold short of it has the same rates.",
    "fpr, fnr": "P(LR > T | Hd) and P(LR <= T | Hp).",
    "loss": "The two rates combined, as --weight and --loss say.",
    "mcc": "Matthews' correlation, with both truths weighted equally.",
    "n_hp, n_hd": "For a sample, its cases of each truth.",
    "fpr_upper": "For a sample, the one-sided 95% upper limit on fpr.",
    "cllr, cllr_min": "With --validate: the cost of the LRs, and that after the best calibration.",
    "auc, eer": "With --validate: the area under the ROC, and its equal error rate.",
    "misleading_hp, misleading_hd": "With --validate: P(LR < 1 | Hp) and P(LR > 1 | Hd).",
    "victims, prior": "With --victims: N, and 1/N.",
    "posterior, posterior_odds": "With --victims: what each identification must reach.",
    "all_correct": "With --victims: the chance that all N are right.",
}
EXAMPLES = [
    "forensic threshold examples/exceed/validation.tsv --weight 20",
    "forensic threshold examples/exceed/validation.tsv --validate",
    "forensic threshold examples/exceed/siblings.tsv -t 1,100,1e4",
    "forensic threshold --victims 1001 --posterior 0.999",
]
ALTERNATIVES = [("threshold", "curve", "validate", "victims"), ("posterior", "all_correct")]
BRENNER = "Brenner's rule, which reads no input"


@dataclass(frozen=True)
class BrennerOptions:
    victims: Annotated[
        int | None,
        option("--victims", "N", "The number of victims.", BRENNER, min=2, max=10**15),
    ] = None
    posterior: Annotated[
        str | None, option("--posterior", "P", "Ask this of each identification.", BRENNER)
    ] = None
    all_correct: Annotated[
        str | None, option("--all-correct", "Q", "Ask that all be right with this chance.", BRENNER)
    ] = None

    def rule(self) -> BrennerRule | None:
        match self.victims, self.posterior, self.all_correct:
            case None, None, None:
                return None
            case int(victims), str(text), None:
                return BrennerRule(victims, parse_probability_as_log10_odds(text, "--posterior"))
            case int(victims), None, str(text):
                odds = parse_probability_as_log10_odds(text, "--all-correct")
                return rule_for_all_correct(victims, odds)
        raise InputError("Brenner's rule needs --victims and one of --posterior and --all-correct")


def _brenner_columns(rule: BrennerRule) -> dict[str, Column]:
    odds, threshold = np.array([rule.log10_posterior_odds]), np.array([rule.log10_threshold()])
    return {
        "victims": [rule.victims],
        "prior": [rule.prior()],
        "posterior": probability(odds),
        "posterior_odds": FromLog10(odds),
        "all_correct": FromLog10(np.array([rule.log10_all_correct()])),
        "threshold": FromLog10(threshold),
        "log10_threshold": threshold,
    }


def _read(source: EvidenceOptions) -> Totals | UnlistedTotals | None:
    """Evidence or distributions, as the headers tell. None if there are no rows."""
    kinds, inputs = {}, []
    for path in source.files or ([] if source.lr else ["-"]):
        chunks = read_chunks(Source(path, "evidence or a distribution table"), source.allow_empty)
        first = next(chunks)
        kinds[is_distribution(first)] = first.name
        inputs.append(chain([first], chunks))
    if len(kinds) > 1:
        raise InputError(
            f"{kinds[True]} is a distribution table and {kinds[False]} is evidence: "
            "give one kind or the other"
        )
    if True in kinds:
        variables = join_distributions(inputs, comma_list(source.lr)).variables
        return totals_of_product(variables) if variables else None
    evidence = join_tables(inputs, comma_list(source.lr))
    return totals_of_sample(evidence) if len(evidence.cases) else None


def _sample_columns(totals: Totals | UnlistedTotals, rates: Rates | None) -> dict[str, Column]:
    if not (isinstance(totals, Totals) and totals.is_sample):
        return {}
    rows = len(rates.fpr) if rates else 1
    n_hp, n_hd = int(totals.hp.sum()), int(totals.hd.sum())
    sizes: dict[str, Column] = {"n_hp": np.full(rows, n_hp), "n_hd": np.full(rows, n_hd)}
    return sizes | ({"fpr_upper": fpr_upper(rates, n_hd)} if rates else {})


def _rate_columns(rates: Rates, loss: Loss) -> dict[str, Column]:
    return {
        "threshold": FromLog10(rates.log10_threshold),
        "log10_threshold": rates.log10_threshold,
        "next_lr": FromLog10(rates.log10_next_lr),
        "fpr": rates.fpr,
        "fnr": rates.fnr,
        "loss": loss.of(rates),
        "mcc": rates.mcc(),
    }


def _draw(path: str, totals: Totals | UnlistedTotals, loss: Loss, marked: Rates) -> None:
    from forensic_cli.io.figure import save_figure
    from forensic_cli.plots.threshold import threshold_figure

    save_figure(path, threshold_figure(listed_for(totals, loss), loss, marked))


def run(
    source: EvidenceOptions,
    brenner: BrennerOptions,
    weight: Annotated[
        float, option("--weight", "K", "How many missed identifications equal one false one.")
    ] = 10.0,
    loss: Annotated[
        LossForm, option("--loss", None, "euclidean: sqrt(fnr² + (K fpr)²). linear: fnr + K fpr.")
    ] = "euclidean",
    threshold: Annotated[
        list[str] | None, option("--threshold -t", "T,T", "Give the rates at these LRs.")
    ] = None,
    curve: Annotated[bool, option("--curve", None, "Give the rates at every candidate.")] = False,
    validate: Annotated[
        bool, option("--validate", None, "Measure the LRs' quality: Cllr, AUC and more.")
    ] = False,
    plot: PlotFile = None,
) -> Report:
    """Find the LR threshold of least loss, or the error rates at given thresholds.

    Reads evidence whose cases have a known truth, as simulate writes it, or a distribution table,
    as lr distribution writes it. An identification is declared when the LR is greater than the
    threshold.
    """
    rule, thresholds = brenner.rule(), log10_thresholds(threshold)
    if sum(map(bool, (thresholds, curve, validate, rule))) > 1:
        raise InputError("give only one of -t, --curve, --validate and --victims")
    if rule:
        if source.files or source.lr or plot:
            raise InputError("Brenner's rule (--victims) takes no input, and draws no --plot")
        return Report(_brenner_columns(rule))
    if not 0 <= weight < math.inf:
        raise InputError(f"--weight {weight:g}: it must be finite and not negative")
    cost, model = Loss(weight, loss), {"weight": weight, "loss": loss}

    totals = _read(source)
    if totals is None:
        header = Validation._fields if validate else _rate_columns(Rates(*np.empty((6, 0))), cost)
        return Report({name: [] for name in header})
    with progress("Error rates", None) if isinstance(totals, UnlistedTotals) else nullcontext():
        if validate:
            rates, measures = None, validation_of(totals)._asdict()
            table: dict[str, Column] = {name: [value] for name, value in measures.items()}
        else:
            if thresholds:
                rates = totals.at(thresholds)
            else:
                rates = totals.curve() if curve else best_threshold(totals, cost)
            table = _rate_columns(rates, cost)
    if plot:
        _draw(plot, totals, cost, rates if rates and not curve else best_threshold(totals, cost))
    formula = f"fnr + {weight:g} fpr" if loss == "linear" else f"sqrt(fnr² + ({weight:g} fpr)²)"
    notes = [] if validate else [f"An LR above the threshold identifies. The loss is {formula}."]
    if isinstance(totals, UnlistedTotals):
        notes.append("The totals are too many to list, so results are right to about 1%.")
    return Report(table | _sample_columns(totals, rates), notes, {} if validate else model)
