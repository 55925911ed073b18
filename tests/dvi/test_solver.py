"""The sums over assignments, against full enumeration and against each other."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensic_cli.dvi import approximate, exact, joint, propagation, sampling
from forensic_cli.dvi.contest import Contest
from forensic_cli.dvi.joint import solve_contest
from forensic_cli.dvi.pairs import table_pairs
from forensic_cli.dvi.posteriors import all_at_once
from forensic_cli.dvi.problem import Problem
from forensic_cli.dvi.programming import Programme
from forensic_cli.dvi.pruning import log_bounds
from forensic_cli.dvi.ranking import best_assignments, best_options
from forensic_cli.dvi.scaling import settled_offers
from forensic_cli.errors import InputError
from tests.dvi import enumeration, hard_tables

SEEDS = st.integers(0, 2**32 - 1)


def solve(log10_lr, unlisted, fixed=None):
    bodies, people = ([f"{n}" for n in range(size)] for size in log10_lr.shape)
    problem = Problem(table_pairs(bodies, people, log10_lr), unlisted, fixed or {})
    posed = problem.pose()
    return problem, posed, solve_contest(posed.contest, posed.incomplete)


@given(SEEDS)
def test_tables_agree_with_enumeration(seed):
    rng = np.random.default_rng(seed)
    bodies, people = rng.integers(1, 6, 2)
    log10_lr = rng.normal(0, rng.choice([1, 4, 20]), (bodies, people))
    log10_lr[rng.random(log10_lr.shape) < 0.25] = -np.inf
    unlisted = rng.choice([0, 0.01, 1, 7])
    fixed = {0: 0} if rng.random() < 0.3 and log10_lr[0, 0] > -np.inf else {}

    def lr_of(chosen):
        return 10 ** sum(log10_lr[b, p] for b, p in enumerate(chosen) if p is not None)

    weight = enumeration.weights(lr_of, [unlisted] * bodies, people, fixed)
    if not (total := sum(weight.values())):
        with pytest.raises(InputError, match="--unlisted"):
            solve(log10_lr, unlisted, fixed)
        return
    solved = solve(log10_lr, unlisted, fixed)
    expected = enumeration.posteriors(weight, people)
    for key, value in enumeration.as_dict(all_at_once(*solved)).items():
        assert value == pytest.approx(expected.get(key, 0.0), rel=1e-10, abs=1e-100)
    ranking = best_assignments(*solved, 7)
    best = sorted((own / total for own in weight.values() if own), reverse=True)[:7]
    assert ranking.posterior == pytest.approx(best, rel=1e-9)
    for people_of, log10_own, posterior in zip(*ranking, strict=True):
        chosen = tuple(None if person < 0 else person for person in people_of.tolist())
        assert (10**log10_own, posterior) == pytest.approx((lr_of(chosen), weight[chosen] / total))


def random_contest(rng, bodies, sizes, closed=False, spread=3.0):
    """Families of the given sizes, with an LR of its own for nearly every option."""
    options, first = [], 0
    for family, size in enumerate(sizes):
        for chosen in enumeration.assignments(size, bodies):
            placed = [(b, first + member) for member, b in enumerate(chosen) if b is not None]
            if placed and rng.random() < 0.9:
                options.append((family, placed))
        first += size
    body, person = np.array([pair for _, placed in options for pair in placed]).T
    return Contest(
        np.array([family for family, _ in options]),
        rng.normal(0, spread, len(options)),
        np.array([len(placed) for _, placed in options]),
        body,
        person,
        np.zeros(len(sizes)),
        np.full(bodies, -np.inf) if closed else rng.normal(0, 1, bodies),
    )


def enumerated(contest):
    """The weight of each tuple of options."""
    choices = [[None, *np.flatnonzero(contest.family == f)] for f in range(contest.families)]
    held = [own.tolist() for own in np.split(contest.body, contest.start[1:])]
    weight = {}
    for chosen in itertools.product(*choices):
        options = [int(option) for option in chosen if option is not None]
        used = [body for option in options for body in held[option]]
        if len(set(used)) == len(used):
            left = [contest.log_none[b] for b in range(contest.bodies) if b not in used]
            weight[tuple(options)] = math.exp(sum(contest.log_lr[o] for o in options) + sum(left))
    return weight


def option_posteriors(contest, weight):
    expected = np.zeros(len(contest.family))
    for options, own in weight.items():
        expected[list(options)] += own
    return expected / expected.dtype.type(sum(weight.values()))


@pytest.mark.parametrize("seed", range(12))
def test_families_agree_with_enumeration_by_every_route(seed, monkeypatch):
    closed = seed % 3 == 0
    contest = random_contest(np.random.default_rng(seed), 4, [2, 1, 2], closed, 1.0 + seed)
    weight = enumerated(contest)
    expected, total = option_posteriors(contest, weight), sum(weight.values())
    swept, conditioned = exact.exact_plan(contest).run(), exact._conditioned(contest, np.inf).run()
    for found in (swept, conditioned):
        assert np.exp(found.option) == pytest.approx(expected, abs=1e-12)
        assert found.log_total == pytest.approx(math.log(total))
    assert np.exp([*swept.none, *swept.empty]) == pytest.approx(
        np.exp([*conditioned.none, *conditioned.empty]), abs=1e-12
    )
    if not closed:
        assert (np.exp(log_bounds(contest)) >= expected * (1 - 1e-9)).all()
    monkeypatch.setattr(joint, "SMALL_COST", 0)
    pruned = solve_contest(contest, np.zeros(3, bool)).marginals
    assert np.exp(pruned.option) == pytest.approx(expected, abs=joint.LOSS)
    best = sorted(weight, key=weight.get, reverse=True)[:3]
    for ranked in (best_options(contest, 3), Programme(contest).ranked(3)):
        assert [tuple(sorted(options.tolist())) for options in ranked] == best


def test_a_few_people_among_many_bodies_are_exact():
    contest = random_contest(np.random.default_rng(1), 30, [2, 1], spread=1.0)
    several = np.flatnonzero(contest.size > 1)
    contest = contest.take(np.setdiff1d(np.arange(len(contest.size)), several[40:]))
    found = solve_contest(contest, np.zeros(2, bool))
    assert not found.rough_bodies.any()
    expected = option_posteriors(contest, enumerated(contest))
    assert np.exp(found.marginals.option) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("shape", [(20, 20), (16, 300), (300, 16)])
def test_the_smaller_side_decides_what_is_exact(shape):
    assert exact.exact_plan(hard_tables.pose(np.zeros(shape), 1).contest)


def test_weights_beyond_a_double():
    log10_lr = np.array([[9000, 5000, 5000], [9000, 10, 11], [9000, 5000, 4999]], float)
    found = all_at_once(*solve(log10_lr, 0))
    assert found.pair[0] == pytest.approx([0, 1 / 11, 10 / 11])


@pytest.fixture
def only_approximations(monkeypatch):
    """Small blocks and short chains, on tables whose exact sums are known."""
    monkeypatch.setattr(approximate, "EXACT_COST", 0)
    monkeypatch.setattr(propagation, "_BLOCK_SIZES", (8,))
    monkeypatch.setattr(sampling, "_STEPS", 3e6)


@pytest.mark.usefixtures("only_approximations")
@pytest.mark.parametrize(
    ("kind", "unlisted"),
    [("dense", 0), ("scattered", 0), ("sparse", 0), ("ring", 0), ("scattered", 20)],
)
def test_approximations_stay_near_exact_sums(kind, unlisted):
    table = getattr(hard_tables, kind)(np.random.default_rng(2))
    expected, found = hard_tables.exact_and_approximate(table, unlisted)
    assert np.abs(found - expected).max() < 0.05
    assert (expected[found >= 0.999] > 0.997).all()


@pytest.mark.usefixtures("only_approximations")
@pytest.mark.parametrize("closed", [True, False])
def test_the_sampler_weighs_relatives_together(closed):
    contest = random_contest(np.random.default_rng(5), 5, [2, 1, 3 - closed], closed, 1.5)
    expected, found = (
        exact.exact_plan(contest).run(),
        sampling.sample(contest, settled_offers(contest)),
    )
    for own, other in zip(found[:3], expected[:3], strict=True):
        assert np.exp(own) == pytest.approx(np.exp(other), abs=0.02)


def test_a_large_closed_list_without_room_is_refused():
    log10_lr = np.zeros((40, 40))
    log10_lr[:25, 24:] = -np.inf
    with pytest.raises(InputError, match="--unlisted"):
        solve(log10_lr, 0)
