"""The LR of every body for every missing person, from genotypes or from any other source."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints
from forensic_cli.dvi.event import Event
from forensic_cli.dvi.fragments import Bodies, Likeness
from forensic_cli.dvi.placing import Placer, Question
from forensic_cli.errors import InputError

MAX_PAIRS = 100_000_000


class Pairs(NamedTuple):
    """`log10_lr[body, person]`, and `body_of_sample[sample]`.

    With a `placer`, relatives among the bodies can be weighed together. `log10_other` is then the
    part of each LR that does not come from it, or None if there is no such part.
    """

    bodies: Sequence[str]
    people: Sequence[str]
    log10_lr: Floats
    samples: Sequence[str]
    body_of_sample: Ints
    likenesses: Sequence[Likeness] = ()
    placer: Placer | None = None
    log10_other: Floats | None = None

    def with_evidence(self, log10_lr: Floats) -> "Pairs":
        """Multiply in further LRs, (bodies, people)."""
        other = log10_lr if self.log10_other is None else self.log10_other + log10_lr
        return self._replace(log10_lr=self.log10_lr + log10_lr, log10_other=other)

    def at_least(self, log10_lr: float) -> Bools:
        """The pairs that reach an LR, and the best of each body and of each person."""
        kept = self.log10_lr >= log10_lr
        if not kept.all():
            kept[np.arange(len(self.bodies)), self.log10_lr.argmax(axis=1)] = True
            kept[self.log10_lr.argmax(axis=0), np.arange(len(self.people))] = True
        return kept


def check_size(bodies: int, people: int) -> None:
    if bodies * people > MAX_PAIRS:
        raise InputError(
            f"{bodies:,} bodies and {people:,} missing people are past the limit of "
            f"{MAX_PAIRS:,} pairs"
        )


def table_pairs(bodies: Sequence[str], people: Sequence[str], log10_lr: Floats) -> Pairs:
    """LRs from any source, where each person stands alone and each body is one sample."""
    return Pairs(bodies, people, log10_lr, bodies, np.arange(len(bodies)))


def genotype_pairs(
    event: Event, bodies: Bodies, advance: Callable[[float], None] = lambda share: None
) -> Pairs:
    names, people = bodies.typed.ids, event.people
    check_size(len(names), len(people))
    if not names:
        return table_pairs(names, people, np.zeros((0, len(people))))
    placer, log10_lr = Placer(event, bodies.typed), np.empty((len(people), len(names)))
    families = event.family_of_people().tolist()
    for person, _, scores in placer.answers([Question(f, p) for p, f in enumerate(families)]):
        log10_lr[person] = scores[0]
        advance(1 / len(people))
    samples = event.samples.ids
    return Pairs(names, people, log10_lr.T, samples, bodies.of_sample, bodies.likenesses, placer)
