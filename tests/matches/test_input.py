"""Input as people type it works. Bad input is refused by name."""

import codecs

import pytest

from harness import error_of


def message_of(response, expected):
    assert error_of(response) == expected
    return response.json()["error"]["message"]


@pytest.mark.parametrize("content_type", [None, "text/plain", "application/x-www-form-urlencoded"])
def test_any_content_type_is_read_as_json(api, content_type):
    response = api.post("/v1/matches", data='{"game": "go"}', headers={"content-type": content_type})
    assert (response.status_code, response.headers["content-type"]) == (201, "application/json")


@pytest.mark.parametrize(
    "body",
    [
        b'\r\n{\r\n\t"game": "go"\r\n}\r\n',
        codecs.BOM_UTF8 + b'{"game": "go"}',
        rb'{"g\u0061me": "\u0067o"}',
        b'{"game": " GO "}',
        b'{"game": "go", "config": null, "seed": null, "agents": null, "view": null, "label": null}',
        b'{"game": "go", "config": {"size": null}}',
        b'{"game": "go", "config": {"size": 9.0}, "seed": 1.0}',
    ],
)
def test_a_body_as_people_write_it_makes_the_same_match(api, body):
    state = api.call("POST", "/v1/matches", status=201, data=body)
    assert (state["game"], state["observation"]) == ("go", api.create("go")["observation"])


def test_an_empty_body_is_an_empty_object(api):
    path = f"/v1/matches/{api.create('connect4')['id']}"
    assert api.post(f"{path}/fork").status_code == 201
    assert api.post(f"{path}/rollout").json()["state"]["status"] == "finished"
    assert "game" in message_of(api.post("/v1/matches"), (400, "invalid_request"))
    assert "operations" in message_of(api.post("/v1/batch"), (400, "invalid_request"))


def test_null_fields_are_absent_and_whole_floats_are_integers(api):
    unset = dict.fromkeys(["actions", "agent", "view"])
    results = api.run(
        [
            {"op": "create", "game": "connect4", "label": "a"},
            {"id": "@a", "action": 3.0, "expect_ply": 0.0, "player": 0.0, **unset, "op": "act"},
            {"op": "rollout", "id": "@a", "steps": 2.0, "seed": None},
        ],
        atomic=None,
        observation=None,
        legal_actions=None,
    )
    assert (results[1]["state"]["observation"]["last_move"], results[2]["state"]["ply"]) == (3, 3)


@pytest.mark.parametrize(
    ("game", "config", "typed", "canonical"),
    [
        ("chess", {}, " E2E4 ", "e2e4"),
        ("chess", {}, "Nf3+!?", "g1f3"),
        ("chess", {"fen": "4k3/8/8/8/8/8/8/4K2R w K -"}, "0-0", "e1g1"),
        ("chess", {"fen": "k7/4P3/8/8/8/8/8/4K3 w - - 0 1"}, "e8Q", "e7e8q"),
        ("go", {}, " d4\n", "D4"),
        ("poker", {}, "CALL", "call"),
        ("poker", {}, "raise 40", "raise:40"),
        ("poker", {}, "all-in", "raise:200"),
        ("connect4", {}, " 3 ", "3"),
    ],
)
def test_an_action_as_people_type_it_is_the_canonical_action(api, game, config, typed, canonical):
    first, second = (
        api.act(api.create(game, config=config, seed=1)["id"], action)["state"] for action in (typed, canonical)
    )
    assert first["observation"] == second["observation"]


@pytest.mark.parametrize("path", ["/v1/batch", "/v1/matches"])
@pytest.mark.parametrize(
    "body",
    [b"{", b"[]", b'["chess"]', b"7", b"game=chess", b"{'game': 'go'}", b'{"game": "go"} x', b"\xff\xfe", b"[" * 99999],
    ids=lambda body: repr(body[:20]),
)
def test_a_body_that_is_no_json_object_is_refused(api, path, body):
    assert error_of(api.post(path, data=body)) == (400, "invalid_request")


