"""`lr traits`."""

import datetime
import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensic_cli.evidence.binned_traits import DateTrait, Uniform
from forensic_cli.evidence.category_traits import CategoryTrait, Member, shares_with_margins
from forensic_cli.io.traits import read_trait_distributions

SEX = "sex: {value: F, error: 0.05, population: {F: 1, M: 1}}"
AGE = "age: {range: [34, 46], error: 0.05, population: {uniform: [0, 80]}}"
BORN = "born: {date: 1976-05-31, cuts: [-30, 30], solved: [5, 60, 25], population: [10, 2, 88]}"
LOOKS = "looks: {value: {hair: dark, eye: brown}, error: {hair: 0.1, eye: 0.2}, population: p.csv}"
COLOURS = "hair,eye,count\ndark,brown,5\ndark,blue,1\nfair,brown,1\nfair,blue,3\n"


@pytest.fixture
def weigh(forensic, write):
    write("p.csv", COLOURS)

    def run(traits, records, options=""):
        write("t.yaml", "traits:\n" + "".join(f"  {trait}\n" for trait in traits))
        return forensic(f"lr traits --traits t.yaml {options}", records)

    return run


def approx(*values):
    return pytest.approx(values, rel=1e-12)


def test_categories_and_closed_ranges(weigh):
    outcome = weigh([SEX, AGE], "Remarks;ID;Sex;Age\nx;a;F;34\n;b;m;46,5\n;c;;46\n;d;;\n")
    assert list(outcome.rows[0]) == ["case", "item", "lr", "log10_lr"]
    assert outcome.column("case") == list("aabbccdd")
    assert outcome.column("item") == ["sex", "age"] * 4
    assert outcome.numbers("lr") == approx(1.9, 0.95 / 0.15, 0.1, 1 / 17, 1, 0.95 / 0.15, 1, 1)


def test_an_absent_column_gives_lr_1(weigh):
    assert weigh([SEX, AGE, BORN, LOOKS], "id,sex\na,F\n").numbers("lr") == [1.9, 1, 1, 1]


def test_errors_fall_in_proportion_to_shares_and_categories_are_text(weigh):
    scar = "scar: {value: no, error: 1/10, population: {no: 6, yes: 3, 01: 1}}"
    outcome = weigh([scar], "id,scar\na,no\nb,yes\nc,01\n")
    assert outcome.numbers("lr") == approx(1.5, 0.25, 0.25)
    weigh([scar], "id,scar\na,1\n").assert_refused("scar", "no 1", "line 2")


def test_a_confusion_matrix_needs_only_the_persons_row(weigh):
    hair = (
        "hair: {value: red, error: {red: {red: .7, fair: .3}}, population: {red: 1, fair: 3, x: 6}}"
    )
    assert weigh([hair], "id,hair\na,red\nb,fair\nc,x\n").numbers("lr") == approx(7, 1, 0)


def test_a_cut_belongs_to_the_bin_above_it(weigh):
    records = "id,born\na,1976-04-30\nb,1976-05-01\nc,29 June 1976\nd,30/06/1976\n"
    assert weigh([BORN], records).numbers("lr") == approx(5 / 9, 100 / 3, 100 / 3, 25 / 79.2)


@given(st.integers(3, 12), st.sets(st.sampled_from([-2.5, -1, 0, 0.5, 3]), min_size=1))
def test_uniform_dates_against_counting_days(true, cuts):
    cuts = np.array(sorted(cuts))
    counts = np.bincount([sum(day - true >= cuts) for day in range(20)], minlength=len(cuts) + 1)
    trait = DateTrait("born", cuts, np.ones(len(cuts) + 1), Uniform(0, 20), 0.5, true)
    assert trait.outcomes()[1] == pytest.approx((counts + 0.5) / (counts + 0.5).sum())


def test_both_ends_of_a_uniform_span_of_dates_count(weigh):
    born = "born: {date: 2000-01-02, cuts: [0], solved: [1, 1], population: {uniform: [%s]}}"
    outcome = weigh([born % "2000-01-01, 2000-01-04"], "id,born\na,2000-01-01\nb,2000-01-02\n")
    assert outcome.numbers("lr") == approx(2, 2 / 3)


