"""The entry point: finds the command, and is the one place where errors become exit codes."""

import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn

from forensic_cli.commands.catalogue import find_command, overview
from forensic_cli.errors import DataWarning, InputError
from forensic_cli.io import audit
from forensic_cli.io.messages import say

BAD_INPUT, FAULT, INTERRUPTED = 2, 3, 130


class Terminated(BaseException):
    """SIGTERM or SIGHUP, raised so that temporary files are removed on the way out."""


def _dispatch(arguments: Sequence[str]) -> int:
    name, rest = find_command(arguments)
    if name is None:
        print(overview(arguments), flush=True)
        return 0
    from forensic_cli.commands.harness import execute

    return execute(name, rest)


def _diagnose(error: BaseException) -> tuple[int, str]:
    match error:
        case InputError():
            return BAD_INPUT, str(error)
        case DataWarning():
            return BAD_INPUT, f"{error} (--strict makes this warning an error)"
        case KeyboardInterrupt():
            return INTERRUPTED, "interrupted"
        case Terminated():
            return 128 + int(error.args[0]), "terminated"
        case BrokenPipeError():
            return 0, ""
        case MemoryError():
            return FAULT, "out of memory"
        case OSError():
            place = f"{error.filename}: " if error.filename else ""
            return FAULT, f"{place}{error.strerror or error}"
    return FAULT, f"a fault in the program, please report it: {type(error).__name__}: {error}"


def _report_warning(message: Warning | str, *_: object, **__: object) -> None:
    audit.current().warnings.append(str(message))
    say(f"warning: {message}")


def main(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    record = audit.begin(arguments)
    debugging = bool(os.environ.get("FORENSIC_DEBUG"))
    with warnings.catch_warnings():
        # A library's warnings are for its programmers, and would make cron send mail.
        if not debugging:
            warnings.simplefilter("ignore")
        warnings.simplefilter("always", DataWarning)
        warnings.showwarning = _report_warning
        try:
            status, message = _dispatch(arguments), ""
        except (Exception, KeyboardInterrupt, Terminated) as error:
            status, message = _diagnose(error)
            if debugging and status == FAULT and not isinstance(error, OSError):
                raise
    if message and status < INTERRUPTED:
        say(f"error: {message}")
    try:
        record.append_to_log(status, message)
    except OSError as error:
        say(f"error: the audit log could not be written: {error.strerror}")
        return FAULT
    return status


def _terminate(number: int, _: object) -> NoReturn:
    raise Terminated(number)


def console() -> NoReturn:
    """Set the process up for a short life, and run the command line."""
    # One BLAS thread starts sooner, and gives the same bytes on any number of cores.
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"):
        os.environ[variable] = "1"
    # bs4, wanted only for decoding, runs without its CSS selectors, which take 20 ms to import.
    sys.modules["soupsieve"] = None  # type: ignore[assignment]
    warnings.filterwarnings("ignore", "The soupsieve package")
    gc.set_threshold(500_000, 20, 20)
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _terminate)
    status = main(sys.argv[1:])
    gc.freeze()  # spares the exit a last sweep over every imported module
    sys.exit(status)


if __name__ == "__main__":
    console()
