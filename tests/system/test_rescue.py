"""Messages do not stay marooned on a member that is running."""

import pytest
from harness import wait_until

from cluster import QUEUE, numbered, senders


def fill_both(cluster):
    """Fifty on each instance, from two handles."""
    bodies = numbered(100)
    for half in bodies[:50], bodies[50:]:
        cluster.full1.put(QUEUE, half, "--persistent")
    wait_until(lambda: [qm.depth(QUEUE) for qm in cluster.hosts] == [50, 50], "fifty on each")
    return bodies


def consume(qm, count):
    return qm.get(QUEUE, "--count", count, "--wait", 20)


def test_one_consumer_gets_the_unbound_messages_of_both_instances(cluster):
    cluster.alter_instances("RESCUE", ["YES", "YES"])
    bodies = fill_both(cluster)
    assert sorted(consume(cluster.part2, 100)) == bodies
    wait_until(lambda: [qm.depth(QUEUE) for qm in cluster.hosts] == [0, 0], "nothing to be left")


def test_with_all_it_does_when_every_binding_is_left_at_its_default(cluster):
    for qm in cluster.hosts:
        qm.mqsc(f"DEFINE QLOCAL({QUEUE}) CLUSTER(DEMO) RESCUE(ALL) REPLACE\n")
    cluster.wait_for_instances("DEFBIND", ["OPEN", "OPEN"])
    bodies = fill_both(cluster)
    assert consume(cluster.part1, 100) in (bodies, bodies[50:] + bodies[:50])
    wait_until(lambda: [qm.depth(QUEUE) for qm in cluster.hosts] == [0, 0], "nothing to be left")


@pytest.fixture
def stranded(cluster):
    """The tutorial's last scene: PART_QM1 holds messages, and is about to go."""
    bodies = fill_both(cluster)
    cluster.part2.get(QUEUE)
    held = cluster.part1.get(QUEUE, "--browse")
    assert held in (bodies[0::2], bodies[1::2])
    return held


def test_a_suspended_member_serves_its_own_consumers_and_can_be_drained(cluster, stranded):
    cluster.part1.mqsc("SUSPEND QMGR CLUSTER(DEMO)\n")
    assert consume(cluster.part1, 10) == stranded[:10]
    assert cluster.part2.depth(QUEUE) == 0

    cluster.part1.mqsc("SUSPEND QMGR CLUSTER(DEMO) MODE(DRAIN)\n")
    wait_until(lambda: cluster.part1.depth(QUEUE) == 0, "the drain")
    cluster.part1.stop()
    assert cluster.part2.get(QUEUE) == stranded[10:]

    cluster.part1.start().put(QUEUE, ["late"], "--persistent")
    assert consume(cluster.part2, 1) == ["late"]


def test_a_dead_members_messages_wait_for_it(cluster, stranded):
    cluster.part1.kill()
    wait_until(lambda: senders(cluster.full1)["TO.PART_QM1"] == "RETRYING", "the death to show")
    cluster.full1.put(QUEUE, ["new-1", "new-2"], "--persistent")
    assert sorted(consume(cluster.part2, 2)) == ["new-1", "new-2"]
    assert cluster.part2.depth(QUEUE) == 0
    assert cluster.part1.start().get(QUEUE) == stranded
