"""Evidence tables, in and out."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forensic_cli.arrays import Bools, Coded, Floats, Ints
from forensic_cli.errors import InputError
from forensic_cli.evidence.joining import EVERY_CASE, Input, Rows, join
from forensic_cli.evidence.table import HD, HP, NO_TRUTH, Evidence
from forensic_cli.io.cells import Generated, chain, empty_rows, first_row, merge_coded
from forensic_cli.io.numbers import parse_log10
from forensic_cli.io.report import Column, lr_columns
from forensic_cli.io.source import Source
from forensic_cli.io.table import Table, read_chunks

# Past this a double holds no decimal of a weight, and sums of weights could overflow.
MAX_BANS = 1e15
_TRUTHS = {"hp": HP, "hd": HD, "": NO_TRUTH}


@dataclass(frozen=True)
class _Chunk:
    """A run of rows from one input, with its text already turned into codes and numbers."""

    places: Sequence[str]
    row_names: Sequence[str]
    case: Coded | None
    items: Coded | None
    log10_lr: Floats
    truth: Ints | None = None
    mismatch: Ints | None = None
    log10_lr_without: Floats | None = None
    hypotheses: Coded | None = None


def read_log10_lr(table: Table) -> Floats:
    """Either `log10_lr` or `lr` is enough, and the first wins."""
    logs = table.find("log10_lr")
    if logs is None:
        return table.log10s(table.require("lr", "log10_lr"))
    plain = table.find("lr")
    weights = table.numbers(logs, blanks=[] if plain is None else [""])
    if plain is not None and (absent := np.isnan(weights)).any():
        weights[absent] = table.log10s(plain, blanks=[""])[absent]
        if len(empty := np.flatnonzero(np.isnan(weights))):
            raise table.error(int(empty[0]), plain, "the cell is empty")
    return weights


def read_truth(table: Table, column: int) -> Ints:
    """`HP`, `HD`, or `NO_TRUTH` for an empty cell."""
    words = table.coded(column)
    for label, word in enumerate(words.labels):
        if word.lower() not in _TRUTHS:
            raise table.error(first_row(words, label), column, f"{word} is neither hp nor hd")
    return np.array([_TRUTHS[word.lower()] for word in words.labels], np.int8)[words.codes]


def _read_mismatch(table: Table, column: int) -> Ints:
    counts = np.nan_to_num(table.numbers(column, blanks=[""]), posinf=-1)
    if len(faulty := np.flatnonzero((counts < 0) | (counts > 1e6) | (counts % 1 != 0))):
        row = int(faulty[0])
        raise table.error(row, column, f"{table.columns[column][row]} is not a count")
    return counts.astype(np.int32)


def _within_limit(table: Table, log10_lr: Floats) -> Floats:
    size = np.abs(log10_lr)
    if len(faulty := np.flatnonzero((size > MAX_BANS) & (size < np.inf))):
        row = int(faulty[0])
        cause = f"a log10 LR of {log10_lr[row]:g} is past the limit of {MAX_BANS:g}; is it an LR?"
        raise table.error(row, None, cause)
    return log10_lr


def _read_hypotheses(table: Table, column: int, log10_lr: Floats) -> Coded:
    hypotheses = table.names(column)
    items = table.names(table.require("item", "marker"))  # only its name joins an item's rows
    if len(infinite := np.flatnonzero(log10_lr == np.inf)):
        row = int(infinite[0])
        likelihood = f"the likelihood of {items.label(row)} under {hypotheses.label(row)}"
        cause = f"{likelihood} is infinite (inf)"
        raise table.error(row, None, f"{cause}; give the other hypotheses 0 instead")
    return hypotheses


def _chunk(table: Table, with_hypotheses: bool) -> _Chunk:
    name, unit, lines = table.name, table.unit, table.lines
    case, item = table.find("case"), table.find("item", "marker")
    truth, mismatch = table.find("truth"), table.find("mismatch")
    without = table.find("log10_lr_without")
    hypothesis = table.find("hypothesis") if with_hypotheses else None
    log10_lr = _within_limit(table, read_log10_lr(table))
    return _Chunk(
        places=Generated(len(lines), lambda row: f"{name}, {unit} {lines[row]}"),
        row_names=Generated(len(lines), lambda row: f"{name}:{lines[row]}"),
        case=None if case is None else table.coded(case),
        items=None if item is None else table.coded(item),
        log10_lr=log10_lr,
        truth=None if truth is None else read_truth(table, truth),
        mismatch=None if mismatch is None else _read_mismatch(table, mismatch),
        log10_lr_without=None
        if without is None
        else _within_limit(table, table.numbers(without, [""])),
        hypotheses=None if hypothesis is None else _read_hypotheses(table, hypothesis, log10_lr),
    )


def _has_cases(chunks: Sequence[_Chunk]) -> bool:
    """Whether an input names its cases, which it must then do in every row."""
    named = [(chunk, chunk.case) for chunk in chunks if chunk.case is not None]
    if not any(len(case.labels) > 1 or any(case.labels) for _, case in named):
        return False
    for chunk, case in named:
        if len(empty := empty_rows(case)):
            raise InputError(f"{chunk.places[int(empty[0])]}: the case is empty, unlike others")
    return True


def _describe(name: str, chunks: Sequence[_Chunk], start: int) -> Input:
    rows = slice(start, start + sum(len(chunk.log10_lr) for chunk in chunks))
    is_sample = chunks[0].items is None and any(
        chunk.truth is not None and (chunk.truth != NO_TRUTH).any() for chunk in chunks
    )
    return Input(name, rows, _has_cases(chunks), is_sample)


def _cases(inputs: Sequence[Input], chunks_of: Sequence[Sequence[_Chunk]]) -> Coded:
    """In a sample without cases each row is one, named FILE:LINE."""
    parts, codes = [], np.full(inputs[-1].rows.stop, EVERY_CASE, np.int32)
    has_case = np.zeros(len(codes), bool)
    for each, chunks in zip(inputs, chunks_of, strict=True):
        has_case[each.rows] = each.names_cases or each.is_sample
        if each.names_cases:
            parts += [chunk.case for chunk in chunks if chunk.case is not None]
        elif each.is_sample:
            parts += [
                Coded(c.row_names, np.arange(len(c.log10_lr), dtype=np.int32)) for c in chunks
            ]
    if any(each.names_cases for each in inputs):
        labels, codes[has_case] = merge_coded(parts)
    else:
        labels = chain([part.labels for part in parts])
        codes[has_case] = np.arange(len(labels), dtype=np.int32)
    return Coded(labels, codes)


def _items(chunks: Sequence[_Chunk]) -> tuple[Coded, int]:
    """The items, and how many labels are the users' own. A row without one is named FILE:LINE."""
    merged = merge_coded([chunk.items for chunk in chunks if chunk.items])
    named = merged.labels
    if all(chunk.items for chunk in chunks) and "" not in named:
        return merged, len(named)
    labels = chain([named, *(chunk.row_names for chunk in chunks)])
    codes = np.arange(len(named), len(labels), dtype=np.int32)
    has_item = np.repeat([bool(chunk.items) for chunk in chunks], [len(c.log10_lr) for c in chunks])
    blank = named.index("") if "" in named else -1
    codes[has_item] = np.where(merged.codes == blank, codes[has_item], merged.codes)
    return Coded(labels, codes), len(named)


