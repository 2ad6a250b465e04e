"""kill -9. COVEY_KILLS sets how many the long test makes, and COVEY_SEED which."""

import collections
import os
import random
import time

import pytest
from harness import wait_until
from ibm_client import VERSIONS, Driver

from cluster import QUEUE, XMITQ

KILLS = int(os.environ.get("COVEY_KILLS", "30"))
EXTRA_KILLS = 60  # at most, if chance has missed a kind of moment
SEED = int(os.environ.get("COVEY_SEED", "1"))
DEEP = "MAXDEPTH(999999999)"
CHANGING = {"CURDEPTH", "IPPROCS", "OPPROCS", "STATUS", "CLUSDATE", "CLUSTIME"}


def configuration(qm):
    shown = ["QMGR", "QUEUE(*)", "CHANNEL(*)", "LISTENER(*)", "CHLAUTH(*)", "QCLUSTER(*)"]
    rows = [row for what in [*shown, "CLUSQMGR(*)"] for row in qm.display(f"{what} ALL")]
    rows = [row for row in rows + qm.display("AUTHREC") if row.get("DEFTYPE") != "TEMPDYN"]
    return [{name: row[name] for name in row.keys() - CHANGING} for row in rows]


def test_killing_all_four_loses_nothing(cluster, driver):
    delivered = [f"delivered-{n}" for n in range(20)]
    cluster.full1.put(QUEUE, delivered, "--persistent")
    wait_until(lambda: sum(qm.depth(QUEUE) for qm in cluster.hosts) == 20, "delivery")
    for qm in cluster.hosts:
        wait_until(lambda qm=qm: len(qm.display("CLUSQMGR(*)")) == 3, "both repositories")
    before = [configuration(qm) for qm in cluster.members]

    for qm in cluster.hosts:
        qm.kill()
    waiting = [f"waiting-{n}" for n in range(20)]
    cluster.full2.put(QUEUE, waiting, "--persistent")
    for qm in cluster.repositories:
        qm.kill()

    for qm in cluster.members:
        qm.start()
    wait_until(lambda: [configuration(qm) for qm in cluster.members] == before, "definitions")
    wait_until(lambda: not any(qm.depth(XMITQ) for qm in cluster.members), "the channels")
    found = [body for qm in cluster.hosts for body in qm.get(QUEUE)]
    assert sorted(found) == sorted(delivered + waiting)
    assert sorted(cluster.split(driver)) == [2, 3]


@pytest.fixture
def load(tmp_path):
    """A JVM of its own, so that no traffic outlives the test."""
    driver = Driver(VERSIONS[-1], tmp_path)
    driver.ask("load", SEED)
    yield driver
    driver.close()


def start_traffic(cluster, load):
    for qm in cluster.members:
        qm.mqsc(f"ALTER QLOCAL({XMITQ}) {DEEP}\n")
    for qm in cluster.hosts:
        qm.mqsc(f"ALTER QLOCAL({QUEUE}) CLWLUSEQ(ANY) {DEEP}\nDEFINE QLOCAL(DONE) {DEEP}\n")
        load.ask("move", qm, QUEUE, "DONE")
        load.ask("move", qm, QUEUE, "DONE")
    for qm in cluster.repositories:
        load.ask("produce", qm, QUEUE, "transacted")
        load.ask("produce", qm, QUEUE, "single")
    load.ask("produce", cluster.part1, QUEUE, "transacted")


def wait_for_traffic(load):
    before = load.ask("progress")
    wait_until(
        lambda: all(now != then for now, then in zip(load.ask("progress"), before, strict=True)),
        "every client to be served",
    )


def cut_a_batch(survivors, victim):
    rows = [row for qm in survivors for row in qm.display("CHSTATUS(*) CHLTYPE INDOUBT RQMNAME")]
    return any(
        (row["CHLTYPE"], row.get("RQMNAME"), row.get("INDOUBT")) == ("CLUSSDR", victim.name, "YES")
        for row in rows
    )


