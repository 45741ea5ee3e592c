"""`VectorEnv` under random legal actions, with the client's CPU time counted."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from harness import Cluster, Json
from meter import Figures, Peer, throughput
from simulate_client import VectorEnv

SCALE = 10
MAX_GAMES = 65_536


@dataclass(frozen=True)
class Case:
    peer_game: str
    game: str
    games: int
    target: float
    # Enough for most games to end once, so that the timed steps are not all openings.
    warm_up_steps: int
    config: Json = field(default_factory=dict)


CASES = [
    Case("chess", "chess", 4096, 3.0, 500),
    Case("go9", "go", 4096, 3.0, 250, {"size": 9}),
    Case("go19", "go", 4096, 3.0, 700, {"size": 19}),
    Case("poker", "poker", 4096, 3.0, 20),
    Case("connect4", "connect4", 8192, 5.0, 50),
]


def random_play(envs: list[VectorEnv], warm_up_steps: int) -> Iterator[int]:
    for env in envs:
        env.reset(seed=1)
        for _ in range(warm_up_steps):
            env.step(env.sample_legal_actions())
    while True:
        for env in envs:
            observations, *_ = env.step(env.sample_legal_actions())
            yield len(observations)


def row(case: Case, scale: int) -> Callable[[Cluster, float], Figures]:
    def measure(cluster: Cluster, seconds: float) -> Figures:
        shard = cluster.shards[0]
        idle_bytes, games = shard.memory_bytes(), case.games * scale
        vectors = -(-games // MAX_GAMES)
        envs = [VectorEnv(cluster.url, case.game, games // vectors, case.config) for _ in range(vectors)]
        resident: list[int] = []

        def watched() -> Iterator[int]:
            work = random_play(envs, case.warm_up_steps)
            yield next(work)
            resident.append(shard.memory_bytes())
            yield from work

        peer = Peer(case.peer_game, "step", "tensor-numpy", case.target)
        figures = throughput(cluster, watched(), seconds, peer, count_client=True)
        for env in envs:
            env.close()
        return {"games": games, **figures, "shard_bytes_per_game": (resident[0] - idle_bytes) // games}

    return measure


ROWS = {f"vector-{case.peer_game}": row(case, 1) for case in CASES}
ROWS |= {f"vector-{case.peer_game}-x{SCALE}": row(case, SCALE) for case in CASES}
