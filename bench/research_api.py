"""Recorded duels between two agents that act at random, in batches of 32. The client decodes every reply."""

import http.client
import itertools
import json
import random
import secrets
import subprocess
import time
from collections import deque
from collections.abc import Callable, Iterator

import psutil

from harness import Cluster, Json, binary
from meter import WARM_UP_SECONDS, Figures, cpu_by_role

BATCH_SIZE = 32
# They close in and fight, as trained agents do, so episodes are short and resets are frequent.
ACTIONS = [json.dumps({"move": "toward", "skill": skill}) for skill in ("strike", "shove", "guard")]
PAIRS = [f'"actions":{{"p0":{first},"p1":{second}}}' for first, second in itertools.product(ACTIONS, repeat=2)]


def next_steps(transitions: list[Json], rng: random.Random) -> tuple[str, int]:
    """A batch's `steps`, and how many of them are turns. A reset takes a place in the batch, and is no turn."""
    orders = [
        pair if transition["agents"] else f'"reset":{{"seed":{rng.getrandbits(32)}}}'
        for transition, pair in zip(transitions, rng.choices(PAIRS, k=len(transitions)), strict=True)
    ]
    steps = ",".join(f'{{"id":"{it["id"]}",{order}}}' for it, order in zip(transitions, orders, strict=True))
    return f'"steps":[{steps}]', sum(bool(transition["agents"]) for transition in transitions)


def measure(work: Iterator[int], seconds: float, cpu: Callable[[], dict[str, float]], target: int) -> Figures:
    def run_for(seconds: float) -> int:
        deadline = time.perf_counter() + seconds
        return sum(itertools.takewhile(lambda _: time.perf_counter() < deadline, work))

    run_for(WARM_UP_SECONDS)
    before, started = cpu(), time.perf_counter()
    turns = run_for(seconds)
    wall, used = time.perf_counter() - started, {role: total - before[role] for role, total in cpu().items()}
    return {
        "turns": turns,
        "turns_per_wall_s": round(turns / wall),
        "turns_per_cpu_s": round(turns / (sum(used.values()) - used["client"])),
        "cpu_us_per_turn": {role: round(1e6 * spent / turns, 1) for role, spent in used.items()},
        "target_per_wall_s": target,
        "met": turns / wall >= target,
    }


def over_http(cluster: Cluster, seconds: float) -> Figures:
    """One request at a time, each saved before its reply. The CPU time is that of gateway, shard and Redis."""
    gateway, key = cluster.gateways[0], secrets.token_hex()
    gateway.env["SIMULATE_API_KEYS"] = key
    gateway.restart()
    connection = http.client.HTTPConnection(gateway.address)

    def post(route: str, fields: str) -> Json:
        connection.request(
            "POST", f"/api/research/{route}", f"{{{fields}}}".encode(), {"Authorization": f"Bearer {key}"}
        )
        return json.loads(connection.getresponse().read())

    def work() -> Iterator[int]:
        rng, transitions = random.Random(1), [post("envs", f'"seed":{seed}') for seed in range(BATCH_SIZE)]
        while True:
            steps, turns = next_steps(transitions, rng)
            transitions = post("batch", steps)["results"]
            yield turns

    return measure(work(), seconds, lambda: cpu_by_role(cluster), target=10_000)


def in_local_mode(_: Cluster, seconds: float) -> Figures:
    """Two batches take turns, so that the process plays one while the client decodes the other."""
    with subprocess.Popen([binary(), "research"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        requests, replies = process.stdin, process.stdout
        assert requests and replies

        def send(op: str, fields: str) -> None:
            requests.write(f'{{"op":"{op}",{fields}}}\n'.encode())
            requests.flush()

        def work() -> Iterator[int]:
            rng, created, waiting = random.Random(1), [], deque[int]()
            for seed in range(2 * BATCH_SIZE):
                send("create", f'"seed":{seed}')
                created.append(json.loads(replies.readline()))
            ready = [created[:BATCH_SIZE], created[BATCH_SIZE:]]
            while True:
                for transitions in ready:
                    steps, turns = next_steps(transitions, rng)
                    send("batch", steps)
                    waiting.append(turns)
                ready = [json.loads(replies.readline())["results"]]
                yield waiting.popleft()

        def cpu() -> dict[str, float]:
            return {"client": time.process_time(), "simulate": sum(psutil.Process(process.pid).cpu_times()[:2])}

        return measure(work(), seconds, cpu, target=50_000)


ROWS = {"research-local": in_local_mode, "research-http": over_http}
