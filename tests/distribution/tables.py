"""Random tables, and the brute-force twin that lists every outcome of their product."""

import itertools
import math

import numpy as np
from hypothesis import strategies as st

from forensic_cli.distribution.variable import from_outcomes

SEEDS = st.integers(0, 10**6)


def random_variables(seed, most_items=5, most_values=5):
    """Spread, tied or outlying values, with even or very uneven chances, and some 0 and inf."""
    rng = np.random.default_rng(seed)
    draw_values = [
        lambda n: rng.normal(size=n),
        lambda n: np.log10(rng.integers(1, 9, n)),
        lambda n: rng.integers(-3, 4, n).astype(float),
        lambda n: rng.standard_cauchy(n).clip(-40, 40),
        lambda n: rng.normal(50, 0.01, n),
    ][rng.integers(5)]

    def chances(n):
        weights = rng.dirichlet(np.ones(n)) if rng.random() < 0.7 else 10 ** -rng.uniform(0, 20, n)
        return weights / weights.sum()

    variables = []
    for item in range(rng.integers(1, most_items + 1)):
        n = rng.integers(1, most_values + 1)
        x, p_hp, p_hd = draw_values(n), chances(n), chances(n)
        if rng.random() < 0.2:
            infinite = rng.choice([0, 0.1])
            x = np.append(x, [-np.inf, np.inf])
            p_hp = np.append(p_hp * (1 - infinite), [0, infinite])
            p_hd = np.append(p_hd * 0.7, [0.3, 0])
        variables.append(from_outcomes(f"item{item}", x, p_hp, p_hd))
    return variables


def calibrated_variables(seed, items, values):
    """Items whose LR is p_hp / p_hd."""
    p_hp, p_hd = np.random.default_rng(seed).dirichlet(np.full(values, 3), (2, items))
    return [
        from_outcomes(f"item{item}", np.log10(hp / hd), hp, hd)
        for item, (hp, hd) in enumerate(zip(p_hp, p_hd, strict=True))
    ]


def every_outcome(variables, truth):
    """Pairs of a log10 product and its chance."""
    tables = [
        [(x, p) for x, p in zip(v.log10_lr.tolist(), v.under(truth).tolist(), strict=True) if p]
        for v in variables
    ]
    return [
        (math.fsum(x for x, _ in picks), math.prod(p for _, p in picks))
        for picks in itertools.product(*tables)
    ]


def chance_above(outcomes, log10_threshold):
    return math.fsum(p for x, p in outcomes if x > log10_threshold + 1e-9 / math.log(10))


def telling_thresholds(seed, variables):
    """0, an outcome itself, just either side of it, near the top, and anywhere."""
    rng = np.random.default_rng(seed)
    finite = [v.log10_lr[np.isfinite(v.log10_lr)] for v in variables]
    outcome, top = sum(rng.choice(x) for x in finite), sum(x[-1] for x in finite)
    nudge = 10 ** rng.uniform(-8, -2)
    anywhere = rng.uniform(sum(x[0] for x in finite) - 0.1, top + 0.1)
    return [-math.inf, outcome, outcome - nudge, outcome + nudge, top - nudge, top, anywhere]
