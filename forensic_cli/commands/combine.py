"""`forensic combine`."""

from typing import Annotated, Literal

import numpy as np

from forensic_cli.commands.evidence_options import EvidenceOptions
from forensic_cli.commands.options import PriorOptions, option
from forensic_cli.errors import InputError
from forensic_cli.evidence.belief import probability
from forensic_cli.evidence.table import Evidence
from forensic_cli.evidence.verbal import verbal
from forensic_cli.io.evidence import evidence_columns, truth_column
from forensic_cli.io.report import Column, Columns, Report, lr_columns

COLUMNS = {
    "case": "The comparison.",
    "items": "The number of its items.",
    "lr, log10_lr": "The product of their LRs.",
    "truth": "hp or hd, if the input has it.",
    "prior, posterior, log10_posterior_odds": "Belief in Hp, with --prior or --prior-odds.",
    "verbal": "The grade of support, with --scale.",
    "item, mismatch, log10_lr_without": "With --merge, each row as it came.",
    "mismatches": "The sum of the input's mismatch column, if it has one.",
}
EXAMPLES = [
    "forensic combine --lr 5.2,3.8,250 --prior-odds 1:1000",
    "forensic combine examples/evidence.tsv --scale enfsi",
]
ALTERNATIVES = [("merge", "prior"), ("merge", "prior_odds"), ("merge", "scale")]


def _by_case(evidence: Evidence, log10_prior_odds: float | None, scale: str | None) -> Columns:
    totals = evidence.totals()
    table: dict[str, Column] = {"case": evidence.cases, "items": evidence.sizes()}
    table |= lr_columns(totals)
    if (truths := evidence.truths()) is not None:
        table["truth"] = truth_column(truths)
    if log10_prior_odds is not None:
        table["prior"] = np.broadcast_to(probability(np.array([log10_prior_odds])), totals.shape)
        table["posterior"] = probability(totals + log10_prior_odds)
        table["log10_posterior_odds"] = totals + log10_prior_odds
    if scale:
        table["verbal"] = verbal(totals, scale)
    if evidence.mismatch is not None:
        table["mismatches"] = evidence.sum_by_case(evidence.mismatch)
    return table


def run(
    source: EvidenceOptions,
    belief: PriorOptions,
    scale: Annotated[
        Literal["enfsi", "swgdam", "jeffreys"] | None,
        option("--scale", None, "Put each LR into words on this scale."),
    ] = None,
    merge: Annotated[
        bool, option("--merge", None, "Write the joined evidence, a row per item; sum nothing.")
    ] = False,
) -> Report:
    """Multiply the LRs of each case.

    Rows join by case, and a row with no case joins every case. The same item twice in a case is
    an error, as it would be counted twice.
    """
    log10_prior_odds = belief.log10_odds()
    if merge and (scale or log10_prior_odds is not None):
        raise InputError("--merge sums nothing, so it takes no --prior, --prior-odds or --scale")
    evidence = source.read()
    table = (
        evidence_columns(part) if merge else _by_case(part, log10_prior_odds, scale)
        for part in evidence.blocks()
    )
    model = {"log10_prior_odds": log10_prior_odds, "scale": scale}
    notes = [f"The words are those of the {scale} scale."] if scale else []
    return Report(table, notes, {key: value for key, value in model.items() if value is not None})
