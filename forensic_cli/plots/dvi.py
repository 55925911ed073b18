"""The posterior matrix of a disaster, with the contested groups first."""

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from forensic_cli.arrays import Floats, Ints
from forensic_cli.dvi.pairs import Pairs
from forensic_cli.dvi.posteriors import Posteriors
from forensic_cli.plots.canvas import HD, HP, NEUTRAL, new_figure, short

MOST_SHOWN, MOST_WRITTEN = 80, 24
# A pair ties its body and person into a group from this posterior.
_LINK = 0.02


def contested_groups(pair: Floats) -> list[tuple[Ints, Ints, bool]]:
    """Each group's bodies and people, and whether it is contested.

    Groups with the strongest rivals come first, then single pairs from the weakest up, and last
    the bodies and the people who are in no group.
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    bodies, nodes = len(pair), sum(pair.shape)
    body, person = np.nonzero(pair >= _LINK)
    links = coo_array((np.ones(len(body)), (body, bodies + person)), (nodes, nodes))
    label = connected_components(links, directed=False)[1]
    ranked = []
    for members in np.split(np.argsort(label, kind="stable"), np.cumsum(np.bincount(label))[:-1]):
        rows, columns = members[members < bodies], members[members >= bodies] - bodies
        cells = pair[np.ix_(rows, columns)]
        if cells.size == 0:
            ranked.append(((2, 0.0), rows, columns, False))
            continue
        rows = rows[order := np.lexsort((-cells.max(axis=1), cells.argmax(axis=1)))]
        columns = columns[np.argsort(cells[order].argmax(axis=0), kind="stable")]
        # Bodies that hold more than the whole of one person are fragments, not rivals.
        is_contested = len(columns) > 1 or (len(rows) > 1 and bool(cells.sum() < 1.001))
        doubt = float(np.minimum(cells, 1 - cells).max())
        key = (0, -doubt) if is_contested else (1, float(cells.min()))
        ranked.append((key, rows, columns, is_contested))
    return [group[1:] for group in sorted(ranked, key=lambda group: group[0])]


def _written(posterior: float) -> str:
    return ">.999" if posterior > 0.999 else f"{posterior:.3f}".removeprefix("0")


def posterior_matrix(pairs: Pairs, found: Posteriors) -> Figure:
    """Bodies in rows and people in columns. Of a large event, the first groups are drawn."""
    groups = contested_groups(found.pair)
    nothing = np.zeros(0, np.intp)
    rows, columns = (
        np.concatenate([nothing, *(group[side] for group in groups)])[:MOST_SHOWN].astype(int)
        for side in (0, 1)
    )
    cells = np.full((len(rows) + 1, len(columns) + 1), np.nan)
    cells[:-1, :-1] = found.pair[np.ix_(rows, columns)]
    left, below = [short(pairs.bodies[r]) for r in rows], [short(pairs.people[c]) for c in columns]
    if found.none is not None:
        cells[:-1, -1] = found.none[rows]
    if found.unfound is not None:
        cells[-1, :-1] = found.unfound[columns]
    left += ["not found"] * (found.unfound is not None)
    below += ["none"] * (found.none is not None)
    cells = cells[: max(1, len(left)), : max(1, len(below))]

    is_written = max(cells.shape) <= MOST_WRITTEN
    inches, points = (0.45, 9) if is_written else (0.13, 7)
    figure = new_figure(max(6.0, 3 + inches * len(below)), max(3.5, 2.2 + inches * len(left)))
    axes = figure.subplots()
    colours = LinearSegmentedColormap.from_list("posterior", ["white", HP])
    image = axes.imshow(cells, colours, vmin=0, vmax=1, aspect="auto", interpolation="nearest")
    figure.colorbar(image, label="posterior", shrink=min(1.0, 4 / figure.get_figheight()))
    for row, column in np.argwhere(cells >= 0.001).tolist() if is_written else ():
        colour = "white" if cells[row, column] > 0.65 else "black"
        text = _written(cells[row, column])
        axes.text(column, row, text, ha="center", va="center", fontsize=7, color=colour)
    x = y = -0.5
    for bodies, people, is_contested in groups[: 2 * MOST_SHOWN]:
        width, height = (
            min(len(people), len(columns) - x - 0.5),
            min(len(bodies), len(rows) - y - 0.5),
        )
        if is_contested and min(width, height) > 0:
            axes.add_patch(
                Rectangle((x, y), width, height, fill=False, edgecolor=HD, linewidth=1.5)
            )
        x, y = x + len(people), y + len(bodies)
    axes.axvline(len(columns) - 0.5, color=NEUTRAL, linewidth=0.8)
    axes.axhline(len(rows) - 0.5, color=NEUTRAL, linewidth=0.8)
    axes.set_xticks(range(len(below)), below, rotation=90, fontsize=points)
    axes.set_yticks(range(len(left)), left, fontsize=points)
    axes.set(xlabel="missing person", ylabel="body")
    title = f"Contested groups, framed: {sum(group[2] for group in groups):,}"
    if (len(rows), len(columns)) != found.pair.shape:
        title += (
            f"\nShown: {len(rows)} of {len(pairs.bodies):,} bodies, "
            f"and {len(columns)} of {len(pairs.people):,} people"
        )
    axes.set_title(title, fontsize=10)
    return figure
