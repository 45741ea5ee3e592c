"""The PettingZoo environment."""

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

from simulate_client import IllegalAction, PettingZooEnv

GAMES = {
    "chess": ("chess", {"max_plies": 60}),
    "go": ("go", {"size": 5}),
    "poker": ("poker", {}),
    "poker-with-busts": ("poker", {"players": 4, "hands": 20}),
    "connect4": ("connect4", {}),
}

# PettingZoo's advice on taste, such as that an observation should not be a dictionary or an empty board.
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")


@pytest.mark.parametrize("name", GAMES)
def test_it_passes_pettingzoos_own_tests(serve, name):
    with PettingZooEnv(serve.url, *GAMES[name]) as env:
        api_test(env, num_cycles=100)
    seed_test(lambda: PettingZooEnv(serve.url, *GAMES[name]), num_cycles=50)


def play(env, choose, seed=None):
    """Each agent's total reward, and how its episode ended."""
    env.reset(seed=seed)
    totals, endings = dict.fromkeys(env.agents, 0.0), {}
    for agent in env.agent_iter():
        observation, reward, terminated, truncated, _ = env.last()
        totals[agent] += reward
        endings[agent] = (terminated, truncated)
        env.step(None if terminated or truncated else choose(agent, observation))
    return totals, endings


def test_the_winner_and_the_loser_both_get_their_reward(serve):
    with PettingZooEnv(serve.url, "connect4") as env:
        totals, endings = play(env, lambda agent, _: int(agent[-1]))
    assert totals == {"player_0": 1, "player_1": -1}
    assert set(endings.values()) == {(True, False)}


def test_a_limit_on_moves_truncates(serve):
    with PettingZooEnv(serve.url, "chess", {"max_plies": 3}) as env:
        _, endings = play(env, lambda _, observation: observation["action_mask"].argmax())
    assert set(endings.values()) == {(False, True)}


def test_poker_pays_every_hand_to_every_seat(serve):
    # Each hand is folded to the big blind, who wins the small blind. Seats 1, 2, 0 and 1 post that.
    with PettingZooEnv(serve.url, "poker", {"players": 3, "hands": 4}) as env:
        totals, _ = play(env, lambda *_: 0)
    assert totals == {"player_0": 0, "player_1": -1, "player_2": 1}


def test_a_waiting_seat_is_not_shown_the_movers_cards(serve):
    with PettingZooEnv(serve.url, "poker") as env:
        env.reset(seed=1)
        first = env.observe("player_0")["observation"]
        assert first.any() and not env.observe("player_1")["observation"].any()
        env.step(1)
        assert np.array_equal(env.observe("player_0")["observation"], first)
        assert not env.observe("player_0")["action_mask"].any()


def test_an_illegal_action_changes_nothing(serve):
    with PettingZooEnv(serve.url, "connect4") as env:
        env.reset()
        for _ in range(6):
            env.step(3)
        with pytest.raises(IllegalAction):
            env.step(3)
        assert env.agent_selection == "player_0"
        env.step(2)
        assert env.last()[0]["action_mask"].tolist() == [1, 1, 1, 0, 1, 1, 1]
