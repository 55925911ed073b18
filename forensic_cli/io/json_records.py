"""JSON as a table: an array of objects, or one object a line."""

import json
import re
import unicodedata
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


def _cells(place: str, record: Any) -> dict[str, str]:
    if not isinstance(record, _Pairs):
        raise InputError(f"{place}: a JSON table holds objects, one for each row")
    cells: dict[str, str] = {}
    for key, value in record:
        if key in cells or isinstance(value, list):
            fault = "is repeated" if key in cells else "holds more than one value"
            raise InputError(f"{place}: {key} {fault}")
        text = "" if value is None else str(value).lower() if isinstance(value, bool) else value
        if not (key.isascii() and text.isascii()):
            if re.search("[\ud800-\udfff]", key + text):
                raise InputError(f"{place}: an escape is only half of a Unicode character")
            key, text = unicodedata.normalize("NFC", key), unicodedata.normalize("NFC", text)
        cells[key] = text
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
    header = list(dict.fromkeys(key for _, record in records for key in record))
    if len(header) * len(records) > MAX_CELLS:
        raise InputError(f"{name} has more than the limit of {MAX_CELLS:,} cells")
    rows = ((n, [record.get(key, "") for key in header]) for n, record in records)
    return collect(name, [(1, header), *rows])._replace(unit=unit)
