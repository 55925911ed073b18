"""Marginals by Markov chains, for the long loops of rivals that no block can hold.

Bodies sit on seats: one for each missing person, and one for each body's `none`. Stand-ins, all
alike, fill the seats that are left. A move frees a seat; whoever sat there draws a seat by its
Sinkhorn shares and displaces its holder, who does the same, until the freed seat is drawn. So a
loop of any length can turn at once, and for pairs no step is ever refused. In a family with
several missing, a step is accepted by the Metropolis rule on what the family's share has beyond
the product of its pairs'. Only the states between moves are counted.
"""

import numpy as np

from forensic_cli.arrays import Floats, Ints
from forensic_cli.dvi.contest import Contest, Marginals
from forensic_cli.dvi.log_sums import ln, log_sums
from forensic_cli.dvi.programming import Programme
from forensic_cli.dvi.scaling import Offers, log_shares

_LOG_UNSEEN = np.log(1e-7)
# Steps of all chains together, and of each chain for each seat that is in doubt.
_STEPS, _STEPS_PER_SEAT, _LEAST_STEPS, _MOST_STEPS = 2e7, 300, 4000, 60_000
_BURN_IN = 0.2
_AT_REST = -1


def _with_none_as_people(contest: Contest) -> Contest:
    """Each `none` above 0 becomes the one option of a further family, and no body can be left."""
    body = np.flatnonzero(contest.log_none > -np.inf)
    return Contest(
        np.concatenate([contest.family, contest.families + body]),
        np.concatenate([contest.log_lr, contest.log_none[body]]),
        np.concatenate([contest.size, np.ones(len(body), np.int32)]),
        np.concatenate([contest.body, body]),
        np.concatenate([contest.person, contest.person.max() + 1 + body]),
        np.concatenate([contest.log_empty, np.zeros(contest.bodies)]),
        np.full(contest.bodies, -np.inf),
    )


class _Seating:
    """A link is a body or the stand-in, who has the number `bodies`, on a seat.

    A choice is an option or, after those, a family staying empty. It is found by its key, which
    is its family's random number plus those of its links.
    """

    def __init__(self, contest: Contest, log_a: Floats, random: "np.random.Generator") -> None:
        self.contest, bodies = contest, contest.bodies
        seat = np.unique(contest.person, return_inverse=True)[1]
        self.seats = seats = int(seat.max()) + 1
        self.family = np.zeros(seats, np.intp)
        self.family[seat] = contest.family[contest.option]
        cells = np.concatenate(
            [contest.body * np.int64(seats) + seat, bodies * seats + np.arange(seats)]
        )
        cells, link = np.unique(cells, return_inverse=True)
        self.link, self.vacant = link[: len(seat)], link[len(seat) :]
        self.sitter, self.seat = np.divmod(cells, seats)

        log_share, log_empty = log_shares(contest, log_a)
        log_link = log_sums(log_share[contest.option], self.link, len(cells))
        self.members = np.bincount(self.family, minlength=contest.families)
        log_link[self.vacant] = contest.log_unfound(log_share, log_empty, seat, self.family)
        share = np.exp(log_link)
        of_vacant = np.bincount(self.family, log_link[self.vacant], contest.families)
        of_links = contest.per_option(log_link[self.link] - log_link[self.vacant[seat]])
        self.log_beyond = np.concatenate(
            [log_share - of_links - of_vacant[contest.family], log_empty - of_vacant]
        )
        of_sitter = log_sums(log_link, self.sitter, bodies + 1)[self.sitter]
        self.cumulative = np.cumsum(np.exp(log_link - of_sitter))
        self.last = np.cumsum(np.bincount(self.sitter)) - 1
        # A move starts more often at a seat whose holder is in doubt.
        self.doubt = np.bincount(self.seat, share * np.maximum(1 - share, 0) + 1e-9, seats)

        self.link_key = random.integers(0, 2**63, len(cells), np.uint64) * (self.sitter < bodies)
        family_key = random.integers(0, 2**63, contest.families, np.uint64)
        own_keys = np.add.reduceat(self.link_key[self.link], contest.start)
        self.key = np.concatenate([family_key[contest.family] + own_keys, family_key])
        self._by_key = np.argsort(self.key)
        self._sorted_keys = self.key[self._by_key]
        self.alone = self.choice_of(family_key[self.family[self.seat]] + self.link_key)

    def choice_of(self, keys: np.ndarray) -> Ints:
        """-1 where there is no such choice."""
        place = np.searchsorted(self._sorted_keys, keys).clip(max=len(self.key) - 1)
        return np.where(self._sorted_keys[place] == keys, self._by_key[place], -1)


