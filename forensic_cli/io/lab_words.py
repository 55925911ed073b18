"""Words that mean the same in profiles, frequency tables and pedigrees."""

import re

from forensic_cli.genetics.alleles import is_numeric, spell_allele
from forensic_cli.genetics.pedigree import Sex
from forensic_cli.io.numbers import TO_ASCII
from forensic_cli.names import marker_key

NOT_AVAILABLE = frozenset({"NA", "N/A", "#N/A", "NAN"})
NO_ALLELE_MARKS = NOT_AVAILABLE | {"0", "-", "?", ".", "\u2013"}
SEX_WORDS = {
    **dict.fromkeys(["1", "1.0", "m", "male"], Sex.MALE),
    **dict.fromkeys(["2", "2.0", "f", "female"], Sex.FEMALE),
    **dict.fromkeys(["0", "0.0", "u", "unknown", "na", "-9", ""], Sex.UNKNOWN),
}
_AMELOGENIN = frozenset(map(marker_key, ["AM", "AMEL", "AMELO", "Amelogenin"]))
_Y_MARKERS = ("dys", "dyf", "yindel", "ygata")

# English, and the spellings of western Europe that differ from it in their first three letters.
_MONTH = (
    "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|ene|gen|fev|fév|mär|mrz|mrt|abr|avr|mai"
    r"|maj|mei|mag|giu|jui|lug|ago|aoû|set|okt|ott|out|dez|déc|des|dic)[^\W\d]{0,6}\.?"
)
_DATE = (
    rf"\d+[-./ ]+{_MONTH}([-./ ]+\d+)?|{_MONTH}[-./ ]+\d+(, *\d+)?"
    r"|(\d\d?[-./]\d\d?[-./](19|20)\d\d|(19|20)\d\d[-./]\d\d?[-./]\d\d?)([ T].*)?"
    r"|\d\d?\.\d\d?\.(\d\d)?|\d+月\d+日"
    r"|(3[6-9]|[45]\d)\d{3}"  # a date cell formatted as a number: the days since 1900
)


def is_amelogenin(key: str) -> bool:
    """`key` is a name's `marker_key`."""
    return key in _AMELOGENIN


def is_y_marker(key: str) -> bool:
    return key.startswith(_Y_MARKERS)


def read_allele(text: str) -> str:
    """As `spell_allele`, and also for 1.50E+01 and the full-width digits of Asian keyboards."""
    plain = text if text.isascii() else text.translate(TO_ASCII)
    if "E+" in plain.upper() and re.fullmatch(r"[0-9][.,]?[0-9]*[eE]\+0*[0-3]", plain):
        plain = f"{float(plain.replace(',', '.')):.4f}"
    return spell_allele(plain) if is_numeric(plain) else text


def is_date(text: str) -> bool:
    """Whether this is what a spreadsheet makes of 12/15 or 9.3."""
    return len(text) > 3 and re.fullmatch(_DATE, text, re.I) is not None


def date_fault(text: str) -> str:
    return f"{text} is a date, as a spreadsheet makes of alleles; export them again as text"


def sex_fault(text: str) -> str:
    return f"{text} is not a sex; write M, F or U, or 1, 2 or 0"
