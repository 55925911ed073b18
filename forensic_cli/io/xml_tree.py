"""XML without a DOCTYPE, and without regard to namespaces."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from forensic_cli.errors import InputError


def parse_xml(name: str, data: bytes) -> Element:
    """The root, with every tag stripped of its namespace."""
    try:
        root: Element = fromstring(data, forbid_dtd=True)
    except DefusedXmlException:
        raise InputError(f"{name}: XML with a DOCTYPE is refused") from None
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"{name}: broken or cut short XML: {error}") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root
