"""The frequencies and the genetic model, for every command that weighs DNA."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from forensic_cli.commands.options import comma_list, option
from forensic_cli.errors import InputError, listing, warn
from forensic_cli.genetics.markers import Frequencies, Marker, make_markers
from forensic_cli.genetics.model import SETTINGS, MarkerModel
from forensic_cli.genetics.mutation import ModelName
from forensic_cli.io.frequencies import read_frequencies
from forensic_cli.io.marker_tables import read_map, read_marker_settings
from forensic_cli.names import marker_key

if TYPE_CHECKING:
    from forensic_cli.io.familias import FamiliasFile

MARKERS, MODEL = "Markers and frequencies", "Genetic model"
Number = float | None
FamiliasPath = Annotated[
    str | None,
    option(
        "--fam", "FILE", "Take profiles, frequencies, pedigrees and model from Familias.", "Input"
    ),
]
# For `ALTERNATIVES`: what a Familias file holds beats a config file, and yields to typed options.
FAMILIAS_RIVALS = [
    ("fam", name) for name in ("freqs", "population", *SETTINGS) if name != "min_freq"
]


@dataclass(frozen=True)
class GeneticOptions:
    """A setting is None unless the user gave it, so that it can override a stored model."""

    freqs: Annotated[
        str | None, option("--freqs", "FILE", "Allele frequencies. There is no default.", MARKERS)
    ] = None
    population: Annotated[
        str | None, option("--population", "NAME", "Which, if the file has several.", MARKERS)
    ] = None
    markers: Annotated[
        str | None, option("--markers", "A,B,C", "Use these markers alone.", MARKERS)
    ] = None
    skip_unknown_markers: Annotated[
        bool,
        option("--skip-unknown-markers", None, "Leave out those without frequencies.", MARKERS),
    ] = False
    min_freq: Annotated[
        Number,
        option(
            "--min-freq",
            "F",
            "Least frequency of a seen allele. Else a new one has 0.005.",
            MARKERS,
        ),
    ] = None
    map: Annotated[
        str | None,
        option("--map", "FILE", "marker, chrom and cm, for X and linked markers.", MARKERS),
    ] = None
    mutation: Annotated[
        ModelName | None,
        option("--mutation", None, "Default: stepwise.", MODEL, case_sensitive=False),
    ] = None
    rate: Annotated[
        Number,
        option("--rate", "R", "Mutation rate. Default: 0.001, or 1e-8 with two alleles.", MODEL),
    ] = None
    rate_female: Annotated[
        Number, option("--rate-female", "R", "The rate from mothers.", MODEL)
    ] = None
    rate_male: Annotated[Number, option("--rate-male", "R", "The rate from fathers.", MODEL)] = None
    range: Annotated[
        Number, option("--range", "R", "Each further step is this much rarer. Default: 0.1.", MODEL)
    ] = None
    rate2: Annotated[
        Number, option("--rate2", "R", "Rate between groups, as 9 to 9.3. Default: 1e-6.", MODEL)
    ] = None
    theta: Annotated[
        Number, option("--theta", "T", "Coancestry of founders. Default: 0.", MODEL)
    ] = None
    silent: Annotated[
        Number, option("--silent", "S", "Frequency of an allele that is never seen.", MODEL)
    ] = None
    dropout: Annotated[
        Number, option("--dropout", "D", "Chance that an allele copy goes unseen.", MODEL)
    ] = None
    dropout_in: Annotated[
        str | None, option("--dropout-in", "A,B", "Apply drop-out to these profiles alone.", MODEL)
    ] = None
    marker_model: Annotated[
        str | None,
        option("--marker-model", "FILE", "Settings by marker, which beat the options.", MODEL),
    ] = None

    def settings(self) -> dict[str, Any]:
        return {name: value for name in SETTINGS if (value := getattr(self, name)) is not None}

    def read_markers(
        self,
        frequencies: Frequencies | None = None,
        stored: Mapping[str, MarkerModel] | None = None,
        default: MarkerModel = MarkerModel(),  # noqa: B008
    ) -> list[Marker]:
        """Every marker of the frequency table, in its order.

        A marker's model is its `stored` one or else `default`, then the options, then its row of
        --marker-model. `frequencies` stands in for --freqs.
        """
        model = default.updated(self.settings())
        if frequencies is None:
            if self.freqs is None:
                raise InputError("--freqs is needed: no population is ever chosen for you")
            frequencies = read_frequencies(self.freqs, self.population)
        own = {marker_key(name): m.updated(self.settings()) for name, m in (stored or {}).items()}
        if self.marker_model:
            rows = read_marker_settings(self.marker_model)
            known = set(map(marker_key, frequencies))
            if unknown := [name for name in rows if marker_key(name) not in known]:
                warn(f"{self.marker_model}: there are no frequencies for {listing(unknown)}")
            for name, settings in rows.items():
                own[marker_key(name)] = own.get(marker_key(name), model).updated(settings)
        markers = make_markers(frequencies, model, own, read_map(self.map) if self.map else None)
        if self.map and not any(marker.position for marker in markers):
            warn(f"{self.map} places none of the markers that have frequencies")
        if self.dropout_in and self.dropout is None and not any(m.model.dropout for m in markers):
            raise InputError("--dropout-in needs a chance of drop-out, from --dropout")
        return markers

    def familias_markers(self, file: "FamiliasFile") -> list[Marker]:
        """As `read_markers`, with the frequencies and the stored models of a Familias file."""
        if self.freqs is not None or self.population is not None:
            raise InputError("--fam holds the frequencies, so it takes no --freqs or --population")
        stored = file.models(self.settings(), comma_list(self.markers))
        return self.read_markers(file.frequencies(), stored)


def _in_words(model: MarkerModel) -> str:
    def mutation(sex: str) -> str:
        name, rate, spread, rate2 = getattr(model, sex)
        rate_text = "0.001 (1e-8 with two alleles)" if rate is None else f"{rate:g}"
        steps = f", range {spread:g}, rate2 {rate2:g}" if name == "stepwise" else ""
        return name if name == "none" else f"{name}, rate {rate_text}{steps}"

    female, male = mutation("female"), mutation("male")
    parts = [
        f"mutation {male}"
        if female == male
        else f"mutation from mothers {female}; from fathers {male}"
    ]
    others = (name for name in ("theta", "dropout", "silent", "min_freq") if getattr(model, name))
    return "; ".join([*parts, *(f"{name} {getattr(model, name):g}" for name in others)])


def model_in_force(markers: Sequence[Marker]) -> tuple[list[str], dict[str, Any]]:
    """The markers' models as notes for a terminal, and in full for the audit log."""
    by_model: dict[MarkerModel, list[str]] = {}
    for marker in markers:
        by_model.setdefault(marker.model, []).append(marker.name)
    notes = [
        f"Model{f' at {listing(names, 6)}' if len(by_model) > 1 else ''}: {_in_words(model)}."
        for model, names in by_model.items()
    ]
    records = [
        model._asdict()
        | {"female": model.female._asdict(), "male": model.male._asdict(), "markers": names}
        for model, names in by_model.items()
    ]
    return notes, {"genetic": records}
