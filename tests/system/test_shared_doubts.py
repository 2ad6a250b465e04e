"""What a member must not believe: a commit that no standby has, a fenced run, a copy of itself."""

import os
import select
import signal

import pytest
from application import AWAY, BACKED_OUT, BROWSE_FIRST, SYNCPOINT, Application
from crowd import journal_crowded
from group import Group, serving, statuses, wait_until_active
from harness import Home, QueueManager, wait_until
from interceptor import Interceptor
from postgres import Postgres

LOGICAL_ORDER, IN_GROUP = 0x8000, 0x08
WAITING = "from pg_stat_activity where wait_event = 'SyncRep'"


def test_only_what_a_synchronous_standby_has_is_believed(home):
    database = Postgres("synchronous_commit = off")

    def name_standbys(names):
        database.sql(f"alter system set synchronous_standby_names = '{names}'")
        database.sql("select pg_reload_conf()")

    def lose_the_standby():
        name_standbys("missing")
        # The checkpointer is who makes the setting count, and it reads it before this.
        wait_until(lambda: database.sql("show synchronous_standby_names") == ["missing"])
        database.sql("checkpoint")

    try:
        group = Group(home, database)
        (a,) = serving(group.add("A", lease=600))
        a.mqsc("DEFINE QLOCAL(Q) QSGDISP(SHARED)\n")
        with Application(a) as program:
            program.on("Q")
            lose_the_standby()
            program.put("Q", "once", 0, later=True)
            wait_until(lambda: database.sql(f"select pg_cancel_backend(pid) {WAITING}"))
            a.wait_for_log("CVY8002W.*synchronous replication")
            name_standbys("")
            assert program.outcome() == 0
        assert a.get("Q") == ["once"]

        # A batch that queued for the journal is in the tables before the standby has it.
        (b,) = serving(group.add("B", lease=600))
        with Application(a) as putter, Application(b) as browser:
            putter.on("Q")
            browser.on("Q")
            lose_the_standby()
            with journal_crowded(group):
                putter.put("Q", "early", 0, later=True)
            wait_until(lambda: group.sql("select count(*) from messages") == ["1"])
            browser.get("Q", BROWSE_FIRST, later=True)
            wait_until(lambda: database.sql(f"select count(*) {WAITING}") == ["2"])
            assert not select.select([putter.client.socket, browser.client.socket], [], [], 0)[0]
            name_standbys("")
            assert (putter.outcome(), browser.outcome(), browser.text) == (0, 0, "early")
    finally:
        database.close()


def test_branches_are_listed_only_after_a_commit(group):
    """Or one whose end had not reached the standby would be left out, and come back."""
    (a,) = serving(group.add("A"))
    with Application(a) as program:
        (before,) = group.sql("select max(seq) from journal")
        assert program.recover() == 0
        assert group.sql(f"select max(seq) > {before} from journal") == ["t"]


def test_a_batch_that_outlives_its_fencing_is_refused(group):
    line = Interceptor(group.database)
    (a,) = serving(group.add("A", address=line.address))
    a.mqsc("DEFINE QLOCAL(Q) QSGDISP(SHARED)\n")
    with Application(a) as program:
        assert program.put("Q", "first of a group", SYNCPOINT | LOGICAL_ORDER, flags=IN_GROUP) == 0
        line.watch_for("exchange", b"first of a group")
        program.commit(later=True)
        held = line.held()
        os.kill(a.pid, signal.SIGSTOP)
        # As when its backends cannot be ended.
        group.sql("select fence(run) from members")
        held.commit()
        os.kill(a.pid, signal.SIGCONT)
        assert b"has fenced this one" in b"".join(held.answer)
        assert program.outcome() == BACKED_OUT
        # The group that it began was backed out with the rest.
        assert program.put("Q", "alone", LOGICAL_ORDER) == 0
    assert a.get("Q") == ["alone"]
    line.close()


@pytest.fixture
def elsewhere(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    home = Home(tmp_path / "elsewhere")
    yield home
    home.close()


def test_of_a_member_and_its_copy_only_one_serves(group, elsewhere, tmp_path):
    line = Interceptor(group.database)
    (a,) = serving(group.add("A", address=line.address))
    a.mqsc("DEFINE QLOCAL(Q) QSGDISP(SHARED)\n")
    a.home.run("backup", "A", tmp_path / "backup")
    elsewhere.run("restore", tmp_path / "backup")
    copy = QueueManager(elsewhere, "A")
    with Application(a) as program:
        assert program.put("Q", "kept", 0) == program.get("Q") == 0
        copy.start().wait_for_log("CVY8009E")
        assert statuses(copy)["A"] == "FAILED"
        assert program.commit() == 0

        # The copy settles doubts too, so an original that was away can no longer learn of its own.
        line.refusing = True
        line.cut()
        copy.mqsc(f"ALTER QMGR QSGDB('{group.database.address}')\n")
        wait_until_active(copy)
        copy.stop()
        line.refusing = False
        a.wait_for_log("CVY8009E")
        assert program.put("Q", "x", 0) == AWAY
    line.close()


def test_a_member_does_not_leave_while_messages_wait_to_be_forwarded(group):
    (a,) = serving(group.add("A"))
    a.mqsc("DEFINE QLOCAL(Q) QSGDISP(SHARED)\nDEFINE QLOCAL(SOURCE) STREAMQ(Q)\n")
    with Application(a) as program:
        assert program.put("SOURCE", "streamed") == 0
        a.mqsc("ALTER QMGR QSGDB('host=/nowhere')\n", check=False)
        assert program.commit() == 0, "a local queue carries on"
    assert "SYSTEM.QSG.TRANSMIT.QUEUE" in a.mqsc("ALTER QMGR QSGNAME(' ')\n", check=False).stdout
    group.join(a)
    wait_until(lambda: a.depth("Q") == 1)
