"""The engine against its twin, on random small pedigrees under every option of the model."""

import math
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forensic_cli.genetics import likelihood, marker_lrs
from forensic_cli.genetics.call_tables import CallTable, all_calls
from forensic_cli.genetics.cases import candidate_cases, lone_case
from forensic_cli.genetics.jobs import make_jobs
from forensic_cli.genetics.kinship import kinship
from forensic_cli.genetics.markers import Position
from forensic_cli.genetics.pedigree import Sex
from forensic_cli.genetics.relationships import pedigree_comparison
from forensic_cli.genetics.typings import Hypothesis
from tests.genetics import brute_force
from tests.genetics.random_cases import (
    as_profiles,
    random_call,
    random_marker,
    random_pedigree,
    random_sexes,
)

pytestmark = pytest.mark.filterwarnings("ignore::forensic_cli.errors.DataWarning")
SEEDS = st.integers(0, 2**32)


def ratio(hp, hd):
    return hp / hd if hd else math.inf if hp else math.nan


def random_calls(random, sexes, markers, new_alleles=False):
    ladders = [[*m.table, *["9.1"] * (new_alleles and random.random() < 0.2)] for m in markers]
    return {
        name: [
            random_call(
                random,
                random.sample(ladder, len(ladder)) if "9.1" in ladder else ladder,
                marker.is_x() and sex == Sex.MALE,
            )
            for marker, ladder in zip(markers, ladders, strict=True)
        ]
        for name, sex in sexes.items()
    }


def observed(calls, column, marker, dropping=None):
    rows = [
        (name, row[column], marker.model.dropout * (dropping is None or name in dropping))
        for name, row in calls.items()
    ]
    return rows, {allele for _, call, _ in rows for allele in call if allele}


def some_of(random, sexes):
    return {name: sexes[name] for name in random.sample(list(sexes), random.randint(1, len(sexes)))}


def eager_planning(patch, random):
    """Most of the time, take a path that only heavy work would choose."""
    if form := random.choice([None, likelihood._split, likelihood.lineage_networks]):
        patch.setattr(likelihood, "_COST_OF_A_PLAN", 0)
        patch.setattr(likelihood, "_FEW_PARTITIONS", 0)
        patch.setattr(likelihood._Task, "rank", lambda task: (not task.terms, task.form != form))


@settings(max_examples=300)
@given(SEEDS)
def test_two_pedigrees(seed):
    random = Random(seed)
    sexes = random_sexes(random, count := random.randint(3, 6))
    hp, hd = random_pedigree(random, sexes), random_pedigree(random, sexes)
    states = {3: 5, 4: 4, 5: 3, 6: 2}[count]
    markers = [random_marker(random, name, states) for name in ("one", "two", "DXS1")]
    if count == 6:
        markers = [m._replace(model=m.model._replace(theta=0.0, silent=0.0)) for m in markers]
    calls = random_calls(random, some_of(random, sexes), markers, new_alleles=count < 5)
    dropping = list(some_of(random, {name: sexes[name] for name in calls}))
    people = list(calls)
    cases = lone_case(pedigree_comparison(hp, hd, people), as_profiles(calls, markers), people)
    with pytest.MonkeyPatch.context() as patch:
        eager_planning(patch, random)
        result = kinship(cases.with_dropout_in(dropping), dict(enumerate(markers)), keep_going=True)

    expected, mismatch = [], []
    for column, marker in enumerate(markers):
        rows, seen = observed(calls, column, marker, dropping)
        expected.append(ratio(*(brute_force.likelihood(h, rows, marker, seen) for h in (hp, hd))))
        plain = marker._replace(model=marker.model.updated({"mutation": "none"}))
        mismatch.append(brute_force.likelihood(hp, rows, plain, seen) == 0)
    if np.isnan(expected).any():
        assert "impossible under both" in result.faults["1"]
    else:
        np.testing.assert_allclose(10 ** result.lrs.log10_lr[0], expected, rtol=1e-12)
        assert result.lrs.mismatch[0].tolist() == mismatch


