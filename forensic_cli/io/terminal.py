"""A result as a table for people to read."""

import io
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from forensic_cli.io.formatting import render_columns
from forensic_cli.io.messages import printable
from forensic_cli.io.report import Columns, row_count

MAX_ROWS = 1000
DIGITS = 5
PROSE_WIDTH = 56
GAP = 2


class _Shown(NamedTuple):
    name: str
    cells: list[str]
    width: int


def _tagged(texts: list[str], numeric: bool) -> list[tuple[str, bool]]:
    return [(printable(text), numeric) for text in texts]


def _shown(name: str, tagged: list[tuple[str, bool]]) -> _Shown:
    """Text goes to the left and may wrap. Numbers go to the right, with their points in line."""
    texts = [text for text, _ in tagged]
    if not any(numeric and text for text, numeric in tagged):
        return _Shown(name, texts, min(max(map(cell_len, [name, *texts])), PROSE_WIDTH))
    tails = [len(text) - len(text.partition(".")[0].partition("e")[0]) for text in texts]
    longest = max(tails)
    texts = [text + " " * (longest - tail) for text, tail in zip(texts, tails, strict=True)]
    width = max(map(cell_len, [name, *texts]))
    return _Shown(name.rjust(width), [text.rjust(width) for text in texts], width)


def _width(columns: Sequence[_Shown]) -> int:
    return sum(column.width + GAP for column in columns) - GAP


def _blocks(columns: Sequence[_Shown], width: int) -> Iterator[list[_Shown]]:
    """Columns that do not fit go on below, again led by the first: no number is ever cut."""
    block = [columns[0]]
    for column in columns[1:]:
        if len(block) > 1 and _width([*block, column]) > width:
            yield block
            block = [columns[0]]
        block.append(column)
    yield block


def terminal_table(chunks: Iterable[Columns], notes: Sequence[str], on_terminal: bool) -> str:
    """The first rows, then the notes. Only a real terminal has styles and a limited width."""
    cells: dict[str, list[tuple[str, bool]]] = {}
    total = 0
    for chunk in chunks:
        cells = cells or {name: [] for name in chunk}
        for batch in render_columns(chunk, _tagged, DIGITS, max(0, MAX_ROWS - total)):
            for column, more in zip(cells.values(), batch, strict=True):
                column += more
        total += row_count(chunk)
    columns = [_shown(printable(name), column) for name, column in cells.items()]
    width = shutil.get_terminal_size().columns if on_terminal else max(_width(columns), 100)
    rule = box.SIMPLE_HEAD if (sys.stdout.encoding or "").lower().startswith("utf") else None

    buffer = io.StringIO()
    console = Console(file=buffer, force_terminal=on_terminal, height=25)
    for block in _blocks(columns, width):
        table = Table(
            box=rule, show_edge=False, pad_edge=False, padding=(0, GAP - bool(rule), 0, 0)
        )
        for shown in block:
            table.add_column(Text(shown.name), width=shown.width, overflow="fold")
        for row in zip(*(shown.cells for shown in block), strict=True):
            table.add_row(*map(Text, row))
        console.width = max(width, _width(block) + GAP)
        console.print(table, "")
    console.width = width
    if total > MAX_ROWS:
        notes = [f"{total - MAX_ROWS:,} more rows are left out; a file or a pipe gets all.", *notes]
    for note in notes:
        console.print(Text(printable(note)))
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines()).rstrip() + "\n"
