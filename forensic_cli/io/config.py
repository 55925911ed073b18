"""A laboratory's defaults for options, from --config or FORENSIC_CONFIG."""

import os
from collections.abc import Collection, Sequence
from typing import Any

from forensic_cli.errors import InputError
from forensic_cli.io.source import Source
from forensic_cli.io.strict_yaml import Text, Value, as_mapping, read_yaml

# These may stand at the top, and then reach every command that has them.
SHARED_KEYS = (
    *("freqs", "population", "seed", "audit"),
    *("mutation", "rate", "rate-female", "rate-male", "range", "rate2", "marker-model", "map"),
    *("theta", "silent", "dropout", "dropout-in", "min-freq"),
)


def _section(value: Value, place: str, keys: Collection[str]) -> dict[Text, Value]:
    """Keys may be spelled with underscores or capitals, as column names are."""
    section: dict[Text, Value] = {}
    for key, entry in as_mapping({} if value == "" else value, place).items():
        spelled = Text(key.lower().replace("_", "-"), key.place)
        if spelled in section:
            raise InputError(f"{key.place}: the key {key} is repeated")
        section[spelled if spelled in keys else key] = entry
    return as_mapping(section, place, keys)


def _default(key: Text, value: Value, option: Any, folder: str) -> str | list[str]:
    entries = value if isinstance(value, list) else [value]
    texts = [str(entry) for entry in entries if isinstance(entry, Text) and entry]
    if len(texts) != len(entries) or not texts:
        raise InputError(f"{key.place}: {key} needs a value, or a list of values")
    if "FILE" in (option.metavar or ""):
        # Where a word or a number may stand in place of a file, only an existing file is a path.
        beside = [os.path.join(folder, os.path.expanduser(text)) for text in texts]
        texts = [
            path if text != "-" and (option.metavar == "FILE" or os.path.exists(path)) else text
            for text, path in zip(texts, beside, strict=True)
        ]
    if option.nargs > 1 and len(texts) == 1:
        return texts[0].split()
    return texts if option.multiple or option.nargs > 1 else ",".join(texts)


def read_defaults(
    path: str, command: str, parameters: Sequence[Any], commands: Collection[str]
) -> dict[str, Any]:
    """Defaults for the typer `parameters` of one command, by parameter name."""
    options = {
        flag[2:]: parameter
        for parameter in parameters
        for flag in parameter.opts
        if flag.startswith("--") and flag != "--config"
    }
    document = read_yaml(Source(path, "a config file", always_hash=True))
    top = _section(document, path, [*SHARED_KEYS, *commands])
    settings = {key: value for key, value in top.items() if key in SHARED_KEYS and key in options}
    for name, section in top.items():
        if name == command:
            settings |= _section(section, name.place, options)
    return {
        options[key].name: _default(key, value, options[key], os.path.dirname(path))
        for key, value in settings.items()
    }
