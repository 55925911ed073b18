"""Options that commands of every subject share.

A metavar of FILE marks a path, which a config file gives relative to itself and shells complete.
"""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import typer

from forensic_cli.errors import InputError
from forensic_cli.io.numbers import parse_log10_odds, parse_probability_as_log10_odds

OUTPUT = "Output and records"
PLOT_FORMATS = (".png", ".svg", ".pdf")
DEFAULT_SEED = 1


def option(
    flags: str, metavar: str | None, text: str, panel: str | None = None, **more: Any
) -> Any:
    """Declare an option. `flags` is its spellings, parted by spaces; a switch has no `metavar`."""
    return typer.Option(*flags.split(), metavar=metavar, help=text, rich_help_panel=panel, **more)


def inputs(metavar: str, text: str) -> Any:
    """Declare the files that make a command's main input."""
    return typer.Argument(
        metavar=f"[{metavar}...]", help=f"{text} Standard input if none is named, or for -."
    )


def comma_list(text: str | None) -> list[str]:
    """The words of an option such as --markers A,B,C."""
    return [word.strip() for word in (text or "").split(",") if word.strip()]


def _check_plot_format(path: str | None) -> str | None:
    if path is not None and not path.lower().endswith(PLOT_FORMATS):
        raise InputError(f"--plot {path}: the name must end in {', '.join(PLOT_FORMATS)}")
    return path


AllowEmpty = Annotated[
    bool,
    option("--allow-empty", None, "Pass on a header without rows instead of failing.", "Input"),
]
Seed = Annotated[int, option("--seed", "N", "The same seed gives the same bytes.", min=0)]
PlotFile = Annotated[
    str | None,
    option(
        "--plot",
        "FILE",
        "Draw the result: .png, .svg or .pdf.",
        OUTPUT,
        callback=_check_plot_format,
    ),
]


@dataclass(frozen=True)
class CommonOptions:
    """What the harness adds to every command."""

    output: Annotated[
        str | None,
        option("--output -o", "FILE", "Replace FILE atomically; may be .json or .xlsx.", OUTPUT),
    ] = None
    format: Annotated[
        Literal["tsv", "json", "table"] | None,
        option("--format", None, "By default a table on a terminal, else TSV.", OUTPUT),
    ] = None
    config: Annotated[
        str | None,
        option("--config", "FILE", "YAML defaults for options; or set FORENSIC_CONFIG.", OUTPUT),
    ] = None
    audit: Annotated[
        str | None, option("--audit", "FILE", "Append a JSON record of this run.", OUTPUT)
    ] = None
    strict: Annotated[bool, option("--strict", None, "Turn warnings into errors.", OUTPUT)] = False


@dataclass(frozen=True)
class PriorOptions:
    ALTERNATIVES: ClassVar = [("prior", "prior_odds")]

    prior: Annotated[
        str | None, option("--prior", "P", "Prior probability of Hp: 0.001 or 1/1001.")
    ] = None
    prior_odds: Annotated[
        str | None, option("--prior-odds", "ODDS", "Prior odds of Hp: 0.001, 1/1000 or 1:1000.")
    ] = None

    def log10_odds(self) -> float | None:
        if self.prior is not None and self.prior_odds is not None:
            raise InputError("give --prior or --prior-odds, not both")
        if self.prior is not None:
            return parse_probability_as_log10_odds(self.prior, "--prior")
        if self.prior_odds is not None:
            return parse_log10_odds(self.prior_odds, "--prior-odds")
        return None
