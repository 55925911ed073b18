import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import beta

from forensic_cli.distribution import sampling
from forensic_cli.distribution.binomial import interval, upper_limits
from forensic_cli.distribution.exceedance import Exceedance, Settings
from forensic_cli.distribution.streams import draw, uniforms
from forensic_cli.distribution.variable import LOG10_TIE, TRUTHS
from tests.distribution.tables import SEEDS, calibrated_variables, random_variables


@given(st.integers(1, 10**7), st.integers(0, 3000))
def test_clopper_pearson_limits_are_beta_quantiles(trials, hits):
    hits = min(hits, trials)
    upper = beta.ppf(0.95, hits + 1, trials - hits) if hits < trials else 1
    assert upper_limits(np.array([hits]), trials, 0.05)[0] == pytest.approx(upper, rel=1e-9)


def test_the_interval_at_its_ends():
    assert interval(0, 100) == pytest.approx((0, 1 - 0.025**0.01))
    assert interval(100, 100) == pytest.approx((0.025**0.01, 1))


@pytest.mark.parametrize("method", ["sample", "importance"])
def test_the_limits_cover_about_95_percent(method):
    variables, threshold = calibrated_variables(1, 6, 5), 0.5 if method == "sample" else 2.5
    (true,) = Exceedance(variables).above([threshold], "hd")
    runs = [Exceedance(variables, Settings(method, draws=2000, seed=s)) for s in range(200)]
    tails = [run.above([threshold], "hd")[0] for run in runs]
    assert 180 <= sum(tail.lower <= true.probability <= tail.upper for tail in tails) < 200


@settings(max_examples=30)
@given(SEEDS)
def test_importance_sampling_needs_no_relation_between_the_truths(seed):
    variables, truth = random_variables(seed), TRUTHS[seed % 2]
    exact = Exceedance(variables)
    threshold = exact.products[truth].log10.top - 0.01
    (tail,) = Exceedance(variables, Settings("importance", draws=20_000)).above([threshold], truth)
    (true,) = exact.above([threshold], truth)
    five_errors = 5 * (tail.upper - tail.probability) / 1.96
    assert tail.probability == pytest.approx(true.probability, rel=1e-3, abs=five_errors)


@settings(max_examples=20)
@given(SEEDS)
def test_the_sampled_inverse_is_that_of_all_the_draws_held_at_once(seed):
    variables, allowed = random_variables(seed), 1 + seed % 900
    sums = sum(v.log10_lr[draw(v.p_hd, uniforms(1, "hd", v.name, 0, 1000))] for v in variables)
    product = Exceedance(variables, Settings("sample", draws=1000))
    threshold, tail = product.least_threshold(allowed / 1000, "hd")
    if product.products["hd"].finite > allowed / 1000:
        assert threshold == pytest.approx(np.sort(sums)[-allowed - 1])
    assert tail.probability == np.mean(sums > threshold + LOG10_TIE)


def test_the_tilted_inverse_is_near_the_exact_one():
    variables = calibrated_variables(2, 12, 7)
    product = Exceedance(variables, Settings("importance", draws=50_000))
    threshold, tail = product.least_threshold(1e-7, "hd")
    assert 0.99e-7 < tail.probability <= 1e-7
    assert Exceedance(variables).above([threshold], "hd")[0][0] == pytest.approx(1e-7, rel=0.05)


def test_chunks_change_nothing_and_progress_adds_up(monkeypatch):
    variables, done = calibrated_variables(1, 6, 5), []
    whole = Exceedance(variables, Settings("sample", draws=1000)).above([0, 1], "hp")
    monkeypatch.setattr(sampling, "CHUNK", 77)
    chunked = Exceedance(variables, Settings("sample", draws=1000, advance=done.append))
    assert chunked.above([0, 1], "hp") == whole
    assert sum(done) == pytest.approx(2)
