"""How both dvi commands take in an event: from a laboratory's files, or from Familias."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

from forensic_cli.commands.genetic_options import (
    FAMILIAS_RIVALS,
    FamiliasPath,
    GeneticOptions,
    model_in_force,
)
from forensic_cli.commands.options import AllowEmpty, comma_list, option
from forensic_cli.dvi.event import DEFAULT_DROPOUT, DEFAULT_SEX_ERROR, REMAINS, Event, make_event
from forensic_cli.dvi.fragments import merge_fragments
from forensic_cli.dvi.pairs import Pairs, genotype_pairs
from forensic_cli.errors import InputError, listing
from forensic_cli.genetics.model import MarkerModel
from forensic_cli.io.dvi_tables import missing_people
from forensic_cli.io.messages import progress
from forensic_cli.io.numbers import parse_log10
from forensic_cli.io.pedigrees import read_pedigree_file
from forensic_cli.io.profiles import read_profiles

EVENT = "The event"
_DEGRADED = MarkerModel(dropout=DEFAULT_DROPOUT)


@dataclass(frozen=True)
class EventOptions:
    ALTERNATIVES: ClassVar = [*FAMILIAS_RIVALS, ("fam", "pedigree"), ("fam", "given")]

    pedigree: Annotated[
        str | None,
        option("--pedigree", "FILE", "All the families, with 1 in a column missing.", EVENT),
    ] = None
    given: Annotated[
        list[str] | None,
        option("--given", "FILE", "Profiles of relatives, or of the missing themselves.", EVENT),
    ] = None
    add_founders: Annotated[
        bool, option("--add-founders", None, "Add parents who have no row of their own.", EVENT)
    ] = False
    sex_error: Annotated[
        float,
        option("--sex-error", "E", "The factor for a wrong sex: 0 excludes, 1 ignores sex.", EVENT),
    ] = DEFAULT_SEX_ERROR
    merge_lr: Annotated[
        str, option("--merge-lr", "LR|off", "The LR at which samples are one body.", EVENT)
    ] = "1e9"
    fam: FamiliasPath = None
    allow_empty: AllowEmpty = False

    def has_genotypes(self) -> bool:
        return bool(self.pedigree or self.given or self.fam)

    def log10_merge_lr(self) -> float | None:
        if self.merge_lr.strip().casefold() == "off":
            return None
        if not 0 < (log10_lr := parse_log10(self.merge_lr, "--merge-lr")) < math.inf:
            raise InputError(f"--merge-lr {self.merge_lr}: give a finite LR above 1, or off")
        return log10_lr

    def _settings(self, genetics: GeneticOptions) -> dict[str, Any]:
        return {
            "dropout_in": _dropout_in(genetics),
            "sex_error": self.sex_error,
            "wanted": comma_list(genetics.markers),
            "skip_unknown": genetics.skip_unknown_markers,
        }

    def _from_familias(self, path: str, files: list[str] | None, genetics: GeneticOptions) -> Event:
        from forensic_cli.io.familias import read_familias

        rivals = {"other remains": files, "--pedigree": self.pedigree, "--given": self.given}
        rivals |= {"--freqs": genetics.freqs, "--population": genetics.population}
        if extra := [name for name, value in rivals.items() if value]:
            raise InputError(f"--fam holds the whole event, so it takes no {listing(extra)}")
        file = read_familias(path)
        remains, references, pedigree, missing, names = file.event()
        stored = file.models(genetics.settings(), comma_list(genetics.markers))
        stored = {name: model._replace(dropout=DEFAULT_DROPOUT) for name, model in stored.items()}
        markers = genetics.read_markers(file.frequencies(), stored, _DEGRADED)
        settings = self._settings(genetics)
        return make_event(remains, references, pedigree, missing, markers, names, **settings)

    def read(self, files: list[str] | None, genetics: GeneticOptions) -> Event:
        self.log10_merge_lr()
        if self.fam:
            return self._from_familias(self.fam, files, genetics)
        if not self.pedigree or not self.given:
            absent = "--given" if self.pedigree else "--pedigree"
            raise InputError(f"{absent} is needed: give --pedigree, --given and --freqs, or --fam")
        markers = genetics.read_markers(default=_DEGRADED)
        file = read_pedigree_file(self.pedigree, self.add_founders)
        missing, names = missing_people(file), file.columns.get("family")
        given = read_profiles(self.given, named=file.pedigree.people, allow_empty=True)
        remains = read_profiles(files or ["-"], allow_empty=self.allow_empty)
        settings = self._settings(genetics)
        return make_event(remains, given, file.pedigree, missing, markers, names, **settings)

    def weigh(self, event: Event) -> Pairs:
        with progress("Merging samples", 1) as advance:
            bodies = merge_fragments(event, self.log10_merge_lr(), advance)
        with progress("Weighing pairs", 1) as advance:
            return genotype_pairs(event, bodies, advance)

    def in_force(self, event: Event, genetics: GeneticOptions) -> tuple[list[str], dict[str, Any]]:
        """The model as notes for a terminal, and in full for the audit log."""
        notes, model = model_in_force(event.markers)
        dropout_in = _dropout_in(genetics) or ["all profiles"]
        where = f"Drop-out in {listing(dropout_in, 6)}. " * any(
            m.model.dropout for m in event.markers
        )
        notes.append(f"{where}Sex error {self.sex_error:g}; merge LR {self.merge_lr}.")
        own = {"dropout_in": dropout_in, "sex_error": self.sex_error, "merge_lr": self.merge_lr}
        return notes, model | own


def _dropout_in(genetics: GeneticOptions) -> list[str] | None:
    """Without --dropout, remains have some drop-out, and references only if they are named."""
    named = comma_list(genetics.dropout_in)
    return list(dict.fromkeys([REMAINS, *named])) if genetics.dropout is None else named or None
