"""Commands, downloads, and what the kernel says of processes."""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "covey-bench"
HOST, PORT = "127.0.0.1", 21000
Row = dict[str, Any]


class Failure(Exception):
    """A measurement that gave no figure."""


def call(*command: object, **options: Any) -> None:
    done = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, check=False, **options
    )
    if done.returncode:
        raise Failure(f"{command[0]} failed:\n{done.stdout}{done.stderr}")


def maven(artifact: str) -> Path:
    """A folder holding group:name:version[:type:classifier] and, for a jar, what it depends on."""
    folder = CACHE / "maven" / artifact.replace(":", "_")
    if not (folder / "fetched").exists():
        folder.mkdir(parents=True, exist_ok=True)
        group, name, version, *archive = artifact.split(":")
        (folder / "pom.xml").write_text(
            "<project><modelVersion>4.0.0</modelVersion><groupId>bench</groupId><artifactId>bench</artifactId>"
            f"<version>0</version><dependencies><dependency><groupId>{group}</groupId><artifactId>{name}</artifactId>"
            f"<version>{version}</version></dependency></dependencies></project>"
        )
        goal = (
            ["dependency:copy", f"-Dartifact={artifact}"]
            if archive
            else ["dependency:copy-dependencies"]
        )
        call(
            "mvn",
            "-B",
            "-q",
            *goal,
            f"-DoutputDirectory={folder}",
            cwd=CACHE if archive else folder,
        )
        (folder / "fetched").touch()
    return folder


def accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def family(pid: int) -> list[int]:
    """A process and all its descendants."""
    found = [pid]
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            found += [p for child in children.read_text().split() for p in family(int(child))]
    return found


def usage(pids: list[int]) -> tuple[float, float]:
    """CPU seconds (reaped children included) and resident MiB, summed."""
    ticks = pages = 0
    for pid in pids:
        with suppress(OSError):
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            ticks += sum(map(int, fields[11:15]))
            pages += int(fields[21])
    return ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGESIZE") / 2**20


def machine_busy() -> float:
    """CPU seconds spent by the whole machine, or stolen from it."""
    user, nice, system, _, _, irq, softirq, steal = map(
        int, Path("/proc/stat").read_text().split()[1:9]
    )
    return (user + nice + system + irq + softirq + steal) / os.sysconf("SC_CLK_TCK")


def floor() -> Row:
    """2 KiB appends to a pre-zeroed file, each followed by fdatasync, for two seconds."""
    size, block = 64 << 20, os.urandom(2048)
    with tempfile.TemporaryFile(dir=CACHE / "data", buffering=0) as file:
        for _ in range(
            size // 4096
        ):  # page by page: a large write can make a large folio, slow to flush
            file.write(bytes(4096))
        os.sync()
        count, began = 0, time.monotonic()
        while (elapsed := time.monotonic() - began) < 2:
            os.pwrite(file.fileno(), block, count * len(block) % size)
            os.fdatasync(file.fileno())
            count += 1
    return {"rate": count / elapsed}
