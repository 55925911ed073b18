import math

import pytest

pytestmark = pytest.mark.usefixtures("lab")
PLAIN = "lr distribution --freqs f.tsv --mutation none"
FAMILY = f"{PLAIN} --pedigree family.ped --missing child"


def test_a_child_of_a_known_parent_by_hand(forensic):
    done = forensic(f"{PLAIN} --relationship parent-child --given stain.tsv --markers VWA")
    assert done.column("item") == ["vWA"] * 3
    assert done.numbers("lr") == pytest.approx([0, 1 / 0.8, 1 / 0.4])
    assert done.numbers("p_hp") == pytest.approx([0, 0.6, 0.4])
    assert done.numbers("p_hd") == pytest.approx([0.36, 0.48, 0.16])
    assert done.err == ""


def test_a_blank_has_lr_1_and_the_chance_that_both_copies_drop_out(forensic):
    line = f"{PLAIN} --relationship same-person --given stain.tsv --markers TH01 --dropout 0.1"
    (blank,) = (row for row in forensic(line).rows if row["lr"] == "1")
    assert [float(blank["p_hp"]), float(blank["p_hd"])] == pytest.approx([0.01, 0.01])


def test_markers_keep_the_order_and_spelling_of_the_frequencies(forensic, write):
    line = f"{PLAIN} --relationship full-siblings --summary"
    assert forensic(f"{line} --markers vwa,tho1").column("item") == ["TH01", "vWA"]
    write("one.tsv", "id\tTH01\tVWA\nA\t\t14/15\n")
    assert forensic(f"{line} --given one.tsv").column("item") == ["vWA"]
    both = forensic(f"{line} --given one.tsv --markers TH01,vWA")
    assert both.numbers("mean_log10_hp")[0] == 0


def test_the_summary_and_its_total(forensic):
    line = f"{PLAIN} --relationship parent-child --given stain.tsv --summary"
    each, total = forensic(line), forensic(f"{line} --total")
    assert each.numbers("exclusion") == pytest.approx([0.49, 0.36])
    assert each.numbers("mean_log10_hp")[1] == pytest.approx(
        0.6 * math.log10(1.25) + 0.4 * math.log10(2.5)
    )
    assert total.column("item") == ["total"]
    assert total.numbers("outcomes") == [math.prod(each.numbers("outcomes"))]
    assert total.numbers("mean_log10_hp") == pytest.approx([sum(each.numbers("mean_log10_hp"))])
    assert total.column("mean_log10_hd") == ["-inf"]
    assert total.numbers("exclusion") == pytest.approx([1 - 0.51 * 0.64])


def test_candidates_are_totals_with_each_one_added(forensic):
    line = f"{FAMILY} --given gm.tsv"
    done = forensic(f"{line} --candidates gm,uncle,gf+mother")
    assert done.column("added") == ["gf+mother", "uncle", "gm", "-"]
    means = [
        forensic(f"{line} --total {more}").numbers("mean_log10_hp")[0]
        for more in ("--typed gf,mother", "--typed uncle", "", "")
    ]
    assert done.numbers("mean_log10_hp") == pytest.approx(means)
    assert done.numbers("gain") == pytest.approx([mean - means[-1] for mean in means])


def test_someone_given_and_to_be_typed_is_typed_where_empty(forensic, write):
    write("part.tsv", "id\tTH01\tvWA\ngm\t6/9.3\t\n")
    rows = forensic(f"{FAMILY} --given part.tsv --typed gm --markers TH01,vWA --summary").rows
    assert rows[0] == forensic(f"{FAMILY} --given gm.tsv --summary").rows[0]
    assert rows[1] == forensic(f"{FAMILY} --typed gm --summary").rows[1]


def test_a_new_allele_joins_the_table_with_a_warning(forensic, write):
    write("new.tsv", "id\tTH01\nA\t7/7\n")
    done = forensic(f"{PLAIN} --relationship same-person --given new.tsv")
    assert done.numbers("lr") == pytest.approx([0, (1.005 / 0.005) ** 2])
    assert done.err.count("allele 7") == 1


