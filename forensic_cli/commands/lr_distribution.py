"""`forensic lr distribution`."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np

from forensic_cli.commands.genetic_options import model_in_force
from forensic_cli.commands.options import comma_list, option
from forensic_cli.commands.study_options import StudyOptions
from forensic_cli.errors import InputError
from forensic_cli.genetics.power import (
    Power,
    distributions,
    gains,
    marker_powers,
    total_power,
    work,
)
from forensic_cli.io.distributions import distribution_columns
from forensic_cli.io.messages import progress
from forensic_cli.io.report import Column, FromLog10, Report

COLUMNS = {
    "item": "The marker, or total.",
    "lr": "A value that its LR can take, rising from 0 to inf.",
    "p_hp, p_hd": "The chance of that value under each hypothesis, given the known profiles.",
    "outcomes": "With --summary: the number of values.",
    "mean_log10_hp, mean_log10_hd": "With --summary: the expected log10 LR under each hypothesis.",
    "exclusion": "With --summary: P(LR = 0 | Hd). The classical power needs --mutation none.",
    "added": "With --candidates: who is typed as well; - is nobody.",
    "gain": "With --candidates: the rise in mean_log10_hp.",
}
_FAMILY = (
    "forensic lr distribution --freqs examples/synthetic-freqs.tsv --missing grandchild \\\n"
    "  --pedigree examples/missing-grandchild/family.ped \\\n"
    "  --given examples/missing-grandchild/references.tsv"
)
EXAMPLES = [
    "forensic lr distribution --freqs examples/synthetic-freqs.tsv --relationship parent-child \\\n"
    "  --mutation none --summary",
    f"{_FAMILY} | forensic exceed -t 10000",
    f"{_FAMILY} --candidates aunt,uncle",
]


def _power_columns(powers: Sequence[Power]) -> dict[str, Column]:
    outcomes, hp, hd, exclusion = zip(*powers, strict=True)
    return {
        "outcomes": FromLog10(np.array(list(map(math.log10, outcomes)))),
        "mean_log10_hp": np.array(hp),
        "mean_log10_hd": np.array(hd),
        "exclusion": np.array(exclusion),
    }


def _candidate_columns(names: Sequence[str], totals: Sequence[Power]) -> dict[str, Column]:
    baseline, *others = totals
    order, rises = zip(*gains(others, baseline), strict=True)
    added: dict[str, Column] = {"added": [*(names[index] for index in order), "-"]}
    powers = _power_columns([*(others[index] for index in order), baseline])
    return added | powers | {"gain": np.array([*rises, 0.0])}


def run(
    options: StudyOptions,
    summary: Annotated[
        bool, option("--summary", None, "One row a marker: expected weights and exclusion.")
    ] = False,
    total: Annotated[bool, option("--total", None, "The summary of all markers together.")] = False,
    candidates: Annotated[
        str | None,
        option("--candidates", "A,B,C+D", "Whom to type next: the total with each one added."),
    ] = None,
) -> Report:
    """Compute the exact distribution of each marker's LR, before the typing.

    Still to be typed are both people of --relationship (the second, if --given holds the first),
    or the person of interest of --missing and anyone in --typed, or with --hp those in --typed.
    Pipe the result into exceed or threshold. Standard input is not read.
    """
    names = list(dict.fromkeys(comma_list(candidates)))
    groups = [[person.strip() for person in name.split("+")] for name in names]
    if candidates is not None and not (groups and all(map(all, groups))):
        raise InputError(f"--candidates {candidates}: expected ids, as in aunt,uncle,aunt+uncle")
    studies = options.studies(groups)
    with progress("Enumerating genotypes", sum(sum(work(study)) for study in studies)) as advance:
        if names:
            totals = [total_power(marker_powers(study, advance)) for study in studies]
            table = _candidate_columns(names, totals)
        elif summary or total:
            powers = marker_powers(studies[0], advance)
            table = {"item": ["total"] if total else [marker.name for marker in options.markers]}
            table |= _power_columns([total_power(powers)] if total else powers)
        else:
            table = distribution_columns(distributions(studies[0], advance))
    return Report(table, *model_in_force(options.markers))
