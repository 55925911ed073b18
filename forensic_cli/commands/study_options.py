"""The hypotheses, the known profiles and the people still to be typed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from forensic_cli.commands.genetic_options import GeneticOptions
from forensic_cli.commands.hypothesis_options import FORMS, HypothesisOptions, chosen_form
from forensic_cli.commands.options import comma_list, option
from forensic_cli.errors import InputError
from forensic_cli.genetics.markers import Marker
from forensic_cli.genetics.pedigree import Pedigree
from forensic_cli.genetics.profiles import Profiles
from forensic_cli.genetics.relationships import pair_comparison
from forensic_cli.genetics.study import (
    NOBODY,
    Cast,
    Study,
    independent_markers,
    make_study,
    missing_cast,
    pair_cast,
    pedigree_cast,
)

PEOPLE = "Who is typed"
NO_HYPOTHESES = "give the hypotheses: --relationship, --pedigree with --missing, or --hp and --hd"


@dataclass(frozen=True)
class StudyOptions:
    hypotheses: HypothesisOptions
    genetics: GeneticOptions
    given: Annotated[
        str | None, option("--given", "FILE", "The profiles that are known already.", PEOPLE)
    ] = None
    typed: Annotated[
        str | None, option("--typed", "ID,ID", "People of the pedigree still to be typed.", PEOPLE)
    ] = None

    def form(self) -> str | None:
        form = chosen_form(vars(self.hypotheses), [*FORMS])
        if form is None and (self.given or self.typed):
            raise InputError(NO_HYPOTHESES)
        return form

    @cached_property
    def _pedigrees(self) -> tuple[Pedigree | None, Pedigree | None]:
        chosen = self.hypotheses
        return chosen.read(chosen.hp or chosen.pedigree), chosen.read(chosen.hd)

    @cached_property
    def _known(self) -> Profiles:
        if self.given is None:
            return NOBODY
        from forensic_cli.io.profiles import read_profiles

        members = {person for each in self._pedigrees if each for person in each.people}
        return read_profiles([self.given], named=members)

    @cached_property
    def markers(self) -> list[Marker]:
        genetics = self.genetics
        wanted, skip_unknown = comma_list(genetics.markers), genetics.skip_unknown_markers
        return independent_markers(genetics.read_markers(), self._known, wanted, skip_unknown)

    def _cast(self, added: Sequence[str]) -> Cast:
        chosen, (first, second) = self.hypotheses, self._pedigrees
        typed = [*comma_list(self.typed), *added]
        if chosen.relationship:
            if typed:
                raise InputError("--typed and --candidates need a pedigree, not --relationship")
            comparison = pair_comparison(chosen.relationship, chosen.versus or "unrelated")
            return pair_cast(comparison, self._known)
        if first is None:
            raise InputError(NO_HYPOTHESES)
        if chosen.missing:
            return missing_cast(first, chosen.missing, self._known, typed)
        return pedigree_cast(first, second, self._known, typed)

    def studies(self, additions: Sequence[Sequence[str]] = ()) -> list[Study]:
        """The study that the options describe, then one for each group added to --typed."""
        if self.form() == "hp" and not comma_list(self.typed) and not (additions and self.given):
            raise InputError("--hp needs --typed, the people who are still to be typed")
        casts = [self._cast(added) for added in [(), *additions]]
        if names := comma_list(self.genetics.dropout_in):
            # A name may belong to just one of the added groups.
            roles = {role for cast in casts for role in cast.case.roles}
            casts = [
                cast.with_dropout_in([n for n in names if n in cast.case.roles or n not in roles])
                for cast in casts
            ]
        return [make_study(cast, self.markers, check=cast is casts[0]) for cast in casts]
