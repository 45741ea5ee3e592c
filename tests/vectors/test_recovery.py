"""A vector outlives its processes, and a step that cannot finish leaves no trace."""

import os
import threading

import numpy as np

from harness import error_of, wait_until
from harness.vectors import Vector
from simulate_client import VectorEnv

CASES = [
    ("connect4", {}, ["bot:greedy", "me"]),
    ("chess", {"max_plies": 20}, ["me", "bot:random"]),
    ("go", {"size": 5}, None),
    ("poker", {"hands": 3}, ["bot:tight", "me", "bot:random"]),
]


def test_a_restart_keeps_every_game_and_the_last_reply(lab, kind):
    deployment = lab.deploy(kind)
    pairs = [
        [Vector(deployment.api, game, 5, config=config, agents=agents, seed=3) for _ in range(2)]
        for game, config, agents in CASES
    ]
    # One of each pair is ahead, so its frames were made without the restart.
    futures = [ahead.play(70) for ahead, _ in pairs]
    lasts = []
    for (_, vector), future in zip(pairs, futures, strict=True):
        rng = np.random.default_rng(0)
        for _ in range(40):
            last = {"actions": vector.sample(rng), "expect_step": vector.frame["step"]}
            vector.step(last["actions"])
        lasts.append((vector, last, vector.post("step", last).content, rng, future))
    deployment.restart()
    for vector, last, reply, rng, future in lasts:
        assert vector.post("step", last).content == reply
        assert [vector.step(vector.sample(rng)) for _ in range(30)] == future[40:]


def trajectory(url, disturb=lambda step: None):
    with VectorEnv(url, "poker", 300, {"players": 3, "hands": 2}, ["me", "bot:random", "me"]) as env:
        arrays = [env.reset(seed=11)[0]]
        for step in range(60):
            disturb(step)
            *results, info = env.step(env.sample_legal_actions())
            arrays += [*results, info["rewards"], [final for final in info.get("final_obs", []) if final is not None]]
        return arrays


def test_a_loop_runs_through_a_shards_death_on_the_same_trajectory(lab):
    cluster = lab.cluster(shards=1)
    calm = trajectory(cluster.url)
    killers = []

    def kill_the_owner(step):
        if step in (20, 40):
            # The only shard must own the vector. It dies while steps are under way.
            killers.append(threading.Thread(target=cluster.shards[-1].kill))
            cluster.add_shard(wait=False)
            killers[-1].start()

    disturbed = trajectory(cluster.url, kill_the_owner)
    for killer in killers:
        killer.join()
    assert [shard.running for shard in cluster.shards] == [False, False, True]
    for ours, theirs in zip(disturbed, calm, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_one_core_plays_the_same_games_as_all(lab, serve):
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        single = lab.serve()
    finally:
        os.sched_setaffinity(0, cores)

    def last_observations(url):
        with VectorEnv(url, "chess", 2000, agents=["me", "bot:random"]) as env:
            env.reset(seed=2)
            return [env.step(env.sample_legal_actions())[0] for _ in range(5)][-1]

    np.testing.assert_array_equal(last_observations(single.url), last_observations(serve.url))


def test_a_step_that_runs_out_of_time_changes_nothing(lab):
    server = lab.serve()
    vector = Vector(server.api, "connect4", 3, agents=["me", "bot:random"], seed=1)
    vector.play(2)
    server.kill()
    vector.api = lab.serve("--time-limit", "1ns", data_dir=server.data_dir).api
    for verb, body in [("step", {"actions": [0, 1, 2]}), ("reset", {}), ("reset", {"seed": 2})]:
        assert error_of(vector.post(verb, body)) == (503, "time_budget_exceeded")
        assert vector.read() == vector.frame


def test_storage_does_not_grow_with_a_vectors_age(lab):
    cluster = lab.cluster(shards=1)
    with VectorEnv(cluster.url, "connect4", 2048) as env:
        env.reset(seed=1)
        for _ in range(400):
            env.step(env.sample_legal_actions())
        store = cluster.redis.client
        wait_until(lambda: not any(map(store.llen, store.keys("simulate:*:log"))), "the log to be trimmed")
        stored = sum(len(image) for key in store.keys("simulate:*:snapshots") for image in store.hvals(key))
    # A restore replays what is stored, and every move so far would take 400 bytes a game.
    assert 10 < stored / 2048 < 80
