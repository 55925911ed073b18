"""The YAML file that describes a missing person's traits, and how each is weighed."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.distribution.variable import Variable
from forensic_cli.errors import InputError, listing, naming
from forensic_cli.evidence.binned_traits import DateTrait, RangeTrait
from forensic_cli.evidence.category_traits import (
    CategoryTrait,
    Confusion,
    Member,
    shares_with_margins,
)
from forensic_cli.evidence.traits import Trait, distribution
from forensic_cli.io.dates import DateOrder
from forensic_cli.io.source import Source
from forensic_cli.io.strict_yaml import Text, Value, as_mapping, read_yaml
from forensic_cli.io.trait_populations import Populations, is_uniform
from forensic_cli.io.trait_values import days, number, scalar, scalars, weights
from forensic_cli.names import marker_key

# Each kind of trait is known by its first key, which gives the missing person's own value.
_KEYS = {
    "value": ("value", "error", "population", "pseudocount"),
    "range": ("range", "error", "population", "pseudocount"),
    "date": ("date", "cuts", "solved", "population", "pseudocount"),
}


class _Entry(NamedTuple):
    """One trait as the file has it."""

    name: Text
    fields: dict[Text, Value]

    def has(self, word: str) -> bool:
        return self.fields.get(Text(word), "") != ""

    def get(self, word: str) -> tuple[Value, Text]:
        """A value, and its key, which knows the line."""
        for key, value in self.fields.items():
            if key == word:
                return value, key
        raise InputError(f"{self.name.place}: the trait {self.name} has no {word}")

    def pseudocount(self) -> float:
        return number(*self.get("pseudocount"), low=0) if "pseudocount" in self.fields else 0.0


def _kind(entry: _Entry) -> str:
    """With --people the person's value may be left out, and the other keys then tell."""
    stated = [kind for kind in _KEYS if kind in entry.fields]
    if len(stated) > 1:
        raise InputError(
            f"{entry.name.place}: the trait {entry.name} has {' and '.join(stated)}; give one"
        )
    if stated:
        return stated[0]
    if "cuts" in entry.fields:
        return "date"
    return "range" if is_uniform(entry.get("population")[0]) else "value"


def _error(value: Value, key: Text) -> float | Confusion:
    if not isinstance(value, dict):
        return number(value, key, 0, 1)
    if not value or not all(isinstance(row, dict) for row in value.values()):
        raise InputError(
            f"{key.place}: {key} needs a rate such as 0.05, or a matrix such as "
            "{black: {black: 0.9, brown: 0.1}}"
        )
    return {
        true: {
            recorded: number(chance, recorded, 0, 1)
            for recorded, chance in as_mapping(row, true.place).items()
        }
        for true, row in value.items()
    }


def _joint_members(entry: _Entry) -> list[Text]:
    """The members of a joint trait, and none for a single category."""
    if entry.has("value"):
        value = entry.get("value")[0]
        return list(value) if isinstance(value, dict) else []
    if not isinstance(error := entry.get("error")[0], dict):
        return []
    is_one_matrix = all(
        isinstance(row, dict) and all(isinstance(chance, Text) for chance in row.values())
        for row in error.values()
    )
    return [] if is_one_matrix else list(error)


def _errors(entry: _Entry, joint: Sequence[Text]) -> list[float | Confusion]:
    error, key = entry.get("error")
    if not joint or not isinstance(error, dict):
        return [_error(error, key)] * max(1, len(joint))
    by_member = _Entry(entry.name, as_mapping(error, key.place, joint))
    if absent := [name for name in joint if name not in error]:
        raise InputError(f"{key.place}: the error of {entry.name} lacks {listing(absent)}")
    return [_error(*by_member.get(name)) for name in joint]


