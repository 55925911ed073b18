"""A network of discrete nodes. Nodes and their states are numbered in the order given."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

from forensic_cli.arrays import Floats
from forensic_cli.errors import InputError, listing, suggestion

MOST_LISTED = 60


@dataclass(frozen=True)
class Node:
    """`table` has an axis for each parent and then the node's own, along which it sums to 1."""

    name: str
    states: Sequence[str]
    parents: tuple[int, ...]
    table: Floats

    def state(self, name: str) -> int:
        if name not in self.states:
            raise InputError(
                f"node {self.name} has no state {name}; "
                f"its states are {listing(self.states, MOST_LISTED)}"
            )
        return self.states.index(name)

    def label(self, state: int) -> str:
        return f"{self.name}={self.states[state]}"


class Network:
    """`order` lists the nodes with every parent before its children."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes
        self.numbers = {node.name: number for number, node in enumerate(nodes)}
        parents = {number: node.parents for number, node in enumerate(nodes)}
        try:
            self.order = list(TopologicalSorter(parents).static_order())
        except CycleError as error:
            cycle = " -> ".join(nodes[number].name for number in error.args[1])
            raise InputError(f"the nodes form a cycle: {cycle}") from None

    def number(self, name: str) -> int:
        if name not in self.numbers:
            raise InputError(
                f"there is no node {name}{suggestion(name, self.numbers)}; "
                f"the nodes are {listing(self.numbers, MOST_LISTED)}"
            )
        return self.numbers[name]

    def observation(self, node: str, state: str) -> tuple[int, int]:
        """The numbers of a node and of one of its states."""
        number = self.number(node)
        return number, self.nodes[number].state(state)

    def ancestry(self, nodes: Iterable[int]) -> list[int]:
        """These nodes and their ancestors. No other node bears on their joint probability."""
        found = set(nodes)
        pending = list(found)
        while pending:
            new = set(self.nodes[pending.pop()].parents) - found
            found |= new
            pending += new
        return sorted(found)


def dirichlet_mean(counts: Floats, prior: Floats) -> Floats:
    """Conjugate updating: (c + α) / Σ (c + α), with the states along the last axis."""
    total = counts + prior
    mean: Floats = total / total.sum(axis=-1, keepdims=True)
    return mean
