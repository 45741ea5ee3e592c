"""`resample` redraws what a seat has not seen, and nothing else."""

import tomllib
from collections import Counter

import pytest
from scipy.stats import chisquare

from harness import error_of

SEAT_0 = {"seat": 0, "seed": 9}


def readable(api, match_id):
    """All that a client can learn of a match, apart from its name and age."""
    state = api.state(match_id, view="all", history=True)
    return {name: value for name, value in state.items() if name not in ("id", "parent", "created_at", "updated_at")}


def cards(state):
    return [player["cards"] for player in state["observation"]["players"]]


def look_alike_worlds(api, **fields):
    """Two matches in their second hand. Their seeds, and all cards that seat 0 has not seen, differ."""
    config = {"players": 3, "hands": 6, "reset_stacks": True}
    worlds = []
    for seed, folded in [(1, ["2c", "2d"]), (2, ["7h", "8h"])]:
        deal = {"hole": [["As", "Kd"], folded, ["Qs", "Qh"]], "board": ["3c", "4d", "9s", "Th", "Jd"]}
        match_id = api.create("poker", config={**config, "deal": deal}, seed=seed, **fields)["id"]
        api.act(match_id, "call", "fold", *["check"] * 6)
        # A shared deck for the second hand, which is then changed behind seat 0's back.
        match_id = api.fork(match_id, reshuffle_seed=5)["id"]
        api.act(match_id, "check")
        worlds.append(api.fork(match_id, resample={"seat": 0, "seed": seed})["id"] if seed == 2 else match_id)
    first, second = (api.state(world, view=0, history=True) for world in worlds)
    assert (first["observation"], first["history"]) == (second["observation"], second["history"])
    first, second = (readable(api, world) for world in worlds)
    assert cards(first) != cards(second) and first["history"] != second["history"] and first["seed"] != second["seed"]
    return worlds


def test_worlds_that_look_alike_give_identical_forks_to_the_end_of_the_match(api):
    first, second = (api.fork(world, resample=SEAT_0)["id"] for world in look_alike_worlds(api))
    assert readable(api, first) == readable(api, second)
    for copy in (first, second):
        api.rollout(copy, seed=1)
    assert readable(api, first) == readable(api, second)
    assert readable(api, first)["result"]["hands_played"] == 6


def test_replaying_a_copy_from_its_start_shows_nothing_of_the_world_it_came_from(api):
    copies = [api.fork(world, resample=SEAT_0)["id"] for world in look_alike_worlds(api)]
    for copy in copies:
        api.rollout(copy, seed=1)
    for view in ("all", "current", 0, 1, 2):
        first, second = (api.call("GET", f"/v1/matches/{copy}/positions?view={view}")["positions"] for copy in copies)
        assert first == second
    first, second = (tomllib.loads(api.get(f"/v1/matches/{copy}/export?format=phhs").text) for copy in copies)
    assert [hand["actions"] for hand in first.values()] == [hand["actions"] for hand in second.values()]
    folded = readable(api, copies[0])["history"][0]["hole_cards"][1]
    assert f"d dh p1 {''.join(folded)}" in first["1"]["actions"]


def test_worlds_that_look_alike_give_identical_peeks_which_are_those_of_the_fork(api):
    worlds = look_alike_worlds(api)
    request = {"op": "peek", "lines": [["call"], ["fold", "fold"]], "playouts": 200, "seed": 1, "view": "all"}
    operations = [{**request, "id": world, "resample": SEAT_0} for world in worlds]
    operations += [{**request, "id": api.fork(worlds[0], resample=SEAT_0)["id"]}, {**request, "id": worlds[0]}]
    first, second, forked, true = (
        [(line["state"]["observation"], line["state"]["seed"], line["mean_returns"]) for line in result["lines"]]
        for result in api.run(operations)
    )
    assert first == second == forked != true


@pytest.mark.parametrize("finished", [False, True])
@pytest.mark.parametrize("seat", range(4))
def test_the_seat_sees_no_difference(api, seat, finished):
    match_id = api.create("poker", config={"players": 4, "hands": 30, "reset_stacks": True}, seed=4)["id"]
    api.rollout(match_id, steps=None if finished else 40, seed=2)
    copy = api.fork(match_id, resample={"seat": seat})["id"]
    before, after = (api.state(world, view=seat, history=True) for world in (match_id, copy))
    for field in ("observation", "history", "returns", "ply", "result", "legal_actions"):
        assert after[field] == before[field]
    before, after = (readable(api, world)["history"] for world in (match_id, copy))
    assert before != after
    assert [hand["hole_cards"][seat] for hand in before] == [hand["hole_cards"][seat] for hand in after]
    for hand in after:
        dealt = [*hand["board"], *(card for hole in hand["hole_cards"] for card in hole)]
        assert len(set(dealt)) == len(dealt)


def test_unseen_cards_are_drawn_evenly(serve):
    api = serve.api
    match_id = api.create("poker", seed=1)["id"]
    seen = api.act(match_id, "call", "check", view=0)["state"]["observation"]
    peeks = [{"op": "peek", "id": match_id, "resample": {"seat": 0, "seed": seed}, "view": 1} for seed in range(1000)]
    drawn = Counter(card for result in api.run(peeks) for card in cards(result["lines"][0]["state"])[1])
    assert len(drawn) == 47
    assert not drawn.keys() & {*seen["board"], *seen["players"][0]["cards"]}
    assert chisquare(list(drawn.values())).pvalue > 0.001


def test_a_resampled_fork_is_restored_from_storage(lab, kind):
    deployment = lab.deploy(kind)
    api = deployment.api
    world = look_alike_worlds(api)[0]
    kept, played = (api.fork(world, resample=SEAT_0)["id"] for _ in range(2))
    before = readable(api, kept)
    api.rollout(played, seed=1)
    expected = readable(api, played)
    deployment.restart()
    assert readable(api, kept) == before
    api.rollout(kept, seed=1)
    assert readable(api, kept) == expected


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"resample": {"seat": 2}}, "no seat 2"),
        ({"resample": {"seed": 1}}, "seat"),
        ({"resample": {"seat": 0, "sead": 1}}, "sead"),
        ({"resample": True}, '{"seat": 0, "seed": 1}'),
        ({"resample": SEAT_0, "reshuffle_seed": 1}, "not both"),
    ],
)
def test_a_bad_resample_is_explained(api, fields, words):
    response = api.post(f"/v1/matches/{api.create('poker')['id']}/fork", fields)
    assert error_of(response) == (400, "invalid_request")
    assert words in response.json()["error"]["message"]
