"""`fragility`: concentration, leave-one-out, cutoffs and their calibration."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensic_cli.arrays import Coded
from forensic_cli.evidence import fragility
from forensic_cli.evidence.table import Evidence

CUTOFFS = "quantile\tcutoff\tcases\titems\n0.5\t0.4\t100\t3\n0.9\t0.7\t100\t3\n"


def evidence_text(*cases, truths=None):
    rows = [
        f"c{case},m{item},{weight},{truths[case] if truths else ''}\n"
        for case, weights in enumerate(cases)
        for item, weight in enumerate(weights)
    ]
    return "case,item,log10_lr,truth\n" + "".join(rows)


def plain_shares(sizes):
    sizes = [float(size == math.inf) for size in sizes] if math.inf in sizes else sizes
    return [size / (sum(sizes) or 1) for size in sizes]


def weights_with(infinity):
    return st.lists(st.sampled_from([0, 0.5, 1, 3, -0.25, -4, infinity]), min_size=1, max_size=6)


@given(st.lists(weights_with(math.inf) | weights_with(-math.inf), min_size=1, max_size=6))
def test_against_a_loop_over_cases(cases):
    weights = np.concatenate(cases).astype(float)
    items = Coded(["x"], np.zeros(len(weights), int))
    evidence = Evidence(["c"] * len(cases), np.cumsum([0, *map(len, cases)]), items, weights)
    result = fragility.assess(evidence, fragility.Criteria(0.75, 2.0))
    for index, case in enumerate(cases):
        cw_plus = max(plain_shares([max(weight, 0) for weight in case]))
        top = case.index(max(case)) if max(case) > 0 else None
        residual = sum(weight for row, weight in enumerate(case) if row != top)
        is_fragile = cw_plus > 0.75 or sum(case) > 2 >= residual
        assert result.cw_plus[index] == cw_plus
        assert fragility.concentration(evidence)[index] == max(plain_shares(list(map(abs, case))))
        assert result.top_row[index] == (-1 if top is None else evidence.bounds[index] + top)
        assert result.residual_log10_lr[index] == residual
        assert result.flag.label(index) == (
            "no-support" if sum(case) <= 0 else "fragile" if is_fragile else "ok"
        )


def test_a_row_and_its_statement(forensic):
    text = "item,lr\nD8,8\nD21,0.05\nSE33,1000\nvWA,0.5\nFGA,20\nTPOX,0.5\n"
    outcome = forensic("fragility --threshold 1000 --check", text)
    (row,) = outcome.rows
    assert outcome.status == 1
    assert list(row) == [
        *("case", "items", "log10_lr", "cw_plus", "cw", "top_item", "top_log10_lr"),
        *("residual_log10_lr", "cutoff", "flag", "statement"),
    ]
    assert float(row["residual_log10_lr"]) == pytest.approx(math.log10(2), rel=1e-13)
    assert row["cutoff"] == ""
    assert row["statement"] == (
        "The weight of evidence is 3.30 bans. SE33 gives 3.00 bans, 57.6% of the supporting "
        "weight; without it the weight is 0.30 bans. Confirm SE33 before reporting."
    )


def test_cases_without_support(forensic):
    outcome = forensic("fragility --cutoff 0 --check", evidence_text([2, "-inf", "-inf"], [-1, 0]))
    assert outcome.status == 0
    assert outcome.column("flag") == ["no-support"] * 2
    assert outcome.column("top_item") == ["m0", ""]
    assert outcome.column("top_log10_lr") == ["2", ""]
    assert outcome.column("statement") == [
        "The weight of evidence is -inf bans. Hp is excluded by m1, m2.",
        "The weight of evidence is -1.00 bans. It does not support Hp.",
    ]


@pytest.mark.parametrize(
    ("options", "flag"),
    [
        ("--lr 9,2", "unchecked"),
        ("--lr 3,3,3,3,3 --cutoff 0.2", "ok"),
        ("--lr 0.3,0.3333333333334,10 --cutoff 0.1", "no-support"),
        ("--lr 2,5,100 -t 1000", "ok"),
        ("--lr 2,5,100 -t 10", "fragile"),
        ("--lr 2,5,100 -t 9.99", "ok"),
    ],
)
def test_rounding_decides_no_tie(forensic, options, flag):
    assert forensic(f"fragility {options}").column("flag") == [flag]


def test_leave_one_out_finds_a_lone_exclusion(forensic):
    outcome = forensic("fragility --leave-one-out --lr 100,0,1000")
    assert list(outcome.rows[0]) == ["case", "item", "log10_lr", "log10_lr_without", "share"]
    assert outcome.column("log10_lr_without") == ["-inf", "5", "-inf"]
    assert outcome.column("share") == ["0", "1", "0"]


def test_a_dependent_row_weighs_what_its_removal_costs(forensic, write):
    write("net.csv", "item,log10_lr,log10_lr_without\nfibre,3,3.5\nhair,1,2\n")
    write("dna.csv", "case,item,log10_lr\nA,TH01,1.5\nB,TH01,2.5\n")
    outcome = forensic("fragility net.csv dna.csv")
    assert outcome.numbers("log10_lr") == [5.5, 6.5]
    assert outcome.column("top_item") == ["hair", "TH01"]
    assert outcome.numbers("top_log10_lr") == [2, 2.5]
    assert outcome.numbers("cw_plus") == [0.5, 0.5]
    assert outcome.numbers("residual_log10_lr") == [3.5, 4]
    rows = forensic("fragility --leave-one-out net.csv dna.csv")
    assert rows.numbers("log10_lr_without")[:3] == [5, 3.5, 4]
    assert rows.numbers("removal_cost")[:3] == [0.5, 2, 1.5]
    for passed_on in (rows, forensic("combine --merge net.csv dna.csv")):
        assert forensic("fragility", passed_on.out).out == outcome.out


def test_findings_that_repeat_each_other_have_no_top_item(forensic):
    text = "item,log10_lr,log10_lr_without\na,3,3\nb,0,3\n"
    (row,) = forensic("fragility --cutoff 0.1", text).rows
    assert (row["top_item"], row["residual_log10_lr"], row["flag"]) == ("", "3", "ok")
    assert "any one item" in row["statement"]


def test_calibration_interpolates_and_leaves_cases_out(forensic):
    cases = [1, 1], [3, 1], [1, -1], [-1, 0], [9, 1, 1]
    text = evidence_text(*cases, truths=["hp", "", "hp", "hp", "hd"])
    outcome = forensic("fragility --calibrate", text)
    assert outcome.column("quantile") == ["0.5", "0.75", "0.9", "0.95", "0.99"]
    assert outcome.numbers("cutoff") == pytest.approx([0.75, 0.875, 0.95, 0.975, 0.995])
    assert (outcome.rows[0]["cases"], outcome.rows[0]["items"]) == ("3", "2")


@pytest.mark.parametrize("name", ["cut.tsv", "cut.json", "cut.xlsx"])
def test_a_calibration_serves_as_the_cutoff(forensic, name):
    forensic(f"fragility --calibrate -o {name}", evidence_text([1, 1], [3, 1]))
    outcome = forensic(f"fragility --lr 100,10 --cutoff {name}")
    assert (outcome.column("cutoff"), outcome.column("flag")) == (["0.725"], ["ok"])
    assert outcome.err == ""
    assert forensic(f"fragility --lr 100,10 --cutoff {name} --quantile .5 --check").status == 1


def test_a_cutoff_for_another_panel_warns(forensic, write):
    outcome = forensic(f"fragility --lr 2,3,4,5 --cutoff {write('cut.tsv', CUTOFFS)}")
    assert "for 3 items, but case 1 has 4" in outcome.err
    assert outcome.column("cutoff") == ["0.7"]


def test_a_configured_cutoff_gives_way_to_calibration(forensic, write):
    write("cut.tsv", CUTOFFS)
    write("lab.yaml", "fragility:\n  cutoff: cut.tsv\n  check: true\n")
    assert forensic("fragility --lr 100,2,1 --config lab.yaml").status == 1
    assert len(forensic("fragility --lr 100,2,1 --config lab.yaml --calibrate").rows) == 5


@pytest.mark.parametrize(
    ("cases", "words"),
    [
        ([[1], [2]], ["totals"]),
        ([[1], [-1, -1]], ["totals"]),
        ([[1, 2], [1, 2, 3]], ["c0 has 2 items", "c1 has 3"]),
        ([[-1, 0]], ["no case"]),
    ],
)
def test_evidence_that_cannot_calibrate(forensic, cases, words):
    forensic("fragility --calibrate", evidence_text(*cases)).assert_refused(*words)


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("--check", "--cutoff"),
        ("--cutoff 17.4", "0 to 1"),
        ("--cutoff nan", "not a number"),
        ("--cutoff lost.tsv", "no such file"),
        ("--cutoff cut.tsv --quantile 0.8", "0.5, 0.9"),
        ("--cutoff cut.tsv --quantile 0.5,0.9", "--calibrate"),
        ("--cutoff twice.tsv", "line 4"),
        ("--cutoff percent.tsv", "70"),
        ("--threshold -1", "negative"),
        ("--threshold inf", "finite"),
        ("--calibrate --quantile 90", "0 to 1"),
        ("--calibrate --leave-one-out", "--calibrate"),
    ],
)
def test_bad_options(forensic, write, options, word):
    write("cut.tsv", CUTOFFS)
    write("twice.tsv", CUTOFFS + "0.9\t0.2\t100\t15\n")
    write("percent.tsv", CUTOFFS.replace("0.7", "70"))
    forensic(f"fragility --lr 2,3,4 {options}").assert_refused(word)


def test_plots(forensic, folder):
    text = evidence_text([1, 1], [1, "-inf"], [1, 1], [1, 1], [1, 1], [3, 0.1])
    assert forensic("fragility --cutoff 0.6 -t 5 --plot f.svg", text).status == 0
    drawing = (folder / "f.svg").read_text()
    assert all(word in drawing for word in ("c5: 3.10 bans, fragile", "4 of 6", "60.0%", "-inf"))
    assert forensic("fragility --calibrate --plot f.svg", text).status == 0
    assert "6 cases of 2 items" in (folder / "f.svg").read_text()
