import numpy as np
import pytest

from forensic_cli.genetics import simulation

pytestmark = pytest.mark.usefixtures("lab")
PEDIGREE = "--pedigree family.ped --missing child"
MODEL = "--theta 0.02 --dropout 0.2 --silent 0.05 --rate 0.05"
TRAITS = "--traits examples/traits/person.yaml"
# A table; genes dropped through the pedigree; and one person at a time.
WAYS = [
    f"--freqs f.tsv {PEDIGREE} --given gm.tsv",
    f"--freqs f.tsv {PEDIGREE} --typed gm,gf,uncle,mother,father",
    f"--freqs f.tsv {PEDIGREE} --typed gf,uncle,mother,father --given gm.tsv",
]


def test_the_rows_and_their_totals(forensic):
    line = f"simulate {WAYS[0]} -n 2 {TRAITS}"
    done, total = forensic(line), forensic(f"{line} --total")
    assert list(done.rows[0]) == ["case", "item", "lr", "log10_lr", "truth"]
    assert done.column("item")[:3] == ["TH01", "vWA", "sex"]
    assert total.column("case") == ["hp-1", "hp-2", "hd-1", "hd-2"]
    assert total.column("truth") == ["hp", "hp", "hd", "hd"]
    assert set(total.column("item")) == {"total"}
    weights = np.reshape(done.numbers("log10_lr"), (4, -1))
    assert total.numbers("log10_lr") == pytest.approx(weights.sum(axis=1))
    alone = forensic(f"simulate -n 2 {TRAITS}").rows
    assert alone == [row for row in done.rows if row["item"] not in ("TH01", "vWA")]


@pytest.mark.parametrize("form", ["", "--total", "--profiles"])
@pytest.mark.parametrize("way", WAYS)
def test_shards_and_chunks_make_the_same_bytes(forensic, monkeypatch, way, form):
    line = f"simulate {way} {form} -n 1100"
    whole = forensic(line).out
    monkeypatch.setattr(simulation, "_MOST_CASES_AT_A_TIME", 300)
    parts = [forensic(f"{line} --shard {i}/3").out.partition("\n") for i in (1, 2, 3)]
    assert "".join([*parts[0][:2], *(part[2] for part in parts)]) == whole


@pytest.mark.parametrize("way", WAYS)
def test_fewer_cases_and_markers_are_a_subset(forensic, way):
    rows = forensic(f"simulate {way} -n 300").rows
    some = forensic(f"simulate {way} -n 7 --truth hd --markers vWA").rows
    assert some == [row for row in rows if row["item"] == "vWA"][300:307]
    assert some != forensic(f"simulate {way} -n 7 --truth hd --markers vWA --seed 2").rows


def test_a_snp_has_the_same_digits_among_others(forensic, write):
    rows = (f"rs{i}\tA\t{(i + 7) / 97}\nrs{i}\tG\t{(90 - i) / 97}\n" for i in range(80))
    write("snps.tsv", "marker\tallele\tfreq\n" + "".join(rows))
    line = f"simulate --freqs snps.tsv {PEDIGREE} --typed uncle,gm {MODEL} -n 30"
    some = forensic(f"{line} --markers rs3,rs41,rs79").rows
    assert some == [row for row in forensic(line).rows if row["item"] in ("rs3", "rs41", "rs79")]


def test_a_shard_may_be_empty_or_far_along(forensic):
    for form in ("", "--profiles"):
        done = forensic(f"simulate {WAYS[2]} {form} -n 1 --shard 1/5")
        assert (done.rows, done.out.count("\n")) == ([], 1)
    last = forensic(f"simulate {WAYS[0]} --total -n {10**12} --shard {10**12}/{10**12}")
    assert last.column("case") == [f"hd-{10**12 - 1}", f"hd-{10**12}"]


