"""`glass fit`, `classify` and `cv`, as a user runs them."""

import json
from pathlib import Path

import numpy as np
import pytest

from forensic_cli.glass.settings import METHODS, Settings
from forensic_cli.glass.type_model import fit
from forensic_cli.io.glass import read_glass
from forensic_cli.io.glass_model import load_type_model, save_type_model
from tests.glass import synthetic

DATABASE = "examples/glass/synthetic-database.tsv"
QUESTIONED = "examples/glass/synthetic-questioned.tsv"
QUICK = "--chains 4 --iterations 20"
CLASSIFY = f"glass classify {QUESTIONED} --model m.json"
SMALL = synthetic.database(60, fragments=2)


def with_cell(text, line, column, value):
    rows = [row.split("\t") for row in text.splitlines()]
    rows[line - 1][rows[0].index(column)] = value
    return "".join("\t".join(row) + "\n" for row in rows)


def with_column(text, name, cell):
    header, *rows = text.splitlines()
    return "".join([f"{header}\t{name}\n", *(f"{row}\t{cell(row)}\n" for row in rows)])


@pytest.fixture
def model(forensic):
    assert forensic(f"glass fit {DATABASE} --save m.json {QUICK}").status == 0


def test_example_with_default_settings(forensic):
    fitted = forensic(f"glass fit {DATABASE} --save m.json")
    assert fitted.err == ""
    assert fitted.column("type") == ["building", "bulb", "car", "container", "headlamp"]
    assert fitted.numbers("measurements") == [320, 80, 240, 240, 80]
    assert min(fitted.numbers("accuracy")) > 0.85
    for options in ("", "--joint"):
        done = forensic(f"{CLASSIFY} {options}")
        best = [row for row in done.rows if row["rank"] == "1"]
        assert [row["type"] for row in best[:3]] == ["building", "car", "bulb"]
        assert [row["atypical"] for row in best] == ["no", "no", "no", "yes"]
        assert np.reshape(done.numbers("posterior"), (4, 5)).sum(axis=1) == pytest.approx(1)
        assert "no known type" in done.err
        assert done.err.endswith(": glove\n")


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_gives_the_same_numbers(folder, method):
    files = read_glass([DATABASE])
    data = files.measurements(files.scale("O", "sqrt"))
    fitted, _ = fit(data, files.of_items("type"), Settings(method, iterations=10))
    save_type_model("m.json", fitted)
    before, after = fitted.assess(data), load_type_model("m.json").assess(data)
    assert (after.log_likelihood == before.log_likelihood).all()
    assert (after.typicality == before.typicality).all()


def test_the_seed_settles_the_model(forensic):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        forensic(f"glass fit --save {name} {QUICK} --seed {seed}", SMALL)
    a, b, c = (json.loads(Path(name).read_text())["mixtures"] for name in "abc")
    assert a == b != c
    assert list(a) == ["sqrt", "none"]


@pytest.mark.usefixtures("model")
def test_an_item_does_not_depend_on_the_others(forensic):
    alone = "".join(Path(QUESTIONED).read_text().splitlines(keepends=True)[:5])
    posterior = forensic("glass classify --model m.json", alone).numbers("posterior")
    assert posterior == pytest.approx(forensic(CLASSIFY).numbers("posterior")[:5], rel=1e-11)


@pytest.mark.usefixtures("model")
def test_lr_is_posterior_odds_over_prior_odds(forensic):
    prior = "--prior building=1,bulb=2,Car=3,container=4,headlamp=10"
    jacket = {
        row["type"]: float(row["posterior"]) for row in forensic(f"{CLASSIFY} {prior}").rows[:5]
    }
    odds = (jacket["building"] + jacket["car"]) / (jacket["bulb"] + jacket["container"])
    row = forensic(f"{CLASSIFY} {prior} --hp building,car --hd bulb,container").rows[0]
    assert (row["case"], row["item"]) == ("jacket", "glass type")
    assert float(row["lr"]) == pytest.approx(odds / (4 / 6), rel=1e-11)


@pytest.mark.usefixtures("model")
def test_bad_questions_are_refused(forensic):
    others = "building=1,bulb=1,container=1,headlamp=1"
    for options, word in {
        "--hp cars": "did you mean car",
        "--hp car --hd car,bulb": "both",
        "--hp building,bulb,car,container,headlamp": "empty",
        "--hp ,": "empty",
        "--hd car": "needs --hp",
        "--prior 0.5": "weights such as",
        f"--prior {others}": "lacks a weight for car",
        f"--prior {others},car=nan": "not a number",
        f"--prior {others},car=-1": "positive",
        f"--prior {others},car=0 --hp car": "weight 0",
        "--prior building=0,bulb=0,car=0,container=0,headlamp=0": "weight 0",
        f"--prior {others},car=1,CAR=2": "twice",
    }.items():
        forensic(f"{CLASSIFY} {options}").assert_refused(word)
    renamed = Path(QUESTIONED).read_text().replace("Mg", "Ba")
    forensic("glass classify --model m.json", renamed).assert_refused("no column Mg")
    huge = with_cell(Path(QUESTIONED).read_text(), 2, "Na", "1e25")
    forensic("glass classify --model m.json --joint", huge).assert_refused("jacket", "units")


