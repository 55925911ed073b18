"""Reading evidence, joining it by case, and `combine`."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensic_cli.evidence import joining, table
from forensic_cli.evidence.table import sum_of_others
from forensic_cli.io.evidence import join_tables
from forensic_cli.io.table import Table

DNA = "case,item,lr\nb,TH01,10\na,TH01,2\nb,FGA,100\na,FGA,0.5\n"


def cells(outcome, *names):
    return [" ".join(row[name] for name in names) for row in outcome.rows]


def test_cases_keep_their_order_and_items_multiply(forensic):
    outcome = forensic("combine", DNA)
    assert outcome.out == "case\titems\tlr\tlog10_lr\nb\t2\t1000\t3\na\t2\t1\t0\n"
    assert outcome.err == ""


def test_rows_without_a_case_join_every_case_in_the_order_of_the_inputs(forensic, write):
    write("sex.csv", "marker,log10_lr\nsex,1\n")
    merged = forensic("combine --merge sex.csv - --lr 3", DNA)
    assert merged.column("case") == list("bbbbaaaa")
    assert merged.column("item") == ["sex", "TH01", "FGA", "lr1"] * 2


def test_lrs_on_the_command_line_read_no_input(forensic):
    outcome = forensic("combine --lr 5.2,3.8 --lr 250 --prior-odds 1:1000", "not a table")
    assert cells(outcome, "case", "items", "lr") == ["1 3 4940"]
    assert outcome.numbers("posterior") == pytest.approx([4940 / 5940], rel=1e-13)


def test_a_row_without_an_item_is_named_by_its_line(forensic, write):
    write("a.csv", "item,lr\n,2\nx,3\n\n,4\n")
    assert forensic("combine --merge a.csv").column("item") == ["a.csv:2", "x", "a.csv:5"]


def test_each_row_of_a_sample_is_a_case(forensic, write):
    write("hp.csv", "truth,lr\nHp,2\nhp,3\n")
    write("hd.csv", "case,truth,lr\nx,hd,0.1\n")
    outcome = forensic("combine hp.csv hd.csv")
    assert cells(outcome, "case", "truth") == ["hp.csv:2 hp", "hp.csv:3 hp", "x hd"]
    assert outcome.err == ""


def test_a_case_may_lack_the_truth_that_others_have(forensic):
    text = "case,item,lr,truth\na,x,2,hd\na,y,2,\nb,x,3,\n"
    assert forensic("combine", text).column("truth") == ["hd", ""]
    assert forensic("combine --merge", text).column("truth") == ["hd", "hd", ""]


def test_the_log_wins_and_the_lr_fills_its_gaps(forensic):
    assert forensic("combine", "lr,log10_lr\n7,2\n10,\n").column("log10_lr") == ["3"]


def test_extreme_lrs_neither_overflow_nor_underflow(forensic):
    outcome = forensic("combine", "case,lr\nup,1e+5000\nup,3.2\ndown,1e-5000\n")
    mantissas, exponents = zip(*(cell.split("e") for cell in outcome.column("lr")), strict=True)
    assert list(map(float, mantissas)) == pytest.approx([3.2, 1], rel=1e-11)
    assert exponents == ("+5000", "-5000")


@pytest.mark.parametrize("prior", ["--prior 1/1001", "--prior-odds 1:1000", "--prior-odds 0.001"])
def test_posterior(forensic, prior):
    (row,) = forensic(f"combine --lr 200000 {prior}").rows
    assert float(row["prior"]) == pytest.approx(1 / 1001, rel=1e-13)
    assert float(row["posterior"]) == pytest.approx(200 / 201, rel=1e-13)
    assert float(row["log10_posterior_odds"]) == pytest.approx(math.log10(200), rel=1e-13)


@pytest.mark.parametrize(
    ("lrs", "scale", "words"),
    [
        ("1.99", "enfsi", "uninformative"),
        ("2", "enfsi", "weak support for Hp"),
        ("0.5", "swgdam", "limited support for Hd"),
        ("0.3,0.3333333333333,1000", "enfsi", "moderately strong support for Hp"),
        ("999999", "swgdam", "strong support for Hp"),
        ("1e6", "enfsi", "extremely strong support for Hp"),
        ("3", "jeffreys", "barely worth mentioning"),
        ("0.01", "jeffreys", "decisive support for Hd"),
        ("0", "enfsi", "Hp excluded"),
        ("inf", "jeffreys", "Hd excluded"),
    ],
)
def test_verbal_scales(forensic, lrs, scale, words):
    assert forensic(f"combine --lr {lrs} --scale {scale}").column("verbal") == [words]


def test_mismatches_are_summed_into_the_last_column(forensic):
    text = "item,lr,mismatch,truth\nx,0.01,1,hp\ny,2,0,hp\nz,0.02,1,hp\n"
    (row,) = forensic("combine --lr 2 - --prior 0.5 --scale enfsi", text).rows
    assert list(row)[4:] == [
        *("truth", "prior", "posterior", "log10_posterior_odds", "verbal", "mismatches")
    ]
    assert row["mismatches"] == "2"


def test_an_exclusion_is_valid_json(forensic):
    (row,) = json.loads(forensic("combine --lr 0,5 --format json").out)
    assert (row["lr"], row["log10_lr"]) == (0, "-inf")


def test_a_case_that_one_input_lacks_is_kept_with_a_warning(forensic, write):
    write("tattoo.csv", "case,item,lr\nb,tattoo,10\n")
    outcome = forensic("combine - tattoo.csv", DNA)
    assert outcome.column("items") == ["3", "2"]
    assert "tattoo.csv has no rows for case a" in outcome.err
    forensic("combine - tattoo.csv --strict", DNA).assert_refused("tattoo.csv")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("item,lr\nvWA,2\nFGA,3\nVWA,2\n", ["vWA", "VWA", "line 2", "line 4", "twice"]),
        ("item,lr\nTH01,2\nTHO1,2\n", ["TH01", "THO1"]),
        ("item,lr\nTH01,5.2\nFGA,250\nTotal,1300\n", ["Total", "line 4", "twice"]),
        ("item,lr\nTH01,2\nFGA,3\nCombined LR,6\n", ["Combined LR", "twice"]),
        ("item,lr\nTH01,2\nFGA,3\nCPI,6\n", ["CPI", "twice"]),
        ("item,lr\nTH01,2\nFGA,3\n,6\n", ["line 4", "twice"]),
        ("case,lr,truth\na,2,hp\na,2,hd\n", ["case a", "two truths", "line 2", "line 3"]),
        ("lr,truth\n2,yes\n", ["yes", "line 2"]),
        ("item,lr\nx,2\ny,-1.5\n", ["line 3", "lr", "-1.5", "negative"]),
        ("item,lr\nx,\n", ["line 2", "empty"]),
        ("item,lr\nx,high\n", ["high"]),
        ("item,log10_lr\nx,1e308\n", ["line 2", "limit"]),
        ("item,lr\nx,nan\n", ["nan"]),
        ("item,lr\nx,0\ny,2\nteeth,inf\n", ["x", "teeth"]),
        ("case,item,lr\na,x,2\n,y,2\n", ["line 3", "case is empty"]),
        ("item,lr,mismatch\nx,2,0.5\n", ["0.5", "count"]),
        ("item,weight\nx,2\n", ["no column lr"]),
        ("item,lr\n", ["no rows"]),
        ("", ["empty"]),
    ],
)
def test_bad_evidence(forensic, text, words):
    forensic("combine", text).assert_refused(*words)


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("--lr ''", "empty"),
        ("--lr 5,,3", "empty"),
        ("--lr 1,000", "ambiguous"),
        ("--lr 2,-3", "negative"),
        ("--lr 2 --prior 1", "--prior"),
        ("--lr 2 --prior-odds 0", "--prior-odds"),
        ("--lr 2 --prior 0.1 --prior-odds 1", "not both"),
        ("--lr 2 --merge --scale enfsi", "--merge"),
    ],
)
def test_bad_options(forensic, options, word):
    forensic(f"combine {options}").assert_refused(word)


def test_a_total_beside_other_evidence_is_an_item(forensic):
    assert forensic("combine", "item,lr\ntotal,1000\nsex,2\nage,5\n").column("lr") == ["10000"]


def test_a_file_given_twice_is_double_counting(forensic, write):
    write("named.csv", DNA)
    write("bare.csv", "lr\n2\n")
    forensic("combine named.csv named.csv").assert_refused("TH01", "twice")
    forensic("combine bare.csv ./bare.csv").assert_refused("bare.csv", "twice")


def test_inputs_with_nothing_in_common_forgot_their_case(forensic, write):
    write("glass.csv", "case,item,lr\n1,glass,30\n")
    forensic("combine - glass.csv", DNA).assert_refused("glass.csv", "--case")


def test_copying_rows_into_every_case_has_a_limit(forensic, monkeypatch):
    monkeypatch.setattr(joining, "MAX_COPIED_ROWS", 3)
    forensic("combine - --lr 2,3", DNA).assert_refused("limit of 3 rows")


@pytest.mark.parametrize(
    "command",
    [
        *("combine", "combine --merge", "combine --prior 0.1 --scale enfsi"),
        *("trajectory", "trajectory --summary", "fragility", "fragility --leave-one-out"),
    ],
)
@pytest.mark.parametrize("header", ["case,item,lr,truth,log10_lr_without", "item,hypothesis,lr"])
def test_a_header_is_passed_on_when_asked(forensic, command, header):
    outcome = forensic(f"{command} --allow-empty", f"{header}\n")
    assert outcome.rows == []
    assert outcome.out.startswith("case\t")


@pytest.mark.parametrize(
    "command",
    [
        *("combine", "combine --merge", "trajectory", "trajectory --summary"),
        *("fragility --cutoff 0.5", "fragility --leave-one-out"),
    ],
)
def test_the_size_of_a_block_changes_nothing(forensic, monkeypatch, command):
    rng = np.random.default_rng(1)
    rows = [f"c{case},{rng.normal():.3f},{rng.normal():.3f}" for case in rng.integers(0, 12, 80)]
    text = "\n".join(["case,log10_lr,log10_lr_without", *rows, ""])
    whole = forensic(f"{command} - --lr 2", text)
    for module in ("table", "joining", "trajectory"):
        monkeypatch.setattr(f"forensic_cli.evidence.{module}.BLOCK_ROWS", 17)
    assert forensic(f"{command} - --lr 2", text).rows == whole.rows


def test_double_counting_is_found_in_a_later_block(forensic, monkeypatch):
    monkeypatch.setattr(table, "BLOCK_ROWS", 2)
    forensic("combine", DNA + "a,fga,3\n").assert_refused("case a", "line 6", "line 5")


def test_a_large_file_is_read_as_a_small_one(forensic):
    rows = "".join(f"case-{row % 30_000},marker-{row // 30_000},10\n" for row in range(90_000))
    outcome = forensic("combine - --lr 0.1", "case,item,lr\n" + rows)
    assert outcome.column("case") == [f"case-{case}" for case in range(30_000)]
    assert set(outcome.column("lr")) == {"100"}


@given(st.lists(st.lists(st.sampled_from(["", *"abc"]), min_size=1, max_size=6), min_size=1))
def test_join_against_dictionaries(inputs):
    """An input whose first case is empty has none. A row's weight is its number."""
    tables, rows = [], []
    for number, cases in enumerate(inputs):
        cases = [case or cases[0] for case in cases] if cases[0] else [""] * len(cases)
        weights = range(len(rows), len(rows) + len(cases))
        columns = [cases, list(map(str, weights))]
        if cases[0]:  # every input has every case, or it would warn
            columns = [[*cases, *"abc"], [*columns[1], *"000"]]
        rows += zip(*columns, strict=True)
        tables.append([Table(f"t{number}", ["case", "log10_lr"], columns, range(len(columns[0])))])
    names = list(dict.fromkeys(case for case, _ in rows if case)) or ["1"]
    evidence = join_tables(tables)
    assert list(evidence.cases) == names
    assert [part.tolist() for part in np.split(evidence.log10_lr, evidence.bounds[1:-1])] == [
        [float(weight) for case, weight in rows if case in ("", name)] for name in names
    ]


@given(
    st.lists(
        st.lists(st.sampled_from([0.0, 1e-7, 0.3, 5000.0, -math.inf]), min_size=1, max_size=5),
        min_size=1,
    )
)
def test_sum_of_others_against_exact_sums(cases):
    bounds = np.cumsum([0, *map(len, cases)])
    expected = [math.fsum(c[:row] + c[row + 1 :]) for c in cases for row in range(len(c))]
    found = sum_of_others(np.concatenate(cases), bounds)
    assert found.tolist() == pytest.approx(expected, rel=1e-14, abs=0)
