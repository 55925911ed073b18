"""What the README, the guides, the help and the manual pages show is true."""

import re
import shlex
import shutil
import sys

import pytest

from completions import generate as completions
from forensic_cli.commands.catalogue import COMMANDS
from forensic_cli.commands.harness import command_module
from man import generate as man
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


@pytest.mark.parametrize("page", pages_with("sh"))
def test_the_commands_of_a_page_run(shell, page):
    done = shell("\n".join(blocks(page, "sh")))
    assert done.status == 0, done.err


@pytest.mark.parametrize("page", pages_with("python"))
def test_the_python_of_a_page_runs(shell, write, page):
    script = write("page.py", "\n".join(blocks(page, "python")))
    done = shell(f"{shlex.quote(sys.executable)} {script}")
    assert done.status == 0, done.err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_in_help_run(forensic, shell, name):
    examples = command_module(name).EXAMPLES
    assert examples[0].splitlines()[0] in forensic(f"{name} --help").out
    done = shell("\n".join(examples))
    assert done.status == 0, done.err
    assert done.out


def test_the_demo_names_the_right_body(shell):
    lines = shell("bash examples/missing-person/run.sh").out.splitlines()
    assert [line.split()[0] for line in lines if "support for Hp" in line] == ["body-2"]


def test_manual_pages_and_completions_are_fresh():
    expected = man.files() | completions.files()
    stale = [
        path.name
        for path, text in expected.items()
        if not path.exists() or path.read_text() != text
    ]
    assert stale == [], "run make manual"
    assert set(man.FOLDER.iterdir()) <= set(expected)


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("forensic fr", {"fragility", "freqs"}),
        ("forensic dvi ", {"pairs", "solve"}),
        ("forensic combine --pri", {"--prior", "--prior-odds"}),
        ("forensic lr kinship --relationship f", {"full-siblings", "first-cousins"}),
    ],
)
@pytest.mark.parametrize("program", ["bash", "fish"])
def test_completions(shell, program, line, offered):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    words = line.split(" ")
    script = {
        "bash": f"COMP_WORDS=({shlex.join(words)}); COMP_CWORD={len(words) - 1}; _forensic; "
        'printf "%s\\n" "${COMPREPLY[@]}"',
        "fish": f"complete -C '{line}'",
    }[program]
    source = shlex.quote(str(ROOT / "completions" / f"forensic.{program}"))
    done = shell(shlex.join([program, "-c", f"source {source}; {script}"]))
    assert {row.split("\t")[0] for row in done.out.splitlines()} == offered
