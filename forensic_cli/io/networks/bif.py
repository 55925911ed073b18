"""The Bayesian Interchange Format, as bnlearn, pgmpy and JavaBayes write it."""

import re

from forensic_cli.io.networks.draft import Draft, Row, attach_tables, refusal
from forensic_cli.io.networks.scanner import Scanner

_PROPERTY = re.compile(r'(?:"[^"\n]*"|[^;"\n]+)*+\s*;')
# A state may hold any punctuation that the grammar does not need, as in <7.5 or Asy/Patchy.
_WORD = r'(?:[^\s{}()\[\];,|"/]+|/(?![/*]))++'


def _words(text: Scanner, end: str, wanted: str) -> list[str]:
    """Words parted by commas or spaces."""
    words = []
    while not text.accept(end):
        words.append(text.word(f"{wanted} or {end}"))
        text.accept(",")
    return words


def _block_goes_on(text: Scanner) -> bool:
    while text.next.lower() == "property":
        text.skip(_PROPERTY, "its ;")
    return not text.accept("}")


def _variable(text: Scanner, place: str) -> Draft:
    node = Draft(text.word("a name"), place)
    text.expect("{")
    while _block_goes_on(text):
        if node.states:
            raise text.unexpected("}")
        text.expect("type")
        if (kind := text.word("discrete")).lower() != "discrete":
            raise refusal(place, node.name, kind)
        text.expect("[")
        count = text.word("the number of states")
        text.expect("]")
        text.expect("{")
        node.states = _words(text, "}", "a state")
        text.accept(";")
        if count != str(len(node.states)):
            raise node.error(f" declares {count} states but lists {len(node.states)}")
    return node


def _probability(text: Scanner, place: str) -> Draft:
    text.expect("(")
    table = Draft(text.word("a node"), place)
    text.accept("|")
    table.parents = _words(text, ")", "a parent")
    text.expect("{")
    while _block_goes_on(text):
        place = text.place
        labels: list[str] | None = []
        if text.accept("("):
            labels = _words(text, ")", "a state")
        elif text.accept("default"):
            labels = None
        elif not text.accept("table"):
            raise text.unexpected("a row, default, table or }")
        elif table.parents:
            raise table.error(
                " has parents and a flat table, whose order the file does not show; "
                "label each row with the states of the parents",
                place,
            )
        table.rows.append(Row(place, labels, _words(text, ";", "a number")))
    return table


def read_bif(name: str, content: str) -> list[Draft]:
    text = Scanner(name, content, comment=r"//[^\n]*|/\*.*?(?:\*/|\Z)", word=_WORD)
    nodes, tables = [], []
    while text.next:
        place = text.place
        if text.accept("variable"):
            nodes.append(_variable(text, place))
        elif text.accept("probability"):
            tables.append(_probability(text, place))
        elif text.accept("network"):
            _words(text, "{", "a name")
            if _block_goes_on(text):
                raise text.unexpected("property or }")
        else:
            raise text.unexpected("network, variable or probability")
    return attach_tables(nodes, tables)
