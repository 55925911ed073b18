"""DNA profiles, in every layout that laboratories export.

A layout's module turns a file into `Calls`, and `assembly` turns those into `Profiles`. The
layout is recognised by content, and its module is imported only when it is met.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

import numpy as np

from forensic_cli.arrays import Coded, Ints
from forensic_cli.errors import InputError
from forensic_cli.genetics.profiles import Profiles
from forensic_cli.io.profiles.assembly import assemble, warn_of_y_markers
from forensic_cli.io.profiles.calls import Calls, distinct_numbers
from forensic_cli.io.profiles.grid import MARKER_COLUMNS
from forensic_cli.io.profiles.wide import markers_in_rows, people_in_rows
from forensic_cli.io.report import Column
from forensic_cli.io.source import MAX_FILE_BYTES, Source
from forensic_cli.io.table import Table, read_chunks
from forensic_cli.names import name_key


def _is_long(table: Table) -> bool:
    return "allele1" in table.keys and table.find(*MARKER_COLUMNS) is not None


def _marker_column(table: Table) -> int | None:
    """The first named column, if it holds the markers."""
    column = next(i for i, key in enumerate(table.keys) if key)
    return column if table.keys[column] in map(name_key, MARKER_COLUMNS) else None


def _table_calls(first: Table, rest: Iterator[Table], named: Collection[str]) -> Calls:
    chunks = chain([first], rest)
    if _is_long(first):
        from forensic_cli.io.profiles.long import long_calls

        return long_calls(first, chunks, first.require(*MARKER_COLUMNS), named)
    if (column := _marker_column(first)) is not None:
        return markers_in_rows(first, chunks, column)
    return people_in_rows(first, chunks)


def _document_calls(source: Source) -> Calls | None:
    """The calls of an input that is not a table."""
    if source.is_xml():
        from forensic_cli.io.profiles.codis import codis_calls

        return codis_calls(source)
    if source.is_familias():
        from forensic_cli.io.familias import read_familias

        return read_familias(source).calls()
    return None


def _read_calls(path: str, named: Collection[str], allow_empty: bool) -> Calls:
    source = Source(path, "profiles")
    if (calls := _document_calls(source)) is None:
        chunks = read_chunks(source, allow_empty, MAX_FILE_BYTES, keep_blank_columns=True)
        calls = _table_calls(next(chunks), chunks, named)
    if not (len(calls.ids) or calls.rejected or allow_empty):
        raise InputError(f"{source.name} holds no profiles")
    return calls


def _checked(profiles: Profiles, allow_empty: bool) -> Profiles:
    if not (len(profiles.ids) or allow_empty):
        cause = next(iter(profiles.rejected.values()), "there is none in the input")
        raise InputError(f"no profile is left: {cause}")
    return profiles


def read_profiles(
    paths: Sequence[str],
    typed: Sequence[str] = (),
    *,
    named: Collection[str] = (),
    tolerate_conflicts: bool = False,
    allow_empty: bool = False,
) -> Profiles:
    """The profiles of the files (`-` is standard input) and of `typed` texts, merged by id.

    With neither, standard input is read. `named` is the ids that a pedigree or an option names,
    which are kept even if they look like controls. Mixtures and controls go to
    `Profiles.rejected`, and with `tolerate_conflicts` so do samples whose rows disagree.
    """
    paths = paths or ([] if typed else ["-"])
    files = [_read_calls(path, named, allow_empty) for path in paths]
    if typed:
        from forensic_cli.io.profiles.option import typed_calls

        files += map(typed_calls, typed)
    warn_of_y_markers(files)
    return _checked(assemble(files, True, tolerate_conflicts), allow_empty)


def read_populations(paths: Sequence[str]) -> tuple[Profiles, list[str]]:
    """The profiles, and each one's population, which is empty if no file names it."""
    files = [_read_calls(path, (), False) for path in paths]
    warn_of_y_markers(files)
    profiles = _checked(assemble(files), False)
    populations: dict[str, str] = {}
    for file in files:
        if file.population is not None:
            labels = list(file.population.labels)
            for sample, code in zip(file.ids, file.population.codes.tolist(), strict=True):
                own = labels[code]
                if (
                    own
                    and (known := populations.setdefault(sample, own)).casefold() != own.casefold()
                ):
                    raise InputError(f"{sample} is in two populations, {known} and {own}")
    return profiles, [populations.get(sample, "") for sample in profiles.ids]


def stream_profiles(path: str, allow_empty: bool = False) -> Iterator[Profiles]:
    """A database of any size in the standard layout, a chunk at a time; any other in one chunk.

    In the standard layout, rows that share an id are not merged. There is at least one chunk, and
    all have the same markers, but each has its own `alleles`.
    """
    source = Source(path, "profiles")
    if (calls := _document_calls(source)) is None:
        chunks = read_chunks(source, allow_empty, keep_blank_columns=True)
        first = next(chunks)
        if not _is_long(first) and _marker_column(first) is None:
            calls = people_in_rows(first, [first])
        if calls is not None and calls.separator == "/":
            warn_of_y_markers([calls])
            yield assemble([calls], merge=False)
            for chunk in chunks:
                yield assemble([people_in_rows(chunk, [chunk], "/")], merge=False)
            return
        source.limit(MAX_FILE_BYTES)
        calls = _table_calls(first, chunks, ())
    warn_of_y_markers([calls])
    yield _checked(assemble([calls]), allow_empty)


def _written_calls(profiles: Profiles) -> tuple[list[str], Ints]:
    """The distinct genotypes as text, and the code of each, with shape (markers, samples)."""
    names = ["-", *profiles.alleles]  # by index + 1, as NO_ALLELE is -1
    firsts, seconds = profiles.genotypes.T
    keys = (firsts + np.int64(1)) * len(names) + (seconds + 1)
    used, codes = distinct_numbers(keys, len(names) ** 2)
    pairs = (divmod(key, len(names)) for key in used.tolist())
    return [f"{names[first]}/{names[second]}" if first else "" for first, second in pairs], codes


def profile_columns(profiles: Profiles) -> dict[str, Column]:
    """The standard layout: id, sex if it is known, and a column of a/b for each marker."""
    columns: dict[str, Column] = {"id": profiles.ids}
    if profiles.sex is not None:
        columns["sex"] = Coded(["U", "M", "F"], profiles.sex)
    calls, codes = _written_calls(profiles)
    cells: list[Column]
    if len(profiles.ids) < max(len(calls), 100):  # few rows, and perhaps thousands of columns
        cells = np.array(calls, object)[codes].tolist()
    else:
        cells = [Coded(calls, own) for own in codes]
    return columns | dict(zip(profiles.markers, cells, strict=True))
