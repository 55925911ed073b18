from itertools import permutations

import numpy as np
import pytest

GRASS = "lr network examples/networks/sprinkler.yaml"
PAINTING = "lr network examples/networks/painting.yaml"
STUDIO = f"{PAINTING} --hypothesis Origin=studio"


def test_rain_and_sprinkler(forensic):
    run = forensic(f"{GRASS} --hypothesis Rain=yes --finding Wet=yes")
    (row,) = run.rows
    assert " ".join(row) == "item lr log10_lr state numerator denominator log10_lr_without"
    assert [row[name] for name in ("lr", "numerator", "denominator")] == [
        "2.2275",
        "0.8019",
        "0.36",
    ]
    assert (row["log10_lr_without"], run.err) == ("0", "")
    explained = forensic(f"{GRASS} --hypothesis Rain=yes --assume Sprinkler=on --finding Wet=yes")
    assert explained.numbers("lr") == [1.1]


def test_posteriors_start_from_the_background(forensic):
    run = forensic(f"{GRASS} --posteriors --assume Sprinkler=on --finding Wet=yes")
    assert run.column("state") == ["yes", "no", "on", "off", "yes", "no"]
    assert run.numbers("prior")[::2] == pytest.approx([0.002 / 0.322, 1, 0.28998 / 0.322])
    assert run.numbers("posterior")[::2] == pytest.approx([0.00198 / 0.28998, 1, 1])


def test_the_provenance_of_a_painting(forensic):
    run = forensic(f"{STUDIO} --versus forgery examples/networks/paintings.tsv")
    assert run.column("case") == ["portrait"] * 4 + ["harbour"] * 4 + ["tulips"] * 3
    studio = (0.995 * 0.98 * 0.55 + 0.005 * 0.01 * 0.02) * (0.6 * 0.9 + 0.4 * 0.999) * 42 / 48
    forgery = (0.4 * 0.98 * 0.05 + 0.6 * 0.01 * 0.02) * (0.6 * 0.5 + 0.4 * 0.55) * 1 / 25
    assert forensic("combine", run.out).numbers("lr")[0] == pytest.approx(studio / forgery, 1e-12)
    assert forensic("fragility", run.out).column("flag")[1] == "no-support"


def test_rows_multiply_to_the_same_lr_in_any_order(forensic):
    totals = [
        sum(forensic(f"{STUDIO} --finding {a} --finding {b} --finding {c}").numbers("log10_lr"))
        for a, b, c in permutations(["Radiocarbon=old", "Ground=chalk", "TitaniumWhite=found"])
    ]
    assert np.ptp(totals) < 1e-13


def test_an_unnamed_mixture_of_alternatives_warns(forensic):
    unnamed = forensic(f"{STUDIO} --finding Ground=quartz")
    named = forensic(f"{STUDIO} --finding Ground=quartz --versus forgery --versus follower")
    assert "--versus" in unnamed.err
    assert (named.err, named.rows) == ("", unnamed.rows)


def test_an_irrelevant_finding_has_lr_exactly_1(forensic):
    run = forensic(f"{STUDIO} --finding Ground=quartz --finding Restored=no")
    assert run.column("log10_lr")[1] == run.column("log10_lr_without")[0] == "0"


def test_after_an_exclusion(forensic, write):
    text = """nodes:
      H: {states: [p, d], p: [0.5, 0.5]}
      A: {states: [y, n], parents: [H], p: {p: [0.5, 0.5], d: [0, 1]}}
      B: {states: [y, n], parents: [H], p: {p: [0.2, 0.8], d: [0.4, 0.6]}}
      C: {states: [y, n], parents: [H], p: {p: [0, 1], d: [1, 0]}}"""
    line = f"lr network {write('n.yaml', text)} --hypothesis H=p"
    run = forensic(f"{line} --finding A=y --finding B=y")
    assert (run.column("lr"), run.column("denominator")) == (["inf", "1"], ["0", ""])
    assert run.numbers("log10_lr_without") == pytest.approx([np.log10(0.5), np.inf])
    both = forensic(line, "case,A,B,C\nfine,n,y,y\nodd,y,y,y\n")
    both.assert_refused("line 3, case odd", "C=y", "impossible")


