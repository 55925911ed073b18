"""The type model's arithmetic, against slow twins and against data of known origin."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import pdist
from scipy.special import betaln, gammaln, logsumexp, softmax
from scipy.stats import multivariate_normal, percentileofscore

from forensic_cli.arrays import Coded
from forensic_cli.glass import partitions
from forensic_cli.glass.cells import posterior_cells
from forensic_cli.glass.cross_validation import cross_validate
from forensic_cli.glass.database import Database
from forensic_cli.glass.measurements import measurement_covariances
from forensic_cli.glass.mixture import Mixture
from forensic_cli.glass.neighbours import log_resemblance
from forensic_cli.glass.performance import Performance
from forensic_cli.glass.pooling import best_power, fit_pool, log_probability_of_own_type
from forensic_cli.glass.sampler import joint_log_likelihood, kept_sweeps, sample_labels, split_rhat
from forensic_cli.glass.settings import Settings
from forensic_cli.glass.type_model import fit
from tests.glass import plain

SEEDS = st.integers(0, 10**6)


def random_database(random, count=9, p=2, types=2):
    data = plain.measurements(plain.uneven_items(random, count, p, zeros=0.3))
    return data, Database(data.items(), *plain.alternating_types(count, types))


def random_mixture(random, p, fixed):
    data, database = random_database(random, p=p)
    labels = random.integers(3, size=(1, 1, 9) if fixed else (2, 2, 9))
    return Mixture(database, 3, labels, measurement_covariances(data, np.ones(p, bool)))


@settings(max_examples=12)
@given(SEEDS, st.integers(1, 4), st.booleans())
def test_likelihood_is_the_widened_student_mixture(seed, p, fixed):
    random = np.random.default_rng(seed)
    mixture = random_mixture(random, p, fixed)
    asked = plain.uneven_items(random, 4, p, zeros=0.3)
    items, cluster = plain.measurements(asked).items(), random.integers(3, size=4)
    found = mixture.log_likelihood(items, cluster if fixed else None)
    for i, item in enumerate(asked):
        sizes = np.array([len(fragment) for fragment in item])
        design = np.array([(sizes**2).sum() / sizes.sum() ** 2, 1 / sizes.sum()])
        a, b = np.maximum(design - mixture.database.items.design.mean(axis=0), 0)
        widening = a * mixture.covariances[0] + b * mixture.covariances[1]
        y = np.concatenate(item).mean(axis=0)
        expected = plain.log_f(mixture, y, y != 0, widening, cluster=cluster[i] if fixed else None)
        assert found[i] == pytest.approx(expected, abs=1e-11)


@settings(max_examples=12)
@given(SEEDS, st.integers(1, 4), st.booleans())
def test_leaving_out_is_refitting_without_the_item(seed, p, fixed):
    mixture = random_mixture(np.random.default_rng(seed), p, fixed)
    items, first_chain = mixture.database.items, replace(mixture, labels=mixture.labels[:1])
    for i, found in enumerate(mixture.left_out(0, fixed)):
        cluster = mixture.labels[0, 0, i] if fixed else None
        expected = plain.log_f(first_chain, items.mean[i], items.present[i], 0.0, i, cluster)
        assert found == pytest.approx(expected, abs=1e-11)


def test_work_in_blocks_changes_nothing(monkeypatch):
    mixture = random_mixture(np.random.default_rng(1), 3, False)
    database = mixture.database

    def results():
        new, known = mixture.log_likelihood(database.items), mixture.left_out(1, False)
        return np.stack([new, known, log_resemblance(database)])

    whole = results()
    for limit in ("mixture._DRAWS", "mixture._NUMBERS", "neighbours._PAIRS"):
        monkeypatch.setattr(f"forensic_cli.glass.{limit}_AT_ONCE", 1)
    assert results() == pytest.approx(whole, abs=1e-12)


def log_joint(prior, y, present, type_of, labels, clusters):
    """ln P(labels, data | types), with every parameter integrated out."""
    centres, variance = prior
    total = 0.0
    for c in range(clusters):
        having = present[labels == c].sum(axis=0)
        total += betaln(having + 1, (labels == c).sum() - having + 1).sum()
    for t, centre in enumerate(centres):
        total -= gammaln((type_of == t).sum() + clusters / 2)
        for c in range(clusters):
            cell = y[(type_of == t) & (labels == c)]
            total += gammaln(len(cell) + 0.5)
            total += sum(
                plain.log_student(v, cell[:i], centre, variance) for i, v in enumerate(cell)
            )
    return total


def test_sampler_draws_from_the_exact_posterior():
    _, database = random_database(np.random.default_rng(5), count=6)
    items, prior = database.items, plain.prior(database)
    every = np.array(list(product(range(2), repeat=6)))
    exact = softmax(
        [log_joint(prior, items.mean, items.present, database.type_of, c, 2) for c in every]
    )
    labels, _ = sample_labels(database, Settings(clusters=2, chains=200, iterations=400))
    for i, j in combinations(range(6), 2):
        together = (labels[..., i] == labels[..., j]).mean()
        assert together == pytest.approx(exact @ (every[:, i] == every[:, j]), abs=0.04)


def test_joint_sampling_of_one_item_gives_its_exact_posterior():
    random = np.random.default_rng(8)
    _, database = random_database(random, count=5)
    asked = plain.measurements([[[np.array([0.25, 0.75]) @ database.centres]]]).items()
    y = np.vstack([database.items.mean, asked.mean])
    present, prior = np.vstack([database.items.present, asked.present]), plain.prior(database)
    every = np.array(list(product(range(2), repeat=6)))
    exact = [
        logsumexp(
            [log_joint(prior, y, present, np.append(database.type_of, t), c, 2) for c in every]
        )
        for t in range(2)
    ]
    run = Settings(clusters=2, chains=200, iterations=400)
    found = np.exp(joint_log_likelihood(database, run, asked)[0]) * database.shares
    assert 0.1 < found[0] < 0.9
    assert found == pytest.approx(softmax(exact + np.log(database.shares)), abs=0.03)


def test_every_fifth_sweep_of_the_second_half_is_kept():
    assert list(kept_sweeps(200)) == list(range(104, 200, 5))
    assert list(kept_sweeps(10)) == [9]


def test_rhat_sees_a_drift_that_all_chains_share():
    noise = np.random.default_rng(1).normal(size=(2000, 4))
    assert split_rhat(noise) == pytest.approx(1, abs=0.01)
    drifted = noise + np.repeat([0, 3], 1000)[:, None]
    assert split_rhat(drifted) == pytest.approx(np.sqrt(1 + 2.25 * 8 / 7), abs=0.05)


@settings(max_examples=10)
@given(SEEDS)
def test_resemblance_is_the_mean_cauchy_kernel_on_percentiles(seed):
    random = np.random.default_rng(seed)
    _, database = random_database(random)
    known, asked = database.items.mean, np.array([[0, 5.0], [99, 4.0]])

    def ranks(y):
        return np.array([percentileofscore(known[:, e], y[e], "mean") / 100 for e in range(2)])

    def expected(y, without=None):
        kernels = np.array([np.prod(1 / (1 + (8 * (ranks(y) - ranks(k))) ** 2)) for k in known])
        kept = np.arange(len(known)) != without
        return [np.log(kernels[kept & (database.type_of == t)].mean()) for t in range(2)]

    assert log_resemblance(database, asked) == pytest.approx(np.array([*map(expected, asked)]))
    assert log_resemblance(database)[3] == pytest.approx(expected(known[3], 3))


@settings(max_examples=20)
@given(SEEDS, st.sampled_from([0.3, 3, 300]))
def test_power_maximises_the_log_probability(seed, confidence):
    random = np.random.default_rng(seed)
    _, database = random_database(random, count=40, types=3)
    log_f = confidence * (np.eye(3)[database.type_of] + random.normal(size=(40, 3)))
    best = minimize_scalar(
        lambda power: -log_probability_of_own_type(power * log_f, database).sum(),
        bounds=(0.05, 1),
        options={"xatol": 1e-9},
    )
    assert best_power(log_f, database) == pytest.approx(best.x, abs=1e-6)


def test_pool_leans_on_whichever_part_knows_the_types():
    random = np.random.default_rng(1)
    _, database = random_database(random, count=400)
    informed = 2 * (np.eye(2)[database.type_of] + random.normal(size=(400, 2)))
    noise = 5 * random.normal(size=(400, 2))
    assert fit_pool(informed, noise, database, None, None).neighbour_weight <= 0.05
    assert fit_pool(noise, informed, database, None, None).neighbour_weight >= 0.95
    assert fit_pool(noise, informed, database, 0.3, 0.25).power == 0.3


@pytest.mark.parametrize("seed", range(5))
def test_ward_on_counted_patterns_is_ward_on_all_items(seed):
    random = np.random.default_rng(seed)
    present = np.repeat(random.random((12, 60)) < 0.5, random.integers(1, 20, 12), axis=0)
    expected = cut_tree(linkage(np.sqrt(pdist(present, "jaccard")), "ward"), 4).ravel()
    found = partitions.ward_clusters(present, 4)
    assert ((found[:, None] == found) == (expected[:, None] == expected)).all()


def test_kmeans_finds_planted_groups_and_few_patterns_give_few_clusters():
    random = np.random.default_rng(1)
    group = np.arange(90) % 3
    present = np.repeat(np.eye(3, dtype=bool), 6, axis=1)[group]
    found = partitions.kmeans_clusters(present ^ (random.random(present.shape) < 0.05), 3, random)
    assert ((found[:, None] == found) == (group[:, None] == group)).all()
    assert set(partitions.kmeans_clusters(present, 5, random)) == {0, 1, 2}
    assert set(partitions.ward_clusters(present, 5)) == {0, 1, 2}


def test_default_split_is_the_four_most_absent_of_those_a_tenth_lack():
    def split(absent):
        present = np.arange(100)[:, None] >= np.array(absent)
        return partitions.often_absent(present, np.array(absent) < 100).tolist()

    assert split([9, 10, 0, 100]) == [1]
    assert split([20, 50, 15, 40, 30]) == [0, 1, 3, 4]


# Two types, each of two clusters, from which items are simulated as the model supposes.
THETA = np.array([[[10, 10], [14, 14.0]], [[11, 9.5], [14, 12.5]]])
WEIGHTS = np.array([[0.7, 0.3], [0.4, 0.6]])
OMEGA = np.array([[0.3, 0.1], [0.1, 0.3]])
PSI, SIGMA = np.array([[0.2, -0.05], [-0.05, 0.1]]), np.array([[0.1, 0.02], [0.02, 0.2]])


def simulate(random, count, fragments, replicates):
    types = plain.alternating_types(count)
    cluster = (random.random(count) < WEIGHTS[types.codes, 1]).astype(int)
    z = THETA[types.codes, cluster][:, None, None]
    z = z + random.multivariate_normal([0, 0], OMEGA, (count, 1, 1))
    z = z + random.multivariate_normal([0, 0], PSI, (count, fragments, 1))
    z = z + random.multivariate_normal([0, 0], SIGMA, (count, fragments, replicates))
    return plain.measurements(z), types


@pytest.fixture(scope="module")
def fitted():
    data, types = simulate(np.random.default_rng(1), 1500, 4, 3)
    return fit(data, types, Settings(clusters=2, chains=4, iterations=100))[0]


def test_known_parameters_are_recovered(fitted):
    mixture, database = fitted.mixtures["none"], fitted.database
    assert mixture.covariances == pytest.approx(np.stack([PSI, SIGMA]), abs=0.015)
    for t, rows in enumerate(database.members):
        member = mixture.labels[0, -1, rows] == np.arange(2)[:, None]
        cells = posterior_cells(member @ database.member_moments[t], 2)
        theta = database.centres[t] + database.unit * cells.centre[..., 0]
        order = theta[:, 0].argsort()
        assert theta[order] == pytest.approx(THETA[t], abs=0.12)
        assert cells.count[order] / len(rows) == pytest.approx(WEIGHTS[t], abs=0.05)
        for scatter, count in zip(cells.scatter, cells.count, strict=True):
            covariance = scatter * np.outer(database.unit, database.unit) / (count + 1)
            assert covariance == pytest.approx(OMEGA + PSI / 4 + SIGMA / 12, abs=0.08)


@pytest.mark.parametrize(("fragments", "replicates"), [(4, 3), (1, 1)])
def test_posteriors_are_calibrated_and_near_the_true_ones(fitted, fragments, replicates):
    data, types = simulate(np.random.default_rng(2), 4000, fragments, replicates)
    assessment = fitted.assess(data)
    log_posterior = assessment.log_posterior(np.array([0.5, 0.5]))
    assert Performance(types.labels, log_posterior, types.codes).summary()["ece"] < 0.025
    assert assessment.atypical.mean() < 0.025

    covariance, y = OMEGA + PSI / fragments + SIGMA / fragments / replicates, data.items().mean
    densities = np.array([[multivariate_normal.pdf(y, c, covariance) for c in t] for t in THETA])
    true = np.einsum("tc,tci->it", WEIGHTS, densities)
    assert np.abs(np.exp(log_posterior) - true / true.sum(axis=1, keepdims=True)).mean() < 0.025


@pytest.mark.parametrize("joint", [False, True])
def test_held_out_types_do_not_leak(joint):
    data, types = simulate(np.random.default_rng(3), 40, 2, 2)
    folds = Coded(["a", "b"], np.arange(40) // 20)
    swapped = Coded(types.labels, np.where(folds.codes == 0, 1 - types.codes, types.codes))
    run = Settings(chains=2, iterations=10)
    first, second = (
        cross_validate(data, each, folds, run, joint).assessment.log_likelihood
        for each in (types, swapped)
    )
    assert (first[:20] == second[:20]).all()
    assert (first[20:] != second[20:]).any()


def test_scores_of_a_worked_example():
    posterior = np.array([[0.7, 0.3], [0.65, 0.35], [0.2, 0.8], [0.95, 0.05]])
    performance = Performance(["a", "b"], np.log(posterior), np.array([0, 1, 1, 1]))
    assert performance.confusion.tolist() == [[1, 0], [2, 1]]
    assert performance.summary() == pytest.approx(
        {
            "items": 4,
            "accuracy": 0.5,
            "balanced_accuracy": 2 / 3,
            "brier": 2 * (0.3**2 + 0.65**2 + 0.2**2 + 0.95**2) / 4,
            "ece": (2 * 0.175 + 0.2 + 0.95) / 4,
            "log_loss": -np.log(0.7 * 0.35 * 0.8 * 0.05) / 4,
        }
    )
