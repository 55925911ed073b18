import numpy as np

from tests.benchmarks.workload import Workload
from tests.dvi.disasters import FILES, FREQS, Disaster, Population, simulate, write_table

SOLVE = f"forensic dvi solve {FILES}"


def disaster(folder, missing):
    simulate(folder, Disaster(missing, fragments=7))


def closed(folder, missing):
    simulate(folder, Disaster(missing, unlisted=0, found=1, fragments=1))


def lr_table(folder, pairs):
    """A square table in which each person's references are of some strength."""
    rng, size = np.random.default_rng(3), round(pairs**0.5)
    spread = rng.choice([0.0, 1.0, 2.0, 3.0, 4.0], size)
    logs = spread**2 * np.log(10) / 2 * (2 * np.eye(size) - 1) + spread * rng.normal(
        size=(size,) * 2
    )
    rows = ((f"V{v}", f"M{m}", f"{own:.4f}") for (v, m), own in np.ndenumerate(logs))
    write_table(folder / "lrs.tsv", [("victim", "missing", "log10_lr"), *rows])


def even_table(folder, _):
    rows = ((f"V{v}", f"M{m}", 1 + (7 * v + 3 * m) % 11) for v in range(20) for m in range(20))
    write_table(folder / "lrs.tsv", [("victim", "missing", "lr"), *rows])


def one_family(folder, children):
    """Some siblings and their father are missing, and their mother gives the reference."""
    population = Population(20, 0.002, np.random.default_rng(3))
    people = {"fa": population.person(), "mo": population.person()}
    people |= {f"child{n}": population.person(people["fa"], people["mo"]) for n in range(children)}
    rows = [("fa", 0, 0, "M", 1), ("mo", 0, 0, "F", 0)]
    rows += [(f"child{n}", "fa", "mo", "MF"[n % 2], 1) for n in range(children)]
    write_table(folder / "pedigree.tsv", [("id", "father", "mother", "sex", "missing"), *rows])
    header = ["id", *population.table]
    write_table(folder / "am.tsv", [header, ["mo", *population.cells(people.pop("mo"))]])
    remains = ([f"V{n}", *population.cells(genes)] for n, genes in enumerate(people.values()))
    write_table(folder / "pm.tsv", [header, *remains])


def api_solve(_):
    from forensic_cli.dvi.event import make_event
    from forensic_cli.dvi.fragments import merge_fragments
    from forensic_cli.dvi.joint import solve_contest
    from forensic_cli.dvi.pairs import genotype_pairs
    from forensic_cli.dvi.posteriors import all_at_once
    from forensic_cli.dvi.problem import Problem
    from forensic_cli.genetics.markers import make_markers
    from forensic_cli.genetics.model import MarkerModel
    from forensic_cli.io.dvi_tables import missing_people
    from forensic_cli.io.frequencies import read_frequencies
    from forensic_cli.io.pedigrees import read_pedigree_file
    from forensic_cli.io.profiles import read_profiles

    remains, given = read_profiles(["pm.tsv"]), read_profiles(["am.tsv"])
    file = read_pedigree_file("pedigree.tsv")
    markers = make_markers(read_frequencies(str(FREQS)), MarkerModel(dropout=0.01))

    def solve():
        event = make_event(remains, given, file.pedigree, missing_people(file), markers)
        problem = Problem(genotype_pairs(event, merge_fragments(event)))
        posed = problem.pose()
        return all_at_once(problem, posed, solve_contest(posed.contest, posed.incomplete))

    return solve


WORKLOADS = [
    Workload("dvi pairs", f"forensic dvi pairs {FILES}", 100, "missing", disaster),
    Workload(
        "dvi pairs, --min-lr", f"forensic dvi pairs {FILES} --min-lr 100", 300, "missing", disaster
    ),
    Workload("dvi solve", SOLVE, 300, "missing", disaster),
    Workload("dvi solve, the same by API", api_solve, 300, "missing", disaster),
    Workload("dvi solve, --level body", f"{SOLVE} --level body", 300, "missing", disaster),
    Workload("dvi solve, --assignments", f"{SOLVE} --assignments 10", 30, "missing", disaster),
    Workload("dvi solve, --plot", f"{SOLVE} --plot matrix.png", 30, "missing", disaster),
    Workload("dvi solve, closed list", f"{SOLVE} --unlisted 0", 100, "missing", closed),
    Workload("dvi solve, nine of one family", SOLVE, prepare=lambda at, _: one_family(at, 8)),
    Workload("dvi solve, LR table", "forensic dvi solve lrs.tsv", 100_000, "pairs", lr_table),
    Workload("dvi solve, exact 20 × 20", "forensic dvi solve lrs.tsv", prepare=even_table),
]
