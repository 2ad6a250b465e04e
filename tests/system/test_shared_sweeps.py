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
        assert self.program.put("Q", text := self.name(), 0) == 0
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
            assert self.program.xa(verbs.XA_START, name := self.name()) == 0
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


@pytest.mark.parametrize("length", [10, 100_000])
def test_a_message_that_is_given_back_outlives_the_sweep_of_its_taking(group, length):
    with contextlib.closing(Interceptor(group.database)) as line:
        (a,) = serving(group.add("A", address=line.address))
        group.sql(STOP_TIDYING)
        a.mqsc(DEFINE)
        a.put("Q", ["x" * length])
        with Application(a) as program:
            program.on("Q")
            line.watch_for("exchange")
            program.get("Q", 0, later=True, room=length)
            held = line.held()
        wait_until(lambda: a.display("QLOCAL(Q) IPPROCS")[0]["IPPROCS"] == "0")
        held.commit()
        assert group.sql("select count(*) from journal where taken <> '{}'") == ["1"]
        held.deliver()
        wait_until(lambda: group.sql("select count(*) from swept where seq > 0") == ["1"])
        group.sql("select tidy_by_hand()")
        assert loaded_afresh(a).get("Q") == ["x" * length]
    group.sql("select tidy_by_hand()")
    assert rows(group) == rows(group, "chunks") == 0


def test_a_claim_that_is_lost_does_not_set_the_backout_count(group):
    with contextlib.closing(Interceptor(group.database)) as line:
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
    texts = [str(number) for number in range(5000)]
    a.put("Q", texts)
    assert a.get("Q") == texts
    vacuums = "select pg_stat_get_vacuum_count('messages'::regclass)"
    wait_until(lambda: group.sql(vacuums) != ["0"], "a vacuum")
    assert "CVY8002W" not in a.log()
