"""Reading evidence, combine, trajectory, fragility and lr traits."""

import datetime

import numpy as np

from forensic_cli.arrays import Coded
from forensic_cli.evidence import fragility, trajectory
from forensic_cli.evidence.table import Evidence
from forensic_cli.evidence.traits import of_one_person, weigh
from forensic_cli.io.evidence import evidence_columns, read_evidence
from forensic_cli.io.output import write_report
from forensic_cli.io.report import Report
from forensic_cli.io.trait_records import read_records
from forensic_cli.io.traits import read_traits
from tests.benchmarks.workload import Workload

MARKERS = 15
PERSON = "examples/traits/person.yaml"
TRAITS = f"forensic lr traits --traits {PERSON}"


def generated(cases, items=MARKERS):
    return Evidence(
        [f"hp-{case + 1}" for case in range(cases)],
        np.arange(cases + 1) * items,
        Coded([f"M{item + 1}" for item in range(items)], np.tile(np.arange(items), cases)),
        np.random.default_rng(1).normal(0.2, 0.5, cases * items),
        np.ones(cases, bool),
    )


def save(path, columns):
    write_report(Report(columns), str(path))


def panels(folder, rows):
    save(folder / "evidence.tsv", evidence_columns(generated(rows // MARKERS)))


def totals(folder, rows):
    save(folder / "evidence.tsv", evidence_columns(generated(rows, 1)))


def one_case(folder, rows):
    save(folder / "evidence.tsv", evidence_columns(generated(1, rows)))


def two_inputs(folder, rows):
    panels(folder, rows)
    cases = generated(rows // MARKERS, 1)
    save(folder / "ages.tsv", {"case": cases.cases[::-1], "log10_lr": cases.log10_lr})


def dependent(folder, rows):
    evidence = generated(rows // MARKERS)
    without = {"log10_lr_without": evidence.without() + evidence.log10_lr / 3}
    save(folder / "evidence.tsv", evidence_columns(evidence) | without)


def five_hypotheses(folder, rows):
    evidence = generated(rows // (5 * MARKERS), 5 * MARKERS)
    item, hypothesis = np.divmod(evidence.items.codes, 5)
    columns = {"item": Coded(evidence.items.labels, item), "hypothesis": Coded("ABCDE", hypothesis)}
    save(folder / "evidence.tsv", evidence_columns(evidence) | columns)


def people(count, ages):
    rng, first = np.random.default_rng(count), datetime.date(1962, 1, 1)

    def drawn(words):
        return Coded(words, rng.integers(0, len(words), count))

    return {
        "id": [f"P{number}" for number in range(count)],
        "sex": drawn(["F", "M", ""]),
        "age": drawn(ages),
        "born": drawn([str(first + datetime.timedelta(days)) for days in range(12_000)]),
        "hair": drawn(["black", "brown", "blond", ""]),
        "eye": drawn(["brown", "blue", ""]),
    }


def records(folder, count):
    save(folder / "records.tsv", people(count, [str(age) for age in range(80)]))


def disaster(folder, count):
    records(folder, count)
    save(folder / "missing.tsv", people(300, [f"{age}-{age + 10}" for age in range(70)]))


def api_read(_):
    return lambda: read_evidence(["evidence.tsv"]).totals()


def api_trajectory(rows):
    paths = trajectory.of_two(generated(rows // MARKERS), -3.0)
    return lambda: list(trajectory.summaries(paths))


def api_fragility(rows):
    evidence = generated(rows // MARKERS)
    return lambda: fragility.assess(evidence, fragility.Criteria(0.2, 4.0))


def api_traits(_):
    traits = read_traits(PERSON)
    values = read_records(["records.tsv"], traits).values
    return lambda: weigh([of_one_person(trait) for trait in traits], values)


def on_rows(name, line, prepare=panels, rows=100_000):
    return Workload(name, f"forensic {line} evidence.tsv", rows, "rows", prepare)


WORKLOADS = [
    Workload("combine, small", "forensic combine examples/evidence.tsv --prior 0.01 --scale enfsi"),
    on_rows("combine", "combine --prior 0.01 --scale enfsi"),
    on_rows("combine, a row per case", "combine", totals, 50_000),
    on_rows("combine, one case", "combine", one_case, 50_000),
    on_rows("combine, --merge", "combine --merge --lr 2 ages.tsv", two_inputs),
    Workload("combine, reading, by API", api_read, 100_000, "rows", panels),
    Workload("trajectory, small", "forensic trajectory examples/evidence.tsv"),
    Workload("trajectory, --plot", "forensic trajectory examples/evidence.tsv --plot belief.png"),
    on_rows("trajectory", "trajectory", rows=22_500),
    on_rows("trajectory, --summary", "trajectory --summary"),
    on_rows("trajectory, hypotheses", "trajectory --summary", five_hypotheses),
    Workload("trajectory, by API", api_trajectory, 100_000, "rows"),
    Workload("fragility, small", "forensic fragility examples/evidence.tsv --cutoff 0.2"),
    Workload("fragility, --plot", "forensic fragility examples/evidence.tsv --plot bars.png"),
    on_rows("fragility", "fragility --cutoff 0.2 --threshold 1000"),
    on_rows("fragility, dependent rows", "fragility", dependent),
    on_rows("fragility, --leave-one-out", "fragility --leave-one-out"),
    on_rows("fragility, --calibrate", "fragility --calibrate"),
    Workload("fragility, by API", api_fragility, 100_000, "rows"),
    Workload("lr traits, small", f"{TRAITS} examples/traits/records.tsv"),
    Workload("lr traits, --distribution", f"{TRAITS} --distribution"),
    Workload("lr traits", f"{TRAITS} records.tsv", 20_000, "records", records),
    Workload(
        "lr traits, --vary", f"{TRAITS} records.tsv --vary age=0,.1,.2", 10_000, "records", records
    ),
    Workload(
        "lr traits, --people",
        f"{TRAITS} records.tsv --people missing.tsv",
        300,
        "records",
        disaster,
    ),
    Workload("lr traits, by API", api_traits, 20_000, "records", records),
]
