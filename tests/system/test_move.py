"""covey move and covey retry."""

import struct

import message_files as files
import pytest
from harness import wait_until
from message_files import COA, COD, MAY_NOT_REPORT, contents, dead_letter, fill, group, message
from raw_client import RawClient, put_request

from cluster import QUEUE, XMITQ

COMMANDS = "SYSTEM.ADMIN.COMMAND.QUEUE"


@pytest.fixture
def qm(qm):
    qm.mqsc("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(R)\nDEFINE QLOCAL(DEAD)\nALTER QMGR DEADQ(DEAD)\n")
    return qm


def interleave(*lists):
    return [each for row in zip(*lists, strict=True) for each in row]


def test_move_keeps_descriptors_and_order_in_small_units(home, qm):
    messages = [message(n) for n in range(20)] + interleave(group("A", 6), group("B", 6))
    fill(qm, "Q", messages)
    qm.mqsc("ALTER QMGR MAXUMSGS(7)\n")
    assert "Moved 32 messages" in home.run("move", "QM1", "Q", "R").stdout
    assert (contents(qm, "Q"), contents(qm, "R")) == ([], messages)


def test_count_and_id_bring_the_rest_of_a_group(home, qm):
    first, second = group("A", 2), group("B", 2)
    lone = [message(n) for n in range(3)]
    fill(qm, "Q", [lone[0], first[0], second[0], lone[1], first[1], second[1], lone[2]])
    assert "to keep groups whole" in home.run("move", "QM1", "Q", "R", "--count", 2).stdout
    home.run("move", "QM1", "Q", "R", "--id", lone[2].message_id.hex())
    home.run("move", "QM1", "Q", "R", "--id", second[1].message_id.hex().upper())
    assert contents(qm, "R") == [lone[0], *first, lone[2], *second]
    assert "No message with that id" in home.refuse("move", "QM1", "Q", "R", "--id", "0" * 48)
    assert "48 hexadecimal" in home.refuse("move", "QM1", "Q", "R", "--id", "AB")
    assert contents(qm, "Q") == [lone[1]]


def test_a_refused_move_leaves_the_rest_untouched(home, qm):
    messages = [message(1), message(2), *group("G", 3), message(3)]
    fill(qm, "Q", messages)
    qm.mqsc("ALTER QLOCAL(R) MAXDEPTH(4)\nDEFINE QALIAS(AGAIN) TARGET(Q)\n")
    for source, target in [("Q", "Q"), ("Q", "AGAIN"), ("AGAIN", "Q")]:
        assert "that the messages are on" in home.refuse("move", "QM1", source, target)
    said = home.refuse("move", "QM1", "Q", "R")
    assert "Moved 2 messages. The other 4 are still on Q" in said
    assert (contents(qm, "R"), contents(qm, "Q")) == (messages[:2], messages[2:])


def test_move_beside_a_consumer_doubles_nothing(home, qm):
    bodies = [str(number) for number in range(1000)]
    qm.put("Q", bodies)
    mover = home.spawn("move", "QM1", "Q", "R")
    got = []
    while mover.poll() is None:
        got += qm.get("Q", "--count", 3)
    assert mover.returncode == 0, mover.stderr.read()
    assert sorted(got + qm.get("R") + qm.get("Q"), key=int) == bodies


def test_groups_reach_a_cluster_queue_whole(home, cluster):
    source = cluster.full1
    source.mqsc("DEFINE QLOCAL(Q)\n")
    groups = [group(name, 4) for name in "ABCD"] + [group("E", 25)]
    fill(source, "Q", [message(1), message(2), *groups[0], *groups[1]])
    fill(source, "Q", interleave(groups[2], groups[3]) + groups[4])
    source.mqsc("ALTER QMGR MAXUMSGS(20)\n")
    assert "go on with --qmgr PART_QM" in home.run("move", source.name, "Q", QUEUE).stdout
    wait_until(lambda: sum(qm.depth(QUEUE) for qm in cluster.hosts) == 43)

    held = [contents(qm, QUEUE) for qm in cluster.hosts]
    for each in groups:
        parts = [[m for m in messages if m.group_id == each[0].group_id] for messages in held]
        assert sorted(parts) == [[], each]
    assert all(any(m.flags for m in messages) for messages in held)
    assert [sum(not m.flags for m in messages) for messages in held] == [1, 1]


