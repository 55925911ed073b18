"""The two-level model and `glass compare`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forensic_cli.errors import InputError
from forensic_cli.glass.source_calibration import held_out_scores
from forensic_cli.glass.two_level import fit_two_level, halves, samples
from tests.glass import plain, synthetic

BACKGROUND = "--background examples/glass/synthetic-database.tsv"
CASE = (
    "glass compare examples/glass/synthetic-questioned.tsv "
    "--control examples/glass/synthetic-control.tsv"
)


def fragment_means(items):
    return [np.array([fragment.mean(axis=0) for fragment in item]) for item in items]


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.integers(1, 4), st.sampled_from(["kde", "normal"]), st.booleans())
def test_lr_is_the_formula(seed, p, between, far):
    random = np.random.default_rng(seed)
    background, control, recovered = (plain.uneven_items(random, n, p) for n in (30, 3, 4))
    if far:  # on opposite sides, so that no kernel is near both and the fast sum underflows
        control[0] = [fragment + 900 for fragment in control[0]]
        recovered[1] = [fragment - 900 for fragment in recovered[1]]
    model = fit_two_level(plain.measurements(background), between)
    found = model.log10_lr(*(samples(plain.measurements(side)) for side in (control, recovered)))
    expected = [
        [
            plain.source_log10_lr(fragment_means(background), first, second, between)
            for second in fragment_means(recovered)
        ]
        for first in fragment_means(control)
    ]
    assert found == pytest.approx(np.array(expected), rel=1e-11, abs=1e-11)


def test_halves_follow_the_order_of_fragments_and_round_up():
    first, second = halves(plain.measurements([[[[1]], [[2], [4]], [[8]]], [[[5]], [[7]]]]))
    assert (first.mean.ravel().tolist(), first.fragments.tolist()) == ([2, 5], [2, 1])
    assert (second.mean.ravel().tolist(), second.fragments.tolist()) == ([8, 7], [1, 1])


def test_calibration_scores_come_from_models_without_the_items():
    items = plain.uneven_items(np.random.default_rng(1), 60, 2)
    scores, is_hp = held_out_scores(plain.measurements(items), "kde")
    divisible = [i for i, item in enumerate(items) if len(item) > 1]
    assert is_hp.sum() == len(divisible)
    means = fragment_means(items)
    others = [item for i, item in enumerate(means) if i not in divisible[::5]]
    first, second = means[divisible[0]], means[divisible[5]]
    control, recovered = first[: (len(first) + 1) // 2], second[(len(second) + 1) // 2 :]
    assert scores[1] == pytest.approx(plain.source_log10_lr(others, control, recovered, "kde"))


def test_sources_that_do_not_differ_give_lr_1():
    data = plain.measurements([[[[1 + i / 100]], [[-1]]] for i in range(5)])
    model = fit_two_level(data, "normal")
    assert "negative eigenvalue" in model.cautions()[0]
    assert model.log10_lr(*halves(data)) == pytest.approx(np.zeros((5, 5)), abs=1e-12)


@pytest.mark.parametrize("second", [lambda z: 2 * z, lambda z: 0 * z + 0.1])
def test_singular_within_covariance_names_the_element(second):
    items = plain.uneven_items(np.random.default_rng(1), 20, 1)
    data = plain.measurements([[np.hstack([z, second(z)]) for z in item] for item in items])
    with pytest.raises(InputError, match=r"singular.*e1"):
        fit_two_level(data)


def test_example_finds_the_window_within_limits(forensic):
    done = forensic(f"{CASE} {BACKGROUND}")
    assert done.err == ""
    assert list(done.rows[0]) == ["case", "item", "lr", "log10_lr", "source_a", "source_b", "score"]
    assert done.column("case")[:2] == ["window:jacket", "window:shoe"]
    weights = done.numbers("log10_lr")
    assert 2 < weights[0] <= np.log10(5 * 24 * 23 + 1)
    assert all(-np.log10(121) <= weight < -1 for weight in weights[1:])
    raw = forensic(f"{CASE} {BACKGROUND} --calibration none")
    assert raw.column("log10_lr") == raw.column("score") == done.column("score")
    assert raw.column("lr")[3].partition("e")[2] == str(int(np.floor(raw.numbers("score")[3])))


def test_truth_from_halves_in_small_blocks(forensic, monkeypatch):
    line, new = f"glass compare {BACKGROUND} --with-truth", synthetic.database(12, 5, "n")
    done = forensic(line, new)
    assert done.column("truth") == np.where(np.eye(12), "hp", "hd").ravel().tolist()
    assert (np.diag(np.reshape(done.numbers("log10_lr"), (12, 12))) > 0).sum() >= 11
    monkeypatch.setattr("forensic_cli.io.glass_results._PAIRS_AT_ONCE", 60)
    monkeypatch.setattr("forensic_cli.glass.two_level._NUMBERS_AT_ONCE", 5000)
    again = forensic(line, new)
    assert [again.column(c) for c in ("case", "truth")] == [
        done.column(c) for c in ("case", "truth")
    ]
    assert again.numbers("score") == pytest.approx(done.numbers("score"), rel=1e-12)


def test_validating_on_the_background_warns(forensic):
    done = forensic(f"glass compare {BACKGROUND} --with-truth", synthetic.database(2))
    assert "in the background too" in done.err
    assert "g1, g2" in done.err


@pytest.mark.parametrize(
    ("items", "fragments", "words"),
    [(30, 1, ["background", "fragments"]), (7, 4, ["7 items"]), (24, 4, ["--calibration none"])],
)
def test_poor_backgrounds_are_refused(forensic, write, items, fragments, words):
    write("poor.tsv", synthetic.database(items, fragments=fragments))
    forensic(f"{CASE} --background poor.tsv").assert_refused(*words)


def test_a_control_or_two_fragments_are_needed(forensic):
    line = f"glass compare examples/glass/synthetic-questioned.tsv {BACKGROUND}"
    forensic(line).assert_refused("--control")
    forensic(f"{line} --with-truth").assert_refused("one fragment", "hair")


def test_plot_names_the_items(forensic, folder):
    assert forensic(f"{CASE} {BACKGROUND} --plot pairs.svg").status == 0
    assert ">jacket<" in (folder / "pairs.svg").read_text()
