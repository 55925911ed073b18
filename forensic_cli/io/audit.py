"""The record of a run, which --audit appends to a log as one line of JSON."""

import os
import time
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from typing import Any

from forensic_cli import __version__
from forensic_cli.errors import InputError

FORMAT = "forensic-audit/1"


class Digest:
    """The SHA-256 of a stream, which is reported only if the stream was seen to its end."""

    def __init__(self, name: str, wanted: bool) -> None:
        self.name = name
        self.complete = False
        self._hash = None
        if wanted:
            from hashlib import sha256

            self._hash = sha256()

    def update(self, data: bytes) -> None:
        if self._hash is not None:
            self._hash.update(data)

    def describe(self) -> dict[str, str | None]:
        value = self._hash.hexdigest() if self._hash is not None and self.complete else None
        return {"name": self.name, "sha256": value}


class Record:
    """What a run has read, said and written so far."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.arguments = list(arguments)
        self.started = time.gmtime()
        self.options: Mapping[str, Any] = {}
        self.model: Mapping[str, Any] = {}
        self.warnings: list[str] = []
        self.inputs: list[Digest] = []
        self.output: Digest | None = None
        self.saved: list[Digest] = []
        self.read_standard_input = False
        self._log: int | None = None

    def open_log(self, path: str | None) -> None:
        """Open the log before any work, so that no result goes unrecorded for want of it."""
        if path:
            try:
                self._log = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
            except (
                FileNotFoundError,
                PermissionError,
                IsADirectoryError,
                NotADirectoryError,
            ) as error:
                raise InputError(f"--audit {path}: {error.strerror}") from None

    def digest(self, name: str, always: bool = False) -> Digest:
        return Digest(name, always or self._log is not None)

    def append_to_log(self, status: int, error: str) -> None:
        if self._log is None:
            return
        import fcntl
        import json

        entry = {
            "format": FORMAT,
            "version": __version__,
            "time": time.strftime("%Y-%m-%dT%H:%M:%SZ", self.started),
            "arguments": self.arguments,
            "options": {k: _plain(v) for k, v in self.options.items() if v is not None},
            "model": self.model or None,
            "seed": self.options.get("seed"),
            "inputs": [digest.describe() for digest in self.inputs],
            "output": self.output and self.output.describe(),
            "saved": [digest.describe() for digest in self.saved],
            "warnings": self.warnings,
            "error": error or None,
            "status": status,
        }
        line = json.dumps(entry).encode() + b"\n"
        try:
            fcntl.flock(self._log, fcntl.LOCK_EX)
            size = os.fstat(self._log).st_size
            try:
                while line:
                    line = line[os.write(self._log, line) :]
            except OSError:
                # Half a line would spoil the next run's record too.
                if os.fstat(self._log).st_size > size:
                    os.ftruncate(self._log, size)
                raise
        finally:
            os.close(self._log)


def _plain(value: object) -> object:
    """JSON has no infinity or NaN."""
    return str(value) if isinstance(value, float) and value - value != 0 else value


_CURRENT: ContextVar[Record] = ContextVar("record")


def begin(arguments: Sequence[str]) -> Record:
    record = Record(arguments)
    _CURRENT.set(record)
    return record


def current() -> Record:
    """The record of the running command. Library calls outside one get a record to throw away."""
    return _CURRENT.get(None) or Record([])
