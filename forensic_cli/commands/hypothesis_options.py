"""The forms of kinship hypotheses that several commands take."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

from forensic_cli.commands.options import option
from forensic_cli.errors import InputError, listing
from forensic_cli.genetics.pedigree import UNRELATED, Pedigree
from forensic_cli.genetics.relationships import RELATIONSHIPS
from forensic_cli.io.pedigrees import read_pedigree

HYPOTHESES = "Hypotheses (one form)"
# The options of each form, led by the one that chooses it.
FORMS = [("hp", "hd"), ("relationship", "versus"), ("pedigree", "missing")]


def rival_options(forms: list[tuple[str, ...]]) -> list[tuple[str, str]]:
    """For `ALTERNATIVES`: the options of one form exclude those of every other."""
    return [
        (a, b) for i, form in enumerate(forms) for other in forms[:i] for a in form for b in other
    ]


def chosen_form(values: dict[str, object], forms: list[tuple[str, ...]]) -> str | None:
    """The leading option of the one form that is given, if any is."""
    given = [(form[0], used) for form in forms if (used := [name for name in form if values[name]])]
    if len(given) > 1:
        clash = listing(f"--{used[0]}" for _, used in given)
        raise InputError(f"{clash} belong to different forms of hypotheses; give one form")
    for leader, used in given:
        if not values[leader]:
            raise InputError(f"--{used[0]} needs --{leader}")
        if leader == "pedigree" and not values["missing"]:
            raise InputError("--pedigree needs --missing, the id of the missing person")
    return given[0][0] if given else None


@dataclass(frozen=True)
class HypothesisOptions:
    ALTERNATIVES: ClassVar = rival_options([*FORMS])

    hp: Annotated[str | None, option("--hp", "FILE|NAME", "The pedigree of Hp.", HYPOTHESES)] = None
    hd: Annotated[
        str | None,
        option(
            "--hd",
            "FILE|NAME",
            "The pedigree of Hd, or unrelated (default for two people).",
            HYPOTHESES,
        ),
    ] = None
    relationship: Annotated[
        str | None,
        option("--relationship", "NAME", f"Hp for a pair: {listing(RELATIONSHIPS)}.", HYPOTHESES),
    ] = None
    versus: Annotated[
        str | None, option("--versus", "NAME", "Hd for the pair. Default: unrelated.", HYPOTHESES)
    ] = None
    pedigree: Annotated[
        str | None, option("--pedigree", "FILE", "The family of a missing person.", HYPOTHESES)
    ] = None
    missing: Annotated[
        str | None, option("--missing", "ID", "The missing person in that pedigree.", HYPOTHESES)
    ] = None
    add_founders: Annotated[
        bool,
        option("--add-founders", None, "Add parents who have no row of their own.", HYPOTHESES),
    ] = False

    def read(self, path: str | None) -> Pedigree | None:
        """The pedigree of --hp, --hd or --pedigree."""
        if path is None:
            return None
        return UNRELATED if path.lower() == "unrelated" else read_pedigree(path, self.add_founders)
