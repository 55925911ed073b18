import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forensic_cli.distribution.variable import TRUTHS, from_outcomes
from forensic_cli.evidence import product_rates
from forensic_cli.evidence.decision import Loss, best_threshold, validate
from forensic_cli.evidence.product_rates import UnlistedTotals, totals_of_product
from forensic_cli.evidence.rates import Totals
from tests.distribution.tables import (
    SEEDS,
    calibrated_variables,
    chance_above,
    every_outcome,
    random_variables,
)

TIES = "truth,lr\nhp,0.5\nhp,1\nhp,10\nhp,10\nhp,100\nhd,0\nhd,0.1\nhd,1\nhd,1\nhd,10\n"
TABLE = "item,lr,p_hp,p_hd\na,0,0,0.5\na,2,1,0.5\nb,0.5,0.25,0.5\nb,1.5,0.75,0.5\n"
WEIGHTS = st.lists(st.sampled_from([-np.inf, -1, 0, 0.5, 1, 3, np.inf]), min_size=1, max_size=12)


def sample(hp, hd):
    values = np.unique([*hp, *hd]).astype(float)
    counts = (np.array([side.count(value) for value in values], float) for side in (hp, hd))
    return Totals(values, *counts, is_sample=True)


@given(WEIGHTS, WEIGHTS, st.sampled_from([Loss(), Loss(1, "linear"), Loss(0.5)]))
def test_the_optimum_equals_trying_every_candidate(hp, hd, loss):
    def cost(threshold):
        fnr, fpr = np.mean(np.array(hp) <= threshold), np.mean(np.array(hd) > threshold)
        weighted = loss.weight * fpr
        return round(fnr + weighted if loss.form == "linear" else math.hypot(fnr, weighted), 10)

    best = min(sorted({-np.inf, *hp, *hd} - {np.inf}, reverse=True), key=cost)
    found = best_threshold(sample(hp, hd), loss)
    assert found.log10_threshold[0] == best
    assert found.log10_next_lr[0] == min(w for w in [*hp, *hd, np.inf] if w > best)
    assert loss.of(found)[0] == pytest.approx(cost(best), abs=1e-9)


@given(WEIGHTS, WEIGHTS)
def test_auc_and_eer_equal_their_definitions(hp, hd):
    totals = sample(hp, hd)
    found, rates = validate(totals), totals.curve()
    assert found.auc == pytest.approx(np.mean([(a > b) + (a == b) / 2 for a in hp for b in hd]))
    # The EER of the hull is the largest error that the best threshold for any prior makes.
    prior = np.linspace(0, 1, 20001)[:, None]
    errors = prior * np.append(rates.fnr, [0, 1]) + (1 - prior) * np.append(rates.fpr, [1, 0])
    assert found.eer == pytest.approx(errors.min(axis=1).max(), abs=1e-4)


@given(SEEDS)
def test_the_rates_of_a_distribution_equal_enumeration(seed):
    variables = random_variables(seed, most_items=3, most_values=4)
    hp, hd = (every_outcome(variables, truth) for truth in TRUTHS)
    curve = totals_of_product(variables).curve()
    for threshold, fpr, tpr in zip(curve.log10_threshold, curve.fpr, curve.tpr, strict=True):
        assert fpr == pytest.approx(chance_above(hd, threshold), 1e-11, 0)
        assert tpr == pytest.approx(chance_above(hp, threshold), 1e-11, 0)


@settings(max_examples=8)
@given(SEEDS)
def test_the_lattice_agrees_with_listing_to_one_percent(seed):
    variables = calibrated_variables(seed, 8, 2 + seed % 3)
    excluding = np.array([[-np.inf, math.log10(2)], [0, 1], [0.5, 0.5]])
    variables.append(from_outcomes("excluding", *excluding))
    listed, unlisted = totals_of_product(variables), UnlistedTotals(variables)
    assert validate(unlisted) == pytest.approx(validate(listed), rel=0.01)
    for loss in (Loss(), Loss(300, "linear")):
        found = best_threshold(unlisted, loss)
        assert loss.of(found) == pytest.approx(loss.of(best_threshold(listed, loss)), rel=0.01)
        np.testing.assert_allclose(found, listed.at(found.log10_threshold), rtol=1e-9)


@pytest.mark.parametrize("kind", ["clustered", "stretched"])
def test_totals_within_one_step_of_the_lattice_are_told_apart(kind):
    first, *rest = calibrated_variables(2, 8, 4)
    if kind == "clustered":
        rest = [replace(each, log10_lr=each.log10_lr / 1e4) for each in rest]
    else:
        rest.append(from_outcomes("far", *np.array([[-1e5, 0, 1e5], [0, 0.9, 0.1], [0.1, 0.9, 0]])))
    listed, unlisted = totals_of_product([first, *rest]), UnlistedTotals([first, *rest])
    assert validate(unlisted) == pytest.approx(validate(listed), rel=1e-3)
    least = Loss().of(best_threshold(listed, Loss()))
    assert Loss().of(best_threshold(unlisted, Loss())) == pytest.approx(least, rel=1e-3)


