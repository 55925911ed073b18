"""Options too weak to matter, and the independent parts that are left without them."""

from collections.abc import Iterator

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.dvi.contest import Contest, Part
from forensic_cli.dvi.log_sums import greatest, log_others, log_sums


def log_claims(contest: Contest) -> tuple[Floats, Floats, Floats]:
    """The least factors by which the total weight is raised: by the other families' use of each
    edge's body, by each family, and by all families' use of each body.

    With x = LR / Π none, and R(v, f) the sum of x over the options of family f that use body v,
    leaving v out of the contest divides the total by at most 1 + Σ R(v, f). So an option is worth
    at least y = x / Π (1 + Σ R(v, other families)), and f claims v with at least
    (1 + Σ R(v, other families)) Σ y / (1 + Σ x of its options without v). No `none` may be 0.
    """
    edges, nothing = contest.edges, np.zeros(contest.bodies)
    log_x = contest.log_lr - contest.per_option(contest.log_none[contest.body])
    used, spared = contest.holding(log_x, contest.log_empty)
    crowding = log_others(used, edges.body, nothing)
    log_y = log_x - contest.per_option(crowding[edges.of])
    claims = crowding - spared
    del log_x, used, spared, crowding  # each may be hundreds of megabytes
    claims += contest.per_edge(log_y)
    on_body = np.logaddexp(0.0, log_sums(claims, edges.body, contest.bodies))
    of_family = contest.per_family(log_y, contest.log_empty)
    return log_others(claims, edges.body, nothing), of_family, on_body


def log_bounds(contest: Contest) -> Floats:
    """An upper bound on each option's posterior. No `none` may be 0."""
    on_body, of_family, _ = log_claims(contest)
    strongest = greatest(on_body[contest.edges.of], contest.option, len(contest.family))
    log_x = contest.log_lr - contest.per_option(contest.log_none[contest.body])
    return log_x - strongest - of_family[contest.family]


def worth_keeping(log_bound: Floats, loss: float) -> Ints:
    """All but the weakest options, whose bounds sum to at most `loss`. Equals stay together."""
    depth = np.clip(np.log(loss) - log_bound, -1, 60)
    level = np.floor(depth + 1).astype(np.int8)
    mass = np.bincount(level, np.exp(-depth), 62)
    return np.flatnonzero((np.cumsum(mass[::-1])[::-1] > 1)[level])


def independent_parts(contest: Contest) -> Iterator[Part]:
    """The options, parted so that no two parts share a family or a body."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    edges, nodes = contest.edges, contest.families + contest.bodies
    links = np.ones(len(edges.body), bool), (edges.family, contest.families + edges.body)
    label = connected_components(coo_array(links, (nodes, nodes)), directed=False)[1]
    label = label[contest.family]
    order = np.argsort(label, kind="stable")
    for options in np.split(order, np.flatnonzero(np.diff(label[order])) + 1):
        if len(options):
            yield contest.part(options)
