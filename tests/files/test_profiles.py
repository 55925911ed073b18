import datetime

import pytest

from forensic_cli.errors import DataWarning, InputError
from forensic_cli.io.profiles import read_profiles, stream_profiles
from tests.files.writers import PROFILE_LAYOUTS, workbook

LONG = "Sample Name,Marker,Allele 1,Allele 2,Allele 3\n"
DATE = datetime.date(2024, 12, 15)
MIXTURE = "id,A,B,C\nM,6/7/8,6/7/8,6/7/8\nS,6/7,6/7,6/7\n"


def calls(profiles):
    markers = range(len(profiles.markers))
    return [[name, *(profiles.call(r, m) for m in markers)] for r, name in enumerate(profiles.ids)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("id\tM\na\t10/9,3\nb\t12.0/9.3000001\nc\t7\n", ["9.3/10", "9.3/12", "7/7"]),
        ("id,M\na,15/-\nb,/15\nc,15/\nd,0/0\ne,?/15\n", ["15/-", "15/-", "15/15", "", "15/-"]),
        ("id,M\na,T/C\nb,N/A\nc,15_1/9\n", ["C/T", "", "9/15_1"]),
        ("id;M\na;6-9,3\nb;15--\nc;-\nd;15-0\n", ["6/9.3", "15/-", "", "15/-"]),
        ("id\tM\na\t15,17\nb\t-\nc\t15,-\nd\t2,2\n", ["15/17", "", "15/-", "2/2"]),
        ("id,M,M\na,,15\nb,15,NA\nc,15,\nd,n/a,n/a\n", ["15/-", "15/-", "15/15", ""]),
        ("id,M 1,M 2\na,1.50E+01,９.３\n", ["9.3/15"]),
        ("id,M Allele 1,M Allele 2\na,A-C-G,A-C-T\n", ["A-C-G/A-C-T"]),
        ('"",id,M,Remarks\n1,a,6/7,see 3/4\n', ["6/7"]),
        ("Marker,S 1,S 2\nM,6-7,8-9\n", ["6/7", "8/9"]),
        (LONG + "a,M,8,NA,NA\nb,M,8,0,\nc,M,,8,\nd,M,8,,0\n", ["8/8", "8/-", "8/-", "8/8"]),
    ],
)
def test_calls(forensic, text, expected):
    done = forensic("profiles", text)
    assert (done.column("M"), list(done.rows[0]), done.err) == (expected, ["id", "M"], "")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("id\tM\na\t9,3\n", ["line 2", "9,3", "ambiguous"]),
        ("id,M\na,6/7\nb,15-17\n", ["line 3", "15-17", "two alleles"]),
        ("id\tM\na\t6/7\nb\t15,17\n", ["15,17", "two alleles"]),
        ("id,M\na,15 17\n", ["two alleles"]),
        ("id,M\na,15/(17)\n", ["(17) is not an allele"]),
        ("id,M,M\na,-9,-9\n", ["-9 is not an allele"]),
        ("id,M,M\na,#DIV/0!,7\n", ["#DIV/0! is not an allele"]),
        ("id,M.1,M.2,N\na,6,7,8\n", ["only one column for N"]),
        ("id,TH01,X,THO1\na,6/7,6/7,6/7\n", ["TH01", "twice"]),
        ("Marker,a\nM,6/7\nm,6/7\n", ["M", "twice"]),
        ("id,M,\na,6/7,8/9\n", ["column 3", "no name"]),
        ("id,M\n,6/7\n", ["line 2", "no id"]),
        ("id,sex,M\na,W,6/7\n", ["line 2", "W is not a sex"]),
        ("id,sex,M\na,M,6/7\na,F,6/7\n", ["a has the sex M"]),
        ("a,6/7,8/9\nb,6/7,8/9\n", ["header"]),
        ("id,M,N\na,6/7,8/9\nid,N,M\nb,6/7,8/9\n", ["line 3", "second header"]),
        (LONG + "a,M,6,7,\n" + LONG, ["line 3", "second header"]),
        ("Marker,Allele 1,Allele 2\nM,6,7\n", ["Sample Name"]),
        (LONG + "a,M,6,7,\na,M,6,8,\n", ["a has two genotypes at M", "line 2", "line 3"]),
        ("id,M\na,6/7\na,8/-\n", ["6/7", "8/-"]),
        ("<frequencies></frequencies>", ["CODISImportFile"]),
    ],
)
def test_refusals(forensic, text, words):
    forensic("profiles", text).assert_refused(*words)


@pytest.mark.parametrize(
    "cell", ["Dec-15", "09.Mar", "9. Mrz", "10/11/2024", "15.12.2024", "45641", DATE]
)
@pytest.mark.parametrize("header", [["id", "M", "N"], ["id", "M", "M"]])
def test_a_date_is_named(forensic, header, cell):
    forensic("profiles", workbook([header, ["a", cell, 7]])).assert_refused("a at M", "date")


def test_a_homozygous_marker_keeps_its_empty_column(forensic):
    done = forensic("profiles", workbook([["id", "M", None, "N", None], ["a", 6, None, 7, 8]]))
    assert done.rows == [{"id": "a", "M": "6/6", "N": "7/8"}]


