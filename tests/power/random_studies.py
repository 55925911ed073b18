"""Seeded random studies, small enough for the brute-force twin."""

import itertools
import math

import pytest

from forensic_cli.errors import InputError
from forensic_cli.genetics.pedigree import Sex
from forensic_cli.genetics.study import NOBODY, make_study, pedigree_cast
from tests.genetics import brute_force
from tests.genetics.random_cases import (
    as_profiles,
    random_call,
    random_marker,
    random_pedigree,
    random_sexes,
)

BLANK = "nothing is seen"


class RandomStudy:
    """Two pedigrees of four people at one marker. `study` is None if the given calls cannot be."""

    def __init__(self, random, most_new=3):
        self.sexes = sexes = random_sexes(random, 4)
        self.pedigrees = random_pedigree(random, sexes), random_pedigree(random, sexes)
        self.marker = marker = random_marker(random, random.choice(["A", "B", "DXS1"]), 3)
        self.given = {
            name: random_call(random, list(marker.table), self.is_haploid(name))
            for name in random.sample(list(sexes), random.choice([0, 0, 1, 2]))
        }
        self.typed = random.sample(list(sexes), random.randint(1, most_new))
        self.new = [name for name in self.typed if not self.given.get(name)]
        everyone = list(dict.fromkeys([*self.given, *self.typed]))
        self.dropping = random.choice([everyone, random.sample(everyone, 1)])
        profiles = as_profiles({name: [call] for name, call in self.given.items()}, [marker])
        cast = pedigree_cast(*self.pedigrees, profiles if self.given else NOBODY, self.typed)
        self.cast = cast.with_dropout_in(self.dropping)
        if min(self.likelihoods({})) > 0:
            self.study = make_study(self.cast, [marker])
        else:
            self.study = None
            with pytest.raises(InputError, match=f"{marker.name} are impossible"):
                make_study(self.cast, [marker])

    def is_haploid(self, name):
        return self.marker.is_x() and self.sexes[name] == Sex.MALE

    def likelihoods(self, calls):
        """P(the given calls and these) under Hp and Hd. A call may be `BLANK`."""
        seen_call = brute_force.chance_of_call

        def chance_of_call(call, genotype, d):
            if call == BLANK:
                return math.prod(1 if allele == brute_force.SILENT else d for allele in genotype)
            return seen_call(call, genotype, d)

        rows = [
            (name, call, self.marker.model.dropout * (name in self.dropping))
            for name, call in (self.given | calls).items()
        ]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(brute_force, "chance_of_call", chance_of_call)
            return [
                brute_force.likelihood(pedigree, rows, self.marker, set(self.marker.table))
                for pedigree in self.pedigrees
            ]

    def outcomes(self):
        """The LR, p_hp and p_hd of every joint outcome that either hypothesis allows."""
        pairs = list(itertools.combinations_with_replacement(self.marker.table, 2))
        may_be_blank = self.marker.model.dropout or self.marker.model.silent
        calls = pairs + [BLANK] * bool(may_be_blank)
        totals, found = self.likelihoods({}), {}
        for joint in itertools.product(calls, repeat=len(self.new)):
            chances = hp, hd = self.likelihoods(dict(zip(self.new, joint, strict=True)))
            if BLANK in joint and any(chances):
                shown = [() if call == BLANK else call for call in joint]
                hp, hd = self.likelihoods(dict(zip(self.new, shown, strict=True)))
            if any(chances):
                lr = hp / hd if hd else math.inf
                found[joint] = lr, chances[0] / totals[0], chances[1] / totals[1]
        return found