def _hypotheses(inputs: Sequence[Input], chunks_of: Sequence[Sequence[_Chunk]]) -> Coded | None:
    parts = [chunk.hypotheses for chunks in chunks_of for chunk in chunks if chunk.hypotheses]
    for each, chunks in zip(inputs, chunks_of, strict=True):
        if parts and chunks[0].hypotheses is None:
            raise InputError(f"{each.name} has no column hypothesis, while another input has")
    return merge_coded(parts) if parts else None


def _optional(chunks: Sequence[_Chunk], field: str, fill: Any) -> NDArray[Any] | None:
    parts = [getattr(chunk, field) for chunk in chunks]
    if all(part is None for part in parts):
        return None
    return np.concatenate(
        [
            np.full(len(chunk.log10_lr), fill) if part is None else part
            for chunk, part in zip(chunks, parts, strict=True)
        ]
    )


def _given_lrs(lrs: Sequence[str]) -> _Chunk:
    items = [f"lr{number}" for number in range(1, len(lrs) + 1)]
    weights = np.array([parse_log10(text, "--lr") for text in lrs])
    return _Chunk(["--lr"] * len(lrs), items, None, Coded(items, np.arange(len(lrs))), weights)


def _rows(tables: Iterable[Iterable[Table]], lrs: Sequence[str], with_hypotheses: bool) -> Rows:
    given = [_given_lrs(lrs)] if lrs else []
    inputs: list[Input] = []
    chunks_of: list[list[_Chunk]] = []

    def add(name: str, chunks: list[_Chunk]) -> None:
        inputs.append(_describe(name, chunks, inputs[-1].rows.stop if inputs else 0))
        chunks_of.append(chunks)

    for stream in tables:
        named = [(table.name, _chunk(table, with_hypotheses)) for table in stream]
        add(named[0][0], [chunk for _, chunk in named])
    if given:
        add("--lr", given)
    if not inputs:
        raise InputError("there is no evidence: name a file, or give LRs with --lr")
    chunks = [chunk for chunks in chunks_of for chunk in chunks]
    case = _cases(inputs, chunks_of)
    items, named_items = _items(chunks)
    truth = _optional(chunks, "truth", np.int8(NO_TRUTH))
    return Rows(
        inputs=inputs,
        places=chain([chunk.places for chunk in chunks]),
        case=case,
        items=items,
        named_items=named_items,
        log10_lr=np.concatenate([chunk.log10_lr for chunk in chunks]),
        truth=None if truth is None or (len(truth) and (truth == NO_TRUTH).all()) else truth,
        mismatch=_optional(chunks, "mismatch", np.int32(0)),
        log10_lr_without=_optional(chunks, "log10_lr_without", np.nan),
        hypotheses=_hypotheses(inputs, chunks_of),
    )


