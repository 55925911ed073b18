"""Whatever befalls a run, it gives no wrong number, no damaged file and no traceback."""

import os
import pty
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

from forensic_cli.io import output

FORENSIC = [sys.executable, "-m", "forensic_cli"]
FREQS = "--freqs examples/synthetic-freqs.tsv"
ENDLESS = f"simulate {FREQS} --relationship parent-child --markers TH01 -n 1000000000"


def many_cases(count):
    return "case\titem\tlr\n" + "".join(f"c{i}\tx\t2\n" for i in range(count))


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def temporary_files():
    return list(Path().glob(".*.tmp"))


def test_a_killed_stage_is_refused_downstream(shell):
    with subprocess.Popen([*FORENSIC, *ENDLESS.split()], stdout=subprocess.PIPE) as writer:
        received = writer.stdout.read(300_000)
        writer.kill()
        Path("received").write_bytes(received + writer.stdout.read())
    shell("forensic combine < <(cat received)").assert_refused("cut short")


def test_no_piece_sent_down_a_pipe_looks_finished(monkeypatch):
    pieces = []
    monkeypatch.setattr(os, "write", lambda _, piece: pieces.append(bytes(piece)) or len(piece))
    output._write_to_pipe(1, data := b"x" + b"\n123" * 10_000)
    assert b"".join(pieces) == data
    assert not any(piece.endswith(b"\n") for piece in pieces)


def test_a_failed_stage_gives_no_number(shell):
    shell("forensic combine --merge --lr oops | forensic combine").assert_refused("oops", "empty")


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_an_interrupted_run_keeps_the_old_file(write, number, status):
    with subprocess.Popen(
        [*FORENSIC, *ENDLESS.split(), "-o", write("out.tsv", "old")],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        wait_for(lambda: any(path.stat().st_size for path in temporary_files()))
        run.send_signal(number)
        assert (run.stderr.read(), run.wait()) == (b"", status)
    assert (Path("out.tsv").read_text(), temporary_files()) == ("old", [])


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_status_3(shell):
    done = shell("forensic combine --lr 7 > /dev/full")
    assert (done.status, done.err) == (3, "forensic: error: No space left on device\n")


def test_running_out_of_room_keeps_the_old_file(shell, write):
    write("many.tsv", many_cases(5000))
    done = shell(f"ulimit -f 8; forensic combine many.tsv -o {write('out.tsv', 'old')}")
    assert done.status == 3
    assert "out.tsv" in done.err
    assert (Path("out.tsv").read_text(), temporary_files()) == ("old", [])


def test_jobs_that_write_one_file_leave_one_whole_result(shell, write):
    write("many.tsv", many_cases(3000))
    done = shell(
        "seq 4 | xargs -P 4 -I {} forensic combine many.tsv --lr {} -o out.tsv; cat out.tsv"
    )
    assert len(done.rows) == 3000
    assert len(set(done.column("lr"))) == 1
    assert not temporary_files()


def test_a_closed_pipe_ends_quietly(shell):
    done = shell(f"forensic {ENDLESS} | head -n 3")
    assert (done.status, done.err, len(done.rows)) == (0, "", 2)


def test_cron_has_no_terminal_no_home_and_an_ascii_locale(shell, write):
    write("case.tsv", "case\titem\tlr\nMuñoz\tx\t2\n")
    cron = 'env -i PATH="$PATH" HOME=/nonexistent LC_ALL=C PYTHONCOERCECLOCALE=0 PYTHONUTF8=0'
    done = shell(f"{cron} forensic combine case.tsv <&-")
    assert (done.column("case"), done.err) == (["Muñoz"], "")
    shell(f"{cron} forensic combine case.tsv - < case.tsv").assert_refused("twice")


def test_a_terminal_gets_a_table_and_is_not_waited_on(folder):
    controller, terminal = pty.openpty()
    waiting = subprocess.run([*FORENSIC, "combine"], stdin=terminal, capture_output=True, text=True)
    assert waiting.returncode == 2
    assert "needs evidence" in waiting.stderr
    subprocess.run([*FORENSIC, "combine", "--lr", "2"], stdin=terminal, stdout=terminal, check=True)
    shown = os.read(controller, 10_000).decode()
    os.close(controller)
    os.close(terminal)
    assert "log10_lr" in shown
    assert "\t" not in shown


def capped(shell, line):
    return shell(f"ulimit -v 1000000 || true; {line}")


def test_a_yaml_file_of_aliases_is_refused(shell, write):
    levels = [f"k{i}: &k{i} [{', '.join([f'*k{i - 1}'] * 9)}]" for i in range(1, 12)]
    write("bomb.yaml", "\n".join(["k0: &k0 [x]", *levels]))
    capped(shell, "forensic combine --lr 2 --config bomb.yaml").assert_refused("aliases", "limit")


def test_a_workbook_that_unpacks_to_too_much_is_refused(shell):
    with (
        zipfile.ZipFile("big.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/worksheets/sheet1.xml", "w") as sheet,
    ):
        for _ in range(30):
            sheet.write(bytes(10**7))
    capped(shell, "forensic combine big.xlsx").assert_refused("unpacks", "limit")


def test_a_huge_tangled_pedigree_is_refused(shell, write):
    def parents(g, i):
        father, mother = 2 * (7 * i % 25), 2 * ((11 * i + g) % 25) + 1
        return f"p{g - 1}.{father} p{g - 1}.{mother}" if g else "0 0"

    rows = [f"p{g}.{i} {parents(g, i)} {1 + i % 2}" for g in range(40) for i in range(50)]
    write("huge.ped", "\n".join(rows))
    people = " ".join(f"--profile p39.{i}:SE33=18/19" for i in range(50))
    line = f"forensic lr kinship {people} --hp huge.ped --hd unrelated {FREQS}"
    capped(shell, line).assert_refused("SE33", "limit")
