from concurrent.futures import ThreadPoolExecutor

import pytest

pytest.register_assert_rewrite("faults.rig")

from faults.rig.ledger import Ledger  # noqa: E402


@pytest.fixture
def lab(lab):
    """No fault excuses a panic."""
    yield lab
    assert not [line for process in lab.processes for line in process.log().splitlines() if "panicked" in line]


@pytest.fixture
def ledger():
    return Ledger()


@pytest.fixture
def background():
    """Starts a call on another thread, and returns its future."""
    threads = ThreadPoolExecutor(64)
    yield threads.submit
    threads.shutdown(wait=False, cancel_futures=True)
