"""A contest too large for an exact sum: propagation, checked by sampling where it may be wrong."""

from dataclasses import replace

import numpy as np

from forensic_cli.arrays import Floats, distinct_rows
from forensic_cli.dvi.contest import Contest, Marginals, no_assignment
from forensic_cli.dvi.exact import EXACT_COST, exact_plan
from forensic_cli.dvi.log_sums import greatest, ln
from forensic_cli.dvi.propagation import propagate
from forensic_cli.dvi.pruning import independent_parts, log_bounds
from forensic_cli.dvi.sampling import sample
from forensic_cli.dvi.scaling import Offers, quick_offers, settled_offers

_LOG_NEGLIGIBLE = np.log(1e-8)
# A `none` of 0 is raised to this far below the body's other prospects, so that all is finite.
_LOG_SOFT = -80.0
# What sampling alone can move a posterior p by, in units of √(p (1 − p)).
_NOISE, _LEAST_CHANGE = 0.02, 1e-4
_NEARLY_CERTAIN = 0.99


def _check_room(contest: Contest) -> None:
    """Each body that cannot be left needs a place of its own."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_flow

    edges, families, bodies = contest.edges, contest.families, contest.bodies
    places = np.zeros(families, np.int32)
    np.maximum.at(places, contest.family, contest.size.astype(np.int32))
    needy = np.flatnonzero(contest.log_none == -np.inf)
    source, sink = bodies + families, bodies + families + 1
    tails = np.concatenate([np.full(len(needy), source), edges.body, bodies + np.arange(families)])
    heads = np.concatenate([needy, bodies + edges.family, np.full(families, sink)])
    room = np.concatenate([np.ones(len(tails) - families, np.int32), places])
    network = csr_array((room, (tails.astype(np.int32), heads.astype(np.int32))), (sink + 1,) * 2)
    if maximum_flow(network, source, sink).flow_value < len(needy):
        raise no_assignment()


def _corrected(contest: Contest, believed: Marginals, sampled: Marginals) -> Marginals:
    """The sample's answer for each family where the two differ by more than noise.

    Either method, where it fails, is too sure. So the sample never raises a family to certainty,
    and never raises one of several missing at all, as chains pass slowly between its options. If
    the two are sure of different options, they are averaged.
    """
    belief, share = np.exp(believed.option), np.exp(sampled.option)
    # Options that are alike in every way keep equal posteriors.
    alike = [contest.body[contest.start], believed.option.round(7), contest.log_lr.round(7)]
    _, tie = distinct_rows(np.column_stack(alike) + 0.0)
    share = (np.bincount(tie, share) / np.bincount(tie))[tie]
    differs = np.abs(share - belief) > _NOISE * np.sqrt(share * np.abs(1 - share)) + _LEAST_CHANGE
    top_belief, top_share = (greatest(p, contest.family, contest.families) for p in (belief, share))
    most = np.full(contest.families, _NEARLY_CERTAIN)
    most[contest.family[contest.size > 1]] = 0.0

    trust = np.zeros(contest.families)
    trust[contest.family[differs]] = 1.0
    trust[top_share >= np.maximum(top_belief, most)] = 0.0
    trust[contest.family[(share >= _NEARLY_CERTAIN) & (belief < 0.5)]] = 0.5
    of_body = np.zeros(contest.bodies)
    np.maximum.at(of_body, contest.body, (trust[contest.family] * differs)[contest.option])

    def blend(first: Floats, second: Floats, weight: Floats) -> Floats:
        return np.logaddexp(first + ln(1 - weight), second + ln(weight))

    return Marginals(
        blend(believed.option, ln(share), trust[contest.family]),
        blend(believed.empty, sampled.empty, trust),
        blend(believed.none, sampled.none, of_body),
    )


def _one_part(contest: Contest, settled: Offers | None) -> Marginals:
    if plan := exact_plan(contest, EXACT_COST):
        return plan.run()
    believed, has_loops = propagate(contest, settled.log_a if settled else quick_offers(contest))
    sampled = sample(contest, settled or settled_offers(contest)) if has_loops else None
    return believed if sampled is None else _corrected(contest, believed, sampled)


def approximate(contest: Contest) -> Marginals:
    """Drop the options below 1e-8, and solve each part that is left as well as can be afforded."""
    kept, is_closed, settled = np.arange(len(contest.family)), contest.log_none == -np.inf, None
    if is_closed.any():
        _check_room(contest)
    else:
        kept = np.flatnonzero(log_bounds(contest) > _LOG_NEGLIGIBLE)
    if (contest.log_none < 0).any():  # the bound says little or nothing
        settled = settled_offers(bounded := contest.take(kept))
        kept = kept[settled.likely(bounded, _LOG_NEGLIGIBLE)]
        soft = _LOG_SOFT - settled.log_slack - settled.log_a
        contest = replace(contest, log_none=np.where(is_closed, soft, contest.log_none))
    whole = contest.nothing_placed()
    for part in independent_parts(contest.take(kept)):
        own = settled and settled._replace(log_a=settled.log_a[part.bodies])
        whole.insert(part, kept, _one_part(part.contest, own))
    if (whole.none[is_closed] > np.log(0.5)).any():
        raise no_assignment()
    whole.none[is_closed] = -np.inf
    return whole
