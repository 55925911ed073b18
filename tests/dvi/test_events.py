"""Events from genotypes, against a sum over every allele of every person and every assignment."""

import functools
import math
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forensic_cli.dvi import placing, relatives, sampling
from forensic_cli.dvi.event import make_event
from forensic_cli.dvi.fragments import merge_fragments
from forensic_cli.dvi.joint import solve_contest
from forensic_cli.dvi.pairs import genotype_pairs
from forensic_cli.dvi.posteriors import all_at_once
from forensic_cli.dvi.problem import Problem
from forensic_cli.errors import InputError
from forensic_cli.genetics.pedigree import UNRELATED, Person, Sex, checked_pedigree
from forensic_cli.genetics.profiles import Profiles
from tests.benchmarks.dvi import one_family
from tests.dvi import disasters, enumeration
from tests.genetics import brute_force
from tests.genetics.random_cases import (
    as_profiles,
    random_call,
    random_marker,
    random_pedigree,
    random_sexes,
)

SEX_ERROR = 0.3


class RandomEvent:
    """A family with two or three missing, one person with a toothbrush, and some samples."""

    def __init__(self, random, samples=3, theta=False):
        self.markers = [random_marker(random, name, 3) for name in ("L1", "L2")]
        if not theta:
            self.markers = [m._replace(model=m.model._replace(theta=0.0)) for m in self.markers]
        self.family = random_pedigree(random, random_sexes(random, 4))
        pedigree = checked_pedigree("event", {**self.family.people, "solo": Person(sex=Sex.MALE)})
        self.people = [*random.sample(list(self.family.people), random.randint(2, 3)), "solo"]
        self.sex = {person: pedigree.sex(person) for person in self.people}
        self.references = [random.choice(list(self.family.people)), "solo"]
        self.samples = [f"V{number}" for number in range(samples)]
        self.sex |= {sample: Sex(random.randrange(3)) for sample in self.samples}
        self.calls = {
            name: [random_call(random, list(marker.table), False) for marker in self.markers]
            for name in (*self.references, *self.samples)
        }
        self.drops = {name for name in self.calls if random.random() < 0.7}
        shown = zip(*self.calls.values(), strict=True)
        self.seen = [{allele for call in calls for allele in call if allele} for calls in shown]
        remains, given = (
            as_profiles({name: self.calls[name] for name in names}, self.markers)
            for names in (self.samples, self.references)
        )
        sexes = np.array([self.sex[sample] for sample in self.samples])
        remains = Profiles(remains.ids, remains.markers, remains.alleles, remains.genotypes, sexes)
        missing = {person: self.sex[person] for person in self.people}
        self.event = make_event(
            remains,
            given,
            pedigree,
            missing,
            self.markers,
            dropout_in=self.drops,
            sex_error=SEX_ERROR,
        )
        self.lr = functools.cache(self.lr)

    def chance(self, pedigree, observed):
        """`observed` is pairs of a profile and its person."""
        return math.prod(
            brute_force.likelihood(
                pedigree,
                [
                    (person, self.calls[name][column], marker.model.dropout * (name in self.drops))
                    for name, person in observed
                ],
                marker,
                self.seen[column],
            )
            for column, marker in enumerate(self.markers)
        )

    def sex_factor(self, first, second):
        return SEX_ERROR if {self.sex[first], self.sex[second]} == {Sex.MALE, Sex.FEMALE} else 1

    def lr(self, is_solo, placed):
        pedigree, reference = (
            UNRELATED if is_solo else self.family,
            [(self.references[is_solo],) * 2],
        )
        if len(placed) == 1:  # with theta, the stranger's alleles depend on the family's
            apart = self.chance(pedigree, [*reference, (placed[0][0], "stranger")])
        else:
            apart = self.chance(pedigree, reference)
            apart *= math.prod(self.chance(UNRELATED, [(name, name)]) for name, _ in placed)
        sexes = math.prod(self.sex_factor(*pair) for pair in placed)
        return sexes * self.chance(pedigree, [*reference, *placed]) / apart

    def lr_of(self, chosen):
        placed = [(self.samples[b], self.people[p]) for b, p in enumerate(chosen) if p is not None]
        return math.prod(
            self.lr(is_solo, tuple(pair for pair in placed if (pair[1] == "solo") == is_solo))
            for is_solo in (False, True)
        )


