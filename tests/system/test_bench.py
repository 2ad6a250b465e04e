"""covey bench: what it counts, checks and leaves behind. Speed is not asserted."""

import json
import os
import pty
import signal
import time

import certificates
from harness import PATIENCE, free_ports, wait_until

from cluster import join

SOUND = {"lost": 0, "doubled": 0, "damaged": 0, "out_of_order": 0}
ENDLESS = ["--rate", 200, "--seconds", 600, "--no-floors"]


def bench(qm, words, **options):
    result = qm.home.run("bench", qm.name, *words.split(), "--json", "--no-floors", **options)
    return json.loads(result.stdout)


def own_queues(qm):
    return qm.display("QLOCAL(COVEY.BENCH.*) CURDEPTH")


def wait_for_own_messages(qm):
    wait_until(lambda: any(int(row["CURDEPTH"]) > 2 for row in own_queues(qm)), "some puts")


def test_each_workload_checks_all_it_sent_and_leaves_nothing(qm):
    qm.mqsc("DEFINE QLOCAL(Q)")
    qm.put("Q", ["mine", "also mine"])
    for words, sent, timings in [
        ("--workload put-get --depth 30", 130, "put get whole"),
        ("--workload put --persistent --batch 7", 100, "put"),
        ("--workload get --by-id --batch 70 --size 32", 100, "get"),
        ("--workload stream --consumers 2 --batch 3 --backlog 5 --idle 5", 100, "put whole"),
        ("--workload request --persistent --batch 4 --size 40000", 200, "put get whole"),
    ]:
        for queue in "", "Q":
            report = bench(qm, f"{queue} {words} --clients 3 --count 100")
            assert report["messages"] == 100
            assert report["checked"] == {"sent": sent, **SOUND}
            assert list(report["latency_us"]) == timings.split()
    assert not own_queues(qm)
    left = [json.loads(line) for line in qm.get("Q", "--json")]
    assert [(message["body"], message["backout_count"]) for message in left] == [
        ("mine", 0),
        ("also mine", 0),
    ]


def test_every_id_is_found_while_an_index_grows_and_empties(qm):
    qm.mqsc("DEFINE QLOCAL(Q) MAXDEPTH(10000)")
    for _ in range(2):
        report = bench(qm, "Q --workload get --by-id --clients 3 --batch 64 --size 32 --count 6000")
        assert (report["messages"], report["checked"]) == (6000, {"sent": 6000, **SOUND})


def test_a_terminal_gets_progress_and_the_report_has_the_floors(qm):
    files = set(qm.directory.iterdir())
    screen, terminal = pty.openpty()
    words = ["--persistent", "--batch", 4, "--seconds", 0.5]
    process = qm.home.spawn("bench", qm.name, *words, stderr=terminal)
    report = process.communicate(timeout=PATIENCE)[0]
    assert process.returncode == 0
    assert b"\rMessages" in os.read(screen, 10000)
    os.close(screen)
    os.close(terminal)
    for text in "messages a second", "p99.9", "round trip", "flushed write", "raw log", " 0 lost":
        assert text in report
    assert set(qm.directory.iterdir()) == files


def test_a_pause_counts_against_all_that_it_held_up_and_an_interrupt_cleans_up(qm):
    process = qm.home.spawn("bench", qm.name, "--workload=put", "--persistent", "--json", *ENDLESS)
    wait_for_own_messages(qm)
    os.kill(qm.pid, signal.SIGSTOP)
    time.sleep(0.5)  # this is the pause, in which 100 fall due
    os.kill(qm.pid, signal.SIGCONT)
    wait_until(lambda: int(own_queues(qm)[0]["CURDEPTH"]) > 200, "it to catch up")
    process.send_signal(signal.SIGINT)
    report = json.loads(process.communicate(timeout=PATIENCE)[0])
    assert report["interrupted"]
    assert report["checked"] == {"sent": report["messages"], **SOUND}
    # Timed from when each was sent, all the delays together would be about the pause itself.
    assert report["latency_us"]["put"]["mean"] * report["messages"] > 20e6
    assert not own_queues(qm)


def test_a_pause_that_outlasts_the_run_counts_too(qm):
    words = ["--workload=put", "--rate=20", "--seconds=2", "--json", "--no-floors"]
    process = qm.home.spawn("bench", qm.name, *words)
    wait_for_own_messages(qm)
    os.kill(qm.pid, signal.SIGSTOP)
    time.sleep(2)  # this is the pause
    os.kill(qm.pid, signal.SIGCONT)
    assert json.loads(process.communicate(timeout=PATIENCE)[0])["messages"] == 40


