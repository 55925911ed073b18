"""From posteriors to the rows of a report, each with its conclusion."""

from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints
from forensic_cli.dvi.contest import ranges
from forensic_cli.dvi.posteriors import Posteriors
from forensic_cli.dvi.problem import Problem
from forensic_cli.errors import listing, warn

CONCLUSIONS = ("identified", "indistinguishable", "unmatched", "inconclusive", "unlikely")
IDENTIFIED, INDISTINGUISHABLE, UNMATCHED, INCONCLUSIVE, UNLIKELY = range(5)
NOBODY = -1
DEFAULT_BAR, DEFAULT_SHOW = 0.999, 1e-4
_TIE = 1e-6
# A posterior that is the bar itself, such as 999 / 1000, may be computed a hair below it.
_ROUNDING = 1e-14
_LOG10_SUSPECT_LR = -2.0


class Findings(NamedTuple):
    """Rows of a body and a person, either of which may be `NOBODY`."""

    body: Ints
    person: Ints
    posterior: Floats
    conclusion: Ints
    is_rough: Bools

    def take(self, rows: Ints | Bools) -> "Findings":
        return Findings._make(column[rows] for column in self)

    def shown(self, show: float) -> "Findings":
        """Without the pairs whose posterior is below `show`."""
        return self.take((self.posterior >= show) | (self.body == NOBODY) | (self.person == NOBODY))

    def joined(self, other: "Findings") -> "Findings":
        return Findings._make(map(np.concatenate, zip(self, other, strict=True)))


def _ties(body: Ints, posterior: Floats) -> Ints:
    """Number the runs of equal posteriors, in rows sorted by body and falling posterior."""
    is_new = np.ones(len(body), bool)
    is_new[1:] = (body[1:] != body[:-1]) | (posterior[1:] < posterior[:-1] * (1 - _TIE))
    tie: Ints = np.cumsum(is_new) - 1
    return tie


def _graded(posterior: Floats, bar: float, is_none: bool) -> Ints:
    conditions = [is_none & (posterior >= bar - _ROUNDING), posterior <= 1 - bar + _ROUNDING]
    return np.select(conditions, [UNMATCHED, UNLIKELY], INCONCLUSIVE)


def _of_pairs(problem: Problem, found: Posteriors, bar: float, show: float) -> Findings:
    bodies, people = found.pair.shape
    body, person = np.nonzero(found.pair >= min(show, bar / (people + 1)))
    order = np.lexsort((-found.pair[body, person], body))
    body, person = body[order], person[order]
    posterior = found.pair[body, person]
    tie = _ties(body, posterior)
    is_tied = (np.bincount(tie) > 1) & (np.bincount(tie, posterior) >= bar - _ROUNDING)
    reaches = posterior >= bar - _ROUNDING
    is_sole = reaches & (np.bincount(body, reaches, bodies) == 1)[body]
    if found.unfound is None:
        fixed = np.isin(body, list(problem.fixed))
        is_sole &= fixed | (np.bincount(person, reaches, people) == 1)[person]
    conclusion = np.select(
        [is_tied[tie], is_sole], [INDISTINGUISHABLE, IDENTIFIED], _graded(posterior, bar, False)
    )
    return Findings(body, person, posterior, conclusion, found.rough_bodies[body]).shown(show)


def _warn_of_weak_names(problem: Problem, findings: Findings) -> None:
    pairs = problem.pairs
    named = findings.take(findings.conclusion == IDENTIFIED)
    weak = named.take(pairs.log10_lr[named.body, named.person] < _LOG10_SUSPECT_LR)
    if len(weak.body):
        names = (f"{pairs.bodies[b]} as {pairs.people[p]}" for b, p in zip(*weak[:2], strict=True))
        may_inherit = np.isin([each.body for each in pairs.likenesses], weak.body).any()
        warn(
            f"identified although the pair's own LR is below 0.01: {listing(names, None)}; "
            "check the samples and the pedigrees, and whether --unlisted is large enough"
            + ". A fragment can inherit the name of a body that it resembles"
            * bool(may_inherit)
        )


def conclude(
    problem: Problem, found: Posteriors, bar: float = DEFAULT_BAR, show: float = DEFAULT_SHOW
) -> Findings:
    """Each body's pairs and `none` by falling posterior; then each person's chance of not being
    found. `bar` is the posterior that a conclusion needs, and pairs below `show` are left out.
    """
    findings = _of_pairs(problem, found, bar, show)
    _warn_of_weak_names(problem, findings)
    if found.none is not None:
        body, grade = np.arange(len(found.none)), _graded(found.none, bar, True)
        nobody = np.full(len(body), NOBODY)
        findings = findings.joined(Findings(body, nobody, found.none, grade, found.rough_bodies))
    # Equal posteriors keep the order of the list, whatever their last bits.
    place = findings.person % (len(problem.pairs.people) + 1)
    mantissa, exponent = np.frexp(findings.posterior)
    rounded = -np.ldexp(mantissa.round(13), exponent)
    findings = findings.take(np.lexsort((place, rounded, findings.body)))
    if found.unfound is not None:
        person, grade = np.arange(len(found.unfound)), _graded(found.unfound, bar, True)
        nobody = np.full(len(person), NOBODY)
        findings = findings.joined(
            Findings(nobody, person, found.unfound, grade, found.rough_people)
        )
    return findings


def by_sample(findings: Findings, body_of_sample: Ints) -> tuple[Ints, Ints]:
    """The sample and the finding of each row of a report, in which samples repeat their body's."""
    counts = np.bincount(findings.body[findings.body != NOBODY], minlength=len(body_of_sample))
    starts, sizes = (np.cumsum(counts) - counts)[body_of_sample], counts[body_of_sample]
    of_people = np.flatnonzero(findings.body == NOBODY)
    sample = np.repeat(np.arange(len(sizes)), sizes)
    return (
        np.concatenate([sample, np.full(len(of_people), NOBODY)]),
        np.concatenate([ranges(starts, sizes), of_people]),
    )


def tally(findings: Findings, bodies: int, people: int) -> dict[str, dict[str, int]]:
    """How many missing people, and how many bodies, have each conclusion as their firmest."""
    counts = {}
    groups = ("Missing people", findings.person, people), ("Bodies", findings.body, bodies)
    for group, owner, count in groups:
        firmest = np.full(count, INCONCLUSIVE)
        np.minimum.at(firmest, owner[owner != NOBODY], findings.conclusion[owner != NOBODY])
        counts[group] = dict(
            zip(CONCLUSIONS, np.bincount(firmest, minlength=4).tolist(), strict=False)
        )
    return counts
