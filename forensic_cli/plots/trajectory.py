"""Belief after each item."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from forensic_cli.evidence.trajectory import PRIOR, Steps, Trajectories, steps
from forensic_cli.plots.canvas import ACCENT, HD, HP, NEUTRAL, new_figure, short

COLOURS = (HP, HD, ACCENT, "#CC79A7", "#E69F00", "#56B4E9", "#000000", NEUTRAL)
MOST_LINES, MOST_PANELS, MOST_NAMES, MOST_POINTS = 100, 4, 40, 2000


def _cases(paths: Trajectories, count: int) -> list[Steps]:
    """The steps of each of the first cases. A very long one is thinned, but keeps its end."""
    cases = []
    for case in range(count):
        one = replace(paths, bounds=paths.bounds[case : case + 2])
        last = int(one.bounds[1] - one.bounds[0])
        stride = 1 + last // MOST_POINTS
        pieces = [
            [field[..., (piece.step % stride == 0) | (piece.step == last)] for field in piece]
            for piece in steps(one)
        ]
        cases.append(Steps(*(np.concatenate(each, -1) for each in zip(*pieces, strict=True))))
    return cases


def _name_steps(axes: Axes, labels: Sequence[str], cases: Sequence[Steps]) -> None:
    """Name the items where all the cases have the same few."""
    orders = {tuple(case.item.tolist()) for case in cases}
    if len(orders) == 1 and len(items := orders.pop()) <= MOST_NAMES:
        names = ["prior" if item == PRIOR else short(labels[item]) for item in items]
        axes.set_xticks(cases[0].step, names, rotation=45, ha="right", rotation_mode="anchor")
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set_xlabel("Items taken into account")


def _marker(case: Steps) -> str:
    return "o" if len(case.step) <= MOST_NAMES else ""


def _draw_two(figure: Figure, paths: Trajectories, cases: Sequence[Steps]) -> None:
    belief, weight = figure.subplots(2, sharex=True)
    weight.axhline(0, color=NEUTRAL, linewidth=0.6)
    are_few, lines = len(cases) <= len(COLOURS), []
    for index, case in enumerate(cases):
        colour, alpha = (COLOURS[index], 1.0) if are_few else (HP, 0.25)
        marker, total = _marker(case) if are_few else "", case.cum_log10_lr[0]
        for axes, values in ((weight, total), (belief, case.posterior[0])):
            (line,) = axes.plot(case.step, values, color=colour, alpha=alpha, marker=marker, ms=4)
        lines.append(line)
        if np.isinf(total[-1]):
            # An infinite weight has no place on the axis, so it is marked at the edge.
            step, is_up = float(case.step[np.isinf(total).argmax()]), bool(total[-1] > 0)
            edge = weight.get_xaxis_transform()
            shape = "^" if is_up else "v"
            weight.plot(step, float(is_up), shape, color=colour, transform=edge, clip_on=False)
            if are_few:
                text, height = ("Hd excluded", 0.9) if is_up else ("Hp excluded", 0.06)
                weight.text(step, height, text, color=colour, transform=edge, ha="center")
    belief.set(ylabel="Probability of Hp", ylim=(-0.04, 1.04))
    weight.set_ylabel("Weight so far (log10 LR)")
    _name_steps(weight, paths.items.labels, cases)
    if are_few and len(cases) > 1:
        names = [short(name) for name in paths.cases[: len(cases)]]
        figure.legend(lines, names, loc="outside right center", title="Case")


def _draw_several(figure: Figure, paths: Trajectories, cases: Sequence[Steps]) -> None:
    """Of many hypotheses, those that reach the highest probabilities are drawn."""
    names = paths.hypotheses or []
    peak = np.hstack([case.posterior for case in cases]).max(axis=1)
    drawn = np.sort(np.argsort(-peak, kind="stable")[: len(COLOURS)]).tolist()
    panels = figure.subplots(len(cases), squeeze=False)[:, 0]
    for axes, name, case in zip(panels, paths.cases, cases, strict=False):
        for row, colour in zip(drawn, COLOURS, strict=False):
            axes.plot(case.step, case.posterior[row], color=colour, marker=_marker(case), ms=4)
        axes.set(ylabel="Probability", ylim=(-0.04, 1.04))
        if len(paths.cases) > 1:
            axes.set_title(f"Case {short(name)}", loc="left", fontsize="medium")
        _name_steps(axes, paths.items.labels, [case])
    title = "Hypothesis" if len(drawn) == len(names) else f"{len(drawn)} of {len(names)} hypotheses"
    legend = [short(names[row]) for row in drawn]
    figure.legend(panels[0].lines, legend, loc="outside right center", title=title)


def trajectory_figure(paths: Trajectories) -> Figure:
    """A line for each case; with several hypotheses, a panel for each case and a line for each."""
    are_several = paths.hypotheses is not None and len(paths.cases) > 0
    cases = _cases(paths, min(len(paths.cases), MOST_PANELS if are_several else MOST_LINES))
    figure = new_figure(7.5, 1.5 + 2.4 * len(cases) if are_several else 6.0)
    (_draw_several if are_several else _draw_two)(figure, paths, cases)
    some = f" (the first {len(cases)} of {len(paths.cases):,} cases)"
    figure.suptitle(f"Belief after each item{some if len(cases) < len(paths.cases) else ''}")
    return figure
