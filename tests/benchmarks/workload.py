"""What a benchmark is. Each other module here lists its own as `WORKLOADS`."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Workload(NamedTuple):
    """One job, timed at `size` and, unless that is None, at ten times it.

    The job runs in an empty folder with a link to examples/, after `prepare(folder, size)` has
    written its inputs there. `run` is a shell line in which {size} stands for the size or, for the
    Python API, a function of the size that does its set-up and returns the call to time.
    """

    name: str
    run: str | Callable[[int], Callable[[], object]]
    size: int | None = None
    unit: str = ""
    prepare: Callable[[Path, int], None] | None = None
