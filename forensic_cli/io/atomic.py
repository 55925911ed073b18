"""Files that are replaced whole or not at all."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from forensic_cli.errors import InputError
from forensic_cli.io import audit

_BAD_PATH = (
    errno.ENOENT,
    errno.EACCES,
    errno.EISDIR,
    errno.ENOTDIR,
    errno.ELOOP,
    errno.ENAMETOOLONG,
)


@contextmanager
def _named(path: str) -> Iterator[None]:
    """A path that cannot be written is the user's to mend; a full disk is the machine's fault."""
    try:
        yield
    except OSError as error:
        if error.errno in _BAD_PATH:
            raise InputError(f"cannot write {path}: {error.strerror}") from None
        error.filename = path
        raise


def _is_stream(path: str) -> bool:
    # /dev/stdout and /dev/fd/N may lead to a regular file, which the shell still holds open.
    return os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/")) or (
        os.path.exists(path) and not os.path.isfile(path)
    )


@contextmanager
def replace_file(path: str) -> Iterator[BinaryIO]:
    """A stream whose bytes replace the file, or a link's target, only if the block succeeds."""
    with _named(path):
        if _is_stream(path):
            with open(path, "ab") as stream:
                yield stream
            return
        target = os.path.realpath(path)
        old = os.stat(target) if os.path.exists(target) else None
        if old and not os.access(target, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        folder, name = os.path.split(target)
        temporary = os.path.join(folder, f".{name[:60]}.{os.urandom(6).hex()}.tmp")
        try:
            descriptor = os.open(
                temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else 0o666
            )
            with open(descriptor, "wb") as stream:
                if old:
                    with suppress(PermissionError):
                        os.fchown(descriptor, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
                    os.fchmod(descriptor, stat.S_IMODE(old.st_mode))
                yield stream
                stream.flush()
                os.fsync(descriptor)
            os.replace(temporary, target)
        except BaseException:
            with suppress(OSError):
                os.unlink(temporary)
            raise


def save_bytes(path: str, data: bytes) -> None:
    """Replace a file that goes beside the result, such as a model or a plot, and record it."""
    record = audit.current()
    digest = record.digest(path)
    with replace_file(path) as stream:
        stream.write(data)
    digest.update(data)
    digest.complete = True
    record.saved.append(digest)
