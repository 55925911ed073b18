"""The config file, the audit log, --strict and the command line itself."""

import hashlib
import json
from pathlib import Path

import pytest

from forensic_cli import __version__

PAIR = "lr kinship --profile A:TH01=6/9.3 --profile B:TH01=6/9.3"
TABLE = "marker\tallele\tfreq\nTH01\t6\t0.1\nTH01\t9.3\t0.2\nTH01\t7\t0.7\n"


def records(path="audit.jsonl"):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


@pytest.fixture
def lab(write, folder):
    (folder / "lab").mkdir()
    write("lab/freqs.tsv", TABLE)
    return lambda text: write("lab/lab.yaml", "freqs: freqs.tsv\n" + text)


def test_config_gives_defaults_with_paths_beside_it(forensic, lab, monkeypatch):
    monkeypatch.setenv("FORENSIC_CONFIG", lab("lr kinship:\n  relationship: same-person\n"))
    assert forensic(PAIR).numbers("lr") == [25]


def test_the_command_line_beats_a_section_which_beats_the_top(forensic, lab):
    line = f"{PAIR} --relationship same-person --config " + lab(
        "theta: 0.5\nlr kinship: {theta: 0}"
    )
    assert forensic(line).numbers("lr") == [25]
    assert forensic(f"{line} --theta 0.1").numbers("lr") == [
        pytest.approx(1.1 * 1.2 / (2 * 0.19 * 0.28))
    ]


def test_the_command_line_displaces_a_rival_option(forensic, write):
    write("lab.yaml", "combine:\n  prior: 0.01\n")
    assert forensic("combine --lr 3 --config lab.yaml").numbers("prior") == [0.01]
    assert forensic("combine --lr 3 --config lab.yaml --prior-odds 1").numbers("posterior") == [
        0.75
    ]


def test_a_switch_from_the_config_can_be_turned_off(forensic, write):
    write("lab.yaml", "combine:\n  merge: yes\n")
    assert len(forensic("combine --lr 3,4 --config lab.yaml").rows) == 2
    assert forensic("combine --lr 3,4 --config lab.yaml --no-merge").numbers("lr") == [12]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("thetta: 0.01", ["line 2", "thetta", "theta"]),
        ("lr kinship:\n  relation: x", ["line 3", "relation"]),
        ("theta: 0.01\ntheta: 0.02", ["line 3", "repeated"]),
        ("theta: lots", ["--theta", "lots", "config"]),
        ("theta: [", ["lab.yaml", "YAML"]),
    ],
)
def test_bad_config(forensic, lab, text, words):
    forensic(f"{PAIR} --relationship same-person --config {lab(text)}").assert_refused(*words)


def test_the_audit_log_records_inputs_model_and_output(forensic, lab):
    done = forensic(f"{PAIR} --relationship same-person --theta 0.01 --config {lab('audit: log')}")
    (record,) = records("lab/log")
    assert (record["version"], record["status"]) == (__version__, 0)
    assert record["options"]["relationship"] == "same-person"
    assert record["model"]["genetic"][0]["theta"] == 0.01
    assert record["output"]["sha256"] == hashlib.sha256(done.out.encode()).hexdigest()
    assert {entry["name"]: entry["sha256"] for entry in record["inputs"]} == {
        name: hashlib.sha256(Path(name).read_bytes()).hexdigest()
        for name in ("lab/lab.yaml", "lab/freqs.tsv")
    }


@pytest.mark.parametrize("rest", ["--lr -1", "--lr 2 --no-such-option", "--lr 2 --scale none"])
def test_failures_are_audited(forensic, rest):
    forensic(f"combine --audit audit.jsonl {rest}").assert_refused()
    (record,) = records()
    assert (record["status"], record["output"]) == (2, None)
    assert record["error"]


def test_a_warning_is_audited_and_strict_makes_it_an_error(forensic, lab):
    line = f"{PAIR.replace('6/', '8/')} --relationship same-person --config {lab('')}"
    assert "allele 8" in forensic(f"{line} --audit audit.jsonl").err
    assert "allele 8" in records()[0]["warnings"][0]
    forensic(f"{line} --strict").assert_refused("allele 8", "--strict")


def test_the_result_cannot_replace_the_audit_log(forensic):
    forensic("combine --lr 2 --audit audit.jsonl")
    forensic("combine --lr 2 --audit audit.jsonl -o ./audit.jsonl").assert_refused("--audit")
    assert [record["status"] for record in records()] == [0, 2]


def test_runs_at_the_same_time_do_not_mix_their_records(shell):
    shell("seq 6 | xargs -P 6 -I {} forensic combine --lr {} --audit audit.jsonl")
    assert sorted(record["arguments"][2] for record in records()) == list("123456")


@pytest.mark.parametrize(
    ("line", "nearest"),
    [("combin", "combine"), ("lr kinshp", "lr kinship"), ("combine --prior-ods 1", "--prior-odds")],
)
def test_a_slip_suggests_the_nearest(forensic, line, nearest):
    forensic(line).assert_refused(nearest)


def test_version_and_overview(forensic):
    assert forensic("--version").out == f"forensic {__version__}\n"
    assert "dvi solve" in forensic("--help").out
    assert "combine" not in forensic("dvi --help").out
