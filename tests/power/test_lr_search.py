import json

import numpy as np
import pytest

from forensic_cli.genetics.ranking import Hits, Ranking

pytestmark = pytest.mark.usefixtures("lab")
SEARCH = "lr search --freqs f.tsv --target stain.tsv"
DATABASE = """id\tvWA\tTH01
far\t15/16\t10/10
half\t14/15\t6/10
blank\t\t
stain\t14/14\t6/9.3
part\t14/14\t
also\t14/17\t6/10
lost\t14/14\t6/6
"""


def search(forensic, options):
    return forensic(f"{SEARCH} {options}", DATABASE)


def test_ranks_ties_and_what_is_never_listed(forensic):
    done = search(forensic, "--relationship parent-child --mutation none")
    assert done.column("id") == ["lost", "stain", "half", "also", "part"]
    assert done.numbers("lr") == pytest.approx([12.5, 9.375, 3.125, 3.125, 2.5])
    assert done.column("rank") == list("12345")
    assert done.column("markers") == list("22221")
    assert (done.rows[0]["case"], done.rows[0]["item"]) == ("stain:parent-child:lost", "dna")
    assert done.err == ""


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ("--top 3", ["lost", "stain", "half"]),
        ("--min-lr 3.125", ["lost", "stain", "half", "also"]),
        ("--min-lr 3.125 --top 1", ["lost"]),
        ("--min-lr 0 --exclude-self", ["lost", "half", "also", "part"]),
        ("--min-lr 1e400", []),
    ],
)
def test_which_rows_are_kept(forensic, options, ids):
    done = search(forensic, f"--relationship parent-child --mutation none {options}")
    assert (done.status, done.column("id")) == (0, ids)
    assert done.out.startswith("target\t")


def test_a_mutation_is_counted(forensic):
    last = search(forensic, "--relationship parent-child").rows[-1]
    assert (last["id"], last["mismatches"]) == ("far", "2")


def test_only_same_person_allows_for_drop_out_by_default(forensic, folder):
    both = search(forensic, "--relationship same-person,full-siblings --audit log").rows
    direct = search(forensic, "--relationship same-person --dropout 0.01").rows
    assert both == direct + search(forensic, "--relationship full-siblings --dropout 0").rows
    assert "lost" in [row["id"] for row in direct]
    assert "lost" not in search(forensic, "--relationship same-person --dropout 0").column("id")
    models = json.loads((folder / "log").read_text())["model"]["genetic"]
    assert [model["dropout"] for model in models] == [0.01, 0]


def test_lists_keep_the_order_of_targets_then_relationships(forensic, write):
    write("db.tsv", DATABASE)
    line = "lr search db.tsv db.tsv --freqs f.tsv --target db.tsv --top 2 --exclude-self"
    rows = forensic(f"{line} --relationship half-siblings,full-siblings").rows
    assert [(row["target"], row["relationship"]) for row in rows[:6:2]] == [
        ("far", "half-siblings"),
        ("far", "full-siblings"),
        ("half", "half-siblings"),
    ]
    assert all(row["id"] != row["target"] != "blank" for row in rows)


def test_a_streamed_database_gives_the_head_of_the_full_list(forensic, write):
    freqs = "--freqs examples/synthetic-freqs.tsv"
    people = forensic(f"simulate {freqs} --profiles -n 9000").out
    assert len(people) > 2**20
    stain = "examples/familial-search/stain.tsv"
    line = (
        f"lr search {write('db.tsv', people)} {freqs} --target {stain} --relationship grandparent"
    )
    full, best = forensic(f"{line} --top 0"), forensic(line)
    assert (len(full.rows), full.rows[:10]) == (9000, best.rows)
    pair = f"--pair stain {best.rows[0]['id']}"
    weighed = forensic(f"lr kinship db.tsv {stain} {freqs} --relationship grandparent {pair}")
    assert best.numbers("log10_lr")[0] == pytest.approx(sum(weighed.numbers("log10_lr")), abs=1e-12)


def test_the_best_of_a_stream_are_the_best_of_all():
    rng = np.random.default_rng(3)
    weights, lists = rng.integers(12, size=600), rng.integers(3, size=600)
    noisy = weights + rng.normal(scale=1e-15, size=600)
    ranking = Ranking(3, 25, -np.inf)
    for rows in np.split(np.arange(600), 30):
        rows = rows[noisy[rows] > ranking.floor[lists[rows]]]
        ranking.add(Hits(lists[rows], rows, noisy[rows], rows, rows))
    order = np.lexsort((-weights, lists))
    assert ranking.best().row.tolist() == [
        r for i in range(3) for r in order[lists[order] == i][:25]
    ]


def test_a_woman_is_not_a_missing_man_at_an_x_marker(forensic, write):
    write("mother.tsv", "id\tDXS1\nmother\t10/11\n")
    line = "lr search --freqs x.tsv --pedigree family.ped --missing child --given mother.tsv"
    done = forensic(f"{line} --mutation none", "id\tDXS1\nwoman\t10/11\nman\t11/11\n")
    assert (done.column("case"), done.numbers("lr")) == (
        ["child:missing:man"],
        pytest.approx([0.5 / 0.3]),
    )
    assert "child is male" in done.err


def test_warnings(forensic):
    line = f"{SEARCH} --relationship full-siblings"
    assert forensic(line, "id\tTH01\nA\t7/7\nB\t6/7\n").err.count("allele 7") == 1
    apart = forensic(f"{line} --markers vWA", "id\tTH01\nA\t6/6\n")
    assert apart.rows == []
    assert "no marker is typed both" in apart.err


def test_an_empty_database(forensic):
    line = f"{SEARCH} --relationship full-siblings"
    forensic(line, "id\tTH01\n").assert_refused("no rows")
    assert forensic(f"{line} --allow-empty", "id\tTH01\n").rows == []


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", ["--relationship"]),
        ("--relationship sibling", ["full-siblings"]),
        ("--relationship grandparent,Grandparent", ["twice"]),
        ("--relationship grandparent --given gm.tsv", ["one form"]),
        ("--relationship grandparent --min-lr -1", ["--min-lr"]),
        ("--relationship grandparent --min-lr nan", ["--min-lr"]),
        ("--relationship grandparent --top -1", ["--top"]),
        ("--relationship grandparent --dropout 0.1 --dropout-in stian", ["did you mean stain"]),
        ("--relationship grandparent typo.tsv", ["vWB", "--skip-unknown-markers"]),
    ],
)
def test_bad_input(forensic, write, line, words):
    write("typo.tsv", DATABASE.replace("vWA", "vWB"))
    search(forensic, line).assert_refused(*words)