def test_a_message_that_goes_missing_or_a_strange_one_fails_the_run(qm):
    process = qm.home.spawn("bench", qm.name, "--workload=put", *ENDLESS)
    wait_for_own_messages(qm)
    queue = own_queues(qm)[0]["QUEUE"]
    qm.home.run("get", qm.name, queue, "--count", 2, input=b"")
    qm.put(queue, ["strange"])
    process.send_signal(signal.SIGINT)
    report, complaint = process.communicate(timeout=PATIENCE)
    assert process.returncode == 1
    assert "2 lost, 0 doubled, 1 damaged" in report
    assert "2 did not come back" in complaint


def test_a_refused_put_is_explained_and_what_was_put_is_taken_back(qm):
    qm.mqsc("DEFINE QLOCAL(Q) MAXDEPTH(10)")
    for batch in 0, 4:
        refusal = qm.home.refuse("bench", qm.name, "Q", "--workload=put", "--batch", batch)
        assert "MQRC_Q_FULL" in refusal
        assert qm.depth("Q") == 0


def test_it_keeps_off_a_queue_that_is_being_read(qm):
    qm.mqsc("DEFINE QLOCAL(Q)")
    qm.home.spawn("get", qm.name, "Q", "--wait", 600)
    wait_until(lambda: qm.display("QLOCAL(Q) IPPROCS")[0]["IPPROCS"] == "1", "the reader")
    qm.mqsc("DEFINE QALIAS(ALIAS) TARGET(Q)")
    for name in "Q", "ALIAS":
        assert "open for input" in qm.home.refuse("bench", qm.name, name)


def test_it_names_what_it_could_not_clean_up(qm):
    process = qm.home.spawn("bench", qm.name, "--workload=put", "--persistent", *ENDLESS)
    wait_for_own_messages(qm)
    qm.kill()
    complaint = process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 1
    assert "MQRC_CONNECTION_BROKEN" in complaint
    assert f"DELETE QLOCAL({own_queues(qm.start())[0]['QUEUE']}) PURGE" in complaint


def test_a_user_reaches_it_under_tls(qm, tmp_path):
    certificate = certificates.make(tmp_path, "localhost")
    certificate.install(qm.directory / "ssl")
    qm.home.run("user", "add", "app", input="open sesame\n")
    qm.mqsc(
        "DEFINE CHANNEL(SAFE) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS13) SSLCAUTH(OPTIONAL)\n"
        "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT)\n"
        "SET AUTHREC PROFILE(SYSTEM.DURABLE.MODEL.QUEUE) OBJTYPE(QUEUE) PRINCIPAL('app') "
        "AUTHADD(GET)\n"
    )
    words = f"--server SAFE/TCP/localhost({qm.listen()}) --tls --user app --count 64 --persistent"
    login = {"input": "open sesame\n"}
    assert "not trusted" in qm.home.refuse("bench", qm.name, *words.split(), **login)
    report = bench(qm, f"{words} --batch 32 --authority {certificate.crt}", **login)
    assert report["checked"] == {"sent": 64, **SOUND}
    assert not own_queues(qm)


def test_a_stream_crosses_a_cluster(qm):
    far = qm.home.create("QM2").start()
    qm.port, far.port = free_ports(2)
    join(qm, far, full=True)
    join(far, qm, full=True)
    report = bench(qm, "--workload stream --get-from QM2 --persistent --batch 5 --count 50")
    assert report["checked"] == {"sent": 50, **SOUND}
    assert qm.display("CHSTATUS(TO.QM2) MSGS")[0]["MSGS"] == "50"
    assert not own_queues(far)


def test_wrong_options_are_named(home):
    for words, complaint in {
        "--workload rush": "--workload cannot be 'rush'",
        "--size 31": "--size cannot be '31'",
        "--seconds nan": "--seconds cannot be 'nan'",
        "--consumers 2": "--consumers is for the workloads stream and request",
        "--tls": "--tls needs --server",
        "--server localhost": "--server cannot be 'localhost'",
    }.items():
        result = home.run("bench", "QM1", *words.split(), check=False)
        assert (result.returncode, complaint in result.stderr) == (2, True), result.stderr
    assert "QM1" in home.refuse("bench", "QM1")
