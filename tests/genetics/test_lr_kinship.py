"""`forensic lr kinship` as users meet it. Expected values are the textbook formulas."""

import math

import pytest

P = {"6": 0.1, "7": 0.4, "8": 0.3, "9.3": 0.2}
TRIO = "id\tTH01\tFGA\nm\t7/8\t7/7\nc\t6/7\t7/8\nman\t6/9.3\t8/8\n"


@pytest.fixture
def kinship(forensic, write):
    rows = (f"{marker}\t{a}\t{p}\n" for marker in ("TH01", "FGA", "DXS1") for a, p in P.items())
    write("freqs.tsv", "marker\tallele\tfreq\n" + "".join(rows))
    write("trio.ped", "id father mother sex\nman 0 0 M\nm 0 0 F\nc man m F\n")
    return lambda line, stdin="": forensic(f"lr kinship --freqs freqs.tsv {line}", stdin)


def test_a_trio_by_option_and_by_pedigrees(kinship, write):
    write("hd.ped", "id father mother sex\nother 0 0 M\nm 0 0 F\nc other m F\n")
    for form in (
        "--trio m,c,man",
        "--hp trio.ped --hd hd.ped",
        "--pedigree hd.ped --missing other",
    ):
        done = kinship(f"{form} --mutation none", TRIO)
        assert done.numbers("lr") == pytest.approx([1 / (2 * P["6"]), 1 / P["8"]], rel=1e-12)
        assert (done.column("item"), done.err) == (["TH01", "FGA"], "")


@pytest.mark.parametrize(
    ("name", "sharing"),
    [
        ("same-person", (0, 0, 1)),
        ("parent-child", (0, 1, 0)),
        ("full-siblings", (1 / 4, 1 / 2, 1 / 4)),
        ("half-siblings", (1 / 2, 1 / 2, 0)),
        ("grandparent", (1 / 2, 1 / 2, 0)),
        ("avuncular", (1 / 2, 1 / 2, 0)),
        ("first-cousins", (3 / 4, 1 / 4, 0)),
        ("second-cousins", (15 / 16, 1 / 16, 0)),
        ("unrelated", (1, 0, 0)),
    ],
)
def test_named_relationships(kinship, name, sharing):
    done = kinship(
        f"--relationship {name} --mutation none --profile A:TH01=6/6 --profile B:TH01=6/6"
    )
    expected = sum(share / P["6"] ** shared for shared, share in enumerate(sharing))
    assert done.numbers("lr") == [pytest.approx(expected, rel=1e-12)]


def test_a_mutation_is_weighed_and_flagged(kinship):
    profiles = "id\tTH01\nm\t9.3/9.3\nc\t7/9.3\nman\t6/6\n"
    done = kinship("--trio m,c,man --rate-female 0 --rate2 0 --rate-male 0.002", profiles)
    arrives = P["6"] * 0.002 / 1.1 + P["7"] * 0.998 + P["8"] * 0.002 / 1.1
    assert done.numbers("lr") == [pytest.approx(0.002 / 1.1 / arrives, rel=1e-12)]
    assert done.column("mismatch") == ["1"]


def test_an_untyped_marker_has_lr_exactly_1(kinship):
    bodies = "".join(f"b{i}\t\t{a}/{b}\n" for i, (a, b) in enumerate((a, b) for a in P for b in P))
    done = kinship("--pedigree trio.ped --missing c", "id\tTH01\tFGA\nm\t7/8\t7/7\n" + bodies)
    assert {row["log10_lr"] for row in done.rows if row["item"] == "TH01"} == {"0"}


def test_a_new_allele_touches_only_its_own_candidate(kinship):
    family = "id\tTH01\nm\t7/8\nb1\t6/7\n"
    alone = kinship("--pedigree trio.ped --missing c", family)
    together = kinship("--pedigree trio.ped --missing c", family + "b2\t7/11\n")
    assert together.rows[0] == alone.rows[0]
    assert all(word in together.err for word in ("TH01", "11", "0.005"))


def test_a_direct_reference_with_dropout_in_the_candidates(kinship):
    done = kinship(
        "--pedigree trio.ped --missing c --mutation none --dropout 0.1 --dropout-in c",
        "id\tTH01\nc\t6/7\nbody\t6/6\n",
    )
    at_random = P["6"] ** 2 * 0.99 + 2 * P["6"] * (1 - P["6"]) * 0.09
    assert done.numbers("lr") == [pytest.approx(0.09 / at_random, rel=1e-12)]


def test_text_alleles_match_in_any_letter_case(kinship, write):
    write("freqs.tsv", "marker,allele,freq\nrs1,A,0.2\nrs1,G,0.8\n")
    done = kinship("--relationship same-person", "id,rs1\nA,a/g\nB,A/G\n")
    assert (done.numbers("lr"), done.err) == ([3.125], "")


