"""The tables that the glass commands write."""

from collections.abc import Iterator

import numpy as np

from forensic_cli.arrays import Bools, Coded, Floats, Ints
from forensic_cli.glass.assessment import Assessment
from forensic_cli.glass.performance import Performance
from forensic_cli.glass.two_level import Samples
from forensic_cli.io.evidence import truth_column
from forensic_cli.io.report import Column, Columns, FromLog10, lr_columns, row_count
from forensic_cli.logs import LN10

_PAIRS_AT_ONCE = 1 << 17


def constant_column(text: str, rows: int) -> Coded:
    return Coded([text], np.zeros(rows, np.int8))


def under_method(method: str, columns: Columns) -> Columns:
    return {"method": constant_column(method, row_count(columns)), **columns}


def _typicality_columns(assessment: Assessment, item: Ints) -> dict[str, Column]:
    if assessment.typicality is None or assessment.atypical is None:
        return dict.fromkeys(("typicality", "atypical"), constant_column("", len(item)))
    return {
        "typicality": assessment.typicality[item],
        "atypical": Coded(["no", "yes"], assessment.atypical[item].astype(np.int8)),
    }


def posterior_columns(assessment: Assessment, prior: Floats) -> dict[str, Column]:
    """A row for each item and type, the most probable first."""
    log_posterior = assessment.log_posterior(prior)
    items, types = log_posterior.shape
    item = np.repeat(np.arange(items), types)
    ranked = np.argsort(-log_posterior, axis=1, kind="stable").ravel()
    return {
        "item": Coded(assessment.names, item),
        "type": Coded(assessment.types, ranked),
        "rank": np.tile(np.arange(1, types + 1), items),
        "prior": np.broadcast_to(prior, log_posterior.shape)[item, ranked],
        "posterior": FromLog10(log_posterior[item, ranked] / LN10),
        **_typicality_columns(assessment, item),
    }


def held_out_columns(assessment: Assessment, prior: Floats, types: Coded, folds: Coded) -> Columns:
    return {
        "fold": Coded(folds.labels, np.repeat(folds.codes, len(types.labels))),
        "true_type": Coded(types.labels, np.repeat(types.codes, len(types.labels))),
        **posterior_columns(assessment, prior),
    }


def type_evidence_columns(
    assessment: Assessment, prior: Floats, hp: Bools, hd: Bools, truth: Ints | None = None
) -> Columns:
    """Evidence for two groups of types. Given the true types, only for the items in a group."""
    item = np.arange(len(assessment.names)) if truth is None else np.flatnonzero((hp | hd)[truth])
    log10_lr = assessment.log10_lr(prior, hp, hd, item)
    return {
        "case": Coded(assessment.names, item),
        "item": constant_column("glass type", len(item)),
        **lr_columns(log10_lr),
        **({} if truth is None else {"truth": truth_column(hp[truth[item]])}),
        **_typicality_columns(assessment, item),
    }


def performance_columns(performance: Performance, report: str) -> Columns:
    """The report `summary`, `types` or `confusion`."""
    types = performance.types
    if report == "summary":
        return {name: [value] for name, value in performance.summary().items()}
    if report == "types":
        return {
            "type": types,
            "items": performance.items,
            "correct": performance.correct,
            "accuracy": performance.accuracy_by_type(),
            "brier": performance.brier_by_type(),
        }
    true, predicted = np.indices(performance.confusion.shape).reshape(2, -1)
    return {
        "type": Coded(types, true),
        "predicted": Coded(types, predicted),
        "items": performance.confusion.ravel(),
    }


def source_evidence(
    control: Samples, recovered: Samples, log10_lr: Floats, score: Floats, with_truth: bool
) -> Iterator[Columns]:
    """A row for each pair, controls outermost. Both arrays are (controls, recovered items)."""
    place = {name: number for number, name in enumerate(recovered.names)}
    namesake = np.array([place.get(name, -1) for name in control.names])
    step = max(1, _PAIRS_AT_ONCE // max(len(recovered.names), 1))
    for start in range(0, max(len(control.names), 1), step):
        rows = slice(start, start + step)
        first, second = np.indices(score[rows].shape).reshape(2, -1)
        yield {
            "case": [f"{a}:{b}" for a in control.names[rows] for b in recovered.names],
            "item": constant_column("glass source", len(first)),
            **lr_columns(log10_lr[rows].ravel()),
            "source_a": Coded(control.names[rows], first),
            "source_b": Coded(recovered.names, second),
            "score": score[rows].ravel(),
            **({"truth": truth_column(namesake[rows][first] == second)} if with_truth else {}),
        }
