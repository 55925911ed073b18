"""The frequencies and the mutation models of a Familias database."""

import math
from collections.abc import Sequence

from forensic_cli.errors import InputError
from forensic_cli.genetics.markers import Frequencies
from forensic_cli.genetics.model import MarkerModel, Settings, check_setting
from forensic_cli.genetics.mutation import ModelName, Mutation
from forensic_cli.io.familias.records import MarkerRecord, MutationRecord
from forensic_cli.io.frequencies.listed import Listed, normalised

_MODELS: dict[int, ModelName] = {0: "equal", 1: "proportional", 4: "stepwise"}


def _visible_share(marker: MarkerRecord) -> float:
    """The frequencies may leave room for the silent allele, or may sum to 1 without it."""
    silent = marker.silent or 0.0
    return 1 - silent if 0 < silent < 1 and math.fsum(marker.freqs) < 1 - silent / 2 else 1.0


def database_frequencies(name: str, markers: Sequence[MarkerRecord]) -> Frequencies:
    entries = [(marker, i) for marker in markers for i in range(len(marker.alleles))]
    shares = {marker.name: _visible_share(marker) for marker in markers}
    listed = Listed(
        name,
        [marker.name for marker, _ in entries],
        [marker.alleles[i] for marker, i in entries],
        [repr(marker.freqs[i] / shares[marker.name]) for marker, i in entries],
        lambda entry: f"{name}, line {entries[entry][0].line + 2 * entries[entry][1]}",
    )
    return normalised(listed)


def _mutation(marker: MarkerRecord, sex: str, settings: Settings) -> Mutation:
    record: MutationRecord = getattr(marker, sex)
    place = f"{marker.place}, {marker.name}"
    rate = settings.get(f"rate_{sex}", settings.get("rate", record.rate))
    if record.model not in _MODELS and max(rate, record.rate) > 0 and "mutation" not in settings:
        raise InputError(
            f"{place} has mutation model {record.model}, an older stepwise model that programs "
            "define differently; choose one with --mutation"
        )
    model = _MODELS.get(record.model, "none")
    numbers = {"rate": record.rate}
    if settings.get("mutation", model) == "stepwise":
        numbers |= {"range": record.range, "rate2": record.rate2}
        if rate == 0:  # the range then has no effect, and Familias may leave it at 0
            del numbers["range"]
    for setting, value in numbers.items():
        if setting not in settings and settings.get("mutation") != "none":
            check_setting(setting, value, f"{place}, {sex} {setting}")
    return Mutation(model)._replace(**numbers)  # type: ignore[arg-type]


def stored_model(
    marker: MarkerRecord, theta: float, marked: Sequence[str], settings: Settings
) -> MarkerModel:
    """A marker's model as stored. What has no equivalent here is refused, unless in `settings`.

    `marked` is the typed people for whom the file asks to consider drop-out.
    """
    place = f"{marker.place}, {marker.name}"
    if marker.silent is not None and "silent" not in settings:
        raise InputError(
            f"{place} has a silent allele of frequency {marker.silent:g}, which is not taken "
            "from the file; state it with --silent"
        )
    if marker.dropout > 0 and marked and "dropout" not in settings:
        raise InputError(
            f"{place} has a drop-out of {marker.dropout:g} for {marked[0]}, which is not taken "
            "from the file; state it with --dropout, and for whom with --dropout-in"
        )
    female, male = (_mutation(marker, sex, settings) for sex in ("female", "male"))
    return MarkerModel(female, male, theta)
