"""`forensic glass compare`."""

from typing import Annotated, Any, Literal

from forensic_cli.commands.glass_options import MODEL, ScaleOptions
from forensic_cli.commands.options import AllowEmpty, PlotFile, inputs, option
from forensic_cli.errors import InputError, listing, warn
from forensic_cli.glass.two_level import Between, fit_two_level, halves, samples
from forensic_cli.io.figure import save_figure
from forensic_cli.io.glass import read_glass
from forensic_cli.io.glass_results import source_evidence
from forensic_cli.io.report import Report

COLUMNS = {
    "case": "CONTROL:RECOVERED.",
    "item": "The words glass source.",
    "lr, log10_lr": "The LR for one source against two; calibrated and limited by default.",
    "source_a, source_b": "The control and the recovered item.",
    "score": "log10 of the two-level model's own LR.",
    "truth": "With --with-truth: hp if the two names are equal, else hd.",
}
EXAMPLES = [
    "forensic glass compare examples/glass/synthetic-questioned.tsv "
    "--control examples/glass/synthetic-control.tsv "
    "--background examples/glass/synthetic-database.tsv",
]
MAX_PAIRS = 30_000_000


def run(
    background: Annotated[
        str, option("--background", "FILE", "Measurements of many sources, several fragments each.")
    ],
    scale: ScaleOptions,
    files: Annotated[list[str] | None, inputs("RECOVERED", "The recovered glass.")] = None,
    control: Annotated[
        str | None, option("--control", "FILE", "Measurements of the known sources.")
    ] = None,
    between: Annotated[
        Between, option("--between", None, "The distribution of sources.", MODEL)
    ] = "kde",
    calibration: Annotated[
        Literal["pav", "none"],
        option("--calibration", None, "none writes the model's own, overconfident LR.", MODEL),
    ] = "pav",
    with_truth: Annotated[
        bool,
        option(
            "--with-truth",
            None,
            "Add truth from the names. Without --control, compare the halves of each item.",
        ),
    ] = False,
    allow_empty: AllowEmpty = False,
    plot: PlotFile = None,
) -> Report:
    """The LR that a control and a recovered item of glass share a source, for every pair.

    This is Aitken and Lucy's two-level model, calibrated on the background. Never multiply its LR
    by that of glass classify for the same measurements.
    """
    if control is None and not with_truth:
        raise InputError("give --control FILE, or --with-truth to compare the halves of each item")
    population = scale.measurements(read_glass([background]))
    questioned = read_glass(files, allow_empty).measurements(population.scale)
    if control is None:
        controls, recovered = halves(questioned)
    else:
        controls = samples(read_glass([control]).measurements(population.scale))
        recovered = samples(questioned)
    if (pairs := len(controls.names) * len(recovered.names)) > MAX_PAIRS:
        raise InputError(f"{pairs:,} pairs are past the limit of {MAX_PAIRS:,}; split the files")

    model, curve = fit_two_level(population, between), None
    if calibration == "pav":
        from forensic_cli.glass.source_calibration import calibrate_sources

        curve = calibrate_sources(population, between)
    for caution in (*model.cautions(), *(curve.cautions() if curve else ())):
        warn(caution)
    compared = {*controls.names, *recovered.names}
    if with_truth and (again := [name for name in population.names if name in compared]):
        warn(
            f"these items are in the background too, which flatters a validation: {listing(again)}"
        )
    log10_lr = score = model.log10_lr(controls, recovered)
    notes = [f"{len(population.names):,} background items, {between}; {population.scale}"]
    in_force: dict[str, Any] = {"scale": str(population.scale), "between": between}
    if curve:
        log10_lr = curve.log10_lr(score.ravel()).reshape(score.shape)
        in_force["calibration"] = curve.summary()
        notes.append(
            f"The background supports log10 LRs from {curve.log10_lr_min:g} to "
            f"{curve.log10_lr_max:g}"
        )
    if plot and recovered.names:
        from forensic_cli.plots.glass import source_figure

        save_figure(plot, source_figure(controls.names, recovered.names, log10_lr))
    return Report(
        source_evidence(controls, recovered, log10_lr, score, with_truth), notes, in_force
    )
