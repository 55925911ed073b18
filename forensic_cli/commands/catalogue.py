"""The list of commands. `lr kinship` lives in `lr_kinship.py`, imported only when it runs."""

from collections.abc import Sequence

from forensic_cli import __version__
from forensic_cli.errors import InputError, suggestion

COMMANDS = {
    "lr kinship": "LRs for two pedigrees, a named relationship or a missing person",
    "lr distribution": "The exact distribution of a kinship LR under both hypotheses",
    "lr search": "Rank a profile database against a person or a family",
    "lr traits": "LRs for sex, age, pigmentation and dates",
    "lr scores": "Turn comparison scores into LRs",
    "lr network": "The LR from a Bayesian network",
    "simulate": "Draw LRs or profiles under either hypothesis",
    "exceed": "The chance that an LR exceeds a threshold",
    "combine": "Multiply each case's evidence, with a prior and a verbal scale",
    "trajectory": "How belief moves, item by item",
    "fragility": "Whether a result rests on one item",
    "threshold": "Choose a decision threshold, or validate LRs",
    "dvi pairs": "The LR of every body for every missing person",
    "dvi solve": "Joint posteriors for the victims of a disaster",
    "glass fit": "Train a model of glass types",
    "glass classify": "The type of questioned glass",
    "glass cv": "Cross-validate models of glass types",
    "glass compare": "The LR that two glass items share a source",
    "profiles": "Show how a file of profiles is read",
    "freqs": "Show how allele frequencies are read, or estimate them",
}
SUMMARY = "Weigh forensic evidence with commands that read a table and write a table."


def _members(group: str) -> list[str]:
    return [name for name in COMMANDS if name.startswith(f"{group} ")]


def find_command(arguments: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """The command that the arguments start with and what follows it; None asks for `overview`."""
    for length in (2, 1):
        if (name := " ".join(arguments[:length])) in COMMANDS:
            return name, arguments[length:]
    group = list(arguments[:1]) if arguments and _members(arguments[0]) else []
    rest = arguments[len(group) :]
    if not arguments or (rest and rest[0] in ("--help", "-h", "--version")):
        return None, []
    if not rest:
        raise InputError(f"name a command: {', '.join(_members(group[0]))}")
    typed = " ".join([*group, rest[0]])
    raise InputError(f"no such command: {typed}{suggestion(typed, COMMANDS)}; see forensic --help")


def overview(arguments: Sequence[str]) -> str:
    """The text of `forensic --version`, `forensic --help` or a group's `--help`."""
    if "--version" in arguments:
        return f"forensic {__version__}"
    names = (arguments and _members(arguments[0])) or list(COMMANDS)
    return "\n".join(
        [
            "Usage: forensic COMMAND [OPTIONS] [FILE...]",
            f"\n{SUMMARY}\n\nCommands:",
            *(f"  {name:<17}{COMMANDS[name]}" for name in names),
            "\nforensic COMMAND --help has the options and examples of each.",
        ]
    )
