"""Which type of glass? Fit a model to known items, and assess questioned ones.

model, left_out = fit(measurements, types, Settings())
assessment = model.assess(questioned)
posterior = assessment.posterior(model.database.shares)

Nothing here warns. The caller passes on `cautions`, once for all folds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from forensic_cli.arrays import Bools, Coded, Floats, Ints
from forensic_cli.errors import InputError, listing
from forensic_cli.glass import partitions
from forensic_cli.glass.assessment import LEAST_TYPICALITY, Assessment
from forensic_cli.glass.database import Database, check_types
from forensic_cli.glass.measurements import Measurements, Scale, Transform, measurement_covariances
from forensic_cli.glass.mixture import Mixture
from forensic_cli.glass.neighbours import log_resemblance
from forensic_cli.glass.partitions import Partition
from forensic_cli.glass.pooling import Pool, fit_pool, log_probability_of_own_type
from forensic_cli.glass.sampler import (
    Advance,
    joint_log_likelihood,
    part_of,
    sample_labels,
    unwatched,
)
from forensic_cli.glass.settings import Settings
from forensic_cli.logs import log_mean

MOST_MC_ERROR = 0.05


@dataclass(frozen=True)
class TypeModel:
    """`varying` marks the elements of `scale` that are used, and `seen` those that any training
    item has. There is a mixture on each of one or two transforms, and f_t is the geometric mean of
    theirs. `best_fits` is each training item's leave-one-out max ln f_t, sorted.
    """

    scale: Scale
    settings: Settings
    varying: Bools
    seen: Bools
    mixtures: Mapping[Transform, Mixture]
    partition: Partition | None
    pool: Pool
    best_fits: Floats
    rhat: float | None = None
    mc_error: float | None = None

    @property
    def database(self) -> Database:
        return self.mixtures[self.scale.transform].database

    def assess(
        self, data: Measurements, joint: bool = False, advance: Advance = unwatched
    ) -> Assessment:
        if joint and self.partition is not None:
            raise InputError(f"--joint needs the method integrated, not {self.settings.method}")
        present = data.items().present
        cluster = None if self.partition is None else self.partition.cluster_of(present)
        items = {t: data.transformed(t).items().with_elements(self.varying) for t in self.mixtures}
        log_f = _mean([m.log_likelihood(items[t], cluster) for t, m in self.mixtures.items()])

        # The mixtures alone judge this: percentiles cannot tell far from very far.
        no_better = np.searchsorted(self.best_fits, log_f.max(axis=1), "right")
        typicality = no_better / len(self.best_fits)
        atypical = (typicality < LEAST_TYPICALITY) | present[:, ~self.seen].any(axis=1)

        if joint and data.names:
            runs, part = (
                self.settings.by_transform(self.scale.transform),
                part_of(advance, len(items)),
            )
            log_f = _mean(
                [
                    joint_log_likelihood(mixture.database, runs[t], items[t], part)
                    for t, mixture in self.mixtures.items()
                ]
            )
        y = items[self.scale.transform].mean
        log_k = log_resemblance(self.database, y) if self.pool.neighbour_weight else log_f
        log_likelihood = self.pool.log_likelihood(log_f, log_k)
        return Assessment(data.names, self.database.types, log_likelihood, typicality, atypical)

    def summary(self) -> dict[str, Any]:
        return {
            "scale": str(self.scale),
            "method": self.settings.method,
            "clusters": self.mixtures[self.scale.transform].clusters,
            "power": self.pool.power,
            "neighbour_weight": self.pool.neighbour_weight,
            "constant_elements": list(compress(self.scale.elements, ~self.varying)),
            "mc_error": self.mc_error,
        }


def cautions(summaries: Sequence[Mapping[str, Any]]) -> list[str]:
    """What a user should know, from the `summary` of a model or of each fold's."""
    found = []
    if constant := dict.fromkeys(name for each in summaries for name in each["constant_elements"]):
        found.append(f"an element that never varies in training is left out: {listing(constant)}")
    errors = [each["mc_error"] for each in summaries if each["mc_error"] is not None]
    if errors and np.mean(errors) > MOST_MC_ERROR:
        found.append(
            f"the chains disagree: mc_error is {np.mean(errors):.3f}, above {MOST_MC_ERROR}; "
            "raise --chains"
        )
    return found


