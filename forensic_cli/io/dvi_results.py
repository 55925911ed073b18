"""The tables that the dvi commands write."""

from collections.abc import Iterator

import numpy as np

from forensic_cli.arrays import Bools, Coded
from forensic_cli.dvi.conclusions import CONCLUSIONS, NOBODY, Findings, by_sample
from forensic_cli.dvi.event import NONE, Event
from forensic_cli.dvi.pairs import Pairs
from forensic_cli.dvi.ranking import Ranking
from forensic_cli.io.report import Column, Columns, Repeated, lr_columns

_CHUNK_ROWS = 1 << 18


def pair_chunks(event: Event, pairs: Pairs, kept: Bools) -> Iterator[Columns]:
    """Evidence, with a row for each of the `kept` (bodies, people)."""
    samples: list[list[str]] = [[] for _ in pairs.bodies]
    for sample, own in zip(pairs.samples, pairs.body_of_sample.tolist(), strict=True):
        samples[own].append(sample)
    joined, families = list(map(",".join, samples)), [family.name for family in event.families]
    starts, family_of = [f"{name}=" for name in pairs.bodies], event.family_of_people()
    step = max(1, _CHUNK_ROWS // len(pairs.people))
    for start in range(0, max(1, len(pairs.bodies)), step):
        body, person = np.nonzero(kept[start : start + step])
        body += start
        cases = zip(body.tolist(), person.tolist(), strict=True)
        yield {
            "case": [starts[b] + pairs.people[p] for b, p in cases],
            "item": Coded(["dna"], np.zeros(len(body), np.int8)),
            "victim": Coded(pairs.bodies, body),
            "missing": Coded(pairs.people, person),
            **lr_columns(pairs.log10_lr[body, person]),
            "family": Coded(families, family_of[person]),
            "samples": Coded(joined, body),
        }


def finding_columns(pairs: Pairs, findings: Findings) -> dict[str, Column]:
    sample, row = by_sample(findings, pairs.body_of_sample)
    body, person = findings.body, findings.person
    is_pair = (body != NOBODY) & (person != NOBODY)
    log10_lr = np.full(len(body), np.nan)
    log10_lr[is_pair] = pairs.log10_lr[body[is_pair], person[is_pair]]
    own: dict[str, Column] = {
        "missing": Coded([NONE, *pairs.people], person - NOBODY),
        **lr_columns(log10_lr),
        "posterior": findings.posterior,
        "conclusion": Coded(CONCLUSIONS, findings.conclusion),
        "body": Coded(["", *pairs.bodies], body - NOBODY),
        "method": Coded(["exact", "approximate"], findings.is_rough.astype(np.int8)),
    }
    victim: dict[str, Column] = {"victim": Coded([NONE, *pairs.samples], sample - NOBODY)}
    return victim | {name: Repeated(column, row) for name, column in own.items()}


def ranking_columns(pairs: Pairs, ranking: Ranking) -> dict[str, Column]:
    rank, body = np.indices(ranking.person.shape).reshape(2, -1)
    return {
        "rank": rank + 1,
        "victim": Coded(pairs.bodies, body),
        "missing": Coded([NONE, *pairs.people], ranking.person.ravel() - NOBODY),
        "log10_lr": Repeated(ranking.log10_lr, rank),
        "posterior": Repeated(ranking.posterior, rank),
    }
