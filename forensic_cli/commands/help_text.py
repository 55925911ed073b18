"""A command's --help: its options in groups, and examples that keep their layout."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from typer.core import TyperCommand

from forensic_cli.commands.options import OUTPUT

_GROUP_ORDER = {"Input": -1, OUTPUT: 1}
_INDENT = 26


class Entry(NamedTuple):
    """One argument or option, as help, manual pages and completions show it."""

    group: str
    flags: list[str]
    value: str
    choices: list[str]
    text: str

    def usage(self) -> str:
        return f"{', '.join(self.flags)} {self.value}".strip()


def entries(command: Any) -> Iterator[Entry]:
    for parameter in command.params:
        is_option = parameter.param_type_name == "option"
        choices = [str(choice) for choice in getattr(parameter.type, "choices", ())]
        text, default = parameter.help or "", parameter.default
        if is_option and parameter.required:
            text += " Required."
        elif default is not None and not isinstance(default, bool):
            text += (
                f" Default: {default:g}." if isinstance(default, float) else f" Default: {default}."
            )
        yield Entry(
            group=parameter.rich_help_panel or ("Options" if is_option else "Input"),
            flags=sorted(parameter.opts, key=len) if is_option else [],
            value=parameter.metavar or "|".join(choices),
            choices=choices,
            text=text,
        )


def grouped_entries(command: Any) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in entries(command):
        groups.setdefault(entry.group, []).append(entry)
    return dict(sorted(groups.items(), key=lambda group: _GROUP_ORDER.get(group[0], 0)))


class Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        from textwrap import wrap

        for group, members in grouped_entries(self).items():
            formatter.write(f"\n{group}:\n")
            for entry in members:
                usage = f"  {entry.usage()}"
                text = wrap(entry.text, formatter.width - _INDENT, break_on_hyphens=False)
                lines = (
                    [usage] if len(usage) + 2 > _INDENT else [usage.ljust(_INDENT) + text.pop(0)]
                )
                formatter.write("\n".join([*lines, *(" " * _INDENT + line for line in text), ""]))

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        formatter.write("\nExamples:\n")
        formatter.write("".join(f"  {line}\n" for line in (self.epilog or "").splitlines()))
