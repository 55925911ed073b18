"""Slow twins of the glass models, written straight from the formulas, and data to try them on."""

import numpy as np
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, multivariate_t

from forensic_cli.arrays import Coded
from forensic_cli.glass.measurements import Measurements, Scale


def measurements(items):
    """From a list of items, each a list of fragments, each an array (replicates, elements)."""
    fragments = [np.asarray(fragment, float) for item in items for fragment in item]
    return Measurements(
        Scale([f"e{e}" for e in range(fragments[0].shape[1])], None, "none"),
        [f"i{i}" for i in range(len(items))],
        np.concatenate(fragments),
        np.repeat(np.arange(len(fragments)), [len(fragment) for fragment in fragments]),
        np.repeat(np.arange(len(items)), [len(item) for item in items]),
    )


def uneven_items(random, count, p, zeros=0.0, most=3):
    """Items of 1 to `most` fragments and replicates. An element is absent with chance `zeros`."""
    items = []
    for _ in range(count):
        centre, present = random.normal(5, 1, p), random.random(p) >= zeros
        pieces = random.normal(centre, 0.3, (random.integers(1, most + 1), p))
        sizes = random.integers(1, most + 1, len(pieces))
        items.append(
            [random.normal(z, 0.1, (n, p)) * present for z, n in zip(pieces, sizes, strict=True)]
        )
    return items


def alternating_types(count, types=2):
    return Coded([f"t{t}" for t in range(types)], np.arange(count) % types)


def prior(database):
    y, type_of = database.items.mean, database.type_of
    centres = np.array([y[type_of == t].mean(axis=0) for t in range(len(database.types))])
    variance = ((y - centres[type_of]) ** 2).sum(axis=0) / (len(y) - len(centres))
    return centres, np.maximum(variance, 1e-4 * y.var(axis=0, ddof=1))


def log_student(y, members, centre, variance, widening=0.0):
    n, kappa = len(members), 0.1 + len(members)
    mean = members.mean(axis=0) if n else centre
    scatter = 0.2 * np.diag(variance) + (members - mean).T @ (members - mean)
    scatter += 0.1 * n / kappa * np.outer(mean - centre, mean - centre)
    shape = scatter * (kappa + 1) / (kappa * (n + 3)) + widening
    return multivariate_t.logpdf(y, (0.1 * centre + n * mean) / kappa, shape, n + 3)


def log_f(mixture, y, present, widening=0.0, without=None, cluster=None):
    """ln f_t of one item for every type, as a density of y/s, which the product works in."""
    database, clusters = mixture.database, mixture.clusters
    centres, variance = prior(database)
    kept = np.arange(len(database.items)) != without
    draws = mixture.labels.reshape(-1, len(kept))
    terms = np.full((len(centres), len(draws), clusters), -np.inf)
    for t, draw, c in np.ndindex(terms.shape):
        if cluster not in (None, c):
            continue
        in_cluster, in_type = kept & (draws[draw] == c), kept & (database.type_of == t)
        members = database.items.mean[in_cluster & in_type]
        terms[t, draw, c] = np.log((len(members) + 0.5) / (in_type.sum() + clusters / 2))
        terms[t, draw, c] += log_student(y, members, centres[t], variance, widening)
        if cluster is None:
            q = (database.items.present[in_cluster].sum(axis=0) + 1) / (in_cluster.sum() + 2)
            terms[t, draw, c] += np.log(np.where(present, q, 1 - q)).sum()
    return logsumexp(terms, axis=(1, 2)) - np.log(len(draws)) + np.log(variance).sum() / 2


def source_log10_lr(background, control, recovered, between):
    """Each item is an array of its fragment means."""
    sizes = np.array([len(item) for item in background])
    means = np.array([item.mean(axis=0) for item in background])
    (m, p), total, grand = means.shape, sizes.sum(), np.concatenate(background).mean(axis=0)
    residuals = np.concatenate([item - item.mean(axis=0) for item in background])
    within = residuals.T @ residuals / (total - m)
    squares = (means - grand).T @ np.diag(sizes) @ (means - grand) / (m - 1)
    spread = (squares - within) / ((total - (sizes**2).sum() / total) / (m - 1))

    def log_g(rows):
        y, noise = rows.mean(axis=0), within / len(rows)
        if between == "normal":
            return multivariate_normal.logpdf(y, grand, spread + noise)
        h = (4 / ((2 * p + 1) * m)) ** (1 / (p + 4))
        return logsumexp(multivariate_normal.logpdf(means, y, h**2 * spread + noise)) - np.log(m)

    noise = within / len(control) + within / len(recovered)
    log_phi = multivariate_normal.logpdf(control.mean(axis=0), recovered.mean(axis=0), noise)
    log_pooled = log_g(np.concatenate([control, recovered]))
    return (log_phi + log_pooled - log_g(control) - log_g(recovered)) / np.log(10)
