"""Random playouts through `peek`, from the start of each game."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial

from harness import Api, Cluster, Json
from meter import Figures, Peer, throughput

# By the peer's name for the game: how to create it, playouts a request (about 200,000 moves), and the target.
CASES: dict[str, tuple[Json, int, float]] = {
    "connect4": ({"game": "connect4"}, 10_000, 10),
    "chess": ({"game": "chess"}, 1_000, 10),
    "go9": ({"game": "go", "config": {"size": 9}}, 2_000, 3),
    "go19": ({"game": "go", "config": {"size": 19}}, 500, 3),
    "poker": ({"game": "poker"}, 50_000, 3),
}


def peeks(api: Api, match: Json, playouts: int) -> Iterator[int]:
    match_id = api.create(**match)["id"]
    for seed in itertools.count():
        reply = api.call("POST", f"/v1/matches/{match_id}/peek", {"playouts": playouts, "seed": seed})
        yield reply["lines"][0]["moves"]


def peek_playouts(game: str, cluster: Cluster, seconds: float) -> Figures:
    """The CPU time is that of gateway, shard and Redis."""
    match, playouts, target = CASES[game]
    peer = Peer(game, "playout", "rollout-evaluator-estimated", target)
    return throughput(cluster, peeks(cluster.api, match, playouts), seconds, peer)


ROWS: dict[str, Callable[[Cluster, float], Figures]] = {f"peek-{game}": partial(peek_playouts, game) for game in CASES}
