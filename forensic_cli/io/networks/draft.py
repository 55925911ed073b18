"""A node as a file declares it, and the checks that turn such drafts into a network."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.errors import InputError, listing, naming, suggestion
from forensic_cli.inference.ordering import MAX_CELLS
from forensic_cli.networks.network import Network, Node, dirichlet_mean

MOST_PARENTS = 30
MOST_CELLS_IN_ALL = 2 * MAX_CELLS
ROW_SUM_TOLERANCE = 1e-4
_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")


class Row(NamedTuple):
    """The node's numbers for these states of its parents, or with None for all rows not listed."""

    place: str
    labels: Sequence[str] | None
    numbers: Sequence[str]


@dataclass
class Draft:
    """A node whose table is given in one of three ways.

    `rows` are labelled. `flat` lists every number, the node's own state running fastest and then
    the last parent's. `outcomes` lists, in the same order, the state that is certain in each row.
    With a Dirichlet `prior`, the numbers in `rows` are counts.
    """

    name: str
    place: str
    states: Sequence[str] = ()
    parents: Sequence[str] = ()
    rows: list[Row] = field(default_factory=list)
    flat: Row | None = None
    outcomes: Sequence[str] | None = None
    prior: Row | None = None

    def error(self, cause: str, place: str | None = None) -> InputError:
        return InputError(f"{place or self.place}: node {self.name}{cause}")


def refusal(place: str, name: str, kind: str) -> InputError:
    return InputError(f"{place}: node {name} is of the kind {kind}, which is not read")


def _values(draft: Draft, row: Row) -> Floats:
    for text in set(row.numbers):
        if not _NUMBER.fullmatch(text):
            first = next(text for text in row.numbers if not _NUMBER.fullmatch(text))
            raise draft.error(f": {first or 'an empty entry'} is not a number", row.place)
    values = np.array(list(map(float, row.numbers)))
    for entry in np.flatnonzero((np.abs(values) < 1e-300) | (np.abs(values) > 1e300)).tolist():
        if row.numbers[entry].lower().partition("e")[0].strip("+-.0"):
            raise draft.error(f": {row.numbers[entry]} is not within 1e-300 to 1e300", row.place)
    return values


def _row_name(parents: Sequence[Draft], index: Sequence[int] | None) -> str:
    if not parents:
        return ""
    if index is None:
        return ", the row for all other states of its parents"
    labels = (f"{parent.name}={parent.states[i]}" for parent, i in zip(parents, index, strict=True))
    return f", row {', '.join(labels)}"


def _fault(rows: Floats, are_counts: bool = False) -> tuple[int, str] | None:
    """The first row that is no distribution, and why."""
    if len(negative := np.flatnonzero((rows < 0).any(axis=1))):
        return int(negative[0]), f" has the negative entry {rows[negative[0]].min():.12g}"
    sums = rows.sum(axis=1)
    if not are_counts and len(off := np.flatnonzero(np.abs(sums - 1) > ROW_SUM_TOLERANCE + 1e-12)):
        return int(off[0]), f" sums to {sums[off[0]]:.12g}"
    return None


def _prior(draft: Draft, row: Row) -> Floats:
    prior = _values(draft, row)
    if len(prior) not in (1, len(draft.states)) or (prior <= 0).any():
        raise draft.error(": prior must be one number above 0, or one for each state", row.place)
    return prior


def _index(draft: Draft, parents: Sequence[Draft], row: Row) -> tuple[int, ...] | None:
    if row.labels is None:
        return None
    if len(row.labels) != len(parents):
        raise draft.error(
            f": the row {listing(row.labels)} must name one state for each parent "
            f"({listing(draft.parents) or 'it has none'})",
            row.place,
        )
    for parent, label in zip(parents, row.labels, strict=True):
        if label not in parent.states:
            raise draft.error(
                f": its parent {parent.name} has no state {label}; "
                f"the states are {listing(parent.states)}",
                row.place,
            )
    return tuple(p.states.index(label) for p, label in zip(parents, row.labels, strict=True))


def _from_rows(draft: Draft, parents: Sequence[Draft], shape: tuple[int, ...]) -> Floats:
    if not draft.rows:
        raise draft.error(" has no probabilities")
    listed: dict[tuple[int, ...] | None, Row] = {}
    for row in draft.rows:
        if (index := _index(draft, parents, row)) in listed:
            raise draft.error(f"{_row_name(parents, index)} is given twice", row.place)
        if len(row.numbers) != shape[-1]:
            cause = f" has {len(row.numbers)} numbers for {shape[-1]} states"
            raise draft.error(_row_name(parents, index) + cause, row.place)
        listed[index] = row
    rows = np.array([_values(draft, row) for row in draft.rows])
    if fault := _fault(rows, are_counts=draft.prior is not None):
        index, row = list(listed.items())[fault[0]]
        raise draft.error(_row_name(parents, index) + fault[1], row.place)
    if draft.prior is not None:
        rows = dirichlet_mean(rows, _prior(draft, draft.prior))

    by_index = dict(zip(listed, rows / rows.sum(axis=1, keepdims=True), strict=True))
    if None not in listed and len(listed) < math.prod(shape[:-1]):
        missing = next(index for index in np.ndindex(shape[:-1]) if index not in listed)
        raise draft.error(f"{_row_name(parents, missing)} is missing")
    table = np.full(shape, by_index.pop(None, 0.0))
    for index, values in by_index.items():
        table[index] = values
    return table


