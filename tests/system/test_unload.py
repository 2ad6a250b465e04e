"""covey unload and covey load, and what becomes of messages when a command is killed."""

import json
import os
import re
import resource
import signal
import stat

import message_files as files
import pytest
from harness import wait_until
from message_files import contents, fill, group, message

PROGRESS = "SYSTEM.LOAD.PROGRESS.QUEUE"


@pytest.fixture
def qm(qm):
    qm.mqsc("DEFINE QLOCAL(Q) MAXDEPTH(99999)\nDEFINE QLOCAL(R) MAXDEPTH(99999)\n")
    return qm


@pytest.fixture
def path(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out/q.messages"


def numbers(count):
    return [str(number) for number in range(count)]


def varied():
    part = {"group_id": b"S" * 24, "original_length": 3}
    first, second = group("A", 3), group("B", 2)
    return [
        message(bytes(range(256)), priority=9, format=b" " * 8, ccsid=500, encoding=0x111),
        message(b"", persistence=0, correlation_id=b"\0c" * 12, type=4, feedback=65536),
        message("request", type=1, reply_to_queue=b"ANSWERS".ljust(48), report=0xC0),
        *(first[0], second[0], first[1], message("between"), second[1], first[2]),
        message("abc", **part, flags=files.SEGMENT),
        message("def", **part, flags=files.SEGMENT | files.LAST_SEGMENT, offset=3),
        *[message("same id", message_id=b"1" * 24)] * 3,
    ]


def test_every_field_and_the_order_survive(home, qm, path):
    messages = varied()
    fill(qm, "Q", messages)
    seen = json.loads(qm.get("Q", "--browse", "--json")[0])
    assert seen["message_id"] == messages[0].message_id.hex().upper()
    assert (seen["user"], seen["put_date"], seen["ccsid"]) == ("alice", "20200229", 500)

    home.run("unload", "QM1", "Q", path, umask=0)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert os.listdir(path.parent) == [path.name]
    home.run("load", "QM1", "R", path)
    assert files.read(path) == contents(qm, "Q") == contents(qm, "R") == messages
    assert qm.depth(PROGRESS) == 0


def test_expiry_goes_on_from_what_was_left_and_backout_counts_start_again(qm):
    fill(qm, "Q", [message("x", expiry=9000, backout_count=3)])
    [found] = contents(qm, "Q")
    assert 8000 < found.expiry <= 9000
    assert found.backout_count == 0


def test_a_message_of_100_mb(home, qm, path):
    most = 100 << 20
    qm.mqsc("".join(f"ALTER {what} MAXMSGL({most})\n" for what in ["QMGR", "QL(Q)", "QL(R)"]))
    line = (bytes(range(14, 256)) * (most // 242 + 1))[:most] + b"\n"
    home.run("put", "QM1", "Q", "--persistent", input=line)
    home.run("unload", "QM1", "Q", path, "--remove")
    home.run("load", "QM1", "R", path)
    home.run("move", "QM1", "R", "Q")
    same = home.run("get", "QM1", "Q", input=b"").stdout == line
    assert same


def test_queues_deeper_than_a_unit_of_work(home, qm, path):
    messages = [message(number) for number in range(40)] + group("G", 20)
    qm.mqsc("ALTER QMGR MAXUMSGS(7)\n")
    fill(qm, "Q", messages)
    assert "Moved 60 messages" in home.run("unload", "QM1", "Q", path, "--remove").stdout
    assert (qm.depth("Q"), files.read(path)) == (0, messages)
    qm.mqsc("ALTER QMGR MAXUMSGS(2)\n")
    assert "MAXUMSGS(3)" in home.refuse("load", "QM1", "Q", path)


def test_an_existing_file_is_never_replaced(home, qm, path):
    qm.put("Q", ["first"])
    home.run("unload", "QM1", "Q", path, "--remove")
    before = path.read_bytes()
    qm.put("Q", ["second"])
    for options in [[], ["--remove"]]:
        assert "that file exists" in home.refuse("unload", "QM1", "Q", path, *options)
    assert (path.read_bytes(), qm.get("Q")) == (before, ["second"])


def test_a_file_that_cannot_be_written_removes_nothing(home, qm, path):
    qm.put("Q", numbers(100), "--persistent")
    said = home.refuse(
        *("unload", "QM1", "Q", path, "--remove"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)),
    )
    assert "The queue is unchanged" in said
    assert os.listdir(path.parent) == []
    assert {m.backout_count for m in contents(qm, "Q")} == {0}
    assert qm.get("Q") == numbers(100)


def test_removal_needs_the_queue_to_itself(home, qm, path):
    home.spawn("get", "QM1", "Q", "--wait", 60)
    wait_until(lambda: qm.display("QSTATUS(Q) IPPROCS")[0]["IPPROCS"] == "1")
    assert "MQRC_OBJECT_IN_USE" in home.refuse("unload", "QM1", "Q", path, "--remove")
    assert not path.exists()


def kill_midway(qm, process, queue, total, victim):
    """Kill the command, or its queue manager, while the queue holds part of the messages."""

    def caught():
        process.send_signal(signal.SIGSTOP)
        if total // 10 < qm.depth(queue) < total - total // 10:
            return True
        assert process.poll() is None, process.communicate()
        process.send_signal(signal.SIGCONT)
        return False

    wait_until(caught, "the command to be part done")
    if victim == "command":
        process.kill()
    else:
        qm.kill()
        process.send_signal(signal.SIGCONT)
    said = process.communicate()[1]
    assert process.returncode != 0
    if victim != "command":
        assert re.search("same command again|another covey move", said)
        qm.start()


@pytest.mark.parametrize("victim", ["command", "queue manager"])
def test_a_removal_that_is_killed_is_noticed_and_can_be_finished(home, qm, path, victim):
    qm.put("Q", numbers(1500), "--persistent")
    qm.mqsc("ALTER QMGR MAXUMSGS(1)\n")
    kill_midway(qm, home.spawn("unload", "QM1", "Q", path, "--remove"), "Q", 1500, victim)
    qm.mqsc("ALTER QMGR MAXUMSGS(1000)\n")
    qm.put("Q", ["1499"])

    assert "may still be on Q at QM1" in home.refuse("load", "QM1", "R", path)
    assert "Finished" in home.run("unload", "QM1", "Q", path, "--remove").stdout
    home.run("load", "QM1", "R", path)
    assert (qm.get("Q"), qm.get("R")) == (["1499"], numbers(1500))


@pytest.mark.parametrize("victim", ["command", "queue manager"])
def test_a_load_that_is_killed_goes_on_exactly(home, qm, path, victim):
    qm.put("Q", numbers(1500), "--persistent")
    home.run("unload", "QM1", "Q", path)
    qm.mqsc("ALTER QMGR MAXUMSGS(4)\n")
    kill_midway(qm, home.spawn("load", "QM1", "R", path), "R", 1500, victim)
    qm.mqsc("ALTER QMGR MAXUMSGS(1000)\n")
    assert "An earlier run loaded" in home.run("load", "QM1", "R", path).stdout
    assert (qm.get("R"), qm.depth(PROGRESS)) == (numbers(1500), 0)


@pytest.mark.parametrize("victim", ["command", "queue manager"])
def test_a_move_that_is_killed_leaves_each_message_on_one_queue(home, qm, victim):
    qm.put("Q", numbers(1500), "--persistent")
    qm.mqsc("ALTER QMGR MAXUMSGS(4)\n")
    kill_midway(qm, home.spawn("move", "QM1", "Q", "R"), "R", 1500, victim)
    qm.mqsc("ALTER QMGR MAXUMSGS(1000)\n")
    assert qm.get("R") + qm.get("Q") == numbers(1500)


def test_a_full_queue_stops_a_load_between_groups(home, qm, path):
    messages = [message(1), message(2), *group("G", 3), message(3)]
    files.write(path, messages)
    qm.mqsc("ALTER QLOCAL(Q) MAXDEPTH(4)\n")
    said = home.refuse("load", "QM1", "Q", path)
    assert "MQRC_Q_FULL" in said
    assert "Loaded 2 messages" in said
    assert contents(qm, "Q") == messages[:2]
    qm.mqsc("ALTER QLOCAL(Q) MAXDEPTH(6)\n")
    home.run("load", "QM1", "Q", path)
    assert contents(qm, "Q") == messages


def test_a_message_that_is_too_long_can_be_passed_over(home, qm, path):
    files.write(path, [message("a"), message("too long"), message("c")])
    qm.mqsc("ALTER QLOCAL(Q) MAXMSGL(3)\n")
    assert "--from 3" in home.refuse("load", "QM1", "Q", path)
    home.run("load", "QM1", "Q", path, "--from", 3)
    assert (qm.get("Q"), qm.depth(PROGRESS)) == (["a", "c"], 0)


@pytest.mark.parametrize(
    ("spoil", "fault", "salvaged"),
    [
        (lambda data: data[:-1], "cut short", "012"),
        (lambda data: data[:-100], "cut short", "01"),
        (lambda data: data[:700] + b"?" + data[701:], "from number 2", "02"),
        (lambda data: data[:150] + bytes(30) + data[180:], "from number 1", "12"),
        (lambda data: data + data, "belong to no message", "012"),
    ],
)
def test_a_spoilt_file_loads_only_when_asked(home, qm, path, spoil, fault, salvaged):
    files.write(path, [message(number) for number in range(3)])
    path.write_bytes(spoil(path.read_bytes()))
    said = home.refuse("load", "QM1", "Q", path)
    assert fault in said
    assert f"--salvage to load its {len(salvaged)} whole" in said
    assert qm.depth("Q") == 0
    assert fault in home.run("load", "QM1", "Q", path, "--salvage").stderr
    assert qm.get("Q") == list(salvaged)


def test_other_files_and_queues_are_refused(home, qm, path):
    for data, cause in [
        (b"", "empty"),
        (b"one line\n", "not written by covey unload"),
        (b"COVEYMSG\2\0\0\0" + bytes(200), "version 2"),
    ]:
        path.write_bytes(data)
        assert cause in home.refuse("load", "QM1", "Q", path)
    assert "ordinary file" in home.refuse("load", "QM1", "Q", path.parent)
    files.write(path, [message("x")])
    assert "2085" in home.refuse("load", "QM1", "ABSENT", path)
    assert "Cannot open" in home.refuse("load", "QM1", "SYSTEM.DEFAULT.MODEL.QUEUE", path)
