"""The decision curve, beside the Tippett plot."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from forensic_cli.arrays import Floats, log10
from forensic_cli.evidence.decision import Loss
from forensic_cli.evidence.rates import Rates, Totals
from forensic_cli.plots.canvas import ACCENT, HD, HP, NEUTRAL, new_figure
from forensic_cli.plots.tippett import draw_tippett

_MOST_STEPS = 4000
# A distribution's far tails would otherwise squeeze everything of interest into a sliver.
_UNSEEN = 1e-5


def _range_of_interest(totals: Totals, marks: Floats) -> tuple[float, float]:
    finite = np.isfinite(totals.log10_lr)
    values, shown = totals.log10_lr[finite], [0.0, *marks]
    for weights in (totals.hp[finite], totals.hd[finite]):
        if weights.any():
            shares = np.cumsum(weights) / weights.sum()
            shown += values[np.searchsorted(shares, [_UNSEEN, 1 - _UNSEEN])].tolist()
    margin = 0.04 * (max(shown) - min(shown)) or 1.0
    return min(shown) - margin, max(shown) + margin


def _draw_decision(axes: Axes, curve: Rates, loss: Loss, marked: Rates) -> None:
    x = curve.log10_threshold
    for values, colour, label in (
        (loss.of(curve), ACCENT, f"Loss (weight {loss.weight:g})"),
        (curve.fnr, HP, "False negative rate"),
        (curve.fpr, HD, "False positive rate"),
    ):
        width = 3.0 if colour == ACCENT else 1.3
        axes.step(x, log10(values), where="post", color=colour, linewidth=width, label=label)
    rates = log10(np.concatenate([marked.fpr, marked.fnr]))
    floor = min(rates[np.isfinite(rates)].min(initial=0) * 1.3, -3) - 1
    axes.set_ylim(max(floor, axes.get_ylim()[0]), np.log10(max(loss.weight, 1)) + 0.2)
    axes.set(xlabel="log10 threshold", ylabel="log10 of the rate or loss", title="Decision curve")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=3, fontsize="small")


def threshold_figure(totals: Totals, loss: Loss, marked: Rates) -> Figure:
    """The thresholds of `marked` are dashed lines in both panels."""
    figure = new_figure(11, 4.6)
    decision, tippett = figure.subplots(1, 2)
    marks = marked.log10_threshold[np.isfinite(marked.log10_threshold)]
    low, high = _range_of_interest(totals, marks)
    _draw_decision(decision, totals.at(np.linspace(low, high, _MOST_STEPS)), loss, marked)
    finite = np.isfinite(totals.log10_lr)
    shown = np.where(
        finite, np.clip(totals.log10_lr, 2 * low - high, 2 * high - low), totals.log10_lr
    )
    draw_tippett(tippett, shown, totals.hp, totals.hd)
    tippett.set_title("Tippett plot")
    for axes in (decision, tippett):
        axes.set_xlim(low, high)
        for mark in marks:
            axes.axvline(mark, color=NEUTRAL, linewidth=1, linestyle="--")
    return figure
