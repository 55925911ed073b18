"""Tables of log10 LR on which approximations go wrong, yet which can still be summed exactly."""

import numpy as np

from forensic_cli.dvi import approximate, propagation
from forensic_cli.dvi.exact import exact_plan
from forensic_cli.dvi.joint import solve_contest
from forensic_cli.dvi.pairs import table_pairs
from forensic_cli.dvi.problem import Problem


def _planted(rng, size):
    """Each person's references are of some strength, and the LRs are true to it."""
    spread = rng.choice([0.0, 0.7, 1.2, 1.8, 2.5], size)
    mean = spread**2 * np.log(10) / 2 * (2 * np.eye(size) - 1)
    return mean + spread * rng.normal(size=(size, size))


def dense(rng):
    return _planted(rng, 18)


def scattered(rng):
    """LRs with no truth behind them, over twelve powers of ten."""
    return rng.normal(0, 2, (18, 18))


def sparse(rng):
    """Three or four candidates for each of 40 bodies, in long loops."""
    is_in = (rng.random((40, 40)) < 0.06) | np.eye(40, dtype=bool)
    return np.where(is_in, rng.uniform(0, 3.5, (40, 40)), -np.inf)


def chain(rng):
    """100 bodies, each with rivals among its ten neighbours."""
    near = np.abs(np.subtract.outer(*[np.arange(100)] * 2)) <= 5
    return np.where(near, rng.normal(0, 1.5, (100, 100)) + 1.5 * np.eye(100), -np.inf)


def ring(rng):
    """60 bodies that can all move one place on: two assignments, and no short loop."""
    table, bodies = np.full((60, 60), -np.inf), np.arange(60)
    table[bodies, bodies], table[bodies, bodies - 1] = rng.normal(6, 0.05, (2, 60))
    return table


KINDS = dense, scattered, sparse, chain, ring


def pose(log10_lr, unlisted):
    bodies, people = (
        [f"{c}{i}" for i in range(n)] for c, n in zip("VM", log10_lr.shape, strict=True)
    )
    return Problem(table_pairs(bodies, people, log10_lr), unlisted).pose()


def exact_and_approximate(log10_lr, unlisted):
    """Each pair's posterior, the second as if no exact sum could be afforded."""
    posed = pose(log10_lr, unlisted)
    exact = exact_plan(posed.contest, 2e9).run()
    rough = solve_contest(posed.contest, posed.incomplete, exact_cost=0).marginals
    return np.exp(exact.option), np.exp(rough.option)


def report(seeds=6):
    """The worst errors of closed lists, with blocks of 10 so that no table fits in one."""
    approximate.EXACT_COST, propagation._BLOCK_SIZES = 0, (10,)
    for kind in KINDS:
        errors, false_certainties = [], 0
        for seed in range(seeds):
            exact, rough = exact_and_approximate(kind(np.random.default_rng(seed)), 0)
            errors.append(np.abs(exact - rough).max())
            false_certainties += ((rough >= 0.999) & (exact < 0.998)).sum()
        print(kind.__name__, f"{max(errors):.3f}", false_certainties)


if __name__ == "__main__":
    report()
