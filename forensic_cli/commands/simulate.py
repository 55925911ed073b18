"""`forensic simulate`."""

import re
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import numpy as np

from forensic_cli.arrays import Coded, Floats
from forensic_cli.commands.genetic_options import model_in_force
from forensic_cli.commands.options import DEFAULT_SEED, Seed, option
from forensic_cli.commands.study_options import NO_HYPOTHESES, StudyOptions
from forensic_cli.distribution.variable import TRUTHS
from forensic_cli.errors import InputError
from forensic_cli.genetics.samplers import Run, marker_samplers
from forensic_cli.genetics.simulation import (
    UNRELATED_PEOPLE,
    Item,
    PopulationSampler,
    ProfileSampler,
    case_names,
    in_chunks,
    shard_runs,
    weights,
    with_traits,
)
from forensic_cli.io.dates import DateOrder
from forensic_cli.io.messages import progress
from forensic_cli.io.report import Column, Columns, Report, lr_columns

COLUMNS = {
    "case": "hp-1 to hp-N, then hd-1 to hd-N.",
    "item": "The marker or trait, or total.",
    "lr, log10_lr": "Its LR in that case.",
    "truth": "The hypothesis under which the case was drawn.",
    "id": "With --profiles: the case, CASE:ID if several are typed, or person-1 to person-N.",
    "sex, markers": "With --profiles: the sex if there is an X marker, then the genotypes.",
}
_FREQS = "forensic simulate --freqs examples/synthetic-freqs.tsv"
EXAMPLES = [
    f"{_FREQS} -n 1000 --missing grandchild \\\n"
    "  --pedigree examples/missing-grandchild/family.ped \\\n"
    "  --given examples/missing-grandchild/references.tsv | forensic threshold",
    f"{_FREQS} -n 1000 --total --shard 2/4 \\\n  --relationship half-siblings",
    f"{_FREQS} -n 5 --profiles",
    "forensic simulate -n 5 --traits examples/traits/person.yaml",
]
ALTERNATIVES = [("profiles", "total"), ("profiles", "traits")]
MAX_CASES = 10**15


def _shard(text: str) -> tuple[int, int]:
    if found := re.fullmatch(r"\s*([0-9]{1,15})\s*/\s*([0-9]{1,15})\s*", text):
        shard, shards = map(int, found.groups())
        if 1 <= shard <= shards:
            return shard, shards
    raise InputError(f"--shard {text}: expected I/N with I from 1 to N, such as 2/8")


def _evidence_columns(run: Run, items: Sequence[str], log10_lr: Floats) -> Columns:
    case, item = np.indices((len(run.cases), len(items)), np.int32).reshape(2, -1)
    table: dict[str, Column] = {"case": Coded(case_names(run), case), "item": Coded(items, item)}
    return table | lr_columns(log10_lr) | {"truth": Coded([run.truth], np.zeros_like(case))}


def _evidence(items: Sequence[Item], seed: int, runs: list[Run], total: bool) -> Iterator[Columns]:
    names = ["total"] if total else [item.name for item in items]
    if not any(run.cases for run in runs):
        yield _evidence_columns(runs[0], names, np.empty(0))
    with progress("Simulating", len(items) * sum(len(run.cases) for run in runs)) as advance:
        for run in in_chunks(runs, len(names)):
            drawn = weights(items, seed, run, advance)
            log10_lr = sum(drawn, np.zeros(1)) if total else np.column_stack(list(drawn)).ravel()
            yield _evidence_columns(run, names, log10_lr)


def _profiles(
    sampler: ProfileSampler | PopulationSampler, markers: int, seed: int, runs: list[Run]
) -> Iterator[Columns]:
    from forensic_cli.io.profiles import profile_columns

    if not any(run.cases for run in runs):
        yield profile_columns(sampler.profiles(seed, runs[0]))
    with progress("Simulating", markers * sum(len(run.cases) for run in runs)) as advance:
        for run in in_chunks(runs, sampler.cells_per_case):
            yield profile_columns(sampler.profiles(seed, run, advance))


def run(
    options: StudyOptions,
    count: Annotated[
        int, option("--count -n", "N", "The number of cases for each truth.", min=1, max=MAX_CASES)
    ],
    truth: Annotated[
        Literal["hp", "hd", "both"],
        option("--truth", None, "The hypothesis to draw from.", case_sensitive=False),
    ] = "both",
    total: Annotated[bool, option("--total", None, "One row a case: its total LR.")] = False,
    profiles: Annotated[
        bool,
        option("--profiles", None, "Write the genotypes; with no hypotheses, unrelated people."),
    ] = False,
    traits: Annotated[
        str | None, option("--traits", "FILE", "Draw the traits of this YAML file too, or alone.")
    ] = None,
    date_order: Annotated[
        DateOrder | None,
        option("--date-order", None, "For --traits: whether 01/02/1976 has its day first."),
    ] = None,
    shard: Annotated[
        str, option("--shard", "I/N", "Write the Ith of N consecutive parts of the output.")
    ] = "1/1",
    seed: Seed = DEFAULT_SEED,
) -> Report:
    """Simulate each marker's LR, or the profiles, under either hypothesis.

    The hypotheses and the people to type are those of lr distribution, and there may be any
    number of people. A draw depends only on the seed, the truth, the item and the case's number.
    Standard input is not read.
    """
    part, form = _shard(shard), options.form()
    if profiles and (total or traits):
        raise InputError("--profiles writes genotypes, so it takes neither --total nor --traits")
    if not (form or profiles or traits):
        raise InputError(f"{NO_HYPOTHESES}; only --profiles and --traits can do without")
    if options.genetics.markers and not (form or profiles):
        raise InputError(f"--markers asks for DNA, so {NO_HYPOTHESES}")
    if not form and profiles:
        people = PopulationSampler(options.markers)
        runs = shard_runs([UNRELATED_PEOPLE], count, *part)
        table = _profiles(people, len(options.markers), seed, runs)
        return Report(table, *model_in_force(options.markers))

    runs = shard_runs(TRUTHS if truth == "both" else [truth], count, *part)
    variables = []
    if traits:
        from forensic_cli.io.traits import read_trait_distributions

        variables = read_trait_distributions(traits, date_order)
    if not form:
        return Report(_evidence(with_traits([], variables), seed, runs, total))
    (study,) = options.studies()
    with progress("Enumerating genotypes", len(study.markers)) as advance:
        if profiles:
            table = _profiles(ProfileSampler(study, advance), len(study.markers), seed, runs)
        else:
            items = with_traits(marker_samplers(study, advance), variables)
            table = _evidence(items, seed, runs, total)
    return Report(table, *model_in_force(study.markers))
