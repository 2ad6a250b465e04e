import pytest

pytest.register_assert_rewrite("harness")

from harness import Home  # noqa: E402


@pytest.fixture
def home(tmp_path):
    """An empty COVEY_HOME. The test fails if a process in it crashes or upsets a sanitizer."""
    home = Home(tmp_path)
    yield home
    home.close()


@pytest.fixture
def qm(home):
    """QM1, new and running, with no listener."""
    return home.create("QM1").start()
