"""A profile typed on the command line: A:TH01=6/9.3,FGA=21/22."""

import re
import unicodedata

from forensic_cli.arrays import encode
from forensic_cli.errors import InputError
from forensic_cli.io.profiles.calls import Calls, find_separator
from forensic_cli.io.profiles.long import Entry, from_entries
from forensic_cli.io.profiles.wide import SEX_COLUMNS, check_markers, read_sexes


def typed_calls(text: str) -> Calls:
    whole = re.fullmatch(r"(.+?):([^:=]*=.*)", unicodedata.normalize("NFC", text), re.S)
    sample, genotypes = (whole[1].strip(), whole[2]) if whole else ("", "")
    # A comma starts a new marker only before a name and =, so that 9,3 stays one allele.
    items = re.split(r"[,;](?=[^,;=]*=)", genotypes.rstrip(",; "))
    pairs = [[part.strip() for part in item.split("=")] for item in items]
    if not (sample and all(len(pair) == 2 and pair[0] for pair in pairs)):
        raise InputError(f"--profile {text}: write it as ID:TH01=6/9.3,FGA=21/22")
    place = "--profile"
    check_markers(f"{place} {sample}", [marker for marker, _ in pairs])
    sexes = [cell for name, cell in pairs if name.casefold() in SEX_COLUMNS]
    entries = [
        Entry(sample, marker, (cell,), place)
        for marker, cell in pairs
        if marker.casefold() not in SEX_COLUMNS
    ]
    return from_entries(place, entries, [sample])._replace(
        separator=find_separator(entry.cells[0] for entry in entries),
        sex=read_sexes(encode(sexes[:1]), lambda row: f"{place} {sample}") if sexes else None,
    )
