"""Which addresses a listener answers on, in a network namespace that has only loopback."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from harness import COVEY, PATIENCE
from network import namespace, privilege

PORT = 1414  # free, in a namespace of its own
ADDRESSES = ["127.0.0.1", "127.0.0.2", "::1"]
KNOCK = f"""
import sys
from raw_client import RawClient
for host in sys.argv[1:]:
    try:
        client = RawClient({PORT}, host).connect()
    except ConnectionRefusedError:
        continue
    print(host)
    client.close()
"""


@pytest.fixture
def inside():
    """The words that run a command there."""
    make, enter, drop = privilege()
    with namespace(make) as pid:
        words = [*enter, f"--target={pid}"]
        subprocess.run([*words, "ip", "link", "set", "lo", "up"], check=True)
        yield [*words, *drop]


@pytest.mark.parametrize(
    ("ipaddr", "answering"),
    [(" ", ADDRESSES), ("0.0.0.0", ADDRESSES[:2]), ("127.0.0.2", ["127.0.0.2"]), ("::1", ["::1"])],
)
def test_a_listener_answers_on_its_addresses_only(home, tmp_path, inside, ipaddr, answering):
    program = tmp_path / "covey-inside"
    program.write_text(f'#!/bin/sh\nexec {shlex.join([*inside, COVEY])} "$@"\n')
    program.chmod(0o700)
    qm = home.create("QM1").start(program=program)
    qm.admit()
    qm.mqsc(
        "SET CHLAUTH(SYSTEM.DEF.SVRCONN) TYPE(ADDRESSMAP) ADDRESS('::1') MCAUSER('app')\n"
        f"DEFINE LISTENER(L) TRPTYPE(TCP) IPADDR('{ipaddr}') PORT({PORT})\nSTART LISTENER(L)\n"
    )
    knock = [*inside, sys.executable, "-B", "-c", KNOCK, *ADDRESSES]
    answers = subprocess.check_output(knock, cwd=Path(__file__).parent, text=True, timeout=PATIENCE)
    assert answers.split() == answering
