"""Hugin's NET language, which SamIam and GeNIe write too."""

import re

from forensic_cli.errors import InputError
from forensic_cli.io.networks.draft import Draft, Row, attach_tables, refusal
from forensic_cli.io.networks.scanner import QUOTED, Scanner

_VALUE = re.compile(rf'(?:{QUOTED}|%[^\n]*|[^";%{{}}]+)*+;', re.DOTALL)
_OTHER_KINDS = ("continuous", "decision", "utility", "instance", "function", "temporal")


def _states(text: Scanner) -> list[str]:
    states = []
    text.expect("(")
    while not text.accept(")"):
        states.append(text.word("a state or )").strip())
    return states


def _data(text: Scanner) -> tuple[Row, set[int]]:
    """The numbers in nested brackets, and how many there are before each closing bracket."""
    place, numbers, ends, depth = text.place, list[str](), set[int](), 0
    while depth or text.next != ";":
        if text.accept("("):
            depth += 1
        elif depth and text.accept(")"):
            depth -= 1
            ends.add(len(numbers))
        else:
            numbers.append(text.word("a number or a bracket"))
    return Row(place, None, numbers), ends


def _attributes(text: Scanner, draft: Draft, wanted: str | None) -> set[int]:
    """Read a block in braces, of which only `states` or `data` matters."""
    ends, seen = set[int](), False
    text.expect("{")
    while not text.accept("}"):
        name = text.word("an attribute or }").lower()
        text.expect("=")
        if name != wanted:
            text.skip(_VALUE, "its ;")
            continue
        if seen:
            raise draft.error(f" has {name} twice", text.place)
        if name == "states":
            draft.states = _states(text)
        else:
            draft.flat, ends = _data(text)
        text.expect(";")
        seen = True
    return ends


def _potential(text: Scanner, place: str) -> tuple[Draft, set[int]]:
    text.expect("(")
    table, parents = Draft(text.word("a node"), place), []
    if text.accept("|"):
        while text.next != ")":
            parents.append(text.word("a parent or )"))
    text.expect(")")
    table.parents = parents
    return table, _attributes(text, table, "data")


def _node(text: Scanner, keyword: str, place: str) -> Draft:
    if keyword == "discrete":
        keyword = text.word("node").lower()
    if keyword in _OTHER_KINDS:
        text.accept("node")
        raise refusal(place, text.word("a name"), keyword)
    if keyword != "node":
        raise InputError(f"{place}: expected net, node or potential, but found {keyword[:40]}")
    node = Draft(text.word("a name"), place)
    _attributes(text, node, "states")
    return node


def read_hugin(name: str, content: str) -> list[Draft]:
    text = Scanner(name, content, comment=r"%[^\n]*", word=r'[^\s{}()\[\];,|="%]+')
    nodes, tables, row_ends, classes, in_class = [], [], {}, 0, False
    while text.next or in_class:
        if in_class and text.accept("}"):
            in_class = False
            continue
        place, keyword = text.place, text.word("net, node or potential").lower()
        if in_class and text.accept("="):
            text.skip(_VALUE, "its ;")
        elif keyword == "class" and not in_class:
            text.word("a name")
            text.expect("{")
            classes, in_class = classes + 1, True
        elif keyword == "net":
            _attributes(text, Draft("", place), None)
        elif keyword == "potential":
            table, ends = _potential(text, place)
            tables.append(table)
            row_ends[table.name] = ends
        else:
            nodes.append(_node(text, keyword, place))
    if classes > 1:
        raise InputError(f"{name} has {classes} classes; save the network that you need alone")
    for node in attach_tables(nodes, tables):
        if node.flat is None:
            raise node.error(
                " has no potential with data; a table given by an expression is not read"
            )
        if node.states and any(end % len(node.states) for end in row_ends[node.name]):
            cause = f" has a row whose length is not that of its {len(node.states)} states"
            raise node.error(cause, node.flat.place)
    return nodes
