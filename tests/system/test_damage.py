"""Damaged log files: the start, covey verify, and salvage."""

import pytest
from log_files import contents, damage, flip, frame_with, frames, segments

BODIES = [f"body number {number:03}" for number in range(30)]


@pytest.fixture
def stopped(qm):
    """QM1, stopped cleanly, with BODIES on ORDERS."""
    qm.mqsc("DEFINE QLOCAL(ORDERS) DEFPSIST(YES)\n")
    for first in range(0, len(BODIES), 10):
        qm.put("ORDERS", BODIES[first : first + 10])
    qm.stop()
    return qm


def verify(qm, *options):
    return qm.home.run("verify", qm.name, *options, check=False)


def test_a_sound_log_is_left_alone(stopped):
    before = contents(stopped.directory / "log")
    for options in [[], ["--salvage"]]:
        result = verify(stopped, *options)
        assert result.returncode == 0
        assert "30 persistent messages" in result.stdout
        assert "no damage" in result.stdout
    assert contents(stopped.directory / "log") == before
    assert "covey stop" in stopped.start().home.refuse("verify", "QM1")


def test_a_damaged_body_is_named_and_never_delivered(stopped):
    frame = damage(stopped, b"body number 017")
    result = verify(stopped)
    assert result.returncode == 1
    assert f"Message damaged on ORDERS: log file {frame.path.name}" in result.stdout
    assert "It can start" in result.stderr
    assert stopped.start().get("ORDERS") == BODIES[:17] + BODIES[18:]
    stopped.wait_for_log(f"CVY1002E.*{frame.path.name}")
    stopped.stop()
    assert "Left out: 1 damaged message" in verify(stopped, "--salvage").stdout
    assert verify(stopped).returncode == 0


def test_damaged_records_stop_the_start_until_a_salvage(stopped):
    frame, _ = frame_with(stopped, b"body number 019")
    flip(frame.path, frame.records + frame.record_bytes - 1)
    original = contents(stopped.directory / "log")
    place = f"{frame.path.name} is damaged at offset {frame.offset}"
    line = stopped.home.refuse("start", "QM1")
    assert place in line
    assert "covey verify" in line
    result = verify(stopped)
    assert result.returncode == 1
    assert place in result.stdout
    assert "--salvage" in result.stderr

    result = verify(stopped, "--salvage")
    assert result.returncode == 0
    assert "DELIVERED TWICE" in result.stdout
    (kept,) = stopped.directory.glob("log.*")
    assert kept.name in result.stdout
    assert contents(kept) == original
    got = stopped.start().get("ORDERS")
    assert len(got) == len(BODIES) - 1
    assert got == [body for body in BODIES if body in got]


def test_a_damaged_header_costs_a_salvage_no_message(stopped):
    frame, _ = frame_with(stopped, b"body number 012")
    flip(frame.path, frame.offset + 30)
    assert "damaged" in stopped.home.refuse("start", "QM1")
    assert verify(stopped, "--salvage").returncode == 0
    assert stopped.start().get("ORDERS") == BODIES


def test_a_torn_tail_is_dropped_and_saved(stopped):
    stopped.start().put("ORDERS", ["the very last"])
    stopped.kill()
    frame, _ = frame_with(stopped, b"the very last")
    last = list(frames(stopped))[-1]
    flip(last.path, last.records)
    assert verify(stopped).returncode == 0
    got = stopped.start().get("ORDERS")
    assert got == (BODIES if frame == last else [*BODIES, "the very last"])
    (saved,) = (stopped.directory / "log").glob("torn-*")
    stopped.wait_for_log(f"CVY1001W.*offset {last.offset}.*{saved.name}")


def test_a_missing_segment_stops_the_start(stopped):
    stopped.start().put("ORDERS", ["x" * 50000] * 30)
    stopped.stop()
    for path in [segments(stopped)[1], segments(stopped)[-1]]:
        away = path.rename(stopped.directory / "away")
        assert f"{path.name} is missing" in stopped.home.refuse("start", "QM1")
        away.rename(path)
    assert stopped.start().depth("ORDERS") == 60


def test_a_newer_format_is_refused(stopped):
    for frame in list(frames(stopped)):
        flip(frame.path, frame.offset + 8)
    assert "newer" in stopped.home.refuse("start", "QM1")
    assert "newer" in stopped.home.refuse("verify", "QM1", "--salvage")
