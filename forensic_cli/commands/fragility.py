"""`forensic fragility`."""

import math
from typing import Annotated

import numpy as np

from forensic_cli.arrays import Coded
from forensic_cli.commands.evidence_options import EvidenceOptions
from forensic_cli.commands.options import PlotFile, option
from forensic_cli.errors import InputError
from forensic_cli.evidence import fragility
from forensic_cli.evidence.table import Evidence
from forensic_cli.io.cutoffs import calibration_columns, check_panel, parse_share, read_cutoff
from forensic_cli.io.evidence import item_column
from forensic_cli.io.numbers import parse_log10
from forensic_cli.io.report import Column, Columns, Report

COLUMNS = {
    "case, items, log10_lr": "The comparison, its number of items and its weight W in bans.",
    "cw_plus": "The largest positive weight over the sum of the positive weights.",
    "cw": "The largest |weight| over the sum of all.",
    "top_item, top_log10_lr": "The item with the largest positive weight, and that weight.",
    "residual_log10_lr": "The weight of the case without that item.",
    "cutoff": "The cutoff in force.",
    "flag": "no-support, fragile, ok, or unchecked without --cutoff or --threshold.",
    "statement": "A sentence for the case file.",
    "item, log10_lr_without, share": "With --leave-one-out: the rest, and |w| over the sum of all.",
    "removal_cost": "With --leave-one-out on dependent rows: the weight w that share is of.",
    "quantile, cutoff, cases, items": "With --calibrate: quantiles of cw_plus, and their basis.",
}
EXAMPLES = [
    "forensic fragility examples/evidence.tsv --threshold 1000",
    "forensic fragility examples/evidence.tsv --leave-one-out",
    "forensic simulate --freqs examples/synthetic-freqs.tsv --relationship parent-child"
    " --truth hp -n 1000 | forensic fragility --calibrate",
]
ALTERNATIVES = [("calibrate", rival) for rival in ("cutoff", "threshold", "check", "leave_one_out")]
CALIBRATED_QUANTILES = "0.5,0.75,0.9,0.95,0.99"
APPLIED_QUANTILE = "0.9"


def _by_case(evidence: Evidence, criteria: fragility.Criteria) -> Columns:
    result = fragility.assess(evidence, criteria)
    return {
        "case": evidence.cases,
        "items": evidence.sizes(),
        "log10_lr": result.log10_lr,
        "cw_plus": result.cw_plus,
        "cw": fragility.concentration(evidence),
        "top_item": fragility.top_items(evidence, result),
        "top_log10_lr": result.top_log10_lr,
        "residual_log10_lr": result.residual_log10_lr,
        "cutoff": np.full(len(evidence.cases), criteria.cutoff, float),
        "flag": result.flag,
        "statement": fragility.statements(evidence, result),
    }


def _by_item(evidence: Evidence) -> Columns:
    table: dict[str, Column] = {
        "case": Coded(evidence.cases, evidence.case_of_rows()),
        "item": item_column(evidence.items),
        "log10_lr": evidence.log10_lr,
        "log10_lr_without": evidence.without(),
        "share": fragility.shares(evidence),
    }
    if evidence.removal_cost is not None:
        table["removal_cost"] = evidence.removal_cost
    return table


def _calibrate(source: EvidenceOptions, listed: str, plot: str | None) -> Report:
    quantiles = [parse_share(text, "--quantile") for text in listed.split(",")]
    calibration = fragility.calibrate(source.read(), quantiles)
    if plot:
        from forensic_cli.io.figure import save_figure
        from forensic_cli.plots.fragility import calibration_figure

        save_figure(plot, calibration_figure(calibration, quantiles))
    note = "These cutoffs hold only for this panel and this set of typed relatives."
    return Report(calibration_columns(calibration, quantiles), [note])


def run(
    source: EvidenceOptions,
    cutoff: Annotated[
        str | None,
        option("--cutoff", "NUMBER|FILE", "Fragile if cw_plus exceeds it; FILE is a calibration."),
    ] = None,
    threshold: Annotated[
        str | None,
        option("--threshold -t", "LR", "Fragile if the case exceeds LR only with its top item."),
    ] = None,
    check: Annotated[bool, option("--check", None, "Exit 1 if a case is fragile.")] = False,
    leave_one_out: Annotated[
        bool, option("--leave-one-out", None, "Write a row per item, with the weight without it.")
    ] = False,
    calibrate: Annotated[
        bool, option("--calibrate", None, "Write cutoffs from simulated true matches.")
    ] = False,
    quantile: Annotated[
        str | None,
        option(
            "--quantile",
            "Q,Q",
            f"Those that --calibrate writes ({CALIBRATED_QUANTILES}), "
            f"or the one that --cutoff FILE takes ({APPLIED_QUANTILE}).",
        ),
    ] = None,
    plot: PlotFile = None,
) -> Report:
    """Show whether a case rests on one item.

    A typing error in the strongest marker can undo a conclusion. This gives that marker's share
    of the supporting weight, and the weight that is left without it. A cutoff for the share holds
    for one panel and one set of typed relatives: calibrate it on a simulation of the same.
    """
    if calibrate:
        if cutoff is not None or threshold is not None or check or leave_one_out:
            raise InputError(
                "--calibrate takes no --cutoff, --threshold, --check or --leave-one-out"
            )
        return _calibrate(source, CALIBRATED_QUANTILES if quantile is None else quantile, plot)

    if check and cutoff is None and threshold is None:
        raise InputError("--check needs something to check against: --cutoff or --threshold")
    if quantile is not None and "," in quantile:
        raise InputError(f"--quantile {quantile}: only --calibrate takes more than one")
    share = parse_share(APPLIED_QUANTILE if quantile is None else quantile, "--quantile")
    limit = None if cutoff is None else read_cutoff(cutoff, share)
    log10_threshold = None if threshold is None else parse_log10(threshold, "--threshold")
    if log10_threshold == math.inf:
        raise InputError(f"--threshold {threshold}: it must be finite")
    criteria = fragility.Criteria(None if limit is None else limit.value, log10_threshold)
    evidence = source.read()
    if limit is not None:
        check_panel(limit, evidence)
    if plot:
        from forensic_cli.io.figure import save_figure
        from forensic_cli.plots.fragility import leave_one_out_figure

        save_figure(plot, leave_one_out_figure(evidence, criteria))
    failed = check and any(
        fragility.assess(part, criteria).is_fragile.any() for part in evidence.blocks()
    )
    table = (
        _by_item(part) if leave_one_out else _by_case(part, criteria) for part in evidence.blocks()
    )
    model: dict[str, object] = {}
    notes = []
    if limit is not None:
        model["cutoff"] = limit._asdict()
        notes.append(f"A case is fragile if cw_plus exceeds {limit.value:g}, from {limit.source}.")
    if threshold is not None:
        model["threshold"] = threshold
        notes.append(f"A case is fragile if its LR exceeds {threshold} only with its top item.")
    return Report(table, notes, model, int(failed))
