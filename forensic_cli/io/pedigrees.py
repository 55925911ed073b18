"""Pedigree tables: with a header in any order, bare, or in PLINK's columns."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from forensic_cli.errors import InputError
from forensic_cli.genetics.pedigree import Pedigree, Person, checked_pedigree
from forensic_cli.io.lab_words import SEX_WORDS, sex_fault
from forensic_cli.io.sheet import Sheet, from_row, read_sheet, without_titles
from forensic_cli.io.source import Source
from forensic_cli.io.table import Table, sheet_table
from forensic_cli.names import name_key

_ID = ("iid", "id")
_FATHER = ("father", "dadid", "pat", "fid")
_MOTHER = ("mother", "momid", "mat", "mid")
_SEX = ("sex", "gender")
_NOBODY = ("", "0", "*", ".", "-")


class PedigreeFile(NamedTuple):
    """`columns[name][person]` is a cell of a further column, for those that the file has.

    `places[person]` is the file and line. An added founder is in neither.
    """

    pedigree: Pedigree
    columns: Mapping[str, Mapping[str, str]]
    places: Mapping[str, str]


def _is_header(row: Sequence[str]) -> bool:
    keys = set(map(name_key, row))
    # People may be called Father and Mother, so those two words alone make no header.
    return not keys.isdisjoint(_SEX) or not any(
        keys.isdisjoint(names) for names in (_ID, _FATHER, _MOTHER)
    )


def _with_header(sheet: Sheet) -> Sheet:
    """Give a bare table the header that its width implies."""
    filled = [column for row in sheet.rows for column, cell in enumerate(row) if cell]
    start, stop = min(filled), max(filled) + 1
    width = len(sheet.rows[0])
    if width - start < 4:
        raise InputError(
            f"{sheet.place(0)}: {width - start} cells, where a pedigree has id, father, mother, sex"
        )
    names = ["id", "father", "mother", "sex"]
    if min(stop, width) - start > 4:
        names.insert(0, "family")
    for row, cells in enumerate(sheet.rows):
        if len(cells) != width:
            raise InputError(
                f"{sheet.place(row)}: {len(cells)} cells, where the first row has {width}"
            )
    rows = [row[start : start + len(names)] for row in sheet.rows]
    return sheet._replace(rows=[names, *rows], lines=[0, *sheet.lines])


def _table(source: Source) -> Table:
    sheet = without_titles(read_sheet(source, otherwise=" "))
    if sheet.delimiter == " " and len(sheet.rows) > 1 and _is_header(sheet.rows[1]):
        # Spaces part a title into several cells too. Unlike a person, it does not end in a sex.
        words = {word.casefold() for word in sheet.rows[0][3:5]}
        if not _is_header(sheet.rows[0]) and words.isdisjoint(SEX_WORDS):
            sheet = from_row(sheet, 1)
    table = sheet_table(sheet if _is_header(sheet.rows[0]) else _with_header(sheet))
    if not len(table):
        raise InputError(f"{source.name} has a header but no rows")
    return table


def _people(table: Table) -> dict[str, Person]:
    is_plink = table.find("iid") is not None
    id_column = table.require("iid" if is_plink else "id")
    ids = table.texts(id_column)
    fathers = table.texts(table.require(*(_FATHER[:-1] if is_plink else _FATHER)))
    mothers = table.texts(table.require(*_MOTHER))
    sex_column, twin_column = table.require(*_SEX), table.find("twin")
    sexes = table.texts(sex_column)
    twins = [""] * len(table) if twin_column is None else table.texts(twin_column)
    nobody = {*_NOBODY} | ({"NA"} - set(ids))

    people: dict[str, Person] = {}
    for row, name in enumerate(ids):
        if name in _NOBODY:
            cause = f"{name} cannot be an id, as it means an unknown parent"
            raise table.error(row, id_column, cause if name else "the cell is empty")
        if name in people:
            first = table.lines[ids.index(name)]
            raise table.error(row, id_column, f"{name} is repeated from {table.unit} {first}")
        if (sex := SEX_WORDS.get(sexes[row].casefold())) is None:
            raise table.error(row, sex_column, sex_fault(sexes[row]))
        father, mother = (None if p in nobody else p for p in (fathers[row], mothers[row]))
        # Were NA a label, it would make twins of everyone whom R wrote out as having none.
        twin = "" if twins[row].upper() in (*_NOBODY, "0.0", "NA", "NO", "FALSE") else twins[row]
        people[name] = Person(father, mother, sex, twin)
    return people


def read_pedigree_file(
    path: str, add_founders: bool = False, columns: Sequence[str] = ("missing", "family")
) -> PedigreeFile:
    """A pedigree, and its further `columns`. PLINK's family id counts as `family`."""
    table = _table(Source(path, "a pedigree"))
    people = _people(table)
    places = {person: table.place(row) for row, person in enumerate(people)}
    further = {}
    for name in columns:
        is_fid = name == "family" and table.find("iid") is not None
        if (column := table.find(name, *["fid"] * is_fid)) is not None:
            further[name] = dict(zip(people, table.columns[column], strict=True))
    if add_founders:
        parents = [parent for person in people.values() for parent in person[:2] if parent]
        people |= {parent: Person() for parent in parents if parent not in people}
    return PedigreeFile(checked_pedigree(table.name, people, places), further, places)


def read_pedigree(path: str, add_founders: bool = False) -> Pedigree:
    """With `add_founders`, a parent who has no row is added instead of refused."""
    return read_pedigree_file(path, add_founders, ()).pedigree
