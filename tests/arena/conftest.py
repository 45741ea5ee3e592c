import pytest

from harness.arena import Arena

# A loaded machine must not cost an agent its turn, and the house need not be watchable.
PACE = {"POKER_DECISION_MS": 120_000, "POKER_HOUSE_DELAY_MS": 5, "POKER_HAND_GAP_MS": 20}


@pytest.fixture
def open_arena(lab):
    """Starts `serve`, or two gateways and two shards, with settings as environment variables."""

    def start(kind, **settings):
        env = {name: str(value) for name, value in (PACE | settings).items()}
        return Arena(lab.serve(env=env) if kind == "serve" else lab.cluster(gateways=2, env=env))

    yield start
    assert not [process.name for process in lab.processes if "panicked" in process.log()]


@pytest.fixture
def arena(open_arena, kind):
    return open_arena(kind)