def test_siblings_under_theta_at_a_marker_of_many_alleles(forensic):
    line = "lr distribution --freqs examples/synthetic-freqs.tsv --relationship full-siblings"
    done = forensic(f"{line} --markers D2S1338 --theta 0.03 --dropout 0.02")
    lr, p_hp, p_hd = map(done.numbers, ("lr", "p_hp", "p_hd"))
    assert [sum(p_hp), sum(p_hd)] == pytest.approx([1, 1])
    assert sum(a * b for a, b in zip(lr, p_hd, strict=True)) == pytest.approx(1, abs=1e-5)


def test_cousins_under_theta_match_by_the_moments_of_the_founders(forensic, write):
    write("two.tsv", "marker\tallele\tfreq\nM\t1\t0.3\nM\t2\t0.7\n")
    done = forensic(f"{PLAIN} --freqs two.tsv --relationship second-cousins --theta 0.1")
    three, four = (
        math.prod((m * 0.1 + 0.9 * 0.3) / (1 + (m - 1) * 0.1) for m in range(draws))
        for draws in (3, 4)
    )
    p_hp = three / 16 + four * 15 / 16  # both are 1/1
    greatest = [done.numbers(column)[-1] for column in ("lr", "p_hp", "p_hd")]
    assert greatest == pytest.approx([p_hp / four, p_hp, four], rel=1e-12)


def test_a_table_of_many_minutes_is_refused(forensic, write):
    founders = "".join(f"{name} 0 0 0\n" for name in ("gf", "gm", "wife", "husband"))
    write(
        "loop.ped",
        f"id father mother sex\n{founders}son gf gm M\ndaughter gf gm F\naunt gf gm F\n"
        "f son wife M\nm husband daughter F\nsister f m F\nMP f m M\n",
    )
    write("aunt.tsv", "id\tSE33\naunt\t17/18\n")
    forensic(
        "lr distribution --freqs examples/synthetic-freqs.tsv --pedigree loop.ped --missing MP"
        " --given aunt.tsv --typed sister --theta 0.01"
    ).assert_refused("SE33", "many minutes", "simulate")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", ["give the hypotheses"]),
        ("--relationship full-siblings --given two.tsv", ["one profile", "gm, uncle"]),
        ("--relationship full-siblings --typed A", ["--typed", "pedigree"]),
        ("--relationship full-siblings --markers FGA", ["no frequencies for FGA"]),
        ("--relationship full-siblings --markers vWA,VWA", ["twice"]),
        ("--relationship full-siblings --given other.tsv", ["FGA", "--skip-unknown-markers"]),
        ("--relationship full-siblings --map linked.tsv", ["TH01, vWA", "linked"]),
        ("--relationship full-siblings --freqs x.tsv", ["X markers", "DXS1"]),
        ("--relationship full-siblings --dropout 0.1 --dropout-in 3", ["no profile 3"]),
        ("--hp family.ped", ["--typed"]),
        ("--hp family.ped --typed gm,gf,uncle", ["--hd"]),
        ("--hp family.ped --hd unrelated --typed gf --given two.tsv", ["vWA", "under Hp"]),
        ("--hp apart.ped --hd family.ped --typed gf --given two.tsv", ["vWA", "under Hd"]),
        ("--pedigree family.ped --missing child --given two.tsv", ["vWA", "impossible"]),
        ("--pedigree family.ped --missing child --given stain.tsv", ["stain", "family.ped"]),
        ("--pedigree family.ped --missing child --candidates unkle", ["did you mean uncle"]),
        ("--pedigree family.ped --missing child --candidates uncle+", ["--candidates"]),
        ("--pedigree apart.ped --missing uncle --freqs x.tsv", ["DXS1", "sex of uncle"]),
        (
            "--pedigree family.ped --missing child --typed gm,gf --markers SE33,TH01"
            " --freqs examples/synthetic-freqs.tsv",
            ["at SE33;", "simulate"],
        ),
    ],
)
def test_bad_input(forensic, write, line, words):
    write("two.tsv", "id\tTH01\tvWA\ngm\t6/6\t14/14\nuncle\t6/10\t15/16\n")
    write("other.tsv", "id\tTH01\tFGA\nA\t6/6\t20/21\n")
    write("linked.tsv", "marker\tchrom\tcm\nTH01\t1\t10\nvWA\t1\t20\n")
    write("apart.ped", "id father mother sex\ngm 0 0 F\nuncle 0 0 0\n")
    forensic(f"{PLAIN} {line}").assert_refused(*words)
