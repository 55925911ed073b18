"""Glass types and sources."""

from pathlib import Path

from forensic_cli.glass.cross_validation import cross_validate, dealt_folds
from forensic_cli.glass.settings import Settings
from forensic_cli.glass.source_calibration import calibrate_sources
from forensic_cli.glass.two_level import fit_two_level, halves
from forensic_cli.glass.type_model import fit
from forensic_cli.io.glass import read_glass
from forensic_cli.io.glass_model import save_type_model
from tests.benchmarks.workload import Workload
from tests.glass import synthetic

USUAL = 320


def write_known(folder, items):
    (folder / "known.tsv").write_text(synthetic.database(items, replicates=3))


def read(name):
    files = read_glass([name])
    return files.measurements(files.scale("O", "sqrt")), files.of_items("type")


def write_model_and_questioned(folder, items):
    write_known(folder, USUAL)
    save_type_model(
        str(folder / "model.json"), fit(*read(str(folder / "known.tsv")), Settings())[0]
    )
    (folder / "asked.tsv").write_text(synthetic.database(items, 2, "q", fragments=2))


def write_pairs(folder, pairs):
    write_known(folder, 2 * USUAL)
    (folder / "asked.tsv").write_text(synthetic.database(round(pairs**0.5), 2, "q"))


def api_cv(items):
    write_known(Path(), items)
    data, types = read("known.tsv")
    return lambda: cross_validate(data, types, dealt_folds(types, 5, 1), Settings())


def api_classify(items):
    write_model_and_questioned(Path(), items)
    model, (asked, _) = fit(*read("known.tsv"), Settings())[0], read("asked.tsv")
    return lambda: model.assess(asked)


def api_compare(pairs):
    write_pairs(Path(), pairs)
    (known, _), (asked, _) = read("known.tsv"), read("asked.tsv")
    return lambda: calibrate_sources(known).log10_lr(
        fit_two_level(known).log10_lr(*halves(asked)).ravel()
    )


def on_known(name, line, items=USUAL):
    return Workload(f"glass {name}", f"forensic glass {line}", items, "items", write_known)


CLASSIFY = "forensic glass classify asked.tsv --model model.json"
COMPARE = "forensic glass compare asked.tsv --background known.tsv --with-truth"
WORKLOADS = [
    on_known("fit", "fit known.tsv --save model.json"),
    on_known("cv", "cv known.tsv"),
    on_known("cv --joint", "cv known.tsv --joint", 60),
    on_known(
        "cv, four fixed methods", "cv known.tsv --method none,configurations,hierarchical,kmeans"
    ),
    on_known("cv --method forest", "cv known.tsv --method forest", 60),
    on_known(
        "compare, by background",
        "compare examples/glass/synthetic-questioned.tsv --background known.tsv "
        "--control examples/glass/synthetic-control.tsv",
    ),
    Workload("glass classify", CLASSIFY, 100, "items", write_model_and_questioned),
    Workload("glass compare", COMPARE, 100_000, "pairs", write_pairs),
    Workload(
        "glass compare, normal and uncalibrated",
        f"{COMPARE} --between normal --calibration none",
        100_000,
        "pairs",
        write_pairs,
    ),
    Workload("glass cv, by API", api_cv, 60, "items"),
    Workload("glass classify, by API", api_classify, 100, "items"),
    Workload("glass compare, by API", api_compare, 100_000, "pairs"),
]
