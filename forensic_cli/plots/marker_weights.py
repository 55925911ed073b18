"""The weight of each marker in a kinship case."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from forensic_cli.arrays import Bools, Floats
from forensic_cli.genetics.kinship import Kinship
from forensic_cli.plots.canvas import HD, HP, NEUTRAL, new_figure

MOST_CASES, MOST_MARKERS = 4, 60


def _bars(axes: Axes, weights: Floats, mismatch: Bools, reach: float) -> None:
    """An exclusion runs to the edge of the axes."""
    rows = np.arange(len(weights))
    colours = [HP if weight > 0 else HD for weight in weights]
    bars = axes.barh(rows, np.clip(weights, -reach, reach), color=colours)
    for row, bar in enumerate(bars):
        if mismatch[row]:
            bar.set(hatch="////", edgecolor="white", linewidth=0)
        if np.isinf(weights[row]):
            side, excluded = ("left", "Hp") if weights[row] < 0 else ("right", "Hd")
            axes.text(0, row, f"  excludes {excluded}  ", ha=side, va="center", fontsize=8)
    axes.set_xlim(-reach, reach)
    axes.set_ylim(len(rows) - 0.5, -0.5)


def marker_weights(result: Kinship) -> Figure:
    """Bars for the strongest cases side by side, or histograms if the panel is too long to list."""
    totals = result.totals()
    shown = np.sort(np.argsort(-totals, kind="stable")[:MOST_CASES])
    listed = len(result.markers) <= MOST_MARKERS
    figure = new_figure(
        max(6.0, 1.2 + 3.0 * len(shown)), 1.8 + 0.2 * len(result.markers) if listed else 4.0
    )
    panels = figure.subplots(1, max(1, len(shown)), sharey=True, squeeze=False)[0]
    weights = result.lrs.log10_lr[shown]
    reach = 1.1 * np.abs(weights[np.isfinite(weights)]).max(initial=1.0)
    for axes, case, row in zip(panels, shown.tolist(), weights, strict=False):
        if listed:
            _bars(axes, row, result.lrs.mismatch[case], reach)
            axes.set_yticks(range(len(row)), result.markers)
        else:
            axes.hist(np.clip(row, -reach, reach), bins=60, range=(-reach, reach), color=HP)
            panels[0].set_ylabel("markers")
        axes.axvline(0, color=NEUTRAL, linewidth=0.8)
        axes.set_xlabel("log10 LR")
        axes.set_title(f"{result.cases[case]}: total {totals[case]:.2f}", fontsize=10)
    if listed and result.lrs.mismatch[shown].any():
        key = Patch(facecolor=HD, edgecolor="white", hatch="////", label="Hp needs a mutation")
        figure.legend(handles=[key], loc="outside lower right")
    if len(totals) > MOST_CASES:
        figure.suptitle(f"The {MOST_CASES} strongest of {len(totals):,} cases")
    return figure
