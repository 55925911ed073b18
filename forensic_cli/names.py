"""When two spellings name the same column or marker."""

import re
from functools import lru_cache

_SEPARATORS = re.compile(r"[\W_]+")


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    """A column name without its letter case, spaces and punctuation."""
    return _SEPARATORS.sub("", name.casefold()) or name


@lru_cache(maxsize=1 << 16)
def marker_key(name: str) -> str:
    """As `name_key`, and the letter O matches zero: TH01 is often typed THO1."""
    return name_key(name).replace("o", "0")
