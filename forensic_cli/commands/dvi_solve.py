"""`forensic dvi solve`."""

import math
from typing import Annotated, Any

from forensic_cli.commands.dvi_options import EventOptions
from forensic_cli.commands.genetic_options import GeneticOptions
from forensic_cli.commands.options import PlotFile, inputs, option
from forensic_cli.dvi.conclusions import DEFAULT_BAR, DEFAULT_SHOW, conclude, tally
from forensic_cli.dvi.joint import Joint, solve_contest
from forensic_cli.dvi.pairs import Pairs
from forensic_cli.dvi.posteriors import Level, all_at_once, each_body_alone, each_pair_alone
from forensic_cli.dvi.problem import Posed, Problem
from forensic_cli.dvi.ranking import best_assignments, check_count
from forensic_cli.errors import InputError, listing, warn
from forensic_cli.io import audit
from forensic_cli.io.dvi_results import finding_columns, ranking_columns
from forensic_cli.io.dvi_tables import read_fixed, read_further_evidence, read_pairs
from forensic_cli.io.messages import progress
from forensic_cli.io.report import Report

COLUMNS = {
    "victim": "A sample; or none, for the chance that the person has not been found.",
    "missing": "A missing person; or none, for the chance that the body is nobody on the list.",
    "lr, log10_lr": "The pair's own LR, times its --evidence.",
    "posterior": "The probability of the row.",
    "conclusion": "identified, indistinguishable, unmatched, unlikely or inconclusive.",
    "body": "The body into which the sample was merged.",
    "method": "exact (within 1e-6) or approximate.",
    "rank": "With --assignments, which then writes victim, missing, log10_lr and posterior.",
}
_CRASH = (
    "examples/crash/remains.tsv --given examples/crash/references.tsv \\\n"
    "  --pedigree examples/crash/families.tsv --freqs examples/synthetic-freqs.tsv"
)
EXAMPLES = [
    f"forensic dvi solve {_CRASH}",
    "forensic lr traits examples/crash/autopsies.tsv --traits examples/crash/traits.yaml \\\n"
    "  --people examples/crash/missing.tsv |\n"
    f"  forensic dvi solve {_CRASH} \\\n  --evidence -",
    "printf 'victim\\tmissing\\tlr\\nA\\tP1\\t40\\nA\\tP2\\t25\\nB\\tP2\\t8\\n' |\n"
    "  forensic dvi solve --unlisted 0",
]
ANALYSIS = "The analysis"


def _check_no_model(genetics: GeneticOptions) -> None:
    """Only typed options count: a config file's are meant for a dvi pairs earlier in the pipe."""
    typed = {argument.partition("=")[0] for argument in audit.current().arguments}
    if genetics.theta and "--theta" in typed:
        raise InputError("--theta cannot change LRs that are given; apply it in dvi pairs")
    names = (f"--{name.replace('_', '-')}" for name in (*vars(genetics), "sex_error", "merge_lr"))
    if idle := [name for name in names if name in typed and name != "--theta"]:
        warn(f"{listing(idle)} cannot change LRs that are given; apply the model in dvi pairs")


def _pairs(
    source: EventOptions, genetics: GeneticOptions, files: list[str] | None, as_pairs: bool
) -> tuple[Pairs, list[str], dict[str, Any]]:
    if not source.has_genotypes():
        pairs = read_pairs(files or ["-"], as_pairs, source.allow_empty)
        _check_no_model(genetics)
        return pairs, [], {}
    event = source.read(files, genetics)
    if theta := max(marker.model.theta for marker in event.markers):
        raise InputError(
            f"theta is {theta:g}, which would couple all the families; give --theta 0, or "
            "apply it in dvi pairs and solve from those LRs"
        )
    pairs = source.weigh(event)
    return pairs._replace(placer=None) if as_pairs else pairs, *source.in_force(event, genetics)


def _jointly(problem: Problem, keep_all: bool) -> tuple[Posed, Joint]:
    with progress("Placing relatives", 1) as advance:
        posed = problem.pose(advance, keep_all)
    with progress("Summing assignments", 1) as advance:
        return posed, solve_contest(posed.contest, posed.incomplete, advance)


