"""`trajectory`, against the definitions in 120-digit decimals."""

import decimal
import math
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from forensic_cli.arrays import Coded
from forensic_cli.evidence.trajectory import Trajectories, steps, summaries

THREE = "item,hypothesis,lr\ndna,A,5\nage,B,3\ndna,B,1\nDNA,C,1\nage,A,1\nage,C,2\n"
WEIGHTS = st.sampled_from([0.0, 1e-7, -3e-5, 0.02, -0.05, 0.3, -1.0, 2.5, 7.0, -12.0])


def twin(log10_prior, log10_likelihoods):
    """Each step's posteriors, entropy, KL from the last step and the prior, and total variation."""

    def update(belief, logs):
        weights = [p * Decimal(10) ** Decimal(log) for p, log in zip(belief, logs, strict=True)]
        return [weight / sum(weights) for weight in weights]

    def kl(after, before):
        return sum(p * (p / q).log10() for p, q in zip(after, before, strict=True) if p)

    with decimal.localcontext(prec=120):
        belief = prior = update([1] * len(log10_prior), log10_prior)
        rows = []
        for logs in [[0] * len(prior), *log10_likelihoods]:
            before, belief = belief, update(belief, logs)
            entropy = -kl(belief, [1] * len(belief))
            tv = sum(abs(p - q) for p, q in zip(belief, before, strict=True)) / 2
            rows.append([*belief, entropy, kl(belief, before), kl(belief, prior), tv])
    return np.array(rows, float)


def paths_of(log10_lr, log10_prior, hypotheses=None):
    count = len(log10_lr[0])
    items = Coded(["x"], np.zeros(count, int))
    return Trajectories(
        ["1"], np.array([0, count]), items, np.array(log10_lr), np.array(log10_prior), hypotheses
    )


def computed(paths):
    (piece,) = steps(paths)
    moves = [piece.entropy, piece.kl_step, piece.kl_from_prior, piece.tv_step]
    return np.column_stack([*piece.posterior, *moves])


@given(st.lists(WEIGHTS, min_size=1, max_size=4), WEIGHTS)
def test_two_hypotheses_keep_twelve_digits(weights, prior):
    assume(not any(0 < abs(total) < 1e-3 for total in np.cumsum(weights)[1:]))
    expected = np.delete(twin([prior, 0], [[weight, 0] for weight in weights]), 1, axis=1)
    assert computed(paths_of([weights], [prior, 0.0])) == pytest.approx(
        expected, rel=1e-12, abs=1e-100
    )


@given(st.lists(st.tuples(*[WEIGHTS | st.just(-math.inf)] * 3), min_size=2, max_size=4))
def test_three_hypotheses_with_exclusions(rows):
    assume(np.isfinite(np.sum(rows, axis=0)).any())
    prior, *items = rows
    found = computed(paths_of(np.transpose(items), prior, list("ABC")))
    assert found == pytest.approx(twin(prior, items), rel=1e-11, abs=1e-25)


@given(st.lists(WEIGHTS, min_size=2, max_size=4).filter(any))
def test_summary_against_its_definitions(weights):
    rows = twin([-2, 0], [[weight, 0] for weight in weights])
    share = rows[1:, 3] / rows[1:, 3].sum()
    shannon = 1 + sum(s * math.log(s) for s in share if s > 0) / math.log(len(weights))
    (found,) = summaries(paths_of([weights], [-2.0, 0.0]))
    assert np.ravel(found[2:]) == pytest.approx(
        [
            *(len(weights), sum(weights), rows[-1, 0], rows[-1, 4], rows[:, 5].sum()),
            *(share.max(), (share**2).sum(), shannon),
        ],
        rel=1e-10,
    )


def test_published_steps(forensic):
    """The values that mispitools 2.0 gives for these four LRs."""
    outcome = forensic("trajectory --lr 5.2,12,3.1,8.4 --prior 0.05")
    assert list(outcome.rows[0]) == [
        *("case", "step", "item", "log10_lr", "cum_log10_lr", "posterior", "entropy"),
        *("kl_step", "kl_from_prior", "tv_step"),
    ]
    assert outcome.column("item") == ["prior", "lr1", "lr2", "lr3", "lr4"]
    assert outcome.numbers("posterior") == pytest.approx(
        [0.05, 0.21488, 0.76658, 0.91056, 0.98844], abs=1e-5
    )
    (row,) = forensic("trajectory --lr 5.2,12,3.1,8.4 --prior-odds 1:19 --summary").rows
    assert [float(row[name]) for name in ("kl_from_prior", "path_length", "concentration")] == (
        pytest.approx([1.25887080, 0.9384421, 0.7031878], abs=1e-7)
    )


def test_belief_returns_from_5000_bans(forensic):
    last = forensic("trajectory --lr 1e5000,1e-5000").rows[-1]
    assert (last["posterior"], last["kl_from_prior"], last["tv_step"]) == ("0.5", "0", "0.5")
    assert float(last["kl_step"]) == pytest.approx(2500 - math.log10(2), rel=1e-13)


