"""`exceed` and `threshold`, on tables of random LRs."""

import numpy as np

from forensic_cli.distribution.exceedance import Exceedance, Settings
from forensic_cli.evidence.decision import Loss, best_threshold
from forensic_cli.evidence.product_rates import totals_of_product
from tests.benchmarks.families import write_rows
from tests.benchmarks.workload import Workload
from tests.distribution.tables import calibrated_variables


def _table(folder, items, values):
    rows = (
        (variable.name, *row)
        for variable in calibrated_variables(1, items, values)
        for row in np.column_stack([10**variable.log10_lr, variable.p_hp, variable.p_hd]).tolist()
    )
    write_rows(folder / "table.tsv", [("item", "lr", "p_hp", "p_hd"), *rows])


def _snps(folder, size):
    _table(folder, size, 3)


def _strs(folder, size):
    _table(folder, 23, size)


def _halves(folder, size):
    _table(folder, 4, round(size**0.5))


def _kit(folder, size):
    _table(folder, 15, 100)


def _sample(folder, size):
    weights = np.random.default_rng(1).normal([[2], [-2]], 1.3, (2, size // 2)).tolist()
    rows = ((truth, w) for truth, side in zip(("hp", "hd"), weights, strict=True) for w in side)
    write_rows(folder / "sample.tsv", [("truth", "log10_lr"), *rows])


def _bounds(size):
    variables = calibrated_variables(1, size, 3)
    return lambda: Exceedance(variables, Settings("bounds")).above([0], "hd")


def _optimum(size):
    variables = calibrated_variables(1, 23, size)
    return lambda: best_threshold(totals_of_product(variables), Loss())


EXCEED, THRESHOLD = "forensic exceed table.tsv", "forensic threshold"
WORKLOADS = [
    Workload("exceed, exact", f"{EXCEED} -t 10", 200_000, "values a half", _halves),
    Workload("exceed -p, exact", f"{EXCEED} -p 1e-4", 200_000, "values a half", _halves),
    Workload("exceed, bounds", f"{EXCEED} -t 1e4,1e6", 2000, "values at 23 markers", _strs),
    Workload("exceed, bounds on SNPs", f"{EXCEED} -t 1e4,1e6", 1000, "SNPs", _snps),
    Workload("exceed -p, bounds", f"{EXCEED} -p 1e-6", 1000, "SNPs", _snps),
    Workload(
        "exceed, sample", f"{EXCEED} -t 1e4 --method sample -n {{size}}", 300_000, "draws", _kit
    ),
    Workload(
        "exceed, importance",
        f"{EXCEED} -t 1e6 --method importance -n {{size}}",
        300_000,
        "draws",
        _kit,
    ),
    Workload(
        "exceed --plot", f"{EXCEED} -t 1e4 --plot out.png", 200, "values at 23 markers", _strs
    ),
    Workload("threshold of a sample", f"{THRESHOLD} sample.tsv", 30_000, "cases", _sample),
    Workload("threshold --curve", f"{THRESHOLD} --curve sample.tsv", 30_000, "cases", _sample),
    Workload(
        "threshold --validate", f"{THRESHOLD} --validate sample.tsv", 30_000, "cases", _sample
    ),
    Workload("threshold of a table", f"{THRESHOLD} table.tsv", 2000, "values at 23 markers", _strs),
    Workload("threshold --curve, table", f"{THRESHOLD} --curve table.tsv", 100, "SNPs", _snps),
    Workload("threshold --victims", f"{THRESHOLD} --victims 1001 --posterior 0.999"),
    Workload("exceed, bounds by API", _bounds, 1000, "SNPs"),
    Workload("threshold, by API", _optimum, 2000, "values at 23 markers"),
]
