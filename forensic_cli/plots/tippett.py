"""The Tippett plot: how often the LR exceeds each value, under Hp and under Hd."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from forensic_cli.arrays import Floats
from forensic_cli.plots.canvas import HD, HP, NEUTRAL, new_figure

# More steps than a page can show would only swell an SVG or PDF.
_MOST_STEPS = 4000


def draw_tippett(axes: Axes, log10_lr: Floats, p_hp: Floats, p_hd: Floats) -> None:
    """Draw on `axes`. The weights are as in `evidence.pav`: for a sample, `*balanced(is_hp)`.

    LRs of 0 and inf count in the shares, so a curve may start below 1 or end above 0.
    """
    order = np.argsort(log10_lr)
    values = log10_lr[order]
    finite = values[np.isfinite(values)]
    low, high = finite.min(initial=0.0), finite.max(initial=0.0)
    margin = 0.04 * (high - low) or 1.0
    steps = np.unique(finite) if len(finite) <= _MOST_STEPS else np.linspace(low, high, _MOST_STEPS)
    x = np.concatenate([[low - margin], steps, [high + margin]])
    first_above = np.searchsorted(values, x, "right")
    for weight, colour, label in ((p_hp, HP, "Hp true"), (p_hd, HD, "Hd true")):
        tail = np.append(np.cumsum(weight[order][::-1])[::-1], 0.0)
        axes.step(x, tail[first_above] / tail[0], where="post", color=colour, label=label)
    axes.axvline(0, color=NEUTRAL, linewidth=0.8, linestyle=":")
    axes.set(xlabel="log10 LR", ylabel="Share of LRs above this value", ylim=(-0.02, 1.02))
    axes.margins(x=0)
    axes.legend()


def tippett_figure(log10_lr: Floats, p_hp: Floats, p_hd: Floats, title: str) -> Figure:
    figure = new_figure()
    axes = figure.subplots()
    draw_tippett(axes, log10_lr, p_hp, p_hd)
    axes.set_title(title)
    return figure