@pytest.mark.usefixtures("model")
def test_damaged_models_are_refused(forensic, write):
    saved = json.loads(Path("m.json").read_text())

    def mixture(**changes):
        return {"mixtures": saved["mixtures"] | {"none": saved["mixtures"]["none"] | changes}}

    write("m.json", json.dumps(saved | {"version": 2}))
    forensic(CLASSIFY).assert_refused("version 2")
    for damage in (
        {"power": float("nan")},
        {"types": saved["types"][1:]},
        {"varying": [True]},
        {"best_fits": []},
        {"scale": {key: saved["scale"][key] for key in ("elements", "transform")}},
        {"settings": saved["settings"] | {"chains": 2}},
        mixture(labels=saved["mixtures"]["none"]["labels"][:1]),
        mixture(clusters=2),
        mixture(labels=[[]]),
        mixture(psi=(-np.eye(7)).tolist()),
    ):
        write("m.json", json.dumps(saved | damage))
        forensic(CLASSIFY).assert_refused("damaged")


def test_an_element_unseen_in_training_makes_an_item_atypical(forensic):
    fitted = forensic(
        "glass fit --save m.json --method none", with_column(SMALL, "Pb", lambda _: 0)
    )
    assert "never varies in training is left out: Pb" in fitted.err
    assert fitted.column("rhat")[0] == fitted.column("mc_error")[0] == ""
    leaded = with_column(SMALL, "Pb", lambda row: int(row.startswith("g1\t")))
    first, second = forensic("glass classify --model m.json --hp car", leaded).rows[:2]
    assert (first["atypical"], second["atypical"]) == ("yes", "no")
    assert float(first["typicality"]) > 0.01
    forensic("glass classify --model m.json --joint", leaded).assert_refused("integrated")


def test_chains_that_disagree_warn(forensic, monkeypatch):
    monkeypatch.setattr("forensic_cli.glass.type_model.MOST_MC_ERROR", 1e-6)
    line = "glass fit --save m.json --chains 2 --iterations 10 --neighbour-weight 0"
    assert "--chains" in forensic(line, SMALL).err
    forensic(line.replace("m.json", "n.json") + " --strict", SMALL).assert_refused("--chains")
    assert not Path("n.json").exists()


def test_the_default_is_the_best_method_on_the_example(forensic):
    done = forensic(f"glass cv {DATABASE} --method {','.join(METHODS)} {QUICK}")
    assert (done.column("method"), done.err) == (list(METHODS), "")
    assert done.numbers("brier")[-1] < min(done.numbers("brier")[:-1])
    assert min(done.numbers("accuracy")) > 0.8
    assert done.numbers("accuracy")[-1] > 0.9


def test_baselines_share_the_folds(forensic, monkeypatch):
    pytest.importorskip("sklearn")
    monkeypatch.setattr("forensic_cli.glass.baselines._TREES", 20)
    done = forensic(f"glass cv {DATABASE} --method none,lda,svm,forest --folds 2 --report items")
    best = [row for row in done.rows if row["rank"] == "1"]
    assert [row["fold"] for row in best] == [row["fold"] for row in best[:120]] * 4
    right = np.reshape([row["type"] == row["true_type"] for row in best], (4, 120))
    assert right.mean(axis=1).min() > 0.75
    assert best[-1]["typicality"] == ""


def test_reports_agree(forensic):
    def run(options):
        return forensic(f"glass cv --method none --prior equal {options}", SMALL)

    summary, types = run("").rows[0], run("--report types")
    assert sum(types.numbers("brier")) == pytest.approx(float(summary["brier"]))
    confusion = np.reshape(run("--report confusion").numbers("items"), (5, 5))
    assert np.diag(confusion).tolist() == types.numbers("correct")
    assert confusion.sum(axis=1).tolist() == types.numbers("items")
    own = [row for row in run("--report items").rows if row["type"] == row["true_type"]]
    loss = -np.mean([np.log(float(row["posterior"])) for row in own])
    assert loss == pytest.approx(float(summary["log_loss"]))
    assert sorted(row["fold"] for row in own if row["type"] == "bulb") == list("12345")
    evidence = run("--hp car --hd bulb")
    assert sorted(evidence.column("truth")) == ["hd"] * 5 + ["hp"] * 15
    assert all((row["truth"] == "hp") == (float(row["lr"]) > 1) for row in evidence.rows)