def test_single_messages_on_a_transmission_queue(home, cluster):
    source, host = cluster.full1, cluster.part1
    source.mqsc(f"DEFINE QLOCAL(HELD)\nSTOP CHANNEL(TO.{host.name})\n")
    messages = [message(n) for n in range(3)]
    path = files.write(files.scratch_file(source), messages)
    home.run("load", source.name, QUEUE, path, "--qmgr", host.name)

    listed = home.run("move", source.name, XMITQ, "--dry-run").stdout.splitlines()
    assert [line.split()[0] for line in listed[:-1]] == [
        each.message_id.hex().upper() for each in messages
    ]
    assert listed[1].endswith(f"20200229 23595999  1 byte  for {QUEUE} on {host.name}")
    home.run("move", source.name, XMITQ, "HELD", "--id", listed[1].split()[0])
    source.mqsc(f"START CHANNEL(TO.{host.name})\n")
    wait_until(lambda: source.depth(XMITQ) == 0)
    assert contents(host, QUEUE) == [messages[0], messages[2]]

    home.run("retry", source.name, "HELD")
    wait_until(lambda: host.depth(QUEUE) == 3)
    assert contents(host, QUEUE)[2] == messages[1]


def test_retry_strips_the_header_in_either_byte_order(home, qm):
    little = message("little", ccsid=37, encoding=0x111, format=b"MINE    ")
    big, parts = message("big"), group("G", 2)
    letters = [dead_letter(little, "Q", "QM1"), dead_letter(big, "Q", order=">")]
    fill(qm, "DEAD", letters + [dead_letter(each, "R") for each in parts])
    assert "Retried 4 messages" in home.run("retry", "QM1").stdout
    assert (contents(qm, "Q"), contents(qm, "R"), qm.depth("DEAD")) == ([little, big], parts, 0)


def test_what_cannot_be_retried_stays_as_it_was(home, qm):
    qm.mqsc("ALTER QLOCAL(R) MAXDEPTH(2) MAXMSGL(5)\n")
    whole = dead_letter(message("x"), "Q")
    good = [message("a"), message("b")]
    staying = [
        message("plain"),
        whole._replace(data=whole.data[:100]),
        dead_letter(message("x"), "bad name"),
        dead_letter(message("x"), "ABSENT"),
        dead_letter(message("x"), "SYSTEM.DEFAULT.LOCAL.QUEUE"),
        dead_letter(message("too long"), "R"),
        *[dead_letter(each, "R") for each in group("G", 2)],
        dead_letter(message("late"), "R"),
    ]
    first, last = dead_letter(good[0], "R"), dead_letter(good[1], "Q")
    fill(qm, "DEAD", [*staying[:6], first, *staying[6:], last])
    result = home.run("retry", "QM1", check=False)
    assert result.returncode == 1
    counts = {line[9:]: int(line[:8]) for line in result.stdout.splitlines()[:-1]}
    for count, start in [
        (3, "left: no valid"),
        (1, "left, for ABSENT: MQRC_UNKNOWN_OBJECT_NAME"),
        (1, "left, for R: MQRC_MSG_TOO_BIG_FOR_Q"),
        (2, "left, for R: MQRC_Q_FULL"),
        (1, "left, for R: Another message of the same group"),
        (1, "left, for SYSTEM.DEFAULT.LOCAL.QUEUE"),
    ]:
        assert [counts[line] for line in counts if line.startswith(start)] == [count], counts
    assert contents(qm, "DEAD") == staying
    assert contents(qm, "R") + contents(qm, "Q") == good


