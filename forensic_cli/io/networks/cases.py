"""Findings, from NODE=STATE options or from a table with a column for each node."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Coded, Ints
from forensic_cli.errors import InputError, naming
from forensic_cli.io.cells import Generated, first_row
from forensic_cli.io.report import Column, FromLog10, Repeated, lr_columns
from forensic_cli.io.scores_columns import distinct_names, passed_truth
from forensic_cli.io.table import REMARK_COLUMNS, Table
from forensic_cli.names import name_key
from forensic_cli.networks.network import Network, Node
from forensic_cli.networks.probability import UNOBSERVED
from forensic_cli.networks.weighing import Findings, Hypotheses, Observation, Weights


class Cases(NamedTuple):
    findings: Findings
    names: Coded | None = None
    truth: Coded | None = None


def _as_in_files(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def parse_observations(
    network: Network, option: str, texts: Sequence[str] | None
) -> list[Observation]:
    observations = []
    for text in texts or ():
        node, equals, state = text.partition("=")
        with naming(f"{option} {text}"):
            if not equals:
                raise InputError("write NODE=STATE")
            observations.append(network.observation(_as_in_files(node), _as_in_files(state)))
    return observations


def parse_hypotheses(network: Network, hypothesis: str, versus: Sequence[str] | None) -> Hypotheses:
    ((number, hp),) = parse_observations(network, "--hypothesis", [hypothesis])
    node = network.nodes[number]
    with naming("--versus"):
        named = sorted({node.state(_as_in_files(state)) for state in versus or ()})
    return Hypotheses(number, hp, named or [s for s in range(len(node.states)) if s != hp])


def one_case(observations: Sequence[Observation]) -> Cases:
    states = np.array([[state for _, state in observations]], np.int32)
    return Cases(Findings([node for node, _ in observations], states))


def _states(table: Table, column: int, node: Node) -> Ints:
    """Spreadsheets turn true into TRUE, so letter case is ignored where that leaves one state."""
    cells, states = table.coded(column), []
    for label, cell in enumerate(cells.labels):
        alike = [state for state in node.states if state.casefold() == cell.casefold()]
        try:
            states.append(node.state(alike[0] if len(alike) == 1 else cell) if cell else UNOBSERVED)
        except InputError as error:
            raise table.error(first_row(cells, label), column, str(error)) from None
    return np.array(states, np.int32)[cells.codes]


def _roles(table: Table, network: Network) -> dict[str | int, int]:
    """The column of `case`, of `truth`, and of each node by its number."""
    spellings: dict[str, list[str]] = {}
    for name in network.numbers:
        spellings.setdefault(name_key(name), []).append(name)
    roles: dict[str | int, int] = {}
    for column, (name, key) in enumerate(zip(table.header, table.keys, strict=True)):
        alike = spellings.get(key, [])
        if key in REMARK_COLUMNS and not alike:
            continue
        role: str | int = key
        if key not in ("case", "truth") or (name in alike and name != "case"):
            with naming(f"{table.name}, column {name or column + 1}"):
                role = network.number(alike[0] if len(alike) == 1 else name)
        if roles.setdefault(role, column) != column:
            raise InputError(f"{table.name}: the column {name} is named twice")
    return roles


def read_cases(table: Table, network: Network) -> Cases:
    roles = _roles(table, network)
    if "case" not in roles:
        raise InputError(f"{table.name} has no column case")
    names = distinct_names(table, roles["case"])
    nodes = [role for role in roles if isinstance(role, int)]
    states = np.empty((len(table), len(nodes)), np.int32)
    for index, node in enumerate(nodes):
        states[:, index] = _states(table, roles[node], network.nodes[node])
    places = Generated(len(table), lambda row: f"{table.place(row)}, case {names.label(row)}")
    if len(empty := np.flatnonzero((states == UNOBSERVED).all(axis=1))):
        raise InputError(f"{places[int(empty[0])]}: there is no finding")
    truth = passed_truth(table, roles["truth"]) if "truth" in roles else None
    return Cases(Findings(nodes, states, places), names, truth)


def state_column(nodes: Sequence[Node], node_of_row: Ints, state_of_row: Ints) -> Coded:
    starts = np.cumsum([0, *(len(node.states) for node in nodes)])
    labels = [state for node in nodes for state in node.states]
    return Coded(labels, starts[node_of_row] + state_of_row)


def weight_columns(network: Network, cases: Cases, weights: Weights) -> dict[str, Column]:
    """The evidence table."""
    nodes = [network.nodes[number] for number in cases.findings.nodes]
    columns: dict[str, Column] = {}
    if cases.names is not None:
        columns["case"] = Repeated(cases.names, weights.case)
    columns["item"] = Coded([node.name for node in nodes], weights.column)
    columns |= lr_columns(weights.log10_lr)
    if cases.truth is not None:
        columns["truth"] = Repeated(cases.truth, weights.case)
    states = cases.findings.states[weights.case, weights.column]
    return columns | {
        "state": state_column(nodes, weights.column, states),
        "numerator": FromLog10(weights.log10_hp),
        "denominator": FromLog10(weights.log10_hd),
        "log10_lr_without": weights.log10_lr_without,
    }
