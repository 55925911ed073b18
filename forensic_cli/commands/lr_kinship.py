"""`forensic lr kinship`."""

from typing import Annotated

import numpy as np

from forensic_cli.arrays import Coded
from forensic_cli.commands.case_options import CaseOptions
from forensic_cli.commands.genetic_options import (
    FAMILIAS_RIVALS,
    FamiliasPath,
    GeneticOptions,
    model_in_force,
)
from forensic_cli.commands.options import PlotFile, comma_list, option
from forensic_cli.errors import InputError
from forensic_cli.genetics.cases import Cases, pedigree_case
from forensic_cli.genetics.kinship import Kinship, kinship
from forensic_cli.genetics.markers import Marker, choose_markers
from forensic_cli.io.formatting import format_powers
from forensic_cli.io.messages import progress, report_left_out
from forensic_cli.io.report import Column, Report, lr_columns

COLUMNS = {
    "case": "1, the name from --case or --cases, or the candidate's id.",
    "item": "The marker.",
    "lr, log10_lr": "P(profiles | Hp) / P(profiles | Hd), given the linked markers before it.",
    "mismatch": "1 if the marker is impossible under Hp without a mutation, else 0.",
    "log10_lr_without": "With --map: the case's weight, computed afresh without this marker.",
}
EXAMPLES = [
    "forensic lr kinship examples/paternity/profiles.tsv --freqs examples/synthetic-freqs.tsv \\\n"
    "  --trio A-mother,A-child,A-man | forensic combine",
    "forensic lr kinship --freqs examples/synthetic-freqs.tsv --relationship full-siblings \\\n"
    "  --profile A:TH01=6/9.3,FGA=21/22 --profile B:TH01=6/9.3,FGA=21/24",
    "forensic lr kinship examples/missing-person/profiles.tsv --missing missing \\\n"
    "  --pedigree examples/missing-person/family.ped --freqs examples/synthetic-freqs.tsv",
    "forensic lr kinship --fam examples/files/paternity.fam --theta 0.01",
]
ALTERNATIVES = FAMILIAS_RIVALS


def _from_familias(
    path: str, question: CaseOptions, genetics: GeneticOptions
) -> tuple[list[Marker], Cases]:
    from forensic_cli.io.familias import read_familias

    given = vars(question) | vars(question.hypotheses)
    harmless = ("hypotheses", "hp", "hd", "add_founders", "keep_going", "allow_empty")
    for name, value in given.items():
        if value and name not in harmless:
            what = "files of profiles" if name == "files" else f"--{name}"
            raise InputError(f"--fam holds the profiles and the pedigrees, so it takes no {what}")
    file = read_familias(path)
    profiles = file.profiles()
    hp, hd = file.hypotheses(question.hypotheses.hp, question.hypotheses.hd)
    return genetics.familias_markers(file), pedigree_case(hp, hd, profiles)


def _columns(result: Kinship, with_map: bool) -> dict[str, Column]:
    case, marker = np.indices(result.lrs.log10_lr.shape).reshape(2, -1)
    table: dict[str, Column] = {
        "case": Coded(result.cases, case),
        "item": Coded(result.markers, marker),
    }
    table |= lr_columns(result.lrs.log10_lr.ravel())
    table["mismatch"] = result.lrs.mismatch.ravel()
    if with_map:
        table["log10_lr_without"] = result.lrs.log10_lr_without.ravel()
    return table


def _total(result: Kinship) -> list[str]:
    if len(result.cases) != 1:
        return ["Pipe this into forensic combine for the total of each case."]
    if np.isnan(total := result.totals()).any():
        return ["There is no total: one marker excludes Hp, and another excludes Hd."]
    return [f"Total: LR {format_powers(total, 5)[0]}, log10 LR {total[0]:.4f}."]


def run(
    question: CaseOptions,
    genetics: GeneticOptions,
    fam: FamiliasPath = None,
    case: Annotated[str | None, option("--case", "NAME", "Rename a lone case.", "Cases")] = None,
    plot: PlotFile = None,
) -> Report:
    """Compute the exact LR of each marker for a question of kinship.

    Give the hypotheses in one form: two pedigrees (--hp, --hd), a named relationship of a pair
    (--relationship), a missing person against candidates (--pedigree, --missing), or paternity
    (--trio). With --cases, the ids in those forms are roles, and a sheet fills them for each case.
    With --fam, a Familias file gives everything, and --hp and --hd name its pedigrees.
    """
    cases: Cases | None
    if fam is None:
        question.form()
        markers, cases = genetics.read_markers(), question.read()
    else:
        markers, cases = _from_familias(fam, question, genetics)
    if cases is None:
        return Report(_columns(Kinship.of_no_case(), bool(genetics.map)))
    if case is not None:
        if len(cases.names) != 1 or not case.strip():
            raise InputError(
                f"--case gives a name to a lone case, and there are {len(cases.names)}"
            )
        cases = cases._replace(names=[case.strip()])
    if genetics.dropout_in:
        cases = cases.with_dropout_in(comma_list(genetics.dropout_in))
    wanted = comma_list(genetics.markers)
    chosen = choose_markers(markers, cases.profiles.markers, wanted, genetics.skip_unknown_markers)
    with progress("Weighing cases", len(cases.names)) as advance:
        result = kinship(cases, chosen, question.keep_going, advance)
    for name, fault in result.faults.items():
        report_left_out(f"case {name} is left out: {fault}")
    if plot:
        from forensic_cli.io.figure import save_figure
        from forensic_cli.plots.marker_weights import marker_weights

        save_figure(plot, marker_weights(result))
    notes, model = model_in_force(list(chosen.values()))
    table = _columns(result, bool(genetics.map))
    return Report(table, [*_total(result), *notes], model, status=int(bool(result.faults)))
