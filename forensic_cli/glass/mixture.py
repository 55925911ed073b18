"""The likelihood of an item under each type: f_t = Σ_c w_tc P(u | c) g_tc, averaged over draws.

All five methods share this. A fixed partition is one draw, in which P(u | c) is 1 for the item's
own cluster and 0 for the others. Results are natural logs, up to a constant that all items share.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints, groups
from forensic_cli.glass.cells import CLUSTER_PRIOR, Cells, posterior_cells, predictive
from forensic_cli.glass.database import Database
from forensic_cli.glass.measurements import Items
from forensic_cli.logs import log_sum

_DRAWS_AT_ONCE = 20
_NUMBERS_AT_ONCE = 1 << 17


@dataclass(frozen=True)
class _Draws:
    """Some draws of one chain. `having` is (draws, clusters, elements), and `cells` is by type."""

    labels: Ints
    cells: list[Cells]
    having: Floats
    size: Floats

    def log_presence(self, present: Bools) -> Floats:
        """ln P(u | c), (draws, clusters, items), with q = (items having it + 1)/(items + 2)."""
        lacking = self.size[..., None] - self.having
        none = np.log((lacking + 1) / (self.size[..., None] + 2)).sum(axis=-1, keepdims=True)
        odds = np.log((self.having + 1) / (lacking + 1))
        log_presence: Floats = none + odds @ present.T.astype(np.float64)
        return log_presence

    def log_presence_without(self, present: Bools, cell: tuple[Ints, ...]) -> Floats:
        """The same for items in their own cluster, had they not been in it: (draws, items)."""
        having, size = self.having[cell], self.size[cell][..., None]
        q = np.where(present, having, size - having) / (size + 1)
        log_presence: Floats = np.log(q).sum(axis=-1)
        return log_presence


@dataclass(frozen=True)
class Mixture:
    """`labels` is (chains, draws, items). `covariances` holds Ψ and Σ, on the scale z."""

    database: Database
    clusters: int
    labels: Ints
    covariances: Floats

    def _draws(self, chain: int) -> Iterator[_Draws]:
        database, p = self.database, self.database.items.mean.shape[1]
        for start in range(0, self.labels.shape[1], _DRAWS_AT_ONCE):
            labels = self.labels[chain, start : start + _DRAWS_AT_ONCE]
            member = (labels[:, None, :] == np.arange(self.clusters)[:, None]).astype(np.float64)
            cells = [
                posterior_cells(member[..., rows] @ item_moments, p)
                for rows, item_moments in zip(
                    database.members, database.member_moments, strict=True
                )
            ]
            having = member @ database.items.present.astype(np.float64)
            yield _Draws(labels, cells, having, member.sum(axis=-1))

    def _parts(self, rows: Ints, draws: _Draws) -> list[Ints]:
        return np.array_split(
            rows, min(len(rows), 1 + draws.size.size * len(rows) // _NUMBERS_AT_ONCE)
        )

    def _log_weight(self, in_cell: Floats, in_type: Ints | int) -> Floats:
        """ln w_tc."""
        return np.log(in_cell + CLUSTER_PRIOR) - np.log(in_type + self.clusters * CLUSTER_PRIOR)

    def _log_only(self, cluster: Ints) -> Floats:
        return np.where(np.arange(self.clusters)[:, None] == cluster, 0.0, -np.inf)

    def _widenings(self, items: Items) -> Iterator[tuple[Ints, Floats]]:
        """Items measured alike, and their max(a - ā, 0)Ψ + max(b - b̄, 0)Σ in units of s."""
        excess = np.maximum(items.design - self.database.items.design.mean(axis=0), 0.0)
        covariances = self.covariances / np.outer(self.database.unit, self.database.unit)
        for rows in groups(excess):
            yield rows, np.tensordot(excess[rows[0]], covariances, 1)

    def log_likelihood(self, items: Items, cluster: Ints | None = None) -> Floats:
        """ln f_t, (items, types). `cluster` is each item's, under a fixed partition."""
        database, (chains, per_chain, _) = self.database, self.labels.shape
        total: Floats = np.full((len(items), len(database.types)), -np.inf)
        widenings = list(self._widenings(items))
        for draws in (draws for chain in range(chains) for draws in self._draws(chain)):
            for alike, widening in widenings:
                densities = [predictive(cells, widening) for cells in draws.cells]
                for rows in self._parts(alike, draws):
                    log_presence = (
                        draws.log_presence(items.present[rows])
                        if cluster is None
                        else self._log_only(cluster[rows])
                    )
                    for t, g in enumerate(densities):
                        log_g = g.log_density(g.distances(database.moments_as(t, items.mean[rows])))
                        log_w = self._log_weight(g.cells.count[..., None], database.counts[t])
                        log_f = log_sum(log_w + log_presence + log_g, axis=(0, 1))
                        total[rows, t] = np.logaddexp(total[rows, t], log_f)
        return total - math.log(chains * per_chain)

    def left_out(self, chain: int, fixed: bool) -> Floats:
        """ln f_t of each training item, (items, types), with the item taken out of every draw."""
        database, items = self.database, self.database.items
        total: Floats = np.full((len(items), len(database.types)), -np.inf)
        for draws in self._draws(chain):
            densities = [predictive(cells) for cells in draws.cells]
            for own_type, members in enumerate(database.members):
                for rows in self._parts(members, draws):
                    cell = (np.arange(len(draws.labels))[:, None], draws.labels[:, rows])
                    own = (*cell, np.arange(len(rows)))
                    if fixed:
                        log_presence = self._log_only(draws.labels[0, rows])
                    else:
                        log_presence = draws.log_presence(items.present[rows])
                        log_presence[own] = draws.log_presence_without(items.present[rows], cell)
                    for t, g in enumerate(densities):
                        distances = g.distances(database.moments_as(t, items.mean[rows]))
                        others = database.counts[t] - (t == own_type)
                        log_wg = self._log_weight(g.cells.count[..., None], others)
                        log_wg = log_wg + g.log_density(distances)
                        if t == own_type:
                            log_wg[own] = self._log_weight(g.cells.count[cell] - 1, others)
                            log_wg[own] += g.log_density_without(distances[own], cell)
                        log_f = log_sum(log_wg + log_presence, axis=(0, 1))
                        total[rows, t] = np.logaddexp(total[rows, t], log_f)
        return total - math.log(self.labels.shape[1])
