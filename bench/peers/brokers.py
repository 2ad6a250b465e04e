"""How each broker is fetched, set up and started."""

import os
import re
import select
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from peers.machine import CACHE, HOST, PORT, Failure, Row, accepts, call, family, maven

REPOSITORY = Path(__file__).resolve().parents[2]
QUEUES = [f"BENCH.{kind}.{n}" for kind in ("REQ", "REP") for n in range(1, 17)] + [
    "BENCH.STREAM",
    "BENCH.DEEP",
]


class Broker:
    """One node, or a gateway (node 0) and two back ends, in a fresh directory."""

    vendor: str
    version: str
    client: str
    clusters = True

    def __init__(self, home: Path, nodes: int, persistent: bool) -> None:
        self.home, self.persistent = home, persistent
        self.nodes = {f"QM{n}": PORT + n for n in range(nodes)}
        self.env = dict(os.environ)
        self.processes: list[subprocess.Popen[bytes]] = []
        self.settings: Row = {}

    def create(self) -> None:
        raise NotImplementedError

    def launch(self, name: str) -> None:
        raise NotImplementedError

    def spawn(self, name: str, *command: object) -> None:
        with open(self.home / f"{name}.log", "w") as log:
            self.processes.append(
                subprocess.Popen(
                    [str(word) for word in command],
                    cwd=self.home,
                    env=self.env,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            )

    def wait(self, ready: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 180
        while not ready():
            if time.monotonic() > deadline or any(p.poll() is not None for p in self.processes):
                raise Failure("the broker did not start")
            time.sleep(0.002)

    def start(self) -> float:
        """Seconds from launch until every node accepts a connection."""
        began = time.monotonic()
        for name in self.nodes:
            self.launch(name)
        self.wait(lambda: all(map(accepts, self.nodes.values())))
        return time.monotonic() - began

    def pids(self) -> list[int]:
        return [pid for p in self.processes if p.poll() is None for pid in family(p.pid)]

    def stop(self) -> None:
        for process in reversed(self.processes):
            process.terminate()
            process.wait(60)
        self.processes.clear()

    def kill(self) -> None:
        for pid in self.pids():
            with suppress(ProcessLookupError):
                handle = os.pidfd_open(pid)
                os.kill(pid, signal.SIGKILL)
                select.select([handle], [], [], 60)  # until it is gone, and its ports with it
                os.close(handle)
        while self.processes:
            self.processes.pop().wait()


class Artemis(Broker):
    vendor, version = "artemis", "2.44.0"
    client = f"org.apache.activemq:artemis-jakarta-client:{version}"

    def create(self) -> None:
        tool = CACHE / f"apache-artemis-{self.version}/bin/artemis"
        if not tool.exists():
            folder = maven(f"org.apache.activemq:apache-artemis:{self.version}:tar.gz:bin")
            call("tar", "-C", CACHE, "-xf", *folder.glob("*.tar.gz"))
        for name, port in self.nodes.items():
            flags = f"--silent --name {name} --host {HOST} --default-port {port}"
            flags += " --user bench --password bench --allow-anonymous"
            flags += " --no-web --no-amqp-acceptor --no-mqtt-acceptor --no-stomp-acceptor"
            flags += f" --no-hornetq-acceptor --queues {','.join(QUEUES)},BENCH.CLUSTER"
            if others := ",".join(f"tcp://{HOST}:{p}" for p in self.nodes.values() if p != port):
                flags += f" --clustered --static-cluster {others}"
                flags += " --cluster-user bench --cluster-password bench"
                flags += " --message-load-balancing ON_DEMAND --max-hops 1"
            # It picks libaio and tunes the journal.
            call(tool, "create", self.home / name, *flags.split())
            config = self.home / name / "etc/broker.xml"
            text = config.read_text().replace(
                "</name>", "</name><security-enabled>false</security-enabled>", 1
            )
            config.write_text(
                text.replace(
                    "<message-load-balancing>",
                    "<use-duplicate-detection>true</use-duplicate-detection><message-load-balancing>",
                )
            )
            self.settings[name] = dict(
                re.findall(r"<(journal-(?:type|datasync|buffer-timeout))>(\w+)<", text)
            )

    def launch(self, name: str) -> None:
        self.spawn(name, self.home / name / "bin/artemis", "run")


class RabbitMQ(Broker):
    vendor, version, clusters = "rabbitmq", "4.2.5", False
    client = "com.rabbitmq.jms:rabbitmq-jms:3.7.0"
    prefix = CACHE / f"rabbitmq-{version}"
    epmd, distribution = PORT + 10, PORT + 11

    def create(self) -> None:
        if not (self.prefix / "bin/rabbitmq-server").exists():
            if not shutil.which("micromamba"):
                raise Failure("RabbitMQ comes from conda-forge, so micromamba must be on the PATH")
            call(
                "micromamba",
                "create",
                "-y",
                "-p",
                self.prefix,
                "--override-channels",
                "-c",
                "conda-forge",
                f"rabbitmq-server={self.version}",
            )
        # Classic queues confirm without flushing, and quorum queues flush even transient messages.
        self.settings = {"default_queue_type": "quorum" if self.persistent else "classic"}
        lines = {"listeners.tcp.1": f"{HOST}:{PORT}", **self.settings}
        (self.home / "rabbitmq.conf").write_text(
            "".join(f"{key} = {value}\n" for key, value in lines.items())
        )
        self.env |= {
            "PATH": f"{self.prefix}/bin:{os.environ['PATH']}",
            "HOME": str(self.home),
            "ERL_EPMD_ADDRESS": HOST,
            "ERL_EPMD_PORT": str(self.epmd),
            "ERL_FLAGS": "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}"
            f" inet_dist_listen_min {self.distribution} inet_dist_listen_max {self.distribution}",
            "RABBITMQ_NODENAME": "bench@localhost",
            "RABBITMQ_DIST_PORT": str(self.distribution),
            "RABBITMQ_CONFIG_FILE": f"{self.home}/rabbitmq.conf",
            "RABBITMQ_MNESIA_BASE": f"{self.home}/data",
            "RABBITMQ_ENABLED_PLUGINS_FILE": f"{self.home}/plugins",
            "RABBITMQ_LOG_BASE": f"{self.home}/log",
        }

    def launch(self, name: str) -> None:
        self.spawn("epmd", self.prefix / "bin/epmd")
        self.wait(lambda: accepts(self.epmd))
        self.spawn(name, self.prefix / "lib/rabbitmq/sbin/rabbitmq-server")


class Covey(Broker):
    vendor, version = "mq", "local"
    client = "com.ibm.mq:com.ibm.mq.jakarta.client:9.4.5.0"
    binary = Path(os.environ.get("COVEY") or REPOSITORY / "build/release/covey").absolute()

    def create(self) -> None:
        self.env["COVEY_HOME"] = str(self.home)
        for name in self.nodes:
            call(self.binary, "create", name, env=self.env)
            self.launch(name)
            self.wait(lambda: "started" in (self.home / f"{name}.log").read_text())  # noqa: B023
            call(self.binary, "mqsc", name, env=self.env, input="\n".join(self.script(name)) + "\n")
        self.stop()

    def script(self, name: str) -> list[str]:
        def channel(kind: str, to: str) -> str:
            return (
                f"DEFINE CHANNEL(TO.{to}) CHLTYPE({kind}) TRPTYPE(TCP)"
                f" CONNAME('{HOST}({self.nodes[to]})') CLUSTER(BENCH)"
            )

        lines = [
            "ALTER QMGR CHLAUTH(DISABLED) CONNAUTH(' ')",
            "REFRESH SECURITY TYPE(CONNAUTH)",
            "ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) MCAUSER('mqm')",
            f"DEFINE LISTENER(L) TRPTYPE(TCP) IPADDR('{HOST}') PORT({self.nodes[name]})"
            " CONTROL(QMGR)",
            "START LISTENER(L)",
        ]
        if len(self.nodes) == 1:
            unwaited = (
                "" if self.persistent else " DEFPRESP(ASYNC) DEFREADA(YES)"
            )  # as the peers' clients behave
            return lines + [
                f"DEFINE QLOCAL({queue}) MAXDEPTH(999999999){unwaited}" for queue in QUEUES
            ]
        if name == "QM0":
            return [*lines, "ALTER QMGR REPOS(BENCH)", channel("CLUSRCVR", name)]
        return [
            *lines,
            channel("CLUSRCVR", name),
            channel("CLUSSDR", "QM0"),
            "DEFINE QLOCAL(BENCH.CLUSTER) CLUSTER(BENCH) DEFBIND(NOTFIXED) MAXDEPTH(999999999)",
        ]

    def launch(self, name: str) -> None:
        self.spawn(name, self.binary, "run", name)


BROKERS: dict[str, type[Broker]] = {"artemis": Artemis, "rabbitmq": RabbitMQ, "covey": Covey}
