import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from forensic_cli.distribution.streams import draw, uniforms
from forensic_cli.distribution.variable import from_outcomes


def test_outcomes_are_sorted_merged_and_pruned():
    logs = np.array([1, np.inf, -np.inf, 1 + 1e-12, np.nan, 1 + 1e-10, -np.inf, np.inf])
    p_hp = np.array([0.1, 0.2, 0.0, 0.3, 0.0, 0.3, 0.0, 0.1])
    p_hd = np.array([0.1, 0.0, 0.4, 0.1, 0.0, 0.1, 0.3, 0.0])
    variable = from_outcomes("a", logs, p_hp, p_hd)
    assert variable.log10_lr.tolist() == [-np.inf, 1, 1 + 1e-10, np.inf]
    np.testing.assert_allclose(variable.p_hp, [0, 0.4, 0.3, 0.3])
    np.testing.assert_allclose(variable.p_hd, [0.7, 0.2, 0.1, 0])


def test_nothing_but_exclusions():
    variable = from_outcomes("a", np.full(2, -np.inf), np.zeros(2), np.full(2, 0.5))
    assert (variable.log10_lr.tolist(), variable.p_hd.tolist()) == ([-np.inf], [1])


def test_a_stream_starts_at_any_case():
    whole = uniforms(1, "hp", "TH01", 0, 10, per_case=3)
    assert uniforms(1, "hp", "TH01", 4, 6, per_case=3).tolist() == whole[12:].tolist()


def test_streams_differ_by_seed_truth_and_item():
    keys = [(1, "hp", "a"), (2, "hp", "a"), (1, "hd", "a"), (1, "hp", "b")]
    assert len({uniforms(*key, 0, 1)[0] for key in keys}) == 4


@given(st.lists(st.sampled_from([0, 1e-9, 0.25, 0.3, 1]), min_size=1, max_size=20).filter(any))
def test_a_draw_does_not_depend_on_how_many_are_made(weights):
    chances = np.array(weights, float)
    uniform = np.append(uniforms(1, "hp", "a", 0, 3000), [0, 0.25, 0.5, 1 - 2**-53])
    few_at_once = np.concatenate([draw(chances, part) for part in np.array_split(uniform, 30)])
    assert draw(chances, uniform).tolist() == few_at_once.tolist()
    assert chances[few_at_once].all()
