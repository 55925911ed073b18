"""The slow twin of the solver: every assignment, written straight from the definitions."""

import itertools
import math


def assignments(bodies, people):
    """Each body's person, or None."""
    for chosen in itertools.product([None, *range(people)], repeat=bodies):
        named = [person for person in chosen if person is not None]
        if len(set(named)) == len(named):
            yield chosen


def weights(lr_of, none, people, fixed=None):
    """`lr_of(assignment)` is its LR, and `none[body]` is w."""
    return {
        chosen: lr_of(chosen) * math.prod(w for w, p in zip(none, chosen, strict=True) if p is None)
        for chosen in assignments(len(none), people)
        if all(chosen[body] == person for body, person in (fixed or {}).items())
    }


def posteriors(weight, people):
    """By (body, person), either of which may be None."""
    total, found = sum(weight.values()), {}
    for chosen, own in weight.items():
        unfound = [(None, person) for person in range(people) if person not in chosen]
        for key in [*enumerate(chosen), *unfound]:
            found[key] = found.get(key, 0.0) + own / total
    return found


def as_dict(found):
    """The product's `Posteriors` in that form."""
    bodies, people = found.pair.shape
    pairs = {(b, p): found.pair[b, p] for b in range(bodies) for p in range(people)}
    pairs |= {(b, None): found.none[b] for b in range(bodies)}
    return pairs | {(None, p): found.unfound[p] for p in range(people)}


def worst_error(found, expected):
    return max(abs(value - expected.get(key, 0.0)) for key, value in as_dict(found).items())
