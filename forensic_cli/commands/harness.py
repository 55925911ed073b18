"""Runs a command: builds its typer definition, applies the config file, writes its report.

A command module has `run`, which returns a `Report`, and `COLUMNS` and `EXAMPLES` for its help.
A parameter of `run` is a typer option, or a dataclass of options that several commands share.
The module or such a dataclass may list `ALTERNATIVES`, sets of options that exclude each other:
one given on the command line then displaces the config file's value for the others.
"""

import inspect
import os
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import is_dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

import typer
from typer.main import get_command

from forensic_cli.commands.catalogue import COMMANDS
from forensic_cli.commands.help_text import Command
from forensic_cli.commands.options import CommonOptions
from forensic_cli.errors import DataWarning, InputError
from forensic_cli.io import audit
from forensic_cli.io.output import write_report
from forensic_cli.io.report import Report


def command_module(name: str) -> ModuleType:
    return import_module(f"forensic_cli.commands.{name.replace(' ', '_')}")


def _parts(owner: Any) -> Iterator[inspect.Parameter]:
    """The parameters of a function or dataclass, with nested dataclasses before their fields."""
    for parameter in inspect.signature(owner).parameters.values():
        yield parameter
        if is_dataclass(parameter.annotation):
            yield from _parts(parameter.annotation)


def _call(owner: Any, values: dict[str, Any]) -> Any:
    return owner(
        **{
            name: _call(p.annotation, values) if is_dataclass(p.annotation) else values[name]
            for name, p in inspect.signature(owner).parameters.items()
        }
    )


def definition(name: str) -> Any:
    """The typer command, whose parameters are those of `run` flattened, then the common ones."""
    module = command_module(name)
    parameters = [
        parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for parameter in (*_parts(module.run), *_parts(CommonOptions))
        if not is_dataclass(parameter.annotation)
    ]

    def signature_only() -> None: ...

    signature_only.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    signature_only.__annotations__ = {p.name: p.annotation for p in parameters}
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(
        name,
        cls=Command,
        help=inspect.getdoc(module.run),
        epilog="\n".join(module.EXAMPLES),
        context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100},
    )(signature_only)
    command: Any = get_command(app)
    for option in command.params:
        if getattr(option, "is_flag", False):  # so that a config file's switch can be turned off
            option.secondary_opts = [f"--no-{max(option.opts, key=len)[2:]}"]
    return command


def _config_defaults(name: str, command: Any, typed: dict[str, Any]) -> dict[str, Any]:
    path = typed.get("config") or os.environ.get("FORENSIC_CONFIG")
    if not path or typed.get("help"):
        return {}
    from forensic_cli.io.config import read_defaults

    defaults = read_defaults(path, name, command.params, COMMANDS)
    module = command_module(name)
    for owner in (module, *(parameter.annotation for parameter in _parts(module.run))):
        for rivals in getattr(owner, "ALTERNATIVES", ()):
            if any(typed.get(rival) for rival in rivals):
                defaults = {key: value for key, value in defaults.items() if key not in rivals}
    return defaults


def _parse(name: str, arguments: Sequence[str]) -> dict[str, Any]:
    """Every option's value. The audit log is opened first, so that bad usage is recorded too."""
    command = definition(name)
    settings = command.context_settings | {
        "resilient_parsing": True,
        "ignore_unknown_options": True,
    }
    lenient = typer.Context(command, **settings)
    typed = command.make_parser(lenient).parse_args(list(arguments))[0]
    audit.current().open_log(typed.get("audit"))
    defaults = _config_defaults(name, command, typed)
    if not typed.get("audit"):
        audit.current().open_log(defaults.get("audit"))
    try:
        context = command.make_context(f"forensic {name}", list(arguments), default_map=defaults)
    except typer.TyperException as error:
        culprit = getattr(getattr(error, "param", None), "name", None)
        origin = " (from the config file)" if culprit in defaults.keys() - typed.keys() else ""
        raise InputError(" ".join(error.format_message().split()) + origin) from None
    values = {
        key: (list(value) or None) if isinstance(value, tuple) else value
        for key, value in context.params.items()
    }
    audit.current().options = {
        max(p.opts, key=len).lstrip("-"): values[p.name] for p in command.params
    }
    return values


def _check_distinct_targets(values: dict[str, Any]) -> None:
    """One written file must not replace another, least of all a model or the audit log."""
    written: dict[str, str] = {}
    for name in ("audit", "save", "plot", "output"):
        if (path := values.get(name)) and not path.startswith("/dev/"):
            first = written.setdefault(os.path.realpath(path), name)
            if first != name:
                raise InputError(f"--{first} and --{name} both name {path}")


def execute(name: str, arguments: Sequence[str]) -> int:
    """Run a command to its end and return its exit status."""
    try:
        values = _parse(name, arguments)
    except typer.Exit as shown_help:
        return shown_help.exit_code
    _check_distinct_targets(values)
    common: CommonOptions = _call(CommonOptions, values)
    if common.strict:
        warnings.simplefilter("error", DataWarning)
    report: Report = _call(command_module(name).run, values)
    audit.current().model = report.model
    write_report(report, common.output, common.format)
    return report.status