@pytest.mark.parametrize(("lr", "end"), [("0", 0), ("inf", 1)])
def test_certainty_is_final_and_stays_in_its_case(forensic, lr, end):
    outcome = forensic("trajectory", f"case,lr\na,{lr}\na,5\nb,3\n")
    assert outcome.numbers("posterior") == pytest.approx([0.5, end, end, 0.5, 0.75])
    assert outcome.numbers("kl_step")[:3] == pytest.approx([0, math.log10(2), 0])
    assert outcome.numbers("entropy")[1:3] == [0, 0]


@pytest.mark.parametrize(("lrs", "index"), [("1,1", "0"), ("1.0000000000000002", "0"), ("7", "1")])
def test_indices_of_a_still_belief_and_of_one_step(forensic, lrs, index):
    (row,) = forensic(f"trajectory --summary --lr {lrs}").rows
    assert [row["concentration"], row["herfindahl"], row["shannon"]] == [index] * 3


def test_the_rows_of_an_item_may_stand_anywhere(forensic):
    outcome = forensic("trajectory --prior C=1/2,A=0.25,B=0.25", THREE)
    assert outcome.column("item") == ["prior"] * 3 + ["dna"] * 3 + ["age"] * 3
    assert outcome.column("hypothesis") == list("ABC") * 3
    assert outcome.numbers("posterior") == pytest.approx(
        [1 / 4, 1 / 4, 2 / 4, 5 / 8, 1 / 8, 2 / 8, 5 / 12, 3 / 12, 4 / 12]
    )


def test_summary_names_the_first_of_the_most_probable(forensic, write):
    write("teeth.csv", "case,item,hypothesis,lr\n" + "".join(
        f"{case},teeth,{name},{lr}e-4000\n"
        for case, lrs in {"x": (3, 5, 1), "y": (1, 1, 9)}.items()
        for name, lr in zip("ABC", lrs, strict=True)
    ))  # fmt: skip
    outcome = forensic("trajectory --summary - teeth.csv", THREE)
    assert outcome.column("hypothesis") == ["A", "C"]
    assert outcome.numbers("posterior") == pytest.approx([15 / 32, 18 / 26], rel=1e-10)
    assert "log10_lr" not in outcome.rows[0]


@pytest.mark.parametrize(
    ("options", "more", "words"),
    [
        ("", "teeth,A,1\nteeth,C,1\n", ["teeth", "hypothesis B"]),
        ("", "age,A,1\n", ["age", "twice"]),
        ("", "x,A,inf\nx,B,1\nx,C,1\n", ["line 8", "infinite"]),
        ("", "x,,1\n", ["line 8", "empty"]),
        ("", "x,A,0\nx,B,0\nx,C,1\ny,A,1\ny,B,1\ny,C,0\n", ["y", "every hypothesis"]),
        ("--prior A=1,B=1,C=0", "x,A,0\nx,B,0\nx,C,1\n", ["x", "every hypothesis"]),
        ("--prior A=1,B=1", "", ["prior", "C"]),
        ("--prior A=1,B=1,C=1,D=1", "", ["prior", "D"]),
        ("--prior A=1,A=2,B=1,C=1", "", ["A", "twice"]),
        ("--prior A=0,B=0,C=0", "", ["not all 0"]),
        ("--prior A=inf,B=1,C=1", "", ["finite"]),
        ("--prior A=-1,B=1,C=1", "", ["negative"]),
        ("--prior 0.5", "", ["A=1"]),
        ("--prior-odds 1:9", "", ["A=1"]),
        ("- --lr 2", "", ["--lr", "hypothesis"]),
    ],
)
def test_bad_hypotheses(forensic, options, more, words):
    forensic(f"trajectory {options}", THREE + more).assert_refused(*words)


def test_named_priors_need_hypotheses(forensic):
    forensic("trajectory --lr 2 --prior A=1,B=1").assert_refused("hypothesis column")
    forensic("trajectory", "item,hypothesis,lr\nx,A,2\n").assert_refused("two or more")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("case,item,lr\n_a,$x$,9\n_a,y,0\nb,$x$,2\nb,y,inf\n", ["_a", "$x$", "Hp excluded"]),
        (THREE, ["dna", "Hypothesis"]),
        ("case,lr\n" + "".join(f"c{n},2\n" for n in range(101)), ["first 100 of 101"]),
    ],
    ids=["two", "several", "many"],
)
def test_plot(forensic, folder, text, words):
    assert forensic("trajectory --plot t.svg", text).out == forensic("trajectory", text).out
    drawing = (folder / "t.svg").read_text()
    assert all(word in drawing for word in words)


def test_hypotheses_need_an_item_column(forensic):
    forensic("trajectory", "hypothesis,lr\nA,1\nB,2\n").assert_refused("no column item")
