import datetime
import io
import math
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensic_cli.arrays import encode
from forensic_cli.errors import InputError
from forensic_cli.io import arrow_cells, source
from forensic_cli.io.numbers import parse_log10, parse_log10_odds
from forensic_cli.io.table import read_chunks, read_table
from forensic_cli.io.xml_tree import parse_xml
from tests.files.writers import workbook

CLEAN = [["id", "x"], ["Muñoz", "1.5"], ["007", "2"]]


def contents(table):
    return [list(table.header), *map(list, zip(*table.columns, strict=True))]


def outcome(path):
    try:
        table = read_table(path)
    except InputError as error:
        return str(error)
    return contents(table), list(table.lines)


@pytest.mark.parametrize(
    "data",
    [
        "id\tx\nMuñoz\t1.5\n007\t2",
        "id,x\r\nMuñoz,1.5\r\n007,2\r\n".encode("utf-8-sig"),
        "id;x\rMuñoz;1.5\r007;2\r".encode("cp1252"),
        "id\tx\r\nMuñoz\t1.5\r\n007\t2\r\n".encode("utf-16"),
        "id,x\nMun\u0303oz,1.5\n007,2\n",
        'sep=;\nCase 4, run 2;;\n;;\n;id;x\n; "Muñoz" ;1.5\n\n;007;\xa02\n;;\n',
        "id,x,\nMuñoz,1.5\n007,2\n",
        "id,x\nMuñoz,1.5,\n007,2,\n",
        '[{"id": "Muñoz", "x": 1.5}, {"x": 2, "id": "007"}]',
        '{"id": "Muñoz", "x": 1.5}\n\n{"id": "007", "x": 2}\n',
        workbook([["Case 4"], [], ["id", "x"], ["Muñoz", 1.5], ["007", 2.0]]),
    ],
    ids=range(11),
)
def test_every_way_of_saving_gives_the_same_table(write, data):
    assert contents(read_table(write("t", data))) == CLEAN


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("", "t is empty"),
        ("id,x\n", "no rows"),
        ("id,x\na,1\n\nb\n", "line 4: 1 cells"),
        ("id,x\na,1,2\n", "line 2: 3 cells"),
        ('id,x\na,"1\nb,2\n', "line 2: a quote"),
        ('id,x\na,1\nb,"2', "line 3: a quote"),
        ('id,x\n"a,1\n"b,2\n', "line 2: a quote"),
        ('id,x,note\na,1,"\nb,2,"\nc,3,\n', "line 2: a quote"),
        ("id,x\na," + "1" * 200_000, "limit"),
        ("id,x\n".encode("utf-16-le"), "byte order mark"),
        ('[{"id": "a"}, {"id": ', "cut short"),
        ('[{"id": "a", "id": "b"}]', "repeated"),
        ('[{"id": ["a"]}]', "more than one value"),
        ('[{"id": "\\ud800"}]', "half of a Unicode"),
        (b"PK\x03\x04broken", "not a readable xlsx"),
        (workbook([["id", "x"], ["a", "=1+1"]]), "cell B2: the formula has no stored value"),
    ],
    ids=range(16),
)
def test_faults_are_named(write, data, words):
    assert words in outcome(write("t", data))


def test_quotes_that_are_meant_are_kept(write):
    table = read_table(write("t", 'id,note\n"a,""b""",5" blade\nc,"two\nlines"\nd,\n'))
    assert contents(table)[1:] == [['a,"b"', '5" blade'], ["c", "two\nlines"], ["d", ""]]
    assert list(table.lines) == [2, 3, 5]


@pytest.mark.parametrize(
    ("stored", "value"), [("><f>1+1</f><v>2</v>", "2"), (' t="str"><f>""</f><v></v>', "")]
)
def test_a_formula_gives_its_stored_value(write, stored, value):
    saved = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook([["id", "x"], ["a", "=1+1"]]))) as old,
        zipfile.ZipFile(saved, "w") as new,
    ):
        for part in old.namelist():
            before, formula, after = old.read(part).decode().partition("><f>")
            new.writestr(part, before + (formula and stored + after[after.index("</c>") :]))
    assert contents(read_table(write("t", saved.getvalue())))[1] == ["a", value]


def test_a_date_cell_is_an_iso_date(write):
    table = read_table(write("t", workbook([["id", "x"], ["a", datetime.date(2024, 12, 15)]])))
    assert table.texts(1) == ["2024-12-15"]