def test_hundreds_of_relatives_do_not_underflow(kinship, write):
    children = range(400)
    write("big.ped", "f 0 0 M\nm 0 0 F\nMP f m M\n" + "".join(f"c{i} f m M\n" for i in children))
    genotypes = ["6/8", "6/9.3", "7/8", "7/9.3"]
    profiles = "id\tTH01\n" + "".join(f"c{i}\t{genotypes[i % 4]}\n" for i in children)
    done = kinship("--pedigree big.ped --missing MP --mutation none", profiles + "body\t6/8\n")
    assert done.numbers("lr") == [pytest.approx(0.25 / (2 * P["6"] * P["8"]), rel=1e-11)]


def test_x_markers_take_sex_from_the_profile(kinship):
    profiles = "id\tsex\tDXS1\nm\tF\t7/8\nc\t{}\t{}\nman\tM\t6\n"
    assert kinship("--trio m,c,man --mutation none", profiles.format("F", "6/7")).numbers("lr") == [
        10
    ]
    assert kinship("--trio m,c,man --mutation none", profiles.format("M", "7")).numbers("lr") == [1]
    kinship("--trio m,c,man", profiles.format("U", "7")).assert_refused("DXS1", "sex of c")
    kinship("--trio m,c,man", profiles.format("M", "6/7")).assert_refused("DXS1", "c is male")
    kinship("--relationship parent-child --pair m c", profiles.format("F", "7")).assert_refused("X")


def test_a_contradicted_sex_warns_and_changes_nothing(kinship):
    with_sex = "id\tsex\tTH01\nm\tM\t7/8\nc\tF\t6/7\nman\tM\t6/9.3\n"
    done = kinship("--trio m,c,man --mutation none", with_sex)
    assert done.numbers("lr") == [5]
    assert "profile of m contradicts" in done.err


def test_linked_rows_bring_the_weight_without_them(kinship, write):
    write("map.tsv", "marker\tchrom\tcm\nFGA\tchr4\t30\nTH01\t4\t10\n")
    done = kinship(
        "--relationship grandparent --map map.tsv --mutation none",
        "id,TH01,FGA\nA,6/6,6/6\nB,6/6,6/6\n",
    )
    r = (1 - math.exp(-20 / 50)) / 2
    assert math.prod(done.numbers("lr")) == pytest.approx((1 - r) * 101 / 2 + r * 10, rel=1e-12)
    assert done.numbers("log10_lr_without") == pytest.approx([math.log10(5.5)] * 2)


def test_a_marker_model_row_beats_the_options(kinship, write):
    write("models.tsv", "Marker\tMutation\tRate\nTHO1\tEqual\t0.03\n")
    done = kinship("--trio m,c,man --rate-male 0.5 --marker-model models.tsv", TRIO)
    assert done.rows[0] == kinship("--trio m,c,man --mutation equal --rate 0.03", TRIO).rows[0]
    assert done.rows[1] == kinship("--trio m,c,man --rate-male 0.5", TRIO).rows[1]


SHEET = "case\trole\tsample\nA\tmother\tm\nA\tchild\tc\nA\tman\tman\nB\tChild\tc\nB\tman\tman\n"
DAY = "--cases sheet.tsv --trio mother,child,man --mutation none --markers TH01"


def test_a_sheet_treats_an_absent_role_as_untyped(kinship, write):
    write("sheet.tsv", SHEET)
    done = kinship(DAY, TRIO)
    assert (done.column("case"), done.numbers("lr")) == (["A", "B"], [5, 2.5])


def test_a_sheet_pools_two_samples_of_one_role(kinship, write):
    write("sheet.tsv", SHEET + "B\tmother\tkit1\nB\tmother\tkit2\n")
    assert kinship(DAY, TRIO + "kit1\t\t7/7\nkit2\t7/8\t\n").numbers("lr") == [5, 5]


@pytest.mark.parametrize(
    ("row", "profiles", "cause"),
    [
        ("B\tmother\tlost\n", "", "lost"),
        ("B\tmohter\tm\n", "", "did you mean mother"),
        ("B\tmother\tc\n", "", "both child and mother"),
        ("B\tmother\tx\n", "x\t8/8\t7/7\n", "impossible under both"),
        ("B\tmother\tx\n", "x\t7/8\t7/7\nx\t7/7\t7/7\n", "TH01"),
        ("B\tman\tm\n", "", "conflicting"),
    ],
)
def test_a_case_in_error_stops_the_run_or_is_left_out(kinship, write, row, profiles, cause):
    write("sheet.tsv", SHEET + row)
    kinship(DAY, TRIO + profiles).assert_refused(cause)
    done = kinship(f"{DAY} --keep-going", TRIO + profiles)
    assert (done.status, done.column("case"), done.numbers("lr")) == (1, ["A"], [5])
    assert "case B" in done.err
    assert cause in done.err