def test_filters_and_the_dry_run(home, qm):
    kinds = [("Q", 2053), ("Q", 2051), ("R", 2053)]
    letters = [dead_letter(message(n), q, "QM1", why) for n, (q, why) in enumerate(kinds)]
    fill(qm, "DEAD", letters)
    said = home.run("retry", "QM1", "--dry-run", "--reason", 2053).stdout
    assert "1 to try for R on QM1, dead-lettered with MQRC_Q_FULL (2053)" in said
    assert "1 left: not chosen" in said
    assert contents(qm, "DEAD") == letters
    home.run("retry", "QM1", "--reason", 2053, "--destination", "Q@QM*")
    assert contents(qm, "DEAD") == letters[1:]
    home.run("move", "QM1", "DEAD", "Q", "--destination", "R", "--unwrap")
    assert (qm.get("Q"), contents(qm, "DEAD")) == (["0", "2"], letters[1:2])
    qm.mqsc("ALTER QMGR DEADQ(' ')\n")
    assert "has no DEADQ" in home.refuse("retry", "QM1")


def test_a_refusal_of_authority_is_overruled_only_on_request(home, qm):
    fill(qm, "DEAD", [dead_letter(message("x"), "Q", reason=2035)])
    assert "lacked authority" in home.run("retry", "QM1", check=False).stdout
    assert qm.depth("Q") == 0
    home.run("retry", "QM1", "--reason", 2035)
    assert qm.get("Q") == ["x"]


def asking(data):
    """A message that asks for reports of its arrival and delivery, on TOLD at QM1."""
    reply_to = {"reply_to_queue": b"TOLD".ljust(48), "reply_to_qmgr": b"QM1".ljust(48)}
    return message(data, report=COA | COD, **reply_to)


def test_a_retried_message_arrives_and_its_report_makes_units_shorter(home, qm):
    qm.mqsc("DEFINE QLOCAL(TOLD)\nALTER QMGR MAXUMSGS(8)\n")
    fill(qm, "DEAD", [dead_letter(asking(n), "Q") for n in range(10)])
    assert qm.depth("TOLD") == 0
    home.run("retry", "QM1")
    assert [report.feedback for report in contents(qm, "TOLD")] == [259] * 10


def test_moving_a_message_is_neither_its_arrival_nor_its_delivery(home, qm):
    far = home.create("FAR").start()
    far.mqsc("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(QM1) USAGE(XMITQ)\nDEFINE CHANNEL(L) CHLTYPE(RCVR)")
    qm.mqsc("DEFINE QLOCAL(TOLD)\nDEFINE QLOCAL(FAR) USAGE(XMITQ)\n")
    fill(qm, "Q", [asking("x")])
    assert qm.depth("TOLD") == 1
    home.run("move", "QM1", "Q", "R")
    home.run("unload", "QM1", "R", path := files.scratch_file(qm), "--remove")
    home.run("load", "QM1", "Q", path, "--qmgr", "FAR")
    home.run("move", "QM1", "FAR", "R")
    home.run("move", "QM1", "R", "FAR")
    qm.mqsc(
        f"DEFINE CHANNEL(L) CHLTYPE(SDR) XMITQ(FAR) CONNAME('127.0.0.1({far.listen()})')\n"
        "START CHANNEL(L)"
    )
    wait_until(lambda: far.depth("Q") == 1)
    assert (qm.depth("TOLD"), far.depth("QM1")) == (1, 0)
    assert far.get("Q") == ["x"]
    assert [report.feedback for report in contents(far, "QM1")] == [260]


