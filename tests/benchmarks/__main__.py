"""Time the workloads whose names start with an argument, or all, and print a Markdown table.

A time is the median wall time of up to five runs: the whole pipeline with its start-up for a
shell line, and the call alone for the Python API. Memory is the peak of the largest process.
"""

import os
import pkgutil
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

from tests.benchmarks.workload import Workload

ROOT = Path(__file__).parent.parent.parent
ENOUGH_SECONDS = 1
BASELINE = Workload("import typer, numpy", "python -c 'import typer, numpy'")


def all_workloads():
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        if module.name != "__main__":
            yield from getattr(import_module(f"tests.benchmarks.{module.name}"), "WORKLOADS", [])


def median_seconds(call):
    times = []
    while len(times) < 5 and sum(times) < ENOUGH_SECONDS:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def report(call, whose):
    unit = 2**20 if sys.platform == "darwin" else 2**10
    print(median_seconds(call), resource.getrusage(whose).ru_maxrss / unit)


def time_shell(line):
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    command = ["bash", "-eo", "pipefail", "-c", line]
    report(lambda: subprocess.run(command, check=True, **quiet), resource.RUSAGE_CHILDREN)


def child(step, name, size):
    """Prepare a workload, or time its call to the API."""
    work = next(work for work in all_workloads() if work.name == name)
    if step == "prepare":
        work.prepare(Path.cwd(), int(size))
    else:
        report(work.run(int(size)), resource.RUSAGE_SELF)


def measure(work, size):
    """Each step has a process of its own, as a child starts with its parent's peak memory."""
    steps = [["--child", "prepare", work.name, str(size)]] if work.prepare else []
    if isinstance(work.run, str):
        steps.append(["--shell", work.run.replace("{size}", str(size))])
    else:
        steps.append(["--child", "time", work.name, str(size)])
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "examples").symlink_to(ROOT / "examples")
        for step in steps:
            line = [sys.executable, "-m", "tests.benchmarks", *step]
            done = subprocess.run(line, cwd=folder, env=environment, capture_output=True, text=True)
            if done.returncode:
                sys.exit(f"{work.name} failed at size {size}:\n{done.stderr}")
    seconds, megabytes = map(float, done.stdout.split()[-2:])
    return (
        f"{seconds:.2f} | {megabytes:.0f}" if seconds >= 0.1 else f"{seconds:.3f} | {megabytes:.0f}"
    )


def main(prefixes):
    print("| workload | size | s | MB | s at 10× | MB at 10× |")
    print("| --- | --- | --: | --: | --: | --: |")
    for work in [BASELINE, *(w for w in all_workloads() if w.name.startswith(prefixes))]:
        size = f"{work.size:,} {work.unit}" if work.size else work.unit
        tenfold = measure(work, work.size * 10) if work.size else "|"
        print(f"| {work.name} | {size} | {measure(work, work.size or 1)} | {tenfold} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        child(*sys.argv[2:])
    elif sys.argv[1:2] == ["--shell"]:
        time_shell(sys.argv[2])
    else:
        main(tuple(sys.argv[1:]) or ("",))
