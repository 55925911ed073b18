"""Two ways to run the product: `forensic` in this process, and `shell` for real pipes."""

import csv
import io
import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from forensic_cli.__main__ import main

# As on the command line. Threads only slow the tests' small arrays down.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        """The TSV of a run that succeeded, or whose check failed."""
        assert self.status in (0, 1), self.err
        return list(csv.DictReader(io.StringIO(self.out, newline=""), delimiter="\t"))

    def column(self, name):
        return [row[name] for row in self.rows]

    def numbers(self, name):
        return [float(cell) for cell in self.column(name)]

    def assert_refused(self, *words):
        assert (self.status, self.out) == (2, ""), self.err
        for word in words:
            assert word in self.err


@pytest.fixture(autouse=True)
def _environment(monkeypatch):
    monkeypatch.delenv("FORENSIC_CONFIG", raising=False)
    monkeypatch.setenv("FORENSIC_DEBUG", "1")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working folder, but for a link to the examples."""
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(folder):
    """Save text or bytes in the working folder, and return the file's name."""

    def save(name, content):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return save


@pytest.fixture
def forensic(write, tmp_path_factory, monkeypatch, capfd):
    """Run one command line, such as "combine --lr 2", in the working folder."""
    path = tmp_path_factory.mktemp("stdin") / "data"

    def run(line, stdin=""):
        path.write_bytes(stdin if isinstance(stdin, bytes) else stdin.encode())
        with path.open() as stream:
            monkeypatch.setattr(sys, "stdin", stream)
            status = main(shlex.split(line))
        return Outcome(status, *capfd.readouterr())

    return run


@pytest.fixture
def shell(folder):
    """Run a bash script in the working folder, with `forensic` on the path."""

    def run(script):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            env=os.environ | {"PATH": path, "FORENSIC_DEBUG": ""},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    return run
