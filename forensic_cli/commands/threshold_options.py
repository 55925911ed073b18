"""The lists of thresholds and probabilities that `exceed` and `threshold` take."""

import math
import re
from collections.abc import Sequence

from forensic_cli.commands.options import comma_list
from forensic_cli.errors import InputError
from forensic_cli.io.numbers import parse_log10


def listed(texts: Sequence[str] | None, flag: str) -> list[str]:
    """The values of an option that may be repeated, each time with a list."""
    words = []
    for text in map(str, texts or []):
        if re.search(r",0[0-9]", text):
            raise InputError(
                f"{flag} {text}: commas part the values of a list, so write numbers without them"
            )
        if not comma_list(text):
            raise InputError(f"{flag} needs a number")
        words += comma_list(text)
    return words


def log10_thresholds(texts: Sequence[str] | None) -> list[float]:
    values = [parse_log10(word, "--threshold") for word in listed(texts, "--threshold")]
    if math.inf in values:
        raise InputError("--threshold inf: a threshold must be finite")
    return values
