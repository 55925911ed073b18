"""Exceedance curves with their bounds, on a plain scale for power and a log scale for rare hits."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from forensic_cli.arrays import Floats, log10
from forensic_cli.distribution.product import SMALLEST_TAIL
from forensic_cli.distribution.questions import Answer
from forensic_cli.distribution.variable import Truth
from forensic_cli.plots.canvas import HD, HP, NEUTRAL, new_figure

_COLOURS = {"hp": HP, "hd": HD}


def _draw(
    axes: Axes, x: Floats, curves: Mapping[Truth, Floats], answers: Sequence[Answer], in_logs: bool
) -> None:
    def scaled(chances: Floats) -> Floats:
        return log10(np.maximum(chances, SMALLEST_TAIL / 1e5)) if in_logs else chances

    for truth, curve in curves.items():
        probability, lower, upper = scaled(curve)
        label = f"{truth.title()} true" if len(curves) > 1 else "Probability"
        axes.plot(x, probability, color=_COLOURS[truth], linewidth=1.3, label=label)
        axes.fill_between(x, lower, upper, color=_COLOURS[truth], alpha=0.25, linewidth=0)
    for row in answers:
        if np.isfinite(row.log10_threshold):
            probability, lower, upper = scaled(np.array(row.tail))
            axes.axvline(row.log10_threshold, color=NEUTRAL, linewidth=0.6, linestyle=":")
            axes.vlines(row.log10_threshold, lower, upper, color=_COLOURS[row.truth], linewidth=2)
            axes.plot(
                row.log10_threshold, probability, "o", color=_COLOURS[row.truth], markersize=5
            )
    axes.set(xlabel="log10 threshold", xlim=(x[0], x[-1]))


def exceedance_figure(
    log10_thresholds: Floats, curves: Mapping[Truth, Floats], answers: Sequence[Answer]
) -> Figure:
    """Each curve has the rows estimate, lower and upper. Answers are dots, with their limits."""
    figure = new_figure(11, 4.6)
    plain, logs = figure.subplots(1, 2)
    _draw(plain, log10_thresholds, curves, answers, in_logs=False)
    _draw(logs, log10_thresholds, curves, answers, in_logs=True)
    plain.set(ylabel="Chance of exceeding the threshold", ylim=(-0.02, 1.02))
    plain.legend()
    drawn = np.concatenate([curve[1] for curve in curves.values()])
    least_drawn = drawn[drawn > 0].min(initial=0.1)
    least_asked = min((row.tail.probability for row in answers if row.tail.probability), default=1)
    floor = max(np.log10(least_drawn), min(1.2 * np.log10(least_asked), -8) - 1) - 0.5
    logs.set(ylabel="log10 of that chance", ylim=(max(floor, -300), -0.02 * floor))
    figure.suptitle("Exceedance curves; the shading is their guaranteed bounds")
    return figure