@settings(max_examples=60)
@given(SEEDS)
def test_candidates_by_table(seed):
    random = Random(seed)
    sexes = random_sexes(random, 4)
    pedigree, missing = random_pedigree(random, sexes), random.choice(list(sexes))
    markers = [random_marker(random, name, 3) for name in ("one", "DXS1")]
    references = random_calls(random, some_of(random, sexes), markers)
    candidates = random_calls(random, {f"c{i}": sexes[missing] for i in range(8)}, markers)
    cases = candidate_cases(pedigree, missing, [], as_profiles(references | candidates, markers))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(marker_lrs, "_planned", lambda *job: marker_lrs._by_table(*job)[1])
        eager_planning(patch, random)
        result = kinship(cases, dict(enumerate(markers)), keep_going=True)

    for name, row in candidates.items():
        apart, expected = pedigree.with_sexes([(name, sexes[missing])]), []
        for column, marker in enumerate(markers):
            rows, seen = observed(references | {name: row}, column, marker)
            hp = brute_force.likelihood(
                pedigree, [*rows[:-1], (missing, *rows[-1][1:])], marker, seen
            )
            expected.append(ratio(hp, brute_force.likelihood(apart, rows, marker, seen)))
        if np.isnan(expected).any():
            assert name in result.faults
        else:
            found = result.lrs.log10_lr[result.cases.index(name)]
            np.testing.assert_allclose(10**found, expected, rtol=1e-12)


@settings(max_examples=80)
@given(SEEDS)
def test_a_table_of_two_open_profiles(seed):
    random = Random(seed)
    sexes = random_sexes(random, 4)
    pedigree, marker = (
        random_pedigree(random, sexes),
        random_marker(random, random.choice(["A", "DXS1"]), 3),
    )
    marker = marker._replace(model=marker.model._replace(min_freq=None))
    known = random_calls(random, some_of(random, sexes), [marker])
    unknown = random.choices(list(sexes), k=2)
    profiles = as_profiles(known | {"first": [()], "second": [()]}, [marker])
    drops = np.ones((1, len(known) + 2), bool)
    jobs = make_jobs(profiles.genotypes.swapaxes(0, 1)[None], drops, profiles.alleles, [marker])
    hypothesis = Hypothesis(pedigree, [*known, *unknown])
    table = 10 ** CallTable(hypothesis, jobs.typings, [len(known), len(known) + 1]).log10()[0]

    names = [*marker.table, None]
    calls = [() if a < 0 else (names[a], names[b]) for a, b in all_calls(len(marker.table))]
    for _ in range(8):
        cell = tuple(random.choices(range(len(calls)), k=2))
        rows = observed(known, 0, marker)[0]
        rows += [
            (who, calls[i], marker.model.dropout) for who, i in zip(unknown, cell, strict=True)
        ]
        expected = brute_force.likelihood(pedigree, rows, marker, set())
        assert table[cell] == pytest.approx(expected, rel=1e-12, abs=0)


@settings(max_examples=80)
@given(SEEDS)
def test_linked_markers(seed):
    random = Random(seed)
    sexes = random_sexes(random, count := random.randint(4, 5))
    hp, hd = random_pedigree(random, sexes), random_pedigree(random, sexes)
    chrom, places = random.choice(["1", "1", "X"]), sorted(random.sample(range(90), 3))
    markers = [random_marker(random, f"m{cm}", 7 - count, Position(chrom, cm)) for cm in places]
    if count == 5:
        markers = [m._replace(model=m.model._replace(silent=0.0)) for m in markers]
    calls = random_calls(random, some_of(random, sexes), markers)
    people, order = list(calls), random.sample(range(3), 3)
    cases = lone_case(pedigree_comparison(hp, hd, people), as_profiles(calls, markers), people)
    result = kinship(cases, {column: markers[column] for column in order}, keep_going=True)

    def joint_lr(columns):
        chosen = [markers[column] for column in columns]
        rows, seen = zip(
            *(observed(calls, column, markers[column]) for column in columns), strict=True
        )
        return ratio(*(brute_force.linked_likelihood(h, rows, chosen, seen) for h in (hp, hd)))

    if math.isnan(joint_lr([0, 1, 2])):
        assert result.faults
        return
    along_the_map = np.argsort(order)
    rows, without = (
        result.lrs.log10_lr[0, along_the_map],
        result.lrs.log10_lr_without[0, along_the_map],
    )
    np.testing.assert_allclose(
        10 ** rows.cumsum(), [joint_lr(range(n)) for n in (1, 2, 3)], rtol=1e-12
    )
    np.testing.assert_allclose(
        10**without, list(map(joint_lr, ([1, 2], [0, 2], [0, 1]))), rtol=1e-12
    )
