"""The worked examples run, and do what their comments say."""

import os
import shutil

import pytest

SHARDED = "examples/sharded-simulation"
RECALIBRATE = "bash examples/nightly-cutoff/recalibrate.sh"


def test_the_missing_grandchild_is_found(shell):
    done = shell("bash examples/missing-grandchild/run.sh")
    assert (done.status, done.err) == (0, "")
    flags = [line.partition(":")[0] for line in done.out.splitlines()[-3:]]
    assert flags == ["claimant-1 (no-support)", "claimant-2 (ok)", "claimant-3 (no-support)"]


def test_the_familial_search_finds_both_relatives(shell):
    done = shell("bash examples/familial-search/run.sh")
    assert (done.status, done.err) == (0, "")
    hits = [line.split()[1:4] for line in done.out.splitlines() if line.startswith("stain")]
    assert [hit for hit in hits if hit[1] == "1"] == [
        ["full-siblings", "1", "D057"],
        ["parent-child", "1", "D142"],
    ]
    assert {hit[2] for hit in hits} == {"D057", "D142"}


def test_the_nightly_cutoff_is_silent_and_replaces_its_file_whole(shell, write, folder):
    write("cutoff.tsv", "old")
    with (folder / "cutoff.tsv").open() as reader:
        done = shell(f"{RECALIBRATE} cutoff.tsv")
        assert reader.read() == "old"
    assert (done.status, done.out, done.err) == (0, "", "")
    cutoffs = shell("cat cutoff.tsv")
    assert set(cutoffs.column("items")) == {"23"}
    assert 0.2 < cutoffs.numbers("cutoff")[2] < 0.25


def test_a_failed_recalibration_speaks_and_keeps_the_old_cutoff(shell, write, folder):
    write("cutoff.tsv", "old")
    write("lab.yaml", "freqs: gone.tsv\nsimulate: {relationship: grandparent, count: 10}\n")
    done = shell(f"{RECALIBRATE} cutoff.tsv lab.yaml")
    assert done.status == 2
    assert "gone.tsv" in done.err
    assert (folder / "cutoff.tsv").read_text() == "old"
    assert sorted(os.listdir(folder)) == ["cutoff.tsv", "examples", "lab.yaml"]


@pytest.mark.skipif(
    not shutil.which("parallel") or not shutil.which("sem"), reason="GNU parallel is not installed"
)
def test_shards_by_gnu_parallel_are_the_whole(shell, forensic):
    done = shell(f"PARALLEL_HOME=$PWD bash {SHARDED}/parallel.sh result.tsv 3; cat result.tsv")
    assert done.out == forensic(f"simulate --config {SHARDED}/job.yaml").out
    assert len(done.rows) == 2000


def test_shards_of_a_slurm_array_are_the_whole(shell, forensic, folder):
    task = f"SLURM_SUBMIT_DIR={SHARDED} SLURM_ARRAY_TASK_ID=$i bash {SHARDED}/slurm.sbatch parts"
    join = f"bash {SHARDED}/join.sh parts 4 result.tsv"
    assert "3-of-4.tsv" in shell(f"for i in 4 1 2; do {task}; done; {join}").err
    assert sorted(os.listdir(folder)) == ["examples", "parts"]
    done = shell(f"i=3; {task}; {join}; cat result.tsv")
    assert done.out == forensic(f"simulate --config {SHARDED}/job.yaml").out
    assert len(done.rows) == 2000
