"""Frequencies that come a marker at a time: Familias text, and STRidER's CSV and XML."""

from collections.abc import Sequence

from forensic_cli.errors import InputError
from forensic_cli.genetics.alleles import is_numeric
from forensic_cli.io.frequencies.listed import Listed, choose_population
from forensic_cli.io.sheet import Sheet
from forensic_cli.io.source import Source
from forensic_cli.names import name_key

# Marker, allele, value and place.
_Entry = tuple[str, str, str, str]


def _listed(name: str, entries: Sequence[_Entry], commas_expected: bool = False) -> Listed:
    markers, alleles, values, places = ([entry[i] for entry in entries] for i in range(4))
    return Listed(name, markers, alleles, values, places.__getitem__, commas_expected)


def familias_text(sheet: Sheet, population: str | None) -> Listed:
    choose_population(sheet.name, [], population)
    marker, entries = "", []
    for row, (first, *rest) in enumerate(sheet.rows):
        if any(rest[1:]):
            raise InputError(f"{sheet.place(row)}: more than an allele and its frequency")
        if any(rest):
            entries.append((marker, first, rest[0], sheet.place(row)))
        elif not (marker and is_numeric(first)):
            marker = first
    return _listed(sheet.name, entries, sheet.delimiter == ";")


def strider_csv(sheet: Sheet, population: str | None) -> Listed:
    rows = sheet.rows
    heads = [row for row, cells in enumerate(rows) if name_key(cells[0]) == "allele"]
    names = (name for head in heads for name in rows[head][1:] if name)
    chosen = choose_population(sheet.name, names, population)
    entries = []
    for head, after in zip(heads, [*heads[1:], len(rows) + 1], strict=True):
        if head == 0 or not rows[head - 1][0] or any(rows[head - 1][1:]):
            raise InputError(f"{sheet.place(head)}: the line before must name a marker")
        header = [name.casefold() for name in rows[head]]
        if header.count(chosen) > 1 and chosen:
            raise InputError(f"{sheet.place(head)}: the population {chosen} is there twice")
        if not chosen or chosen not in header[1:]:
            continue
        column = header.index(chosen, 1)
        for row in range(head + 1, after - 1):
            if len(rows[row]) != len(header):
                cause = f"{len(rows[row])} cells, where the header has {len(header)}"
                raise InputError(f"{sheet.place(row)}: {cause}")
            if rows[row][0] or row > head + 1:  # the first row holds the sample sizes
                entries.append(
                    (rows[head - 1][0], rows[row][0], rows[row][column], sheet.place(row))
                )
    return _listed(sheet.name, entries, sheet.delimiter == ";")


def strider_xml(source: Source, population: str | None) -> Listed:
    from forensic_cli.io.xml_tree import parse_xml

    root = parse_xml(source.name, source.whole())
    if root.tag != "frequencies":
        raise InputError(
            f"{source.name}: XML frequencies have the root frequencies, but this has {root.tag}"
        )
    origins = [
        ((marker.findtext("name") or "").strip(), origin.get("name", "").strip(), origin)
        for marker in root.iter("marker")
        for origin in marker.iter("origin")
    ]
    chosen = choose_population(source.name, (name for _, name, _ in origins), population)
    entries = [
        (marker, value.get("allele", "").strip(), (value.text or "").strip(), source.name)
        for marker, name, origin in origins
        if name.casefold() == chosen
        for value in origin.iter("frequency")
    ]
    return _listed(source.name, entries)
