"""The likelihood in use: (f_t^(1 - ω) k_t^ω)^β, for the mixture f and the neighbours k.

The power β cures overconfidence. It and ω maximise the leave-one-out log probability of the
training items' own types, under the database's shares as the prior.
"""

from dataclasses import dataclass

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.glass.database import Database
from forensic_cli.glass.settings import LEAST_POWER
from forensic_cli.logs import log_shares

_WEIGHTS = [step / 20 for step in range(21)]
_HALVINGS = 45


@dataclass(frozen=True)
class Pool:
    power: float = 1.0
    neighbour_weight: float = 0.0

    def log_likelihood(self, log_f: Floats, log_k: Floats) -> Floats:
        return self.power * ((1 - self.neighbour_weight) * log_f + self.neighbour_weight * log_k)


def log_probability_of_own_type(log_likelihood: Floats, database: Database) -> Floats:
    log_posterior = log_shares(log_likelihood + np.log(database.shares))
    return log_posterior[np.arange(len(log_posterior)), database.type_of]


def best_power(log_likelihood: Floats, database: Database) -> float:
    """The log probability is concave in β, so bisection finds where its slope is 0."""
    own = log_likelihood[np.arange(len(log_likelihood)), database.type_of]
    # Types run down the rows, as sums across a few columns are slow.
    lead = np.ascontiguousarray(log_likelihood.T - own)
    relative = lead - lead.max(axis=0)

    def rising(power: float) -> bool:
        weights = database.shares[:, None] * np.exp(power * relative)
        return bool(((weights * lead).sum(axis=0) / weights.sum(axis=0)).sum() <= 0)

    low, high = LEAST_POWER, 1.0
    if rising(high):
        return high
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) else (low, middle)
    return low


def fit_pool(
    log_f: Floats, log_k: Floats, database: Database, power: float | None, weight: float | None
) -> Pool:
    """Learn whichever of β and ω is None from leave-one-out values. ω goes in steps of 0.05."""
    pools = [
        Pool(power or best_power(Pool(1.0, omega).log_likelihood(log_f, log_k), database), omega)
        for omega in (_WEIGHTS if weight is None else [weight])
    ]
    return max(
        pools,
        key=lambda pool: float(
            log_probability_of_own_type(pool.log_likelihood(log_f, log_k), database).sum()
        ),
    )
