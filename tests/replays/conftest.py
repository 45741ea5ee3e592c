import pytest


@pytest.fixture
def session_of():
    """Creates a session and starts its matches, or `start` of them. Gives its id and their states."""

    def session_of(api, game, agents, matches, start=None, **fields):
        body = {"game": game, "agents": agents, "matches": matches, "seed": 1, **fields}
        session = api.call("POST", "/v1/sessions", body, status=201)["id"]
        count = matches if start is None else start
        return session, api.call("POST", f"/v1/sessions/{session}/next", {"count": count})["matches"] if count else []

    return session_of
