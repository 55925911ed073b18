import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

KNOWN, QUESTIONED = "examples/toolmarks/known.tsv", "examples/toolmarks/questioned.tsv"
TRAINED = f"lr scores --train {KNOWN}"
METHODS = ["logistic", "pav", "kde", "locfdr"]


def table(hp, hd):
    return "score,truth\n" + "".join([*(f"{s},hp\n" for s in hp), *(f"{s},HD\n" for s in hd)])


def test_toolmarks_from_training_to_a_validated_lr(forensic):
    held_out = forensic(f"{TRAINED} --cv 10")
    (validation,) = forensic("threshold --validate", held_out.out).rows
    assert float(validation["cllr_min"]) < float(validation["cllr"]) < 0.35
    assert (validation["n_hp"], validation["n_hd"]) == ("120", "780")

    (summary,) = forensic(f"{TRAINED} --save model.json").rows
    weighed = forensic(f"lr scores --model model.json {QUESTIONED}")
    assert weighed.err == held_out.err == ""
    line = float(summary["intercept"]) + float(summary["slope"]) * np.array(
        weighed.numbers("score")
    )
    assert weighed.numbers("log10_lr_raw") == pytest.approx(line)
    limits = float(summary["log10_lr_min"]), float(summary["log10_lr_max"])
    assert weighed.numbers("log10_lr") == pytest.approx(np.clip(line, *limits))
    verdicts = forensic("combine --scale enfsi", weighed.out).column("verbal")
    assert [verdict[-2:] for verdict in verdicts] == ["Hp", "Hp", "Hd"]


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("score\n0.1\n", {"case": "1", "item": "score"}),
        ("case,score\n007,0.1\n", {"case": "007", "item": "score"}),
        ("Item;Score;Remarks\npin;0,1;worn\n", {"item": "pin"}),
        ("truth,score\nHp,0.1\n", {"case": "1", "item": "score", "truth": "hp"}),
    ],
)
def test_names_pass_through(forensic, given, written):
    (row,) = forensic(TRAINED, given).rows
    assert {name: row[name] for name in ("case", "item", "truth") if name in row} == written
    assert list(row)[-2:] == ["score", "log10_lr_raw"]


def test_nothing_is_extrapolated(forensic, write):
    write("k.csv", table([3, 5, 6, 7, 9], [0, 1, 2, 3, 4]))
    run = forensic("lr scores --train k.csv --bound none", "score\n9\n1e9\n0\n-4\n")
    top, above, bottom, below = run.column("log10_lr")
    assert (above, below) == (top, bottom)
    assert run.err.count("outside") == 1
    assert "2 of 4" in run.err


def test_useless_scores_give_lr_1(forensic, write):
    write("k.csv", table([1, 2, 3, 4, 5.1], [1, 2, 3, 4, 5]))
    run = forensic("lr scores --train k.csv", "score\n1\n5\n")
    assert run.numbers("lr") == [1, 1]
    assert "every LR is 1" in run.err


def test_tied_scores_fail_the_tests_of_fit_but_folds_do_not_warn(forensic, write):
    random = np.random.default_rng(1)
    write("k.csv", table(random.poisson(12, 200), random.poisson(4, 2000)))
    warned = forensic("lr scores --train k.csv --method locfdr --summary").err
    assert all(word in warned for word in ("misfit", "--df", "null"))
    folds = forensic("lr scores --train k.csv --method locfdr --cv 3")
    assert (folds.err, list(folds.rows[0])[-4:]) == ("", ["z", "pep", "pep_low", "pep_high"])


@pytest.mark.parametrize("bound", ["elub", "none"])
@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_gives_the_same_bytes(forensic, method, bound):
    options = f"--method {method} --bound {bound}"
    summary = forensic(f"{TRAINED} {options} --save m.json")
    assert summary.rows == forensic("lr scores --model m.json --summary").rows
    direct = forensic(f"{TRAINED} {options} {KNOWN}")
    assert len(direct.rows) == 900
    assert forensic(f"lr scores --model m.json {options} {KNOWN}").out == direct.out


