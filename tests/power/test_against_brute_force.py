"""Distributions, draws and searches on random small pedigrees, under every option of the model."""

import math
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forensic_cli.distribution.variable import from_outcomes
from forensic_cli.genetics import outcomes, search, search_cells
from forensic_cli.genetics.cases import candidate_cases, lone_case
from forensic_cli.genetics.kinship import kinship
from forensic_cli.genetics.pedigree import Sex
from forensic_cli.genetics.power import distributions
from forensic_cli.genetics.relationships import RELATIONSHIPS, pair_comparison
from forensic_cli.genetics.samplers import CaseSampler, Run, marker_samplers
from forensic_cli.genetics.search import Search, family_question, relatives_question
from tests.genetics.random_cases import (
    as_profiles,
    random_call,
    random_marker,
    random_pedigree,
    random_sexes,
)
from tests.genetics.test_against_brute_force import eager_planning
from tests.power.random_studies import BLANK, RandomStudy

pytestmark = pytest.mark.filterwarnings("ignore::forensic_cli.errors.DataWarning")
SEEDS = st.integers(0, 2**32)


@settings(max_examples=60)
@given(SEEDS)
def test_the_distribution_in_one_pass_and_in_pieces(seed):
    random = Random(seed)
    case = RandomStudy(random)
    if case.study is None:
        return
    lr, p_hp, p_hd = np.array(list(case.outcomes().values())).T
    with np.errstate(divide="ignore"):
        expected = from_outcomes("", np.log10(lr), p_hp, p_hd)
    found = distributions(case.study)
    if case.new:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(outcomes, "_CELLS_IN_ONE_PASS", 0)
            patch.setattr(outcomes, "_JOBS_AT_A_TIME", 7)
            patch.setattr(
                outcomes._Pieces, "_cost", lambda self, fixed: random.random() - fixed / 2
            )
            found += distributions(case.study)
        with pytest.MonkeyPatch.context() as patch:
            eager_planning(patch, random)
            found += distributions(case.study)
    for variable in found:
        np.testing.assert_allclose(variable.log10_lr, expected.log10_lr, rtol=0, atol=1e-11)
        np.testing.assert_allclose(variable.p_hp, expected.p_hp, rtol=1e-11)
        np.testing.assert_allclose(variable.p_hd, expected.p_hd, rtol=1e-11)


@settings(max_examples=45)
@given(SEEDS)
def test_drawn_calls_have_their_chances_and_their_lrs(seed):
    case, count = RandomStudy(Random(seed)), 6000
    if case.study is None or not case.new:
        return
    exact, alleles = case.outcomes(), list(case.marker.table)
    for sampler in (marker_samplers(case.study)[0], CaseSampler(case.study, 0)):
        for truth, column in (("hp", 1), ("hd", 2)):
            calls = np.sort(sampler.calls(seed, Run(truth, range(count))), axis=2)
            rows, inverse = np.unique(calls.reshape(count, -1), axis=0, return_inverse=True)
            joints = [
                tuple(BLANK if a < 0 else (alleles[a], alleles[b]) for a, b in row.reshape(-1, 2))
                for row in rows
            ]
            counts = Counter(joints[row] for row in inverse.ravel())
            assert all(exact[joint][column] > 0 for joint in counts)
            for joint, values in exact.items():
                mean = count * values[column]
                assert abs(counts[joint] - mean) < 5 * math.sqrt(mean) + 4
            lr = 10 ** sampler.log10_lr(seed, Run(truth, range(30, 230)))
            expected = [exact[joints[row]][0] for row in inverse.ravel()[30:230]]
            np.testing.assert_allclose(lr, expected, rtol=1e-12)


def random_profiles(random, haploid, markers):
    """`haploid[name]` says whether that person has one X. A few alleles are not in the table."""
    return {
        name: [
            random_call(
                random,
                ["9.1"] * (random.random() < 0.1) + random.sample(list(m.table), len(m.table)),
                m.is_x() and is_male,
            )
            for m in markers
        ]
        for name, is_male in haploid.items()
    }


def searched(random, question, database, markers):
    """Each hit's log10 LR, markers and mismatches, from chunks with their own markers' order."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "_LONG_DATABASE", random.choice([3, 100]))
        patch.setattr(search, "_DENSE_KEYS", random.choice([0, 10**6]))
        patch.setattr(search_cells, "_JOBS_AT_A_TIME", random.choice([20, 1000]))
        run, names = Search(question, top=None), list(database)
        run.add(as_profiles({name: database[name] for name in names[:2]}, markers))
        run.add(as_profiles({name: database[name][::-1] for name in names[2:]}, markers[::-1]))
        hits, ids = run.result()
    return {
        (*question.lists[hits.list[i]], name): [field[i] for field in hits[2:]]
        for i, name in enumerate(ids)
    }


def expected_hit(result, case, compared):
    log10_lr = sum(result.lrs.log10_lr[case, compared].tolist())
    if any(compared) and log10_lr > -math.inf:
        hit = [log10_lr, sum(compared), result.lrs.mismatch[case, compared].sum()]
        return pytest.approx(hit, abs=1e-12)
    return None


@settings(max_examples=10)
@given(SEEDS)
def test_a_search_for_relatives_gives_the_lrs_of_kinship(seed):
    random = Random(seed)
    markers = [random_marker(random, name, 4) for name in "ABC"]
    targets = random_profiles(random, dict.fromkeys(["t1", "t2"], False), markers)
    database = random_profiles(random, {f"d{i}": False for i in range(5)}, markers)
    names = random.sample(RELATIONSHIPS[:6], 2)
    dropping = random.choice([None, {"t1"}, {"t2", "d0", "d3"}])
    models = [(name, markers) for name in names]
    question = relatives_question(as_profiles(targets, markers), models, dropout_in=dropping)
    found, profiles = searched(random, question, database, markers), targets | database

    for target, name in question.lists:
        for sample in database:
            pair = [target, sample]
            cases = lone_case(pair_comparison(name), as_profiles(profiles, markers), pair)
            result = kinship(
                cases.with_dropout_in(dropping or pair), dict(enumerate(markers)), keep_going=True
            )
            compared = [bool(a and b) for a, b in zip(*map(profiles.get, pair), strict=True)]
            assert found.get((target, name, sample)) == expected_hit(result, 0, compared)


@settings(max_examples=30)
@given(SEEDS)
def test_a_search_for_a_family_gives_the_lrs_of_kinship(seed):
    random = Random(seed)
    sexes = random_sexes(random, 5)
    pedigree, missing = random_pedigree(random, sexes), random.choice(list(sexes))
    markers = [random_marker(random, name, 4) for name in ("A", "B", "DXS1")]
    is_male = {name: sexes[name] == Sex.MALE for name in random.sample(list(sexes), 2)}
    references = random_profiles(random, is_male, markers)
    database = random_profiles(random, {f"d{i}": sexes[missing] == 1 for i in range(8)}, markers)
    dropping = random.choice([None, {missing}, {next(iter(references)), "d1"}])
    cases = candidate_cases(pedigree, missing, [], as_profiles(references | database, markers))
    cases = cases.with_dropout_in(dropping) if dropping else cases
    result = kinship(cases, dict(enumerate(markers)), keep_going=True)
    if result.faults:
        return
    known = as_profiles(references, markers)
    question = family_question(pedigree, missing, known, markers, dropping)
    found = searched(random, question, database, markers)

    for case, (sample, calls) in enumerate(database.items()):
        compared = [bool(c and any(r[i] for r in references.values())) for i, c in enumerate(calls)]
        assert found.get((missing, "missing", sample)) == expected_hit(result, case, compared)
