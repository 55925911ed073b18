"""Dates as people spell them. One that could be two days is refused."""

import datetime
import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from forensic_cli.arrays import Floats
from forensic_cli.io.cells import coded, first_row
from forensic_cli.io.numbers import BadCell

DateOrder = Literal["dmy", "mdy"]

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b")
_TIME = re.compile(r"(t|\s+)\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]m)?\s*(z|utc|[+-]\d\d:?\d\d)?$")
_FILLER = re.compile(r"(?<=\d)(st|nd|rd|th)\b|\bof\b")
_PARTS = re.compile(r"[0-9]+|[^0-9\s,./-]+")


def _day(year: str, month: str | int, day: str) -> int | None:
    try:
        if len(year) == 4 and int(year) >= 1000 and len(day) <= 2:
            return datetime.date(int(year), int(month), int(day)).toordinal()
    except (ValueError, OverflowError):
        pass
    return None


def _month_named(word: str) -> int | None:
    months = enumerate(_MONTHS.split(), 1)
    return next((n for n, name in months if len(word) >= 3 and name.startswith(word)), None)


def _readings(text: str) -> dict[DateOrder | None, int]:
    """The day numbers that a text may mean, by the order that each assumes, if any."""
    bare = _FILLER.sub(" ", _TIME.sub("", _WEEKDAY.sub("", text.lower())))
    parts = _PARTS.findall(bare)
    if len(parts) == 1 and len(bare) == 8:
        parts = [bare[:4], bare[4:6], bare[6:]]
    if len(parts) != 3:
        return {}
    first, second, third = parts
    days: dict[DateOrder | None, int | None]
    if len(first) == 4 and first.isdigit():
        days = {None: _day(first, _month_named(second) or second, third)}
    elif month := _month_named(second):
        days = {None: _day(third, month, first)}
    elif month := _month_named(first):
        days = {None: _day(third, month, second)}
    else:
        days = {"dmy": _day(third, second, first), "mdy": _day(third, first, second)}
    return {order: day for order, day in days.items() if day is not None}


def _no_date(text: str) -> str:
    if re.fullmatch(r"\w{1,3}\W+\w+\W+\d\d", text):
        return f"{text} is an ambiguous date: write the year in full, as in 1976-05-31"
    if re.fullmatch(r"\d{5}", text):
        return f"{text} is not a date; if it is a spreadsheet's day number, format it as a date"
    return f"{text} is not a date such as 1976-05-31, 31 May 1976 or 31/05/1976"


def parse_dates(cells: Sequence[str], order: DateOrder | None = None) -> Floats:
    """Day numbers, and NaN for an empty cell. A time of day is ignored.

    Without `order`, 01/02/1976 is read only if other cells, such as 31/05/1976, show the order.
    """
    column = coded(cells)
    readings = {label: _readings(text) for label, text in enumerate(column.labels) if text}
    shown = {next(iter(days)) for days in readings.values() if len(days) == 1} - {None}
    assumed = order or (shown.pop() if len(shown) == 1 else None)
    numbers = np.full(len(column.labels), np.nan)
    for label, days in readings.items():
        if assumed in days or None in days:
            numbers[label] = days[assumed if assumed in days else None]
            continue
        text, distinct = column.labels[label], set(days.values())
        if len(distinct) == 1 and order is None:
            numbers[label] = distinct.pop()
            continue
        if not days:
            cause = _no_date(text)
        elif order is not None:
            cause = f"{text} is not a date in the order {order}, which --date-order asks for"
        else:
            either = " or ".join(datetime.date.fromordinal(d).isoformat() for d in days.values())
            cause = f"{text} is an ambiguous date: write {either}, or give --date-order dmy or mdy"
        raise BadCell(first_row(column, label), cause)
    return numbers[column.codes]
