"""From the likelihoods of types to posteriors and LRs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from forensic_cli.arrays import Bools, Floats, Ints
from forensic_cli.errors import InputError, listing, suggestion
from forensic_cli.logs import log_shares, log_sum

LEAST_TYPICALITY = 0.01


@dataclass(frozen=True)
class Assessment:
    """`log_likelihood` is (items, types), in natural logs, up to a constant for each item.

    A prior is (types,), or (items, types) if it differs between items. Baselines have no
    `typicality` or `atypical`.
    """

    names: Sequence[str]
    types: Sequence[str]
    log_likelihood: Floats
    typicality: Floats | None = None
    atypical: Bools | None = None

    def log_posterior(self, prior: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            log_joint = self.log_likelihood + np.log(prior)
        if (undefined := np.isinf(log_joint).all(axis=1)).any():
            raise InputError(
                "every type with a --prior above 0 has probability 0 for these items: "
                f"{listing(np.array(self.names)[undefined])}"
            )
        return log_shares(log_joint)

    def posterior(self, prior: Floats) -> Floats:
        return np.exp(self.log_posterior(prior))

    def _log_mean(self, prior: Floats, group: Bools) -> Floats:
        group = group & np.atleast_2d(prior).all(axis=0)
        if not group.any():
            raise InputError("--prior gives the weight 0 to every type of --hp, or of --hd")
        weights = prior[..., group] / prior[..., group].sum(axis=-1, keepdims=True)
        return log_sum(self.log_likelihood[:, group] + np.log(weights))

    def log10_lr(
        self, prior: Floats, hp: Bools, hd: Bools, items: Ints | slice = slice(None)
    ) -> Floats:
        """The prior-weighted mean likelihood of the types in Hp over that of the types in Hd."""
        top, bottom = self._log_mean(prior, hp)[items], self._log_mean(prior, hd)[items]
        if (undefined := np.isinf(top) & np.isinf(bottom)).any():
            raise InputError(
                "the LR is undefined for items with probability 0 under both --hp and --hd: "
                f"{listing(np.array(self.names)[items][undefined])}"
            )
        return (top - bottom) / math.log(10)


def _type_number(name: str, types: Sequence[str], option: str) -> int:
    keys = [known.casefold() for known in types]
    if name.casefold() not in keys:
        raise InputError(
            f"{option}: unknown type {name}{suggestion(name, types)}; "
            f"the types are {listing(types)}"
        )
    return keys.index(name.casefold())


def hypotheses(
    types: Sequence[str], hp: Sequence[str], hd: Sequence[str] | None = None
) -> tuple[Bools, Bools]:
    """Which types are in each group. Hd is by default all that are not in Hp."""
    numbers = np.arange(len(types))
    in_hp = np.isin(numbers, [_type_number(name, types, "--hp") for name in hp])
    in_hd = ~in_hp if hd is None else np.isin(numbers, [_type_number(n, types, "--hd") for n in hd])
    if (both := in_hp & in_hd).any():
        raise InputError(f"--hp and --hd both have {listing(np.array(types)[both])}")
    for option, group in (("--hp", in_hp), ("--hd", in_hd)):
        if not group.any():
            raise InputError(f"the group {option} is empty; the types are {listing(types)}")
    return in_hp, in_hd


def weighted_prior(types: Sequence[str], weights: Mapping[str, float]) -> Floats:
    """A prior in proportion to a weight for every type."""
    prior = np.full(len(types), np.nan)
    for name, weight in weights.items():
        if weight != 0 and not 1e-100 <= weight <= 1e100:
            raise InputError(
                f"--prior: {name} has the weight {weight:g}; give 0, or a positive one from "
                "1e-100 to 1e100"
            )
        prior[_type_number(name, types, "--prior")] = weight
    if (missing := np.isnan(prior)).any():
        raise InputError(f"--prior lacks a weight for {listing(np.array(types)[missing])}")
    if not prior.any():
        raise InputError("--prior gives every type the weight 0")
    shares: Floats = prior / prior.sum()
    return shares
