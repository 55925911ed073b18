"""How `lr kinship` learns its cases: profiles, one form of hypotheses, and perhaps a sheet."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from forensic_cli.commands.hypothesis_options import (
    FORMS,
    HYPOTHESES,
    HypothesisOptions,
    chosen_form,
    rival_options,
)
from forensic_cli.commands.options import AllowEmpty, comma_list, inputs, option
from forensic_cli.errors import InputError, listing
from forensic_cli.genetics.cases import Cases, candidate_cases, lone_case, pedigree_case
from forensic_cli.genetics.pedigree import Pedigree
from forensic_cli.genetics.profiles import Profiles
from forensic_cli.genetics.relationships import Comparison, pair_comparison, trio_comparison
from forensic_cli.io.profiles import read_profiles

_FORMS: list[tuple[str, ...]] = [FORMS[0], (*FORMS[1], "pair"), (*FORMS[2], "poi"), ("trio",)]


@dataclass(frozen=True)
class CaseOptions:
    ALTERNATIVES: ClassVar = rival_options(_FORMS)

    hypotheses: HypothesisOptions
    files: Annotated[list[str] | None, inputs("PROFILES", "Files of profiles.")] = None
    profile: Annotated[
        list[str] | None,
        option("--profile", "ID:MARKER=A/B,...", "A profile typed here; repeat for more.", "Input"),
    ] = None
    pair: Annotated[
        tuple[str, str] | None,
        option("--pair", "A B", "The two profiles of --relationship, the elder first.", HYPOTHESES),
    ] = None
    poi: Annotated[
        list[str] | None,
        option(
            "--poi",
            "ID",
            "A candidate; repeat for more. Default: all outside the pedigree.",
            HYPOTHESES,
        ),
    ] = None
    trio: Annotated[
        str | None,
        option(
            "--trio", "MOTHER,CHILD,MAN", "The man, or an unrelated man, is the father.", HYPOTHESES
        ),
    ] = None
    cases: Annotated[
        str | None, option("--cases", "FILE", "A sheet of case, role and sample.", "Cases")
    ] = None
    keep_going: Annotated[
        bool,
        option("--keep-going", None, "Leave out the cases in error, and exit with 1.", "Cases"),
    ] = False
    allow_empty: AllowEmpty = False

    def form(self) -> str:
        if form := chosen_form(vars(self) | vars(self.hypotheses), _FORMS):
            return form
        raise InputError(
            "give the hypotheses: --hp, --relationship, --pedigree with --missing, or --trio"
        )

    def _members(self) -> list[str]:
        """The ids or roles of a pair or a trio, if they are named."""
        members = list(self.pair or comma_list(self.trio))
        if self.trio and len(members) != 3:
            raise InputError(f"--trio {self.trio}: name three, as MOTHER,CHILD,MAN")
        if len(set(members)) < len(members):
            raise InputError(
                f"{'--trio' if self.trio else '--pair'} names one twice: {listing(members)}"
            )
        return members

    def _built_in(self) -> Comparison:
        if self.hypotheses.relationship:
            return pair_comparison(
                self.hypotheses.relationship, self.hypotheses.versus or "unrelated"
            )
        return trio_comparison()

    def _profiles(self, named: list[str]) -> Profiles:
        return read_profiles(
            self.files or ([] if self.profile else ["-"]),
            self.profile or (),
            named=set(named),
            tolerate_conflicts=self.keep_going and self.cases is not None,
            allow_empty=self.allow_empty,
        )

    def _from_sheet(
        self, path: str, first: Pedigree | None, second: Pedigree | None
    ) -> Cases | None:
        from forensic_cli.genetics.case_sheet import missing_cases, role_cases, template_cases
        from forensic_cli.io.case_sheet import read_case_sheet

        sheet = read_case_sheet(path, self.allow_empty)
        profiles = self._profiles([entry.sample for entry in sheet])
        if not sheet:
            return None
        if first is None:
            roles = self._members() or _the_two([entry.role for entry in sheet], "roles")
            return role_cases(self._built_in(), roles, sheet, profiles)
        if self.hypotheses.missing:
            return missing_cases(first, self.hypotheses.missing, self.poi or (), sheet, profiles)
        return template_cases(first, second, sheet, profiles)

    def read(self) -> Cases | None:
        """The cases, or None where --allow-empty lets there be none."""
        given, members, built_in = self.hypotheses, self._members(), self._built_in()
        first, second = given.read(given.hp or given.pedigree), given.read(given.hd)
        if self.cases:
            return self._from_sheet(self.cases, first, second)
        in_pedigrees = [
            person for pedigree in (first, second) if pedigree for person in pedigree.people
        ]
        profiles = self._profiles([*members, *(self.poi or ()), *in_pedigrees])
        if self.allow_empty and not profiles.ids:
            return None
        if first is None:
            return lone_case(
                built_in, profiles, members or _the_two(list(profiles.ids), "profiles")
            )
        if not given.missing:
            return pedigree_case(first, second, profiles)
        cases = candidate_cases(first, given.missing, self.poi or (), profiles)
        if not cases.names and not self.allow_empty:
            raise InputError(
                f"there is no candidate, as every profile is of someone in {first.name}"
            )
        return cases if cases.names else None


def _the_two(names: list[str], noun: str) -> list[str]:
    if len(names := list(dict.fromkeys(names))) != 2:
        raise InputError(
            f"a relationship is between two {noun}, not {len(names)}; "
            f"--pair chooses them from {listing(names)}"
        )
    return names
