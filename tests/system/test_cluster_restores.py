"""covey restore in a cluster: no message is silently discarded or doubled."""

import contextlib
import json

import pytest
from harness import Home, QueueManager, wait_until

from cluster import XMITQ, senders

CHANNEL = "TO.PART_QM1"


@pytest.fixture
def ends(cluster):
    """A sender and a receiver, after one message."""
    sender, receiver = cluster.part2, cluster.part1
    receiver.mqsc("DEFINE QLOCAL(R) CLUSTER(DEMO)\n")
    wait_until(lambda: all(qm.display("QCLUSTER(R)") for qm in cluster.repositories), "R")
    send(sender, "first")
    return sender, receiver


def send(sender, *bodies):
    sender.put("R", bodies, "--persistent")
    wait_until(lambda: sender.depth(XMITQ) == 0, "delivery")


def back_up(qm, tmp_path):
    qm.home.run("backup", qm.name, tmp_path / "backup")
    return tmp_path / "backup"


def back_up_with_a_message_waiting(sender, tmp_path):
    sender.mqsc(f"STOP CHANNEL({CHANNEL})\n")
    wait_until(lambda: senders(sender)[CHANNEL] == "STOPPED", "the channel to stop")
    sender.put("R", ["waiting"], "--persistent")
    backup = back_up(sender, tmp_path)
    sender.mqsc(f"START CHANNEL({CHANNEL})\n")
    send(sender, "after the backup")
    return backup


def restore(qm, backup):
    qm.kill()
    qm.home.run("delete", qm.name, "--purge")
    qm.home.run("restore", backup)
    qm.start()


def wait_for_halt(sender):
    line = sender.wait_for_log(f"CVY4003E: Channel {CHANNEL}")
    wait_until(lambda: senders(sender)[CHANNEL] == "STOPPED", "the channel to stop")
    assert line.endswith(sender.display(f"CHSTATUS({CHANNEL}) LASTERR")[0]["LASTERR"] + ".")
    return line


def take_with_unique_ids(qm):
    messages = [json.loads(line) for line in qm.get("R", "--json")]
    assert len({message["message_id"] for message in messages}) == len(messages)
    return [message["body"] for message in messages]


def test_a_restored_sender_waits_for_its_operator(ends, tmp_path):
    sender, receiver = ends
    restore(sender, back_up_with_a_message_waiting(sender, tmp_path))
    sender.put("R", ["after the restore"], "--persistent")
    sender.mqsc(f"START CHANNEL({CHANNEL})\n")
    assert "number 1 here, 3 on PART_QM1" in wait_for_halt(sender)
    assert (sender.depth(XMITQ), receiver.depth("R")) == (2, 3)

    assert sender.get(XMITQ, "--count", 1, "--json")
    sender.mqsc(f"RESET CHANNEL({CHANNEL})\nSTART CHANNEL({CHANNEL})\n")
    send(sender, "last")
    wanted = ["first", "waiting", "after the backup", "after the restore", "last"]
    assert take_with_unique_ids(receiver) == wanted


def test_a_restored_receiver_is_noticed_by_its_sender(ends, tmp_path):
    sender, receiver = ends
    backup = back_up(receiver, tmp_path)
    send(sender, "gone with the later log")
    restore(receiver, backup)
    sender.put("R", ["after the restore"], "--persistent")
    assert "number 2 here, 1 on PART_QM1" in wait_for_halt(sender)
    assert (sender.depth(XMITQ), receiver.depth("R")) == (1, 1)

    sender.mqsc(f"RESET CHANNEL({CHANNEL})\nSTART CHANNEL({CHANNEL})\n")
    send(sender, "last")
    receiver.put("R", ["its own"])
    assert take_with_unique_ids(receiver) == ["first", "after the restore", "last", "its own"]


def test_a_copy_beside_its_original_is_refused(ends, tmp_path):
    sender, receiver = ends
    backup = back_up_with_a_message_waiting(sender, tmp_path)
    (tmp_path / "elsewhere").mkdir()
    with contextlib.closing(Home(tmp_path / "elsewhere")) as home:
        home.run("restore", backup)
        (home.path / "peer.key").touch(0o600)
        (home.path / "peer.key").write_bytes((sender.home.path / "peer.key").read_bytes())
        copy = QueueManager(home, sender.name).start()
        copy.mqsc(f"START CHANNEL({CHANNEL})\nDEFINE QLOCAL(OWN)\n")
        copy.wait_for_log(f"{CHANNEL} .* another running copy of PART_QM2")
        send(sender, "last")
        assert copy.depth(XMITQ) == 1

        copy.put("OWN", ["from the copy"])
        others = receiver.get("R", "--json", "--browse")
        ids = [json.loads(line)["message_id"] for line in others + copy.get("OWN", "--json")]
        assert len(set(ids)) == 5
    assert receiver.get("R") == ["first", "waiting", "after the backup", "last"]
