"""`forensic glass fit`."""

import os
from typing import Annotated

import numpy as np

from forensic_cli.commands.glass_options import MODEL, ModelOptions, ScaleOptions
from forensic_cli.commands.options import OUTPUT, PlotFile, inputs, option
from forensic_cli.errors import InputError, warn
from forensic_cli.glass.performance import Performance
from forensic_cli.glass.settings import Method
from forensic_cli.glass.type_model import cautions, fit
from forensic_cli.io.figure import save_figure
from forensic_cli.io.glass import read_glass
from forensic_cli.io.glass_model import save_type_model
from forensic_cli.io.messages import progress
from forensic_cli.io.report import Column, Report

COLUMNS = {
    "type": "A type of glass.",
    "items, measurements": "How many of each it has in training.",
    "accuracy": "The share of its items that are classified rightly when left out.",
    "power": "The power to which likelihoods are raised, against overconfidence.",
    "rhat": "Split R-hat of the sampler's log-likelihood. Chains find different clusters, so it "
    "is often near 2.",
    "mc_error": "The sampling error of an item's probability; above 0.05, raise --chains.",
    "neighbour_weight": "The weight of like items against the mixture, for integrated.",
}
EXAMPLES = [
    'forensic glass fit examples/glass/synthetic-database.tsv --save "$(mktemp)"',
    'forensic glass fit examples/glass/synthetic-database.tsv --save "$(mktemp)" '
    "--method configurations --split Fe,K",
]


def run(
    save: Annotated[str, option("--save", "FILE", "Write the model here, as JSON.", OUTPUT)],
    scale: ScaleOptions,
    choices: ModelOptions,
    files: Annotated[list[str] | None, inputs("FILE", "Measurements of known type.")] = None,
    method: Annotated[
        Method, option("--method", None, "How each type is divided into clusters.", MODEL)
    ] = "integrated",
    plot: PlotFile = None,
) -> Report:
    """Train a model of glass types, for glass classify.

    The input has a row per measurement: item, type, optionally fragment, and a column per element.
    The accuracy shown is a little optimistic; glass cv gives a fair one.
    """
    if os.path.realpath(save) in map(os.path.realpath, files or ()):
        raise InputError(f"--save {save} would overwrite the measurements")
    settings = choices.settings(method)
    known = read_glass(files)
    data, types = scale.measurements(known), known.of_items("type")
    with progress("Fitting", 1) as advance:
        model, left_out = fit(data, types, settings, advance)
    for caution in (*choices.idle([method]), *cautions([model.summary()])):
        warn(caution)
    database = model.database
    performance = Performance(types.labels, left_out.log_posterior(database.shares), types.codes)
    if plot:
        from forensic_cli.plots.glass import performance_figure

        save_figure(plot, performance_figure({f"{method}, leaving one out": performance}))
    save_type_model(save, model)

    table: dict[str, Column] = {
        "type": types.labels,
        "items": database.counts,
        "measurements": np.bincount(types.codes[data.item[data.fragment]]),
        "accuracy": performance.accuracy_by_type(),
    }
    overall = {
        "power": model.pool.power,
        "rhat": model.rhat,
        "mc_error": model.mc_error,
        "neighbour_weight": model.pool.neighbour_weight if method == "integrated" else None,
    }
    table |= {name: [value] * len(types.labels) for name, value in overall.items()}
    return Report(table, [f"Method {method} on {data.scale}"], model.summary())