def _mean(arrays: Sequence[Floats]) -> Floats:
    mean: Floats = np.mean(arrays, axis=0)
    return mean


def _varying(y: Floats) -> Bools:
    """y is (transforms, items, elements). Means of equal values may differ by rounding."""
    varying: Bools = np.all(np.ptp(y, axis=1) > 1e-12 * np.abs(y).max(axis=1), axis=0)
    if not varying.any():
        raise InputError("no element varies among the training items")
    return varying


def _fixed_partition(
    present: Bools, varying: Bools, scale: Scale, settings: Settings
) -> tuple[Partition, Ints]:
    """The partition, and the cluster of each training item."""
    if settings.method in ("none", "configurations"):
        split = () if settings.method == "none" else settings.split
        partition = partitions.configurations(
            partitions.often_absent(present, varying)
            if split is None
            else partitions.named_columns(split, scale.elements)
        )
        return partition, partition.cluster_of(present)
    if settings.method == "hierarchical":
        cluster = partitions.ward_clusters(present[:, varying], settings.most_clusters)
    else:
        random = np.random.default_rng(settings.seed)
        cluster = partitions.kmeans_clusters(present[:, varying], settings.most_clusters, random)
    return partitions.around_means(present, np.flatnonzero(varying), cluster), cluster


def _mc_error(
    by_chain: Sequence[Floats], log_f: Floats, log_k: Floats, pool: Pool, database: Database
) -> float | None:
    """The standard error over chains of an item's probability for its own type, on average.

    Each mixture in turn is replaced by its single chains, and the variances are added.
    """
    if len(by_chain[0]) < 2:
        return None
    variance = np.zeros(len(log_f))
    for chains in by_chain:
        singly = log_f + (chains - log_mean(chains, axis=0)) / len(by_chain)
        own = [log_probability_of_own_type(pool.log_likelihood(f, log_k), database) for f in singly]
        variance += np.exp(own).var(axis=0, ddof=1) / len(chains)
    return float(np.sqrt(variance).mean())


def fit(
    data: Measurements, types: Coded, settings: Settings, advance: Advance = unwatched
) -> tuple[TypeModel, Assessment]:
    """The model, and its leave-one-out assessment of the training items.

    `types` has each item's type. `advance` is told of progress, in shares of the whole.
    """
    check_types(types)
    runs = settings.by_transform(data.scale.transform)
    scaled = {transform: data.transformed(transform) for transform in runs}
    items = {transform: scaled[transform].items() for transform in runs}
    present = items[data.scale.transform].present
    varying = _varying(np.stack([each.mean for each in items.values()]))

    partition, mixtures, rhats = None, {}, []
    for transform, run in runs.items():
        database = Database(items[transform].with_elements(varying), types.labels, types.codes)
        if settings.method == "integrated":
            labels, rhat = sample_labels(database, run, part_of(advance, len(runs)))
            clusters = settings.most_clusters
            rhats.append(rhat)
        else:
            partition, cluster = _fixed_partition(present, varying, data.scale, settings)
            labels, clusters = cluster[None, None], len(partition.centres)
            advance(1.0)
        covariances = measurement_covariances(scaled[transform], varying)
        mixtures[transform] = Mixture(database, clusters, labels, covariances)

    database, fixed = mixtures[data.scale.transform].database, partition is not None
    by_chain = [
        np.stack([mixture.left_out(chain, fixed) for chain in range(len(mixture.labels))])
        for mixture in mixtures.values()
    ]
    log_f = _mean([log_mean(chains, axis=0) for chains in by_chain])
    weight = 0.0 if fixed else settings.neighbour_weight
    log_k = log_f if weight == 0 else log_resemblance(database)
    pool = fit_pool(log_f, log_k, database, settings.power, weight)
    model = TypeModel(
        scale=data.scale,
        settings=settings,
        varying=varying,
        seen=np.asarray(present.any(axis=0)),
        mixtures=mixtures,
        partition=partition,
        pool=pool,
        best_fits=np.sort(log_f.max(axis=1)),
        rhat=max(rhats, default=None),
        mc_error=_mc_error(by_chain, log_f, log_k, pool, database),
    )
    return model, Assessment(data.names, types.labels, pool.log_likelihood(log_f, log_k))