def _check(level: Level, unlisted: float | None, bar: float, show: float, ranks: bool) -> None:
    if unlisted is not None and not 0 <= unlisted < math.inf:
        raise InputError(
            f"--unlisted {unlisted:g} is out of range; it must be 0 or more, and finite"
        )
    if not 0.5 < bar < 1:
        raise InputError(f"--posterior {bar:g} is out of range; it must be above 0.5 and below 1")
    if not 0 <= show <= 1:
        raise InputError(f"--show {show:g} is out of range; it must be from 0 to 1")
    if ranks and level != "joint":
        raise InputError(f"--assignments ranks all bodies at once, so it takes no --level {level}")


def run(
    source: EventOptions,
    genetics: GeneticOptions,
    files: Annotated[
        list[str] | None,
        inputs("FILE", "Post-mortem profiles with --pedigree, and else tables of LRs."),
    ] = None,
    unlisted: Annotated[
        float | None,
        option(
            "--unlisted",
            "W",
            "How many people not on the list a body might be; 0 closes the list. "
            "Default: the number of bodies or of the missing, whichever is larger.",
            ANALYSIS,
        ),
    ] = None,
    level: Annotated[
        Level, option("--level", None, "All at once, each body alone, or each pair.", ANALYSIS)
    ] = "joint",
    fix: Annotated[
        str | None, option("--fix", "FILE", "victim and missing: identified already.", ANALYSIS)
    ] = None,
    evidence: Annotated[
        list[str] | None,
        option("--evidence", "FILE", "More LRs of pairs, such as teeth or age.", ANALYSIS),
    ] = None,
    posterior: Annotated[
        float, option("--posterior", "P", "The bar for a conclusion.", ANALYSIS)
    ] = DEFAULT_BAR,
    show: Annotated[
        float, option("--show", "P", "Leave out pairs below this posterior.", ANALYSIS)
    ] = DEFAULT_SHOW,
    assignments: Annotated[
        int | None, option("--assignments", "K", "Write the K best instead.", ANALYSIS, min=1)
    ] = None,
    as_pairs: Annotated[
        bool, option("--as-pairs", None, "Weigh missing relatives as if unrelated.", ANALYSIS)
    ] = False,
    plot: PlotFile = None,
) -> Report:
    """Give each body's posterior for each missing person, over all assignments.

    The input is genotypes (--pedigree, --given and --freqs, or --fam), or LRs from any source with
    the columns victim and missing, or case as VICTIM=MISSING. Only genotypes can weigh a family
    with several missing. Without --dropout, remains have a drop-out of 0.01 and references none.
    """
    _check(level, unlisted, posterior, show, assignments is not None)
    pairs, notes, model = _pairs(source, genetics, files, as_pairs)
    check_count(assignments or 0, len(pairs.bodies))
    if evidence:
        pairs = pairs.with_evidence(read_further_evidence(evidence, pairs, source.allow_empty))
    problem = Problem(pairs, unlisted, read_fixed(fix, pairs, source.allow_empty) if fix else {})
    if level == "joint":
        posed, joint = _jointly(problem, keep_all=assignments is not None)
        found = all_at_once(problem, posed, joint)
    else:
        found = each_body_alone(problem) if level == "body" else each_pair_alone(problem)
    notes.append(f"Level {level}; unlisted {problem.others:g}; conclusions at {posterior:.12g}.")
    if assignments is None:
        # A high --show hides rows, but changes neither the counts nor the warnings.
        findings = conclude(problem, found, posterior, min(show, DEFAULT_SHOW))
        table = finding_columns(pairs, findings.shown(show))
        for group, counts in tally(findings, *pairs.log10_lr.shape).items():
            notes.append(f"{group}: {', '.join(f'{n:,} {name}' for name, n in counts.items())}.")
    else:
        table = ranking_columns(pairs, best_assignments(problem, posed, joint, assignments))
    if plot:
        from forensic_cli.io.figure import save_figure
        from forensic_cli.plots.dvi import posterior_matrix

        save_figure(plot, posterior_matrix(pairs, found))
    return Report(table, notes, model | {"level": level, "unlisted": problem.others})