def test_joint_traits_sum_over_what_is_not_recorded(weigh):
    outcome = weigh([LOOKS], "id,hair,eye\na,dark,brown\nb,fair,brown\nc,,blue\nd,,\n")
    assert outcome.column("item") == ["looks"] * 4
    assert outcome.numbers("lr") == approx(0.72 / 0.5, 0.08 / 0.1, 0.2 / 0.4, 1)


def test_joint_weights_may_be_nested(weigh):
    nested = LOOKS.replace("p.csv", "{dark: {brown: 5, blue: 1}, fair: {blue: 3, brown: 1}}")
    assert weigh([nested], "", "--distribution").rows == weigh([LOOKS], "", "--distribution").rows


@given(
    st.lists(st.integers(1, 50), min_size=12, max_size=12),
    st.tuples(*(st.sampled_from(["", *names]) for names in ("ab", "abc", "ab"))),
)
def test_joint_traits_against_enumeration(counts, person):
    names, error = ("ab", "abc", "ab"), 0.1
    share = dict(zip(itertools.product(*names), np.divide(counts, sum(counts)), strict=True))

    def share_of(record):
        return sum(
            value
            for combination, value in share.items()
            if all(cell in ("", own) for cell, own in zip(record, combination, strict=True))
        )

    margins = [
        {name: share_of([name if a == axis else "" for a in range(3)]) for name in own}
        for axis, own in enumerate(names)
    ]
    members = tuple(Member("m", margin, error) for margin in margins)
    trait = CategoryTrait("t", members, shares_with_margins(np.reshape(counts, (2, 3, 2))), person)
    for record in itertools.product(*(["", *own] for own in names)):
        used = [cell if true else "" for cell, true in zip(record, person, strict=True)]
        numerator = math.prod(
            1 - error if cell == true else error * margin[cell] / (1 - margin[true])
            for cell, true, margin in zip(used, person, margins, strict=True)
            if cell
        )
        codes = [own.index(cell) if cell else -1 for cell, own in zip(record, names, strict=True)]
        assert 10 ** trait.log10_lr(np.array([codes])) == pytest.approx(numerator / share_of(used))


def test_a_population_of_people_lies_beside_the_yaml_file(forensic, write, folder):
    (folder / "lab").mkdir()
    people = "sex,age,born\nF,34,1976-05-31\nM,46,1970-01-01\nM,47,1990-01-01\nM,,1991-01-01\n,9,\n"
    write("lab/all.csv", people)
    traits = [
        trait[: trait.index("population")] + "population: all.csv}" for trait in (SEX, AGE, BORN)
    ]
    write("lab/t.yaml", "traits:\n  " + "\n  ".join(traits))
    outcome = forensic("lr traits --traits lab/t.yaml", "id,sex,age,born\na,F,40,1976-06-01\n")
    assert outcome.numbers("lr") == approx(0.95 * 4, 0.95 * 2, 60 / 90 * 4)


def test_a_pseudocount_fills_an_unseen_combination(weigh, write):
    write("p.csv", COLOURS.replace("dark,blue,1\n", ""))
    records = "id,hair,eye\na,dark,blue\n"
    weigh([LOOKS], records).assert_refused("hair dark, eye blue", "pseudocount")
    outcome = weigh([LOOKS.replace("p.csv", "p.csv, pseudocount: 1")], records)
    assert outcome.numbers("lr") == approx(0.9 * 0.2 * 13)


def test_each_record_meets_each_person(weigh, write):
    write("m.csv", "id,sex,age,born,hair,eye\nP,M,30-50,,,blue\nQ,,,1980-01-01,fair,blue\n")
    records = "id,sex,age,born,hair,eye\na,M,40,1980-01-02,dark,blue\nb,F,,,,\n"
    outcome = weigh([SEX, AGE, BORN, LOOKS], records, "--people m.csv")
    assert outcome.column("case")[::4] == ["a=P", "a=Q", "b=P", "b=Q"]
    assert outcome.numbers("lr") == approx(
        *(1.9, 3.8, 1, 2), *(1, 1, 100 / 3, 0.8), *(0.1, 1, 1, 1), *(1, 1, 1, 1)
    )
    bare = [
        SEX.replace("value: F, ", ""),
        AGE.replace("range: [34, 46], ", ""),
        BORN.replace("date: 1976-05-31, ", ""),
        LOOKS.replace("value: {hair: dark, eye: brown}, ", ""),
    ]
    assert weigh(bare, records, "--people m.csv").rows == outcome.rows


