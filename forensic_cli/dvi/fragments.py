"""Samples into bodies: those that are beyond doubt from one person are pooled."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Floats, Ints, distinct_rows
from forensic_cli.dvi.event import Event, Typed
from forensic_cli.dvi.placing import ONE_PERSON_TWICE, CallRatios, tidy_log10
from forensic_cli.genetics.alleles import NO_ALLELE
from forensic_cli.genetics.call_tables import all_calls, call_index

DEFAULT_LOG10_MERGE_LR = 9.0
# The best body must be this many times likelier than all the others together.
_MARGIN = 1000.0
# So many markers are looked up for every body, and the rest for those that they leave.
_SCREEN = 3


class Likeness(NamedTuple):
    """The log10 D above 0 of a body's first sample, against the bodies that were there before."""

    body: int
    earlier: Ints
    log10_d: Floats


class Bodies(NamedTuple):
    """The pooled profiles, each named after its first sample and in the input order of those.

    `of_sample` gives each sample's body. `likenesses` are in the order in which the bodies began.
    """

    typed: Typed
    of_sample: Ints
    likenesses: Sequence[Likeness] = ()


def _same_person_table(event: Event) -> tuple[Floats, Ints, int]:
    """log10 D by a sample's row and a body's column; each sample's row at each marker; and how
    far along the columns of a body with drop-out start.
    """
    samples, ratios = event.samples, CallRatios(event)
    markers = np.broadcast_to(np.arange(len(event.loci)), samples.calls.shape)
    keys = (markers * ratios.width + samples.calls) * 2 + samples.drops[:, None]
    first, row = distinct_rows(keys.reshape(-1, 1))
    rest, drops = np.divmod(keys.ravel()[first], 2)
    locus, calls = np.divmod(rest, ratios.width)
    tables = [
        ratios.ratios(ONE_PERSON_TWICE, locus, calls[:, None], drops[:, None] == 1, drop)
        for drop in sorted(set(samples.drops.tolist()))
    ]
    return tidy_log10(np.hstack(tables)), row.reshape(keys.shape), ratios.width * (len(tables) - 1)


def _pooled(first: Ints, second: Ints, calls: Ints) -> Ints:
    """The alleles that either shows. Calls that fit one person have at most two between them."""
    alleles = np.column_stack([calls[first], calls[second]])
    high = alleles.max(axis=1)
    low = np.where(alleles == NO_ALLELE, high[:, None], alleles).min(axis=1)
    is_half = (low == high) & (alleles[:, 1] == NO_ALLELE) & (alleles[:, 3] == NO_ALLELE)
    return call_index(high, np.where(is_half, NO_ALLELE, low))


def merge_fragments(
    event: Event,
    log10_merge_lr: float | None = DEFAULT_LOG10_MERGE_LR,
    advance: Callable[[float], None] = lambda share: None,
) -> Bodies:
    """Take the samples from most markers to fewest, and join each to a body or start one.

    D is the LR of one person against two unrelated. With None, each sample is a body.
    """
    samples, count = event.samples, len(event.samples.ids)
    if log10_merge_lr is None or count < 2:
        return Bodies(samples, np.arange(count))
    table, row, with_drops = _same_person_table(event)
    cells, starts = table.ravel(), row * table.shape[1]
    calls = all_calls(max(len(locus.freq) for locus in event.loci))
    by_sex = event.log10_sex_factor(np.arange(3)[:, None], np.arange(3))
    # Markers that tell most people apart come first.
    order = np.argsort([locus.freq @ locus.freq for locus in event.loci], kind="stable")
    pooled, sex, drops = samples.calls.copy(), samples.sex.copy(), samples.drops.copy()
    columns = np.zeros((len(event.loci), count), np.intp)
    first, of_sample = np.zeros(count, np.intp), np.arange(count)
    likenesses, bodies = [], 0
    for sample in np.argsort(-np.count_nonzero(samples.calls, axis=1), kind="stable").tolist():
        own = samples.calls[sample]
        screen = np.zeros(bodies)
        for marker in order[own[order] > 0][:_SCREEN].tolist():
            screen += table[row[sample, marker]].take(columns[marker, :bodies])
        fitting = np.flatnonzero(screen > -np.inf)
        log10_d = cells.take(columns[:, fitting] + starts[sample, :, None]).sum(axis=0)
        log10_d += by_sex[sex[sample], sex[first[fitting]]]
        fitting, log10_d = fitting[log10_d > -np.inf], log10_d[log10_d > -np.inf]
        body = bodies
        if len(fitting) and log10_d[best := log10_d.argmax()] >= log10_merge_lr:
            others = (10.0 ** (log10_d - log10_d[best])).sum() - 1
            body = int(fitting[best]) if others * _MARGIN <= 1 else body
        if body == bodies:
            first[body], head, bodies = sample, sample, bodies + 1
            if len(fitting):
                likenesses.append(Likeness(sample, first[fitting], log10_d))
        else:
            of_sample[sample] = head = first[body]
            pooled[head] = _pooled(pooled[head], own, calls)
            sex[head], drops[head] = sex[head] or sex[sample], drops[head] or drops[sample]
        columns[:, body] = pooled[head] + with_drops * drops[head]
        advance(1 / count)
    heads, of_sample = np.unique(of_sample, return_inverse=True)
    typed = Typed([samples.ids[head] for head in heads], pooled[heads], sex[heads], drops[heads])
    renumbered = [Likeness(int(of_sample[s]), of_sample[e], d) for s, e, d in likenesses]
    return Bodies(typed, of_sample, renumbered)
