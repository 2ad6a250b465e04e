"""Messages' rows lag behind the journal. However far, a member that joins must find the truth."""

import contextlib
import random

import application as verbs
import pytest
from application import NO_MESSAGE, Application
from group import serving, statuses, wait_until_active
from harness import wait_until
from interceptor import Interceptor

STOP_TIDYING = """
    alter function tidy rename to tidy_by_hand;
    create function tidy() returns boolean language sql return false"""
DEFINE = "DEFINE QLOCAL(Q) QSGDISP(SHARED)\n"
LARGE = "x" * 100_000  # for a body in chunks


def browsed(qm):
    """Each message's text and backout count."""
    found = []
    with Application(qm) as program:
        while (reason := program.get("Q", verbs.BROWSE_NEXT)) == 0:
            found.append((program.text, program.backouts))
    assert reason == NO_MESSAGE
    return found


def loaded_afresh(qm):
    qm.kill()
    wait_until_active(qm.start())
    return qm


def rows(group, table="messages"):
    return int(*group.sql(f"select count(*) from {table}"))


class Walk:
    """Random work through A, beside a model of it."""

    def __init__(self, group, seed):
        self.random = random.Random(seed)
        self.group = group
        self.a, self.b = serving(group.add("A", "B"))
        group.sql(STOP_TIDYING)
        self.a.mqsc(DEFINE)
        self.program = Application(self.a)
        self.backouts = {}  # of each message that exists, in their order
        self.held = []
        self.branches = {}
        self.serial = 0

    def name(self):
        self.serial += 1
        return str(self.serial)

    def available(self):
        hidden = {*self.held, *(text for gets in self.branches.values() for text in gets)}
        return [(text, count) for text, count in self.backouts.items() if text not in hidden]

    def put(self):
        text = self.name()
        assert self.program.put("Q", text, 0) == 0
        self.backouts[text] = 0

    def get(self, options):
        if not (expected := self.available()[:1]):
            return []
        assert self.program.get("Q", options) == 0
        assert [(self.program.text, self.program.backouts)] == expected
        return [self.program.text]

    def end(self, texts, commits):
        while texts:
            text = texts.pop()
            self.backouts[text] += 1
            if commits:
                del self.backouts[text]

    def take(self):
        self.end(self.get(0), commits=True)

    def claim(self):
        self.held += self.get(verbs.SYNCPOINT)

    def commit(self):
        assert self.program.commit() == 0
        self.end(self.held, commits=True)

    def back_out(self):
        assert self.program.back_out() == 0
        self.end(self.held, commits=False)

    def prepare(self):
        self.back_out()
        if self.available():
            name = self.name()
            assert self.program.xa(verbs.XA_START, name) == 0
            self.branches[name] = self.get(verbs.SYNCPOINT)
            assert self.program.xa(verbs.XA_END, name, verbs.TMSUCCESS) == 0
            assert self.program.xa(verbs.XA_PREPARE, name) == 0

    def finish(self):
        if self.branches:
            name, gets = self.branches.popitem()
            commits = self.random.random() < 0.3
            with Application(self.b) as manager:
                assert manager.xa(verbs.XA_COMMIT if commits else verbs.XA_ROLLBACK, name) == 0
            self.end(gets, commits)

    def crash(self):
        self.claim()
        loaded_afresh(self.a)
        self.program.client.close()
        self.program = Application(self.a)
        self.end(self.held, commits=False)

    def sweep(self):
        self.group.sql(f"select sweep({self.random.randint(1, 6)})")

    def check(self):
        assert browsed(loaded_afresh(self.b)) == self.available()

    def step(self):
        often = [self.put] * 3 + [self.claim] * 2 + [self.back_out, self.sweep] * 2
        seldom = [self.take, self.commit, self.prepare, self.finish, self.crash, self.check]
        self.random.choice(often + seldom)()


@pytest.mark.parametrize("seed", [1, 2])
def test_what_a_member_loads_does_not_depend_on_how_far_the_rows_are_swept(group, seed):
    walk = Walk(group, seed)
    for _ in range(120):
        walk.step()
    walk.check()
    group.sql("select tidy_by_hand()")
    assert rows(group) == len(walk.backouts)
    walk.check()
    walk.program.client.close()


