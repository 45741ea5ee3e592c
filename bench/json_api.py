"""Chess through the JSON API, with full states in every reply."""

import http.client
import json
import random
import statistics
import time
from collections.abc import Iterator

import msgspec

from harness import Api, Cluster, Json
from meter import Figures, Peer, throughput

BATCH_SIZE = 1000
SPARE_MATCHES = 128
MAX_PLIES = 500
ROLLOUTS_A_REQUEST = 20_000 // MAX_PLIES
LATENCY_TARGET_MS = 2.0
NEW_MATCH = {"op": "create", "game": "chess"}


class State(msgspec.Struct):
    """The fields that the client reads. Skipping the rest keeps the server busy, as several clients would."""

    id: str
    legal_actions: list[str]
    result: dict[str, Json] | None


class Result(msgspec.Struct):
    state: State


class Reply(msgspec.Struct):
    results: list[Result]


def matches_in_mid_game(api: Api, rng: random.Random) -> list[Json]:
    """Matches of the ages that an endless loop would hold, so that a short run is not all openings."""
    states: list[Json] = []
    while len(states) < BATCH_SIZE:
        ids = [result["id"] for result in api.run([NEW_MATCH] * (BATCH_SIZE - len(states)))]
        for first in range(0, len(ids), ROLLOUTS_A_REQUEST):
            results = api.run(
                {"op": "rollout", "id": match_id, "steps": rng.randrange(1, MAX_PLIES), "seed": rng.getrandbits(32)}
                for match_id in ids[first : first + ROLLOUTS_A_REQUEST]
            )
            states += [result["state"] for result in results if result["state"]["status"] == "active"]
            api.run({"op": "delete", "id": result["id"]} for result in results if result["state"]["result"])
    return states


def step_batches(api: Api) -> Iterator[int]:
    """Spare matches replace the finished ones, and both are handled in bulk. That is counted, and adds no steps."""
    rng = random.Random(1)
    states = msgspec.convert(matches_in_mid_game(api, rng), list[State])
    spare: list[State] = []
    finished: list[State] = []
    connection = http.client.HTTPConnection(api.url.removeprefix("http://"))

    def run(operations: list[Json]) -> list[State]:
        connection.request("POST", "/v1/batch", msgspec.json.encode({"operations": operations}))
        return [result.state for result in msgspec.json.decode(connection.getresponse().read(), type=Reply).results]

    while True:
        moved = run([{"op": "act", "id": state.id, "action": rng.choice(state.legal_actions)} for state in states])
        states = [state for state in moved if not state.result]
        finished += [state for state in moved if state.result]
        while len(states) < BATCH_SIZE:
            if not spare:
                api.run({"op": "delete", "id": state.id} for state in finished)
                finished, spare = [], run([NEW_MATCH] * SPARE_MATCHES)
            states.append(spare.pop())
        yield len(moved)


def chess_batches(cluster: Cluster, seconds: float) -> Figures:
    """Batches of 1,000 moves. The CPU time is that of gateway, shard and Redis."""
    return throughput(cluster, step_batches(cluster.api), seconds, Peer("chess", "step", "string", target=1.0))


def single_move(cluster: Cluster, seconds: float) -> Figures:
    """One move a request on an open connection, from sending it to the reply's last byte."""
    rng = random.Random(1)
    # `requests` would add its own half millisecond to each sample.
    connection = http.client.HTTPConnection(cluster.gateways[0].address)
    state = cluster.api.create("chess")
    samples_ms: list[float] = []
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline:
        if state["result"]:
            state = cluster.api.create("chess")
        body = json.dumps({"action": rng.choice(state["legal_actions"])}).encode()
        started = time.perf_counter()
        connection.request("POST", f"/v1/matches/{state['id']}/actions", body)
        reply = connection.getresponse().read()
        samples_ms.append((time.perf_counter() - started) * 1000)
        state = json.loads(reply)["state"]
    median = statistics.median(samples_ms)
    return {
        "moves": len(samples_ms),
        "median_ms": round(median, 2),
        "p99_ms": round(statistics.quantiles(samples_ms, n=100)[-1], 2),
        "target_ms": LATENCY_TARGET_MS,
        "met": median <= LATENCY_TARGET_MS,
    }
