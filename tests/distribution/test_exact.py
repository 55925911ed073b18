import math

import numpy as np
import pytest
from hypothesis import given

from forensic_cli.distribution.exact import multiply_out, split_in_halves
from forensic_cli.distribution.exceedance import Exceedance, Settings
from forensic_cli.distribution.variable import TRUTHS, from_outcomes
from tests.distribution.tables import (
    SEEDS,
    calibrated_variables,
    chance_above,
    every_outcome,
    random_variables,
    telling_thresholds,
)


@given(SEEDS)
def test_both_tails_equal_enumeration(seed):
    variables = random_variables(seed)
    exact, thresholds = Exceedance(variables), telling_thresholds(seed, variables)
    assert exact.method == "exact"
    for truth in TRUTHS:
        outcomes = every_outcome(variables, truth)
        for threshold, tail in zip(thresholds, exact.above(thresholds, truth), strict=True):
            assert tail == pytest.approx([chance_above(outcomes, threshold)] * 3, 1e-12, 0)
            rest = math.fsum(p for x, p in outcomes if x <= threshold + 1e-9 / math.log(10))
            assert exact.at_most(threshold, truth).probability == pytest.approx(rest, 1e-12, 0)


@given(SEEDS)
def test_the_inverse_is_the_least_outcome_that_will_do(seed):
    variables = random_variables(seed, most_items=4, most_values=4)
    outcomes, chance = every_outcome(variables, "hd"), 10 ** -((seed % 97) / 13)
    candidates = sorted({-math.inf, *(x for x, _ in outcomes)})
    least = next(x for x in candidates if chance_above(outcomes, x) <= chance * (1 + 1e-12))
    threshold, tail = Exceedance(variables).least_threshold(chance, "hd")
    assert threshold == pytest.approx(least, abs=1e-11)
    assert tail.probability == pytest.approx(chance_above(outcomes, least), 1e-12, 0)


def test_a_large_product_is_merged_in_blocks():
    steps = from_outcomes("a", np.arange(60.0), *np.full((2, 60), 1 / 60))
    (product,) = multiply_out([steps, steps], parts=1, most=119)
    assert product.x.tolist() == list(range(119))
    np.testing.assert_allclose(product.p[0], np.convolve(steps.p_hp, steps.p_hp))
    assert multiply_out([steps, steps], parts=1, most=118) is None


@pytest.mark.parametrize(("items", "method"), [(14, "exact"), (15, "bounds")])
def test_auto_is_exact_up_to_two_full_halves(items, method):
    assert Exceedance(calibrated_variables(1, items, 8), Settings("auto")).method == method


def evenly(values):
    return from_outcomes("a", values, *np.full((2, len(values)), 1 / len(values)))


def test_auto_is_exact_for_ties_that_only_show_after_many_items():
    rng = np.random.default_rng(1)
    product = Exceedance([evenly(rng.normal(size=5).round(3)) for _ in range(60)])
    assert product.method == "exact"


def test_items_that_only_fit_when_the_two_largest_share_a_half(monkeypatch):
    monkeypatch.setattr("forensic_cli.distribution.exact.MOST_IN_A_HALF", 64)
    variables = [calibrated_variables(seed, 1, n)[0] for seed, n in enumerate([8, 8, 4, 4, 4])]
    product = Exceedance(variables)
    assert product.method == "exact"
    expected = chance_above(every_outcome(variables, "hd"), 0.5)
    assert product.above([0.5], "hd")[0].probability == pytest.approx(expected, 1e-12)


def test_halves_that_fit_are_given_up_only_if_they_take_too_many_sums():
    coins = [evenly(np.arange(2.0))] * 100
    assert split_in_halves(coins, sums=1000) is None
    assert len(split_in_halves(coins, sums=math.inf).a.x) == 51
