"""The two commands, as a coordinator meets them."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest

from forensic_cli.plots.dvi import contested_groups

CRASH = (
    "examples/crash/remains.tsv --given examples/crash/references.tsv "
    "--pedigree examples/crash/families.tsv --freqs examples/synthetic-freqs.tsv"
)
AGES = (
    "lr traits examples/crash/autopsies.tsv --traits examples/crash/traits.yaml "
    "--people examples/crash/missing.tsv -o ages.tsv"
)
TINY = "pm.tsv --given am.tsv --pedigree ped.tsv --freqs freqs.tsv"


def table(*rows):
    return "".join(row.replace(" ", "\t").replace("_", "") + "\n" for row in rows)


def lrs(*rows):
    return table("victim missing lr", *rows)


def by_pair(outcome, column="posterior", convert=float):
    return {f"{row['victim']}={row['missing']}": convert(row[column]) for row in outcome.rows}


def concluded(outcome, word):
    return {pair for pair, own in by_pair(outcome, "conclusion", str).items() if own == word}


@pytest.fixture
def tiny(write):
    """Al has a toothbrush. At each of the markers, 12 has frequency 0.1 and 13 has 0.2."""
    alleles = ("12 0.1", "13 0.2", "14 0.7")
    write("freqs.tsv", table("marker allele freq", *(f"{m} {a}" for m in "AB" for a in alleles)))
    write("ped.tsv", table("id father mother sex missing", "Al 0 0 M yes"))
    write("am.tsv", table("id A B", "Al 12/13 12/13"))
    write("pm.tsv", table("id sex A B", "V1 M 12/13 12/13"))


def test_the_crash_from_dna_and_then_with_ages(forensic):
    sure = {"PM1=C-father", "PM3=B-man", "PM6=B-man", "PM5=D-woman", "PM8=C-son", "PM10=C-son"}
    dna = forensic(f"dvi solve {CRASH}")
    assert (concluded(dna, "identified"), dna.err) == (sure, "")
    sisters = {f"{body}=A-{who}" for body in ("PM2", "PM4") for who in ("elder", "younger")}
    assert concluded(dna, "indistinguishable") == sisters
    assert concluded(dna, "unmatched") == {"PM9=none"}
    assert forensic(AGES).status == 0
    aged = forensic(f"dvi solve {CRASH} --evidence ages.tsv")
    assert concluded(aged, "identified") == sure | {"PM2=A-younger", "PM4=A-elder"}


def test_pairs_through_combine_equal_solving_as_pairs(forensic):
    assert forensic(AGES).status == 0
    pairs = forensic(f"dvi pairs {CRASH} --merge-lr off").out
    forensic("dvi solve", pairs).assert_refused("A-elder", "genotypes", "--as-pairs")
    piped = by_pair(forensic("dvi solve", forensic("combine - ages.tsv", pairs).out))
    direct = forensic(f"dvi solve {CRASH} --merge-lr off --as-pairs --evidence ages.tsv")
    assert piped == pytest.approx(by_pair(direct))


def test_pairs_lists_samples_and_keeps_each_best(forensic):
    rows = forensic(f"dvi pairs {CRASH} --min-lr 1e99").rows
    assert {row["samples"] for row in rows if row["victim"] == "PM3"} == {"PM3,PM6"}
    assert len({row["victim"] for row in rows}) == 9
    assert len({row["missing"] for row in rows}) == 7
    assert len(rows) <= 9 + 7


def test_the_terminal_view_ends_with_counts(forensic):
    last = forensic(f"dvi solve {CRASH} --format table").out.splitlines()[-1]
    assert last == "Bodies: 5 identified, 2 indistinguishable, 1 unmatched, 1 inconclusive."


def test_hidden_rows_are_still_counted(forensic):
    line = f"dvi solve {CRASH} --format table"
    lines, fewer = (forensic(line + more).out.splitlines() for more in ("", " --show 0.6"))
    assert len(fewer) == len(lines) - 5
    assert fewer[-2:] == lines[-2:]


def test_a_model_for_lrs_that_are_given_warns(forensic):
    warning = forensic("dvi solve --dropout=0.1 --sex-error 0", lrs("A P 2")).err
    assert "--dropout" in warning
    assert "--sex-error" in warning


def test_the_lower_levels(forensic):
    given = lrs("A P 9000", "A Q 10", "B P 90000", "B Q 0")
    pair = forensic("dvi solve --level pair --unlisted 1", given)
    assert by_pair(pair) == pytest.approx(
        {"A=P": 9000 / 9002, "A=Q": 10 / 12, "B=P": 90000 / 90002}
    )
    assert not concluded(pair, "identified")
    body = forensic("dvi solve --level body --unlisted 1", given)
    assert by_pair(body)["A=none"] == pytest.approx(1 / 9011)
    assert concluded(body, "identified") == {"B=P"}
    assert "none" not in body.column("victim")


def test_a_fixed_relative_informs_the_family_at_every_level(forensic, write):
    write("fix.tsv", table("victim missing", "PM1 C-father"))
    for level in ("joint", "body"):
        line = f"dvi solve {CRASH} --level {level}"
        free, fixed = (by_pair(forensic(line + more)) for more in ("", " --fix fix.tsv"))
        assert fixed["PM1=C-father"] == 1
        assert fixed["PM8=none"] < free["PM8=none"] * (1.001 if level == "joint" else 1e-3)


def test_items_multiply_and_absent_evidence_is_one(forensic, write):
    write("teeth.csv", "Case;LR\nA = P;2,5\n")
    given = table("case item lr", "A=P dna 4", "A=P age 3", "B=Q dna 6")
    outcome = forensic("dvi solve --evidence teeth.csv --show 0", given)
    expected = {"A=P": "30", "A=Q": "0", "B=Q": "6", "A=none": ""}
    assert by_pair(outcome, "lr", str).items() >= expected.items()


def test_one_finding_on_two_samples_of_a_body_counts_once(forensic, write):
    line = f"dvi solve {CRASH} --evidence more.tsv"
    write("more.tsv", lrs("PM3 B-man 5"))
    once = forensic(line).out
    write("more.tsv", lrs("PM3 B-man 5", "PM6 B-man 5"))
    assert forensic(line).out == once
    write("more.tsv", lrs("PM3 B-man 5", "PM6 B-man 7"))
    forensic(line).assert_refused("PM3", "PM6", "one body")


def test_a_name_by_elimination_against_the_dna_warns(forensic):
    outcome = forensic("dvi solve --unlisted 0", lrs("V1 M1 1e8", "V2 M2 1e-12"))
    assert "V2 as M2" in outcome.err


def test_a_large_table_has_no_posteriors_of_assignments(forensic):
    rows = [f"V{v} M{m} {1000 + v if v == m else 1}" for v in range(30) for m in range(30)]
    outcome = forensic("dvi solve --assignments 2", lrs(*rows))
    assert set(outcome.column("posterior")) == {""}
    assert outcome.column("missing") == [*(f"M{v}" for v in range(30)), "none"] + [
        f"M{v}" for v in range(1, 30)
    ]


@pytest.mark.usefixtures("tiny")
@pytest.mark.parametrize(
    ("options", "sample", "lr"),
    [
        ("", "M 12/13 _", 25),
        ("", "F 12/13 _", 25e-4),
        ("--sex-error 1", "F 12/13 _", 25),
        ("", "U 12/12 _", 0.01 * 0.99 / ((1 - 1e-4) * 0.01 + 0.18 * 0.01 * 0.99)),
        ("--dropout 0", "M 12/12 _", 0),
        ("--dropout 0.1 --dropout-in Al", "M 12/12 _", 0),
        ("", "M 12/- _", 1 / 0.19),
    ],
)
def test_one_marker_by_hand(forensic, write, options, sample, lr):
    write("pm.tsv", table("id sex A B", f"V1 {sample}"))
    assert forensic(f"dvi pairs {TINY} {options}").numbers("lr") == pytest.approx([lr])


@pytest.mark.usefixtures("tiny")
def test_merging_pools_alleles_unless_another_body_fits(forensic, write):
    write("pm.tsv", table("id A B", "S1 12/13 12/12", "S2 12/13 13/13"))
    merged = forensic(f"dvi pairs {TINY} --dropout 0.5 --dropout-in remains --merge-lr 2")
    assert (merged.column("samples"), merged.numbers("lr")) == (["S1,S2"], pytest.approx([625]))
    write("pm.tsv", table("id A B", "S1 12/13 _", "S2 12/13 12/13", "S3 12/13 14/14"))
    assert forensic(f"dvi pairs {TINY} --merge-lr 2").column("samples") == ["S1", "S2", "S3"]


@pytest.mark.usefixtures("tiny")
def test_a_name_inherited_against_the_fragments_own_lr_warns(forensic, write):
    write("pm.tsv", table("id A B", "Big 12/13 _", "Bit 12/13 _"))
    write("teeth.tsv", lrs("Big Al 1e9", "Bit Al 0"))
    outcome = forensic(f"dvi solve {TINY} --evidence teeth.tsv --unlisted 0.01 --dropout 0")
    assert by_pair(outcome)["Bit=Al"] == pytest.approx(25 / 25.01)
    assert concluded(outcome, "identified") == {"Big=Al", "Bit=Al"}
    assert "Bit as Al" in outcome.err
    assert "inherit" in outcome.err


@pytest.mark.usefixtures("tiny")
def test_warnings_about_the_event(forensic, write):
    write("am.tsv", table("id A B", "Al 12/13 12/13", "Zed 12/12 12/12"))
    write("pm.tsv", table("id A B", "V1 12/13 12/15"))
    warnings = forensic(f"dvi solve {TINY}").err
    assert "Zed is in no pedigree" in warnings
    assert "lacks allele 15" in warnings


@pytest.mark.usefixtures("tiny")
@pytest.mark.parametrize(
    ("name", "rows", "options", "words"),
    [
        ("pm.tsv", ["id A", "Al 12/13"], "", ["Al", "ped.tsv"]),
        ("pm.tsv", ["id A", "none 12/13"], "", ["none"]),
        ("pm.tsv", ["id A", "V=1 12/13"], "", ["V=1"]),
        ("pm.tsv", ["id A C", "V1 12/13 1/2"], "", ["C", "--skip-unknown-markers"]),
        ("ped.tsv", ["id father mother sex", "Al 0 0 M"], "", ["ped.tsv", "missing"]),
        ("ped.tsv", ["id father mother sex missing", "Al 0 0 M maybe"], "", ["line 2", "maybe"]),
        ("x", ["victim missing", "V2 Al"], "--fix x", ["V2", "line 2"]),
        ("x", ["victim missing", "V1 Al", "V1 Al"], "--fix x", ["V1", "twice"]),
        ("x", ["victim missing lr", "V1 Bo 2"], "--evidence x", ["Bo"]),
        ("x", [], "--theta 0.01", ["--theta"]),
        ("x", [], "--sex-error nan", ["--sex-error"]),
        ("x", [], "--merge-lr 0.5", ["--merge-lr"]),
        ("x", [], "--dropout 0.1 --dropout-in remians", ["remians", "remains"]),
        ("x", [], "--fam x", ["--fam", "--pedigree"]),
    ],
)
def test_a_bad_event_is_refused(forensic, write, name, rows, options, words):
    write(name, table(*rows))
    forensic(f"dvi solve {TINY} {options}").assert_refused(*words)


def test_impossible_references_name_family_and_marker(forensic, write, tiny):
    people = "Fa 0 0 M 0 Ames", "Mo 0 0 F 0 Ames", "Cy Fa Mo M 0 Ames", "Al Fa Mo M 1 Ames"
    write("ped.tsv", table("id father mother sex missing family", *people))
    write("am.tsv", table("id A B", "Fa 12/13 12/12", "Cy 12/13 14/14"))
    forensic(f"dvi pairs {TINY} --mutation none").assert_refused("Ames", "at B")


@pytest.mark.parametrize(
    ("given", "options", "words"),
    [
        (lrs("A P inf"), "", ["inf", "line 2"]),
        (lrs("A P many"), "", ["many"]),
        (lrs("A P 2", "A P 3"), "", ["A as P", "twice", "line 3"]),
        (table("case item lr", "A=P age 2", "A=P age 2"), "", ["age", "twice"]),
        (table("case lr", "A=P=Q 2", "B 2"), "", ["A=P=Q"]),
        (lrs("A none 2"), "", ["none"]),
        (table("id FGA", "V1 20/21"), "", ["--pedigree"]),
        (lrs("A P 0"), "--fix fix.tsv", ["A cannot be P"]),
        (lrs("A P 0"), "--unlisted 0 --level body", ["--unlisted"]),
        (lrs("A P 2"), "--unlisted nan", ["--unlisted"]),
        (lrs("A P 2"), "--posterior 0.5", ["--posterior"]),
        (lrs("A P 2"), "--show 2", ["--show"]),
        (lrs("A P 2"), "--theta 0.01", ["--theta"]),
        (lrs("A P 2"), "--assignments 2 --level pair", ["--level"]),
    ],
)
def test_a_bad_table_is_refused(forensic, write, given, options, words):
    write("fix.tsv", table("victim missing", "A P"))
    forensic(f"dvi solve {options}", given).assert_refused(*words)


@pytest.mark.usefixtures("tiny")
@pytest.mark.parametrize("options", ["", "--level body", "--level pair", "--assignments 2"])
def test_nothing_to_weigh(forensic, write, options):
    assert forensic(f"dvi solve --allow-empty {options}", lrs()).rows == []
    assert forensic(f"dvi solve {options} --show 0", lrs("A P 0")).rows
    write("pm.tsv", table("id A B"))
    assert forensic(f"dvi pairs {TINY} --allow-empty").rows == []
    assert set(forensic(f"dvi solve {TINY} --allow-empty {options}").column("victim")) <= {"none"}


def test_the_audit_log_has_the_prior(forensic, folder):
    assert forensic(f"dvi solve {CRASH} --audit log.json").status == 0
    model = json.loads((folder / "log.json").read_text())["model"]
    assert (model["unlisted"], model["dropout_in"]) == (9, ["remains"])


def test_the_plot_puts_contested_groups_first(forensic):
    groups = contested_groups(np.array([[1, 0, 0], [0, 0.6, 0.4], [0, 0, 0], [0, 0.4, 0.6]]))
    assert [(bodies.tolist(), framed) for bodies, _, framed in groups] == [
        ([1, 3], True),
        ([0], False),
        ([2], False),
    ]
    assert forensic("dvi solve --plot m.svg", lrs("$a$ P 5", "B P 4")).status == 0
    assert {"$a$", "not found"} <= {each.text for each in ElementTree.parse("m.svg").iter()}
