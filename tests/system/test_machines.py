"""The cluster of docs/clusters.md, on three machines."""

import pytest
from harness import wait_until
from lan import scripts_in_the_manual, the_manuals_cluster

from cluster import XMITQ, numbered, senders


def instances(qm):
    return sorted((row["QUEUE"], row["CLUSQMGR"]) for row in qm.display("QCLUSTER(*) CLUSQMGR"))


@pytest.fixture
def lan(tmp_path):
    with the_manuals_cluster(tmp_path) as lan:
        wanted = [("ORDERS", "PARIS"), ("ORDERS", "ROME")]
        for machine in lan.machines[:2]:
            wait_until(lambda qm=machine.qm: instances(qm) == wanted, "the cluster to form")
        yield lan


def test_the_cluster_forms_and_heals_after_a_partition(lan):
    london, paris, rome = (machine.qm for machine in lan.machines)
    assert len(london.display("CLUSQMGR(*)")) == 3
    bodies = numbered(30)
    london.put("ORDERS", bodies[:10])
    wait_until(lambda: [paris.depth("ORDERS"), rome.depth("ORDERS")] == [5, 5], "five and five")

    lan.machines[1].cut_off()
    paris.mqsc("DEFINE QLOCAL(IN.PARIS) CLUSTER(SALES)\n")
    rome.mqsc("DEFINE QLOCAL(IN.ROME) CLUSTER(SALES)\n")
    london.put("ORDERS", bodies[10:20], "--persistent")
    london.wait_for_log("TO.PARIS .* is retrying: the other end has not answered for 5 seconds")
    london.put("ORDERS", bodies[20:], "--persistent")
    wait_until(lambda: rome.depth("ORDERS") >= 20, "ROME to take over")
    assert paris.depth("ORDERS") == 5
    assert int(london.display("CHSTATUS(TO.PARIS) SHORTRTS")[0]["SHORTRTS"]) >= 9

    lan.machines[1].plug_in()
    for qm in london, paris:
        wait_until(lambda qm=qm: len(instances(qm)) == 4, "the repositories to agree")
    wait_until(lambda: london.depth(XMITQ) == 0, "the messages in doubt")
    assert sorted(paris.get("ORDERS") + rome.get("ORDERS")) == bodies


def test_a_machine_without_the_key_can_neither_join_nor_send(lan):
    london, _, rome = (machine.qm for machine in lan.machines)
    rome.mqsc("DEFINE CHANNEL(PLAIN) CHLTYPE(RCVR)\n")
    stranger = lan.add("OSLO")
    oslo = stranger.qm
    oslo.mqsc(
        scripts_in_the_manual()["ROME"].replace("ROME", "OSLO").replace("192.0.2.3", "192.0.2.4")
        + "DEFINE QLOCAL(ROME) USAGE(XMITQ)\n"
        "DEFINE QREMOTE(DIRECT) RNAME(ORDERS) RQMNAME(ROME)\n"
        "DEFINE CHANNEL(PLAIN) CHLTYPE(SDR) CONNAME('192.0.2.3') XMITQ(ROME)\n"
    )
    oslo.put("DIRECT", ["uninvited"], "--persistent")
    oslo.mqsc("START CHANNEL(PLAIN)\n")
    for name in "TO.LONDON", "PLAIN":
        oslo.wait_for_log(f"Channel {name} .* does not accept the peer key")
    for qm in london, rome:
        qm.wait_for_log(r"192\.0\.2\.4.* offered the peer key")
    assert senders(oslo) == {"TO.LONDON": "RETRYING"}
    assert london.display("CLUSQMGR(OSLO)") == []
    assert rome.depth("ORDERS") == 0

    stranger.take_key_of(lan.machines[0])
    wait_until(lambda: london.display("CLUSQMGR(OSLO)"), "OSLO to join, now that it has the key")
    assert rome.get("ORDERS", "--count", 1, "--wait", 30) == ["uninvited"]