def solved(problem):
    posed = problem.pose()
    return all_at_once(problem, posed, solve_contest(posed.contest, posed.incomplete))


@settings(max_examples=25)
@given(st.integers(0, 2**32 - 1))
def test_events_agree_with_enumeration(seed):
    random = Random(seed)
    case = RandomEvent(random)
    teeth = np.array([[random.uniform(-1, 1) for _ in case.people] for _ in case.samples])
    pairs = genotype_pairs(case.event, merge_fragments(case.event, None)).with_evidence(teeth)
    unlisted = random.choice([0, 1, 4])
    fixed = random.choice([{}, {}, {1: 0}, {0: 1, 2: 0}])

    def lr_of(chosen):
        others = sum(teeth[b, p] for b, p in enumerate(chosen) if p is not None)
        return case.lr_of(chosen) * 10**others

    weight = enumeration.weights(lr_of, [unlisted] * 3, len(case.people), fixed)
    if not sum(weight.values()):
        with pytest.raises(InputError, match=r"--unlisted|--fix"):
            solved(Problem(pairs, unlisted, fixed))
        return
    expected = enumeration.posteriors(weight, len(case.people))
    assert enumeration.worst_error(solved(Problem(pairs, unlisted, fixed)), expected) < 1e-11


@pytest.mark.parametrize("seed", range(8))
def test_pairs_with_theta(seed):
    case = RandomEvent(Random(seed), samples=2, theta=True)
    pairs = genotype_pairs(case.event, merge_fragments(case.event, None))
    expected = [[case.lr(p == "solo", ((s, p),)) for p in case.people] for s in case.samples]
    assert 10**pairs.log10_lr == pytest.approx(np.array(expected), rel=1e-11)


@pytest.mark.parametrize("seed", range(12))
def test_a_small_fragment_follows_the_bodies_that_it_resembles(seed):
    case = RandomEvent(Random(seed))
    order = sorted(range(3), key=lambda body: -sum(map(bool, case.calls[case.samples[body]])))
    likeness = {}
    for place, body in enumerate(order):
        for earlier in order[:place]:
            both = case.samples[body], case.samples[earlier]
            same = case.chance(UNRELATED, [(name, "one") for name in both])
            apart = case.chance(UNRELATED, [(name, name) for name in both])
            likeness[body, earlier] = case.sex_factor(*both) * same / apart
    none = [2 + sum(d for (b, _), d in likeness.items() if b == body) for body in range(3)]
    people = len(case.people)
    expected = enumeration.posteriors(enumeration.weights(case.lr_of, none, people), people)
    for body in order:
        left, expected[body, None] = expected[body, None], expected[body, None] * 2 / none[body]
        for earlier in order[: order.index(body)]:
            for person in (None, *range(people)):
                share = likeness[body, earlier] / none[body]
                expected[body, person] += left * share * expected[earlier, person]
    found = solved(Problem(genotype_pairs(case.event, merge_fragments(case.event)), 2))
    assert enumeration.worst_error(found, expected) < 1e-11


def posteriors_of(outcome):
    return {(row["victim"], row["missing"]): float(row["posterior"]) for row in outcome.rows}


RELATIVES = disasters.Disaster(
    missing=9, found=1, fragments=1, partial=0.5, markers=9, kinds=disasters.SEVERAL_MISSING
)


