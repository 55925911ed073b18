"""`forensic lr network`."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import typer

from forensic_cli.commands.options import AllowEmpty, option
from forensic_cli.errors import InputError, naming, warn
from forensic_cli.io.messages import progress
from forensic_cli.io.networks.cases import (
    one_case,
    parse_hypotheses,
    parse_observations,
    read_cases,
    weight_columns,
)
from forensic_cli.io.networks.formats import read_network
from forensic_cli.io.report import Columns, FromLog10, Report
from forensic_cli.io.source import Source
from forensic_cli.io.table import read_table
from forensic_cli.networks.network import Network
from forensic_cli.networks.weighing import Observation, log10_posteriors, weigh

COLUMNS = {
    "case": "The case, if the findings come from a table.",
    "item": "The node of the finding.",
    "lr, log10_lr": "Its LR given the findings before it. The rows multiply to the case's LR.",
    "truth": "hp or hd, if the table has it.",
    "state": "The state found.",
    "numerator, denominator": "P(finding | earlier findings, background), under Hp and under Hd.",
    "log10_lr_without": "The weight of all the other findings, inferred without this one.",
    "node, state, prior, posterior": "With --posteriors: belief before and after the findings.",
}
EXAMPLES = [
    "forensic lr network examples/networks/sprinkler.yaml --hypothesis Rain=yes --finding Wet=yes",
    "forensic lr network examples/networks/sprinkler.yaml --posteriors --finding Wet=yes",
    "forensic lr network examples/networks/painting.yaml examples/networks/paintings.tsv"
    " --hypothesis Origin=studio --versus forgery | forensic fragility",
]


def _posterior_columns(
    network: Network, background: Sequence[Observation], findings: Sequence[Observation]
) -> Columns:
    posterior = log10_posteriors(network, [*background, *findings])
    prior = log10_posteriors(network, background) if findings else posterior
    return {
        "node": [node.name for node in network.nodes for _ in node.states],
        "state": [state for node in network.nodes for state in node.states],
        "prior": FromLog10(np.concatenate(prior)),
        "posterior": FromLog10(np.concatenate(posterior)),
    }


def run(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="The network: .yaml, .net, .xdsl or .bif.")
    ],
    cases: Annotated[
        str | None,
        typer.Argument(
            metavar="[CASES]",
            help="Without --finding: a table with case and a column per node, or standard input.",
        ),
    ] = None,
    hypothesis: Annotated[str | None, option("--hypothesis", "NODE=STATE", "Hp.")] = None,
    versus: Annotated[
        list[str] | None,
        option(
            "--versus", "STATE", "A state of that node for Hd; repeatable. Default: all others."
        ),
    ] = None,
    finding: Annotated[
        list[str] | None, option("--finding", "NODE=STATE", "A finding to weigh; repeatable.")
    ] = None,
    assume: Annotated[
        list[str] | None,
        option("--assume", "NODE=STATE", "Background that holds under Hp and Hd; repeatable."),
    ] = None,
    posteriors: Annotated[
        bool, option("--posteriors", None, "Write the probability of every state instead.")
    ] = False,
    allow_empty: AllowEmpty = False,
) -> Report:
    """Weigh findings exactly with a Bayesian network.

    There is a row for each finding, conditional on those before it, so the rows multiply to the
    LR of all the findings however they depend on each other.
    """
    if cases is not None and (finding or posteriors):
        raise InputError(f"{cases}: no table is read with --finding or --posteriors")
    network = read_network(file)
    background = parse_observations(network, "--assume", assume)
    findings = parse_observations(network, "--finding", finding)
    hypotheses = None if hypothesis is None else parse_hypotheses(network, hypothesis, versus)
    model = {"background": [network.nodes[node].label(state) for node, state in background]}
    notes = [f"Background: {', '.join(model['background'])}."] if background else []
    if posteriors:
        with naming(file):
            return Report(_posterior_columns(network, background, findings), notes, model)
    if hypotheses is None:
        raise InputError("name Hp with --hypothesis NODE=STATE, or ask for --posteriors")

    if findings:
        weighed = one_case(findings)
    else:
        source = Source(cases or "-", "findings (--finding NODE=STATE) or a table of cases")
        weighed = read_cases(read_table(source, allow_empty), network)
    with progress("Weighing", len(weighed.findings.states)) as advance, naming(file):
        weights = weigh(network, hypotheses, weighed.findings, background, advance)
    label = network.nodes[hypotheses.node].label
    model |= {"hp": [label(hypotheses.hp)], "hd": [label(state) for state in hypotheses.hd]}
    hd = " or ".join(model["hd"])
    if len(hypotheses.hd) > 1 and not versus:
        warn(
            f"Hd is {hd}, weighted by their probabilities in the network, so the LR depends on "
            "that prior; name the states of Hd with --versus"
        )
    notes.insert(0, f"Hp: {label(hypotheses.hp)}. Hd: {hd}.")
    return Report(weight_columns(network, weighed, weights), notes, model)
