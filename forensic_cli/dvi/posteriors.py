"""Brenner's three levels of analysis: each pair alone, each body alone, and all at once."""

from typing import Literal, NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Floats
from forensic_cli.dvi.contest import no_assignment
from forensic_cli.dvi.joint import Joint
from forensic_cli.dvi.log_sums import ln
from forensic_cli.dvi.problem import Posed, Problem
from forensic_cli.logs import LN10

Level = Literal["joint", "body", "pair"]
# A share of a body's `none` below this changes no digit that is exact.
_LEAST_SHARE = 1e-18


class Posteriors(NamedTuple):
    """`pair` is (bodies, people). `none` is by body and `unfound` by person, where the level has
    them. The bodies and people that are `rough` have approximate posteriors.
    """

    pair: Floats
    none: Floats | None
    unfound: Floats | None
    rough_bodies: Bools
    rough_people: Bools


def _finished(problem: Problem, found: Posteriors) -> Posteriors:
    """Enter the fixed pairs, and share out each body's `none` in the ratio W : D : D ..."""
    pair, none, unfound, rough, _ = found
    bodies, people = list(problem.fixed), list(problem.fixed.values())
    pair[bodies, people] = 1.0
    if unfound is not None:
        unfound[people] = 0.0
    if none is None:
        return found
    none[bodies], log_others = 0.0, ln(np.array(float(problem.others)))
    for body, earlier, log10_d in problem.pairs.likenesses:
        if body not in problem.fixed:
            shares = none[body] * np.exp(log10_d * LN10 - problem.log_none[body])
            earlier, shares = earlier[shares > _LEAST_SHARE], shares[shares > _LEAST_SHARE]
            pair[body] += shares @ pair[earlier]
            own = none[body] * np.exp(log_others - problem.log_none[body])
            none[body] = own + shares @ none[earlier]
            rough[body] |= shares @ rough[earlier] > 1e-7
    np.minimum(pair, 1.0, out=pair)
    return found


def _exact(problem: Problem, pair: Floats, none: Floats | None) -> Posteriors:
    flags = (np.zeros(count, bool) for count in pair.shape)
    return _finished(problem, Posteriors(pair, none, None, *flags))


def each_pair_alone(problem: Problem) -> Posteriors:
    """LR / (LR + W + M − 1): the body is this person, or any other listed or unlisted one."""
    log_lr = problem.given_fixed[0] * LN10
    total = np.logaddexp(log_lr, ln(np.array(problem.others + max(log_lr.shape[1] - 1.0, 0.0))))
    return _exact(problem, np.exp(log_lr - np.nan_to_num(total, neginf=0.0)), None)


def each_body_alone(problem: Problem) -> Posteriors:
    """LR / (w + Σ LR), over the people who are not fixed."""
    log_lr, log_none = problem.given_fixed[0] * LN10, problem.log_none
    top = np.maximum(log_lr.max(axis=1, initial=-np.inf), log_none)
    if (top == -np.inf).any():
        raise no_assignment()
    pair, none = np.exp(log_lr - top[:, None]), np.exp(log_none - top)
    total = none + pair.sum(axis=1)
    return _exact(problem, pair / total[:, None], none / total)


def all_at_once(problem: Problem, posed: Posed, joint: Joint) -> Posteriors:
    """Each pair's share of the weight of all assignments."""
    contest, (bodies, people) = posed.contest, problem.pairs.log10_lr.shape
    chance, none = np.exp(joint.marginals.option), np.exp(joint.marginals.none)
    cells = contest.body.astype(np.int64) * people + contest.person
    flat = np.bincount(cells, chance[contest.option], bodies * people).astype(float, copy=False)
    pair = flat.reshape(bodies, people)
    total = none + pair.sum(axis=1)  # 1, but for rounding and for a propagation's last step
    pair /= total[:, None]
    log_unfound = contest.log_unfound(*joint.marginals[:2], contest.person, posed.family_of)
    unfound = np.minimum(np.exp(log_unfound), 1.0)
    rough = joint.rough_bodies.copy(), joint.rough_families[posed.family_of]
    return _finished(problem, Posteriors(pair, none / total, unfound, *rough))
