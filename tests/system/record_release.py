"""Stores what this build writes in tests/released/VERSION, for test_released.py to open for ever.

Run it once for each release that changes a format: python tests/system/record_release.py
"""

import contextlib
import lzma
import subprocess
import tarfile
import tempfile
from pathlib import Path

import application as verbs
import message_files as files
from application import Application
from group import Group
from harness import ROOT, Home, free_port, wait_until
from postgres import PROGRAMS, Postgres

from cluster import XMITQ, join

RELEASED = ROOT / "tests/released"
RETAIN = 0x200000
MEMBERS = ["NEAR", "FAR"]
ORDERS = [
    files.message("urgent", message_id=b"1" * 24, priority=9, correlation_id=b"c" * 24),
    files.message(bytes(range(256)) * 400, message_id=b"2" * 24, format=b" " * 8, ccsid=819),
    *(each._replace(message_id=each.data * 12) for each in files.group("g", 2)),
]
DEFINITIONS = """
    DEFINE QLOCAL(ORDERS) DEFPSIST(YES) DESCR('Bestellungen für Köln') MAXDEPTH(77)
    DEFINE QLOCAL(OWN) DEFPSIST(YES)
    DEFINE QLOCAL(INBOX)
    DEFINE TOPIC(NEWS) TOPICSTR('news') DEFPSIST(YES)
    DEFINE QALIAS(PUBLISH) TARGTYPE(TOPIC) TARGET(NEWS)
    DEFINE SUB(READER) TOPICOBJ(NEWS) DEST(INBOX)
    SET AUTHREC PROFILE(NEWS) OBJTYPE(TOPIC) PRINCIPAL('app') AUTHADD(PUB)
    DEFINE QLOCAL(SHARED) QSGDISP(SHARED) DEFPSIST(YES)
    DEFINE QLOCAL(SHARED.ORDERS) QSGDISP(SHARED)
    DEFINE QLOCAL(FAR) USAGE(XMITQ)
    DEFINE QREMOTE(ONWARD) RNAME(ARRIVED) RQMNAME(FAR) DEFPSIST(YES)
"""


def leave_messages_on_channels(near, far):
    far.mqsc("DEFINE QLOCAL(ARRIVED)\nDEFINE CHANNEL(PLAIN) CHLTYPE(RCVR)\n")
    far.mqsc("DEFINE QLOCAL(CLUSTERED) CLUSTER(DEMO)\n")
    near.mqsc(
        f"DEFINE CHANNEL(PLAIN) CHLTYPE(SDR) CONNAME('127.0.0.1({far.port})') XMITQ(FAR)\n"
        "START CHANNEL(PLAIN)\n"
    )
    near.put("ONWARD", ["sent"])
    wait_until(lambda: near.display("QCLUSTER(CLUSTERED)"))
    wait_until(lambda: far.depth("ARRIVED") == 1 and near.depth("FAR") == 0)
    near.mqsc("SUSPEND QMGR CLUSTER(DEMO)\n")
    # A sample must not call the ports that it was made with.
    near.mqsc("STOP CHANNEL(PLAIN)\nSTOP CHANNEL(TO.FAR)\n")
    far.mqsc("STOP CHANNEL(TO.NEAR)\n")
    near.put("ONWARD", ["waiting"])
    near.put("CLUSTERED", ["routed"], "--persistent")
    assert near.depth(XMITQ) == 1


def leave_work_unfinished(near, program):
    near.put("OWN", ["in doubt", "backed out"])
    near.put("SHARED", ["got", "in doubt", "held", "untouched"])
    assert program.open("PUBLISH", verbs.OUTPUT) == 0
    assert program.put("PUBLISH", "retained", RETAIN) == program.get("SHARED", 0) == 0
    assert program.xa(verbs.XA_START, "branch") == 0
    for queue in "OWN", "SHARED":
        assert program.get(queue) == program.put(queue, "prepared") == 0
    assert program.xa(verbs.XA_END, "branch", verbs.TMSUCCESS) == 0
    assert program.xa(verbs.XA_PREPARE, "branch") == 0
    assert program.get("OWN") == program.back_out() == program.get("SHARED") == 0


@contextlib.contextmanager
def sweeps_held_up(group):
    psql = [PROGRAMS / "psql", "-XAtq", "-d", group.database.address]
    with subprocess.Popen(psql, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        print("select pg_advisory_lock(covey_g1.lock_key(1));", file=holder.stdin, flush=True)
        holder.stdout.readline()
        yield


def without_owner(entry):
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    return entry


def record(home, database, folder):
    group = Group(home, database)
    near, far = (home.create(name).start() for name in MEMBERS)
    group.join(near)
    near.port, far.port = free_port(), free_port()
    join(near, far, full=True)
    join(far, near, full=True)
    near.admit("**")
    near.mqsc(DEFINITIONS)
    home.run("user", "add", "alice", "--group", "staff", input="sample-password")
    for queue in "ORDERS", "SHARED.ORDERS":
        files.fill(near, queue, ORDERS)
    home.run("unload", "NEAR", "ORDERS", folder / "orders.messages")
    leave_messages_on_channels(near, far)

    with sweeps_held_up(group), Application(near) as program:
        leave_work_unfinished(near, program)
        for qm in near, far:
            qm.mqsc("ALTER LISTENER(TCP) TRPTYPE(TCP) CONTROL(MANUAL)\n")
        near.mqsc("ALTER QMGR QSGDB('host=/nowhere')\n")
        home.run("backup", "NEAR", folder / "near.backup")
        near.kill()
    far.stop()

    dump = database.run("pg_dump", "--no-owner", "-d", database.address).stdout
    (folder / "group.sql.xz").write_bytes(lzma.compress(dump.encode()))
    with tarfile.open(folder / "home.tar.xz", "w:xz") as archive:
        for path in ["peer.key", "users", *(f"qmgrs/{name}/log" for name in MEMBERS)]:
            archive.add(home.path / path, path, filter=without_owner)


def main():
    with (
        tempfile.TemporaryDirectory() as scratch,
        contextlib.closing(Postgres()) as database,
        contextlib.closing(Home(Path(scratch))) as home,
    ):
        folder = RELEASED / home.run("--version").stdout.split()[1]
        folder.mkdir(parents=True)
        record(home, database, folder)


if __name__ == "__main__":
    main()
