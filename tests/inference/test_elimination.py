import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forensic_cli.inference import slicing
from forensic_cli.inference.elimination import TooLarge, eliminate, plan
from forensic_cli.inference.factor import Factor, Scaled


def random_problem(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 6, size=6)
    factors = []
    for _ in range(rng.integers(1, 10)):
        scope = tuple(rng.permutation(6)[: rng.integers(0, 4)].tolist())
        shape = (rng.choice([1, 3]), *sizes[list(scope)])
        factors.append(Factor(scope, rng.random(shape) * (rng.random(shape) > 0.1)))
    used = list({variable for factor in factors for variable in factor.scope})
    return factors, tuple(rng.permutation(used)[: rng.integers(0, 4)].tolist())


def full_sum(factors, keep):
    operands = [part for f in factors for part in (f.values, [..., *f.scope])]
    return np.einsum(*operands, [..., *keep])


@settings(max_examples=300)
@given(st.integers(0, 10**6))
def test_agrees_with_the_full_sum(seed):
    factors, keep = random_problem(seed)
    result = eliminate(factors, keep)
    np.testing.assert_allclose(10 ** result.log10(), full_sum(factors, keep), rtol=1e-12)


@settings(max_examples=200)
@given(st.integers(0, 10**6))
def test_tiny_factors_do_not_underflow(seed):
    factors, keep = random_problem(seed)
    tiny = [Factor(factor.scope, factor.values * 1e-200) for factor in factors]
    restored = 10 ** (eliminate(tiny, keep).log10() + 200 * len(factors))
    np.testing.assert_allclose(restored, full_sum(factors, keep), rtol=1e-10)


@settings(max_examples=100)
@given(st.integers(0, 10**6))
def test_slices_add_up_to_the_whole(seed):
    factors, keep = random_problem(seed)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(slicing, "_COMFORTABLE_CELLS", 2)
        patch.setattr(slicing, "MAX_CELLS", 2)
        result = slicing.eliminate_in_slices(factors, keep)
    np.testing.assert_allclose(10 ** result.log10(), full_sum(factors, keep), rtol=1e-12)


def test_a_state_that_fell_past_the_range_of_a_double_can_return():
    against, back = np.array([[1.0, 1e-100]]), np.array([[1e-200, 1.0]])
    factors = [Factor(("h",), against)] * 5 + [Factor(("h",), back)] * 5
    assert eliminate(factors).log10()[0] == pytest.approx(-500, abs=1e-10)


def test_adding_zeros_loses_nothing():
    tiny = Scaled(np.array([[1.0, 0.1]]), np.array([-500.0]))
    assert Scaled(np.zeros((1, 2)), np.zeros(1)).plus(tiny).log10().tolist() == [[-500, -501]]


def test_a_chain_is_planned_in_small_arrays():
    chain = [Factor((i, i + 1), np.empty((0, 50, 50))) for i in range(500)]
    assert plan(chain).largest == 2500


def test_a_dense_problem_is_refused_before_any_allocation():
    links = [Factor((a, b), np.ones((1, 4, 4))) for a in range(40) for b in range(a)]
    with pytest.raises(TooLarge):
        eliminate(links)
