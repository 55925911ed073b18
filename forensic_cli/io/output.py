"""Writes a report as TSV, JSON, a workbook or a terminal table."""

import os
import select
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from itertools import chain
from typing import BinaryIO

from forensic_cli.io import audit
from forensic_cli.io.atomic import replace_file
from forensic_cli.io.formatting import beyond_double, render_rows
from forensic_cli.io.report import Columns, Report


def _needs_quotes(text: str) -> bool:
    return "\t" in text or '"' in text or "\n" in text or "\r" in text


def _tsv_cells(texts: list[str], numeric: bool) -> list[str]:
    if numeric or not _needs_quotes("".join(texts)):
        return texts
    return ['"' + text.replace('"', '""') + '"' if _needs_quotes(text) else text for text in texts]


def _tsv(chunks: Iterable[Columns]) -> Iterator[str]:
    """Each newline comes before the next row, so only a finished table ends with one."""
    for number, chunk in enumerate(chunks):
        if number == 0:
            yield "\t".join(_tsv_cells(list(chunk), False))
        for rows in render_rows(chunk, _tsv_cells):
            yield "\n".join(chain([""], map("\t".join, rows)))
    yield "\n"


def _json(chunks: Iterable[Columns]) -> Iterator[str]:
    from json import JSONEncoder

    quote = JSONEncoder(ensure_ascii=False).encode

    def cells(texts: list[str], numeric: bool) -> list[str]:
        return [
            "null" if not text else text if numeric and not beyond_double(text) else quote(text)
            for text in texts
        ]

    separator = "[\n"
    for chunk in chunks:
        template = "{" + ", ".join(quote(name).replace("%", "%%") + ": %s" for name in chunk) + "}"
        for rows in render_rows(chunk, cells):
            yield separator + ",\n".join(template % row for row in rows)
            separator = ",\n"
    yield "[]\n" if separator == "[\n" else "\n]\n"


def _encoded(report: Report, form: str, on_terminal: bool) -> Iterator[bytes]:
    chunks = [report.table] if isinstance(report.table, Mapping) else report.table
    if form == "xlsx":
        from forensic_cli.io.workbook import workbook_bytes

        yield workbook_bytes(chunks)
        return
    if form == "table":
        from forensic_cli.io.terminal import terminal_table

        texts: Iterable[str] = [terminal_table(chunks, report.notes, on_terminal)]
    else:
        texts = _json(chunks) if form == "json" else _tsv(chunks)
    for text in texts:
        yield text.encode(errors="backslashreplace")


def _write_to_pipe(descriptor: int, data: bytes) -> None:
    """Write pieces that the kernel passes whole, none but the last ending in a newline.

    A writer that is killed then cannot leave what looks like a finished table.
    """
    view, start = memoryview(data), 0
    while start < len(data):
        stop = start + select.PIPE_BUF
        while start + 1 < stop < len(data) and data[stop - 1] == ord("\n"):
            stop -= 1
        try:
            start += os.write(descriptor, view[start:stop])
        except BlockingIOError:
            select.select([], [descriptor], [])


def _widen_pipe(descriptor: int) -> None:
    """Let the next stage fall a megabyte behind, so that both can work at once."""
    import fcntl

    with suppress(OSError, AttributeError):  # only Linux can
        fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, 1 << 20)


def _standard_output() -> AbstractContextManager[BinaryIO]:
    if sys.stdout is None:
        raise OSError("standard output is closed")
    return open(sys.stdout.fileno(), "wb", closefd=False)


def write_report(report: Report, path: str | None = None, form: str | None = None) -> None:
    """Write to `path`, or to standard output, in the format asked for or else implied."""
    path = None if path == "-" else path
    record = audit.current()
    record.output = digest = record.digest(path or "standard output")
    with suppress(BrokenPipeError):
        with replace_file(path) if path else _standard_output() as stream:
            on_terminal = stream.isatty()
            implied = {".json": "json", ".xlsx": "xlsx"}.get(
                os.path.splitext(path or "")[1].lower()
            )
            form = form or implied or ("table" if on_terminal else "tsv")
            if is_pipe := stat.S_ISFIFO(os.fstat(stream.fileno()).st_mode):
                _widen_pipe(stream.fileno())
            for data in _encoded(report, form, on_terminal):
                digest.update(data)
                if is_pipe:
                    _write_to_pipe(stream.fileno(), data)
                else:
                    stream.write(data)
        digest.complete = True
