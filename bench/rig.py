"""What the benchmarks share: commands, ports, temporary homes and queue managers."""

import contextlib
import os
import random
import re
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

RELEASE_BUILD = Path(__file__).resolve().parents[1] / "build/release/covey"
PATIENCE_SECONDS = 300


def give_up(cause: str) -> NoReturn:
    raise SystemExit(f"{Path(sys.argv[0]).name}: {cause}")


def run(*command: object, script: str = "", **options: Any) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, input=script, text=True, capture_output=True, **options)
    if done.returncode != 0:
        give_up(f"{' '.join(words)} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return str(done.stdout)


def free_ports(count: int) -> list[int]:
    """Below those that the kernel gives to outgoing connections."""
    ports: set[int] = set()
    while len(ports) < count:
        with contextlib.suppress(OSError), socket.socket() as probe:
            probe.bind(("127.0.0.1", random.randrange(10000, 32000)))
            ports.add(probe.getsockname()[1])
    return list(ports)


def wait_until(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            give_up(f"gave up waiting for {what}")
        time.sleep(0.05)


def status_number(status: Path, field: str) -> int:
    """From a status file under /proc."""
    return sum(map(int, re.findall(rf"^\w*{field}:\s+(\d+)", status.read_text(), re.MULTILINE)))


@contextlib.contextmanager
def new_home(parent: str | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="covey-bench-", dir=parent) as home:
        os.environ["COVEY_HOME"] = home
        yield Path(home)


class QueueManager:
    """A new one in the current home, which runs until it is closed."""

    def __init__(self, covey: str, name: str, environment: Mapping[str, str] = {}) -> None:
        self.covey = covey
        self.name = name
        self.port = 0
        self.directory = Path(os.environ["COVEY_HOME"], "qmgrs", name)
        run(covey, "create", name)
        self.process = subprocess.Popen(
            [covey, "run", name], stdout=subprocess.PIPE, env={**os.environ, **environment}
        )
        assert self.process.stdout
        with self.process.stdout:
            if not any(b"started" in line for line in self.process.stdout):
                give_up(f"{name} did not start")

    def mqsc(self, *commands: str) -> str:
        return run(self.covey, "mqsc", self.name, script="\n".join(commands))

    def listen(self, port: int) -> None:
        self.port = port
        self.mqsc(
            f"DEFINE LISTENER(TCP) TRPTYPE(TCP) IPADDR('127.0.0.1') PORT({port})",
            "START LISTENER(TCP)",
        )

    def depth(self, queue: str) -> int:
        shown = self.mqsc(f"DISPLAY QLOCAL({queue}) CURDEPTH")
        return int(re.findall(r"CURDEPTH\((\d+)", shown)[0])

    def resident_bytes(self) -> int:
        return status_number(Path(f"/proc/{self.process.pid}/status"), "VmRSS") * 1024

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
