"""`forensic dvi pairs`."""

from typing import Annotated

from forensic_cli.commands.dvi_options import EventOptions
from forensic_cli.commands.genetic_options import GeneticOptions
from forensic_cli.commands.options import inputs, option
from forensic_cli.io.dvi_results import pair_chunks
from forensic_cli.io.numbers import parse_log10
from forensic_cli.io.report import Report

COLUMNS = {
    "case": "VICTIM=MISSING, by which other evidence joins.",
    "item": "dna.",
    "victim": "The body, named after its sample with the most markers.",
    "missing": "The missing person.",
    "lr, log10_lr": "The body is this person, against its being unrelated to the family.",
    "family": "The person's family.",
    "samples": "The samples that were merged into the body.",
}
EXAMPLES = [
    "forensic dvi pairs examples/crash/remains.tsv --given examples/crash/references.tsv \\\n"
    "  --pedigree examples/crash/families.tsv --freqs examples/synthetic-freqs.tsv --min-lr 100",
]


def run(
    source: EventOptions,
    genetics: GeneticOptions,
    files: Annotated[list[str] | None, inputs("REMAINS", "Post-mortem profiles.")] = None,
    min_lr: Annotated[
        str,
        option("--min-lr", "X", "Drop rows below X, but for each body's and person's best."),
    ] = "0",
) -> Report:
    """Compute the LR of every body for every missing person.

    Samples that are beyond doubt from one person are merged first. Without --dropout, remains
    have a drop-out of 0.01 and references none; --dropout-in also takes the word remains. Do not
    use --min-lr before forensic combine, where a dropped pair would come back without its DNA.
    """
    log10_min_lr = parse_log10(min_lr, "--min-lr")
    event = source.read(files, genetics)
    pairs = source.weigh(event)
    notes, model = source.in_force(event, genetics)
    counts = (
        f"Samples: {len(pairs.samples):,}; bodies: {len(pairs.bodies):,}; "
        f"missing: {len(pairs.people):,}."
    )
    return Report(pair_chunks(event, pairs, pairs.at_least(log10_min_lr)), [counts, *notes], model)