def test_people_never_inherit_the_files_own_person(weigh, write):
    write("m.csv", "id,age\nP,30 – 50\n")
    outcome = weigh([SEX, AGE], "id,sex,age\na,F,40\n", "--people m.csv")
    assert outcome.numbers("lr") == approx(1, 3.8)
    assert "no column sex" in outcome.err


def test_vary_repeats_everything_for_each_rate(weigh):
    records = "id,sex,hair,eye\na,F,dark,brown\n"
    outcome = weigh([SEX, LOOKS], records, "--vary hair=0,0.50")
    assert outcome.column("case") == ["a@0", "a@0", "a@0.50", "a@0.50"]
    assert outcome.numbers("error") == [0, 0, 0.5, 0.5]
    assert outcome.numbers("lr") == approx(1.9, 1.6, 1.9, 0.8)
    assert weigh([LOOKS], records, "--vary looks=0.5").numbers("lr") == approx(0.5)
    assert weigh([AGE], "id,age\na,1\n", "--vary age=0.17").numbers("lr") == approx(0.2)


def test_output_in_several_chunks(weigh, write, monkeypatch):
    write("m.csv", "id,sex\nP,M\nQ,F\n")
    run = [SEX], "id,sex\na,F\nb,M\nc,\n", "--people m.csv --vary sex=0.1,0.2"
    whole = weigh(*run)
    monkeypatch.setattr("forensic_cli.commands.lr_traits.CHUNK_ROWS", 1)
    assert weigh(*run).rows == whole.rows
    assert whole.column("case")[5:7] == ["c=Q@0.1", "a=P@0.2"]


def test_a_distribution_has_a_row_for_each_distinct_lr(weigh):
    region = "region: {value: n, error: 0.1, population: {n: 2, e: 3, s: 4, w: 1}}"
    outcome = weigh([region], "not read", "--distribution")
    assert [list(row.values()) for row in outcome.rows] == [
        ["region", "0.125", "0.1", "0.8"],
        ["region", "4.5", "0.9", "0.2"],
    ]


def test_distributions_are_proper(folder):
    variables = read_trait_distributions("examples/traits/person.yaml")
    assert [variable.name for variable in variables] == ["sex", "age", "born", "pigmentation"]
    for variable in variables:
        assert (variable.p_hp.sum(), variable.p_hd.sum()) == approx(1, 1)
        assert 10**variable.log10_lr * variable.p_hd == pytest.approx(variable.p_hp)


def test_a_header_is_passed_on_when_asked(weigh):
    outcome = weigh([SEX, AGE, BORN, LOOKS], "id,sex,age,born\n", "--allow-empty")
    assert outcome.out == "case\titem\tlr\tlog10_lr\n"


def test_a_workbooks_date_cells_are_read(weigh, folder):
    import openpyxl

    book = openpyxl.Workbook()
    book.active.append(["id", "born"])
    book.active.append(["a", datetime.datetime(1976, 6, 1, 14, 30)])
    book.save(folder / "r.xlsx")
    assert weigh([BORN], "", "r.xlsx").numbers("lr") == approx(100 / 3)