def test_a_sheet_of_missing_persons(kinship, write):
    write("sheet.tsv", "case,role,sample\nA,m,m\nA,c,c\nA,body,man\nB,c,c\nB,body,man\nB,body,m\n")
    line = "--cases sheet.tsv --pedigree trio.ped --missing man --mutation none --markers TH01"
    done = kinship(line, TRIO)
    assert done.column("case") == ["A", "B:man", "B:m"]
    assert done.numbers("lr") == pytest.approx([5, 2.5, 1 / (4 * P["7"])])


def test_a_misspelt_reference_does_not_become_a_candidate(kinship, write):
    write("family.ped", "man 0 0 M\nmother 0 0 F\nc man mother F\n")
    rows = "A,mother,m\nA,c,c\nA,body,man\nB,mohter,m\nB,c,c\nB,body,man\n"
    write("sheet.tsv", "case,role,sample\n" + rows)
    done = kinship("--cases sheet.tsv --pedigree family.ped --missing man", TRIO)
    done.assert_refused("line 5", "did you mean mother")


def test_a_header_alone_is_passed_on_only_when_asked(kinship):
    kinship("--trio m,c,man", "id\tTH01\n").assert_refused("no rows")
    assert kinship("--trio m,c,man --allow-empty", "id\tTH01\n").out.startswith("case\titem\tlr\t")


def test_names_stay_text_in_a_plot(kinship, folder):
    assert kinship("--trio m,c,man --case '$x^2$' --plot out.svg", TRIO).status == 0
    assert "$x^2$: total" in (folder / "out.svg").read_text()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", ["--hp", "--trio"]),
        ("--trio m,c,man --relationship unrelated", ["one form"]),
        ("--trio m,c", ["three"]),
        ("--trio m,c,m", ["twice"]),
        ("--trio m,c,mann", ["mann", "did you mean man"]),
        ("--hp trio.ped", ["--hd"]),
        ("--hd trio.ped", ["needs --hp"]),
        ("--relationship ful-siblings", ["did you mean full-siblings", "avuncular"]),
        ("--relationship unrelated", ["--pair"]),
        ("--pedigree trio.ped", ["--missing"]),
        ("--pedigree trio.ped --missing x", ["--missing x", "trio.ped"]),
        ("--pedigree trio.ped --missing c --poi m", ["--poi m", "trio.ped"]),
        ("--pedigree trio.ped --missing c", ["no candidate"]),
        ("--trio m,c,man --markers TH10", ["TH10", "did you mean TH01"]),
        ("--trio m,c,man --theta 1", ["--theta"]),
        ("--trio m,c,man --rate nan", ["--rate"]),
        ("--trio m,c,man --mutation proportional --rate 0.9", ["TH01", "--rate"]),
        ("--trio m,c,man --dropout-in c", ["--dropout"]),
        ("--trio m,c,man --dropout 0.1 --dropout-in x", ["--dropout-in", "x"]),
        ("- --trio m,c,man --profile m:D1=1/2", ["D1", "--skip-unknown-markers"]),
    ],
)
def test_bad_usage(kinship, line, words):
    kinship(line, TRIO).assert_refused(*words)


def test_theta_past_its_limit_is_refused_by_marker(kinship, write):
    line = "".join(f"p{i + 1} p{i} w{i} M\nw{i} 0 0 F\n" for i in range(10))
    write("long.ped", "p0 0 0 M\n" + line)
    done = kinship("--hp long.ped --theta 0.01", "id,TH01\np0,6/7\np10,6/8\n")
    done.assert_refused("TH01", "--theta", "limit of 8")


def test_two_cousin_marriages_fit_in_memory_at_a_marker_of_46_alleles(forensic, write):
    siblings = "".join(f"s{i} gf gm U\n" for i in range(4))
    cousins = "c0 s0 w0 M\nc1 h1 s1 F\nc2 s2 w2 M\nc3 h3 s3 F\nx c0 c1 U\nMP c2 c3 U\ny c2 c3 U\n"
    write("loops.ped", siblings + cousins)
    line = (
        "lr kinship --pedigree loops.ped --add-founders --missing MP "
        "--freqs examples/synthetic-freqs.tsv --profile x:SE33=18/19 --profile y:SE33=18/20 "
        "--profile body:SE33=18/19"
    )
    # A stepwise model with all rates 0 sums over every allele, and `none` over a few merged ones.
    full, merged = (
        forensic(f"{line} {model}") for model in ("--rate 0 --rate2 0", "--mutation none")
    )
    assert full.numbers("lr") == pytest.approx(merged.numbers("lr"), rel=1e-12)