def _category_trait(entry: _Entry, populations: Populations) -> CategoryTrait:
    joint = _joint_members(entry)
    names = [str(name) for name in joint or [entry.name]]
    errors = _errors(entry, joint)
    population, key = entry.get("population")
    categories, counted = populations.of_categories(population, key, names)
    for name, own in zip(names, categories, strict=True):
        if len(own) < 2:
            raise InputError(
                f"{key.place}: the population of {name} needs two categories or more, not "
                f"{len(own)}; a rare one can be listed with weight 0 and a pseudocount"
            )
    counted = counted + entry.pseudocount()
    if not counted.all():
        cell = np.unravel_index(counted.argmin(), counted.shape)
        which = listing(f"{n} {own[i]}" for n, own, i in zip(names, categories, cell, strict=True))
        raise InputError(
            f"{key.place}: the population has nobody with {which}, so such a record would have "
            f"no LR; set a pseudocount for {entry.name}"
        )
    shares = shares_with_margins(counted)
    members = []
    for axis, (name, own, error) in enumerate(zip(names, categories, errors, strict=True)):
        margin = shares[tuple(slice(-1) if a == axis else -1 for a in range(len(names)))]
        members.append(Member(name, dict(zip(own, margin.tolist(), strict=True)), error))
    person = None
    if entry.has("value"):
        value, key = entry.get("value")
        given = value if isinstance(value, dict) and value else {key: value}
        person = tuple(str(scalar(category, name)) for name, category in given.items())
    return CategoryTrait(str(entry.name), tuple(members), shares, person)


def _range_trait(entry: _Entry, populations: Populations) -> RangeTrait:
    person = None
    if entry.has("range"):
        value, key = entry.get("range")
        low, high = (number(end, key) for end in scalars(value, key, 2))
        if low > high:
            raise InputError(f"{key.place}: the range {low:g} to {high:g} runs backwards")
        person = low, high
    population = populations.of_numbers(*entry.get("population"), entry.name)
    error = number(*entry.get("error"), 0, 1)
    return RangeTrait(str(entry.name), population, error, entry.pseudocount(), person)


def _date_trait(entry: _Entry, populations: Populations) -> DateTrait:
    listed, key = entry.get("cuts")
    cuts = np.array([number(cut, key) for cut in scalars(listed, key)])
    if (np.diff(cuts) <= 0).any():
        raise InputError(f"{key.place}: the cuts must rise, and {listing(listed)} do not")
    solved = weights(*entry.get("solved"), len(cuts) + 1)
    if not solved.any():
        raise InputError(f"{entry.get('solved')[1].place}: solved counts no case")
    person = None
    if entry.has("date"):
        person = float(days([scalar(*entry.get("date"))], populations.date_order)[0])
    stated, key = entry.get("population")
    population = (
        weights(stated, key, len(solved))
        if isinstance(stated, list)
        else populations.of_numbers(stated, key, entry.name, are_dates=True)
    )
    return DateTrait(str(entry.name), cuts, solved, population, entry.pseudocount(), person)


_READERS: dict[str, Callable[[_Entry, Populations], Trait]] = {
    "value": _category_trait,
    "range": _range_trait,
    "date": _date_trait,
}


def _trait(name: Text, fields: Value, populations: Populations, needs_person: bool) -> Trait:
    any_key = dict.fromkeys(key for keys in _KEYS.values() for key in keys)
    entry = _Entry(name, as_mapping(fields, name.place, any_key))
    kind = _kind(entry)
    as_mapping(fields, name.place, _KEYS[kind])
    if needs_person and not entry.has(kind):
        raise InputError(f"{name.place}: the trait {name} has no {kind} for the missing person")
    trait = _READERS[kind](entry, populations)
    if needs_person:
        with naming(name.place):
            trait.outcomes()
    return trait


def read_traits(
    path: str, date_order: DateOrder | None = None, needs_person: bool = True
) -> list[Trait]:
    """The traits of a YAML file, which may lack the person's values unless `needs_person`."""
    source = Source(path, "traits")
    document = as_mapping(read_yaml(source), source.name, ["traits"])
    if not (listed := document.get(Text("traits"))):
        raise InputError(f"{source.name} lists no traits")
    populations = Populations(os.path.dirname(path), date_order)
    traits = []
    owners = {marker_key("id"): "the id of a record"}
    for name, fields in as_mapping(listed, f"{source.name}, traits").items():
        if not name:
            raise InputError(f"{name.place}: a trait needs a name")
        traits.append(trait := _trait(name, fields, populations, needs_person))
        for text in dict.fromkeys([name, *trait.columns]):
            if owner := owners.get(marker_key(text)):
                raise InputError(f"{name.place}: {text} would be used twice: it is also {owner}")
            owners[marker_key(text)] = f"in the trait {name}"
    return traits


def read_trait_distributions(path: str, date_order: DateOrder | None = None) -> list[Variable]:
    """The distribution of each trait's LR, for the missing person of a YAML file."""
    return [distribution(trait) for trait in read_traits(path, date_order)]
