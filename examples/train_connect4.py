"""Trains masked PPO on Connect Four against a bot, and then measures it in an evaluation session."""

import os

# The matrices are too small to gain from threads, which would only take the server's cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import argparse
import time

import numpy as np

from ppo import Array, Learner
from simulate_client import VectorEnv, evaluate
from simulate_client.plans import Json

GAMES_A_SEAT = 256


def train(url: str | None, opponent: str, updates: int, seed: int) -> Learner:
    learner = Learner(inputs=2 * 6 * 7, actions=7, seed=seed)
    with (
        VectorEnv(url, "connect4", GAMES_A_SEAT, agents=["me", opponent]) as first,
        VectorEnv(url, "connect4", GAMES_A_SEAT, agents=[opponent, "me"]) as second,
    ):

        def action_masks() -> Array:
            return np.concatenate([first.action_masks(), second.action_masks()])

        def step(actions: Array) -> tuple[Array, Array, Array, Array]:
            halves = zip(first.step(actions[:GAMES_A_SEAT])[:3], second.step(actions[GAMES_A_SEAT:])[:3], strict=True)
            observations, rewards, terminated = (np.concatenate(pair) for pair in halves)
            return observations, action_masks(), rewards, terminated

        observations = np.concatenate([first.reset(seed=seed)[0], second.reset(seed=seed + 1)[0]])
        masks, started = action_masks(), time.monotonic()
        for update in range(1, updates + 1):
            observations, masks, reward = learner.improve(step, observations, masks)
            if update % 10 == 0:
                print(f"update {update:4}  {time.monotonic() - started:5.1f} s  score {(reward + 1) / 2:.3f}")
    return learner


def tensors(state: Json) -> tuple[Array, Array]:
    """A match's state as a vector would show it: the mover's discs, then the opponent's, and the open columns."""
    board, own = np.array([list(row) for row in state["observation"]["board"]]), state["observation"]["to_play"]
    return np.stack([board == own, (board != own) & (board != ".")]), board[0] == "."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", help="the server (default $SIMULATE_URL, or http://127.0.0.1:8080)")
    parser.add_argument("--opponent", default="bot:random")
    parser.add_argument("--updates", type=int, default=100, help="each plays 8,192 moves")
    parser.add_argument("--matches", type=int, default=1000, help="in the evaluation: an even number")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    learner = train(arguments.url, arguments.opponent, arguments.updates, arguments.seed)

    def policy(states: list[Json]) -> Array:
        observations, masks = (np.stack(column) for column in zip(*map(tensors, states), strict=True))
        return learner.best_actions(observations, masks)

    # Random openings lead to positions that training seldom met, so they are the harder test.
    for plies in (0, 4):
        options = {"url": arguments.url, "batched": True, "opening_plies": plies, "seed": arguments.seed}
        own = evaluate(policy, "connect4", arguments.opponent, arguments.matches, **options)["report"]["agents"][0]
        print(f"score {own['score']} after {plies} random plies, 95% interval {own['score_ci95']}")


if __name__ == "__main__":
    main()
