"""JSON as a table: an array of objects, or one object a line."""

import json
import re
import unicodedata
from collections import Counter
from itertools import chain
from typing import Any

from forensic_cli.errors import InputError
from forensic_cli.io.sheet import Sheet, collect

MAX_CELLS = 5 * 10**7


class _Pairs(list[tuple[str, Any]]):
    """An object's keys and values as written, so that a repeated key can be seen."""


def _load(name: str, text: str, first_line: int) -> Any:
    """Numbers stay as they were written: 1e+5000 does not overflow, and 9.30 is an allele."""
    try:
        return json.loads(
            text, object_pairs_hook=_Pairs, parse_float=str, parse_int=str, parse_constant=str
        )
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise InputError(f"{name}, line {line}: broken or cut short JSON: {error.msg}") from None
    except RecursionError:
        raise InputError(f"{name}: the JSON is nested too deeply to be a table") from None


def _text(place: str, key: str, value: Any) -> str:
    if isinstance(value, list):
        raise InputError(f"{place}: {key} holds more than one value")
    text = "" if value is None else str(value).lower() if isinstance(value, bool) else value
    if re.search("[\ud800-\udfff]", text):
        raise InputError(f"{place}: an escape is only half of a Unicode character")
    return unicodedata.normalize("NFC", text)


def _cells(place: str, record: Any) -> dict[str, str]:
    if not isinstance(record, _Pairs):
        raise InputError(f"{place}: a JSON table holds objects, one for each row")
    cells = {
        key: value if type(value) is str and value.isascii() else _text(place, key, value)
        for key, value in record
    }
    if len(cells) < len(record):
        ((key, _),) = Counter(key for key, _ in record).most_common(1)
        raise InputError(f"{place}: {key} is repeated")
    return cells


def json_sheet(name: str, text: str) -> Sheet:
    if text.lstrip().startswith("["):
        unit, numbered = "record", list(enumerate(_load(name, text, 1), 1))
    elif text.lstrip().partition("\n")[0].rstrip().endswith("}"):
        lines = enumerate(text.split("\n"), 1)
        unit, numbered = "line", [(n, _load(name, line, n)) for n, line in lines if line.strip()]
    else:
        unit, numbered = "record", [(1, _load(name, text, 1))]
    records = [(n, _cells(f"{name}, {unit} {n}", record)) for n, record in numbered]
    header = list(dict.fromkeys(chain.from_iterable(record for _, record in records)))
    if len(header) * len(records) > MAX_CELLS:
        raise InputError(f"{name} has more than the limit of {MAX_CELLS:,} cells")
    rows = ((n, [record.get(key, "") for key in header]) for n, record in records)
    names = [_text(name, key, key) for key in header]
    return collect(name, chain([(1, names)], rows))._replace(unit=unit)