CELLS = ["", "a", " b ", "é", "1,5", '"q""r"', '"x\ny"', '"s" ', ' "t"', "\xa0u", '"a;b,c\td"']


@given(
    st.lists(st.lists(st.sampled_from(CELLS), min_size=3, max_size=3) | st.just([]), max_size=30),
    st.sampled_from([[], [["short"]], [["1", "2", "3", "4"]], [["1", "2", '"open']]]),
    st.sampled_from("\t;"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252"]),
    st.booleans(),
)
def test_streaming_reads_what_the_small_path_reads(
    write, monkeypatch, streamed, rows, last, delimiter, end, encoding, is_ended
):
    lines = [["Title"], ["id", "x", "y"], *[["r", "1", "2"]] * 110, *rows, *last]
    text = end.join(map(delimiter.join, lines)) + end * is_ended
    path = write("t", text.encode(encoding))
    monkeypatch.setattr(source, "HEAD_BYTES", 10**6)
    expected = outcome(path)
    streamed()
    assert outcome(path) == expected


def test_streamed_columns_code_and_convert_like_lists(write, streamed):
    rows = [(f"n{i % 7}", f"{i},5" if i > 150 else f"{i}.5") for i in range(300)]
    path = write("t", "id;x\n" + "".join(f"{name};{x}\n" for name, x in rows))
    streamed()
    assert len(list(read_chunks(source.Source(path)))) > 5
    table = read_table(path)
    names = table.names(0)
    assert [names.label(row) for row in range(300)] == [name for name, _ in rows]
    assert table.numbers(1).tolist() == [i + 0.5 for i in range(300)]


def test_a_table_of_settings_allows_no_other_column(write):
    read_table(write("t", "X,y\n1,2\n")).allow_only(["x", "y", "z"])
    with pytest.raises(InputError, match="unknown column y"):
        read_table(write("t", "x,y\n1,2\n")).allow_only(["x"])


def test_a_file_past_the_limit_is_refused(write):
    with pytest.raises(InputError, match="limit"):
        source.Source(write("t", "x" * 2000)).whole(1000)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x;y\n1,234;a\n", [1.234]),
        ("x\ty\n1,234\ta\n0,5\tb\n", [1.234, 0.5]),
        ("x\n0,5\n\u22122\n", [0.5, -2]),
        ("Scores of run 4\n\nx\n0,5\n2\n", [0.5, 2]),
        ("my x\nNA\n2\n", "line 2, column my x: NA is not a number"),
        ("x\n５．２\n", [5.2]),
        ("x\n10²\n", "not a number"),
        ("x\ty\n1,234\ta\n", "ambiguous"),
        ("x;y\n1.234;a\n0,5;b\n", "ambiguous"),
        ("x\n1_0\n", "line 2, column x: 1_0 is not a number"),
        ("x\n1\nnan\n", "line 3, column x: nan is not a number"),
    ],
)
def test_numbers(write, text, expected):
    table = read_table(write("t", text))
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            table.numbers(0)
    else:
        assert table.numbers(0).tolist() == expected


def test_logs_reach_beyond_a_double():
    logs = [parse_log10(text, "-t") for text in ("1e5000", "2,5e-400", "0", "inf")]
    assert logs == pytest.approx([5000, math.log10(2.5) - 400, -math.inf, math.inf])
    assert parse_log10_odds("1:1000", "--odds") == pytest.approx(-3)
    with pytest.raises(InputError, match="negative"):
        parse_log10("-1e-400", "-t")


def test_xml_loses_its_namespaces_and_may_not_have_a_doctype():
    assert [e.tag for e in parse_xml("x", b'<a xmlns="urn:u"><b/></a>').iter()] == ["a", "b"]
    with pytest.raises(InputError, match="DOCTYPE"):
        parse_xml("x", b"<!DOCTYPE a><a/>")


@given(st.lists(st.text("abé", max_size=3), min_size=1, max_size=40))
def test_very_many_cells_are_coded_like_few(texts):
    cells = arrow_cells.ArrowCells(arrow_cells._from_list(["x", *texts])[1:])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(arrow_cells, "MANY_CELLS", 0)
        labels, codes = cells.coded()
    assert (list(labels), codes.tolist()) == (encode(texts).labels, encode(texts).codes.tolist())
