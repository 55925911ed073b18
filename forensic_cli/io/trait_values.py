"""The numbers and dates of traits, from YAML, options and the cells of a table."""

import math

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.errors import InputError, naming
from forensic_cli.io.dates import DateOrder, parse_dates
from forensic_cli.io.numbers import BadCell, parse_numbers
from forensic_cli.io.strict_yaml import Text, Value
from forensic_cli.io.table import Table

# Past this a number is a slip of the hand, and sums of such numbers would overflow.
LARGEST = 1e100


def scalar(value: Value, key: Text) -> Text:
    if not isinstance(value, Text) or not value:
        raise InputError(f"{key.place}: {key} needs one value")
    return value


def scalars(value: Value, key: Text, count: int | None = None) -> list[Text]:
    if not isinstance(value, list) or not value or count not in (None, len(value)):
        found = f", not {len(value)}" if isinstance(value, list) else ", such as [1, 2]"
        raise InputError(f"{key.place}: {key} needs a list of {count or 'some'} values{found}")
    return [scalar(entry, key) for entry in value]


def number(value: Value, key: Text, low: float = -LARGEST, high: float = LARGEST) -> float:
    """A number or a fraction such as 1/19, from `low` to `high`."""
    text = scalar(value, key)
    with naming(f"{text.place}, {key}"):
        top, *bottom = parse_numbers([part.strip() for part in text.split("/", 1)]).tolist()
        result: float = math.nan if 0 in bottom else top / math.prod(bottom)
        if result < 0 and low == 0:
            raise InputError(f"{text} is negative")
        if 0 < abs(result) < 1 / LARGEST:
            raise InputError(f"{text} is below the limit of {1 / LARGEST:g}")
        if not low <= result <= high:
            raise InputError(f"{text} is not a number from {low:g} to {high:g}")
    return result


def weights(value: Value, key: Text, count: int) -> Floats:
    return np.array([number(text, key, low=0) for text in scalars(value, key, count)])


def days(texts: list[Text], order: DateOrder | None) -> Floats:
    try:
        return parse_dates(texts, order)
    except BadCell as fault:
        raise InputError(f"{texts[fault.row].place}: {fault.cause}") from None


def column_of_days(table: Table, column: int, order: DateOrder | None) -> Floats:
    """Day numbers, and NaN for an empty cell."""
    try:
        return parse_dates(table.columns[column], order)
    except BadCell as fault:
        raise table.error(fault.row, column, fault.cause) from None


def column_of_numbers(table: Table, column: int) -> Floats:
    """Finite numbers, and NaN for an empty cell."""
    values = table.numbers(column, blanks=[""])
    if len(faulty := np.flatnonzero(np.abs(values) > LARGEST)):
        row = int(faulty[0])
        raise table.error(row, column, f"{table.columns[column][row]} is too large")
    return values
