"""The guarantee: the bounds hold the exact value, whatever the table and the threshold."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from scipy.stats import binom

from forensic_cli.distribution import bounds, characteristic
from forensic_cli.distribution.exceedance import Exceedance, Settings
from forensic_cli.distribution.lattice import lattice_over, span, tail_curves
from forensic_cli.distribution.product import Sum, product_under
from forensic_cli.distribution.spectrum import spectrum, window_for
from forensic_cli.distribution.tilting import chernoff_edge, outline, tilt
from forensic_cli.distribution.variable import TRUTHS, from_outcomes
from tests.distribution.tables import (
    SEEDS,
    calibrated_variables,
    random_variables,
    telling_thresholds,
)


@pytest.fixture
def _low_degree(monkeypatch):
    """Ties are given up sooner. The bounds must hold at any degree."""
    for limit in ("MOST_DEGREE", "_STALLED_DEGREE", "_FIRST_DEGREE"):
        monkeypatch.setattr(bounds, limit, 1 << 11)


def holds(tail, exact):
    return tail.lower <= exact.probability <= tail.upper and tail.lower <= tail[0] <= tail.upper


@pytest.mark.usefixtures("_low_degree")
@settings(max_examples=120)
@given(SEEDS)
def test_bounds_hold_on_random_tables_ties_included(seed):
    variables, truth = random_variables(seed, most_items=10, most_values=6), TRUTHS[seed % 2]
    thresholds = telling_thresholds(seed, variables)
    exact = Exceedance(variables, Settings("exact")).above(thresholds, truth)
    bounded = Exceedance(variables, Settings("bounds", 0.01)).above(thresholds, truth)
    assert all(map(holds, bounded, exact))


@given(SEEDS)
def test_the_polynomials_enclose_the_step_at_any_degree_and_tilt(seed):
    """One outcome at a time, so that no error can hide behind another, at the jump too."""
    rng = np.random.default_rng(seed)
    total = Sum.of([(np.array([0.0, 1.0]), np.array([1 - 1e-9, 1e-9]))])
    tilted = tilt(total, rng.choice([0, rng.uniform(0, 8)]))
    window = window_for(total, tilted, -1.0, 0.9, 1e-12)
    found = spectrum(total, tilted, window, int(rng.integers(1, 60)))
    for cut in [*rng.uniform(-1, 0.9, 40), -1e-12, 1e-12]:
        _, lower, upper = found.at(cut)
        assert lower <= (1 if cut < 0 else 1e-9) <= upper


@pytest.mark.parametrize("width", [1e-2, 1e-3])
@pytest.mark.parametrize("truth", TRUTHS)
def test_the_width_is_reached_in_both_far_tails(width, truth):
    variables, thresholds = calibrated_variables(2, 12, 7), [-5, -2, 0, 1, 4]
    exact, bounded = (Exceedance(variables, Settings(m, width)) for m in ("exact", "bounds"))
    for threshold in thresholds:
        for found, true in (
            (bounded.above([threshold], truth)[0], exact.above([threshold], truth)[0]),
            (bounded.at_most(threshold, truth), exact.at_most(threshold, truth)),
        ):
            assert holds(found, true)
            assert found.relative_width() <= width


def test_a_tail_near_one_keeps_its_complement():
    variables = calibrated_variables(2, 12, 7)
    rest = Exceedance(variables).at_most(-6, "hp").probability
    (tail,) = Exceedance(variables, Settings("bounds")).above([-6], "hp")
    assert rest < 1e-6
    assert 1 - tail.probability == pytest.approx(rest, rel=0.01)


def test_a_thousand_snps_reach_the_default_width():
    variables = calibrated_variables(3, 1000, 3)
    product = Exceedance(variables)
    (power, _), (hits, rare) = (product.above([100, 200], truth) for truth in TRUTHS)
    assert product.method == "bounds"
    assert max(tail.relative_width() for tail in (power, hits, rare)) <= 1e-3
    assert 0 < rare.lower < rare.upper <= 1e-200
    (sampled,) = Exceedance(variables, Settings("importance", draws=10_000)).above([200], "hd")
    assert rare.probability == pytest.approx(sampled.probability, rel=0.3)


@pytest.mark.parametrize("successes", [5, 60, 125])
def test_tiny_binomial_tails(successes):
    coin = from_outcomes("a", np.array([0.0, 1.0]), *np.array([[0.995, 0.005]] * 2))
    (tail,) = Exceedance([coin] * 150, Settings("bounds")).above([successes + 0.5], "hd")
    assert tail.lower <= binom.sf(successes, 150, 0.005) <= tail.upper
    assert tail.relative_width() <= 1e-3


def test_items_with_thousands_of_values():
    variables = calibrated_variables(4, 2, 6000) + calibrated_variables(5, 4, 5)
    exact, bounded = (Exceedance(variables, Settings(m)) for m in ("exact", "bounds"))
    for threshold in (-2, 0.5, 3):
        (tail,) = bounded.above([threshold], "hd")
        assert holds(tail, *exact.above([threshold], "hd"))
        assert tail.relative_width() <= 1e-3


@pytest.mark.usefixtures("_low_degree")
@given(SEEDS)
def test_the_inverse_keeps_the_true_tail_within_the_chance(seed):
    variables, chance = random_variables(seed, most_items=10), 10 ** -((seed % 97) / 13)
    threshold, tail = Exceedance(variables, Settings("bounds", 0.05)).least_threshold(chance, "hd")
    assert holds(tail, *Exceedance(variables).above([threshold], "hd"))
    assert tail.upper <= chance * (1 + 2e-12)


@pytest.mark.parametrize("chance", [0.9, 0.1, 1e-7])
def test_the_inverse_wastes_no_more_than_the_width(chance):
    variables = calibrated_variables(2, 12, 7)
    threshold, _ = Exceedance(variables, Settings("bounds")).least_threshold(chance, "hd")
    (true,) = Exceedance(variables).above([threshold], "hd")
    assert chance * (1 - 1.1e-3) <= true.probability <= chance


@settings(max_examples=10)
@given(SEEDS)
def test_the_bounds_of_a_whole_curve_hold(seed):
    variables = random_variables(seed, most_items=8)
    exact = Exceedance(variables)
    lattice = lattice_over(*span([exact.products["hd"]], 1e-300), 60)
    curves = tail_curves(exact.products["hd"], lattice, 0.1)
    above = np.array([tail.probability for tail in exact.above(lattice.points(), "hd")])
    at_most = np.array([exact.at_most(point, "hd").probability for point in lattice.points()])
    for (_, lower, upper), true in ((curves.above, above), (curves.at_most, at_most)):
        assert (lower <= true * (1 + 1e-12)).all()
        assert (true <= upper * (1 + 1e-12)).all()


@settings(max_examples=20)
@given(SEEDS)
def test_every_route_gives_the_characteristic_function(seed):
    rng = np.random.default_rng(seed)
    turns, p, k = rng.normal(size=200), rng.dirichlet(np.ones(200)), np.arange(1 + seed % 300)
    direct = np.exp(2j * np.pi * np.outer(k, turns)) @ p
    assert abs(characteristic._by_matrix(turns, p, len(k))[: len(k)] - direct).max() < 1e-12
    for tolerance in (1e-3, 1e-11):
        found = characteristic._by_fft(turns, p, k, np.full(len(k), tolerance))
        assert abs(found - direct).max() <= tolerance


def test_the_window_of_an_outline_holds_for_the_sum():
    variables = calibrated_variables(6, 4, 30)
    total, exact = product_under(variables, "hd").log10, Exceedance(variables)
    low, high = (chernoff_edge(outline(total, 4), tilt(total, 0), 1e-3, side) for side in (-1, 1))
    assert total.bottom < low < high < total.top
    assert exact.at_most(low, "hd").probability <= 1e-3
    assert exact.above([high], "hd")[0].probability <= 1e-3
    assert math.isclose(tilt(outline(total, 4), 0).mean, tilt(total, 0).mean)
