import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensic_cli.evidence.cllr import cllr, cllr_min
from forensic_cli.evidence.pav import balanced, pav

rows = st.lists(
    st.tuples(st.sampled_from([-np.inf, -2, -1, 0, 0.5, 1, 3, np.inf]), st.booleans()), max_size=25
).map(lambda drawn: [*drawn, (0, True), (0.5, False)])


def arrays(pairs):
    values, truths = zip(*pairs, strict=True)
    return np.array(values, float), np.array(truths)


def isotonic_by_max_min(scores, p_hp, p_hd, score):
    def mean(low, high):
        run = (low <= scores) & (scores <= high)
        return p_hp[run].sum() / (p_hp + p_hd)[run].sum()

    ends = np.unique(scores)
    return max(min(mean(a, b) for b in ends[ends >= score]) for a in ends[ends <= score])


@given(rows)
def test_pav_is_the_isotonic_regression(pairs):
    scores, is_hp = arrays(pairs)
    pools = pav(scores, *balanced(is_hp))
    for score in np.unique(scores):
        (pool,) = np.flatnonzero((pools.low <= score) & (score <= pools.high))
        q = pools.p_hp[pool] / (pools.p_hp[pool] + pools.p_hd[pool])
        assert q == pytest.approx(isotonic_by_max_min(scores, *balanced(is_hp), score))


@given(rows)
def test_a_sample_and_its_distribution_cost_the_same(pairs):
    log10_lr, is_hp = arrays(pairs)
    values, place = np.unique(log10_lr, return_inverse=True)
    p_hp, p_hd = (np.bincount(place, weight) for weight in balanced(is_hp))
    for cost in (cllr, cllr_min):
        assert cost(values, p_hp, p_hd) == pytest.approx(cost(log10_lr, *balanced(is_hp)))
    assert cllr_min(values, p_hp, p_hd) <= min(1, cllr(values, p_hp, p_hd)) + 1e-12


def test_cllr_by_hand():
    weights = balanced(np.array([True, True, False]))
    expected = ((np.log2(1.1) + 1) / 2 + np.log2(1.01)) / 2
    assert cllr(np.array([1.0, 0.0, -2.0]), *weights) == pytest.approx(expected)
    assert cllr(np.array([np.inf, 5000, -np.inf]), *weights) == 0
    assert cllr(np.array([-np.inf, 1, -1]), *weights) == np.inf


def test_rounding_does_not_part_a_tie():
    assert cllr_min(np.array([0.3, 0.1 + 0.2]), *balanced(np.array([False, True]))) == 1


def test_pav_keeps_lrs_past_1e16_apart():
    log10_lr = np.array([-40.0, -20.0, 20.0, 40.0])
    p_hp, p_hd = np.minimum(10**log10_lr, 1) / 2, np.minimum(10**-log10_lr, 1) / 2
    np.testing.assert_allclose(pav(log10_lr, p_hp, p_hd).log10_lr(), log10_lr)
