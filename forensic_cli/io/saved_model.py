"""Models on disk: JSON that names its format and version, and holds numbers, never code."""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from forensic_cli.errors import InputError
from forensic_cli.io.atomic import save_bytes
from forensic_cli.io.source import Source

Model = TypeVar("Model")


def save_model(path: str, form: str, version: int, fields: Mapping[str, Any]) -> None:
    """Write `fields`, in which arrays become lists. Floats keep every bit and must be finite."""
    document = {"format": form, "version": version, **fields}
    text = json.dumps(document, allow_nan=False, default=lambda array: array.tolist())
    save_bytes(path, text.encode() + b"\n")


def load_model(
    path: str, form: str, versions: Mapping[int, Callable[[dict[str, Any]], Model]]
) -> Model:
    """Read a model with the function for its version, which may raise on anything amiss."""
    text = Source(path, "a saved model").text()
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a saved model, or is cut short: {error}") from None
    if not isinstance(document, dict) or document.get("format") != form:
        raise InputError(f"{path} is not a model of format {form}")
    version = document.get("version")
    if type(version) is not int or version not in versions:
        raise InputError(
            f"{path} has version {version}; this release reads up to version {max(versions)}"
        )
    try:
        return versions[version](document)
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"{path} is a damaged model: {type(error).__name__}: {error}") from None
