"""`forensic combine`."""

from typing import Annotated, Literal

import numpy as np

from forensic_cli.commands.evidence_options import EvidenceOptions
from forensic_cli.commands.options import PriorOptions, option
from forensic_cli.errors import InputError
from forensic_cli.evidence.belief import probability
from forensic_cli.evidence.verbal import verbal
from forensic_cli.io.evidence import evidence_columns, truth_column
from forensic_cli.io.report import Column, Report, lr_columns

COLUMNS = {
    "case": "The comparison.",
    "items": "The number of its items.",
    "lr, log10_lr": "The product of their LRs.",
    "truth": "hp or hd, if the input has it.",
    "prior, posterior, log10_posterior_odds": "Belief in Hp, with --prior or --prior-odds.",
    "verbal": "The grade of support, with --scale.",
    "mismatches": "The sum of the input's mismatch column, if it has one.",
}
EXAMPLES = [
    "forensic combine --lr 5.2,3.8,250 --prior-odds 1:1000",
    "forensic combine examples/evidence.tsv --scale enfsi",
]
ALTERNATIVES = [("merge", "prior"), ("merge", "prior_odds"), ("merge", "scale")]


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
    if merge:
        return Report(evidence_columns(evidence))

    totals = evidence.totals()
    table: dict[str, Column] = {"case": evidence.cases, "items": evidence.sizes()}
    table |= lr_columns(totals)
    if evidence.is_hp is not None:
        table["truth"] = truth_column(evidence.is_hp)
    if log10_prior_odds is not None:
        table["prior"] = probability(np.full_like(totals, log10_prior_odds))
        table["posterior"] = probability(totals + log10_prior_odds)
        table["log10_posterior_odds"] = totals + log10_prior_odds
    if scale:
        table["verbal"] = verbal(totals, scale)
    if evidence.mismatch is not None:
        table["mismatches"] = evidence.sum_by_case(evidence.mismatch)
    return Report(table)
