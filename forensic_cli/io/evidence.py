"""Evidence tables, in and out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forensic_cli.arrays import Bools, Coded, Floats, Ints
from forensic_cli.errors import InputError
from forensic_cli.evidence.joining import EVERY_CASE, HD, HP, NO_TRUTH, Rows, join
from forensic_cli.evidence.table import Evidence
from forensic_cli.io.cells import Generated, chain, empty_rows, first_row, merge_coded
from forensic_cli.io.numbers import parse_log10
from forensic_cli.io.report import Column, lr_columns
from forensic_cli.io.source import Source
from forensic_cli.io.table import Table, read_chunks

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


def _chunk(table: Table) -> _Chunk:
    name, unit, lines = table.name, table.unit, table.lines
    case, item = table.find("case"), table.find("item", "marker")
    truth, mismatch = table.find("truth"), table.find("mismatch")
    without = table.find("log10_lr_without")
    return _Chunk(
        places=Generated(len(lines), lambda row: f"{name}, {unit} {lines[row]}"),
        row_names=Generated(len(lines), lambda row: f"{name}:{lines[row]}"),
        case=None if case is None else table.coded(case),
        items=None if item is None else table.coded(item),
        log10_lr=read_log10_lr(table),
        truth=None if truth is None else read_truth(table, truth),
        mismatch=None if mismatch is None else _read_mismatch(table, mismatch),
        log10_lr_without=None if without is None else table.numbers(without, blanks=[""]),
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


def _cases(inputs: Sequence[Sequence[_Chunk]]) -> Coded:
    flagged = [
        (chunk, named) for chunks in inputs for named in [_has_cases(chunks)] for chunk in chunks
    ]
    merged = merge_coded([chunk.case for chunk, named in flagged if named and chunk.case])
    if all(named for _, named in flagged):
        return merged
    labels, codes, start = [merged.labels], [], 0
    for chunk, named in flagged:
        count = len(chunk.log10_lr)
        if named:
            codes.append(merged.codes[start : start + count])
            start += count
        elif chunk.items is None and chunk.truth is not None:
            codes.append(np.arange(count, dtype=np.int32) + sum(map(len, labels)))
            labels.append(chunk.row_names)
        else:
            codes.append(np.full(count, EVERY_CASE, np.int32))
    return Coded(chain(labels), np.concatenate(codes))


def _items(chunks: Sequence[_Chunk]) -> tuple[Coded, int]:
    """The items, and how many labels are the users' own. A row without one is named FILE:LINE."""
    merged = merge_coded([chunk.items for chunk in chunks if chunk.items])
    named = list(merged.labels)
    if all(chunk.items for chunk in chunks) and "" not in named:
        return Coded(named, merged.codes), len(named)
    labels = chain([named, *(chunk.row_names for chunk in chunks)])
    codes = np.arange(len(named), len(labels), dtype=np.int32)
    has_item = np.repeat([bool(chunk.items) for chunk in chunks], [len(c.log10_lr) for c in chunks])
    blank = named.index("") if "" in named else -1
    codes[has_item] = np.where(merged.codes == blank, codes[has_item], merged.codes)
    return Coded(labels, codes), len(named)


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


def _rows(tables: Iterable[Iterable[Table]], lrs: Sequence[str]) -> Rows:
    names, inputs = [], []
    for stream in tables:
        chunks = []
        for table in stream:
            chunks.append(_chunk(table))
        if table.name in names:
            raise InputError(f"{table.name} is named twice, so its items would be counted twice")
        names.append(table.name)
        inputs.append(chunks)
    if lrs:
        items = [f"lr{number}" for number in range(1, len(lrs) + 1)]
        weights = np.array([parse_log10(text, "--lr") for text in lrs])
        names.append("--lr")
        inputs.append(
            [_Chunk(["--lr"] * len(lrs), items, None, Coded(items, np.arange(len(lrs))), weights)]
        )
    if not inputs:
        raise InputError("there is no evidence: name a file, or give LRs with --lr")
    chunks = [chunk for chunks in inputs for chunk in chunks]
    item_column, named_items = _items(chunks)
    truth = _optional(chunks, "truth", np.int8(NO_TRUTH))
    return Rows(
        input_names=names,
        input_bounds=np.cumsum([0, *(sum(len(c.log10_lr) for c in chunks) for chunks in inputs)]),
        places=chain([chunk.places for chunk in chunks]),
        case=_cases(inputs),
        items=item_column,
        named_items=named_items,
        log10_lr=np.concatenate([chunk.log10_lr for chunk in chunks]),
        truth=None if truth is None or (len(truth) and (truth == NO_TRUTH).all()) else truth,
        mismatch=_optional(chunks, "mismatch", np.int32(0)),
        log10_lr_without=_optional(chunks, "log10_lr_without", np.nan),
    )


def join_tables(tables: Iterable[Iterable[Table]], lrs: Sequence[str] = ()) -> Evidence:
    """Join inputs that are open already, each as its chunks, and the LRs given as text."""
    return join(_rows(tables, lrs))


def read_evidence(
    paths: Sequence[str], lrs: Sequence[str] = (), allow_empty: bool = False
) -> Evidence:
    """Read evidence tables of any length and join them by case."""
    return join_tables((read_chunks(Source(path, "evidence"), allow_empty) for path in paths), lrs)


def truth_column(is_hp: Bools) -> Coded:
    return Coded(["hd", "hp"], is_hp.astype(np.int8))


def evidence_columns(evidence: Evidence) -> dict[str, Column]:
    """The columns of an evidence table, a row per item."""
    case = evidence.case_of_rows()
    columns: dict[str, Column] = {"case": Coded(evidence.cases, case), "item": evidence.items}
    columns |= lr_columns(evidence.log10_lr)
    if evidence.is_hp is not None:
        columns["truth"] = truth_column(evidence.is_hp[case])
    if evidence.mismatch is not None:
        columns["mismatch"] = evidence.mismatch
    if evidence.log10_lr_without is not None:
        columns["log10_lr_without"] = evidence.log10_lr_without
    return columns
