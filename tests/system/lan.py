"""Machines on a switch: network namespaces that reach nothing else, each with its own home."""

import contextlib
import re
import shlex
import shutil
import subprocess

from harness import COVEY, ROOT, Home
from network import namespace, privilege


class Machine:
    def __init__(self, lan, number, name, scratch):
        self.lan = lan
        self.port = f"port{number}"
        self.address = f"192.0.2.{number}"
        self.pid = lan.stack.enter_context(namespace([*lan.inside(lan.switch), "unshare", "--net"]))
        lan.ip(lan.switch, f"link add {self.port} type veth peer name cable netns {self.pid}")
        lan.ip(self.pid, f"address add {self.address}/24 dev cable", "link set cable up")
        self.plug_in()

        scratch.mkdir()
        self.home = Home(scratch)
        lan.stack.callback(self.home.close)
        program = scratch / "covey"
        words = shlex.join([*lan.inside(self.pid), *lan.privilege.drop, COVEY])
        program.write_text(f'#!/bin/sh\nexec {words} "$@"\n')
        program.chmod(0o700)
        self.qm = self.home.create(name).start(program=program)

    def plug_in(self):
        self.lan.ip(self.lan.switch, f"link set {self.port} master switch up")

    def cut_off(self):
        """Its packets vanish in the switch. Its own link stays up, so nothing tells it."""
        self.lan.ip(self.lan.switch, f"link set {self.port} nomaster")

    def take_key_of(self, other):
        shutil.copy(other.home.path / "peer.key", self.home.path)


class Lan:
    def __init__(self, stack, scratch):
        self.stack = stack
        self.scratch = scratch
        self.privilege = privilege()
        self.switch = stack.enter_context(namespace(self.privilege.make))
        self.ip(self.switch, "link add switch up type bridge")
        self.machines = []

    def inside(self, pid):
        return [*self.privilege.enter, f"--target={pid}"]

    def ip(self, pid, *commands):
        script = "\n".join(commands)
        subprocess.run(
            [*self.inside(pid), "ip", "-batch", "-"], input=script, text=True, check=True
        )

    def add(self, name):
        self.machines.append(Machine(self, len(self.machines) + 1, name, self.scratch / name))
        return self.machines[-1]


def scripts_in_the_manual():
    manual = (ROOT / "docs/clusters.md").read_text()
    return dict(re.findall(r"```mqsc\n\* (\w+)\n(.*?)```", manual, re.DOTALL))


@contextlib.contextmanager
def the_manuals_cluster(scratch):
    with contextlib.ExitStack() as stack:
        lan = Lan(stack, scratch)
        scripts = scripts_in_the_manual()
        first, *others = [lan.add(name) for name in scripts]
        for machine in others:
            machine.take_key_of(first)
        for machine in lan.machines:
            machine.qm.mqsc(scripts[machine.qm.name])
        yield lan
