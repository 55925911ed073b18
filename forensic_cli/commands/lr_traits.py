"""`forensic lr traits`."""

from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

import numpy as np

from forensic_cli.arrays import Coded
from forensic_cli.commands.options import AllowEmpty, inputs, option
from forensic_cli.errors import InputError, listing, naming
from forensic_cli.evidence.traits import TraitOfPeople, of_one_person, weigh, with_error
from forensic_cli.io.dates import DateOrder
from forensic_cli.io.report import Column, Columns, Report, lr_columns
from forensic_cli.io.strict_yaml import Text
from forensic_cli.io.trait_records import Records, read_people, read_records
from forensic_cli.io.trait_values import number
from forensic_cli.io.traits import read_trait_distributions, read_traits

COLUMNS = {
    "case": "The record's id; RECORD=PERSON with --people, and @RATE is added by --vary.",
    "item": "The trait.",
    "lr, log10_lr": "P(record | the missing person) / P(record | the population).",
    "error": "The error rate, with --vary.",
    "p_hp, p_hd": "With --distribution, the chance of that LR under each hypothesis.",
}
EXAMPLES = [
    "forensic lr traits --traits examples/traits/person.yaml examples/traits/records.tsv",
    "forensic lr traits --traits examples/traits/person.yaml examples/traits/records.tsv"
    " --vary age=0.01,0.05,0.2 | forensic combine",
    "forensic lr traits --traits examples/traits/person.yaml examples/traits/records.tsv"
    " --people examples/traits/missing.tsv",
    "forensic lr traits --traits examples/traits/person.yaml --distribution",
]
ALTERNATIVES = [("distribution", "people"), ("distribution", "vary")]
CHUNK_ROWS = 1 << 20


class _Run(NamedTuple):
    """One pass over the records. `endings` follow a record's id, one for each missing person."""

    traits: Sequence[TraitOfPeople]
    endings: Sequence[str]
    error: float | None = None


def _varied(plain: _Run, vary: Sequence[str]) -> list[_Run]:
    if len(vary) > 1:
        raise InputError("--vary takes one trait at a time")
    name, _, listed = (part.strip() for part in vary[0].rpartition("="))
    texts = [text.strip() for text in listed.split(",")]
    if not name or not all(texts):
        raise InputError(f"--vary {vary[0]}: expected a trait and rates, such as sex=0.01,0.05")
    rates = [number(Text(text, "--vary"), Text(name), 0, 1) for text in texts]
    if len(set(rates)) < len(rates):
        raise InputError(f"--vary {vary[0]}: a rate is given twice")
    with naming("--vary"):
        return [
            _Run(with_error(plain.traits, name, rate), [f"{e}@{text}" for e in plain.endings], rate)
            for text, rate in zip(texts, rates, strict=True)
        ]


def _evidence(records: Records, names: list[str], runs: Sequence[_Run]) -> Iterator[Columns]:
    for traits, endings, error in runs:
        step = max(1, CHUNK_ROWS // (len(endings) * len(names)))
        for start in range(0, max(1, len(records.ids)), step):
            part = slice(start, start + step)
            cases = [record + ending for record in records.ids[part] for ending in endings]
            log10_lr = weigh(traits, [values[part] for values in records.values]).ravel()
            case, item = np.divmod(np.arange(len(log10_lr)), len(names))
            chunk: dict[str, Column] = {"case": Coded(cases, case), "item": Coded(names, item)}
            chunk |= lr_columns(log10_lr)
            if error is not None:
                chunk["error"] = np.full(len(log10_lr), error)
            yield chunk


def run(
    traits: Annotated[
        str, option("--traits", "FILE", "YAML: each trait's value, error and population.")
    ],
    files: Annotated[
        list[str] | None, inputs("FILE", "Records: id, and a column for each trait.")
    ] = None,
    people: Annotated[
        str | None,
        option("--people", "FILE", "Several missing people: id, and their own values."),
    ] = None,
    vary: Annotated[
        list[str] | None,
        option("--vary", "TRAIT=E,E", "Repeat the output for each error rate of one trait."),
    ] = None,
    distribution: Annotated[
        bool,
        option("--distribution", None, "Read no records; write each trait's distribution of LRs."),
    ] = False,
    date_order: Annotated[
        DateOrder | None,
        option("--date-order", None, "Whether 01/02/1976 has its day or its month first."),
    ] = None,
    allow_empty: AllowEmpty = False,
) -> Report:
    """Weigh sex, age, dates, pigmentation and other traits.

    Each record is compared with the missing person and with the population, allowing for errors
    of recording. An empty cell or an absent column gives LR 1, so that no candidate is lost.
    """
    if distribution:
        from forensic_cli.io.distributions import distribution_columns

        if files or people or vary:
            raise InputError("--distribution takes no records, --people or --vary")
        return Report(distribution_columns(read_trait_distributions(traits, date_order)))

    model = read_traits(traits, date_order, needs_person=people is None)
    records = read_records(files or ["-"], model, date_order, allow_empty, people is not None)
    if people is None:
        plain = _Run([of_one_person(trait) for trait in model], [""])
    else:
        missing = read_people(people, model, records, date_order)
        plain = _Run(missing.traits, [f"={person}" for person in missing.ids])
    runs = _varied(plain, vary) if vary else [plain]
    absent = [name for trait in model for name in trait.columns if name not in records.columns]
    notes = [f"The records have no column for {listing(absent)}."] if absent else []
    names = [trait.name for trait in model]
    return Report(_evidence(records, names, runs), notes, {"traits": names})
