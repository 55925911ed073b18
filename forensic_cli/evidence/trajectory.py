"""Belief in two or more hypotheses after each item of a case (Marsico's belief trajectories)."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Coded, Floats, Ints, groups
from forensic_cli.distribution.variable import LOG10_TIE
from forensic_cli.errors import InputError, listing, suggestion
from forensic_cli.evidence.belief import entropy, movement, normalised
from forensic_cli.evidence.table import BLOCK_ROWS, Evidence, runs_of_cases
from forensic_cli.logs import LN10

PRIOR = -1


@dataclass(frozen=True)
class Trajectories:
    """The items of case c are columns `bounds[c]` to `bounds[c + 1]` of `log10_lr`.

    With `hypotheses`, `log10_lr` has a row of likelihoods for each. Without, they are Hp and Hd,
    and it has one row of LRs. `log10_prior` is a relative weight for each hypothesis.
    """

    cases: Sequence[str]
    bounds: Ints
    items: Coded
    log10_lr: Floats
    log10_prior: Floats
    hypotheses: Sequence[str] | None = None


class Steps(NamedTuple):
    """Consecutive steps, where step 0 has the item `PRIOR`.

    `log10_lr`, `cum_log10_lr` and `posterior` have a row for each hypothesis, or one for Hp.
    `case` and `item` are positions among the cases and the item labels.
    """

    case: Ints
    step: Ints
    item: Ints
    log10_lr: Floats
    cum_log10_lr: Floats
    posterior: Floats
    entropy: Floats
    kl_step: Floats
    kl_from_prior: Floats
    tv_step: Floats


class Summary(NamedTuple):
    """Consecutive cases. `hypothesis` is the one whose `posterior` is given."""

    cases: Sequence[str]
    hypothesis: Ints
    steps: Ints
    log10_lr: Floats
    posterior: Floats
    kl_from_prior: Floats
    path_length: Floats
    concentration: Floats
    herfindahl: Floats
    shannon: Floats


def of_two(evidence: Evidence, log10_prior_odds: float = 0.0) -> Trajectories:
    prior = np.array([log10_prior_odds, 0.0])
    return Trajectories(
        evidence.cases, evidence.bounds, evidence.items, evidence.log10_lr[np.newaxis], prior
    )


def _prior_of(hypotheses: list[str], log10_weights: Mapping[str, float] | None) -> Floats:
    if log10_weights is None or not hypotheses:
        return np.zeros(max(1, len(hypotheses)))
    for name in log10_weights:
        if name not in hypotheses:
            raise InputError(
                f"the prior names {name}{suggestion(name, hypotheses)}, "
                f"but the hypotheses are {listing(hypotheses)}"
            )
    if absent := [name for name in hypotheses if name not in log10_weights]:
        raise InputError(f"the prior gives no weight for {listing(absent)}")
    prior = np.array([log10_weights[name] for name in hypotheses])
    if not np.isfinite(prior.max()):
        raise InputError("the weights of the prior must be finite, and not all 0")
    return prior


def of_several(evidence: Evidence, log10_prior: Mapping[str, float] | None = None) -> Trajectories:
    """From evidence with a row for each item and hypothesis. The default prior is equal."""
    assert evidence.hypotheses is not None
    names, hypothesis = list(evidence.hypotheses.labels), evidence.hypotheses.codes
    if len(names) == 1:
        raise InputError(f"the only hypothesis is {names[0]}; a trajectory needs two or more")
    prior = _prior_of(names, log10_prior)
    log10_lr = np.empty((len(prior), len(hypothesis) // len(prior)))
    items = np.empty(log10_lr.shape[1], np.int32)
    for start, stop in runs_of_cases(evidence.bounds):
        part, offset = evidence.part(start, stop), evidence.bounds[start]
        own = hypothesis[offset : evidence.bounds[stop]]
        keys = part.case_of_rows() * np.int64(len(part.items.labels)) + part.items.codes
        _, first, item_of = np.unique(keys, return_index=True, return_inverse=True)
        if len(short := np.flatnonzero(np.bincount(item_of)[item_of] < len(names))):
            row = int(short[0])
            present = set(own[item_of == item_of[row]].tolist())
            absent = listing(name for index, name in enumerate(names) if index not in present)
            raise InputError(
                f"in case {part.cases[part.case_of_rows()[row]]}, {part.items.label(row)} has no "
                f"row for the hypothesis {absent}"
            )
        step_of = offset // len(prior) + np.argsort(np.argsort(first))[item_of]
        log10_lr[own, step_of], items[step_of] = part.log10_lr, part.items.codes
    bounds = evidence.bounds // len(prior)
    result = Trajectories(
        evidence.cases, bounds, Coded(evidence.items.labels, items), log10_lr, prior, names
    )
    _check_something_is_left(result)
    return result


def _check_something_is_left(paths: Trajectories) -> None:
    excluded = np.logical_or.reduceat(paths.log10_lr == -np.inf, paths.bounds[:-1], axis=1)
    ruled_out = paths.log10_prior[:, np.newaxis] == -np.inf
    if len(cases := np.flatnonzero((excluded | ruled_out).all(axis=0))):
        case = int(cases[0])
        start, stop = paths.bounds[case : case + 2].tolist()
        so_far = np.logical_or.accumulate(paths.log10_lr[:, start:stop] == -np.inf, axis=1)
        last = start + int((so_far | ruled_out).all(axis=0).argmax())
        raise InputError(
            f"in case {paths.cases[case]}, the evidence up to {paths.items.label(last)} excludes "
            f"every hypothesis{' that the prior allows' if ruled_out.any() else ''}"
        )


def _running_sums(values: Floats, bounds: Ints) -> Floats:
    """Cumulative sums along each row, which start afresh at every bound."""
    sums: Floats = np.empty(values.shape)
    sizes = np.diff(bounds)
    if len(sizes) and (sizes == sizes[0]).all():
        shape = len(values), len(sizes), sizes[0]
        np.cumsum(values.reshape(shape), axis=2, out=sums.reshape(shape))
        return sums
    for cases in groups(sizes):
        columns = bounds[cases, np.newaxis] + np.arange(sizes[cases[0]])
        sums[:, columns] = values[:, columns].cumsum(axis=2)
    return sums


def _likelihoods(paths: Trajectories, log10_lr: Floats) -> Floats:
    """A row for each hypothesis. An LR is split between Hp and Hd, so that neither is infinite."""
    if paths.hypotheses is not None:
        return log10_lr
    split: Floats = np.minimum(np.concatenate([log10_lr, -log10_lr]), 0.0)
    return split


def _steps(paths: Trajectories, start: int, stop: int) -> Iterator[Steps]:
    """The steps of some cases, in pieces of bounded size however long a case is."""
    bounds = paths.bounds[start : stop + 1] - paths.bounds[start]
    span = slice(paths.bounds[start], paths.bounds[stop])
    log10_lr = np.insert(paths.log10_lr[:, span], bounds[:-1], 0.0, axis=1)
    items = np.insert(paths.items.codes[span], bounds[:-1], PRIOR)
    bounds = bounds + np.arange(len(bounds))
    cumulative = relative = _running_sums(log10_lr, bounds)
    if paths.hypotheses is not None:
        # An item's common scale carries no information, and would cost the sums their digits.
        relative = _running_sums(log10_lr - log10_lr.max(axis=0), bounds)
    log10_prior = paths.log10_prior[:, np.newaxis]
    width = max(1, BLOCK_ROWS // (4 * len(log10_prior)))
    for low in range(0, max(1, len(items)), width):
        now = np.arange(low, min(low + width, len(items)))
        piece = slice(low, low + width)
        case = np.searchsorted(bounds, now, side="right") - 1
        step = now - bounds[case]
        so_far = _likelihoods(paths, relative[:, piece])
        belief = normalised(log10_prior + so_far)
        earlier = np.take(relative, now - (step > 0), axis=1)
        before = normalised(log10_prior + _likelihoods(paths, earlier))
        prior = np.broadcast_to(normalised(log10_prior), belief.shape)
        moved = movement(before, belief, _likelihoods(paths, log10_lr[:, piece]))
        yield Steps(
            case=start + case,
            step=step,
            item=items[piece],
            log10_lr=log10_lr[:, piece],
            cum_log10_lr=cumulative[:, piece],
            posterior=np.exp(belief[: len(log10_lr)]),
            entropy=entropy(belief),
            kl_step=moved.kl,
            kl_from_prior=movement(prior, belief, so_far).kl,
            tv_step=moved.tv,
        )


def steps(paths: Trajectories) -> Iterator[Steps]:
    """Every step of every case, in order. There is at least one piece."""
    for start, stop in runs_of_cases(paths.bounds):
        yield from _steps(paths, start, stop)


def concentration_indices(kl_step: Floats, bounds: Ints) -> tuple[Floats, Floats, Floats]:
    """max s, Σ s² and 1 + Σ s ln s / ln T, for the shares s of each case's T steps in Σ KL.

    All three are 0 where belief never moves.
    """
    starts, counts = bounds[:-1], np.diff(bounds)
    total = np.add.reduceat(kl_step, starts)
    share = kl_step / np.repeat(np.where(total > 0, total, 1.0), counts)
    negentropy = np.add.reduceat(share * np.log(np.where(share > 0, share, 1.0)), starts)
    shannon = np.maximum(1 + negentropy / np.log(np.maximum(counts, 2)), 0.0)
    largest, herfindahl = np.maximum.reduceat(share, starts), np.add.reduceat(share**2, starts)
    return largest, herfindahl, np.where(total > 0, shannon, 0.0)


def summaries(paths: Trajectories) -> Iterator[Summary]:
    """Where each case ends, and how evenly its items moved it. There is at least one piece."""
    for start, stop in runs_of_cases(paths.bounds):
        bounds = paths.bounds[start : stop + 1] - paths.bounds[start]
        counts, kl_steps, tv_steps, ends = np.diff(bounds), [], [], []
        for piece in _steps(paths, start, stop):
            kl_steps.append(piece.kl_step[piece.step > 0])
            tv_steps.append(piece.tv_step[piece.step > 0])
            last = piece.step == counts[piece.case - start]
            ends.append(
                (piece.cum_log10_lr[0, last], piece.posterior[:, last], piece.kl_from_prior[last])
            )
        total, posterior, kl_from_prior = (
            np.concatenate(x, axis=-1) for x in zip(*ends, strict=True)
        )
        leader = (posterior >= posterior.max(axis=0) * (1 - LOG10_TIE * LN10)).argmax(axis=0)
        yield Summary(
            paths.cases[start:stop],
            leader,
            counts,
            total,
            posterior[leader, np.arange(len(leader))],
            kl_from_prior,
            np.add.reduceat(np.concatenate(tv_steps), bounds[:-1]),
            *concentration_indices(np.concatenate(kl_steps), bounds),
        )
