"""What each release stored must open, whole. record_release.py made the samples."""

import contextlib
import lzma
import tarfile

import application as verbs
import message_files as files
import pytest
from application import NO_MESSAGE, Application
from group import wait_until_active
from harness import QueueManager, free_port, wait_until
from postgres import Postgres
from record_release import MEMBERS, ORDERS, RELEASED
from test_users import listed, login

from cluster import XMITQ


@pytest.fixture(params=sorted(path.name for path in RELEASED.iterdir()))
def sample(request):
    return RELEASED / request.param


@pytest.fixture
def old_database(sample):
    with contextlib.closing(Postgres()) as database:
        script = database.folder / "group.sql"
        script.write_bytes(lzma.decompress((sample / "group.sql.xz").read_bytes()))
        database.run("psql", "-Xq", "-vON_ERROR_STOP=1", "-d", database.address, "-f", script)
        yield database


def unloaded(qm, queue):
    qm.home.run("unload", qm.name, queue, path := files.scratch_file(qm))
    return files.read(path)


def drained(program, queue):
    found = []
    while (reason := program.get(queue, 0)) == 0:
        found.append((program.text, program.backouts))
    assert reason == NO_MESSAGE
    return found


def listen_again(qm):
    qm.port = free_port()
    qm.mqsc(f"ALTER LISTENER(TCP) TRPTYPE(TCP) PORT({qm.port})\nSTART LISTENER(TCP)\n")


def check_near(near, database):
    near.mqsc(f"ALTER QMGR QSGDB('{database.address}')\n")
    wait_until_active(near)
    (orders,) = near.display("QLOCAL(ORDERS) DESCR MAXDEPTH")
    assert (orders["DESCR"], orders["MAXDEPTH"]) == ("Bestellungen für Köln", "77")
    assert unloaded(near, "ORDERS") == unloaded(near, "SHARED.ORDERS") == ORDERS
    assert near.display("CLUSQMGR(NEAR) SUSPEND")[0]["SUSPEND"] == "YES"
    assert near.depth(XMITQ) == near.depth("FAR") == 1

    near.put("PUBLISH", ["later"])
    near.mqsc("DEFINE SUB(LATE) TOPICOBJ(NEWS) DEST(INBOX)\n")
    wait_until(lambda: near.depth("INBOX") == 3, "the retained publication")
    listen_again(near)
    with Application(near) as program:
        assert [text[-5:] for text, _ in drained(program, "INBOX")] == ["ained", "later", "ained"]
        assert drained(program, "OWN") == [("backed out", 1)]
        assert drained(program, "SHARED") == [("held", 1), ("untouched", 0)]
        assert program.xa(verbs.XA_COMMIT, "branch") == 0
        for queue in "OWN", "SHARED":
            assert program.get(queue, verbs.WAIT) == 0
            assert (program.text, drained(program, queue)) == ("prepared", [])


def test_a_home_and_its_groups_database_open(home, sample, old_database):
    with tarfile.open(sample / "home.tar.xz") as archive:
        archive.extractall(home.path)
    for name in MEMBERS:
        home.run("verify", name)
    near, far = (QueueManager(home, name).start() for name in MEMBERS)
    check_near(near, old_database)

    near.mqsc("DEFINE CHANNEL(APP) CHLTYPE(SVRCONN)\n")
    near.mqsc("SET AUTHREC OBJTYPE(QMGR) GROUP('staff') AUTHADD(CONNECT)\n")
    near.mqsc("SET CHLAUTH(APP) TYPE(ADDRESSMAP) ADDRESS('127.0.0.1') USERSRC(CHANNEL)\n")
    assert listed(home) == [["alice", "staff"]]
    assert login(near, "alice", "sample-password") == 0

    listen_again(far)
    near.mqsc(
        f"ALTER CHANNEL(PLAIN) CHLTYPE(SDR) CONNAME('127.0.0.1({far.port})')\n"
        "START CHANNEL(PLAIN)\n"
    )
    wait_until(lambda: near.depth("FAR") == 0)
    assert far.get("ARRIVED") == ["sent", "waiting"]
    assert near.display("CHSTATUS(PLAIN) CURSEQNO")[0]["CURSEQNO"] == "2"


def test_a_backup_restores(home, sample, old_database):
    home.run("restore", sample / "near.backup")
    check_near(QueueManager(home, "NEAR").start(), old_database)


def test_a_message_file_loads(qm, sample):
    qm.mqsc("DEFINE QLOCAL(Q)\n")
    qm.home.run("load", qm.name, "Q", sample / "orders.messages")
    assert unloaded(qm, "Q") == ORDERS
