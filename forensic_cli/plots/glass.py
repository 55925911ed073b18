"""Figures for glass: confusion and reliability, each item's posteriors, and source LRs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from forensic_cli.arrays import Coded, Floats
from forensic_cli.glass.assessment import Assessment
from forensic_cli.glass.performance import Performance
from forensic_cli.plots.canvas import ACCENT, HD, HP, NEUTRAL, new_figure, short

# isort: split
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

_MOST_NAMES = 40
_MOST_COUNTED_TYPES = 12
_MOST_PIXELS = 500
_PALETTE = [HP, "#E69F00", ACCENT, "#CC79A7", "#56B4E9", HD, "#F0E442", NEUTRAL]


def _name_ticks(axis: Axis, names: Sequence[str], **style: Any) -> None:
    """Name every row or column, or evenly spaced ones if there are many."""
    shown = range(0, len(names), -(-len(names) // _MOST_NAMES))
    axis.set_ticks(shown, [short(names[place]) for place in shown], fontsize=8, **style)


def _confusion(axes: Axes, performance: Performance) -> None:
    counts = performance.confusion
    shares = counts / performance.items[:, None]
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    if len(counts) <= _MOST_COUNTED_TYPES:
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, str(count), ha="center", va="center", color=colour, fontsize=9)
    _name_ticks(axes.xaxis, performance.types, rotation=45, ha="right")
    _name_ticks(axes.yaxis, performance.types)
    axes.set(xlabel="Most probable type", ylabel="True type")


def _reliability(axes: Axes, performance: Performance) -> None:
    bins = performance.reliability()
    axes.plot([0, 1], [0, 1], color=NEUTRAL, linestyle=":")
    axes.plot(bins.mean_posterior, bins.share_correct, "o-", color=HP)
    for items, x, y in zip(*bins, strict=True):
        axes.annotate(
            str(items), (x, y), xytext=(-4, 6), textcoords="offset points", ha="right", fontsize=8
        )
    axes.set(xlabel="Highest posterior (with items per bin)", ylabel="Share correct")
    axes.set(xlim=(0, 1.03), ylim=(-0.03, 1.08))


def performance_figure(methods: Mapping[str, Performance]) -> Figure:
    """A confusion matrix and a reliability diagram for each method."""
    figure = new_figure(9, 4.2 * len(methods))
    rows = figure.subplots(len(methods), 2, squeeze=False)
    for (left, right), (method, performance) in zip(rows, methods.items(), strict=True):
        summary = performance.summary()
        _confusion(left, performance)
        _reliability(right, performance)
        left.set_title(f"{method}: accuracy {summary['accuracy']:.2f}", fontsize=11)
        right.set_title(f"Brier {summary['brier']:.3f}, ECE {summary['ece']:.3f}", fontsize=11)
    return figure


def _posteriors(
    axes: Axes, assessment: Assessment, prior: Floats, truth: Coded | None
) -> list[Any]:
    posterior, types = assessment.posterior(prior), len(assessment.types)
    order = np.arange(len(posterior))
    if truth is not None:
        order = np.lexsort((-posterior[order, truth.codes], truth.codes))
    edges = np.arange(len(order) + 1) - 0.5
    ends = np.column_stack([np.zeros(len(order)), posterior[order].cumsum(axis=1)])
    ends = np.vstack([ends, ends[-1]])
    colours = _PALETTE if types <= len(_PALETTE) else colormaps["turbo"](np.linspace(0, 1, types))
    bands = [
        axes.fill_betweenx(edges, ends[:, t], ends[:, t + 1], step="post", color=colours[t], lw=0)
        for t in range(types)
    ]
    if truth is None:
        flags = np.zeros(len(order)) if assessment.atypical is None else assessment.atypical
        marked = zip(assessment.names, flags, strict=True)
        _name_ticks(axes.yaxis, [f"(atypical) {name}" if odd else name for name, odd in marked])
        parting = edges if len(order) <= _MOST_NAMES else edges[:0]
    else:
        counts = np.bincount(truth.codes)
        parting = np.cumsum(counts) - 0.5
        axes.set_yticks(parting - counts / 2, [short(name) for name in truth.labels])
        axes.set_ylabel("Items, by true type")
    axes.hlines(parting, 0, 1, color="white", linewidth=2)
    axes.set(xlim=(0, 1), ylim=(edges[-1], edges[0]), xlabel="Posterior probability")
    return bands


def posterior_figure(
    methods: Mapping[str, tuple[Assessment, Floats]], truth: Coded | None = None
) -> Figure:
    """A bar for each item, divided among the types. A method comes with its prior."""
    first = next(iter(methods.values()))[0]
    height = 1.5 + 0.17 * max(min(len(first.names), _MOST_NAMES), min(len(first.types), 30), 6)
    figure = new_figure(3.5 + 4 * len(methods), height)
    panels = figure.subplots(1, len(methods), squeeze=False)[0]
    for axes, (method, (assessment, prior)) in zip(panels, methods.items(), strict=True):
        bands = _posteriors(axes, assessment, prior, truth)
        axes.set_title(method, fontsize=11)
    labels = [short(name) for name in first.types]
    figure.legend(bands, labels, loc="outside right upper", ncols=-(-len(labels) // 25), fontsize=9)
    return figure


def source_figure(controls: Sequence[str], recovered: Sequence[str], log10_lr: Floats) -> Figure:
    """The LR of every pair. Colours stop at the strongest support, so that it stays visible."""
    figure = new_figure(7.5, 6)
    axes = figure.subplots()
    reach = max(float(log10_lr.max()), 2.0)
    # Where pairs outnumber pixels, a pixel shows its highest LR, so that no match is lost.
    for axis, count in enumerate(log10_lr.shape):
        starts = np.arange(0, count, -(-count // _MOST_PIXELS))
        log10_lr = np.maximum.reduceat(log10_lr, starts, axis=axis)
    image = axes.imshow(
        log10_lr,
        cmap=LinearSegmentedColormap.from_list("support", [HD, "white", HP]),
        vmin=-reach,
        vmax=reach,
        aspect="auto",
        interpolation="nearest",
        extent=(-0.5, len(recovered) - 0.5, len(controls) - 0.5, -0.5),
    )
    extend = "min" if log10_lr.min() < -reach else "neither"
    figure.colorbar(image, label="log10 LR for the same source", extend=extend)
    _name_ticks(axes.xaxis, recovered, rotation=90)
    _name_ticks(axes.yaxis, controls)
    axes.set(xlabel="Recovered", ylabel="Control")
    return figure
