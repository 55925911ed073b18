"""The blocked Gibbs sampler of the integrated method, with all chains in the same arrays.

An item of type t is in cluster c with probability w_tc. It then has element e with probability
q_ce, and its mean y is normal(θ_tc, V_tc). A sweep draws θ, V, q and w given the items' clusters,
and then every item's cluster given those.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.errors import InputError
from forensic_cli.glass.cells import CLUSTER_PRIOR, draw_normals, posterior_cells
from forensic_cli.glass.database import Database
from forensic_cli.glass.measurements import Items
from forensic_cli.glass.settings import Settings
from forensic_cli.logs import log_sum

Advance = Callable[[float], None]
MAX_NUMBERS = 4 * 10**7
_THINNING = 5
_FARTHEST = 1e5


def unwatched(_: float) -> None:
    """The `Advance` of a run without a progress bar."""


def part_of(advance: Advance, parts: int) -> Advance:
    """The `Advance` of one of some equal parts of a job."""
    return lambda share: advance(share / parts)


def kept_sweeps(iterations: int) -> range:
    """Every fifth sweep of the second half, ending with the last."""
    return range(iterations - 1, iterations // 2 - 1, -_THINNING)[::-1]


def check_size(database: Database, settings: Settings, questioned: int = 0) -> None:
    """Refuse a run in which any one array would take more than about 300 MB."""
    items, p = database.items.mean.shape
    types, cells = len(database.types), settings.chains * settings.most_clusters
    needed = max(
        cells * max(items, types * questioned, 2 * types * (p + 1) ** 2),
        settings.chains * len(kept_sweeps(settings.iterations)) * items,
        types * questioned * (p + 1) ** 2 // 2,
    )
    if needed > MAX_NUMBERS:
        raise InputError(
            f"sampling would hold {needed:,} numbers in one array, past the limit of "
            f"{MAX_NUMBERS:,}: use fewer --chains, --clusters, --iterations or items"
        )


def _statistics(item_moments: Floats, items: Items, rows: Ints | slice) -> Floats:
    """What a cell sums over its items, and what an item's log density is linear in."""
    return np.column_stack([item_moments, items.present[rows]])


def _sum_by_label(statistics: Floats, labels: Ints, choices: Ints) -> Floats:
    """Sum (items, statistics) by `labels` (chains, items), to (chains, choices, statistics)."""
    member = (labels[:, None, :] == choices[:, None]).astype(np.float64)
    flat: Floats = member.reshape(-1, len(statistics)) @ statistics
    return flat.reshape(len(labels), len(choices), -1)


def _draw_parameters(sums: Floats, p: int, random: np.random.Generator) -> Floats:
    """The coefficients that turn an item's statistics into ln w_tc P(u | q_c) φ(y - θ_tc; V_tc).

    They have the shape of `sums`, which is (types, chains, clusters, statistics).
    """
    cells = posterior_cells(sums[..., :-p], p)
    having = sums[..., -p:].sum(axis=0)
    lacking = cells.count.sum(axis=0)[..., None] - having
    # Gamma variables over their sum are Beta or Dirichlet, and keep both q and 1 - q exact.
    yes, no = random.standard_gamma(having + 1), random.standard_gamma(lacking + 1)
    weights = random.standard_gamma(cells.count + CLUSTER_PRIOR)
    normal = draw_normals(cells, random)
    normal[..., -1] += np.log(weights / weights.sum(axis=-1, keepdims=True))
    normal[..., -1] += np.log(no / (yes + no)).sum(axis=-1)
    return np.concatenate([normal, np.broadcast_to(np.log(yes / no), sums[..., -p:].shape)], -1)


def _log_densities(coefficients: Floats, statistics: Floats) -> Floats:
    flat = coefficients.reshape(-1, statistics.shape[1]) @ statistics.T
    return flat.reshape(*coefficients.shape[:-1], -1)


def _draw_labels(log_density: Floats, random: np.random.Generator) -> tuple[Ints, Floats]:
    """Choose along the middle of (chains, choices, items); also give ln of the sum along it."""
    top = log_density.max(axis=1)
    # Shares below e^-700 are never drawn, and arithmetic on them is slow.
    running = np.exp(np.maximum(log_density - top[:, None], -700.0))
    for choice in range(1, running.shape[1]):
        running[:, choice] += running[:, choice - 1]
    total = running[:, -1]
    labels = (running < (total * random.random(total.shape))[:, None]).sum(axis=1)
    return labels, top + np.log(total)


