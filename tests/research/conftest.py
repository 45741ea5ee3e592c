import pytest

pytest.register_assert_rewrite("research.callers")

from harness import binary  # noqa: E402
from research.callers import ALICE, BOB, KEYS, Http, Local  # noqa: E402


@pytest.fixture(scope="session")
def keyed(shared_lab):
    """A cluster that knows two owners. Shared, so tests must not stop it."""
    return shared_lab.cluster(env=KEYS)


def finishing(caller):
    yield caller
    caller.finish()


@pytest.fixture
def alice(keyed):
    yield from finishing(Http(keyed.api, ALICE))


@pytest.fixture
def bob(keyed):
    yield from finishing(Http(keyed.api, BOB))


@pytest.fixture
def local():
    yield from finishing(Local())


@pytest.fixture(params=["local", "alice"], ids=["local", "http"])
def call(request):
    """Runs a test in local mode, and again over HTTP."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["local", "http"])
def server(request, monkeypatch):
    """The Python package's name for each transport, with the settings that it needs."""
    monkeypatch.setenv("SIMULATE_BIN", str(binary()))
    monkeypatch.setenv("SIMULATE_API_KEY", ALICE)
    monkeypatch.setenv("NO_PROXY", "*")
    return "local" if request.param == "local" else request.getfixturevalue("keyed").url
