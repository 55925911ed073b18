"""LRs for traits: P(record | the missing person) / P(record | the population)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from forensic_cli.arrays import Floats, Ints, log10
from forensic_cli.distribution.variable import Variable, from_outcomes
from forensic_cli.errors import InputError, listing, suggestion
from forensic_cli.evidence.binned_traits import DateTrait, RangeTrait
from forensic_cli.evidence.category_traits import CategoryTrait
from forensic_cli.names import name_key

Trait = CategoryTrait | RangeTrait | DateTrait


class TraitOfPeople(NamedTuple):
    """One trait of several missing people. Person i has `variants[variant_of[i]]`."""

    variants: Sequence[Trait]
    variant_of: Ints


def of_one_person(trait: Trait) -> TraitOfPeople:
    return TraitOfPeople([trait], np.zeros(1, np.intp))


def distribution(trait: Trait) -> Variable:
    """The values that a trait's LR can take, and their chances under Hp and Hd."""
    p_hp, p_hd = trait.outcomes()
    return from_outcomes(trait.name, log10(p_hp / p_hd), p_hp, p_hd)


def weigh(traits: Sequence[TraitOfPeople], records: Sequence[NDArray[Any]]) -> Floats:
    """log10 LR with shape (records, people, traits), from the records of each trait."""
    weights = np.empty((len(records[0]), len(traits[0].variant_of), len(traits)))
    for index, (trait, recorded) in enumerate(zip(traits, records, strict=True)):
        by_variant = np.array([variant.log10_lr(recorded) for variant in trait.variants])
        weights[:, :, index] = by_variant[trait.variant_of].T
    return weights


def _with_error(trait: Trait, name: str, rate: float) -> Trait:
    named = [column for column in trait.columns if name in (column, trait.name)]
    if not named:
        return trait
    if isinstance(trait, DateTrait):
        raise InputError(f"{name} is a date, which has solved cases and no error rate to vary")
    if isinstance(trait, RangeTrait):
        return replace(trait, error=rate)
    varied = trait.with_error(rate, named)
    varied.outcomes()  # a true value that only the error matrix knew has no share to go by
    return varied


def with_error(traits: Sequence[TraitOfPeople], name: str, rate: float) -> list[TraitOfPeople]:
    """The traits with another error rate for one of them, or for one member of a joint trait."""
    known = {
        name_key(text): text
        for trait in traits
        for text in (trait.variants[0].name, *trait.variants[0].columns)
    }
    if (spelled := known.get(name_key(name))) is None:
        raise InputError(
            f"there is no trait {name}{suggestion(name, known.values())} to vary; "
            f"there are {listing(known.values())}"
        )
    return [
        trait._replace(variants=[_with_error(each, spelled, rate) for each in trait.variants])
        for trait in traits
    ]