def test_a_fold_is_fit_on_the_others_and_then_classify(forensic):
    folded = with_column(SMALL, "fold", lambda row: "ab"[int(row.split()[0][1:]) > 24])
    header, *lines = folded.splitlines(keepends=True)
    forensic(f"glass fit --save m.json {QUICK}", "".join([header, *lines[96:]]))
    expected = forensic("glass classify --model m.json", "".join([header, *lines[:96]]))
    done = forensic(f"glass cv --report items {QUICK}", folded)
    for column in ("prior", "posterior", "typicality"):
        assert done.numbers(column)[:120] == pytest.approx(expected.numbers(column), rel=1e-10)
    dealt = forensic("glass cv --method none --report items --folds 3", folded)
    assert set(dealt.column("fold")) == {"1", "2", "3"}


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("--method forrest", "did you mean forest"),
        ("--method none,kmeans --hp car", "one method"),
        ("--method none --joint", "integrated"),
        ("--hp car --report types", "--report"),
        ("--power nan", "--power"),
        ("--neighbour-weight 2", "--neighbour-weight"),
        ("--iterations 3", "--iterations"),
        ("--chains 200 --iterations 100000", "limit"),
        ("--folds 61", "only 60 items"),
        ("--method configurations --split Pb", "no element Pb"),
        ("--elements Na,Pb", "no column Pb"),
        ("--elements O", "no element"),
        ("--denominator Zr", "--denominator"),
        ("--transform log10", "has no log10"),
    ],
)
def test_bad_options_are_refused(forensic, options, word):
    forensic(f"glass cv {options}", SMALL).assert_refused(word)


@pytest.mark.parametrize(
    ("column", "value", "words"),
    [
        ("O", "0", ["column O", "denominator"]),
        ("Mg", "-0.1", ["column Mg", "negative"]),
        ("Mg", "", ["column Mg", "empty"]),
        ("Mg", "<0.1", ["not a number"]),
        ("Mg", "inf", ["limits"]),
        ("item", "", ["empty"]),
        ("fragment", "", ["empty"]),
        ("type", "car", ["g2", "two types", "building", "car"]),
        ("type", "", ["g2", "no type"]),
        ("fold", "2", ["g2", "two folds"]),
    ],
)
def test_bad_cells_are_refused_with_their_place(forensic, write, column, value, words):
    write("bad.tsv", with_cell(with_column(SMALL, "fold", lambda _: 1), 7, column, value))
    forensic("glass fit bad.tsv --save m.json").assert_refused("bad.tsv, line 7", *words)


def test_too_few_items_are_refused(forensic):
    forensic("glass fit --save m.json", synthetic.database(4)).assert_refused("type building")
    forensic("glass fit --save m.json", synthetic.database(12)).assert_refused("bulb (1)")
    forensic("glass cv", synthetic.database(24)).assert_refused("held out", "(1)")
    forensic("glass cv", with_column(SMALL, "fold", lambda _: 1)).assert_refused("fold 1")
    forensic(f"glass cv {QUESTIONED}").assert_refused("no column type")


def test_files_as_people_save_them(forensic, write):
    line = "glass cv --method none --report types"
    clean = forensic(line, SMALL).out
    header, *lines = SMALL.splitlines(keepends=True)
    for variant in (
        SMALL.replace("\t", ";").replace(".", ","),
        header.upper() + "".join(lines),
        with_column(with_column(SMALL, "Remarks", lambda _: "chipped"), "replicate", lambda _: 1),
        with_cell(SMALL, 2, "type", "Building"),
    ):
        assert forensic(line, variant).out == clean
    write("a.tsv", "".join([header, *lines[:102]]))
    write("b.tsv", "".join([header, *lines[102:]]))
    split = forensic(f"{line} a.tsv b.tsv")
    assert split.out == clean
    assert "g26" in split.err
    forensic(f"{line} a.tsv a.tsv").assert_refused("twice")
    forensic(line, with_column(SMALL, "colour", lambda _: "green")).assert_refused("--elements")


def test_plots_keep_names_as_text(forensic):
    odd = SMALL.replace("bulb", "_$x^2$")
    for line in (
        "fit --save m.json --method none",
        "classify --model m.json",
        "cv --method none,configurations",
        "cv --method none --report items",
    ):
        assert forensic(f"glass {line} --plot p.svg", odd).status == 0
        assert ">_$x^2$<" in Path("p.svg").read_text()
