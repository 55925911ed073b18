"""The bytes of a file or of standard input, and their decoding."""

import logging
import os
import re
import stat
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import nullcontext
from functools import cached_property

from bs4.dammit import UnicodeDammit

from forensic_cli.errors import InputError
from forensic_cli.io import audit

STANDARD_INPUT = "standard input"
MAX_FILE_BYTES = 200 * 10**6
HEAD_BYTES = 1 << 20
BLOCK_BYTES = 1 << 21


def decode(data: bytes) -> str:
    """UTF-8 with or without BOM, UTF-16 with BOM, or Windows-1252, as NFC."""
    logging.getLogger("bs4").setLevel(logging.ERROR)  # it would remark on an empty input
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup
    return unicodedata.normalize("NFC", text or "")


class Source:
    """One input, read once. `head` is its start, by which its layout is recognised.

    `needs` says what the input should hold, for a user whose terminal would otherwise hang.
    `always_hash` is for the config file, which is read before it can name the audit log.
    """

    def __init__(
        self, path: str | os.PathLike[str], needs: str = "a table", always_hash: bool = False
    ) -> None:
        self.name = STANDARD_INPUT if path == "-" else os.fspath(path)
        self.is_pipe = False
        self._size = 0
        self._limit: int | None = None
        self._blocks = self._read(path, needs, always_hash)
        self.head = next(self._blocks, b"")
        self.is_small = len(self.head) < HEAD_BYTES
        if self.is_small:
            self.head += b"".join(self._blocks)

    def _read(self, path: str | os.PathLike[str], needs: str, always_hash: bool) -> Iterator[bytes]:
        record = audit.current()
        if path == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise InputError(f"this needs {needs}: name a file, or pipe it in")
            if record.read_standard_input:
                raise InputError("standard input (-) can be read only once")
            record.read_standard_input = True
        try:
            opened = nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb")  # noqa: SIM115
        except OSError as error:
            raise InputError(f"{self.name}: {error.strerror}") from None
        digest = record.digest(self.name, always_hash)
        record.inputs.append(digest)
        with opened as stream:
            status = os.fstat(stream.fileno())
            self.is_pipe = not stat.S_ISREG(status.st_mode)
            self._size = status.st_size
            size = HEAD_BYTES
            while block := stream.read(size):
                digest.update(block)
                yield block
                # A table costs something per block and column, so very long lines get more room.
                size = BLOCK_BYTES * (1 if b"\n" in block[-4000:] and b"\n" in block[:4000] else 4)
        digest.complete = True

    @cached_property
    def opening(self) -> str:
        """The start without its BOM, good only for matching ASCII, in any encoding that is read."""
        start = self.head[:2000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
        return start.lstrip().decode("latin-1")

    def is_xml(self) -> bool:
        return re.match(r"<([?!]|[\w:]+[^<>]*>\s*<)", self.opening) is not None

    def is_familias(self) -> bool:
        return self.opening.startswith('"Output from Familias')

    def blocks(self, limit: int | None = MAX_FILE_BYTES) -> Iterator[bytes]:
        """The whole input, a block at a time. One of more than `limit` bytes is refused."""
        self._limit = limit
        size, block = 0, self.head
        while block:
            size += len(block)
            if self._limit is not None and max(size, self._size) > self._limit:
                megabytes = self._limit / 1e6
                raise InputError(f"{self.name} is larger than the limit of {megabytes:g} MB")
            yield block
            block = next(self._blocks, b"")

    def limit(self, size: int) -> None:
        """Put a limit on an input whose first blocks have shown that it cannot be streamed."""
        self._limit = size

    def whole(self, limit: int = MAX_FILE_BYTES) -> bytes:
        return b"".join(self.blocks(limit))

    def text(self, limit: int = MAX_FILE_BYTES) -> str:
        return decode(self.whole(limit))