def test_the_three_searches_for_relatives_agree(forensic, folder, monkeypatch):
    disasters.simulate(folder, RELATIVES)
    line = f"dvi solve {disasters.FILES} --show 0"
    every = posteriors_of(forensic(line))
    monkeypatch.setattr(relatives, "_EVERY_OPTION_MEMBERS", 0)
    assert set((careful := forensic(line)).column("method")) == {"exact"}
    assert posteriors_of(careful) == pytest.approx(every, abs=1e-6)
    monkeypatch.setattr(relatives, "_TRIALS", 0)
    monkeypatch.setattr(relatives, "_LEAST_TRIALS", 0)
    assert "approximate" in (rough := forensic(line)).column("method")
    assert posteriors_of(rough) == pytest.approx(every, abs=1e-3)


def test_siblings_who_change_places_change_no_posterior(forensic, folder, monkeypatch):
    one_family(folder, 3)
    line = f"dvi solve {disasters.FILES} --show 0 --markers TH01,FGA,vWA --rate-male 0.1"
    shared = posteriors_of(forensic(line))
    monkeypatch.setattr(placing, "_siblings", lambda shape: [])
    assert posteriors_of(forensic(line)) == pytest.approx(shared, rel=1e-11, abs=0)


def test_a_narrow_search_favours_neither_sibling(forensic, folder, monkeypatch):
    sisters = RELATIVES._replace(missing=12, markers=20, partial=0, kinds=[(1, "a b", "unc")])
    disasters.simulate(folder, sisters)
    monkeypatch.setattr(relatives, "_EXTENDED", 2)
    monkeypatch.setattr(relatives, "_LEAST_EXTENDED", 2)
    found = posteriors_of(forensic(f"dvi solve {disasters.FILES} --show 0 --sex-error 1"))
    assert max(value for (body, person), value in found.items() if person != "none" != body) > 0.4
    for body in range(1, 14):
        for first in range(1, 13, 2):
            pair = [found[f"V{body}", f"M{person}"] for person in (first, first + 1)]
            assert pair[0] == pytest.approx(pair[1], abs=1e-6)


def test_more_orders_of_siblings_than_fit_are_not_guessed(forensic, folder, monkeypatch):
    one_family(folder, 5)
    monkeypatch.setattr(relatives, "_EXTENDED", 6)
    monkeypatch.setattr(relatives, "_LEAST_EXTENDED", 6)
    line = f"dvi solve {disasters.FILES}"
    found = posteriors_of(forensic(line))
    siblings = [found[f"V{body + 1}", f"child{n}"] for body in range(5) for n in range(5)]
    assert siblings == pytest.approx([0.2] * 25)
    monkeypatch.setattr(relatives, "MAX_PLACEMENTS", 100)
    forensic(line).assert_refused("family fa", "limit", "--as-pairs")


@pytest.mark.parametrize("seed", [1, 2])
def test_a_simulated_disaster_names_most_and_nobody_wrongly(forensic, folder, seed):
    truth = disasters.simulate(folder, disasters.Disaster(missing=80, fragments=3, seed=seed))
    rows = forensic(f"dvi solve {disasters.FILES}").rows
    named = [row for row in rows if row["conclusion"] == "identified"]
    assert all(truth[row["victim"]] == row["missing"] for row in named)
    assert len({row["missing"] for row in named}) >= 0.7 * len(set(truth.values()) - {"none"})
    assert all(truth[row["victim"]] == truth[row["body"]] for row in rows if row["body"])


def test_a_closed_list_with_small_fragments_names_nobody_wrongly(forensic, folder, monkeypatch):
    monkeypatch.setattr(sampling, "_STEPS", 3e6)
    truth = disasters.simulate(folder, disasters.Disaster(100, unlisted=0, found=1, fragments=1))
    rows = forensic(f"dvi solve {disasters.FILES} --unlisted 0").rows
    named = [row for row in rows if row["conclusion"] == "identified"]
    assert len(named) > 85
    assert all(truth[row["victim"]] == row["missing"] for row in named)
