"""Allele names. A numeric allele has one spelling; any other is text."""

import re
from functools import lru_cache

NO_ALLELE = -1
_NUMERIC = re.compile(r"[0-9]{1,9}([.,][0-9]*)?")


@lru_cache(maxsize=4096)
def is_numeric(allele: str) -> bool:
    return _NUMERIC.fullmatch(allele) is not None


def spell_allele(text: str) -> str:
    """9.30, 9,3 and 9.3000001 are 9.3, and 12.0 is 12."""
    if not is_numeric(text):
        return text
    return f"{float(text.replace(',', '.')):.4f}".rstrip("0").rstrip(".")


def allele_order(allele: str) -> tuple[bool, float, str]:
    """The key that sorts spelled alleles: numbers by size, then text."""
    return (False, float(allele), "") if is_numeric(allele) else (True, 0.0, allele)
