"""The genetic model of one marker, and the settings that change it."""

from collections.abc import Mapping
from typing import Any, NamedTuple, get_args

from forensic_cli.errors import InputError, listing
from forensic_cli.genetics.mutation import ModelName, Mutation

# Each numeric setting, and whether it may be exactly 0 and exactly 1.
_ENDS = {
    "rate": (True, True),
    "rate_female": (True, True),
    "rate_male": (True, True),
    "range": (False, True),
    "rate2": (True, True),
    "theta": (True, False),
    "dropout": (True, False),
    "silent": (True, False),
    "min_freq": (False, False),
}
SETTINGS = ("mutation", *_ENDS)
Settings = Mapping[str, Any]


def check_setting(name: str, value: Any, place: str) -> None:
    """`place` is the option, or the cell, that gave the value."""
    if name == "mutation":
        if value not in get_args(ModelName):
            raise InputError(f"{place}: {value} is not one of {listing(get_args(ModelName))}")
        return
    zero, one = _ENDS[name]
    if not (0 < value < 1 or (zero and value == 0) or (one and value == 1)):
        low, high = "at least" if zero else "above", "at most" if one else "below"
        raise InputError(f"{place}: {value:g} is out of range; it must be {low} 0 and {high} 1")


class MarkerModel(NamedTuple):
    female: Mutation = Mutation()
    male: Mutation = Mutation()
    theta: float = 0.0
    dropout: float = 0.0
    silent: float = 0.0
    min_freq: float | None = None

    def updated(self, settings: Settings) -> "MarkerModel":
        """Apply one layer of `SETTINGS`. Within it, a sex's own rate beats `rate`."""
        for name, value in settings.items():
            check_setting(name, value, f"--{name.replace('_', '-')}")
        changes = {name: settings[name] for name in self._fields if name in settings}
        for sex in ("female", "male"):
            old: Mutation = getattr(self, sex)
            changes[sex] = Mutation(
                settings.get("mutation", old.model),
                settings.get(f"rate_{sex}", settings.get("rate", old.rate)),
                settings.get("range", old.range),
                settings.get("rate2", old.rate2),
            )
        return self._replace(**changes)
