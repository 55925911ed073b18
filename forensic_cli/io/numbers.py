"""Numbers as people write them, in cells and in options."""

import math
import re
from collections.abc import Sequence

import numpy as np

from forensic_cli.arrays import Floats, distinct, log10
from forensic_cli.errors import InputError
from forensic_cli.io.cells import PackedCells, coded, first_row

_NUMBER = re.compile(
    r"[+-]?(([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]{1,15})?|inf|infinity)", re.I
)
# 1,234 and 1.234 are a thousand or about one, depending on who saved the file.
_MAY_BE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_SMALLEST_EXACT = 1e-300
# The minus sign of typesetting, and the full-width characters of Asian keyboards.
TO_ASCII = {0x2212: "-"} | {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)}


class BadCell(InputError):
    def __init__(self, row: int, cause: str) -> None:
        super().__init__(cause)
        self.row, self.cause = row, cause


def _plain_numbers(cells: Sequence[str]) -> Floats | None:
    if isinstance(cells, PackedCells):
        values = cells.floats()
    elif "_" in "".join(cells):  # Python would read 1_0 as 10
        return None
    else:
        try:
            values = np.fromiter(map(float, cells), np.float64, len(cells))
        except ValueError:
            return None
    return None if values is None or np.isnan(values).any() else values


def _ambiguous(texts: Sequence[str], commas_expected: bool) -> int | None:
    """The first text whose mark could part thousands, given what the others show of the file."""
    if not any("," in text for text in texts):
        return None
    clear = [text for text in texts if not _MAY_BE_THOUSANDS.fullmatch(text)]
    points = any("." in text for text in clear)
    commas = any("," in text for text in clear) or (commas_expected and not points)
    suspect = {(True, False): ".", (True, True): ".,"}.get((commas, points), ",")
    for index, text in enumerate(texts):
        if _MAY_BE_THOUSANDS.fullmatch(text) and text[-4] in suspect:
            return index
    return None


def parse_numbers(
    cells: Sequence[str], blanks: Sequence[str] = (), commas_expected: bool = False
) -> Floats:
    """Cells with decimal points or decimal commas. Those among `blanks`, in any case, are NaN."""
    if (plain := _plain_numbers(cells)) is not None:
        return plain
    column = coded(cells)
    blank = {word.casefold() for word in blanks}
    texts = [text if text.isascii() else text.translate(TO_ASCII) for text in column.labels]
    values = np.full(len(texts), np.nan)
    for label, text in enumerate(texts):
        if _NUMBER.fullmatch(text):
            values[label] = float(text.replace(",", "."))
        elif text.casefold() not in blank:
            cause = f"{text} is not a number" if text else "the cell is empty"
            raise BadCell(first_row(column, label), cause)
    if (doubtful := _ambiguous(texts, commas_expected)) is not None:
        text = texts[doubtful]
        raise BadCell(
            first_row(column, doubtful),
            f"{text} is ambiguous: write {text[:-4]}{text[-3:]}, or {text}0 if the mark is decimal",
        )
    return values[column.codes]


def _log10_of_text(text: str) -> float:
    mantissa, _, exponent = text.lower().replace(",", ".").partition("e")
    whole, _, fraction = mantissa.lstrip("+-").partition(".")
    if whole.startswith("inf"):
        return math.inf
    digits = (whole + fraction).lstrip("0")
    if not digits:
        return -math.inf
    return math.log10(float(f"{digits[0]}.{digits[1:]}")) + (
        len(digits) - 1 - len(fraction) + int(exponent or 0)
    )


def parse_log10s(
    cells: Sequence[str], blanks: Sequence[str] = (), commas_expected: bool = False
) -> Floats:
    """log10 of cells that may lie beyond a double's range. A negative one is refused."""
    values = parse_numbers(cells, blanks, commas_expected)
    if len(negative := np.flatnonzero(values < 0)):
        raise BadCell(int(negative[0]), f"{cells[int(negative[0])]} is negative")
    logs = log10(values)
    if (extreme := (values < _SMALLEST_EXACT) | np.isinf(values)).any():
        column = coded(cells)
        exact = np.zeros(len(column.labels))
        for label in distinct(column.codes[extreme]).tolist():
            text = column.labels[label].translate(TO_ASCII)
            exact[label] = _log10_of_text(text)
            if text.startswith("-") and exact[label] > -math.inf:
                raise BadCell(first_row(column, label), f"{text} is negative")
        logs[extreme] = exact[column.codes[extreme]]
    return logs


def parse_log10(text: str, option: str) -> float:
    """log10 of an option's value: a number that is not negative, such as 1e394, 0 or inf."""
    try:
        return float(parse_log10s([text.strip()])[0])
    except BadCell as fault:
        raise InputError(f"{option}: {fault.cause}") from None


def parse_log10_odds(text: str, option: str) -> float:
    """log10 of odds written as 0.001, 1/1000 or 1:1000."""
    parts = [parse_log10(part, option) for part in re.split("[:/]", text, maxsplit=1)]
    if not all(map(math.isfinite, parts)):
        raise InputError(f"{option} {text}: odds must be above 0 and finite")
    return parts[0] - sum(parts[1:])


def parse_probability_as_log10_odds(text: str, option: str) -> float:
    """log10 of P / (1 − P), for P written as 0.001 or 1/1001, without rounding P first."""
    from decimal import Decimal, DecimalException

    top, slash, bottom = text.replace(",", ".").partition("/")
    for part in text.split("/", 1):
        parse_log10(part, option)
    try:
        share, whole = Decimal(top.strip()), Decimal(bottom.strip() if slash else 1)
        if 0 < share < whole and whole.is_finite():
            return float(share.log10() - (whole - share).log10())
    except DecimalException:
        pass
    raise InputError(f"{option} {text}: a probability must be above 0 and below 1")
