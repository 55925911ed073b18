"""A day's cases: a sheet gives each case's samples their roles in one pair of hypotheses."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Ints
from forensic_cli.errors import InputError, listing, suggestion, warn
from forensic_cli.genetics.alleles import NO_ALLELE
from forensic_cli.genetics.cases import (
    ABSENT,
    Cases,
    default_hd,
    make_cases,
    people_in,
    split_references,
)
from forensic_cli.genetics.pedigree import Pedigree
from forensic_cli.genetics.profiles import Profiles
from forensic_cli.genetics.relationships import Comparison, missing_comparison, pedigree_comparison


class Entry(NamedTuple):
    """One row of the sheet. `place` is its file and line."""

    case: str
    role: str
    sample: str
    place: str = "the sheet"


def _roles(sheet: Sequence[Entry]) -> list[str]:
    return list(dict.fromkeys(entry.role for entry in sheet))


def _by_case(sheet: Sequence[Entry]) -> dict[str, list[Entry]]:
    by_case: dict[str, list[Entry]] = {}
    for entry in sheet:
        by_case.setdefault(entry.case, []).append(entry)
    return by_case


def _respelled(sheet: Sequence[Entry], known: Iterable[str]) -> list[Entry]:
    """Mother and mother are one role, unless the hypotheses have both."""
    spellings: dict[str, set[str]] = {}
    for role in known:
        spellings.setdefault(role.casefold(), set()).add(role)
    for role in _roles(sheet):
        spellings.setdefault(role.casefold(), {role})
    one = {key: role for key, (role, *more) in spellings.items() if not more}
    return [
        Entry(case, one.get(role.casefold(), role), sample, place)
        for case, role, sample, place in sheet
    ]


def _misspelling(role: str, known: Iterable[str], entries: Sequence[Entry]) -> str:
    """A hint, if an unknown role resembles one that its case lacks and would leave untyped."""
    present = _roles(entries)
    return suggestion(role, [other for other in known if other not in present])


def _pooled(profiles: Profiles, rows: Sequence[int], role: str) -> Ints:
    """The genotypes of several samples of one person, as from two kits."""
    pooled: Ints = profiles.genotypes[rows[0]].copy()
    for row in rows[1:]:
        other = profiles.genotypes[row]
        empty = pooled[:, 0] == NO_ALLELE
        differ = ~empty & (other[:, 0] != NO_ALLELE) & (pooled != other).any(axis=1)
        if differ.any():
            raise InputError(
                f"the samples of {role}, {listing(profiles.ids[row] for row in rows)}, have "
                f"conflicting genotypes at {profiles.markers[int(differ.argmax())]}"
            )
        pooled[empty] = other[empty]
    return pooled


def _case_rows(
    entries: Sequence[Entry], column: Mapping[str, int], profiles: Profiles
) -> list[list[int]]:
    """The rows of the profiles that fill each role."""
    rows: list[list[int]] = [[] for _ in column]
    role_of: dict[str, str] = {}
    for _, role, sample, place in entries:
        if role not in column and (hint := _misspelling(role, column, entries)):
            raise InputError(f"{place}: the hypotheses have no role {role}{hint}")
        if role in column and sample:
            if role_of.setdefault(sample, role) != role:
                raise InputError(f"{place}: {sample} is both {role_of[sample]} and {role}")
            try:
                rows[column[role]].append(profiles.row(sample))
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
    return rows


def _fill(
    comparison: Comparison, roles: Sequence[str], sheet: Sequence[Entry], profiles: Profiles
) -> Cases:
    by_case = _by_case(sheet)
    column = {role: index for index, role in enumerate(roles)}
    samples, faults = [], {}
    pools: list[tuple[list[int], Ints]] = []
    for case, entries in enumerate(by_case.values()):
        chosen = []
        try:
            for role, rows in zip(roles, _case_rows(entries, column, profiles), strict=True):
                if len(rows) > 1:
                    pools.append((rows, _pooled(profiles, rows, role)))
                    rows = [len(profiles.ids) + len(pools) - 1]
                chosen.append(rows[0] if rows else ABSENT)
        except InputError as error:
            chosen, faults[case] = [ABSENT] * len(roles), str(error)
        samples.append(chosen)
    if pools:
        sex = profiles.sex
        profiles = replace(
            profiles,
            ids=[
                *profiles.ids,
                *("+".join(profiles.ids[row] for row in rows) for rows, _ in pools),
            ],
            genotypes=np.concatenate([profiles.genotypes, [pooled for _, pooled in pools]]),
            sex=sex if sex is None else np.append(sex, [sex[rows].max() for rows, _ in pools]),
        )
    cases = make_cases(
        comparison,
        profiles,
        list(by_case),
        roles,
        np.array(samples, np.intp).reshape(-1, len(roles)),
    )
    return cases._replace(faults=faults)


def role_cases(
    comparison: Comparison, roles: Sequence[str], sheet: Sequence[Entry], profiles: Profiles
) -> Cases:
    """The cases of a pair or a trio whose `roles` are named in order."""
    sheet = _respelled(sheet, roles)
    present = _roles(sheet)
    for role in roles:
        if role not in present:
            raise InputError(
                f"no case has the role {role}{suggestion(role, present)}; "
                f"the sheet has {listing(present)}"
            )
    # A spare role in a case that lacks one of its own may be that role misspelt.
    short = [found for found in map(_roles, _by_case(sheet).values()) if set(roles) - set(found)]
    if spare := sorted({role for found in short for role in found} - set(roles)):
        warn(f"the role {listing(spare)} is not one of {listing(roles)}, and is left out")
    return _fill(comparison, roles, sheet, profiles)


def template_cases(
    hp: Pedigree, hd: Pedigree | None, sheet: Sequence[Entry], profiles: Profiles
) -> Cases:
    """The cases of two pedigrees whose ids are roles."""
    sheet = _respelled(sheet, [*hp.people, *(hd.people if hd else ())])
    hd = hd or default_hd(_roles(sheet))
    roles = people_in([hp, hd], _roles(sheet), "role")
    return _fill(pedigree_comparison(hp, hd, roles), roles, sheet, profiles)


def missing_cases(
    pedigree: Pedigree,
    missing: str,
    named: Sequence[str],
    sheet: Sequence[Entry],
    profiles: Profiles,
) -> Cases:
    """The cases of a missing person, whose candidates have the roles outside the pedigree.

    A case with several candidates becomes one for each, named CASE:SAMPLE.
    """
    pedigree.require(missing, "--missing")
    sheet = _respelled(sheet, [*pedigree.people, *named])
    references, outside = split_references(pedigree, _roles(sheet), named, "role")
    if absent := set(outside) - set(_roles(sheet)):
        raise InputError(f"--poi: no case has the role {listing(sorted(absent))}")
    if not outside:
        raise InputError(f"the sheet has no candidate, as all its roles are in {pedigree.name}")
    comparison = missing_comparison(pedigree, missing, references)
    candidate = comparison.hd.people[-1]
    expanded = []
    for case, entries in _by_case(sheet).items():
        found = [entry for entry in entries if entry.role in outside]
        slips = [] if named else [e for e in found if _misspelling(e.role, references, entries)]
        found = [entry for entry in found if entry not in slips]
        for entry in found or [Entry(case, candidate, "")]:
            name = f"{case}:{entry.sample}" if len(found) > 1 else case
            expanded += [
                each._replace(case=name)
                for each in entries
                if each.role in pedigree or each in slips
            ]
            expanded.append(entry._replace(case=name, role=candidate))
    cases = _fill(comparison, [*references, candidate], expanded, profiles)
    return cases._replace(roles=[*references, missing])