def kill_at_random(cluster, load):
    """Return the number of kills, and of those that left a sender with a batch in doubt."""
    dice = random.Random(SEED)
    kills = mid_batch = 0

    def every_moment_was_hit():
        ledger = read_ledger(load)
        return mid_batch and ledger["put", "unknown"] and ledger["move", "unknown"]

    while kills < KILLS or (kills < KILLS + EXTRA_KILLS and not every_moment_was_hit()):
        wait_for_traffic(load)
        count = min(dice.choice([1, 1, 1, 1, 2, 4]), max(KILLS - kills, 1))
        victims = dice.sample(cluster.members, count)
        time.sleep(dice.random() / 10)  # picks the moment; nothing waits on it
        # Consumers mostly wait, so chance alone would seldom find one in a commit.
        if victims[0] in cluster.hosts and dice.random() < 2 / 3:
            load.ask("ambush", victims[0], victims[0].pid)
        for qm in victims:
            qm.kill()
        survivors = [qm for qm in cluster.members if qm not in victims]
        mid_batch += sum(cut_a_batch(survivors, qm) for qm in victims)
        for qm in victims:
            qm.start()
        kills += len(victims)
    wait_for_traffic(load)
    return kills, mid_batch


def read_ledger(load):
    """(role, outcome): the serial numbers of each unit of work."""
    ledger = collections.defaultdict(list)
    for entry in load.ask("ledger"):
        role, outcome, serials = entry.split(":")
        ledger[role, outcome].append([int(serial) for serial in serials.split(",")])
    return ledger


def flatten(units):
    return [serial for unit in units for serial in unit]


def repeated(serials):
    return [serial for serial, count in collections.Counter(serials).items() if count > 1]


def test_random_kills_under_load_lose_and_double_nothing(cluster, load):
    start_traffic(cluster, load)
    kills, mid_batch = kill_at_random(cluster, load)
    load.ask("stop", "put")
    for queue, holders in [(XMITQ, cluster.members), (QUEUE, cluster.hosts)]:
        for qm in holders:
            wait_until(lambda q=queue, qm=qm: qm.depth(q) == 0, f"{queue} on {qm.name}", 600)
    load.ask("stop", "move")

    bodies = [body.split(":") for qm in cluster.hosts for body in qm.get("DONE") + qm.get(QUEUE)]
    assert all(padding == "x" * (int(serial) * 37 % 2000) for serial, padding in bodies)
    serials = [int(serial) for serial, _ in bodies]
    arrived = set(serials)
    ledger = read_ledger(load)
    acknowledged = set(flatten(ledger["put", "acknowledged"]))
    cut_off = ledger["put", "unknown"]

    assert repeated(serials) == [], "doubled"
    assert acknowledged - arrived == set(), "lost"
    assert arrived - acknowledged - set(flatten(cut_off)) == set(), "never committed"
    assert [unit for unit in cut_off if 0 < len(arrived & set(unit)) < len(unit)] == [], "torn"
    assert repeated(flatten(ledger["move", "acknowledged"])) == [], "a committed get was undone"
    assert cut_off, "no kill came in the middle of a producer's commit"
    cut_off_gets = ledger["move", "unknown"]
    assert cut_off_gets, "no kill came in the middle of a consumer's commit"
    assert mid_batch, "no kill came in the middle of a batch"
    got_again = set(flatten(ledger["move", "acknowledged"]))
    undone = sum(unit[0] in got_again for unit in cut_off_gets)
    committed = sum(unit[0] in arrived for unit in cut_off)
    print(
        f"{kills} kills, {mid_batch} in mid-batch: {len(arrived)} messages; "
        f"{committed} of {len(cut_off)} cut-off units of puts had committed; "
        f"{undone} of {len(cut_off_gets)} cut-off units of gets were got again"
    )
