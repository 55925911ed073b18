"""Time the workloads whose names start with an argument, or all, and print a Markdown table.

A time is the median wall time of up to five runs: the whole pipeline with its start-up for a
shell line, and the call alone for the Python API. Memory is the peak of the largest process.
"""

import os
import pkgutil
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


def child(step, name, size):
    """Prepare or time one workload. Each step has a process of its own, for a true peak."""
    import resource

    work = next(work for work in [BASELINE, *all_workloads()] if work.name == name)
    if step == "prepare":
        work.prepare(Path.cwd(), size)
        return
    if isinstance(work.run, str):
        line = ["bash", "-eo", "pipefail", "-c", work.run.replace("{size}", str(size))]
        quiet = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.PIPE,
        }
        seconds = median_seconds(lambda: subprocess.run(line, check=True, **quiet))
    else:
        seconds = median_seconds(work.run(size))
    who = resource.RUSAGE_CHILDREN if isinstance(work.run, str) else resource.RUSAGE_SELF
    print(
        seconds, resource.getrusage(who).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    )


def measure(work, size):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "examples").symlink_to(ROOT / "examples")
        for step in ["prepare", "time"] if work.prepare else ["time"]:
            line = [sys.executable, "-m", "tests.benchmarks", "--child", step, work.name, str(size)]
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
        child(sys.argv[2], sys.argv[3], int(sys.argv[4]))
    else:
        main(tuple(sys.argv[1:]) or ("",))