def test_moving_a_message_gives_its_sender_no_authority(home, qm):
    qm.mqsc("DEFINE QLOCAL(TOLD)\n")
    qm.listen()
    qm.admit("Q")
    client = RawClient(qm.port).connect()
    put = bytearray(put_request(client.open("Q"), b"x"))
    descriptor = put.index(b"MD  ")
    struct.pack_into("<i", put, descriptor + 8, COD)
    struct.pack_into("48s", put, descriptor + 100, b"TOLD")
    client.call(put)
    client.close()
    home.run("move", "QM1", "Q", "R")
    home.run("unload", "QM1", "R", path := files.scratch_file(qm), "--remove")
    assert [each.report for each in files.read(path)] == [COD | MAY_NOT_REPORT]
    home.run("load", "QM1", "Q", path)
    assert qm.get("Q") == ["x"]
    [refused] = contents(qm, "DEAD")
    assert (qm.depth("TOLD"), struct.unpack_from("<i", refused.data, 8)) == (0, (2035,))


def test_authority_for_one_reply_queue_does_not_cover_another_in_a_header(home, qm):
    qm.mqsc("DEFINE QLOCAL(FAR) USAGE(XMITQ)\n")
    inner = asking("x")._replace(version=1, reply_to_queue=b"SECRET".ljust(48))
    header = struct.pack("<4si48s48s", b"XQH ", 1, b"Q".ljust(48), b"FAR".ljust(48))
    outer = asking(header + files.DESCRIPTOR.pack(*inner[:-1])[:324])
    fill(qm, "FAR", [outer._replace(format=b"MQXMIT  ")])
    assert [each.report for each in contents(qm, "FAR")] == [COA | COD | MAY_NOT_REPORT]


def test_retry_makes_one_pass(home, qm):
    inner = dead_letter(message("x"), "Q")
    fill(qm, "DEAD", [dead_letter(inner, "DEAD")])
    assert "Retried 1 message " in home.run("retry", "QM1").stdout
    assert (contents(qm, "DEAD"), qm.depth("Q")) == ([inner], 0)


def test_a_real_dead_letter_is_retried(home, cluster):
    source, host = cluster.full1, cluster.part1
    host.mqsc("ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)\n")
    host.mqsc(f"ALTER CHANNEL(TO.{host.name}) CHLTYPE(CLUSRCVR) MRRTY(0)\n")
    host.stop()
    host.start()
    source.mqsc(f"DEFINE QREMOTE(FAR) RNAME(LATE) RQMNAME({host.name})\n")
    sent = [message("hello")]
    fill(source, "FAR", sent)
    wait_until(lambda: host.depth("SYSTEM.DEAD.LETTER.QUEUE") == 1)
    host.mqsc("DEFINE QLOCAL(LATE)\n")
    assert "MQRC_UNKNOWN_OBJECT_NAME" in home.run("retry", host.name).stdout
    assert contents(host, "LATE") == sent


def test_no_message_is_run_as_a_command(home, qm):
    text = b"DEFINE QLOCAL(MADE) "
    escape = struct.pack("<9i", 1, 36, 1, 38, 1, 1, 0, 0, 2) + struct.pack("<4i", 3, 16, 1017, 1)
    escape += struct.pack("<5i", 4, 20 + len(text), 3014, 1208, len(text)) + text
    command = message(escape, format=b"MQADMIN ", persistence=0)
    path = files.write(files.scratch_file(qm), [command])
    qm.mqsc(f"DEFINE QALIAS(DOOR) TARGET({COMMANDS})\n")
    fill(qm, "Q", [command])
    for name in [COMMANDS, "DOOR"]:
        assert "as a command" in home.refuse("load", "QM1", name, path)
        assert "as a command" in home.refuse("move", "QM1", "Q", name)
        fill(qm, "DEAD", [dead_letter(command, name), dead_letter(message(name), "R")])
    assert home.run("retry", "QM1", check=False).stdout.count("SYSTEM queue") == 2
    assert (qm.depth("DEAD"), qm.get("R")) == (2, [COMMANDS, "DOOR"])
    assert qm.display("QLOCAL(MADE)") == []