def test_every_row_of_a_lattice_curve_is_within_one_percent(monkeypatch):
    monkeypatch.setattr(product_rates, "LATTICE_POINTS", 500)
    variables = calibrated_variables(1, 9, 4)
    curve = UnlistedTotals(variables).curve()
    true = totals_of_product(variables).at(curve.log10_threshold)
    assert len(curve.fpr) > 150
    assert (curve.log10_threshold[0], curve.fpr[-1]) == (-np.inf, 0)
    assert (np.diff(curve.log10_threshold) > 0).all()
    np.testing.assert_allclose([curve.fpr, curve.fnr], [true.fpr, true.fnr], rtol=0.01)


def test_a_panel_beyond_the_exact_method():
    totals = totals_of_product(calibrated_variables(1, 300, 3))
    best, measures = best_threshold(totals, Loss(100, "linear")), validate(totals)
    # For LRs that are calibrated, the least expected cost lies at T = K, and PAV gains nothing.
    assert best.log10_threshold[0] == pytest.approx(2, abs=0.05)
    assert measures.cllr_min == pytest.approx(measures.cllr, rel=1e-3)
    assert 0 < measures.eer < 1e-6


def test_the_curve_of_a_sample(forensic):
    result = forensic("threshold --curve --weight 1", TIES)
    assert result.numbers("threshold") == [0, 0.1, 0.5, 1, 10, 100]
    assert result.numbers("next_lr") == [0.1, 0.5, 1, 10, 100, math.inf]
    assert result.numbers("fpr") == [0.8, 0.6, 0.6, 0.2, 0, 0]
    assert result.numbers("fnr") == [0, 0, 0.2, 0.4, 0.8, 1]
    assert result.numbers("mcc")[1::4] == [0.5, 0]
    assert result.numbers("fpr_upper")[-1] == pytest.approx(1 - 0.05**0.2)
    assert list(result.rows[0])[-3:] == ["n_hp", "n_hd", "fpr_upper"]


def test_items_are_summed_and_rounding_decides_no_tie(forensic):
    table = "case,item,lr,truth\n1,a,0.1,hp\n1,b,3,hp\n2,a,0.3,hd\n2,b,1,hd\n"
    assert forensic("threshold --curve", table).numbers("threshold") == [0, 0.3]
    assert forensic("threshold -t 0.3,0.2999", table).numbers("fnr") == [1, 0]


def test_validation(forensic):
    (row,) = forensic("threshold --validate", TIES).rows
    assert [float(cell) for cell in row.values()] == pytest.approx(
        [0.847125998359, 0.675488750216, 0.76, 0.3, 0.2, 0.2, 5, 5]
    )
    assert forensic("threshold --validate", "truth,lr\nhp,0\nhd,1\n").column("cllr") == ["inf"]


def test_a_distribution_has_no_sample_columns_and_takes_known_lrs(forensic):
    (row,) = forensic("threshold -t 10 --lr 10 -", TABLE).rows
    assert (row["fpr"], row["fnr"], row["next_lr"], list(row)[-1]) == ("0.25", "0.25", "30", "mcc")


def test_brenners_rule(forensic):
    (row,) = forensic("threshold --victims 1001 --posterior 200/201").rows
    assert (row["posterior_odds"], row["threshold"]) == ("200", "200000")
    assert float(row["all_correct"]) == pytest.approx((200 / 201) ** 1001, rel=1e-11)
    (row,) = forensic("threshold --victims 2 --all-correct 0.81").rows
    assert [float(cell) for cell in row.values()] == pytest.approx(
        [2, 0.5, 0.9, 9, 0.81, 9, math.log10(9)]
    )
    nearly_certain = forensic(f"threshold --victims 11 --all-correct 0.{'9' * 400}")
    assert nearly_certain.column("threshold") == ["1.1e+402"]


@pytest.mark.parametrize(
    ("options", "table", "word"),
    [
        ("", "truth,lr\nhp,2\n", "hd"),
        ("", "truth,lr\nhd,2\n", "hp"),
        ("", "item,lr\na,2\n", "truth"),
        ("", "case,truth,lr\n1,hp,2\n2,hd,1\n3,,1\n", "truth"),
        ("- examples/exceed/siblings.tsv", TIES, "one kind"),
        ("--weight nan", TIES, "--weight"),
        ("--weight -1", TIES, "--weight"),
        ("--curve --validate", TIES, "only one"),
        ("--victims 10", "", "--posterior"),
        ("--posterior 0.9", "", "--victims"),
        ("--victims 10 --posterior 0.9 --all-correct 0.9", "", "one of"),
        ("--victims 10 --posterior 1", "", "below 1"),
        ("--victims 1 --posterior 0.9", "", "--victims"),
        ("--victims 10 --posterior 0.9 --lr 2", "", "no input"),
    ],
)
def test_refusals(forensic, options, table, word):
    forensic(f"threshold {options}", table).assert_refused(word)


@pytest.mark.parametrize("header", ["truth,lr\n", "item,lr,p_hp,p_hd\n"])
def test_a_header_alone_is_passed_on(forensic, header):
    result = forensic("threshold --allow-empty", header)
    assert (result.rows, result.out.split()[0]) == ([], "threshold")


@pytest.mark.parametrize(
    ("options", "table"), [("", TIES), ("--validate", TABLE), ("-t 0", "truth,lr\nhp,inf\nhd,0\n")]
)
def test_the_plot(forensic, folder, options, table):
    assert forensic(f"threshold {options} --plot out.svg", table).err == ""
    assert "Decision curve" in (folder / "out.svg").read_text()