@pytest.fixture
def line(group):
    with contextlib.closing(Interceptor(group.database)) as line:
        yield line


def take_for_nobody(qm, line, text):
    """Gives the batch that took the message, whose answer the member has yet to hear."""
    qm.put("Q", [text])
    with Application(qm) as program:
        program.on("Q")
        line.watch_for("exchange")
        program.get("Q", 0, later=True, room=len(text))
        held = line.held()
    wait_until(lambda: qm.display("QLOCAL(Q) IPPROCS")[0]["IPPROCS"] == "0")
    held.commit()
    return held


@pytest.mark.parametrize("text", ["small", LARGE], ids=len)
def test_a_message_that_is_given_back_outlives_the_sweep_of_its_taking(group, line, text):
    (a,) = serving(group.add("A", address=line.address))
    group.sql(STOP_TIDYING)
    a.mqsc(DEFINE)
    held = take_for_nobody(a, line, text)
    assert group.sql("select count(*) from journal where taken <> '{}'") == ["1"]
    held.deliver()
    wait_until(lambda: group.sql("select count(*) from swept where seq > 0") == ["1"])
    group.sql("select tidy_by_hand()")
    assert loaded_afresh(a).get("Q") == [text]
    group.sql("select tidy_by_hand()")
    assert rows(group) == rows(group, "chunks") == 0


def test_a_message_is_given_back_once_wherever_that_is_cut(group, line):
    a, b = serving(group.add("A", address=line.address) + group.add("B"))
    a.mqsc(DEFINE)
    for steps in range(3):
        taking = take_for_nobody(a, line, "orphan")
        line.watch_for("exchange", b"orphan")
        taking.deliver()
        giving = line.held()
        for step in [giving.execute, giving.commit][:steps]:
            step()
        line.cut()
        assert b.get("Q", "--count", "1", "--wait", "30") == ["orphan"]
        giving.commit()
        assert a.get("Q") == []


def test_a_queue_is_in_use_while_a_message_is_on_its_way_back(group, line):
    a, b = serving(group.add("A", address=line.address) + group.add("B"))
    a.mqsc(DEFINE)
    taking = take_for_nobody(a, line, LARGE)
    line.watch_for("put_chunk")
    taking.deliver()
    chunk = line.held()
    assert a.depth("Q") == 0  # which follows a round, and so whatever it had to publish
    for command in "CLEAR QLOCAL(Q)\n", "DELETE QLOCAL(Q)\n":
        assert "AMQ8148E" in b.mqsc(command, check=False).stdout
    chunk.commit()
    chunk.deliver()
    assert b.get("Q", "--count", "1", "--wait", "30") == [LARGE]
    wait_until(lambda: b.mqsc("DELETE QLOCAL(Q)\n", check=False).returncode == 0)


def test_a_message_whose_queue_is_deleted_while_its_member_is_away_is_logged(group, line):
    a, b = serving(group.add("A", address=line.address) + group.add("B"))
    a.mqsc(DEFINE)
    taking = take_for_nobody(a, line, LARGE)
    line.watch_for("put_chunk")
    taking.deliver()
    line.held()
    line.refusing = True
    line.cut()
    wait_until(lambda: statuses(b)["A"] == "INACTIVE")
    b.mqsc("DELETE QLOCAL(Q)\n")
    line.refusing = False
    a.wait_for_log("CVY8011W: Queue Q: .*the queue was gone")
    wait_until(lambda: rows(group) == rows(group, "chunks") == 0, "the old body to go")


