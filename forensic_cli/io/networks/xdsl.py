"""GeNIe's XML format."""

import unicodedata
from xml.etree.ElementTree import Element

from forensic_cli.errors import InputError
from forensic_cli.io.networks.draft import Draft, Row, refusal
from forensic_cli.io.xml_tree import parse_xml


def _identifier(element: Element) -> str:
    return unicodedata.normalize("NFC", element.get("id", "").strip())


def _words(node: Draft, element: Element, tag: str) -> list[str]:
    if len(found := element.findall(tag)) > 1:
        raise node.error(f" has {tag} twice")
    return unicodedata.normalize("NFC", "".join(found[0].itertext())).split() if found else []


def _node(name: str, element: Element) -> Draft:
    node = Draft(_identifier(element), name)
    if element.tag not in ("cpt", "deterministic"):
        raise refusal(name, node.name, element.tag)
    if element.get("dynamic"):
        raise refusal(name, node.name, "dynamic")
    node.states = [_identifier(state) for state in element.findall("state")]
    node.parents = _words(node, element, "parents")
    if element.tag == "cpt":
        node.flat = Row(name, None, _words(node, element, "probabilities"))
    else:
        node.outcomes = _words(node, element, "resultingstates")
    return node


def read_xdsl(name: str, data: bytes) -> list[Draft]:
    root = parse_xml(name, data)
    if root.tag != "smile":
        raise InputError(f"{name} is not a GeNIe network: its root is {root.tag}, not smile")
    nodes = [_node(name, element) for element in root.findall("nodes/*")]
    # aGrUM 3.3 runs the first parent fastest, where GeNIe runs the last. Rows sum to 1 either way.
    if any("agrum" in genie.get("app", "").lower() for genie in root.iter("genie")):
        for node in nodes:
            if len(node.parents) > 1:
                raise node.error(
                    " has several parents, and aGrUM may not list their rows in GeNIe's order; "
                    "save the network as .bif or .net"
                )
    return nodes