@dataclass(frozen=True)
class _Sweep:
    """`labels` is (chains, items), `log_likelihood` (chains,), and `questioned`, if any items are,
    is ln P(type | parameters) of shape (chains, types, questioned items).
    """

    labels: Ints
    log_likelihood: Floats
    questioned: Floats


def _sweeps(
    database: Database, settings: Settings, advance: Advance, questioned: Items | None = None
) -> Iterator[_Sweep]:
    items, p = database.items.mean.shape
    chains, clusters, types = settings.chains, settings.most_clusters, range(len(database.types))
    random = np.random.default_rng(settings.seed)
    known = [
        _statistics(database.member_moments[t], database.items, database.members[t]) for t in types
    ]
    unknown = [
        _statistics(database.moments_as(t, questioned.mean), questioned, slice(None))
        for t in types
        if questioned
    ]
    choices = np.arange(clusters)
    labels = random.integers(clusters, size=(chains, items))
    # A questioned item's label is type * clusters + cluster. It has none until the first sweep.
    cell_of_unknown = np.full((chains, len(questioned or ())), -1)
    for _ in range(settings.iterations):
        sums = np.stack(
            [_sum_by_label(known[t], labels[:, database.members[t]], choices) for t in types]
        )
        for t, statistics in enumerate(unknown):
            sums[t] += _sum_by_label(statistics, cell_of_unknown, t * clusters + choices)
        coefficients = _draw_parameters(sums, p, random)

        labels, log_likelihood, log_type = np.empty_like(labels), np.zeros(chains), np.empty(0)
        for t, rows in enumerate(database.members):
            labels[:, rows], log_f = _draw_labels(_log_densities(coefficients[t], known[t]), random)
            log_likelihood += log_f.sum(axis=1)
        if unknown:
            log_joint = np.stack([_log_densities(coefficients[t], unknown[t]) for t in types], 1)
            log_joint += np.log(database.shares)[:, None, None]
            by_cell = log_joint.reshape(chains, len(types) * clusters, -1)
            cell_of_unknown, log_total = _draw_labels(by_cell, random)
            log_type = log_sum(log_joint, axis=2) - log_total[:, None]
        advance(1 / settings.iterations)
        yield _Sweep(labels, log_likelihood, log_type)


def split_rhat(trace: Floats) -> float:
    """Gelman and Rubin's R-hat of a trace (sweeps, chains), with each chain cut in two."""
    length = len(trace) // 2
    halves = np.concatenate([trace[:length], trace[-length:]], axis=1)
    within, between = halves.var(axis=0, ddof=1).mean(), halves.mean(axis=0).var(ddof=1)
    return math.sqrt((length - 1) / length + between / within)


def sample_labels(
    database: Database, settings: Settings, advance: Advance = unwatched
) -> tuple[Ints, float]:
    """Draws of the items' clusters, (chains, draws, items), and R-hat of the log-likelihood."""
    check_size(database, settings)
    draws, trace, kept = [], [], kept_sweeps(settings.iterations)
    for number, sweep in enumerate(_sweeps(database, settings, advance)):
        trace.append(sweep.log_likelihood)
        if number in kept:
            draws.append(sweep.labels.astype(np.int16))
    return np.stack(draws, axis=1), split_rhat(np.array(trace[settings.iterations // 2 :]))


def joint_log_likelihood(
    database: Database, settings: Settings, questioned: Items, advance: Advance = unwatched
) -> Floats:
    """Holland's scheme, in which the questioned items join the sampler with their types latent.

    The result, (items, types), is ln of the mean probability of a type over its database share.
    """
    check_size(database, settings, len(questioned))
    reach = np.abs((questioned.mean - database.centres[0]) / database.unit).max(axis=1)
    if reach.max() > _FARTHEST:
        raise InputError(
            f"--joint: item {questioned.names[int(reach.argmax())]} is more than {_FARTHEST:,.0f} "
            "standard deviations from the training items; see whether its units are the same"
        )
    total = np.full((len(database.types), len(questioned)), -np.inf)
    kept = kept_sweeps(settings.iterations)
    for number, sweep in enumerate(_sweeps(database, settings, advance, questioned)):
        if number in kept:
            total = np.logaddexp(total, log_sum(sweep.questioned, axis=0))
    log_f: Floats = total.T - np.log(database.shares * settings.chains * len(kept))
    return log_f
