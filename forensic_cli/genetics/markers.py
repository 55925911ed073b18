"""Markers: a frequency table, a model and a place in the genome, and the arrays made from them."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.errors import InputError, listing, suggestion
from forensic_cli.genetics.model import MarkerModel
from forensic_cli.genetics.mutation import SNP_RATE, STR_RATE, mutation_matrix
from forensic_cli.names import marker_key

NEW_ALLELE_FREQ = 0.005
MAX_ALLELES = 2000

# For each marker, each allele's frequency: all above 0, and summing to 1.
Frequencies = Mapping[str, Mapping[str, float]]


class Position(NamedTuple):
    """`chrom` is 1 to 22, X or the like. Only markers with `cm` can be linked."""

    chrom: str
    cm: float | None = None


class Locus(NamedTuple):
    """A marker as one case sees it, ready for computing.

    The states are the `alleles` and then, if the model has one, the silent allele. `freq` has one
    entry per state. `paternal` and `maternal` are the mutation matrices over the visible alleles.
    """

    name: str
    alleles: tuple[str, ...]
    freq: Floats
    paternal: Floats
    maternal: Floats
    model: MarkerModel
    is_x: bool

    def mutates(self) -> bool:
        return self.model.male.model != "none" or self.model.female.model != "none"

    def lumps(self) -> bool:
        """Whether alleles that nobody shows can be merged into one without changing anything."""
        return "stepwise" not in (
            self.model.male.model_for(self.alleles),
            self.model.female.model_for(self.alleles),
        )

    def without_mutation(self) -> "Locus":
        """The locus that tells whether genotypes fit a pedigree, on which theta has no bearing."""
        staying = np.eye(len(self.alleles))
        return self._replace(paternal=staying, maternal=staying, model=_UNCHANGING)


_UNCHANGING = MarkerModel().updated({"mutation": "none"})


class Marker(NamedTuple):
    name: str
    table: Mapping[str, float]
    model: MarkerModel = MarkerModel()
    position: Position | None = None

    def is_x(self) -> bool:
        by_name = (key := marker_key(self.name)).startswith("dxs") or key == "hprtb"
        return by_name or (self.position is not None and self.position.chrom == "X")

    def frequencies(self, seen: Collection[str]) -> Mapping[str, float]:
        """The table of a case in which the `seen` alleles occur.

        New alleles join it, and rare ones rise to `min_freq`. The unseen alleles give up the
        difference, so that no seen allele gets rarer; if they cannot, all are rescaled.
        """
        floor = self.model.min_freq or 0.0
        raised = {a: max(self.table.get(a, floor or NEW_ALLELE_FREQ), floor) for a in seen}
        if all(self.table.get(allele) == freq for allele, freq in raised.items()):
            return self.table
        merged = {**self.table, **raised}
        taken = sum(raised.values())
        unseen = sum(freq for allele, freq in merged.items() if allele not in raised)
        if unseen == 0 or taken >= 1:
            return {allele: freq / (taken + unseen) for allele, freq in merged.items()}
        return {a: raised.get(a, freq * (1 - taken) / unseen) for a, freq in merged.items()}

    def locus(self, seen: Collection[str] = ()) -> Locus:
        """The arrays for a case with the `seen` alleles. New ones follow those of the table."""
        table, model = self.frequencies(seen) if seen else self.table, self.model
        alleles, freq = tuple(table), np.array(list(table.values()))
        if len(alleles) > MAX_ALLELES:
            raise InputError(f"{self.name} has more than the limit of {MAX_ALLELES:,} alleles")
        rate = SNP_RATE if len(self.table) == 2 else STR_RATE
        try:
            paternal = mutation_matrix(model.male, rate, alleles, freq, model.silent)
            maternal = mutation_matrix(model.female, rate, alleles, freq, model.silent)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None
        if model.silent:
            freq = np.append(freq * (1 - model.silent), model.silent)
        return Locus(self.name, alleles, freq, paternal, maternal, model, self.is_x())


def make_markers(
    frequencies: Frequencies,
    model: MarkerModel = MarkerModel(),  # noqa: B008
    own_models: Mapping[str, MarkerModel] | None = None,
    positions: Mapping[str, Position] | None = None,
) -> list[Marker]:
    """A marker for each entry of the table, in its order. Names match as `marker_key` has it."""
    models = {marker_key(name): own for name, own in (own_models or {}).items()}
    places = {marker_key(name): place for name, place in (positions or {}).items()}
    keys = map(marker_key, frequencies) if models or places else iter(frequencies)
    return [
        Marker(name, table, models.get(key, model), places.get(key))
        for key, (name, table) in zip(keys, frequencies.items(), strict=True)
    ]


def choose_markers(
    markers: Sequence[Marker],
    typed: Sequence[str],
    wanted: Sequence[str] = (),
    skip_unknown: bool = False,
) -> dict[int, Marker]:
    """The markers to use, by their index in `typed` (the profiles' names) and with that spelling.

    They keep the order of `wanted` if it is given, and else that of `typed`.
    """
    known = {marker_key(marker.name): marker for marker in markers}
    columns = {marker_key(name): column for column, name in enumerate(typed)}
    keys = [marker_key(name) for name in wanted] or list(columns)
    for index, (key, name) in enumerate(zip(keys, wanted, strict=False)):
        if key not in columns:
            raise InputError(f"--markers: no profile has {name}{suggestion(name, typed)}")
        if keys.index(key) != index:
            raise InputError(f"--markers names {name} twice")
    unknown = [typed[columns[key]] for key in keys if key not in known]
    if unknown and (wanted or not skip_unknown):
        spare = [marker.name for key, marker in known.items() if key not in columns]
        hint = suggestion(unknown[0], spare) if len(unknown) == 1 else ""
        remedy = "" if wanted else "; --skip-unknown-markers leaves such markers out"
        raise InputError(f"there are no frequencies for {listing(unknown, None)}{hint}{remedy}")
    chosen = {
        columns[key]: known[key]._replace(name=typed[columns[key]]) for key in keys if key in known
    }
    if not chosen:
        raise InputError("no marker is left that has both genotypes and frequencies")
    for marker in chosen.values():
        if (
            marker.position
            and (chrom := marker.position.chrom) != "X"
            and (chrom in ("Y", "MT") or marker.is_x())
        ):
            cause = "is named as an X marker" if marker.is_x() else "needs haplotype frequencies"
            raise InputError(f"{marker.name} is on chromosome {chrom} in the map, and {cause}")
    return chosen
