"""The limits on a request and on the matches held, at their defaults and as settings."""

import json

import pytest

from harness import Lab, error_codes, error_of, wait_until

CREATE = {"op": "create", "game": "connect4"}
LONG_POKER = {"players": 9, "hands": 10_000, "reset_stacks": True}


@pytest.fixture(scope="module")
def small(kind):
    """Flags and variables each set some of the limits."""
    flags = ["--max-operations", "30", "--max-steps", "10"]
    with Lab() as lab:
        yield lab.deploy(kind, gateway_flags=flags, env={"SIMULATE_MAX_BODY_BYTES": "4096"}).api


def padded_batch(size):
    return json.dumps({"operations": []}).ljust(size).encode()


def go_matches(api, count):
    return [api.create("go")["id"] for _ in range(count)]


def plies(api, ids):
    return [api.state(match_id)["ply"] for match_id in ids]


def rollout(match_id, steps=None):
    return {"op": "rollout", "id": match_id, "steps": steps}


def test_a_batch_holds_a_thousand_operations(api):
    assert len({result["id"] for result in api.run([CREATE] * 1000)}) == 1000
    assert error_of(api.post("/v1/batch", {"operations": [CREATE] * 1001})) == (413, "batch_too_large")


def test_a_body_holds_eight_mebibytes(api):
    assert api.post("/v1/batch", data=padded_batch(8 * 2**20)).status_code == 200
    assert error_of(api.post("/v1/batch", data=padded_batch(8 * 2**20 + 1))) == (413, "batch_too_large")


def test_a_request_holds_twenty_thousand_steps(api):
    match_id = api.create("poker", config=LONG_POKER)["id"]
    assert error_of(api.post(f"/v1/matches/{match_id}/rollout", {"steps": 20_001})) == (413, "step_budget_exceeded")
    assert api.rollout(match_id, steps=20_000)["state"]["ply"] == 20_000


def test_the_operation_limit_is_a_setting(small):
    assert len(small.run([CREATE] * 30)) == 30
    response = small.post("/v1/batch", {"operations": [CREATE] * 31})
    assert error_of(response) == (413, "batch_too_large")
    assert "30" in response.json()["error"]["message"]


def test_the_body_limit_is_a_setting_and_covers_chunked_bodies(small):
    assert small.post("/v1/batch", data=padded_batch(4096)).status_code == 200
    for path in ("/v1/batch", "/v1/matches"):
        assert error_of(small.post(path, data=padded_batch(4097))) == (413, "batch_too_large")
        assert error_of(small.post(path, data=iter([padded_batch(4097)]))) == (413, "batch_too_large")


def test_the_step_budget_is_spent_in_order_across_matches(small):
    ids = go_matches(small, 12)
    reply = small.batch(rollout(match_id, 1) for match_id in ids)
    assert error_codes(reply) == [None] * 10 + ["step_budget_exceeded"] * 2
    assert (reply["summary"]["steps"], reply["summary"]["committed"]) == (10, True)
    assert plies(small, ids) == [1] * 10 + [0] * 2


def test_after_the_budget_is_crossed_only_moves_fail(small):
    ids = go_matches(small, 4)
    reply = small.batch(
        [
            rollout(ids[0], 6),
            rollout(ids[1]),
            {"op": "act", "id": ids[2], "action": "E5"},
            rollout(ids[0], 1),
            {"op": "fork", "id": ids[1]},
            {"op": "get", "id": ids[0]},
            {"op": "delete", "id": ids[3]},
            CREATE,
        ]
    )
    assert error_codes(reply) == [None, *["step_budget_exceeded"] * 3, None, None, None, None]
    assert [result["state"]["ply"] for result in reply["results"][4:6]] == [0, 6]
    assert reply["summary"]["steps"] == 6
    assert plies(small, ids[:3]) == [6, 0, 0]


def test_a_rollout_is_charged_the_moves_it_plays(small):
    match_id = small.create("chess", config={"max_plies": 10})["id"]
    assert small.rollout(match_id, steps=1000, seed=1)["state"]["status"] == "finished"


def test_too_many_actions_in_one_operation_change_nothing(small):
    [match_id] = go_matches(small, 1)
    actions = [f"{column}{row}" for column in "AE" for row in range(1, 7)]
    response = small.post(f"/v1/matches/{match_id}/actions", {"actions": actions[:11]})
    assert error_of(response) == (413, "step_budget_exceeded")
    assert small.act(match_id, *actions[:10], expect_ply=0)["applied"] == 10


def test_crossing_the_budget_undoes_an_atomic_batch(small):
    ids = go_matches(small, 3)
    reply = small.batch((rollout(match_id, 6) for match_id in ids), atomic=True)
    assert error_codes(reply) == [None, "step_budget_exceeded", "skipped"]
    assert plies(small, ids) == [0, 0, 0]


def test_the_time_limit_truncates_a_rollout_and_refuses_unstarted_work(lab, kind):
    deployment = lab.deploy(kind, gateway_flags=["--max-steps", "10000000"])
    api, front = deployment.api, deployment if kind == "serve" else deployment.gateways[0]
    match_id = api.create("poker", config=LONG_POKER)["id"]
    front.env["SIMULATE_TIME_LIMIT"] = "3ms"
    front.restart()

    def started_in_time():
        reply = api.batch([rollout(match_id), rollout(match_id, 1)])
        assert error_codes(reply) in ([None, "time_budget_exceeded"], ["time_budget_exceeded"] * 2)
        return reply["results"][0]["ok"] and reply["results"][0]

    result = wait_until(started_in_time, "a rollout to start within the limit")
    assert (result["truncated"], result["state"]["status"]) == (True, "active")

    del front.env["SIMULATE_TIME_LIMIT"]
    front.restart()
    assert api.state(match_id)["ply"] == len(result["actions"])
    assert api.rollout(match_id, steps=5)["truncated"] is False


def test_a_full_server_refuses_new_matches_until_one_is_deleted(lab, kind):
    flags = ["--max-matches", "3"]
    api = (lab.serve(*flags) if kind == "serve" else lab.cluster(shards=1, shard_flags=flags)).api
    ids = go_matches(api, 3)
    assert error_of(api.post("/v1/matches", {"game": "go"})) == (503, "capacity")
    assert error_of(api.post(f"/v1/matches/{ids[0]}/fork")) == (503, "capacity")
    reply = api.batch([{**CREATE, "label": "a"}, rollout("@a"), rollout(ids[0], 1)])
    assert error_codes(reply) == ["capacity", "unknown_label", None]
    api.call("DELETE", f"/v1/matches/{ids[0]}")
    wait_until(lambda: api.post("/v1/matches", {"game": "go"}).status_code == 201, "room for a match")


def test_results_past_their_limit_are_refused_and_change_nothing(kind):
    with Lab() as lab:
        api = lab.deploy(kind, gateway_flags=["--max-result-bytes", "10000"]).api
        ids = go_matches(api, 20)
        reply = api.batch({"op": "act", "id": match_id, "action": "E5"} for match_id in ids)
        fitted = reply["summary"]["succeeded"]
        assert 5 < fitted < 12
        assert error_codes(reply) == [None] * fitted + ["batch_too_large"] * (20 - fitted)
        assert plies(api, ids) == [1] * fitted + [0] * (20 - fitted)

        session = api.call("POST", "/v1/sessions", {"game": "go", "agents": ["a", "b"], "matches": 20}, status=201)
        assert error_of(api.post(f"/v1/sessions/{session['id']}/next", {"count": 20})) == (413, "batch_too_large")
        assert api.call("GET", f"/v1/sessions/{session['id']}")["started"] == 0
