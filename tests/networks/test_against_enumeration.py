"""Inference against the full joint table, on random networks with zeros in them."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forensic_cli.errors import InputError
from forensic_cli.networks import marginals, probability
from forensic_cli.networks.network import Network, Node
from forensic_cli.networks.probability import UNOBSERVED
from forensic_cli.networks.weighing import Findings, Hypotheses, log10_posteriors, weigh

seeds = st.integers(0, 10**6)


def random_network(random, count=7):
    sizes, order = random.integers(2, 4, count), random.permutation(count).tolist()
    nodes = {}
    for position, number in enumerate(order):
        parents = tuple(random.permutation(order[:position])[: random.integers(4)].astype(int))
        table = random.random((*sizes[list(parents)], sizes[number]))
        table[(table < 0.2) & (table < table.max(axis=-1, keepdims=True))] = 0
        table /= table.sum(axis=-1, keepdims=True)
        nodes[number] = Node(f"n{number}", list("abc"[: sizes[number]]), parents, table)
    return Network([nodes[number] for number in range(count)])


def enumerate_joint(network):
    """A function that sums the joint table over the cells that agree with some observations."""
    grid = np.indices([len(node.states) for node in network.nodes])
    joint = np.prod([n.table[tuple(grid[[*n.parents, i]])] for i, n in enumerate(network.nodes)], 0)
    return lambda seen: joint[np.all([joint >= 0, *(grid[n] == s for n, s in seen)], axis=0)].sum()


def expected_rows(total, hypotheses, background, seen):
    def both(findings):
        return np.array(
            [
                sum(total([(hypotheses.node, s), *background, *findings]) for s in states)
                for states in ([hypotheses.hp], hypotheses.hd)
            ]
        )

    if not both([]).all() or not both(seen).any():
        return [None]
    rows = []
    for k in range(len(seen)):
        with np.errstate(all="ignore"):
            hp, hd = np.log10(both(seen[: k + 1]) / both(seen[:k]))
            without = np.subtract(*np.log10(both(seen[:k] + seen[k + 1 :]) / both([])))
        rows.append([hp - hd if both(seen[:k]).all() else 0, hp, hd, without])
    return rows


@settings(max_examples=120)
@given(seeds, st.booleans())
def test_every_column_of_the_evidence(seed, always_halve):
    random = np.random.default_rng(seed)
    network = random_network(random)
    node, assumed, *nodes = random.permutation(7)[:6].tolist()
    hp, *hd = random.permutation(len(network.nodes[node].states)).tolist()
    hypotheses = Hypotheses(node, hp, hd[: random.integers(1, 3)])
    background = [(assumed, 0)][: random.integers(2)]
    states = random.integers([0, -1, -1, -1], 2, (2, 4))[:, random.permutation(4)]
    total, expected = enumerate_joint(network), []
    for case in states:
        seen = [(n, state) for n, state in zip(nodes, case, strict=True) if state != UNOBSERVED]
        expected += expected_rows(total, hypotheses, background, seen)

    with mock.patch.object(probability, "_WORTH_A_NEW_PLAN", 0 if always_halve else 1e9):
        if None in expected:
            with pytest.raises(InputError, match=r"impossible|probability 0"):
                weigh(network, hypotheses, Findings(nodes, states), background)
        else:
            weights = weigh(network, hypotheses, Findings(nodes, states), background)
            np.testing.assert_allclose(np.column_stack(weights[2:]), expected, rtol=0, atol=1e-13)


@settings(max_examples=120)
@given(seeds, st.integers(0, 3), st.sampled_from([0, 60, 10**6]))
def test_posteriors(seed, count, most_cells):
    random = np.random.default_rng(seed)
    network = random_network(random)
    total, seen = enumerate_joint(network), [(node, 0) for node in range(count)]
    if total(seen) == 0:
        with pytest.raises(InputError, match="impossible"):
            log10_posteriors(network, seen)
        return
    with mock.patch.object(marginals, "_MOST_CELLS", most_cells):
        beliefs = log10_posteriors(network, seen)
    for node, belief in enumerate(beliefs):
        expected = [total([*seen, (node, state)]) / total(seen) for state in range(len(belief))]
        np.testing.assert_allclose(10**belief, expected, rtol=1e-12)


def test_posteriors_when_each_side_has_findings_beyond_a_double():
    """Two nodes that must agree are pulled apart by LRs of 1e+800 and 1e-1000."""
    sign = np.array([[1.0, 1e-200], [1e-200, 1.0]])
    nodes = [Node("a", "xy", (), np.array([0.5, 0.5])), Node("b", "xy", (0,), np.eye(2))]
    nodes += [Node(f"f{n}", "xy", (int(n >= 4),), sign) for n in range(9)]
    beliefs = log10_posteriors(Network(nodes), [(n + 2, int(n >= 4)) for n in range(9)])
    np.testing.assert_allclose(beliefs[:2], [[-200, 0], [-200, 0]], rtol=0, atol=1e-12)
