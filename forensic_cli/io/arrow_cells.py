"""Large blocks of delimited text, split and held by pyarrow.

Arrays cross to numpy by DLPack and from Python as buffers, because pyarrow's own conversions
import pandas where it is installed, which costs more than reading a million rows.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from forensic_cli.arrays import Coded, Floats, Ints
from forensic_cli.io.cells import PackedCells

MANY_CELLS = 1 << 22

# The default pool keeps freed blocks, which doubles the peak of a streamed read.
pa.set_memory_pool(pa.system_memory_pool())


def _to_numpy(array: Any) -> Any:
    return np.from_dlpack(array)


def _from_list(cells: Sequence[str]) -> Any:
    data = [cell.encode() for cell in cells]
    offsets = np.cumsum([0, *map(len, data)], dtype=np.int32)
    return pa.StringArray.from_buffers(
        len(data), pa.py_buffer(offsets), pa.py_buffer(b"".join(data))
    )


def _take(array: Any, rows: Ints) -> Any:
    return array.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, pa.py_buffer(rows)]))


def _first_occurrences(array: Any, parts: int = 16) -> Ints:
    """For each text, the first row that has it.

    One hash table for 30 million distinct texts takes 3 GB. Equal texts have equal sums of
    bytes, so the texts are parted by that sum and each part gets a small table.
    """
    _, offsets, data = array.buffers()
    ends = np.frombuffer(offsets, np.int32)[array.offset : array.offset + len(array) + 1]
    running = np.zeros(ends[-1] + 1, np.uint8)
    np.cumsum(np.frombuffer(data, np.uint8, ends[-1]), dtype=np.uint8, out=running[1:])
    part_of = np.diff(running[ends]) % parts
    del running
    first = np.empty(len(array), np.int32)
    for part in range(parts):
        if len(rows := np.flatnonzero(part_of == part)):
            codes = _to_numpy(_take(array, rows).dictionary_encode().indices)
            is_new = np.diff(np.maximum.accumulate(codes), prepend=-1) > 0
            first[rows] = rows[is_new][codes]
    return first


class ArrowCells(PackedCells):
    def __init__(self, array: Any) -> None:
        self._array = array

    def __len__(self) -> int:
        return len(self._array)

    def __iter__(self) -> Iterator[str]:
        return iter(self[:])

    def __contains__(self, value: object) -> bool:
        return bool(self._matches(value).any())

    def _matches(self, value: object) -> Any:
        equal = pc.equal(self._array, _from_list([str(value)])[0])
        return _to_numpy(equal.cast(pa.int8()))

    def index(self, value: object, start: int = 0, stop: int | None = None) -> int:
        if not len(rows := np.flatnonzero(self._matches(value)[start:stop])):
            raise ValueError(value)
        return start + int(rows[0])

    def texts(self, rows: range) -> list[str]:
        if not rows:
            return []
        low, high = sorted((rows[0], rows[-1]))
        texts: list[str] = self._array[low : high + 1].to_pylist()
        return texts[:: rows.step]

    def coded(self) -> Coded:
        if len(self) > MANY_CELLS:
            first = _first_occurrences(self._array)
            is_new = first == np.arange(len(first), dtype=np.int32)
            labels = self._array if is_new.all() else _take(self._array, np.flatnonzero(is_new))
            return Coded(ArrowCells(labels), (np.cumsum(is_new, dtype=np.int32) - 1)[first])
        encoded = self._array.dictionary_encode()
        return Coded(ArrowCells(encoded.dictionary), _to_numpy(encoded.indices))

    def floats(self) -> Floats | None:
        try:
            return np.array(_to_numpy(self._array.cast(pa.float64())))
        except pa.ArrowInvalid:
            return None

    def concatenate(self, columns: Sequence[Sequence[str]]) -> "ArrowCells":
        arrays = [c._array if isinstance(c, ArrowCells) else _from_list(c) for c in columns]
        return ArrowCells(pa.concat_arrays(arrays))


class Split(NamedTuple):
    """`rows` is the lines of the block that are not empty, from 0, or None if that is all."""

    columns: list[Sequence[str]]
    line_count: int
    rows: Ints | None = None


def split_columns(text: str, delimiter: str, width: int) -> Split | None:
    """The columns of a block, if each of its lines is empty or is a row of `width` cells.

    Anything else gives None, and is for the row-by-row reader to read or to name.
    """
    if "\0" in text or ('"' in text and ' "' in text):
        return None
    data = text.encode() + (b"\n" if text.endswith("\n") else b"\n\n")
    names = [str(index) for index in range(width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=len(data) + 1
            ),
            pyarrow.csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    # The empty line that was added is a row of its own, unless a quote is still open.
    if '"' in text and table.num_rows != len(data.splitlines()):
        return None
    table = table.slice(0, table.num_rows - 1)
    arrays = [
        column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        for column in table.columns
    ]
    if '"' in text or " " in text or not text.isascii() or (delimiter != "\t" and "\t" in text):
        arrays = [pc.utf8_trim_whitespace(array) for array in arrays]
    empty = np.ones(table.num_rows, bool)
    for array in arrays:
        empty &= _to_numpy(pc.binary_length(array)) == 0
        if not empty.any():
            return Split([ArrowCells(array) for array in arrays], table.num_rows)
    rows = np.flatnonzero(~empty).astype(np.int64)
    indices = pa.Array.from_buffers(pa.int64(), len(rows), [None, pa.py_buffer(rows)])
    return Split([ArrowCells(array.take(indices)) for array in arrays], table.num_rows, rows)
