"""Dates as people spell them."""

import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensic_cli.io.dates import parse_dates
from forensic_cli.io.numbers import BadCell


def iso(cells, order=None):
    return [datetime.date.fromordinal(int(day)).isoformat() for day in parse_dates(cells, order)]


@given(
    st.dates(datetime.date(1800, 1, 1), datetime.date(2100, 1, 1)),
    st.sampled_from(
        [
            *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y-%b-%d"),
            *("%Y-%m-%dT23:59:00+02:00", "%Y-%m-%d 00:00:00", "%d %B %Y 3:05 PM"),
            *("%d %B %Y", "%d-%b-%Y", "%d%b%Y", "%B %d, %Y", "%A, %b. %d %Y", "%dth of %B %Y"),
        ]
    ),
)
def test_spellings_with_one_reading(date, spelling):
    assert iso([date.strftime(spelling)]) == [date.isoformat()]


def test_other_cells_or_an_option_settle_the_order():
    assert iso(["01/02/1976", "31/05/1976"])[0] == "1976-02-01"
    assert iso(["1.2.1976", "5.31.1976"])[0] == "1976-01-02"
    assert iso(["01/02/1976", "1976-03-04"], "mdy") == ["1976-01-02", "1976-03-04"]
    assert iso(["03/03/1976", "31/05/1976", "05/31/1976"]) == ["1976-03-03", *["1976-05-31"] * 2]


@pytest.mark.parametrize(
    ("cells", "order", "word"),
    [
        (["1976-05-31", "01/02/1976"], None, "1976-02-01 or 1976-01-02"),
        (["31/05/1976", "05/31/1976", "01/02/1976"], None, "ambiguous"),
        (["05/31/1976"], "dmy", "order dmy"),
        (["31/05/76"], None, "year in full"),
        (["31-May-76"], None, "year in full"),
        (["27911"], None, "spreadsheet"),
        *(
            ([text], None, "not a date")
            for text in ("1976", "May 1976", "1976-31-05", "1977-02-29", "31051976", "?", "a b c")
        ),
    ],
)
def test_doubtful_dates_are_refused(cells, order, word):
    with pytest.raises(BadCell) as caught:
        parse_dates(cells, order)
    assert caught.value.row == len(cells) - 1
    assert word in caught.value.cause
