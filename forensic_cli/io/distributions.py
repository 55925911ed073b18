"""Distribution tables, in and out: `item`, `lr`, `p_hp`, `p_hd`, or `item`, `value`, `p`."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from forensic_cli.arrays import Coded, Floats
from forensic_cli.distribution.variable import Variable, from_outcomes
from forensic_cli.errors import InputError, listing
from forensic_cli.io.cells import merge_coded
from forensic_cli.io.evidence import read_log10_lr
from forensic_cli.io.numbers import parse_log10
from forensic_cli.io.report import Column, FromLog10
from forensic_cli.io.source import Source
from forensic_cli.io.table import Table, read_chunks
from forensic_cli.names import marker_key

SUM_TOLERANCE = 1e-6
# Past this, the log of a value is too coarse in a double to tell a tie.
MOST_LOG10 = 1_000_000


class Distributions(NamedTuple):
    """Independent variables. Without `has_truths`, the one column `p` stands for both truths."""

    variables: Sequence[Variable]
    has_truths: bool


class _Chunk(NamedTuple):
    input_name: str
    has_truths: bool
    items: Coded
    log10_lr: Floats
    p_hp: Floats
    p_hd: Floats


def distribution_columns(variables: Sequence[Variable]) -> dict[str, Column]:
    """The columns of a distribution table, a row for each value of each variable."""
    item = np.repeat(np.arange(len(variables)), [len(variable) for variable in variables])
    return {
        "item": Coded([variable.name for variable in variables], item),
        "lr": FromLog10(np.concatenate([[], *(variable.log10_lr for variable in variables)])),
        "p_hp": np.concatenate([[], *(variable.p_hp for variable in variables)]),
        "p_hd": np.concatenate([[], *(variable.p_hd for variable in variables)]),
    }


def is_distribution(table: Table) -> bool:
    """Whether a table gives chances under the two truths, as evidence does not."""
    return table.find("p_hp") is not None or table.find("p_hd") is not None


def _probabilities(table: Table, name: str) -> Floats:
    column = table.require(name)
    chances = table.numbers(column)
    if len(faulty := np.flatnonzero((chances < 0) | np.isinf(chances))):
        row = int(faulty[0])
        fault = "negative" if chances[row] < 0 else "no probability"
        raise table.error(row, column, f"{table.columns[column][row]} is {fault}")
    return chances


def _chunk(table: Table) -> _Chunk:
    has_truths = is_distribution(table)
    if not has_truths and table.find("p") is None:
        raise InputError(
            f"{table.name} is no distribution table: that has item, lr, p_hp and p_hd, "
            f"or item, value and p; its header is {listing(table.header)}"
        )
    items = table.names(table.require("item", "marker"))
    if table.find("lr", "log10_lr") is None or (not has_truths and "value" in table.keys):
        log10_lr = table.log10s(table.require("value", "lr"))
    else:
        log10_lr = read_log10_lr(table)
    if len(extreme := np.flatnonzero(np.isfinite(log10_lr) & (np.abs(log10_lr) > MOST_LOG10))):
        raise table.error(int(extreme[0]), None, f"the value is past the limit of 1e±{MOST_LOG10}")
    p_hp = _probabilities(table, "p_hp" if has_truths else "p")
    p_hd = _probabilities(table, "p_hd") if has_truths else p_hp
    return _Chunk(table.name, has_truths, items, log10_lr, p_hp, p_hd)


def _inputs_with(chunks: Sequence[_Chunk], *items: str) -> str:
    holders = (c.input_name for c in chunks if any(item in c.items.labels for item in items))
    return listing(dict.fromkeys(holders))


def _check_spellings(chunks: Sequence[_Chunk], items: Sequence[str]) -> None:
    """Two spellings of a marker would pass as independent items, and count it twice."""
    first: dict[str, str] = {}
    for item in items:
        if (other := first.setdefault(marker_key(item), item)) != item:
            raise InputError(
                f"{_inputs_with(chunks, other, item)}: {other} and {item} are one marker, "
                "spelled two ways or given twice; its probabilities must sum to 1 under one name"
            )


def _rescaled(chunks: Sequence[_Chunk], items: Coded, chances: Floats, column: str) -> Floats:
    sums = np.bincount(items.codes, chances, len(items.labels))
    # The slack lets 0.999999, which is just within the tolerance, pass in spite of rounding.
    if len(faulty := np.flatnonzero(np.abs(sums - 1) > SUM_TOLERANCE * (1 + 1e-9))):
        item, total = items.labels[int(faulty[0])], float(sums[faulty[0]])
        twice = "; is it given twice?" if abs(total - 2) < 1e-3 else ""
        raise InputError(
            f"{_inputs_with(chunks, item)}: the probabilities ({column}) of {item} "
            f"sum to {total:.9g}, not 1{twice}"
        )
    rescaled: Floats = chances / sums[items.codes]
    return rescaled


def _known_lr(number: int, text: str) -> _Chunk:
    item, certain = Coded([f"lr{number}"], np.zeros(1, np.int32)), np.ones(1)
    return _Chunk("--lr", True, item, np.array([parse_log10(text, "--lr")]), certain, certain)


def join_distributions(tables: Iterable[Iterable[Table]], lrs: Sequence[str] = ()) -> Distributions:
    """Join inputs that are open already, each as its chunks, and LRs that are known, as text.

    An item's rows may stand anywhere.
    """
    chunks = [_chunk(table) for stream in tables for table in stream]
    chunks += [_known_lr(number, text) for number, text in enumerate(lrs, 1)]
    kinds = {chunk.has_truths: chunk.input_name for chunk in chunks}
    if len(kinds) > 1:
        raise InputError(
            f"{kinds[True]} has p_hp and p_hd, but {kinds[False]} has only p: they do not combine"
        )
    has_truths = True in kinds
    items = merge_coded([chunk.items for chunk in chunks])
    names = list(items.labels)
    if not names:
        return Distributions([], has_truths)
    if has_truths:
        _check_spellings(chunks, names)
    log10_lr = np.concatenate([chunk.log10_lr for chunk in chunks])
    p_hp = np.concatenate([chunk.p_hp for chunk in chunks])
    p_hd = np.concatenate([chunk.p_hd for chunk in chunks])
    p_hp = _rescaled(chunks, items, p_hp, "p_hp" if has_truths else "p")
    p_hd = _rescaled(chunks, items, p_hd, "p_hd") if has_truths else p_hp
    order = np.argsort(items.codes, kind="stable")
    rows_of_items = np.split(order, np.cumsum(np.bincount(items.codes))[:-1])
    variables = [
        from_outcomes(name, log10_lr[rows], p_hp[rows], p_hd[rows], tolerance=0)
        for name, rows in zip(names, rows_of_items, strict=True)
    ]
    return Distributions(variables, has_truths)


def read_distributions(paths: Sequence[str], allow_empty: bool = False) -> Distributions:
    """Read distribution tables, in which rows with one `item` are one variable."""
    return join_distributions(
        read_chunks(Source(path, "a distribution table"), allow_empty) for path in paths
    )
