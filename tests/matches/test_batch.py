"""A batch's results, labels, switches and `atomic`."""

import pytest

from harness import error_codes, error_of


def create(label=None, game="connect4"):
    return {"op": "create", "game": game, "label": label}


def act(match_id, *actions):
    return {"op": "act", "id": match_id, "actions": actions}


def counts(reply):
    return {field: value for field, value in reply["summary"].items() if field != "elapsed_ms"}


def test_each_operation_has_its_documented_result(api):
    reply = api.batch(
        [
            create("a"),
            act("@a", 0, 1),
            {"op": "fork", "id": "@a", "label": "b"},
            {"op": "rollout", "id": "@b", "steps": 3},
            {"op": "get", "id": "@a", "history": True},
            {"op": "delete", "id": "@a"},
            act("@b", 9),
        ]
    )
    assert set(reply) == {"results", "summary"}
    results = reply["results"]
    assert [set(result) - {"index", "op", "ok", "id"} for result in results] == [
        {"label", "state", "bot_actions"},
        {"state", "rewards", "applied", "bot_actions"},
        {"label", "state"},
        {"state", "rewards", "actions", "truncated"} | ({"bot_actions"} & set(results[3])),
        {"state"},
        {"deleted"},
        {"error"},
    ]
    first, second = results[0]["state"]["id"], results[2]["state"]["id"]
    assert [(result["index"], result["op"], result["ok"], result["id"]) for result in results] == [
        (0, "create", True, first),
        (1, "act", True, first),
        (2, "fork", True, second),
        (3, "rollout", True, second),
        (4, "get", True, first),
        (5, "delete", True, first),
        (6, "act", False, second),
    ]
    assert [result["state"]["ply"] for result in results[:5]] == [0, 2, 2, 5, 2]
    assert (results[0]["label"], results[2]["label"], results[5]["deleted"]) == ("a", "b", True)
    assert len(results[4]["state"]["history"]) == 2
    assert counts(reply) == {"operations": 7, "succeeded": 6, "failed": 1, "committed": True, "steps": 6}
    assert reply["summary"]["elapsed_ms"] >= 0
    assert api.state(second) == results[3]["state"]
    assert error_of(api.get(f"/v1/matches/{first}")) == (404, "not_found")


def test_an_empty_batch_succeeds(api):
    reply = api.batch([])
    assert reply["results"] == []
    assert counts(reply) == {"operations": 0, "succeeded": 0, "failed": 0, "committed": True, "steps": 0}


def test_steps_count_the_actions_that_were_tried(api):
    reply = api.batch([create("a"), act("@a", 0, 9, 0, 0), act("@missing", 0), act("@a", 0)])
    assert error_codes(reply) == [None, "illegal_action", "unknown_label", None]
    assert reply["summary"]["steps"] == 3


@pytest.mark.parametrize("off", [["observation"], ["legal_actions"], ["observation", "legal_actions"]])
def test_switched_off_fields_are_left_out_of_every_state(api, off):
    operations = [create("a"), act("@a", 0), *({"op": op, "id": "@a"} for op in ("get", "fork", "rollout"))]
    for result in api.run(operations, **dict.fromkeys(off, False)):
        assert {"observation", "legal_actions"} - set(result["state"]) == set(off)


@pytest.mark.parametrize(
    "malformed",
    [
        7,
        None,
        "create",
        [],
        ["create", "chess"],
        {},
        {"op": "dance"},
        {"op": 1},
        {"op": "create"},
        {"op": "get"},
        {"op": "get", "id": 1},
        {"op": "get", "id": "@a", "history": "perhaps"},
        {"op": "get", "id": "@a", "action": 1},
        {"op": "delete", "id": "@a", "view": "all"},
        {"op": "create", "game": "go", "label": ["a"]},
    ],
    ids=repr,
)
def test_a_malformed_operation_fails_alone(api, malformed):
    reply = api.batch([create("a"), malformed, act("@a", 0)])
    assert error_codes(reply) == [None, "invalid_request", None]
    assert reply["results"][1]["index"] == 1


