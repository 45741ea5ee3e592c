"""Faults on a seeded schedule, in waves that overlap within themselves. Writers must get on between the waves.

The seed fixes the faults, their victims and their lengths. What they interrupt depends on the machine.
"""

import random
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from harness import Process, Redis, Server

from .proxy import Proxy, Stage, has_records
from .wired import Wired
from .writers import Writers

ACTIONS = {
    "shard": ["kill", "pause", "terminate", "cut off", "delay a snapshot"],
    "gateway": ["kill", "pause", "terminate", "cut off", "delay a commit", "lose a commit's reply"],
    "redis": ["kill", "pause"],
}
# Longer than a membership, a ping and a call to Redis may last.
LONG_SECONDS = (3.2, 4.0)
SHORT_SECONDS = (0.0, 0.6)
LONG_SHARE = 0.25


class Fault(NamedTuple):
    role: str
    victim: int
    action: str
    delay: float
    seconds: float

    @property
    def name(self) -> str:
        return f"{self.role}: {self.action}"


def waves(seed: int, count: int, shards: int, gateways: int) -> Iterator[list[Fault]]:
    """Every kind of fault comes once before any comes again, and a wave has no victim twice."""
    rng = random.Random(seed)
    victims = {"shard": shards, "gateway": gateways, "redis": 1}
    kinds = [(role, action) for role, actions in ACTIONS.items() for action in actions]
    wave: list[Fault] = []
    deck: list[tuple[str, str]] = []
    for _ in range(count):
        deck = deck or rng.sample(kinds, len(kinds))
        role, action = deck.pop()
        free = set(range(victims[role])) - {fault.victim for fault in wave if fault.role == role}
        if not free or len(wave) >= rng.randint(2, 5):
            yield wave
            wave, free = [], set(range(victims[role]))
        seconds = rng.uniform(*(LONG_SECONDS if rng.random() < LONG_SHARE else SHORT_SECONDS))
        wave.append(Fault(role, rng.choice(sorted(free)), action, rng.uniform(0, 0.4), seconds))
    yield wave


def shake_cluster(cluster: Wired, writers: Writers, seed: int, count: int) -> list[Fault]:
    """Returns the faults that struck: a trap that no call fell into is not one."""
    roles: dict[str, Sequence[Process]] = {
        "shard": cluster.shards,
        "gateway": cluster.gateways,
        "redis": [cluster.redis],
    }

    def strike(fault: Fault) -> bool:
        time.sleep(fault.delay)
        victim = roles[fault.role][fault.victim]
        if fault.action in ("kill", "terminate", "pause"):
            _signal(victim, fault)
            return True
        return _disturb(cluster.proxies[victim], fault)

    struck = []
    for wave in waves(seed, count, len(cluster.shards), len(cluster.gateways)):
        with ThreadPoolExecutor(len(wave)) as threads:
            struck += [fault for fault, hit in zip(wave, threads.map(strike, wave), strict=True) if hit]
        for process in cluster.processes:
            process.wait_ready()
        writers.wait_for_progress()
    cluster.wait_balanced()
    return struck


def shake_server(server: Server, writers: Writers, seed: int, count: int) -> None:
    rng = random.Random(seed)
    for _ in range(count):
        writers.wait_for_progress()
        # Some runs last long enough to be killed among snapshots and trimming.
        time.sleep(rng.uniform(0, 0.6))
        server.restart()
    writers.wait_for_progress()


def _signal(victim: Process, fault: Fault) -> None:
    if fault.action == "pause":
        victim.pause()
        time.sleep(fault.seconds)
        victim.resume()
        return
    if fault.action == "kill":
        victim.kill()
    else:
        assert victim.terminate(60) == 0, f"{victim.name} did not stop cleanly"
    time.sleep(fault.seconds)
    victim.start(wait=isinstance(victim, Redis))


def _disturb(proxy: Proxy, fault: Fault) -> bool:
    if fault.action == "cut off":
        proxy.cut()
        time.sleep(fault.seconds)
        proxy.mend()
        return True
    stage: Stage = "reply" if fault.action == "lose a commit's reply" else "call"
    if fault.action == "delay a snapshot":
        trap = proxy.trap("checkpoint", stage)
    else:
        trap = proxy.trap("commit", stage, has_records)
    if hit := trap.caught.wait(LONG_SECONDS[0]):
        time.sleep(fault.seconds)
    if stage == "reply":
        trap.drop()
    else:
        trap.release()
    return hit
