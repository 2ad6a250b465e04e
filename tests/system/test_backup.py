"""covey backup and covey restore."""

import os
import resource
import signal
import stat
import struct
import threading

import pytest
from harness import wait_until
from log_files import crc32c, damage, segments

BODIES = [f"message {number}" for number in range(200)]


@pytest.fixture
def backup(qm, tmp_path):
    """A backup of QM1, which is still running, with BODIES on Q."""
    qm.mqsc("DEFINE QLOCAL(Q) DESCR('kept') MAXDEPTH(999999)\n")
    qm.put("Q", BODIES, "--persistent")
    path = tmp_path / "backups/QM1.backup"
    path.parent.mkdir()
    assert "200 persistent messages" in qm.home.run("backup", "QM1", path).stdout
    return path


def discard(qm):
    qm.stop()
    qm.home.run("delete", qm.name, "--purge")


def test_a_restore_brings_back_definitions_and_persistent_messages(qm, backup):
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert list(backup.parent.iterdir()) == [backup]
    identity = qm.display("QMGR QMID")
    qm.put("Q", ["too late"], "--persistent")
    discard(qm)
    qm.home.run("restore", backup)
    assert "no damage" in qm.home.run("verify", "QM1").stdout
    qm.start()
    assert qm.display("QMGR QMID") == identity
    assert qm.display("QLOCAL(Q) DESCR")[0]["DESCR"] == "kept"
    assert qm.get("Q") == BODIES


def test_a_killed_queue_manager_can_be_backed_up(qm, backup):
    qm.put("Q", ["last"], "--persistent")
    qm.kill()
    qm.home.run("backup", "QM1", backup, "--replace")
    qm.home.run("delete", "QM1", "--purge")
    qm.home.run("restore", backup)
    assert qm.start().get("Q") == [*BODIES, "last"]


def test_backups_under_load_are_consistent_and_up_to_date(qm, tmp_path):
    """Numbered messages flow through a queue, so any one moment holds an unbroken run of them."""
    qm.mqsc("DEFINE QLOCAL(Q) MAXDEPTH(999999)\n")
    progress = {"put": 0, "got": 0}
    stopping = threading.Event()

    def flow():
        while not stopping.is_set():
            numbers = range(progress["put"], progress["put"] + 100)
            qm.put("Q", [f"{number:<20000}" for number in numbers], "--persistent")
            progress["put"] += 100
            if progress["put"] > 500:
                progress["got"] += len(qm.get("Q", "--count", 100))

    traffic = threading.Thread(target=flow)
    traffic.start()
    taken = []
    try:
        wait_until(lambda: progress["got"], "traffic")
        first_segment = segments(qm)[0].name
        while traffic.is_alive() and (len(taken) < 5 or segments(qm)[0].name == first_segment):
            taken.append((tmp_path / f"{len(taken) % 5}.backup", dict(progress)))
            qm.home.run("backup", "QM1", taken[-1][0], "--replace")
        assert traffic.is_alive()
    finally:
        stopping.set()
        traffic.join()
    for path, before in taken[-5:]:
        discard(qm)
        qm.home.run("restore", path)
        numbers = [int(body) for body in qm.start().get("Q")]
        assert numbers == list(range(numbers[0], numbers[-1] + 1))
        assert numbers[0] >= before["got"]
        assert numbers[-1] >= before["put"] - 1


def test_nothing_is_overwritten_unasked(qm, backup):
    before = backup.read_bytes()
    assert "--replace" in qm.home.refuse("backup", "QM1", backup)
    assert "not an ordinary file" in qm.home.refuse("backup", "QM1", backup.parent, "--replace")
    assert "already exists" in qm.home.refuse("restore", backup)
    assert backup.read_bytes() == before
    assert qm.depth("Q") == len(BODIES)


def test_a_backup_that_cannot_be_finished_leaves_the_old_one(qm, backup):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))

    before = backup.read_bytes()
    line = qm.home.refuse("backup", "QM1", backup, "--replace", preexec_fn=limit_files)
    assert "cannot be written" in line
    assert list(backup.parent.iterdir()) == [backup]
    assert backup.read_bytes() == before


def test_a_damaged_message_is_carried_along_as_damaged(qm, backup):
    qm.stop()
    damage(qm, b"message 117")
    assert "1 damaged message" in qm.home.run("backup", "QM1", backup, "--replace").stderr
    qm.home.run("delete", "QM1", "--purge")
    assert "1 damaged message" in qm.home.run("restore", backup).stderr
    assert qm.start().get("Q") == [body for body in BODIES if body != "message 117"]


def test_a_bad_file_restores_nothing(qm, backup):
    discard(qm)
    whole = backup.read_bytes()
    for content, complaint in [
        (b"", "not a Covey backup"),
        (whole[:-1], "damaged or cut short"),
        (whole.replace(b"message 117", b"message 711"), "damaged or cut short"),
        (whole[:8] + b"\2" + whole[9:], "newer"),
    ]:
        backup.write_bytes(content)
        assert complaint in qm.home.refuse("restore", backup)
        assert not os.listdir(qm.home.path / "qmgrs")


@pytest.mark.parametrize("name", [b"../../outside", b"/outside", b"new\nline"])
def test_the_name_in_a_backup_leads_nowhere_else(home, tmp_path, name):
    covered = content = b"COVEYBAK" + struct.pack("<I", 1)
    for chunk in [bytes([1, len(name)]) + name, bytes([4, 1])]:
        covered += struct.pack("<I", len(chunk)) + chunk
        content += struct.pack("<I", len(chunk)) + chunk + struct.pack("<I", crc32c(covered))
    (tmp_path / "odd").write_bytes(content)
    if b"\n" in name:
        assert "cannot name a queue manager" in home.refuse("restore", tmp_path / "odd")
    else:
        home.run("restore", tmp_path / "odd")
        assert list(home.list()) == [name.decode()]
    assert not list(tmp_path.rglob("outside"))
