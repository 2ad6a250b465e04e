"""A cluster under load, while its members and channels come and go."""

import concurrent.futures
import itertools
import os
import signal
import socket
import threading

from harness import free_ports, wait_until

from cluster import QUEUE, XMITQ, channel, join, numbered, senders

DEEP = "MAXDEPTH(999999)"


class Producer:
    """Puts on one member, with a new handle each time, and fails if any put does."""

    def __init__(self, qm, pool, serials):
        self.put = []
        self.stopping = threading.Event()
        self.running = pool.submit(self.run, qm, serials)

    def run(self, qm, serials):
        while not self.stopping.is_set():
            bodies = [f"{next(serials):06}" for _ in range(10)]
            qm.put(QUEUE, bodies, "--persistent")
            self.put += bodies

    def wait_for_progress(self):
        before = len(self.put)
        wait_until(lambda: len(self.put) > before or self.running.done(), "more puts")

    def stop(self):
        self.stopping.set()
        self.running.result()
        return self.put


def wait_for_all(producers):
    for producer in producers:
        producer.wait_for_progress()


def under_load(members, steps, serials):
    """Return what was put on the members, from before the first step until after the last."""
    with concurrent.futures.ThreadPoolExecutor(len(members)) as pool:
        producers = [Producer(qm, pool, serials) for qm in members]
        try:
            wait_for_all(producers)
            for step in steps:
                step()
                wait_for_all(producers)
        finally:
            for producer in producers:
                producer.stopping.set()
        return [body for producer in producers for body in producer.stop()]


def deepen(cluster):
    for qm in cluster.members:
        qm.mqsc(f"ALTER QLOCAL({XMITQ}) {DEEP}\n")
    for qm in cluster.hosts:
        qm.mqsc(f"ALTER QLOCAL({QUEUE}) CLWLUSEQ(ANY) {DEEP}\n")


def delivered(cluster):
    for qm in cluster.members:
        wait_until(lambda qm=qm: qm.depth(XMITQ) == 0, f"the channels of {qm.name}")
    return sorted(body for qm in cluster.hosts for body in qm.get(QUEUE))


def test_restarting_each_member_in_turn_fails_no_put_on_the_others(cluster):
    deepen(cluster)
    serials = itertools.count()
    put = []
    for qm in cluster.members:
        others = [other for other in cluster.members if other is not qm]
        put += under_load(others, [qm.stop, qm.start], serials)
    assert delivered(cluster) == sorted(put)


def test_200_overlapping_stops_and_starts_leave_the_channel_running(cluster):
    deepen(cluster)
    script = "STOP CHANNEL(TO.PART_QM1)\nSTART CHANNEL(TO.PART_QM1)\n" * 25

    def four_administrators():
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            for result in pool.map(lambda _: cluster.full1.mqsc(script, check=False), range(4)):
                assert "50 MQSC commands read" in result.stdout

    put = under_load([cluster.full1], [four_administrators], itertools.count())
    wait_until(lambda: senders(cluster.full1)["TO.PART_QM1"] == "RUNNING", "the channel")
    assert delivered(cluster) == put
    cluster.full1.put(QUEUE, ["one", "two"])
    wait_until(lambda: [qm.depth(QUEUE) for qm in cluster.hosts] == [1, 1], "one on each")


def test_a_frozen_member_is_passed_over_and_then_caught_up(cluster):
    bodies = numbered(30)
    cluster.full1.put(QUEUE, bodies[:10], "--persistent")
    wait_until(lambda: cluster.full1.depth(XMITQ) == 0, "delivery")
    os.kill(cluster.part1.pid, signal.SIGSTOP)
    cluster.full1.put(QUEUE, bodies[10:20], "--persistent")
    cluster.full1.wait_for_log("TO.PART_QM1 .* has not answered for 5 seconds")
    cluster.full1.put(QUEUE, bodies[20:], "--persistent")
    wait_until(lambda: cluster.part2.depth(QUEUE) == 20, "PART_QM2 to take over")
    (status,) = cluster.full1.display("CHSTATUS(TO.PART_QM1) ALL")
    assert (status["STATUS"], status["INDOUBT"], status["CURMSGS"]) == ("RETRYING", "YES", "5")
    assert status["SHORTRTS"] == "9"

    os.kill(cluster.part1.pid, signal.SIGCONT)
    assert delivered(cluster) == bodies


def test_a_silent_address_leaves_time_for_the_next(home):
    east, west = (home.create(name).start() for name in ["EAST", "WEST"])
    east.port, west.port = free_ports(2)
    join(west, east, full=True)
    # With its backlog full, a listener drops what comes.
    with (
        socket.create_server(("127.0.0.1", 0), backlog=0) as silent,
        socket.create_connection(silent.getsockname()),
    ):
        addresses = f"127.0.0.1({silent.getsockname()[1]}),127.0.0.1({west.port})"
        east.mqsc(
            channel("CLUSRCVR", east)
            + f"DEFINE CHANNEL(TO.WEST) CHLTYPE(CLUSSDR) CONNAME('{addresses}') CLUSTER(DEMO)\n"
        )
        wait_until(lambda: east.display("CLUSQMGR(WEST)"), "EAST to join")