def test_deep_nesting_inside_a_field_is_refused(api):
    body = '{"game": "go", "config": {"size": ' + "[" * 100_000 + "]" * 100_000 + "}}"
    assert error_of(api.post("/v1/matches", data=body))[0] == 400


@pytest.mark.parametrize(
    ("field", "value"),
    [("operations", {}), ("operations", None), ("atomic", "yes"), ("observation", 0), ("atomically", True)],
)
def test_a_bad_top_level_field_fails_the_whole_batch(api, field, value):
    match_id = api.create("connect4")["id"]
    body = {"operations": [{"op": "act", "id": match_id, "action": 0}], field: value}
    assert field in message_of(api.post("/v1/batch", body), (400, "invalid_request"))
    assert api.state(match_id)["ply"] == 0


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("game", 3),
        ("colour", "white"),
        ("seed", -1),
        ("seed", 2**64),
        ("seed", 1.5),
        ("seed", "lucky"),
        ("agents", "me"),
        ("agents", ["one"]),
        ("agents", ["a", "b", "c"]),
        ("agents", ["a", ""]),
        ("agents", ["a", "b" * 65]),
        ("agents", ["a", 2]),
    ],
    ids=repr,
)
def test_a_bad_field_of_create_is_named(api, field, value):
    response = api.post("/v1/matches", {"game": "chess", field: value})
    assert field.removesuffix("s") in message_of(response, (400, "invalid_request"))


@pytest.mark.parametrize(
    ("route", "body", "field"),
    [
        ("actions", {}, "action"),
        ("actions", {"action": 0, "actions": [0]}, "action"),
        ("actions", {"actions": []}, "actions"),
        ("actions", {"actions": "0"}, "actions"),
        ("actions", {"actions": [0, None]}, "actions"),
        ("actions", {"action": True}, "action"),
        ("actions", {"action": [0]}, "action"),
        ("actions", {"action": 0, "expect_ply": -1}, "expect_ply"),
        ("actions", {"action": 0, "player": "white"}, "player"),
        ("actions", {"action": 0, "agent": 0}, "agent"),
        ("actions", {"action": 0, "expectPly": 0}, "expectPly"),
        ("rollout", {"steps": -1}, "steps"),
        ("rollout", {"steps": "all"}, "steps"),
        ("rollout", {"moves": 1}, "moves"),
        ("fork", {"reshuffle_seed": -1}, "reshuffle_seed"),
        ("fork", {"seed": 1}, "seed"),
    ],
    ids=str,
)
def test_a_bad_field_of_a_match_route_is_named_and_changes_nothing(api, route, body, field):
    match_id = api.create("connect4")["id"]
    assert field in message_of(api.post(f"/v1/matches/{match_id}/{route}", body), (400, "invalid_request"))
    assert api.state(match_id)["ply"] == 0


@pytest.mark.parametrize(("field", "value"), [("history", "perhaps"), ("histroy", "true")])
def test_a_bad_query_parameter_is_named(api, field, value):
    response = api.get(f"/v1/matches/{api.create('go')['id']}", params={field: value})
    assert field in message_of(response, (400, "invalid_request"))


@pytest.mark.parametrize(
    ("game", "option", "value"),
    [
        ("chess", "fen", "8/8/8/8/8/8/8/8 w - - 0 1"),
        ("chess", "max_plies", 2001),
        ("go", "size", 4),
        ("go", "size", "big"),
        ("go", "komi", 6.3),
        ("go", "handicap", 2),
        ("poker", "players", 10),
        ("poker", "hands", 0),
        ("connect4", "rows", 6),
    ],
)
def test_a_bad_option_is_named(api, game, option, value):
    response = api.post("/v1/matches", {"game": game, "config": {option: value}})
    assert option in message_of(response, (400, "invalid_config")).lower()


def test_an_unknown_game_is_answered_with_the_known_ones(api):
    message = message_of(api.post("/v1/matches", {"game": "bridge"}), (400, "unknown_game"))
    assert [name for name in ("bridge", "chess", "go", "poker", "connect4") if name not in message] == []
