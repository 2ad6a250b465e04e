"""A real full disk: a small tmpfs, in a mount namespace of the test's own."""

import contextlib
import os
import subprocess
from pathlib import Path

import message_files as files
import pytest
from harness import Home, wait_until

BODY = "x" * 4000


@pytest.fixture
def small_disk(tmp_path):
    """The mount point, seen through the root of the process that holds the namespace."""
    point = tmp_path / "disk"
    point.mkdir()
    as_owner = [] if os.geteuid() == 0 else ["--map-root-user"]
    script = 'mount -t tmpfs -o size=8m tmpfs "$1" && echo made && exec cat'
    command = ["unshare", *as_owner, "--mount", "sh", "-c", script, "sh", point]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline(), "making a mount namespace needs root or user namespaces"
        yield Path(f"/proc/{holder.pid}/root{point}")


@pytest.fixture
def qm(small_disk, tmp_path):
    home = Home(tmp_path, small_disk / "home")
    qm = home.create("QM1").start()
    qm.mqsc("DEFINE QLOCAL(Q) DEFPSIST(YES) MAXDEPTH(999999)\n")
    yield qm
    home.close()


def take_all_space(disk):
    with contextlib.suppress(OSError), (disk / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(65536))
    assert os.statvfs(disk).f_bavail == 0


def try_put(qm, count):
    lines = "".join(f"{BODY}\n" for _ in range(count))
    return qm.home.run("put", qm.name, "Q", input=lines, check=False)


def put_until_refused(qm):
    result = try_put(qm, 3000)
    assert result.returncode != 0
    assert "2056" in result.stderr
    return qm.depth("Q")


def test_gets_and_commands_go_on_and_puts_resume(qm, small_disk):
    depth = put_until_refused(qm)
    assert depth > 500
    qm.wait_for_log("CVY1003W")
    take_all_space(small_disk)
    qm.mqsc("DEFINE QLOCAL(OTHER)\n")
    qm.kill()
    qm.start()
    assert qm.display("QLOCAL(OTHER)")
    assert qm.get("Q") == [BODY] * depth
    wait_until(lambda: try_put(qm, 20).returncode == 0, "puts to resume")
    qm.stop()
    assert "no damage" in qm.home.run("verify", "QM1").stdout


def test_puts_resume_when_someone_else_frees_space(qm, small_disk):
    take_all_space(small_disk)
    depth = put_until_refused(qm)
    (small_disk / "filler").unlink()
    assert try_put(qm, 200).returncode == 0
    qm.wait_for_log("CVY1004I")
    assert qm.get("Q") == [BODY] * (depth + 200)


def test_a_restore_that_does_not_fit_leaves_nothing(qm, small_disk, tmp_path):
    assert try_put(qm, 100).returncode == 0
    qm.home.run("backup", "QM1", tmp_path / "backup")
    qm.stop()
    qm.home.run("delete", "QM1", "--purge")
    take_all_space(small_disk)
    assert "No space left" in qm.home.refuse("restore", tmp_path / "backup")
    assert not os.listdir(qm.home.path / "qmgrs")


def test_a_load_and_a_move_that_fill_the_disk_go_on_where_they_stopped(qm, small_disk, tmp_path):
    def run_until_full_then_to_the_end(*words):
        assert "2056" in qm.home.refuse(*words)
        (small_disk / "filler").unlink()
        wait_until(lambda: qm.home.run(*words, check=False).returncode == 0, "room")

    qm.mqsc("DEFINE QLOCAL(R)\nALTER QMGR MAXUMSGS(20)\n")
    messages = [files.message(f"{number} {BODY}") for number in range(600)]
    take_all_space(small_disk)
    run_until_full_then_to_the_end("load", "QM1", "Q", files.write(tmp_path / "file", messages))
    # A move makes room as it goes, so use up the log's own, and have it need much at once.
    qm.mqsc("DEFINE QLOCAL(BALLAST)\nALTER QMGR MAXUMSGS(1000)\n")
    take_all_space(small_disk)
    ballast = f"{BODY}\n" * 3000
    assert "2056" in qm.home.refuse("put", "QM1", "BALLAST", "--persistent", input=ballast)
    run_until_full_then_to_the_end("move", "QM1", "Q", "R")
    assert (qm.get("Q"), qm.get("R")) == ([], [each.data.decode() for each in messages])
