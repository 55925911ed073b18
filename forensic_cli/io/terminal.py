"""A result as a table for people to read."""

import io
import shutil
import sys
from collections.abc import Iterable, Sequence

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
PROSE_WIDTH = 60


def _tagged(texts: list[str], numeric: bool) -> list[tuple[str, bool]]:
    return [(printable(text), numeric) for text in texts]


def _aligned(numbers: list[str]) -> list[str]:
    """Pad on the right, so that decimal points line up in a right-justified column."""
    tails = [len(text) - len(text.partition(".")[0].partition("e")[0]) for text in numbers]
    widest = max(tails, default=0)
    # Rich would strip ordinary spaces from the end of a justified cell.
    return [text + "\0" * (widest - tail) for text, tail in zip(numbers, tails, strict=True)]


def terminal_table(chunks: Iterable[Columns], notes: Sequence[str], styled: bool) -> str:
    """The first rows, at their natural width: a number is never cut or folded to fit."""
    shown: dict[str, list[tuple[str, bool]]] = {}
    total = 0
    for chunk in chunks:
        shown = shown or {name: [] for name in chunk}
        for batch in render_columns(chunk, _tagged, DIGITS, max(0, MAX_ROWS - total)):
            for cells, more in zip(shown.values(), batch, strict=True):
                cells += more
        total += row_count(chunk)

    unicode = (sys.stdout.encoding or "").lower().startswith("utf")
    table = Table(box=box.SIMPLE_HEAD if unicode else box.ASCII2, show_edge=False, pad_edge=False)
    columns, width = [], 0
    for name, cells in shown.items():
        texts = [text for text, _ in cells]
        needed = max(map(cell_len, [printable(name), *texts]))
        if any(numeric and text for text, numeric in cells):
            texts = _aligned(texts)
            needed = max(needed, *map(len, texts))
            texts = [text.rjust(needed).replace("\0", " ") for text in texts]
            table.add_column(Text(printable(name).rjust(needed)), no_wrap=True)
        else:
            needed = min(needed, PROSE_WIDTH)
            table.add_column(Text(printable(name)), max_width=needed, overflow="fold")
        columns.append(texts)
        width += needed + 3
    for row in zip(*columns, strict=True):
        table.add_row(*map(Text, row))

    buffer = io.StringIO()
    width = max(width, shutil.get_terminal_size().columns)
    console = Console(file=buffer, force_terminal=styled, width=width, height=25)
    console.print(table)
    cut = [f"{total - MAX_ROWS:,} more rows are left out; write to a file or pipe to see all."]
    for number, note in enumerate([*(cut if total > MAX_ROWS else []), *notes]):
        console.print(Text("\n" * (number == 0) + printable(note)))
    return "".join(line.rstrip() + "\n" for line in buffer.getvalue().splitlines())