def test_a_saved_model_remembers_distance_and_refuses_other_settings(forensic, write):
    write("k.csv", table([0, 1, 2, 3, 4], [3, 5, 6, 7, 9]))
    forensic("lr scores --train k.csv --distance --save m.json")
    near, far = forensic("lr scores --model m.json", "score\n1\n8\n").numbers("log10_lr")
    assert near > 0 > far
    forensic("lr scores --model m.json --method kde --summary").assert_refused("--method kde")
    write("lab.yaml", "lr scores: {method: kde, train: k.csv}")
    run = forensic("lr scores --model m.json --summary --config lab.yaml")
    assert run.column("method") == ["logistic"]


def test_a_failed_recalibration_keeps_the_old_model(forensic, write):
    write("m.json", "old")
    write("k.csv", table([5, 6, 7, 8, 9], [0, 1, 2, 3, 4]))
    forensic("lr scores --train k.csv --save m.json --strict").assert_refused("overlap")
    assert Path("m.json").read_text() == "old"


@pytest.mark.parametrize("method", METHODS)
def test_a_damaged_model_gives_lrs_or_a_clear_error(forensic, write, method):
    forensic(f"{TRAINED} --method {method} --save m.json")
    saved = Path("m.json").read_text()

    @given(st.data(), st.sampled_from([None, "x", True, -1, 0, 2.5, [], [2, 1], [[1]], {}, np.nan]))
    def check(data, junk):
        model = json.loads(saved)
        part = data.draw(st.sampled_from([model, model["curve"], model["settings"]]))
        part[data.draw(st.sampled_from(list(part)))] = junk
        run = forensic(f"lr scores --model {write('bad.json', json.dumps(model))} {QUESTIONED}")
        if run.status:
            run.assert_refused("bad.json")
        else:
            assert np.isfinite(run.numbers("log10_lr")).all()

    check()


@pytest.mark.parametrize(
    ("known", "options", "words"),
    [
        (table(range(4), range(9)), "", ["k.csv", "4 hp", "at least 5"]),
        (table(range(5), range(9)), "", ["k.csv", "add --distance", "swapped"]),
        (table(range(9), range(5)), "--distance", ["drop --distance"]),
        (table([9, "inf"], [1]), "", ["k.csv, line 3, column score", "finite"]),
        ("score,truth\n1,same\n", "", ["line 2", "same"]),
        ("score,truth\n1,hp\n2,\n", "", ["line 3", "empty"]),
        ("score\n1\n", "", ["truth"]),
        (table([7.1] * 7, range(9)), "--method kde", ["hp", "sd of 0"]),
        (table(range(9), [0.1] * 7), "--method locfdr", ["sd of 0", "another method"]),
        (table([3, 4, 5, 6, 1e4], range(9)), "--method locfdr", ["central", "another method"]),
        (table([30] * 5, range(20)), "--method locfdr --df 60", ["converge", "another method"]),
        (table(range(9), range(5)), "--method locfdr --null empirical", ["--z"]),
        (table(range(9), range(5)), "--method locfdr --df 117", ["--df"]),
        (table(range(9), range(5)), "--df 9", ["--method locfdr"]),
        (table(range(9), range(5)), "--z", ["--method locfdr"]),
        (table(range(9), range(5)), "--components 3", ["--features"]),
        (table(range(9), range(5)), "--model m.json", ["not both"]),
        (table(range(9), range(5)), "--save ./k.csv", ["overwrite"]),
        (table(range(9), range(5)), "--cv 3", ["--summary"]),
        (table(range(9), range(5)), "q.csv", ["q.csv", "--summary"]),
    ],
)
def test_refusals(forensic, write, known, options, words):
    write("k.csv", known)
    forensic(f"lr scores --train k.csv --summary {options}").assert_refused(*words)


def test_a_fold_that_cannot_be_fitted_is_an_error(forensic):
    forensic(f"{TRAINED} --cv 2").assert_refused("known.tsv", "folds 1 and 2", "0 hp")


def test_a_header_without_scores(forensic):
    forensic(f"{TRAINED} --method kde", "score\n").assert_refused("no rows")
    assert forensic(f"{TRAINED} --method kde --allow-empty", "score\n").rows == []


@pytest.mark.parametrize(
    ("options", "labels"),
    [
        (QUESTIONED, ["hp (120)", "Limits", "Questioned"]),
        ("--method locfdr --summary", ["Null g", "Believability", "standard errors"]),
        ("--method pav --bound none --cv 4", ["Hp true", "Hd true"]),
    ],
)
def test_plots(forensic, options, labels):
    assert forensic(f"{TRAINED} {options} --plot p.svg").err == ""
    assert all(label in Path("p.svg").read_text() for label in labels)
