"""covey explain and DISPLAY DRAIN. The unit tests cover each verdict and remedy."""

import json
import os
import subprocess

from harness import COVEY, PATIENCE, wait_until
from message_files import fill, message

from cluster import QUEUE, XMITQ


def explain(qm, queue=QUEUE, *options):
    return json.loads(qm.home.run("explain", qm.name, queue, "--json", *options).stdout)


def follow_advice(qm, queue):
    """Run the last command that covey explain suggests, as it is printed."""
    lines = qm.home.run("explain", qm.name, queue).stdout.splitlines()
    command = [line.removeprefix("  Run: ") for line in lines if line.startswith("  Run: ")][-1]
    environment = {**qm.home.environment, "PATH": f"{os.path.dirname(COVEY)}:{os.defpath}"}
    subprocess.run(["sh", "-c", command], env=environment, check=True, timeout=PATIENCE)


def test_it_foretells_each_put_and_takes_no_turn(cluster):
    hosts = {qm.name: qm for qm in cluster.hosts}
    foretold = []
    for number in range(4):
        whole = explain(cluster.full1)
        foretold.append(whole["nextqm"])
        cluster.full1.put(QUEUE, [number])
        assert hosts[foretold[-1]].get(QUEUE, "--count", 1, "--wait", PATIENCE) == [str(number)]
    assert foretold in ([*hosts] * 2, [*hosts][::-1] * 2)
    assert (whole["resolves"], whole["defbind"], whole["reason"]) == ("QCLUSTER", "NOTFIXED", 0)
    assert sorted((row["verdict"], row["percent"], row["local"]) for row in whole["instances"]) == [
        ("INTURN", 50, False),
        ("NEXT", 50, False),
    ]


def test_a_partial_repository_asks_about_a_new_name(home, cluster):
    cluster.full1.mqsc("DEFINE QLOCAL('far.q') CLUSTER(DEMO)\n")
    cluster.part1.mqsc("DEFINE QALIAS(NEAR) TARGET('far.q')\n")
    said = home.run("explain", "PART_QM1", "NEAR").stdout
    assert "NEAR is an alias for far.q." in said
    assert "The next put goes to far.q on FULL_QM1, by channel TO.FULL_QM1." in said

    unknown = home.run("explain", "PART_QM1", "ABSENT", check=False)
    assert unknown.returncode == 1
    assert "MQRC_UNKNOWN_OBJECT_NAME (2085)" in unknown.stdout
    assert "is not a name" in home.refuse("explain", "PART_QM1", "Q') ALL")


def test_messages_for_a_dead_member_after_a_restart(home, cluster):
    source, dead = cluster.full1, cluster.part1
    source.mqsc(f"DEFINE QREMOTE(FAR) RNAME({QUEUE}) RQMNAME({dead.name})\n")
    dead.kill()
    fill(source, "FAR", [message(1), message(2)])
    source.stop()
    source.start()
    wait_until(lambda: explain(source)["waiting"][0].get("lasterr"))

    [row] = explain(source)["waiting"]
    assert (row["rqmname"], row["msgs"], row["fixed"], row["indoubt"]) == (dead.name, 2, 2, 0)
    assert (row["status"], row["channel"]) == ("RETRYING", "TO.PART_QM1")
    assert row["msgage"] > 365 * 24 * 3600
    assert "refused" in row["lasterr"].lower()
    assert explain(source, XMITQ)["waiting"][0]["msgs"] == 2
    assert explain(source, QUEUE, "--qmgr", "PART_QM2")["waiting"] == []

    follow_advice(source, QUEUE)
    assert cluster.part2.get(QUEUE, "--count", 2, "--wait", PATIENCE) == ["1", "2"]
    assert explain(source)["waiting"] == []


def test_the_advice_for_a_refusal_works(cluster):
    source, host = cluster.full1, cluster.part1
    source.mqsc(f"DEFINE QREMOTE(FAR) RNAME('late') RQMNAME({host.name})\n")
    source.put("FAR", ["x"])
    wait_until(lambda: explain(source, "FAR")["waiting"][0]["reason"] == 2085)
    follow_advice(source, "FAR")
    assert host.get("late", "--count", 1, "--wait", PATIENCE) == ["x"]


def test_a_drain_shows_what_remains(cluster):
    leaving, other = cluster.hosts
    leaving.mqsc(f"DEFINE QREMOTE(BY.NAME) RNAME({QUEUE}) RQMNAME({other.name})\n")
    other.put(QUEUE, ["free"])
    leaving.put("BY.NAME", ["addressed"])
    wait_until(lambda: other.depth(QUEUE) == 2)
    assert "DISPLAY DRAIN" in other.mqsc("SUSPEND QMGR CLUSTER(DEMO) MODE(DRAIN)\n").stdout
    wait_until(lambda: "CURDEPTH(1)" in other.mqsc("DISPLAY DRAIN\n").stdout)
    assert "EMPTY(NO)" in other.mqsc("DISPLAY DRAIN\n").stdout

    follow_advice(other, QUEUE)
    wait_until(lambda: "EMPTY(YES)" in other.mqsc("DISPLAY DRAIN\n").stdout)
    assert leaving.get(QUEUE) == ["free", "addressed"]
