"""YAML in which every scalar is text as written, and every key is used once."""

from collections.abc import Collection
from typing import Self, TypeAlias

import yaml

from forensic_cli.errors import InputError, listing, suggestion
from forensic_cli.io.source import Source

MAX_BYTES = 10**6
MAX_VALUES = 10**6


class Text(str):
    """A scalar or a key, which knows its file and line. `no` and `1.0` stay as they are."""

    place: str

    def __new__(cls, value: str, place: str = "") -> Self:
        text = super().__new__(cls, value)
        text.place = place
        return text


Value: TypeAlias = "Text | list[Value] | dict[Text, Value]"


def read_yaml(source: Source) -> Value:
    """The document. Aliases are followed, up to a limit on the values that they expand to."""
    count = 0

    def convert(node: yaml.Node) -> Value:
        nonlocal count
        count += 1
        if count > MAX_VALUES:
            raise InputError(
                f"{source.name}: aliases expand past the limit of {MAX_VALUES:,} values"
            )
        place = f"{source.name}, line {node.start_mark.line + 1}"
        if isinstance(node, yaml.ScalarNode):
            return Text(node.value, place)
        if isinstance(node, yaml.SequenceNode):
            return [convert(child) for child in node.value]
        mapping: dict[Text, Value] = {}
        for key_node, child in node.value:
            if not isinstance(key := convert(key_node), Text):
                raise InputError(f"{place}: a key must be plain text")
            if key in mapping:
                raise InputError(f"{key.place}: the key {key} is repeated")
            mapping[key] = convert(child)
        return mapping

    try:
        root = yaml.compose(source.text(MAX_BYTES), Loader=yaml.BaseLoader)
        return {} if root is None else convert(root)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{source.name}{line}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{source.name}: not valid YAML: {str(error).splitlines()[0]}") from None
    except RecursionError:
        raise InputError(f"{source.name}: values or aliases are nested past the limit") from None


def as_mapping(value: Value, place: str, keys: Collection[str] | None = None) -> dict[Text, Value]:
    """`value` as a mapping, in which a key outside `keys` is an error."""
    if not isinstance(value, dict):
        raise InputError(f"{place}: expected keys with values, such as key: value")
    for key in value:
        if keys is not None and key not in keys:
            hint = suggestion(key, keys) or f"; the keys are {listing(keys, None)}"
            raise InputError(f"{key.place}: unknown key {key}{hint}")
    return value
