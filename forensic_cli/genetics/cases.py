"""Which samples make up each case, for each form of hypotheses."""

from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Ints
from forensic_cli.errors import InputError, listing, suggestion, warn
from forensic_cli.genetics.pedigree import UNRELATED, Pedigree
from forensic_cli.genetics.profiles import Profiles
from forensic_cli.genetics.relationships import Comparison, missing_comparison, pedigree_comparison

ABSENT = -1


class Cases(NamedTuple):
    """Case c has row `samples[c, i]` of the `profiles`, or `ABSENT`, as the comparison's profile i.

    `roles[i]` is what the user calls that profile, `drops` says where drop-out applies, and
    `faults` holds the message of each case that is already known to be in error.
    """

    comparison: Comparison
    profiles: Profiles
    names: Sequence[str]
    roles: Sequence[str]
    samples: Ints
    drops: Bools
    faults: Mapping[int, str] = MappingProxyType({})

    def with_dropout_in(self, names: Collection[str]) -> "Cases":
        """Drop-out in these roles and samples alone. A candidate's role is the missing person."""
        rows = self.profiles.rows
        for name in names:
            if name not in self.roles and name not in rows:
                hint = suggestion(name, [*self.roles, *self.profiles.ids[:2000]])
                raise InputError(f"--dropout-in: there is no profile {name}{hint}")
        by_role = np.array([role in names for role in self.roles], bool)
        by_sample = np.isin(self.samples, [rows[name] for name in names if name in rows])
        return self._replace(drops=by_role | by_sample)


def make_cases(
    comparison: Comparison,
    profiles: Profiles,
    names: Sequence[str],
    roles: Sequence[str],
    samples: Ints,
) -> Cases:
    return Cases(comparison, profiles, names, roles, samples, np.ones(samples.shape, bool))


def lone_case(comparison: Comparison, profiles: Profiles, ids: Sequence[str]) -> Cases:
    """One case, named 1, of the profiles with these ids."""
    samples = np.array([[profiles.row(sample) for sample in ids]])
    return make_cases(comparison, profiles, ["1"], ids, samples)


def people_in(
    pedigrees: Sequence[Pedigree], typed: Sequence[str], noun: str = "profile"
) -> list[str]:
    """Those of the `typed` who are in Hp or Hd. The others are left out, with a warning."""
    hp = pedigrees[0]
    if not any(person in hp for person in typed):
        raise InputError(
            f"no {noun} is of a person in {hp.name}: it has {listing(hp.people)}, "
            f"and the {noun}s are {listing(typed)}"
        )
    if outside := [p for p in typed if not any(p in pedigree for pedigree in pedigrees)]:
        warn(f"the {noun} of {listing(outside)} is in neither pedigree, and is left out")
    return [person for person in typed if any(person in pedigree for pedigree in pedigrees)]


def default_hd(typed: Sequence[str]) -> Pedigree:
    if len(typed) > 2:
        raise InputError(
            f"--hd is needed with {len(typed)} profiles: give a pedigree, or --hd unrelated if "
            "none of them are related under Hd, not even a mother and her child"
        )
    return UNRELATED


def _require_named(pedigrees: Sequence[Pedigree], profiles: Profiles) -> None:
    """Someone whose sample was left out must not pass for untyped."""
    for sample, message in profiles.rejected.items():
        if any(sample in pedigree for pedigree in pedigrees):
            raise InputError(message)


def pedigree_case(hp: Pedigree, hd: Pedigree | None, profiles: Profiles) -> Cases:
    _require_named([hp, hd or UNRELATED], profiles)
    hd = hd or default_hd(profiles.ids)
    people = people_in([hp, hd], profiles.ids)
    return lone_case(pedigree_comparison(hp, hd, people), profiles, people)


def split_references(
    pedigree: Pedigree, typed: Sequence[str], named: Sequence[str], noun: str = "profile"
) -> tuple[list[str], list[str]]:
    """The references, and the candidates: those `named`, or else all outside the pedigree."""
    for person in named:
        if person in pedigree:
            raise InputError(
                f"--poi {person} is in {pedigree.name}; a candidate must be outside it"
            )
    references = [person for person in typed if person in pedigree]
    if not references:
        warn(
            f"no {noun} is of a person in {pedigree.name}, so there is no reference to compare with"
        )
    return references, list(dict.fromkeys(named)) or [p for p in typed if p not in pedigree]


def candidate_cases(
    pedigree: Pedigree, missing: str, named: Sequence[str], profiles: Profiles
) -> Cases:
    """A case for each candidate, named by its id, with the pedigree's profiles and its own."""
    pedigree.require(missing, "--missing")
    _require_named([pedigree], profiles)
    references, candidates = split_references(pedigree, profiles.ids, named)
    samples = np.empty((len(candidates), len(references) + 1), np.intp)
    samples[:, :-1] = [profiles.row(person) for person in references]
    samples[:, -1] = [profiles.row(person) for person in candidates]
    comparison = missing_comparison(pedigree, missing, references)
    return make_cases(comparison, profiles, candidates, [*references, missing], samples)
