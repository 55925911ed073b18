from fractions import Fraction

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from forensic_cli.evidence.folds import deal_each_class, deal_names, deal_shuffled
from forensic_cli.evidence.limits import elub


def limits_by_walking(hp, hd):
    def supported(step):
        t = step / 100
        m = Fraction(1 + sum(w <= t for w in hp), len(hp) + 1)
        a = Fraction(1 + sum(w > t for w in hd), len(hd) + 1)
        lr = Fraction(10) ** (step // 100) if step % 100 == 0 else 10**t
        return m + lr * a <= min(1, lr)

    if not supported(0):
        return None
    low = high = 0
    while supported(low - 1):
        low -= 1
    while supported(high + 1):
        high += 1
    return low / 100, high / 100


def weights(low, high):
    return st.lists(st.integers(low, high).map(lambda n: n / 4), min_size=1, max_size=30)


@given(weights(-3, 12), weights(-12, 3))
def test_limits_follow_their_definition(hp, hd):
    is_hp = np.arange(len(hp) + len(hd)) < len(hp)
    assert elub(np.array(hp + hd), is_hp) == limits_by_walking(hp, hd)


def test_perfect_scores_support_no_more_than_their_number():
    is_hp = np.arange(109) < 10
    assert elub(np.where(is_hp, np.inf, -np.inf), is_hp) == (-1.03, 1.95)


def test_names_are_dealt_as_text():
    assert deal_names(["9", "10", "b", "A"], 3).tolist() == [1, 0, 0, 2]


def test_each_class_starts_at_the_first_fold():
    assert deal_each_class(np.array([1, 0, 0, 1, 0, 1, 1]), 3).tolist() == [0, 0, 1, 1, 2, 2, 0]


def test_shuffled_folds_share_out_every_class():
    classes = np.repeat([0, 1, 2], [7, 2, 11])
    fold = deal_shuffled(classes, 4, np.random.default_rng(1))
    assert np.bincount(fold).tolist() == [5, 5, 5, 5]
    assert all(np.ptp(np.bincount(fold[classes == c], minlength=4)) <= 1 for c in range(3))
