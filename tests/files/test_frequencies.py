import pytest

from tests.files.writers import strider_csv, strider_xml

LONG = "marker,allele,freq\n"
POPULATIONS = {
    "North": {"M": {"6": 0.5, "7": 0.5}, "N": {"8": 1.0}},
    "South": {"M": {"6": 0.25, "7": 0.75}},
}


@pytest.mark.parametrize(
    "text",
    [
        LONG + "M,6.0,0.25\nAMEL,X,0.5\nm,9.30,0.75\nM,10,NA\nDYS19,14,x\nN,8,-\n",
        "Locus;Allele;Frequency;Remarks\nM;6;25%;\nM;9,3;75 %;rounded\n",
        "marker,allele,count,freq\nM,6,9,0.25\nM,9.3,9,0.75\n",
        ",M,Remarks\n6,10,x\n9.3,30,\nTotal,40,\nN,20,\n",
        "Title\nAllele\tM\tN\n6\t0,25\t\n9,3\t0,75\t0\n",
        "Our database\n\nM\n6\t0,25\n7\t\n9,3\t0,75\n",
    ],
)
def test_layouts(forensic, text):
    done = forensic("freqs", text)
    assert (done.out, done.err) == ("marker\tallele\tfreq\nM\t6\t0.25\nM\t9.3\t0.75\n", "")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (LONG + "M,6,0.5\nM,7,0.44\n", ["M (0.94)", "sum"]),
        (LONG + "M,6,50.5\nM,7,49.5\nN,6,0.5\nN,7,0.5\n", ["sum"]),
        (LONG + "M,6,0.5\nM,6.0,0.5\n", ["line 3", "M", "twice"]),
        (LONG + "M,6,-0.5\nM,7,1.5\n", ["line 2", "negative"]),
        (LONG + "M,6,inf\n", ["too large"]),
        (LONG + "M,6,rare\n", ["M allele 6", "rare"]),
        (LONG + "M,,0.5\nM,7,0.5\n", ["line 2", "no allele"]),
        (LONG + "M,09.Mar,1\n", ["date"]),
        (LONG + "rs1,0,0.3\nrs1,1,0.7\n", ["rs1", "allele called 0"]),
        (LONG + "rs1,-,0.3\nrs1,AT,0.7\n", ["rs1", "allele called -"]),
        (LONG + "AMEL,X,1\n", ["no allele frequencies"]),
        ("Allele,vWA,VWA\n6,1,1\n", ["vWA", "twice"]),
        ("id,M\na,6/7\n", ["not a table of frequencies"]),
        ("M\n6\t0.5\t0.4\n", ["line 2"]),
    ],
)
def test_refusals(forensic, text, words):
    forensic("freqs", text).assert_refused(*words)


@pytest.mark.parametrize(("second", "warns"), [(0.499, False), (0.498, True), (0.45, True)])
def test_a_sum_near_one_is_rescaled(forensic, second, warns):
    done = forensic("freqs", LONG + f"M,6,0.5\nM,7,{second}\n")
    assert done.numbers("freq")[0] == pytest.approx(0.5 / (0.5 + second))
    assert ("M (" in done.err) == warns


@pytest.mark.parametrize(
    "text",
    [
        strider_csv(POPULATIONS),
        strider_xml(POPULATIONS),
        "pop," + LONG + "North,N,8,1\nSouth,M,6,0.25\nSOUTH,M,7,0.75\n",
    ],
    ids=["csv", "xml", "long"],
)
def test_a_population_must_be_chosen(forensic, text):
    forensic("freqs", text).assert_refused("--population", "North")
    forensic("freqs --population East", text).assert_refused("East", "North")
    assert forensic("freqs --population south", text).numbers("freq") == [0.25, 0.75]


def test_a_population_is_not_assumed_of_a_file_that_names_none(forensic):
    forensic("freqs --population North", LONG + "M,6,1\n").assert_refused("does not name")


def test_estimates(forensic):
    text = "id,sex,pop,M,DXS1\na,M,n,10/9,12\nb,F,N,9/-,13\nc,F,s,7/7,\n"
    done = forensic("freqs --estimate --population n", text)
    assert [tuple(row.values())[:2] for row in done.rows] == [
        *[("M", "9"), ("M", "10")],
        *[("DXS1", "12"), ("DXS1", "13")],
    ]
    assert done.numbers("count") == [2, 1, 1, 2]
    assert done.numbers("freq") == pytest.approx([2 / 3, 1 / 3, 1 / 3, 2 / 3])
    assert forensic("freqs", done.out).numbers("freq") == pytest.approx(done.numbers("freq"))
    pooled = forensic("freqs --estimate", text)
    assert pooled.numbers("freq")[:3] == [0.4, 0.4, 0.2]
    assert "pooled" in pooled.err
