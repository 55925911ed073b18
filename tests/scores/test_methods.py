"""Each method against its definition, written out slowly with other tools."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import optimize, special, stats
from scipy.interpolate import CubicSpline

from forensic_cli.arrays import Coded
from forensic_cli.errors import InputError
from forensic_cli.scores.calibration import Settings, calibrate
from forensic_cli.scores.crossvalidation import Known, cross_validate
from forensic_cli.scores.kernel_sum import log_kernel_sum
from forensic_cli.scores.null import empirical_null, kolmogorov_smirnov

seeds = st.integers(0, 10**6)
METHODS = ["logistic", "pav", "kde", "locfdr"]


def sample(seed, n_hp=60, n_hd=400, gap=2.5):
    is_hp = np.arange(n_hp + n_hd) < n_hp
    return np.random.default_rng(seed).normal(size=len(is_hp)) + gap * is_hp, is_hp


def assert_maximum_likelihood(scores, is_hp, target):
    p = special.expit(np.log(10) * calibrate(scores, is_hp).raw(scores))
    residual = (target - p) / np.where(is_hp, is_hp.sum(), (~is_hp).sum())
    assert [residual.sum(), residual @ scores] == pytest.approx([0, 0], abs=1e-12)


@given(seeds, st.floats(1, 4))
def test_logistic_solves_the_likelihood_equations(seed, gap):
    scores, is_hp = sample(seed, gap=gap)
    scores[-1] = scores[0] + 0.01
    assert_maximum_likelihood(scores, is_hp, is_hp)


def test_scores_that_only_touch_get_platts_targets():
    scores, is_hp = np.array([4.0, 5, 6, 7, 8, 0, 1, 2, 3, 3, 4]), np.arange(11) < 5
    assert_maximum_likelihood(scores, is_hp, np.where(is_hp, 6 / 7, 1 / 8))
    assert "overlap" in calibrate(scores, is_hp).cautions()[0]


@pytest.mark.parametrize("wild", [1e6, 1e15, 1e100])
def test_a_wild_match_score_does_not_stop_the_logistic_fit_early(wild):
    scores, is_hp = sample(1)
    scores[0] = 100
    tame = calibrate(scores, is_hp).raw(scores[1:])
    scores[0] = wild
    assert calibrate(scores, is_hp).raw(scores[1:]) == pytest.approx(tame, abs=1e-10)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("unit", "offset"), [(1e-200, 0), (1e200, 0), (1, 2.0**40), (-1, 7)])
def test_units_offset_and_direction_change_nothing(method, unit, offset):
    scores, is_hp = sample(2)
    scores = np.round(scores * 1024) / 1024
    moved = scores * unit + offset
    fit = calibrate(moved, is_hp, Settings(method, distance=unit < 0))
    expected = calibrate(scores, is_hp, Settings(method)).log10_lr(scores)
    assert fit.log10_lr(moved) == pytest.approx(expected, abs=1e-10)


@settings(max_examples=25)
@given(seeds, st.sampled_from(["normal", "uniform", "standard_cauchy"]), st.floats(0.003, 1))
def test_the_fast_kernel_sum_is_the_plain_one(seed, shape, bandwidth):
    random = np.random.default_rng(seed)
    points = np.sort(getattr(random, shape)(size=300) + 20 * (random.random(300) < 0.3))
    at = np.unique([random.normal(size=1500), random.uniform(-30, 50, 1500)])
    plain = special.logsumexp(-0.5 * ((at[:, None] - points) / bandwidth) ** 2, axis=1)
    np.testing.assert_allclose(log_kernel_sum(at, points, bandwidth), plain, rtol=1e-12, atol=1e-12)


def test_kde_is_a_ratio_of_densities():
    scores, is_hp = sample(3)
    hp, hd = (
        stats.norm.pdf(scores[:, None], s, s.std() * (4 / 3 / len(s)) ** 0.2).mean(axis=1)
        for s in (scores[is_hp], scores[~is_hp])
    )
    raw = calibrate(scores, is_hp, Settings("kde")).raw(scores)
    assert raw == pytest.approx(np.log10(hp / hd), abs=1e-11)


def test_pav_is_linear_in_q_between_scores():
    scores, is_hp = np.array([2.0, 4, 4, 4, 6, 0, 2, 2, 2, 4]), np.arange(10) < 5
    fit = calibrate(scores, is_hp, Settings("pav", "none"))
    lr = 10 ** fit.log10_lr(np.array([0.0, 1, 2, 3, 4, 5, 6]))
    assert lr == pytest.approx([0, 1 / 7, 1 / 3, 1, 3, 7, np.inf])


@settings(max_examples=10)
@given(seeds, st.sampled_from([3, 7, 12]))
def test_two_groups_by_the_book(seed, df):
    scores, is_hp = sample(seed, 300, 2000)
    scores = scores.round(2)
    fit = calibrate(scores, is_hp, Settings("locfdr", df=df)).curve
    hd = scores[~is_hp]
    p = (hd > hd[:, None]).mean(axis=1) + (hd == hd[:, None]).mean(axis=1) / 2
    assert fit.z(hd) == pytest.approx(stats.norm.isf(p), abs=1e-11)
    assert fit.z(hd.max() + hd.std()) == pytest.approx(fit.z(hd).max() + 1)

    z, x, f = fit.z(scores), fit.midpoints, fit.fitted
    counts = np.histogram(-z, 119)[0][::-1]
    assert fit.counts.tolist() == counts.tolist()
    basis = CubicSpline(np.linspace(x[0], x[-1], df + 1), np.eye(df + 1), bc_type="natural")(x)
    assert basis @ np.linalg.lstsq(basis, np.log(f))[0] == pytest.approx(np.log(f), abs=1e-9)
    assert basis.T @ (counts - f) == pytest.approx(0, abs=1e-8)

    central = (np.quantile(z, 0.25) < x) & (x < np.quantile(z, 0.75))
    g = stats.norm.pdf(x) * f[central].sum() / stats.norm.pdf(x[central]).sum()
    last = np.flatnonzero((g >= f) | (x <= 0))[-1]
    assert fit.pep == pytest.approx(np.where(np.arange(119) <= last, 1, g / f), rel=1e-9)
    h = basis @ np.linalg.inv(basis.T * f @ basis) @ basis.T
    assert fit.se == pytest.approx(np.sqrt((h[central].mean(axis=0) - h) ** 2 @ f))
    assert fit.p0 == pytest.approx(g.sum() / f.sum())


def test_the_empirical_null_is_a_truncated_maximum_likelihood():
    z = 0.8 * sample(4, 200, 4000, gap=4)[0] - 0.3
    null = empirical_null(z)
    inside = z[(null.low <= z) & (z <= null.high)]

    def loss(point):
        window = np.diff(stats.norm.cdf([null.low, null.high], *point))[0]
        return np.log(window) - stats.norm.logpdf(inside, *point).mean()

    best = optimize.minimize(loss, [0, 1], method="Nelder-Mead", tol=1e-10).x
    assert [null.delta, null.sigma] == pytest.approx(best, abs=1e-6)
    assert [null.delta, null.sigma, null.p0] == pytest.approx([-0.3, 0.8, 0.95], abs=0.04)


def test_a_hit_list_calibrates_itself():
    z = 0.8 * sample(4, 200, 4000, gap=4)[0]
    fit = calibrate(z, None, Settings("locfdr", z=True, null="empirical"))
    assert (fit.n_hp, fit.curve.ks, fit.log10_lr_max) == (None, None, np.log10(4200))
    rows = fit.results(np.array([-3.0, 2.0]))
    assert rows["log10_lr"][0] == -np.log10(4200)
    odds = (1 / rows["pep"][1] - 1) / (1 / fit.curve.p0 - 1)
    assert rows["log10_lr"][1] == pytest.approx(np.log10(odds))
    with pytest.raises(InputError, match=r"p0 is 1\.\d\d"):
        calibrate(z, None, Settings("locfdr", z=True))


@pytest.mark.parametrize(("size", "method"), [(40, "exact"), (400, "asymptotic")])
def test_kolmogorov_smirnov(size, method):
    z = np.random.default_rng(5).normal(0.2, size=size)
    test = stats.kstest(z, "norm", method="exact")
    p = test.pvalue if method == "exact" else stats.kstwobign.sf(test.statistic * size**0.5)
    assert kolmogorov_smirnov(z) == pytest.approx((test.statistic, p))


@pytest.mark.parametrize("method", METHODS)
def test_cross_validation_leaves_out_the_folds_of_both_sources(method):
    scores, is_hp = sample(6)
    pairs = np.random.default_rng(6).integers(12, size=(len(scores), 2))
    names = [str(number) for number in range(12)]
    fold = np.array([sorted(names).index(name) % 5 for name in names])[pairs]
    held = cross_validate(Known(scores, is_hp, Coded(names, pairs)), Settings(method), 5)
    for row in range(0, len(scores), 23):
        kept = ~np.isin(fold, fold[row]).any(axis=1)
        fit = calibrate(scores[kept], is_hp[kept], Settings(method))
        assert held["log10_lr"][row] == pytest.approx(fit.log10_lr(scores[[row]])[0], abs=1e-11)


def test_without_sources_the_rows_of_each_truth_are_dealt():
    scores, is_hp = sample(7, 20, 31)
    fold = np.append(np.arange(20), np.arange(31)) % 3
    fit = calibrate(scores[fold != 1], is_hp[fold != 1])
    held = cross_validate(Known(scores, is_hp), Settings(), 3)["log10_lr"]
    assert held[fold == 1] == pytest.approx(fit.log10_lr(scores[fold == 1]))


@settings(max_examples=150)
@given(
    st.sampled_from(METHODS),
    st.lists(
        st.floats(allow_nan=False, allow_infinity=False) | st.integers(-3, 9).map(float),
        min_size=10,
        max_size=30,
    ),
)
@example("kde", [0.0] * 8 + [3e208, -9e307])
def test_any_finite_scores_give_limited_lrs_or_a_clear_error(method, values):
    scores, is_hp = np.array(values), np.arange(len(values)) % 2 == 0
    try:
        fit = calibrate(scores, is_hp, Settings(method))
    except InputError:
        return
    assert (np.abs(fit.log10_lr(scores)) <= np.log10(len(scores))).all()
