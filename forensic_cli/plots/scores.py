"""A calibration at a glance: the training scores above, and what is made of a score below."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from forensic_cli.arrays import Floats
from forensic_cli.plots.canvas import ACCENT, HD, HP, NEUTRAL, new_figure
from forensic_cli.scores.calibration import Calibration
from forensic_cli.scores.locfdr import TwoGroups

_CURVE_POINTS = 800
_MOST_MARKED = 200


def _mark(axes: Axes, x: Floats, y: Floats) -> None:
    if 0 < len(x) <= _MOST_MARKED:
        axes.plot(x, y, "o", color="black", markersize=4, label="Questioned")


def _draw_scores(upper: Axes, lower: Axes, calibration: Calibration, questioned: Floats) -> None:
    ends = calibration.lowest, calibration.highest
    for counts, colour, truth in zip(calibration.histogram, (HP, HD), ("hp", "hd"), strict=True):
        label = f"{truth} ({counts.sum():,.0f})"
        edges = np.linspace(*ends, len(counts) + 1)
        upper.stairs(counts / counts.sum(), edges, fill=True, alpha=0.55, color=colour, label=label)
    upper.set(ylabel="Share of training scores")

    scores = np.linspace(*ends, _CURVE_POINTS)
    raw = calibration.raw(scores)
    if calibration.settings.bound != "none":
        low, high = calibration.log10_lr_min, calibration.log10_lr_max
        lower.plot(scores, raw, color=NEUTRAL, linewidth=1, linestyle="--", label="Before limits")
        label = f"Limits {low:g} and {high:g}"
        lower.hlines([low, high], *ends, color=NEUTRAL, linewidth=1, linestyle=":", label=label)
        margin = 0.3 * (high - low) or 1.0
        lower.set_ylim(low - margin, high + margin)
    lower.plot(scores, calibration.limited(raw), color=ACCENT, linewidth=2, label="Reported")
    for infinity, colour, label in ((-np.inf, HD, "LR 0"), (np.inf, HP, "LR infinite")):
        if (reached := calibration.limited(raw) == infinity).any():
            height = lower.get_xaxis_transform()
            lower.fill_between(
                scores, 0, 1, reached, transform=height, color=colour, alpha=0.2, lw=0, label=label
            )
    lower.axhline(0, color=NEUTRAL, linewidth=0.5)
    _mark(lower, np.clip(questioned, *ends), calibration.log10_lr(questioned))
    lower.set(xlabel="Distance" if calibration.settings.distance else "Score", ylabel="log10 LR")


def _draw_two_groups(upper: Axes, lower: Axes, fit: TwoGroups, questioned_z: Floats) -> None:
    x = fit.midpoints
    upper.bar(x, fit.counts, width=x[1] - x[0], color="#cccccc", label="z-values")
    upper.plot(x, fit.fitted, color=HP, label="Mixture f")
    upper.plot(x, fit.null, color=HD, linestyle="--", label="Null g")
    upper.set(ylabel="Count", ylim=(0, None))

    band = fit.band(x)
    low, high = 1 - band["pep_high"], 1 - band["pep_low"]
    lower.fill_between(x, low, high, color=ACCENT, alpha=0.25, lw=0, label="±2 standard errors")
    lower.plot(x, 1 - band["pep"], color=ACCENT, linewidth=2, label="1 − pep")
    _mark(lower, questioned_z, 1 - fit.band(questioned_z)["pep"])
    lower.set(xlabel="z", ylabel="Believability", ylim=(-0.03, 1.03))


def calibration_figure(calibration: Calibration, questioned: Floats) -> Figure:
    """The `questioned` scores are marked on the curve, if they are few."""
    figure = new_figure(height=6.0)
    upper, lower = figure.subplots(2, sharex=True)
    questioned = questioned[: _MOST_MARKED + 1]
    if isinstance(calibration.curve, TwoGroups):
        _draw_two_groups(upper, lower, calibration.curve, calibration.results(questioned)["z"])
    else:
        _draw_scores(upper, lower, calibration, questioned)
    upper.set_title(f"Score calibration: {calibration.settings.method}")
    upper.legend()
    lower.legend(loc="upper center", bbox_to_anchor=(0.5, -0.22), ncols=4, fontsize="small")
    return figure
