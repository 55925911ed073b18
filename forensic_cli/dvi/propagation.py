"""Approximate marginals: belief propagation between blocks that are summed exactly.

A body offers each family a = 1 / (none + Σ r of the other families). An option then weighs
LR × Π a, and the family answers r = u / ((1 − u) a), where u is its chance of using the body.
Alone, this turns a short loop into certainty: two siblings at 4 : 1 come out at 0.99998. So the
families that are serious rivals form a block, which is summed over the subsets of the bodies that
they contest, and which answers each of those bodies as one.
"""

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints
from forensic_cli.dvi.contest import Contest, Marginals
from forensic_cli.dvi.log_sums import leaders, log_others, log_sums
from forensic_cli.dvi.scaling import log_shares
from forensic_cli.dvi.subsets import Sweep

_SERIOUS = np.log(1e-3)
_ROUNDS, _ROUNDS_BEFORE_SAMPLING, _TOLERANCE = 300, 60, 1e-5
# The bodies that a block may hold, tried in turn while all blocks together cost at most this.
_BLOCK_SIZES, _COST_OF_BLOCKS = (16, 14, 12, 10), 3e7


def _blocks(contest: Contest, log_share: Floats, most: int) -> tuple[Ints, Ints]:
    """Each family's block, and the block in which each body is contested, or -1.

    By falling share, a rival joins the block of the body's best family, while there is room.
    """
    edges, share = contest.edges, contest.per_edge(log_share)
    lead = leaders(share, edges.body, contest.bodies)
    best = np.zeros(contest.bodies, np.intp)
    best[edges.body[lead]] = edges.family[lead]
    share[lead] = -np.inf
    rivals = np.flatnonzero(share > _SERIOUS)
    rivals = rivals[np.argsort(-share[rivals], kind="stable")]
    block = list(range(contest.families))
    families = [[family] for family in block]
    bodies: list[set[int]] = [set() for _ in block]
    for rival, body, holder in zip(
        *(
            each.tolist()
            for each in (edges.family[rivals], edges.body[rivals], best[edges.body[rivals]])
        ),
        strict=True,
    ):
        home, other = block[holder], block[rival]
        joined = bodies[home] | bodies[other] | {body}
        if len(joined) > most:
            continue
        if home != other:
            if len(families[home]) + len(families[other]) > 2 * most:
                continue
            for family in families[other]:
                block[family] = home
            families[home] += families[other]
            bodies[other] = set()
        bodies[home] = joined
    contested = np.full(contest.bodies, -1)
    for number, held in enumerate(bodies):
        contested[list(held)] = number
    return np.array(block), contested


class _Block:
    """Some families, summed exactly over the subsets of the bodies that they contest."""

    def __init__(self, contest: Contest, options: Ints, is_contested: Bools) -> None:
        self.part = contest.part(options)
        self.inner = is_contested[self.part.bodies]
        self.sweep = Sweep(self.part.contest, self.inner)

    def marginals(self, log_weight: Floats, log_a: Floats) -> tuple[Marginals, Floats]:
        """`log_weight` holds the offers of all but the contested bodies, which `log_a` has."""
        part, contest = self.part, self.part.contest
        weight, log_none = log_weight[part.options], -log_a[part.bodies]
        found = self.sweep.marginals(weight, contest.log_empty, log_none)
        used = log_sums(found.option[contest.option], contest.body, contest.bodies)
        return found, (used - found.none)[self.inner]


def _choose_blocks(contest: Contest, log_share: Floats) -> tuple[list[_Block], Ints, Ints]:
    for most in _BLOCK_SIZES:
        block, contested = _blocks(contest, log_share, most)
        sizes = np.bincount(contested[contested >= 0], minlength=len(block))
        if (np.bincount(block, minlength=len(block)) * sizes * 2.0**sizes).sum() <= _COST_OF_BLOCKS:
            break
    of_option = block[contest.family]
    blocks = [
        _Block(contest, np.flatnonzero(of_option == number), contested == number)
        for number in np.flatnonzero(sizes).tolist()
    ]
    return blocks, block, contested


def _has_loops(contest: Contest, log_share: Floats, log_left: Floats, is_inner: Bools) -> bool:
    """Whether a serious rival outside its block counts for far more than a body's `none`.

    A loop matters only if the families in it can do little but displace each other.
    """
    edges, share = contest.edges, contest.per_edge(log_share)
    share[leaders(share, edges.body, contest.bodies)] = -np.inf
    return bool((~is_inner & (share > np.maximum(_SERIOUS, log_left[edges.body] + 1))).any())


def propagate(contest: Contest, start: Floats) -> tuple[Marginals, bool]:
    """The marginals, and whether loops are left that could spoil them.

    `start` is Sinkhorn's log offers. No `none` may be 0.
    """
    edges, log_share = contest.edges, log_shares(contest, start)[0]
    blocks, block, contested = _choose_blocks(contest, log_share)
    # A block answers a body that it contests through one of their edges, and the rest are mute.
    is_inner = contested[edges.body] == block[edges.family]
    speaker = np.zeros(contest.bodies, np.intp)
    speaker[edges.body[is_inner]] = np.flatnonzero(is_inner)
    is_mute = is_inner & (speaker[edges.body] != np.arange(len(is_inner)))

    log_r = contest.per_edge(log_share) - start[edges.body]
    log_r[is_mute] = -np.inf
    before = np.zeros(len(log_r))
    has_loops = _has_loops(contest, log_share, contest.log_none + start, is_inner)
    for _ in range(_ROUNDS_BEFORE_SAMPLING if has_loops else _ROUNDS):
        log_a = -log_others(log_r, edges.body, contest.log_none)
        option = contest.log_lr + contest.per_option(np.where(is_inner, 0.0, log_a)[edges.of])
        empty, inner_odds = contest.log_empty.copy(), np.zeros(contest.bodies)
        for each in blocks:
            found, odds = each.marginals(option, log_a[speaker])
            option[each.part.options], empty[each.part.families] = found.option, found.empty
            inner_odds[each.part.bodies[each.inner]] = odds
        used, spared = contest.holding(option, empty)
        log_odds = np.where(is_inner, inner_odds[edges.body], used - spared)
        answer = np.clip(log_odds, -700, 700) - log_a
        log_r = np.where(is_mute, -np.inf, (log_r + answer) / 2)
        chance = np.exp(used - np.logaddexp(used, spared))
        if np.abs(chance - before).max() < _TOLERANCE:
            break
        before = chance
    total = contest.per_family(option, empty)
    offered = np.logaddexp(contest.log_none, log_sums(log_r, edges.body, contest.bodies))
    found = Marginals(option - total[contest.family], empty - total, contest.log_none - offered)
    return found, has_loops