def test_a_sweep_that_is_cut_holds_up_nobody_but_a_member_that_gives_back(group, line):
    a, b = serving(group.add("A", address=line.address) + group.add("B"))
    with contextlib.closing(Interceptor(group.database)) as other_line:
        (c,) = group.add("C", address=other_line.address, lease=600)
        a.mqsc(DEFINE)
        taking = take_for_nobody(a, line, "orphan")
        sweeping = "select count(*) from own_locks where number = 1"
        while True:  # It does nothing if it meets another member's.
            other_line.watch_for("tidy")
            (tidy := other_line.held()).execute()
            if group.sql(sweeping) == ["1"]:
                break
            tidy.commit()
            tidy.deliver()
        taking.deliver()
        wait_until(lambda: group.sql("select count(*) from pg_locks where not granted") == ["1"])
        b.put("Q", ["meanwhile"])
        c.kill()
    assert b.get("Q", "--count", "2", "--wait", "30") in (
        ["orphan", "meanwhile"],
        ["meanwhile", "orphan"],
    )
    assert loaded_afresh(a).get("Q") == []


def test_the_holder_of_both_locks_is_not_taken_for_a_member_that_is_joining(group):
    group.add("A")
    group.sql("""create or replace function end_backends(of_run bigint) returns void
        language plpgsql as $$ begin raise 'it ends run %', of_run; end $$""")
    # With the locks in this session, the lock of "run 0" is free to it, as if that had died.
    group.sql("""select pg_advisory_xact_lock(lock_key(1)), pg_advisory_xact_lock(lock_key(0));
        select end_lapsed_runs(-1)""")


def test_every_table_that_changes_can_be_replicated_logically(group):
    group.add("A")
    keyless = """select relname from pg_class where relnamespace = current_schema::regnamespace
        and relkind = 'r' and relreplident <> 'f' and not relhasindex"""
    assert group.sql(keyless) == ["identity"]


def test_a_claim_that_is_lost_does_not_set_the_backout_count(group, line):
    a, b = serving(group.add("A", address=line.address) + group.add("B"))
    a.mqsc(DEFINE)
    with Application(a) as slow, Application(b) as quick:
        assert slow.put("Q", "contested", 0) == slow.get("Q") == slow.back_out() == 0
        line.watch_for("exchange")
        slow.get("Q", later=True)
        held = line.held()
        assert quick.get("Q") == quick.back_out() == quick.get("Q") == 0
        held.commit()
        held.deliver()
        assert slow.outcome() == NO_MESSAGE
        b.kill()
    wait_until(lambda: statuses(a)["B"] == "INACTIVE")
    assert browsed(a) == browsed(loaded_afresh(a)) == [("contested", 3)]


def test_the_journal_is_kept_until_it_has_been_swept(group):
    (a,) = group.add("A")
    group.sql(STOP_TIDYING)
    a.mqsc(DEFINE)
    texts = [str(number) for number in range(4000)]
    a.put("Q", texts)
    assert a.get("Q") == texts
    loaded_afresh(a)
    assert rows(group) == len(texts)
    # Each get is a claim and a removal, and so they are too many for one slice.
    assert group.sql("select tidy_by_hand(); select tidy_by_hand()") == ["t", "f"]
    assert rows(group) == 0


def test_a_busy_queue_is_vacuumed_without_waiting_for_autovacuum(group):
    (a,) = group.add("A")
    a.mqsc(DEFINE)
    texts = [str(number) for number in range(4000)]
    for _ in range(2):
        a.put("Q", texts)
        assert a.get("Q") == texts
    vacuums = "select pg_stat_get_vacuum_count('messages'::regclass)"
    wait_until(lambda: group.sql(vacuums) != ["0"], "a vacuum")
    assert "CVY8002W" not in a.log()


def test_a_growing_backlog_is_vacuumed_down_to_its_few_dead_rows(group):
    (a,) = group.add("A")
    group.sql("create extension pg_visibility")
    group.sql("alter table messages set (autovacuum_enabled = off)")
    a.mqsc(f"{DEFINE}\nALTER QLOCAL(Q) QSGDISP(SHARED) MAXDEPTH(20000)")
    a.put("Q", ["first"])
    assert a.get("Q") == ["first"]
    wait_until(lambda: rows(group) == 0, "the sweep")
    a.put("Q", [str(number) for number in range(15_000)])
    # A page is not marked so while the index still points at a dead row on it.
    is_clean = "select all_visible from pg_visibility_map('messages', 0)"
    wait_until(lambda: group.sql(is_clean) == ["t"], "a vacuum of the first page")
