"""The weight of findings for one state of a node against others, and posteriors."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.errors import InputError, listing
from forensic_cli.evidence.conditional import conditional_rows, log10_ratio
from forensic_cli.logs import log10_sum
from forensic_cli.networks.marginals import log10_marginals
from forensic_cli.networks.network import Network
from forensic_cli.networks.probability import UNOBSERVED, factors_of, log10_probabilities

Observation = tuple[int, int]  # A node and its state.
_QUERY_CELLS = 2**22
_ROUNDING = 8 * np.finfo(np.float64).eps


class Hypotheses(NamedTuple):
    """Hp is one state of `node`. Hd is any of the states `hd`, weighted as in the network."""

    node: int
    hp: int
    hd: Sequence[int]


class Findings(NamedTuple):
    """`states` has a row for each case and a column for each of `nodes`, and may be UNOBSERVED.

    `places` says where each case came from, for messages.
    """

    nodes: Sequence[int]
    states: Ints
    places: Sequence[str] | None = None


class Weights(NamedTuple):
    """An entry for each finding, case by case; `case` and `column` place it in `Findings.states`.

    `log10_hp` and `log10_hd` are log10 P(finding | earlier findings, background, hypothesis), and
    NaN once an earlier finding has excluded that hypothesis.
    """

    case: Ints
    column: Ints
    log10_lr: Floats
    log10_hp: Floats
    log10_hd: Floats
    log10_lr_without: Floats


def _check_distinct(network: Network, nodes: Sequence[int]) -> None:
    for node, count in Counter(nodes).items():
        if count > 1:
            raise InputError(
                f"node {network.nodes[node].name} is named twice among the hypothesis, the "
                "background and the findings"
            )


def _log10_joint(
    network: Network, given: Sequence[Observation], nodes: Sequence[int], queries: Ints
) -> Floats:
    """log10 P(query, given) for each query."""
    states = np.tile(np.array([state for _, state in given], np.int32), (len(queries), 1))
    all_nodes = [*(node for node, _ in given), *nodes]
    return log10_probabilities(network, all_nodes, np.hstack([states, queries], dtype=np.int32))


def _check_possible(network: Network, observations: Sequence[Observation]) -> None:
    """Name the first observation that those before it rule out."""
    if not observations:
        return
    nodes, states = zip(*observations, strict=True)
    if log10_probabilities(network, nodes, np.array([states]))[0] == -np.inf:
        starts = np.where(np.tri(len(nodes), dtype=bool), states, UNOBSERVED)
        first = int(np.argmax(log10_probabilities(network, nodes, starts) == -np.inf))
        labels = [network.nodes[node].label(state) for node, state in observations]
        given = f" given {listing(labels[:first])}" if first else ""
        raise InputError(f"{labels[first]} is impossible{given}: it has probability 0")


def _log10_with_hypotheses(
    network: Network,
    hypotheses: Hypotheses,
    background: Sequence[Observation],
    nodes: Sequence[int],
    queries: Ints,
) -> Floats:
    """Shape (2, queries): log10 P(query, background, Hp), and the same for Hd."""
    states = np.array([hypotheses.hp, *hypotheses.hd], np.int32)
    by_state = np.empty((len(queries), len(states)))
    size = max(1, 4 * _QUERY_CELLS // (len(states) * (len(nodes) + len(background) + 1)))
    for start in range(0, len(queries), size):
        part = queries[start : start + size]
        each = np.column_stack([np.tile(states, len(part)), np.repeat(part, len(states), axis=0)])
        joint = _log10_joint(network, background, [hypotheses.node, *nodes], each)
        by_state[start : start + size] = joint.reshape(len(part), len(states))
    return np.stack([by_state[:, 0], log10_sum(by_state[:, 1:])])


def _log10_priors(
    network: Network, hypotheses: Hypotheses, background: Sequence[Observation]
) -> Floats:
    node = network.nodes[hypotheses.node]
    if not hypotheses.hd:
        raise InputError(f"node {node.name} has only one state, so there is no Hd")
    if hypotheses.hp in hypotheses.hd:
        raise InputError(f"{node.label(hypotheses.hp)} cannot be both Hp and Hd")
    _check_possible(network, background)
    priors = _log10_with_hypotheses(network, hypotheses, background, [], np.empty((1, 0), np.int32))
    for name, states, prior in zip(
        ("Hp", "Hd"), ([hypotheses.hp], hypotheses.hd), priors[:, 0], strict=True
    ):
        if prior == -np.inf:
            raise InputError(
                f"the hypothesis {name} ({' or '.join(map(node.label, states))}) has probability 0"
                + (" given the background" if background else "")
            )
    return priors


def _exactly_even(log10_lr: Floats, log10_joint: Floats) -> Floats:
    """A finding with no bearing has LR 1, not a rounding error that favours one side."""
    size = 1 + np.abs(np.nan_to_num(log10_joint, neginf=0.0)).max(axis=0)
    return np.where(np.abs(log10_lr) <= _ROUNDING * size, 0.0, log10_lr)


def _weigh_cases(states: Ints, priors: Floats, infer: Callable[[Ints], Floats]) -> Weights:
    case, column = np.nonzero(states != UNOBSERVED)
    columns = np.arange(states.shape[1])
    up_to = np.where(columns <= column[:, None], states[case], UNOBSERVED)
    all_but = np.where(columns != column[:, None], states[case], UNOBSERVED)
    so_far, others = np.split(infer(np.concatenate([up_to, all_but])), 2, axis=1)

    before = np.where(np.diff(case, prepend=-1) > 0, priors, np.roll(so_far, 1, axis=1))
    conditional = np.minimum(log10_ratio(so_far, before), 0.0)
    grid = np.zeros((2, *states.shape))
    grid[:, case, column] = np.where(before == -np.inf, -np.inf, conditional)
    log10_lr = _exactly_even(conditional_rows(grid[0], grid[1])[case, column], so_far)
    without = _exactly_even(log10_ratio(*(others - priors)), others)
    return Weights(case, column, log10_lr, conditional[0], conditional[1], without)


def weigh(
    network: Network,
    hypotheses: Hypotheses,
    findings: Findings,
    background: Sequence[Observation] = (),
    advance: Callable[[float], None] = lambda cases: None,
) -> Weights:
    """LR = P(finding | earlier findings, background, Hp) / P(the same | Hd), for every finding."""
    _check_distinct(network, [hypotheses.node, *(node for node, _ in background), *findings.nodes])
    priors = _log10_priors(network, hypotheses, background)

    def infer(queries: Ints) -> Floats:
        return _log10_with_hypotheses(network, hypotheses, background, findings.nodes, queries)

    most = int((findings.states != UNOBSERVED).sum(axis=1).max(initial=0))
    size = max(1, _QUERY_CELLS // (2 * most * len(findings.nodes) + 1))
    parts = [Weights(*np.empty((2, 0), np.intp), *np.empty((4, 0)))]
    for start in range(0, len(findings.states), size):
        states = findings.states[start : start + size]
        part = _weigh_cases(states, priors, infer)
        if len(impossible := np.flatnonzero(np.isnan(part.log10_lr))):
            case, column = int(part.case[impossible[0]]), int(part.column[impossible[0]])
            place = f"{findings.places[start + case]}: " if findings.places else ""
            label = network.nodes[findings.nodes[column]].label(states[case, column])
            raise InputError(
                f"{place}with {label}, the findings are impossible under both Hp and Hd"
            )
        parts.append(part._replace(case=part.case + start))
        advance(len(states))
    return Weights(*map(np.concatenate, zip(*parts, strict=True)))


def _log10_beliefs(
    network: Network, observations: Sequence[Observation], nodes: Sequence[int]
) -> dict[int, Floats]:
    """The posteriors of these nodes, and perhaps of some of their ancestors.

    A whole network may be too large where the ancestry of each node is not, so the list is halved
    until one pass serves it. A lone node that is still too large has a query for each state.
    """
    asked = [*observations, *((node, UNOBSERVED) for node in nodes)]
    named, states = np.array(asked).T
    factors = factors_of(network, named, states[None], cut=states != UNOBSERVED)
    if (marginals := log10_marginals(factors)) is not None:
        return cast(dict[int, Floats], marginals)
    if len(nodes) == 1:
        each_state = np.arange(len(network.nodes[nodes[0]].states))[:, None]
        joint = _log10_joint(network, observations, nodes, each_state)
        return {nodes[0]: joint - log10_sum(joint)}
    # The last nodes have the most ancestors, so a network that is too large is refused early.
    beliefs = _log10_beliefs(network, observations, nodes[len(nodes) // 2 :])
    if rest := [node for node in nodes if node not in beliefs]:
        beliefs |= _log10_beliefs(network, observations, rest)
    return beliefs


def log10_posteriors(network: Network, observations: Sequence[Observation]) -> list[Floats]:
    """log10 P(state | observations) for each node."""
    _check_distinct(network, [node for node, _ in observations])
    _check_possible(network, observations)
    sizes = [len(node.states) for node in network.nodes]
    beliefs = {n: np.where(np.arange(sizes[n]) == state, 0.0, -np.inf) for n, state in observations}
    if open_nodes := [node for node in network.order if node not in beliefs]:
        beliefs |= _log10_beliefs(network, observations, open_nodes)
    return [beliefs[node] for node in range(len(sizes))]
