"""What `exceed` is asked, and its answers in the order of the questions."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from forensic_cli.distribution.exceedance import Exceedance, Settings
from forensic_cli.distribution.product import Tail
from forensic_cli.distribution.variable import TRUTHS, Truth, Variable
from forensic_cli.errors import warn


class Questions(NamedTuple):
    """Thresholds to exceed, then chances under the truth `under` to find thresholds for."""

    log10_thresholds: Sequence[float]
    chances: Sequence[float] = ()
    under: Truth = "hd"
    truths: Sequence[Truth] = TRUTHS

    def tails(self) -> int:
        return (len(self.log10_thresholds) + len(self.chances)) * len(self.truths)


class Answer(NamedTuple):
    log10_threshold: float
    truth: Truth
    tail: Tail
    method: str


def warn_if_wide(what: str, log10_threshold: float, tail: Tail, width: float) -> None:
    if tail.relative_width() > width:
        beyond = math.isfinite(log10_threshold) and abs(log10_threshold) > 300
        threshold = f"10^{log10_threshold:.6g}" if beyond else f"{10**log10_threshold:.6g}"
        warn(
            f"at threshold {threshold}, {what} lies between {tail.lower:.6g} and {tail.upper:.6g}; "
            f"these bounds hold, but are wider than the width of {width:g}, because of a tie with "
            "the threshold or the size of the problem"
        )


def answer(variables: Sequence[Variable], questions: Questions, settings: Settings) -> list[Answer]:
    product = Exceedance(variables, settings)
    tails = {truth: product.above(questions.log10_thresholds, truth) for truth in questions.truths}
    answers = [
        Answer(threshold, truth, tails[truth][place], product.method)
        for place, threshold in enumerate(questions.log10_thresholds)
        for truth in questions.truths
    ]
    for chance in questions.chances:
        threshold, found = product.least_threshold(chance, questions.under)
        for truth in questions.truths:
            tail = found if truth == questions.under else product.above([threshold], truth)[0]
            answers.append(Answer(threshold, truth, tail, product.method))
    for row in answers if product.method == "bounds" else ():
        what = f"the probability under {row.truth}" if questions.truths[1:] else "the probability"
        warn_if_wide(what, row.log10_threshold, row.tail, settings.width)
    return answers