@pytest.mark.parametrize(
    ("typed", "model"),
    [("uncle", MODEL), ("gf,uncle,mother,father", "--theta 0.02 --dropout 0.3 --dropout-in child")],
)
@pytest.mark.parametrize("given", ["--typed gm,", "--given gm.tsv --typed "])
def test_kinship_gives_the_simulated_profiles_the_simulated_lrs(
    forensic, write, given, typed, model
):
    study = f"--freqs x.tsv {PEDIGREE} {model} --markers TH01,DXS1"
    line = f"simulate {study} {given}{typed} -n 12"
    profiles, lrs = forensic(f"{line} --profiles"), forensic(line)
    assert profiles.rows[-1]["id"] == "hd-12:child"
    assert profiles.rows[-1]["sex"] == "M"
    sheet = [(*sample.split(":"), sample) for sample in profiles.column("id")]
    sheet = [(case, role.replace("child", "poi"), sample) for case, role, sample in sheet]
    if "--given" in given:
        sheet += [(case, "gm", "gm") for case in dict.fromkeys(lrs.column("case"))]
    write("sheet.tsv", "\n".join(map("\t".join, [("case", "role", "sample"), *sheet])))
    write("profiles.tsv", profiles.out)
    weighed = forensic(f"lr kinship profiles.tsv gm.tsv {study} --cases sheet.tsv")
    assert weighed.numbers("lr") == pytest.approx(lrs.numbers("lr"), rel=1e-11)


def test_the_ids_of_profiles(forensic):
    line = "simulate --freqs f.tsv --profiles -n 1 --relationship full-siblings"
    assert forensic(line).column("id") == ["hp-1:1", "hp-1:2", "hd-1:1", "hd-1:2"]
    assert forensic(f"{line} --given stain.tsv").column("id") == ["hp-1", "hd-1"]


def test_a_given_call_stays_in_the_profile_of_someone_to_be_typed(forensic, write):
    write("part.tsv", "id\tTH01\tvWA\ngm\t10/9.3\t\n")
    line = f"simulate --freqs f.tsv {PEDIGREE} --given part.tsv --typed gm --markers TH01,vWA"
    rows = forensic(f"{line} --profiles -n 20").rows[::2]
    assert {row["TH01"] for row in rows} == {"9.3/10"}
    assert len({row["vWA"] for row in rows}) > 3


def test_unrelated_people(forensic):
    done = forensic("simulate --freqs x.tsv --profiles -n 4000")
    assert list(done.rows[0]) == ["id", "sex", "TH01", "vWA", "DXS1"]
    assert done.column("id")[-1] == "person-4000"
    assert done.column("TH01").count("9.3/10") == pytest.approx(4000 * 0.28, abs=140)
    assert done.column("sex").count("M") == pytest.approx(2000, abs=160)
    assert {row["DXS1"] for row in done.rows if row["sex"] == "M"} == {"10/10", "11/11", "12/12"}
    assert done.column("DXS1").count("10/11") == pytest.approx(2000 * 0.3, abs=115)
    plain = forensic("simulate --freqs f.tsv --profiles -n 4000")
    assert "sex" not in plain.rows[0]
    assert plain.column("vWA") == done.column("vWA")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("-n 5", ["give the hypotheses"]),
        ("--profiles", ["-n"]),
        ("--profiles -n 0", ["-n"]),
        ("--profiles -n 5 --shard 0/4", ["--shard 0/4"]),
        ("--profiles -n 5 --shard 2", ["--shard 2"]),
        ("--profiles -n 5 --total", ["--profiles", "--total"]),
        ("--profiles -n 5 --given gm.tsv", ["give the hypotheses"]),
        (f"{TRAITS} -n 5 --markers vWA", ["--markers", "give the hypotheses"]),
        ("--traits clash.yaml -n 5 --relationship grandparent", ["VWA", "marker"]),
    ],
)
def test_bad_input(forensic, write, line, words):
    write("clash.yaml", "traits:\n  VWA: {value: F, error: 0.1, population: {F: 1, M: 1}}\n")
    forensic(f"simulate --freqs f.tsv {line}").assert_refused(*words)