def test_a_label_lasts_from_its_operation_to_the_end_of_its_batch(api):
    assert error_codes(api.batch([act("@a", 0), create("a"), act("@a", 0)])) == ["unknown_label", None, None]
    assert error_codes(api.batch([act("@a", 0)])) == ["unknown_label"]


def test_a_reused_label_names_the_newer_match(api):
    fork, get = {"op": "fork", "id": "@a", "label": "a"}, {"op": "get", "id": "@a"}
    ids = [result["id"] for result in api.run([create("a"), get, create("a"), get, fork, get])]
    assert ids[0::2] == ids[1::2]
    assert len(set(ids)) == 3
    assert api.state(ids[4])["parent"] == ids[2]


@pytest.mark.parametrize(
    ("failure", "code"),
    [
        (create("a", game="bridge"), "unknown_game"),
        ({**create("a", game="go"), "config": {"size": 99}}, "invalid_config"),
        ({**create("a"), "seed": "lucky"}, "invalid_request"),
        ({"op": "fork", "id": "m_0000000000000000", "label": "a"}, "not_found"),
        ({"op": "fork", "id": "@deleted", "label": "a"}, "not_found"),
        ({"op": "fork", "id": "@never", "label": "a"}, "unknown_label"),
    ],
)
def test_a_failed_create_or_fork_unbinds_its_label(api, failure, code):
    setup = [create("deleted"), {"op": "delete", "id": "@deleted"}, create("a")]
    reply = api.batch([*setup, failure, act("@a", 0), {"op": "fork", "id": "@a", "label": "b"}, act("@b", 0)])
    assert error_codes(reply)[3:] == [code, "unknown_label", "unknown_label", "unknown_label"]
    assert api.state(reply["results"][2]["id"])["ply"] == 0


def test_a_label_is_echoed_as_text(api):
    label = 'a "b" \\ é\n'
    assert api.run([create(label), act(f"@{label}", 0)])[0]["label"] == label


def test_a_failed_atomic_batch_saves_nothing(api):
    ids = [api.create("connect4")["id"] for _ in range(12)]
    before = [api.state(match_id, history=True) for match_id in ids]
    done = [
        *(act(match_id, 0) for match_id in ids),
        {"op": "rollout", "id": ids[0]},
        {"op": "delete", "id": ids[1]},
        {"op": "fork", "id": ids[2]},
        create(),
    ]
    skipped = [*(act(match_id, 9) for match_id in ids[3:]), {"op": "dance"}, create()]
    reply = api.batch([*done, act(ids[2], 9), *skipped], atomic=True)

    assert error_codes(reply) == [None] * 16 + ["illegal_action"] + ["skipped"] * 11
    assert [result.get("rolled_back", False) for result in reply["results"]] == [True] * 16 + [False] * 12
    steps = 13 + len(reply["results"][12]["actions"])
    assert counts(reply) == {"operations": 28, "succeeded": 16, "failed": 12, "committed": False, "steps": steps}
    assert [api.state(match_id, history=True) for match_id in ids] == before
    for made in reply["results"][14:16]:
        assert error_of(api.get(f"/v1/matches/{made['id']}")) == (404, "not_found")


def test_a_malformed_operation_undoes_an_atomic_batch(api):
    match_id = api.create("connect4")["id"]
    reply = api.batch([act(match_id, 0), {"op": "dance"}, act(match_id, 0)], atomic=True)
    assert error_codes(reply) == [None, "invalid_request", "skipped"]
    assert api.state(match_id)["ply"] == 0


def test_a_successful_atomic_batch_is_saved(api):
    reply = api.batch([create("a"), act("@a", 0)], atomic=True)
    assert reply["summary"]["committed"] is True
    assert not any("rolled_back" in result for result in reply["results"])
    assert api.state(reply["results"][0]["id"])["ply"] == 1


def test_a_reply_of_many_megabytes_arrives_whole(api):
    match_id = api.create("go", config={"size": 19})["id"]
    api.rollout(match_id, steps=250, seed=1)
    results = api.run([{"op": "get", "id": match_id, "history": True}] * 1000)
    assert [result["state"] for result in results] == [api.state(match_id, history=True)] * 1000
