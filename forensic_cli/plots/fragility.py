"""What each item is worth to its case, and how cutoffs for the largest share are found."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from forensic_cli.arrays import Floats
from forensic_cli.evidence.fragility import Calibration, Criteria, assess, item_weights
from forensic_cli.evidence.table import Evidence
from forensic_cli.plots.canvas import ACCENT, HD, HP, NEUTRAL, new_figure, short

MOST_CASES, MOST_BARS = 4, 25


def _draw_limits(axes: Axes, weights: Floats, total: float, criteria: Criteria) -> None:
    """A bar that passes either line makes the case fragile."""
    support = float(weights[weights > 0].sum())
    if criteria.cutoff is not None and 0 < support < np.inf:
        label = f"cutoff: {criteria.cutoff:.1%} of the support"
        axes.axvline(criteria.cutoff * support, color="black", linestyle="--", label=label)
    margin = 0.0 if criteria.log10_threshold is None else total - criteria.log10_threshold
    if 0 < margin < np.inf:
        axes.axvline(margin, color=ACCENT, linestyle=":", lw=2, label="margin over the threshold")


def _draw_case(axes: Axes, case: Evidence, criteria: Criteria) -> None:
    weights, result = item_weights(case), assess(case, criteria)
    heaviest = np.argsort(-np.abs(weights), kind="stable")[:MOST_BARS]
    rows = heaviest[np.argsort(-weights[heaviest], kind="stable")]
    # An infinite weight is drawn hatched, and longer than any other.
    reach = 1.3 * max(1.0, float(np.abs(weights[np.isfinite(weights)]).max(initial=0)))
    lengths, places = np.clip(weights[rows], -reach, reach), np.arange(len(rows))
    bars = axes.barh(places, lengths, color=[HP if length > 0 else HD for length in lengths])
    for bar, weight in zip(bars, weights[rows], strict=True):
        if np.isinf(weight):
            bar.set(hatch="//", edgecolor="white")
    infinite = ["" if np.isfinite(weight) else f"{weight}" for weight in weights[rows]]
    axes.bar_label(bars, infinite, label_type="center", backgroundcolor="white", fontsize="small")
    axes.set_yticks(places, [short(case.items.label(row)) for row in rows])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.axvline(0, color=NEUTRAL, linewidth=0.6)
    total = float(result.log10_lr[0])
    _draw_limits(axes, weights, total, criteria)
    rest = axes.secondary_yaxis("right")
    rest.set_ticks(places, [f"{weight:z.2f}" for weight in case.without()[rows]])
    rest.set_ylabel("Weight without it")
    some = f"; {len(rows)} of {len(weights):,} items" if len(rows) < len(weights) else ""
    title = f"Case {short(case.cases[0])}: {total:z.2f} bans, {result.flag.label(0)}{some}"
    axes.set_title(title, loc="left", fontsize="medium")
    axes.set_xlabel("Weight lost without the item (bans)")


def leave_one_out_figure(evidence: Evidence, criteria: Criteria) -> Figure:
    """A panel for each case. If they are many, the fragile ones come first."""
    count = len(evidence.cases)
    is_fragile = np.concatenate([assess(part, criteria).is_fragile for part in evidence.blocks()])
    chosen = np.sort(np.argsort(~is_fragile, kind="stable")[:MOST_CASES]).tolist()
    cases = [evidence.part(case, case + 1) for case in chosen]
    heights = [1.2 + 0.22 * max(3, min(MOST_BARS, len(case.log10_lr))) for case in cases]
    figure = new_figure(7.0, 0.8 + sum(heights))
    if cases:
        panels = figure.subplots(len(cases), squeeze=False, height_ratios=heights)[:, 0]
        for axes, case in zip(panels, cases, strict=True):
            _draw_case(axes, case, criteria)
    lines = [line for axes in figure.axes for line in axes.get_legend_handles_labels()[0]]
    if limits := {line.get_label(): line for line in lines}:
        figure.legend(handles=list(limits.values()), loc="outside lower center", ncols=2)
    some = f" ({len(cases)} of {count:,} cases, any fragile ones first)"
    figure.suptitle(f"Leaving out one item{some if len(cases) < count else ''}")
    return figure


def calibration_figure(calibration: Calibration, quantiles: Sequence[float]) -> Figure:
    """The distribution of C_W+, with each cutoff marked."""
    figure = new_figure()
    axes = figure.subplots()
    levels = np.linspace(0, 1, 501)
    axes.plot(np.quantile(calibration.cw_plus, levels), levels, color=HP)
    marks = [
        axes.plot(cutoff, quantile, "o", label=f"{quantile:g}: {cutoff:.3f}")[0]
        for quantile, cutoff in zip(quantiles, calibration.cutoffs, strict=True)
    ]
    axes.legend(handles=marks, title="Quantile: cutoff", loc="lower right")
    axes.set(
        xlabel="Share of the support that the strongest item gives (cw_plus)",
        ylabel="Proportion of cases at or below",
        title=f"{len(calibration.cw_plus):,} cases of {calibration.items:,} items",
    )
    return figure