def test_unusable_calls_are_untyped_unless_another_row_has_one(forensic):
    done = forensic("profiles", "id,A,B,C\ns,6/OL,<8,6/7/8\ns,6/9,,\n")
    assert done.rows == [{"id": "s", "A": "6/9", "B": "", "C": ""}]
    assert "s is typed from another row at A" in done.err
    assert "untyped at B" in done.err
    assert "untyped at C" in done.err


def test_a_mixture_is_left_out(write):
    with pytest.warns(DataWarning, match="M is left out as a mixture"):
        profiles = read_profiles([write("p", MIXTURE)])
    assert calls(profiles) == [["S", "6/7", "6/7", "6/7"]]
    with pytest.raises(InputError, match="mixture"):
        profiles.row("M")


def test_controls_go_by_name_unless_they_are_named(write):
    path = write("p", LONG + "".join(f"{s},M,6,7,\n" for s in ["Pos_CTRL1", "ntc", "Bladder"]))
    with pytest.warns(DataWarning, match="ladders: Pos_CTRL1$"):
        profiles = read_profiles([path], named={"ntc"})
    assert (profiles.ids, list(profiles.rejected)) == (["ntc", "Bladder"], ["Pos_CTRL1"])


def test_sample_type_decides_silently(forensic):
    rows = "Control 1,Sample,M,6,7\nb,Positive Control,N,OL,\nc,,M,8,\n"
    done = forensic("profiles", "Sample Name,Sample Type,Marker,Allele 1,Allele 2\n" + rows)
    assert (done.out, done.err) == ("id\tM\nControl 1\t6/7\nc\t8/8\n", "")


def test_sex_and_y_markers(forensic):
    text = "id,sex,AMEL,DYS391,M,M\na,,X/Y,Oct-11,6,7\nb,,X,,6,7\nc,female,XY,,6,7\nd,,,,6,7\n"
    done = forensic("profiles", text)
    assert (done.column("sex"), list(done.rows[0])) == (list("MFFU"), ["id", "sex", "M"])
    assert "contradicts it for c" in done.err
    assert "DYS391" in done.err


def test_kits_merge_by_marker_name(write):
    first = write("a", "id,TH01,vWA\ns,6/-,16/17\nt,7/7,\n")
    second = write("b", "Marker,u,s\nFGA,21/22,23/24\nTHO1,8/8,9.3/6\n")
    profiles = read_profiles([first, second], ["t:vwa=14/15,FGA=9,3/21", "v:sex=F,FGA=20"])
    assert profiles.markers == ["TH01", "vWA", "FGA"]
    assert calls(profiles) == [
        ["s", "6/9.3", "16/17", "23/24"],
        ["t", "7/7", "14/15", "9.3/21"],
        ["u", "8/8", "", "21/22"],
        ["v", "", "", "20/20"],
    ]
    assert profiles.sex.tolist() == [0, 0, 0, 2]


@pytest.mark.parametrize("text", ["A", "A:", "TH01=6/7", ":M=6", "A:=6", "A:M=6,M=7", "A:M=6=7"])
def test_a_bad_typed_profile_is_refused(text):
    with pytest.raises(InputError, match="--profile"):
        read_profiles([], [text])


def test_conflicts_can_be_tolerated(write):
    profiles = read_profiles([write("p", "id,M\na,6/7\nb,6/7\na,6/8\n")], tolerate_conflicts=True)
    assert profiles.ids == ["b"]
    assert "two genotypes" in profiles.rejected["a"]


@pytest.mark.parametrize("text", ["id\tM\n", LONG, "Marker,a\n"])
def test_a_header_alone_passes_only_when_allowed(forensic, text):
    forensic("profiles", text).assert_refused("no rows")
    assert forensic("profiles --allow-empty", text).out.startswith("id")


@pytest.mark.parametrize("saved", ["out.tsv", "out.json", "out.xlsx"])
def test_names_survive_every_output(forensic, saved):
    names = ["=1+1", "007", "7", "NA", "1e5", "Dec-15", "Þór"]
    text = "id\tM\n" + "".join(f"{name}\t10/11\n" for name in names)
    assert forensic(f"profiles -o {saved}", text).status == 0
    assert forensic(f"profiles {saved}").out == text


@pytest.mark.parametrize("layout", ["standard", "dashes", "two columns", "genemapper"])
def test_large_files_give_the_same_profiles(write, streamed, layout):
    people = {
        f"s{i}": {"M": (str(5 + i % 7), "12.3"), "N": ("8", str(8 + i % 3)) if i % 5 else None}
        for i in range(130)
    }
    expected = [[s, *("/".join(g or ()) for g in own.values())] for s, own in people.items()]
    path = write("p", PROFILE_LAYOUTS[layout](people))
    streamed()
    chunks = list(stream_profiles(path))
    assert (len(chunks) > 1) == (layout == "standard")
    assert [row for chunk in chunks for row in calls(chunk)] == expected
    assert calls(read_profiles([path])) == expected


def test_a_stream_does_not_merge(write):
    (chunk,) = stream_profiles(write("p", "id,M\na,6/7\na,8/9\n"))
    assert calls(chunk) == [["a", "6/7"], ["a", "8/9"]]
