"""Rare but valid uses of the glass commands."""

from pathlib import Path

import pytest

from tests.glass import synthetic

KNOWN = synthetic.database(60, fragments=2)
QUESTIONED = "examples/glass/synthetic-questioned.tsv"
CLASSIFY = "glass classify --model m.json"


@pytest.fixture(autouse=True)
def _model(forensic, write):
    line = f"glass fit {write('k.tsv', KNOWN)} --save m.json --chains 4 --iterations 10"
    assert forensic(line).status == 0


def test_a_model_is_never_saved_over_its_measurements(forensic):
    forensic("glass fit k.tsv --save ./k.tsv").assert_refused("overwrite")
    assert Path("k.tsv").read_text() == KNOWN


def test_a_weight_of_zero_rules_a_type_out(forensic):
    line = f"{CLASSIFY} {QUESTIONED} --prior building=1,bulb=1,car=0,container=1,headlamp=1"
    cars = [row for row in forensic(line).rows if row["type"] == "car"]
    assert {(row["rank"], row["posterior"]) for row in cars} == {("5", "0")}
    left_out = f"{CLASSIFY} {QUESTIONED} --prior equal --hp bulb --hd building,container,headlamp"
    expected = forensic(left_out).numbers("log10_lr")
    assert forensic(f"{line} --hp bulb").numbers("log10_lr") == pytest.approx(expected)


def test_a_tiny_posterior_is_no_exclusion(forensic):
    prior = "building=1e100,bulb=1e-100,car=1,container=1,headlamp=1e-100"
    posteriors = forensic(f"{CLASSIFY} {QUESTIONED} --joint --prior {prior}").column("posterior")
    assert "0" not in posteriors
    assert min(map(float, posteriors)) == 0


@pytest.mark.parametrize(
    "line",
    [
        CLASSIFY,
        f"{CLASSIFY} --joint",
        f"{CLASSIFY} --hp car",
        f"glass compare --background k.tsv --control {QUESTIONED}",
        "glass compare --background k.tsv --with-truth",
    ],
)
def test_a_header_alone_is_passed_on_only_if_asked(forensic, line):
    header = synthetic.table([])
    forensic(line, header).assert_refused("no rows")
    full = forensic(line, synthetic.database(2, prefix="q"))
    passed = forensic(f"{line} --allow-empty", header)
    assert (passed.status, passed.out) == (0, full.out.splitlines(keepends=True)[0])
