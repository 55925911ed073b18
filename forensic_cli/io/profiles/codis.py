"""CODIS Common Message Format (CMF) XML."""

import unicodedata
from xml.etree.ElementTree import Element

from forensic_cli.errors import InputError
from forensic_cli.io.profiles.calls import Calls
from forensic_cli.io.profiles.long import Entry, from_entries
from forensic_cli.io.source import Source
from forensic_cli.io.xml_tree import parse_xml


def _required(element: Element, tag: str, place: str) -> str:
    if not (text := (element.findtext(tag) or "").strip()):
        raise InputError(f"{place}: a {element.tag} has no {tag}")
    return text


def codis_calls(source: Source) -> Calls:
    root = parse_xml(source.name, source.whole())
    if root.tag != "CODISImportFile":
        raise InputError(
            f"{source.name}: XML profiles have the root CODISImportFile, but this has {root.tag}"
        )
    ids, entries = [], []
    for number, specimen in enumerate(root.iter("SPECIMEN"), 1):
        place = f"{source.name}, specimen {number}"
        ids.append(unicodedata.normalize("NFC", _required(specimen, "SPECIMENID", place)))
        for locus in specimen.findall("LOCUS"):
            cells = tuple(
                (a.findtext("ALLELEVALUE") or "").strip() for a in locus.findall("ALLELE")
            )
            entries.append(Entry(ids[-1], _required(locus, "LOCUSNAME", place), cells, place))
    return from_entries(source.name, entries, ids)
