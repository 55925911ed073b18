import subprocess

import numpy as np

from tests.benchmarks.families import write_rows
from tests.benchmarks.workload import Workload

TRAINED = "forensic lr scores --train known.tsv"
METHODS = ["logistic", "pav", "kde", "locfdr"]


def draw(count):
    random = np.random.default_rng(1)
    is_hp = random.random(count) < 0.1
    return np.where(is_hp, random.normal(4, 1.5, count), random.gamma(2, 0.6, count)), is_hp


def known(folder, count):
    scores, is_hp = draw(count)
    first, step = np.random.default_rng(2).integers([[0], [1]], 200, (2, count))
    second = np.where(is_hp, first, (first + step) % 200)
    rows = zip(first, second, np.where(is_hp, "hp", "hd"), scores.round(9), strict=True)
    write_rows(folder / "known.tsv", [("source_a", "source_b", "truth", "score"), *rows])


def saved(folder, count):
    known(folder, count)
    subprocess.run([*TRAINED.split(), "--save", "m.json", "-o", "s.tsv"], cwd=folder, check=True)


def hits(folder, count):
    random = np.random.default_rng(1)
    z = random.normal(0.1, 0.9, count) + 3 * (random.random(count) < 0.05)
    write_rows(folder / "known.tsv", [("score",), *zip(z.round(9))])


def marks(folder, count):
    random = np.random.default_rng(1)
    source = np.arange(count) // 10
    values = random.normal(size=(count, 500)) + random.normal(size=(count, 500))[source]
    rows = ((i, source[i], *values[i].round(3)) for i in range(count))
    write_rows(folder / "known.tsv", [("id", "source", *(f"x{i}" for i in range(500))), *rows])


def api(method):
    def set_up(count):
        from forensic_cli.scores.calibration import Settings, calibrate

        scores, is_hp = draw(count)
        return lambda: calibrate(scores, is_hp, Settings(method)).log10_lr(scores)

    return set_up


WORKLOADS = [
    Workload(
        "lr scores, one case",
        "forensic lr scores --train examples/toolmarks/known.tsv examples/toolmarks/questioned.tsv",
    ),
    *(
        Workload(
            f"lr scores, fit {m}", f"{TRAINED} --method {m} --summary", 50_000, "scores", known
        )
        for m in METHODS
    ),
    *(
        Workload(
            f"lr scores, --cv 10, {m}", f"{TRAINED} --method {m} --cv 10", 5_000, "scores", known
        )
        for m in METHODS
    ),
    Workload(
        "lr scores, empirical null",
        f"{TRAINED} --method locfdr --z --null empirical known.tsv",
        20_000,
        "z-values",
        hits,
    ),
    Workload(
        "lr scores, --model",
        "forensic lr scores --model m.json known.tsv",
        50_000,
        "scores",
        saved,
    ),
    Workload("lr scores, --plot", f"{TRAINED} --summary --plot p.png", 20_000, "scores", known),
    Workload("lr scores, --features", f"{TRAINED} --features known.tsv", 100, "marks", marks),
    *(Workload(f"lr scores, by API, fit and apply {m}", api(m), 50_000, "scores") for m in METHODS),
]
