"""Options that the glass commands share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from forensic_cli.arrays import Bools, Floats
from forensic_cli.commands.options import DEFAULT_SEED, Seed, comma_list, option
from forensic_cli.errors import InputError
from forensic_cli.glass.assessment import hypotheses, weighted_prior
from forensic_cli.glass.measurements import Measurements, Transform
from forensic_cli.glass.settings import Method, Settings
from forensic_cli.io.glass import GlassFiles
from forensic_cli.io.numbers import BadCell, parse_numbers

SCALE, MODEL, QUESTION = "The measurements", "The model", "The question"
TYPICALITY_COLUMNS = {
    "typicality": "The share of training items that fit their best type no better than this one.",
    "atypical": "yes if that is below 0.01, or the item has an element that no training item has.",
}


def _names(text: str | None, flag: str) -> list[str] | None:
    if text is not None and not comma_list(text):
        raise InputError(f"{flag} is empty")
    return None if text is None else comma_list(text)


@dataclass(frozen=True)
class ScaleOptions:
    denominator: Annotated[
        str,
        option(
            "--denominator", "ELEMENT", "Divide by this column; none if they are ratios.", SCALE
        ),
    ] = "O"
    transform: Annotated[
        Transform, option("--transform", None, "Applied to the ratios; sqrt takes zeros.", SCALE)
    ] = "sqrt"
    elements: Annotated[
        str | None, option("--elements", "A,B", "Use these alone, not every column.", SCALE)
    ] = None

    def measurements(self, files: GlassFiles) -> Measurements:
        if not self.denominator.strip():
            raise InputError("--denominator is empty: name an element, or none")
        denominator = None if self.denominator.lower() == "none" else self.denominator
        elements = _names(self.elements, "--elements") or ()
        return files.measurements(files.scale(denominator, self.transform, elements))


@dataclass(frozen=True)
class ModelOptions:
    split: Annotated[
        str | None,
        option(
            "--split",
            "A,B",
            "configurations: the elements whose presence makes the clusters; by default up to "
            "four that a tenth of the items lack.",
            MODEL,
        ),
    ] = None
    clusters: Annotated[
        int | None,
        option(
            "--clusters", "K", "The most: 10 for integrated, 5 for hierarchical and kmeans.", MODEL
        ),
    ] = None
    chains: Annotated[int, option("--chains", "N", "integrated: chains to run.", MODEL)] = 8
    iterations: Annotated[
        int, option("--iterations", "N", "integrated: sweeps of each chain.", MODEL)
    ] = 200
    power: Annotated[
        float | None,
        option("--power", "BETA", "Raise likelihoods to this power; by default learnt.", MODEL),
    ] = None
    neighbour_weight: Annotated[
        float | None,
        option(
            "--neighbour-weight",
            "OMEGA",
            "integrated: the weight of like items against the mixture, 0 to 1; by default learnt.",
            MODEL,
        ),
    ] = None
    seed: Seed = DEFAULT_SEED

    def settings(self, method: Method) -> Settings:
        return Settings(
            method=method,
            split=_names(self.split, "--split"),
            clusters=self.clusters,
            chains=self.chains,
            iterations=self.iterations,
            power=self.power,
            neighbour_weight=self.neighbour_weight,
            seed=self.seed,
        )

    def idle(self, methods: Sequence[str]) -> list[str]:
        """Warnings of options that were given, and that none of these methods takes."""
        takers = {
            "--split": (self.split, ["configurations"]),
            "--clusters": (self.clusters, ["hierarchical", "kmeans", "integrated"]),
            "--neighbour-weight": (self.neighbour_weight, ["integrated"]),
        }
        return [
            f"{flag} has no effect: it is for --method {', '.join(users)}"
            for flag, (value, users) in takers.items()
            if value is not None and not set(users) & set(methods)
        ]


@dataclass(frozen=True)
class QuestionOptions:
    prior: Annotated[
        str,
        option(
            "--prior",
            "PRIOR",
            "database (the training shares), equal, or weights for all types: car=3,bulb=1.",
            QUESTION,
        ),
    ] = "database"
    hp: Annotated[
        str | None,
        option("--hp", "TYPE,TYPE", "Write evidence: the LR for this group of types.", QUESTION),
    ] = None
    hd: Annotated[
        str | None,
        option("--hd", "TYPE,TYPE", "The opposing group; by default all other types.", QUESTION),
    ] = None
    joint: Annotated[
        bool,
        option("--joint", None, "integrated: sample again with the questioned items in.", QUESTION),
    ] = False

    def groups(self, types: Sequence[str]) -> tuple[Bools, Bools] | None:
        if self.hp is None:
            if self.hd is not None:
                raise InputError("--hd needs --hp")
            return None
        return hypotheses(types, comma_list(self.hp), _names(self.hd, "--hd"))

    def stated_prior(self, types: Sequence[str]) -> Floats | None:
        """The prior on types, or None if it is the database's."""
        if self.prior.lower() == "database":
            return None
        if self.prior.lower() == "equal":
            return np.full(len(types), 1 / len(types))
        weights: dict[str, float] = {}
        for entry in comma_list(self.prior):
            name, equals, weight = (part.strip() for part in entry.rpartition("="))
            if not equals:
                raise InputError(
                    f"--prior {self.prior}: give database, equal, or weights such as car=3,bulb=1"
                )
            if name.casefold() in map(str.casefold, weights):
                raise InputError(f"--prior names {name} twice")
            try:
                weights[name] = float(parse_numbers([weight])[0])
            except BadCell:
                raise InputError(f"--prior {entry}: the weight is not a number") from None
        return weighted_prior(types, weights)