def join_tables(
    tables: Iterable[Iterable[Table]], lrs: Sequence[str] = (), with_hypotheses: bool = False
) -> Evidence:
    """Join inputs that are open already, each as its chunks, and the LRs given as text.

    A `hypothesis` column is read only `with_hypotheses`.
    """
    rows = _rows(tables, lrs, with_hypotheses)
    if len(rows.log10_lr) > 10**7:
        from pyarrow import system_memory_pool

        # The allocator would keep the freed chunks, which may be over a gigabyte.
        system_memory_pool().release_unused()
    evidence = join(rows)
    # Rows without items are named by their file, so the join cannot see that they repeat.
    paths = [os.path.realpath(each.name) for each in rows.inputs]
    for each, path in zip(rows.inputs, paths, strict=True):
        if paths.count(path) > 1:
            raise InputError(f"{each.name} is named twice, so its rows would be counted twice")
    return evidence


def read_evidence(
    paths: Sequence[str],
    lrs: Sequence[str] = (),
    allow_empty: bool = False,
    with_hypotheses: bool = False,
) -> Evidence:
    """Read evidence tables of any length and join them by case."""
    tables = (read_chunks(Source(path, "evidence"), allow_empty) for path in paths)
    return join_tables(tables, lrs, with_hypotheses)


def truth_column(truth: Bools | Ints) -> Coded:
    """From `is_hp`, or from `HP`, `HD` and `NO_TRUTH`."""
    return Coded(["", "hd", "hp"], truth.astype(np.int8) - NO_TRUTH)


def item_column(items: Coded) -> Coded:
    """Some rows' items with only the labels that they use, as there may be one for every row."""
    if len(items.labels) <= len(items.codes):
        return items
    used, codes = np.unique(items.codes, return_inverse=True)
    return Coded([items.labels[code] for code in used.tolist()], codes)


def evidence_columns(evidence: Evidence) -> dict[str, Column]:
    """The columns of an evidence table, a row per item."""
    case = evidence.case_of_rows()
    columns: dict[str, Column] = {
        "case": Coded(evidence.cases, case),
        "item": item_column(evidence.items),
    }
    columns |= lr_columns(evidence.log10_lr)
    if (truths := evidence.truths()) is not None:
        columns["truth"] = truth_column(truths[case])
    if evidence.mismatch is not None:
        columns["mismatch"] = evidence.mismatch
    if evidence.log10_lr_without is not None:
        columns["log10_lr_without"] = evidence.log10_lr_without
    return columns
