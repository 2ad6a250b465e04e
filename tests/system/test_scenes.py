"""What the tutorial's cluster does for IBM's client."""

import itertools

import pytest
from harness import wait_until
from ibm_client import Refused

from cluster import QUEUE, Cluster


def definitions(qm):
    return {row["CHANNEL"]: row["DEFTYPE"] for row in qm.display("CLUSQMGR(*) DEFTYPE")}


def wait_for_part1s_senders(cluster):
    wanted = {"TO.FULL_QM1": "CLUSSDRB", "TO.FULL_QM2": "CLUSSDRA", "TO.PART_QM1": "CLUSRCVR"}
    wait_until(lambda: definitions(cluster.part1) == wanted, "PART_QM1 to know both repositories")


def wait_for_suspension(cluster, value):
    def shown():
        return cluster.full1.display("CLUSQMGR(PART_QM1) SUSPEND")[0]["SUSPEND"]

    wait_until(lambda: shown() == value, f"SUSPEND({value})")


def test_each_full_repository_lists_both_instances(cluster):
    for qm in cluster.repositories:
        rows = qm.display(f"QCLUSTER({QUEUE}) CLUSQMGR DEFBIND")
        assert sorted((row["CLUSQMGR"], row["DEFBIND"]) for row in rows) == [
            ("PART_QM1", "NOTFIXED"),
            ("PART_QM2", "NOTFIXED"),
        ]


def test_the_cluster_defines_the_sender_to_the_other_repository(cluster):
    wait_for_part1s_senders(cluster)


def test_five_messages_land_three_and_two(cluster, each_driver):
    for source in cluster.repositories:
        assert sorted(cluster.split(each_driver, source)) == [2, 3]


def test_binding_on_open_gives_each_instance_its_turn(cluster, each_driver):
    cluster.alter_instances("DEFBIND", ["OPEN", "OPEN"])
    assert sorted(cluster.split(each_driver) for _ in range(2)) == [[0, 5], [5, 0]]


def test_a_suspended_member_gets_nothing(cluster, each_driver):
    cluster.part1.mqsc("SUSPEND QMGR CLUSTER(DEMO)\n")
    wait_for_suspension(cluster, "YES")
    for binding in ["default", "open", "open", "notfixed"]:
        assert cluster.split(each_driver, binding=binding) == [0, 5]
    cluster.part1.mqsc("RESUME QMGR CLUSTER(DEMO)\n")
    wait_for_suspension(cluster, "NO")
    assert sorted(cluster.split(each_driver)) == [2, 3]


def test_the_open_option_overrides_the_default_binding(cluster, each_driver):
    assert sorted(cluster.split(each_driver, binding="open")) == [0, 5]
    cluster.alter_instances("DEFBIND", ["OPEN", "OPEN"])
    assert sorted(cluster.split(each_driver, binding="notfixed")) == [2, 3]


@pytest.mark.parametrize("attribute", ["CLWLRANK", "CLWLPRTY"])
def test_the_higher_instance_gets_the_messages(cluster, each_driver, attribute):
    cluster.alter_instances(attribute, [5, 0])
    assert cluster.split(each_driver) == [5, 0]
    cluster.alter_instances(attribute, [5, 9])
    assert cluster.split(each_driver) == [0, 5]


def test_a_group_bound_on_open_stays_together(cluster, each_driver):
    each_driver.ask("put-group", cluster.full1, QUEUE, "order")
    holders = wait_until(lambda: [qm for qm in cluster.hosts if qm.depth(QUEUE) == 3], "the group")
    assert each_driver.ask("get-group", holders[0], QUEUE) == ["order-1", "order-2"]
    assert [body for qm in cluster.hosts for body in qm.get(QUEUE)] == ["stranger-1"]


@pytest.mark.parametrize(
    "order", list(itertools.permutations(range(4))), ids=lambda order: "".join(map(str, order))
)
def test_the_cluster_forms_in_any_order(home, driver, order):
    cluster = Cluster(home).form(order)
    wait_for_part1s_senders(cluster)
    for source in cluster.repositories:
        assert sorted(cluster.split(driver, source)) == [2, 3]


def test_a_client_is_refused_until_it_is_let_in(home, each_driver):
    cluster = Cluster(home).form(admit=False)
    with pytest.raises(Refused) as refusal:
        each_driver.ask("put", cluster.full1, QUEUE, "default")
    assert refusal.value.reason == 2035
    line = cluster.full1.wait_for_log("SET CHLAUTH")
    assert "127.0.0.1" in line
    assert "SYSTEM.DEF.SVRCONN" in line

    cluster.full1.admit()
    with pytest.raises(Refused) as refusal:
        each_driver.ask("put", cluster.full1, QUEUE, "default")
    assert refusal.value.reason == 2035
    assert "PUT" in cluster.full1.wait_for_log(f"SET AUTHREC PROFILE\\('?{QUEUE}")

    for qm in cluster.members:
        qm.admit(QUEUE)
    assert sorted(cluster.split(each_driver)) == [2, 3]
