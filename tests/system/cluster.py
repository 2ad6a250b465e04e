"""The cluster of docs/tutorial.md, on free ports."""

from harness import free_ports, wait_until

NAMES = ["FULL_QM1", "FULL_QM2", "PART_QM1", "PART_QM2"]
QUEUE = "TEST_QUEUE"
XMITQ = "SYSTEM.CLUSTER.TRANSMIT.QUEUE"


def channel(kind, qm, extra=""):
    return (
        f"DEFINE CHANNEL(TO.{qm.name}) CHLTYPE({kind}) CONNAME('127.0.0.1({qm.port})') "
        f"CLUSTER(DEMO) {extra}\n"
    )


def join(qm, repository, full=False):
    """Make a running queue manager, whose port has been chosen, a member."""
    qm.listen(qm.port)
    qm.mqsc(
        ("ALTER QMGR REPOS(DEMO)\n" if full else "")
        + channel("CLUSRCVR", qm)
        + channel("CLUSSDR", repository)
    )


def numbered(count):
    """Bodies that sort in the order that they were made."""
    return [f"{number:06}" for number in range(count)]


def senders(qm):
    """The state of each cluster-sender channel that is not inactive."""
    rows = qm.display("CHSTATUS(*)")
    return {row["CHANNEL"]: row["STATUS"] for row in rows if row["CHLTYPE"] == "CLUSSDR"}


class Cluster:
    def __init__(self, home):
        self.home = home
        self.members = [home.create(name) for name in NAMES]
        self.full1, self.full2, self.part1, self.part2 = self.members
        self.repositories = self.members[:2]
        self.hosts = self.members[2:]
        for qm, port in zip(self.members, free_ports(4), strict=True):
            qm.port = port

    def set_up(self, qm):
        qm.start()
        reports_to = self.full2 if qm in (self.full1, self.part2) else self.full1
        join(qm, reports_to, full=qm in self.repositories)
        if qm in self.hosts:
            qm.mqsc(f"DEFINE QLOCAL({QUEUE}) CLUSTER(DEMO) DEFBIND(NOTFIXED)\n")

    def form(self, order=range(4), admit=True):
        for index in order:
            self.set_up(self.members[index])
            if admit:
                self.members[index].admit("**")
        self.wait_for_instances("QUEUE", [QUEUE, QUEUE])
        return self

    def wait_for_instances(self, attribute, values):
        """Wait until both full repositories show these values for the hosts' instances."""
        wanted = {qm.name: str(value) for qm, value in zip(self.hosts, values, strict=True)}

        def shown(qm):
            rows = qm.display(f"QCLUSTER({QUEUE}) ALL")
            return {row["CLUSQMGR"]: row[attribute] for row in rows}

        for qm in self.repositories:
            wait_until(lambda qm=qm: shown(qm) == wanted, f"{qm.name} to show {wanted}")

    def alter_instances(self, attribute, values):
        for qm, value in zip(self.hosts, values, strict=True):
            qm.mqsc(f"ALTER QLOCAL({QUEUE}) {attribute}({value})\n")
        self.wait_for_instances(attribute, values)

    def split(self, driver, source=None, binding="default"):
        """Put five messages with IBM's client, and return how many each host got."""
        driver.ask("put", source or self.full1, QUEUE, binding)
        return [int(count) for count in driver.ask("collect", QUEUE, 5, *self.hosts)]
