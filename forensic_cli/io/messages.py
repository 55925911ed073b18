"""Standard error: messages, and progress bars on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from forensic_cli.io import audit


def printable(text: str) -> str:
    """Spell out control characters, so that a name cannot steer the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\xa0" else repr(c)[1:-1] for c in text)


def say(message: str) -> None:
    with suppress(OSError):
        if sys.stderr is not None:
            print(f"forensic: {printable(message)}", file=sys.stderr, flush=True)


def report_left_out(message: str) -> None:
    """Name a case that --keep-going passed over. It is no warning, so --strict does not stop."""
    audit.current().warnings.append(message)
    say(message)


@contextmanager
def progress(label: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """A function that advances a bar by some amount. Without a terminal it does nothing."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(label, total=total)
        yield lambda amount: bars.advance(task, amount)