@pytest.mark.parametrize(
    ("trait", "old", "new", "words"),
    [
        (SEX, "error", "eror", ["eror", "line 2", "did you mean error"]),
        (SEX, "value", "cuts: [1], value", ["unknown key cuts"]),
        (SEX, "value: F, ", "", ["sex has no value"]),
        (SEX, "error: 0.05, ", "", ["sex has no error"]),
        (SEX, "value: F", "value: F, range: [1, 2]", ["value and range"]),
        (SEX, "value: F", "value: [F]", ["one value"]),
        (SEX, "value: F", "value: X", ["no X"]),
        (SEX, "0.05", "5", ["5", "0 to 1"]),
        (SEX, "0.05", "nan", ["nan"]),
        (SEX, "0.05", "1/0", ["1/0"]),
        (SEX, "0.05", "{F: {F: 0.9, M: 0.2}}", ["sum to 1.1"]),
        (SEX, "0.05", "{M: {F: 0.1, M: 0.9}}", ["no row for F"]),
        (SEX, "0.05", "{F: {F: 0.9, U: 0.1}}", ["no U"]),
        (SEX, "0.05", "{F: 0.1}", ["matrix"]),
        (SEX, "M: 1", "M: 0", ["sex M", "pseudocount"]),
        (SEX, "M: 1", "M: 1e-320", ["limit"]),
        (SEX, "M: 1", "M: -1", ["negative"]),
        (SEX, ", M: 1", "", ["two categories"]),
        (SEX, "{F: 1, M: 1}", "[1, 1]", ["relative weights"]),
        (SEX, "{F: 1, M: 1}", "lost.csv", ["lost.csv"]),
        (SEX, "sex", "id", ["id", "twice"]),
        (AGE, "34, 46", "46, 34", ["backwards"]),
        (AGE, "34, 46", "34", ["2 values"]),
        (AGE, "34, 46", "85, 90", ["pseudocount"]),
        (AGE, "34, 46", "0, 80", ["outside", "pseudocount"]),
        (AGE, "0, 80", "80, 0", ["nobody"]),
        (AGE, "0, 80", "0, inf", ["inf"]),
        (AGE, "uniform", "unifrom", ["unknown key unifrom"]),
        (BORN, "-30, 30", "30, 30", ["rise"]),
        (BORN, "5, 60, 25", "5, 60", ["solved", "3 values"]),
        (BORN, "5, 60, 25", "0, 0, 0", ["no case"]),
        (BORN, "10, 2, 88", "10, 0, 88", ["from -30", "pseudocount"]),
        (BORN, "1976-05-31", "01/02/1976", ["ambiguous", "line 2"]),
        (LOOKS, ", eye: 0.2", "", ["lacks eye"]),
        (LOOKS, "eye: 0.2", "eye: 0.2, skin: 0.1", ["unknown key skin"]),
    ],
)
def test_bad_traits(weigh, trait, old, new, words):
    weigh([trait.replace(old, new)], "", "--distribution").assert_refused("t.yaml", *words)


def test_a_trait_counts_once(weigh):
    hair = "Hair: {value: dark, error: 0.1, population: p.csv}"
    weigh([LOOKS, hair], "", "--distribution").assert_refused("Hair", "twice", "looks")


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (COLOURS + "Dark,blue,1\n", ["Dark", "line 6"]),
        (COLOURS + "dark,blue.,1\n", ["blue.", "line 6"]),
        (COLOURS + "dark,blue,-1\n", ["-1", "line 6"]),
        (COLOURS + "Total,,10\n", ["Total", "line 6"]),
        (COLOURS.replace("count", "Freq"), ["Freq", "count"]),
        (COLOURS.replace("eye", "skin"), ["no column eye"]),
    ],
)
def test_bad_population_tables(weigh, write, table, words):
    write("p.csv", table)
    weigh([LOOKS], "", "--distribution").assert_refused("p.csv", *words)


@pytest.mark.parametrize(
    ("records", "options", "words"),
    [
        ("id,height\na,170\n", "", ["no column for any trait"]),
        ("name,sex\na,F\n", "", ["no column id"]),
        ("id,sex\na,F\nb,F\na,M\n", "", ["line 4", "line 2"]),
        ("id,sex\n,F\n", "", ["line 2", "empty"]),
        ("id,age\na,30-40\n", "", ["30-40", "column age"]),
        ("id,age\na,inf\n", "", ["inf"]),
        ("id,born\na,1976-02-30\n", "", ["1976-02-30", "line 2"]),
        ("id,sex\na=b,F\n", "--people m.csv", ["a=b"]),
        ("id,sex\na,F\n", "--people m.csv", ["m.csv, line 3", "old"]),
        ("id,sex\na,F\n", "--vary sexx=0.1", ["sexx", "did you mean sex"]),
        ("id,sex\na,F\n", "--vary born=0.1", ["born", "date"]),
        ("id,sex\na,F\n", "--vary sex=1.5", ["1.5"]),
        ("id,sex\na,F\n", "--vary sex=0.1,0.10", ["twice"]),
        ("id,sex\na,F\n", "--vary sex", ["--vary"]),
        ("id,sex\na,F\n", "--vary sex=0.1 --vary age=0.1", ["one trait"]),
        ("", "--distribution --vary sex=0.1", ["--distribution"]),
    ],
)
def test_bad_records_and_options(weigh, write, records, options, words):
    write("m.csv", "id,sex,age\nP,F,30-40\nQ,M,old\n")
    weigh([SEX, AGE, BORN], records, options).assert_refused(*words)
