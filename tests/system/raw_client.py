"""The channel protocol byte by byte, for clients that misbehave. It shares no code with Covey."""

import socket
import struct

from harness import PATIENCE

ID, STATUS, HEARTBEAT = 0x01, 0x05, 0x09
MQCONN, MQOPEN, MQGET, MQPUT, MQCMIT = 0x81, 0x83, 0x85, 0x86, 0x8A
CONFIRM, FIRST, LAST = 0x01, 0x10, 0x20
INPUT_BROWSE_OUTPUT = 0x1A
SYNCPOINT = 0x02
DESCRIPTOR = struct.pack("<4s8i", b"MD  ", 1, 0, 8, -1, 0, 0x222, 1208, 0).ljust(324, b"\0")


def segment(kind, body=b"", flags=FIRST | LAST, form=b"M"):
    ids = struct.pack(">II", 1, 0) if form == b"M" else b""
    rest = ids + struct.pack("<BBBx8xIH2x", 2, kind, flags, 0x222, 1208) + body
    return b"TSH" + form + struct.pack(">I", 8 + len(rest)) + rest


def offer(channel="SYSTEM.DEF.SVRCONN", heartbeat=300):
    body = struct.pack(
        "<4sBB6xII4x20s2xH48sI28xI",
        *(b"ID  ", 12, 0x24, 32748, 4 << 20, channel.encode(), 1208, b"", heartbeat, 1),
    )
    return segment(ID, body.ljust(208, b"\0"), form=b" ")


def request(kind, body=b"", handle=0, flags=FIRST | LAST):
    return segment(kind, struct.pack("<12xi", handle) + body, flags)


def put_request(handle, data, options=0, length=None, flags=FIRST | LAST):
    put_options = struct.pack("<4s2i", b"PMO ", 1, options).ljust(128, b"\0")
    claimed = struct.pack("<I", len(data) if length is None else length)
    return request(MQPUT, DESCRIPTOR + put_options + claimed + data, handle, flags)


def get_request(handle, options=0):
    get_options = struct.pack("<4s2i", b"GMO ", 1, options).ljust(72, b"\0")
    return request(MQGET, DESCRIPTOR + get_options + struct.pack("<I", 4 << 20), handle)


class RawClient:
    def __init__(self, port, host="127.0.0.1"):
        self.socket = socket.create_connection((host, port), timeout=PATIENCE)
        self.input = self.socket.makefile("rb")

    def close(self):
        self.input.close()
        self.socket.close()

    def send(self, data):
        self.socket.sendall(data)

    def read(self):
        """The next segment's type, flags and body, or None once the server has closed."""
        try:
            start = self.input.read(8)
        except ConnectionResetError:
            return None
        if not start:
            return None
        rest = self.input.read(int.from_bytes(start[4:], "big") - 8)
        rest = rest[8:] if start[3:4] == b"M" else rest
        return rest[1], rest[2], rest[20:]

    def reply(self):
        """The next reply's reason code, handle and body."""
        whole = b""
        while True:
            kind, flags, body = self.read()
            if kind != HEARTBEAT:
                whole += body
                if flags & LAST:
                    return (*struct.unpack("<8xii", whole[:16]), whole[16:])

    def call(self, data):
        self.send(data)
        reason, handle, _ = self.reply()
        assert reason == 0
        return handle

    def connect(self, **terms):
        self.send(offer(**terms))
        assert self.read()[:2] == (ID, 0)
        self.call(request(MQCONN, bytes(120) + b"FCNO".ljust(140, b"\0")))
        return self

    def open(self, queue):
        target = struct.pack("<4s2i156s", b"OD  ", 1, 1, queue.encode())
        return self.call(request(MQOPEN, target + struct.pack("<i", INPUT_BROWSE_OUTPUT)))

    def wait_for_close(self):
        while self.read():
            pass
