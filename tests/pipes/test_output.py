import json
import os
import stat

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forensic_cli.arrays import Coded
from forensic_cli.io import formatting
from forensic_cli.io.formatting import format_powers, render_rows
from forensic_cli.io.report import Repeated
from forensic_cli.io.terminal import terminal_table

NAMES = ["=1+1", "007", "[bold]x[/bold]", "$x^2$", "12/15", 'a\t"b"', "Muñoz"]
AWKWARD = json.dumps([{"case": name, "item": "x", "lr": 2} for name in NAMES])
EXTREMES = "case\titem\tlog10_lr\nup\tx\t4071.5051499783199\nout\tx\t-inf\nplain\tx\t2\n"


def test_an_lr_is_written_from_its_log(forensic):
    assert forensic("combine", EXTREMES).column("lr")[1:] == ["0", "100"]
    mantissa, exponent = forensic("combine", EXTREMES).column("lr")[0].split("e")
    assert (float(mantissa), exponent) == (pytest.approx(3.2, rel=1e-11), "+4071")


@given(st.floats(-1e5, 1e5))
def test_any_power_reads_back(log10):
    mantissa, _, exponent = format_powers(np.array([log10]))[0].partition("e")
    assert np.log10(float(mantissa)) + int(exponent or 0) == pytest.approx(log10, abs=1e-10)


def test_json_is_valid_with_infinities_as_text(forensic):
    up, out, plain = json.loads(
        forensic("combine --format json", EXTREMES).out, parse_constant=pytest.fail
    )
    assert up["lr"].endswith("e+4071")
    assert (out["lr"], out["log10_lr"], plain["lr"], plain["case"]) == (0, "-inf", 100, "plain")


@pytest.mark.parametrize("name", ["out.tsv", "out.json", "out.xlsx"])
def test_names_survive_every_format(forensic, name):
    assert forensic(f"combine --merge -o {name}", AWKWARD).out == ""
    assert forensic(f"combine {name}").column("case") == NAMES


def test_a_workbook_holds_names_as_text_and_lrs_as_numbers(forensic):
    forensic("combine -o out.xlsx", AWKWARD)
    rows = list(openpyxl.load_workbook("out.xlsx").active.iter_rows(min_row=2))
    assert [(row[0].value, row[0].data_type) for row in rows] == [(name, "s") for name in NAMES]
    assert {row[2].value for row in rows} == {2}


def test_a_terminal_table_shows_names_as_written(forensic):
    shown = forensic("combine --format table", AWKWARD.replace("007", "\\u001b[31m")).out
    assert "[bold]x[/bold]" in shown
    assert "\\x1b[31m" in shown


def test_a_terminal_table_stops_at_1000_rows(forensic):
    rows = "".join(f"c{i}\t2\n" for i in range(1234))
    shown = forensic("combine --format table", "case\tlr\n" + rows).out
    assert "c999 " in shown
    assert "c1000" not in shown
    assert "234 more rows" in shown


def test_a_narrow_terminal_cuts_no_number(monkeypatch):
    monkeypatch.setenv("COLUMNS", "20")
    table = {"id": ["a"], **{f"column{i}": np.array([1234.5 + i]) for i in range(6)}}
    shown = terminal_table([table], [], on_terminal=True)
    assert all(f"{1234.5 + i}" in shown for i in range(6))
    assert shown.count("\na ") == 3


def test_a_terminal_does_not_round_a_posterior_up_to_certainty(forensic):
    assert "0.9999999 " in forensic("combine --lr 9999999 --prior 0.5 --format table").out


@given(st.lists(st.integers(0, 9), min_size=1, max_size=40))
def test_looked_up_columns_match_plain_ones_in_any_batches(rows):
    labels, values, rows = list("abcdefghij"), np.arange(10) / 7, np.array(rows)
    plain = {"text": [labels[row] for row in rows], "number": values[rows]}
    looked_up = {"text": Coded(labels, rows), "number": Repeated(values, rows)}

    def cells(table):
        return [row for batch in render_rows(table, lambda texts, _: texts) for row in batch]

    expected = cells(plain)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(formatting, "BATCH_ROWS", 3)
        assert cells(looked_up) == expected


def test_output_keeps_permissions_and_follows_a_link(forensic, write, folder):
    os.chmod(write("real.tsv", "old"), 0o640)
    os.symlink("real.tsv", "link.tsv")
    forensic("combine --lr 7 -o link.tsv")
    assert os.path.islink("link.tsv")
    assert "\t7\t" in (folder / "real.tsv").read_text()
    assert stat.S_IMODE(os.stat("real.tsv").st_mode) == 0o640


def test_a_failure_leaves_the_old_output(forensic, write, folder):
    write("out.tsv", "old")
    forensic("combine -o out.tsv", "item\tlr\nx\t-1\n").assert_refused("line 2", "negative")
    assert (folder / "out.tsv").read_text() == "old"
    assert sorted(os.listdir()) == ["examples", "out.tsv"]


def test_an_output_that_cannot_be_made_is_bad_usage(forensic):
    forensic("combine --lr 7 -o nowhere/out.tsv").assert_refused("nowhere/out.tsv")


def test_streams_are_written_directly(shell):
    done = shell("mkfifo p; cat p & forensic combine --lr 7 -o p; wait; test -p p")
    assert done.numbers("lr") == [7]
    done = shell("echo kept > log; forensic combine --lr 7 -o /dev/stdout >> log; cat log")
    assert done.out.startswith("kept\ncase")