def test_an_lr_past_a_doubles_range(forensic, write):
    lines = [
        "nodes:",
        " H: {states: [p, d], p: [0.5, 0.5]}",
        " T: {states: [p, d], parents: [H], p: {p: [1, 0], d: [0, 1]}}",
        *(
            f" E{i}: {{states: [y, n], parents: [T], p: {{p: [0.1, 0.9], d: [1e-21, 1]}}}}"
            for i in range(30)
        ),
    ]
    findings = " ".join(f"--finding E{i}=y" for i in range(30))
    line = f"lr network {write('n.yaml', chr(10).join(lines))} {findings}"
    run = forensic(f"{line} --hypothesis H=p")
    assert run.numbers("log10_lr") == pytest.approx([20] * 30, abs=1e-11)
    assert run.numbers("log10_lr_without") == pytest.approx([580] * 30, abs=1e-11)
    mantissa, exponent = forensic(f"{line} --posteriors").column("posterior")[1].split("e")
    assert np.log10(float(mantissa)) + int(exponent) == pytest.approx(-600, abs=1e-11)


def test_a_network_too_dense_for_an_exact_answer(forensic, write):
    states, pairs = list(range(50)), [(a, b) for a in range(7) for b in range(a)]
    lines = [f" r{a}: {{states: {states}, p: {[0.02] * 50}}}" for a in range(7)]
    lines += [
        f" c{a}{b}: {{states: [y, n], parents: [r{a}, r{b}], p: {{else: [0.5, 0.5]}}}}"
        for a, b in pairs
    ]
    write("n.yaml", "\n".join(["nodes:", *lines]))
    findings = " ".join(f"--finding c{a}{b}=y" for a, b in pairs)
    forensic(f"lr network n.yaml --hypothesis r0=0 {findings}").assert_refused("n.yaml", "limit")


def test_a_table_as_a_spreadsheet_saves_it(forensic):
    run = forensic(
        f"{GRASS} --hypothesis Rain=yes", "Case;WET;Truth;sprinkler\n007;YES;HP;\nb;;hd;on"
    )
    cells = [[row[name] for name in ("case", "item", "truth", "state")] for row in run.rows]
    assert cells == [["007", "Wet", "hp", "yes"], ["b", "Sprinkler", "hd", "on"]]
    assert run.numbers("lr") == [2.2275, 0.025]
    assert forensic(f"{GRASS} --hypothesis Rain=yes --allow-empty", "case,Wet\n").rows == []


@pytest.mark.parametrize(
    ("options", "table", "words"),
    [
        ("--finding Dry=yes", "", ["Dry", "Rain, Sprinkler, Wet"]),
        ("--finding Wet=a=b", "", ["state a=b", "yes, no"]),
        ("--finding Wet", "", ["NODE=STATE"]),
        ("--finding Wet=yes --versus maybe", "", ["--versus", "yes, no"]),
        ("--finding Wet=yes --versus yes", "", ["both Hp and Hd"]),
        ("--finding Wet=yes --assume Wet=yes", "", ["Wet", "twice"]),
        ("--finding Rain=no", "", ["Rain", "twice"]),
        ("--finding Wet=yes cases.tsv", "", ["cases.tsv", "--finding"]),
        ("", "case,Damp\na,yes\n", ["Damp", "Rain, Sprinkler, Wet"]),
        ("", "case,Wet\na,yes\nb,soaked\n", ["line 3, column Wet", "soaked", "yes, no"]),
        ("", "case,Wet\na,yes\nb,\n", ["line 3, case b", "no finding"]),
        ("", "case,Wet\na,yes\na,no\n", ["line 3", "twice"]),
        ("", "case,Wet,wet\na,yes,no\n", ["twice"]),
        ("", "Wet\nyes\n", ["no column case"]),
    ],
)
def test_refusals(forensic, options, table, words):
    forensic(f"{GRASS} --hypothesis Rain=yes {options}", table).assert_refused(*words)


def test_a_hypothesis_is_needed_and_must_be_possible(forensic, write):
    forensic(f"{GRASS} --finding Wet=yes").assert_refused("--hypothesis")
    write("n.yaml", "nodes: {H: {states: [p, d], p: [1, 0]}, A: {states: [y], p: [1]}}")
    run = forensic("lr network n.yaml --hypothesis H=p --finding A=y")
    run.assert_refused("Hd (H=d)", "probability 0")


def test_a_column_of_remarks_is_skipped(forensic):
    line = f"{GRASS} --hypothesis Rain=yes"
    clean = forensic(line, "case,Wet\n1,yes\n")
    assert forensic(line, "case,Wet,Remarks\n1,yes,at dawn\n").rows == clean.rows
