"""Clients that are malformed, slow or silent harm only themselves."""

import struct

import pytest
import raw_client as raw
from harness import wait_until
from raw_client import RawClient

BROWSE_FIRST = 0x10


@pytest.fixture
def dial(qm):
    qm.mqsc("DEFINE QLOCAL(Q)\nALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) HBINT(1)\n")
    qm.admit("Q")
    port = qm.listen()
    clients = []

    def new_client():
        clients.append(RawClient(port))
        return clients[-1]

    yield new_client
    for client in clients:
        client.close()


def test_a_malformed_frame_closes_only_its_connection(qm, dial):
    bystander = dial().connect()
    handle = bystander.open("Q")
    bystander.call(raw.put_request(handle, b"bystander", raw.SYNCPOINT))

    for first_bytes in [
        b"GET / HTTP/1.1\r\n\r\n",
        b"TSH " + struct.pack(">I", 0xFFFFFFFF),
        b"TSH " + struct.pack(">I", 8),
        raw.segment(raw.ID, b"ID  \x0c", form=b" "),
        raw.request(raw.MQCMIT),
    ]:
        client = dial()
        client.send(first_bytes)
        assert client.read() is None, first_bytes

    for frame in [
        raw.segment(0x77),
        raw.segment(raw.MQPUT, b"short"),
        raw.request(raw.MQOPEN, b"OD  " + struct.pack("<i", 9) + bytes(400)),
        raw.request(raw.MQPUT, flags=raw.LAST),
        raw.put_request(2, b"less than it says", length=1000),
        raw.offer(),
    ]:
        client = dial().connect()
        client.call(raw.put_request(client.open("Q"), b"undone", raw.SYNCPOINT))
        client.send(frame)
        assert client.read() is None, frame

    bystander.call(raw.request(raw.MQCMIT))
    assert qm.get("Q") == ["bystander"]
    qm.wait_for_log("CVY5001E.*127.0.0.1.*its connection was closed")


def test_a_client_that_sends_a_byte_at_a_time_delays_nobody(qm, dial):
    slow = dial().connect()
    frame = raw.put_request(slow.open("Q"), b"slow")
    for byte in frame[:-1]:
        slow.send(bytes([byte]))
    qm.put("Q", ["quick"])
    slow.call(frame[-1:])
    assert qm.get("Q") == ["quick", "slow"]


def test_half_a_message_leaves_nothing(qm, dial):
    client = dial().connect()
    client.send(raw.put_request(client.open("Q"), b"x" * 1000, length=100 << 20, flags=raw.FIRST))
    client.close()
    wait_until(lambda: not qm.display("CHSTATUS(SYSTEM.DEF.SVRCONN)"))
    assert qm.depth("Q") == 0


def test_a_silent_clients_gets_return_but_one_that_answers_stays(qm, dial):
    qm.put("Q", ["held by the living", "held by the silent"])
    living = dial().connect(heartbeat=1)
    living.call(raw.get_request(living.open("Q"), raw.SYNCPOINT))
    silent = dial().connect(heartbeat=1)
    silent.call(raw.get_request(silent.open("Q"), raw.SYNCPOINT))

    while "CVY5003E" not in qm.log():
        assert living.read()[:2] == (raw.HEARTBEAT, raw.CONFIRM)
        living.send(raw.segment(raw.HEARTBEAT, form=b"C"))
    silent.wait_for_close()
    living.call(raw.request(raw.MQCMIT))
    assert qm.get("Q") == ["held by the silent"]


def test_a_client_that_does_not_read_is_not_served_until_it_does(qm, dial):
    body = "x" * (1 << 20)
    qm.put("Q", [body])
    deaf = dial().connect()
    handle = deaf.open("Q")
    browses = 100
    deaf.send(raw.get_request(handle, BROWSE_FIRST) * browses + raw.put_request(handle, b"after"))

    def sent():
        return int(qm.display("CHSTATUS(SYSTEM.DEF.SVRCONN) BYTSSENT")[0]["BYTSSENT"])

    wait_until(lambda: sent() > 256 << 10)
    qm.put("Q", ["meanwhile"])
    assert sent() < browses * len(body) / 2
    for _ in range(browses):
        assert deaf.reply()[2].endswith(body.encode())
    assert deaf.reply()[0] == 0
    assert qm.get("Q") == [body, "meanwhile", "after"]