def _from_flat(draft: Draft, parents: Sequence[Draft], shape: tuple[int, ...], flat: Row) -> Floats:
    if len(flat.numbers) != math.prod(shape):
        cause = f" has {len(flat.numbers)} numbers, where its table needs {math.prod(shape)}"
        raise draft.error(cause, flat.place)
    rows = _values(draft, flat).reshape(-1, shape[-1])
    if fault := _fault(rows):
        index = [int(i) for i in np.unravel_index(fault[0], shape[:-1])]
        raise draft.error(_row_name(parents, index) + fault[1], flat.place)
    table: Floats = rows / rows.sum(axis=1, keepdims=True)
    return table.reshape(shape)


def _from_outcomes(draft: Draft, shape: tuple[int, ...], outcomes: Sequence[str]) -> Floats:
    if len(outcomes) != (rows := math.prod(shape[:-1])):
        raise draft.error(f" has {len(outcomes)} resulting states, where its table needs {rows}")
    number = {state: index for index, state in enumerate(draft.states)}
    for outcome in outcomes:
        if outcome not in number:
            raise draft.error(f" has no state {outcome}; its states are {listing(draft.states)}")
    certain = np.array([number[outcome] for outcome in outcomes])
    table: Floats = (certain[:, None] == np.arange(shape[-1])).astype(np.float64)
    return table.reshape(shape)


def _shape(draft: Draft, drafts: Mapping[str, Draft]) -> tuple[int, ...]:
    """The shape of the node's table, once its states and parents have been checked."""
    if not draft.states or not all(draft.states):
        raise draft.error(" needs states, each with a name")
    for kind, names in (("state", draft.states), ("parent", draft.parents)):
        for name, count in Counter(names).items():
            if count > 1:
                raise draft.error(f" has the {kind} {name} twice")
    for parent in draft.parents:
        if parent not in drafts:
            raise draft.error(f": its parent {parent} is no node{suggestion(parent, drafts)}")
    shape = (*(len(drafts[parent].states) for parent in draft.parents), len(draft.states))
    if math.prod(shape) > MAX_CELLS:
        raise draft.error(f": its table is too large, past the limit of {MAX_CELLS:,} cells")
    if len(draft.parents) > MOST_PARENTS:
        raise draft.error(f" is past the limit of {MOST_PARENTS} parents")
    return shape


def by_name(drafts: Sequence[Draft]) -> dict[str, Draft]:
    named: dict[str, Draft] = {}
    for draft in drafts:
        if not draft.name:
            raise InputError(f"{draft.place}: a node has no name")
        if named.setdefault(draft.name, draft) is not draft:
            raise draft.error(" is declared twice")
    return named


def attach_tables(nodes: Sequence[Draft], tables: Sequence[Draft]) -> list[Draft]:
    """For formats that declare a node's states in one block and its table in another."""
    named, done = by_name(nodes), set()
    for table in tables:
        if table.name not in named:
            raise table.error(" has a table but is never declared")
        if table.name in done:
            raise table.error(" has two tables")
        done.add(table.name)
        node = named[table.name]
        node.parents, node.rows, node.flat = table.parents, table.rows, table.flat
    return list(nodes)


def build(file_name: str, drafts: Sequence[Draft]) -> Network:
    """Every table is sized before any is made. A row that is nearly right is rescaled."""
    if not (named := by_name(drafts)):
        raise InputError(f"{file_name} has no nodes")
    shapes = [_shape(draft, named) for draft in drafts]
    if sum(map(math.prod, shapes)) > MOST_CELLS_IN_ALL:
        raise InputError(f"{file_name}: the tables pass the limit of {MOST_CELLS_IN_ALL:,} cells")
    number = {name: index for index, name in enumerate(named)}
    nodes = []
    for draft, shape in zip(drafts, shapes, strict=True):
        parents = [named[parent] for parent in draft.parents]
        if draft.outcomes is not None:
            table = _from_outcomes(draft, shape, draft.outcomes)
        elif draft.flat is not None:
            table = _from_flat(draft, parents, shape, draft.flat)
        else:
            table = _from_rows(draft, parents, shape)
        links = tuple(number[parent] for parent in draft.parents)
        nodes.append(Node(str(draft.name), [str(state) for state in draft.states], links, table))
    with naming(file_name):
        return Network(nodes)
