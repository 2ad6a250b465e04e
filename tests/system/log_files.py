"""A queue manager's log files, read by what docs/log-format.md says and nothing else."""

import collections
import struct

BLOCK = 4096
HEADER = struct.Struct("<8sIIQQQIIIIIIIII")
TRAILER_BYTES = 16

Frame = collections.namedtuple("Frame", "path offset records record_bytes")


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc ^ 0xFFFFFFFF


def segments(qm):
    return sorted((qm.directory / "log").glob("segment-*"))


def frames(qm):
    for path in segments(qm):
        data = path.read_bytes()
        offset = 0
        while offset < len(data):
            magic, *_, segment, _, _, _, bodies, records, _, _, crc = HEADER.unpack_from(
                data, offset
            )
            if magic != b"COVEYLOG" or path.name != f"segment-{segment:010}":
                break
            assert crc == crc32c(data[offset : offset + HEADER.size - 4])
            yield Frame(path, offset, offset + HEADER.size + bodies, records)
            offset += -(-(HEADER.size + bodies + records + TRAILER_BYTES) // BLOCK) * BLOCK


def flip(path, offset):
    with path.open("r+b") as file:
        file.seek(offset)
        (byte,) = file.read(1)
        file.seek(offset)
        file.write(bytes([byte ^ 0x40]))


def frame_with(qm, text):
    """The frame that holds the only copy of the text, and the text's offset in the file."""
    (path,) = [path for path in segments(qm) if text in path.read_bytes()]
    offset = path.read_bytes().index(text)
    return [f for f in frames(qm) if f.path == path and f.offset < offset][-1], offset


def damage(qm, text):
    frame, offset = frame_with(qm, text)
    flip(frame.path, offset)
    return frame


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}