def _run(seating: _Seating, start: Ints, random: "np.random.Generator") -> Floats:
    """How often each choice is met, by chains that all begin with the options `start`."""
    contest, seats, families = seating.contest, seating.seats, seating.contest.families
    steps = int(np.clip(_STEPS_PER_SEAT * seating.doubt.sum(), _LEAST_STEPS, _MOST_STEPS))
    chains = int(min(_STEPS / steps, 2e7 / seats))
    first_links, first_choices = seating.vacant.copy(), len(contest.family) + np.arange(families)
    links = seating.link[np.isin(contest.option, start)]
    first_links[seating.seat[links]], first_choices[contest.family[start]] = links, start
    holder = np.tile(first_links.astype(np.int32), chains)
    choice = np.tile(first_choices.astype(np.int32), chains)
    chain, loose, freed = np.arange(chains), np.full(chains, _AT_REST), np.zeros(chains, np.intp)
    starts = np.cumsum(seating.doubt) / seating.doubt.sum()
    has_relatives, counts = seating.members[seating.family] > 1, np.zeros(len(seating.key))
    for step in range(steps):
        resting, draw = np.flatnonzero(loose == _AT_REST), random.random(chains)
        # At random times, since in a loop of even length each state keeps to odd or even steps.
        if step >= _BURN_IN * steps and random.random() * families < 20:
            met = choice.reshape(chains, families)[resting]
            counts += np.bincount(met.ravel(), minlength=len(counts))
        link = np.minimum(np.searchsorted(seating.cumulative, loose + draw), seating.last[loose])
        freed[resting] = np.searchsorted(starts[:-1], draw[resting])
        link[resting] = seating.vacant[freed[resting]]
        seat = seating.seat[link]
        place, own = chain * seats + seat, chain * families + seating.family[seat]
        displaced, chosen = holder[place], seating.alone[link]
        following = seating.sitter[displaced]
        following[(seat == freed) & (loose != _AT_REST)] = _AT_REST
        if len(some := np.flatnonzero(has_relatives[seat])):
            before = choice[own[some]]
            change = seating.link_key[link[some]] - seating.link_key[displaced[some]]
            chosen[some] = after = seating.choice_of(seating.key[before] + change)
            gain = seating.log_beyond[after] - seating.log_beyond[before]
            is_refused = (after < 0) | (gain < -random.standard_exponential(len(some)))
            back = some[is_refused]
            link[back], chosen[back], following[back] = (
                displaced[back],
                before[is_refused],
                loose[back],
            )
        holder[place], choice[own], loose = link, chosen, following
    return counts


def sample(contest: Contest, offers: Offers) -> Marginals | None:
    """None if the likely options make no assignment. The same contest gives the same result."""
    whole = _with_none_as_people(contest)
    part = whole.part(offers.likely(whole, _LOG_UNSEEN))
    if part.contest.bodies < contest.bodies or not (start := Programme(part.contest).ranked(1)):
        return None
    random = np.random.default_rng(0)
    counts = _run(_Seating(part.contest, offers.log_a, random), start[0], random)
    if not counts.any():
        return None
    log_chance = ln(counts * part.contest.families / counts.sum())
    option, empty = np.full(len(whole.family), -np.inf), np.zeros(whole.families)
    option[part.options], empty[part.families] = np.split(log_chance, [len(part.options)])
    none = np.full(contest.bodies, -np.inf)
    none[contest.log_none > -np.inf] = option[len(contest.family) :]
    return Marginals(option[: len(contest.family)], empty[: contest.families], none)
