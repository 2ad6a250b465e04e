"""Two machines with a cable between them: network namespaces that reach nothing else."""

import contextlib
import os
import subprocess
from typing import NamedTuple

SERVER = "192.0.2.1"
CLIENT = "192.0.2.2"


class Privilege(NamedTuple):
    make: list[str]  # runs a command in a new namespace
    enter: list[str]  # runs one as root of an existing namespace
    drop: list[str]  # further options of that, to run it as the test's own user


def privilege():
    if os.geteuid() == 0:
        return Privilege(["unshare", "--net"], ["nsenter", "--net"], [])
    make = ["unshare", "--map-root-user", "--net"]
    if subprocess.run([*make, "true"], check=False).returncode == 0:
        return Privilege(make, ["nsenter", "--net", "--user", "--preserve-credentials"], [])
    # A chroot has no user namespaces, and some systems turn them off.
    sudo = ["sudo", "--non-interactive", "--preserve-env"]
    drop = [f"--setuid={os.getuid()}", f"--setgid={os.getgid()}"]
    return Privilege([*sudo, "unshare", "--net"], [*sudo, "nsenter", "--net"], drop)


@contextlib.contextmanager
def namespace(make):
    """Gives the pid of a process that holds it."""
    command = [*make, "sh", "-c", "echo $$; exec cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        pid = holder.stdout.readline()
        assert pid, "making a network namespace needs root, user namespaces or sudo"
        yield int(pid)


@contextlib.contextmanager
def two_machines():
    """Gives the words that run a command on SERVER, and those for CLIENT."""
    make, enter, drop = privilege()

    def inside(pid):
        return [*enter, f"--target={pid}"]

    def ip(pid, commands):
        subprocess.run([*inside(pid), "ip", "-batch", "-"], input=commands, text=True, check=True)

    with namespace(make) as server, namespace([*inside(server), "unshare", "--net"]) as client:
        ip(server, f"link add cable type veth peer name cable netns {client}")
        for pid, address in [(server, SERVER), (client, CLIENT)]:
            ip(pid, f"link set lo up\naddress add {address}/24 dev cable\nlink set cable up")
        yield [*inside(server), *drop], [*inside(client), *drop]
