"""The files of covey unload, from docs/operations.md. It shares no code with Covey."""

import os
import struct
from collections import namedtuple

IN_GROUP, LAST_IN_GROUP, SEGMENT, LAST_SEGMENT = 8, 16, 2, 4
COA, COD, MAY_NOT_REPORT = 0x100, 0x800, 0x40000
LABEL_LENGTH, HEAD_LENGTH = 148, 24
DESCRIPTOR = struct.Struct("<4s7i8s2i24s24si48s48s12s32s32si28s8s8s4s24s4i")
DEFAULTS = {
    "mark": b"MD  ",
    "version": 2,
    "report": 0,
    "type": 8,
    "expiry": -1,
    "feedback": 0,
    "encoding": 0x222,
    "ccsid": 1208,
    "format": b"MQSTR".ljust(8),
    "priority": 0,
    "persistence": 1,
    "message_id": bytes(24),
    "correlation_id": bytes(24),
    "backout_count": 0,
    "reply_to_queue": b" " * 48,
    "reply_to_qmgr": b"ELSEWHERE".ljust(48),
    "user": b"alice".ljust(12),
    "accounting_token": bytes(range(32)),
    "identity_data": b"who".ljust(32),
    "application_type": 28,
    "application_name": b"orders".ljust(28),
    "put_date": b"20200229",
    "put_time": b"23595999",
    "origin_data": b"ab  ",
    "group_id": bytes(24),
    "sequence_number": 1,
    "offset": 0,
    "flags": 0,
    "original_length": -1,
}
Message = namedtuple("Message", [*DEFAULTS, "data"])


def table_entry(value):
    for _ in range(8):
        value = value >> 1 ^ (0x82F63B78 if value & 1 else 0)
    return value


TABLE = [table_entry(value) for value in range(256)]


def crc32c(data, so_far=0):
    value = so_far ^ 0xFFFFFFFF
    for byte in data:
        value = TABLE[(value ^ byte) & 0xFF] ^ value >> 8
    return value ^ 0xFFFFFFFF


def message(data, **fields):
    data = data if isinstance(data, bytes) else str(data).encode()
    return Message(**{**DEFAULTS, "message_id": os.urandom(24), **fields}, data=data)


def group(name, length):
    return [
        message(
            f"{name}{number}",
            group_id=name.encode().ljust(24, b"\0"),
            sequence_number=number,
            flags=IN_GROUP | (LAST_IN_GROUP if number == length else 0),
        )
        for number in range(1, length + 1)
    ]


def dead_letter(inner, queue, qmgr="", reason=2053, order="<"):
    header = struct.pack(
        f"{order}4s2i48s48s2i8si28s8s8s",
        *(b"DLH ", 1, reason, queue.encode().ljust(48), qmgr.encode().ljust(48)),
        *(inner.encoding, inner.ccsid, inner.format, 7, b"x", b"20200301", b"00000000"),
    )
    encoding = 0x222 if order == "<" else 0x111
    return inner._replace(
        format=b"MQDEAD  ", encoding=encoding, ccsid=819, data=header + inner.data
    )


def head(seed, mark, number, body=b""):
    start = struct.pack("<4sQII", mark, number, len(body), crc32c(body))
    return start + struct.pack("<I", crc32c(start, seed))


def write(path, messages):
    label = struct.pack("<8sII24sQ", b"COVEYMSG", 1, 0, os.urandom(24), 0) + b"Q".ljust(48) * 2
    seed = crc32c(label)
    parts = [label, struct.pack("<I", seed)]
    for number, each in enumerate(messages, 1):
        body = DESCRIPTOR.pack(*each[:-1]) + each.data
        parts += [head(seed, b"MESG", number, body), body]
    path.write_bytes(b"".join(parts) + head(seed, b"LAST", len(messages)))
    return path


def read(path):
    """The messages of a file that must be whole."""
    whole = path.read_bytes()
    seed = crc32c(whole[: LABEL_LENGTH - 4])
    assert whole[:12] == b"COVEYMSG\1\0\0\0"
    assert whole[LABEL_LENGTH - 4 : LABEL_LENGTH] == struct.pack("<I", seed)
    messages, at = [], LABEL_LENGTH
    while whole[at : at + 4] == b"MESG":
        body_at = at + HEAD_LENGTH
        body = whole[body_at : body_at + struct.unpack_from("<I", whole, at + 12)[0]]
        assert whole[at:body_at] == head(seed, b"MESG", len(messages) + 1, body)
        messages.append(Message(*DESCRIPTOR.unpack_from(body), body[DESCRIPTOR.size :]))
        at = body_at + len(body)
    removed = head(seed, b"GONE", len(messages)) if whole[12] & 1 else b""
    assert whole[at:] == head(seed, b"LAST", len(messages)) + removed
    return messages


def scratch_file(qm):
    return qm.home.path.parent / f"{os.urandom(8).hex()}.messages"


def fill(qm, queue, messages):
    qm.home.run("load", qm.name, queue, write(scratch_file(qm), messages))


def contents(qm, queue):
    qm.home.run("unload", qm.name, queue, path := scratch_file(qm))
    return read(path)
