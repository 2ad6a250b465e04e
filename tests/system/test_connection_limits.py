"""Too many connections, silent ones, and no descriptors left."""

import contextlib
import os
import resource
import socket
import time
from pathlib import Path

import pytest
from harness import PATIENCE, wait_until
from ibm_client import Refused
from raw_client import RawClient, offer

FILES = 128
REMOTE_LIMIT = FILES // 2 - 16


@pytest.fixture
def connect():
    """Opens connections that last until the test ends."""
    with contextlib.ExitStack() as stack:

        def connect(qm, first_bytes=b""):
            connection = socket.create_connection(("127.0.0.1", qm.port), PATIENCE)
            connection.sendall(first_bytes)
            return stack.enter_context(connection)

        yield connect


@pytest.fixture
def small(home):
    """A queue manager that may open few files, and must raise its own soft limit."""
    qm = home.create("QM1")
    qm.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, FILES)))
    qm.listen()
    qm.mqsc("DEFINE QLOCAL(Q)\n")
    qm.admit("Q")
    return qm


def is_closed(connection):
    with contextlib.suppress(ConnectionResetError):
        while connection.recv(4096):
            pass
    return True


def open_files(qm):
    return len(os.listdir(f"/proc/{qm.pid}/fd"))


def processor_seconds(qm):
    fields = Path(f"/proc/{qm.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def test_past_the_limit_the_operator_and_the_log_still_work(small, driver):
    held = [RawClient(small.port).connect() for _ in range(REMOTE_LIMIT)]
    with pytest.raises(Refused):
        driver.ask("put", small, "Q", "default")
    assert f"{REMOTE_LIMIT} are open" in small.wait_for_log("CVY7011W")
    small.put("Q", ["local"], "--persistent")
    assert small.get("Q") == ["local"]

    full = open_files(small)
    for connection in held:
        connection.close()
    wait_until(lambda: open_files(small) < full - REMOTE_LIMIT // 2, "the closes")
    driver.ask("put", small, "Q", "default")


@pytest.mark.parametrize("first_bytes", [b"", b"\x16", b"T", offer()], ids=len)
def test_strangers_cannot_keep_a_client_out(small, connect, driver, first_bytes):
    admitted = RawClient(small.port).connect()
    strangers = [connect(small, first_bytes) for _ in range(2 * FILES)]
    driver.ask("put", small, "Q", "default")
    assert small.depth("Q") == 5
    assert is_closed(strangers[0])
    admitted.open("Q")
    admitted.close()
    small.wait_for_log("another needed its place")


def test_a_first_byte_and_a_handshake_have_a_deadline(qm, connect):
    qm.listen()
    connections = [connect(qm), connect(qm, b"\x16\x03\x01")]
    assert all(map(is_closed, connections))
    qm.wait_for_log("sent nothing within 10 seconds")
    qm.wait_for_log("did not finish its TLS handshake")


def test_running_out_of_descriptors_is_survived_without_spinning(small, connect, driver):
    resource.prlimit(small.pid, resource.RLIMIT_NOFILE, (3 + open_files(small), FILES))
    for _ in range(20):
        connect(small, b"T")
    small.wait_for_log("CVY7012W.*Too many open files")
    before = processor_seconds(small)
    time.sleep(1)  # the span that is observed
    assert processor_seconds(small) - before < 0.2

    resource.prlimit(small.pid, resource.RLIMIT_NOFILE, (FILES, FILES))
    driver.ask("put", small, "Q", "default")
    assert small.depth("Q") == 5


@pytest.mark.parametrize("first_byte", [b"T", b"\x16"])
def test_nonsense_closes_that_connection_only(small, connect, driver, first_byte):
    connection = connect(small, first_byte + b"nonsense" * 100)
    assert is_closed(connection)
    driver.ask("put", small, "Q", "default")
    assert small.depth("Q") == 5
