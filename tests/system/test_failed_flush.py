"""A flush that fails is never acknowledged, whichever thread makes it."""

import subprocess

import pytest

SHIM = """
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

int fdatasync(int file)
{
    usleep(atoi(getenv("FLUSH_US")));
    int broken = access(getenv("BROKEN_IF"), F_OK) == 0;
    errno = EIO;
    return broken ? -1 : 0;
}
"""


# A quick flush is made on the event loop, and a slow one on a thread.
@pytest.mark.parametrize("flush_us", [0, 3000])
def test_the_queue_manager_ends_and_keeps_what_it_acknowledged(home, tmp_path, flush_us):
    shim, broken = tmp_path / "shim.so", tmp_path / "broken"
    compiler = ["cc", "-shared", "-fPIC", "-xc", "-o", shim, "-"]
    subprocess.run(compiler, input=SHIM, text=True, check=True)
    disk = {"LD_PRELOAD": str(shim), "BROKEN_IF": str(broken), "FLUSH_US": str(flush_us)}
    qm = home.create("QM1").start(env=home.environment | disk)
    qm.mqsc("DEFINE QLOCAL(Q) DEFPSIST(YES)\n")
    qm.put("Q", ["kept"])
    home.run("bench", "QM1", "Q", "--persistent", "--seconds", "0.3", "--no-floors")

    broken.touch()
    assert home.run("put", "QM1", "Q", input="in doubt\n", check=False).returncode != 0
    assert home.reap(qm.pid) == 1
    assert "CVY7004E" in qm.log()
    assert qm.start().get("Q") in (["kept"], ["kept", "in doubt"])
