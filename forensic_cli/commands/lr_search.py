"""`forensic lr search`."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from forensic_cli.arrays import Coded
from forensic_cli.commands.genetic_options import GeneticOptions, model_in_force
from forensic_cli.commands.hypothesis_options import HYPOTHESES, chosen_form, rival_options
from forensic_cli.commands.options import AllowEmpty, comma_list, inputs, option
from forensic_cli.errors import InputError, listing
from forensic_cli.genetics.markers import Marker, choose_markers
from forensic_cli.genetics.model import MarkerModel
from forensic_cli.genetics.ranking import Hits
from forensic_cli.genetics.relationships import RELATIONSHIPS, named_relationship
from forensic_cli.genetics.search import Question, Search, family_question, relatives_question
from forensic_cli.genetics.study import independent_markers
from forensic_cli.io.messages import progress
from forensic_cli.io.numbers import parse_log10
from forensic_cli.io.pedigrees import read_pedigree
from forensic_cli.io.profiles import read_profiles, stream_profiles
from forensic_cli.io.report import Column, Report, lr_columns

COLUMNS = {
    "target": "The target's id, or the missing person's.",
    "relationship": "The name from --relationship, or missing.",
    "rank": "From 1 in each list. Ties keep the database's order.",
    "id": "The profile in the database.",
    "lr, log10_lr": "The total LR, as lr kinship and combine give it.",
    "markers": "How many were typed on both sides.",
    "mismatches": "How many of those are impossible without a mutation.",
    "case, item": "TARGET:RELATIONSHIP:ID and dna, which make each hit a case of evidence.",
}
_SEARCH = "forensic lr search examples/familial-search/database.tsv \\\n"
EXAMPLES = [
    f"{_SEARCH}  --freqs examples/synthetic-freqs.tsv --target examples/familial-search/stain.tsv"
    " \\\n  --relationship parent-child,full-siblings --top 3",
    f"{_SEARCH}  --freqs examples/synthetic-freqs.tsv --missing grandchild --min-lr 100 \\\n"
    "  --pedigree examples/missing-grandchild/family.ped \\\n"
    "  --given examples/missing-grandchild/references.tsv",
]
_FORMS: list[tuple[str, ...]] = [
    ("relationship", "target", "versus"),
    ("pedigree", "missing", "given"),
]
ALTERNATIVES = rival_options(_FORMS)
DEFAULT_TOP = 10
SAME_PERSON_DROPOUT = 0.01
# Marks a marker whose drop-out no option and no row of --marker-model has set.
_UNSET = -1.0


def _with_default_dropout(markers: Sequence[Marker], relationship: str) -> list[Marker]:
    """A direct search allows for drop-out, so that one lost allele does not lose the hit."""
    dropout = SAME_PERSON_DROPOUT if relationship == "same-person" else 0.0
    return [
        m._replace(model=m.model._replace(dropout=dropout)) if m.model.dropout == _UNSET else m
        for m in markers
    ]


def _columns(question: Question, hits: Hits, ids: Sequence[str]) -> dict[str, Column]:
    leads = [f"{target}:{relationship}:" for target, relationship in question.lists]
    return {
        "target": Coded([target for target, _ in question.lists], hits.list),
        "relationship": Coded([relationship for _, relationship in question.lists], hits.list),
        "rank": hits.ranks(),
        "id": ids,
        **lr_columns(hits.log10_lr),
        "markers": hits.markers,
        "mismatches": hits.mismatches,
        "case": [leads[own] + sample for own, sample in zip(hits.list.tolist(), ids, strict=True)],
        "item": Coded(["dna"], np.zeros_like(hits.list)),
    }


def _models(question: Question) -> tuple[list[str], dict[str, Any]]:
    """The model in force, named by relationship where a default drop-out makes them differ."""
    of_lists = {question.lists[query.lists[0]][1]: query.markers for query in question.queries}
    models = {name: model_in_force(markers) for name, markers in of_lists.items()}
    first, *others = models.values()
    if all(model == first for model in others):
        return first
    notes = [f"{name}: {note}" for name, (own, _) in models.items() for note in own]
    records = [r | {"relationship": n} for n, (_, own) in models.items() for r in own["genetic"]]
    return notes, {"genetic": records}


def run(
    genetics: GeneticOptions,
    files: Annotated[list[str] | None, inputs("DATABASE", "Files of profiles.")] = None,
    target: Annotated[
        str | None, option("--target", "FILE", "The profiles to search for.", HYPOTHESES)
    ] = None,
    relationship: Annotated[
        str | None,
        option("--relationship", "A,B", f"Target first: {listing(RELATIONSHIPS)}.", HYPOTHESES),
    ] = None,
    versus: Annotated[
        str | None, option("--versus", "NAME", "Hd for each pair. Default: unrelated.", HYPOTHESES)
    ] = None,
    pedigree: Annotated[
        str | None, option("--pedigree", "FILE", "The family of a missing person.", HYPOTHESES)
    ] = None,
    missing: Annotated[
        str | None, option("--missing", "ID", "The missing person in that pedigree.", HYPOTHESES)
    ] = None,
    given: Annotated[
        str | None, option("--given", "FILE", "The profiles of that family.", HYPOTHESES)
    ] = None,
    add_founders: Annotated[
        bool,
        option("--add-founders", None, "Add parents who have no row of their own.", HYPOTHESES),
    ] = False,
    top: Annotated[
        int | None,
        option("--top", "K", "Rows a list; 0 is all. Default: 10, or all with --min-lr.", min=0),
    ] = None,
    min_lr: Annotated[str | None, option("--min-lr", "X", "Keep hits with LR ≥ X.")] = None,
    exclude_self: Annotated[
        bool, option("--exclude-self", None, "Skip the target's own id in the database.")
    ] = False,
    allow_empty: AllowEmpty = False,
) -> Report:
    """Rank a database of profiles against people or a family.

    Give --target with one or more relationships, or --pedigree, --missing and --given. Each target
    and relationship has its own list, best first. For same-person, --dropout defaults to 0.01.
    A TSV or CSV database in the standard layout may have any size.
    """
    values = {"relationship": relationship, "target": target, "versus": versus, "given": given}
    chosen_form(values | {"pedigree": pedigree, "missing": missing}, _FORMS)
    names = [named_relationship(name).pedigree.name for name in comma_list(relationship)]
    if not (source := target if names else given):
        raise InputError("give --target with --relationship, or --pedigree, --missing and --given")
    log10_min_lr = -math.inf if min_lr is None else parse_log10(min_lr, "--min-lr")
    default = MarkerModel(dropout=_UNSET if "same-person" in names else 0.0)
    table, wanted = genetics.read_markers(default=default), comma_list(genetics.markers)
    family = read_pedigree(pedigree, add_founders) if pedigree else None
    known = read_profiles([source], named=family.people if family else ())
    markers = independent_markers(table, known, wanted, genetics.skip_unknown_markers)
    dropout_in = set(comma_list(genetics.dropout_in)) or None
    if family and missing:
        question = family_question(family, missing, known, markers, dropout_in)
    else:
        models = [(name, _with_default_dropout(markers, name)) for name in names]
        question = relatives_question(known, models, versus or "unrelated", dropout_in)

    if top is None:
        top = DEFAULT_TOP if min_lr is None else 0
    search = Search(question, top or None, log10_min_lr, exclude_self)
    with progress("Searching", None) as advance:
        for path in files or ["-"]:
            for number, chunk in enumerate(stream_profiles(path, allow_empty)):
                if number == 0 and not wanted:  # a misspelt marker must not hide an exclusion
                    choose_markers(table, chunk.markers, (), genetics.skip_unknown_markers)
                search.add(chunk)
                advance(len(chunk.ids))
    columns = _columns(question, *search.result())
    notes, model = _models(question)
    return Report(columns, [f"Profiles searched: {search.profiles:,}.", *notes], model)
