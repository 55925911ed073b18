import sys
from pathlib import Path

import numpy as np
import pytest

from forensic_cli.evidence.cllr import cllr
from forensic_cli.evidence.pav import balanced

KNOWN = "examples/toolmarks/known-marks.tsv"
QUESTIONED = "examples/toolmarks/questioned-marks.tsv"
TRAINED = f"lr scores --features --train {KNOWN}"


def marks(edges, each, random, unit=1.0):
    lines = ["id,source,replicate," + ",".join(f"x{i}" for i in range(edges.shape[1]))]
    for tool, edge in enumerate(edges):
        for copy in range(each):
            depths = ",".join(map(str, unit * (edge + random.normal(size=len(edge)))))
            lines.append(f"m{tool}-{copy},t{tool},{len(lines)},{depths}")
    return "\n".join(lines) + "\n"


def weigh_new_marks(forensic, write, seed, difference, unit=1.0):
    random = np.random.default_rng(seed)
    edges = difference * random.normal(size=(8, 40))
    write("known.csv", marks(edges, 6, random, unit))
    run = forensic("lr scores --features --train known.csv", marks(edges, 15, random, unit))
    return np.array(run.numbers("log10_lr")), np.array(run.column("truth")) == "hp"


@pytest.mark.parametrize("seed", range(3))
def test_new_marks_get_lrs_with_a_low_cllr(forensic, write, seed):
    log10_lr, is_hp = weigh_new_marks(forensic, write, seed, difference=1)
    assert (len(is_hp), is_hp.sum()) == (960, 120)
    assert cllr(log10_lr, *balanced(is_hp)) < 0.15


@pytest.mark.parametrize("seed", range(6))
def test_sources_that_do_not_differ_get_lrs_near_1(forensic, write, seed):
    log10_lr, is_hp = weigh_new_marks(forensic, write, seed, difference=0)
    # By chance, 48 marks sometimes seem to differ a little, as scores of pure noise would.
    assert np.abs(log10_lr).max() < np.log10(3)
    assert np.abs(log10_lr).mean() < np.log10(1.5)
    assert cllr(log10_lr, *balanced(is_hp)) == pytest.approx(1, abs=0.03)


def test_the_unit_of_measurement_changes_nothing(forensic, write):
    plain, tiny = (weigh_new_marks(forensic, write, 1, 1, unit)[0] for unit in (1, 1e-9))
    assert tiny == pytest.approx(plain, abs=1e-5)


def test_a_saved_model_needs_no_scikit_learn(forensic, monkeypatch):
    direct = forensic(f"{TRAINED} {QUESTIONED}")
    door = {row["case"]: float(row["lr"]) for row in direct.rows if row["case"].startswith("door:")}
    assert (len(door), max(door, key=door.get)) == (12, "door:tool03")
    (summary,) = forensic(f"{TRAINED} --save m.json").rows
    assert [summary[name] for name in ("n_hp", "n_hd", "components")] == ["72", "792", "12"]

    monkeypatch.setitem(sys.modules, "sklearn", None)
    assert forensic(f"lr scores --model m.json {QUESTIONED}").out == direct.out
    forensic(f"{TRAINED} --summary").assert_refused("scikit-learn", "pip install '.[ml]'")


def test_cross_validation_follows_the_seed(forensic):
    first, again, other = (forensic(f"{TRAINED} --cv 4 --seed {seed}") for seed in (1, 1, 2))
    assert first.out == again.out != other.out
    assert first.column("case")[:2] == ["1:tool01", "1:tool02"]
    assert first.column("truth")[:2] == ["hp", "hd"]


def test_columns_are_found_by_name(forensic):
    rows = [line.split("\t") for line in Path(QUESTIONED).read_text().splitlines()]
    rows[0] = [name.upper() for name in rows[0]]
    turned = "".join(",".join([*row[::-1], "Remarks"]) + "\n" for row in rows)
    assert forensic(TRAINED, turned).rows == forensic(f"{TRAINED} {QUESTIONED}").rows
    forensic(TRAINED, "id,x1\na,1\n").assert_refused("lacks", "x2")


@pytest.mark.parametrize(
    ("known", "options", "words"),
    [
        ("source,x\na,1\na,2\nb,3\n", "", ["two marks", "b"]),
        ("source,x\na,1\na,2\n", "", ["two sources"]),
        ("source,x\na,1\na,worn\nb,3\nb,4\n", "", ["line 3, column x", "worn"]),
        ("source,Remarks\na,worn\n", "", ["no numeric columns"]),
        ("source,x\n" + "a,1\nb,1\n" * 3, "", ["same measurements"]),
        ("source,x\n" + "a,1\nb,2\n" * 3, "--components 2", ["at most 1"]),
    ],
)
def test_refusals(forensic, write, known, options, words):
    write("k.csv", known)
    run = forensic(f"lr scores --features --train k.csv --summary {options}")
    run.assert_refused("k.csv", *words)
