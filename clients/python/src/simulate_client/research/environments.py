"""The fighter for PettingZoo and Gymnasium."""

import contextlib
import operator
from collections.abc import Mapping
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray
from pettingzoo import ParallelEnv  # type: ignore[import-untyped]

from ..errors import NotFound
from ..plans import Json
from .connections import Research, connect
from .encoding import ACTIONS, BOUND, OBSERVATION_SIZE, encode

Features: TypeAlias = NDArray[np.float32]
Options: TypeAlias = dict[str, Any]

_SEEDS = 2**32


def _observation_space() -> gymnasium.Space[Any]:
    return Box(-BOUND, BOUND, (OBSERVATION_SIZE,), np.float32)


def _action(agent: str, index: Any) -> Json:
    with contextlib.suppress(TypeError):
        if 0 <= operator.index(index) < len(ACTIONS):
            return ACTIONS[index]
    raise ValueError(f"{agent}'s action must be a whole number from 0 to {len(ACTIONS) - 1}, not {index!r}")


class _Handle:
    """One environment of a connection."""

    def __init__(self, server: str | Research, key: str | None, **settings: Any) -> None:
        self._cleanup = contextlib.ExitStack()
        self.research = self._cleanup.enter_context(connect(server, key)) if isinstance(server, str) else server
        self._settings = settings
        try:
            created = self.research.create(**settings)
        except BaseException:
            self._cleanup.close()
            raise
        self.id: str = created["id"]
        self.possible_agents: list[str] = created["possibleAgents"]
        self._cleanup.callback(self._close_environment)

    def reset(self, seed: int | None, rng: np.random.Generator, options: Options | None) -> Json:
        seed = seed if seed is not None and seed < _SEEDS else int(rng.integers(_SEEDS))
        chosen = {name: value for name, value in (options or {}).items() if name in ("scenario", "bot_seed")}
        try:
            return self.research.reset(self.id, seed=seed, **chosen)
        except NotFound:
            # It has idled out, and a new episode needs nothing of the old one.
            self.id = self.research.create(**self._settings)["id"]
            return self.research.reset(self.id, seed=seed, **chosen)

    def step(self, actions: Mapping[str, Any]) -> Json:
        return self.research.step(self.id, {agent: _action(agent, index) for agent, index in actions.items()})

    def _close_environment(self) -> None:
        with contextlib.suppress(NotFound):
            self.research.close_environment(self.id)

    def close(self) -> None:
        self._cleanup.close()


class FighterParallelEnv(ParallelEnv):  # type: ignore[misc]
    """Every fighter is an agent, and all act at once.

    Args:
        scenario: `duel-01`, `duel-02`, `ffa-01`, `ffa-02` or `ffa-03`.
        server: `"local"`, a URL, or a connection to share, which is then left open.
        key: For a URL. By default `$SIMULATE_API_KEY`.
        settings: `max_turns`, `turn_ticks`, `record`, and the rest of `Research.create`.
    """

    def __init__(
        self, scenario: str = "duel-01", server: str | Research = "local", *, key: str | None = None, **settings: Any
    ) -> None:
        self.metadata = {"name": "fighter_v1", "render_modes": []}
        self.render_mode = None
        self._rng = np.random.default_rng(settings.get("seed"))
        self._handle = _Handle(server, key, scenario=scenario, **settings)
        self.possible_agents = self._handle.possible_agents
        self.agents: list[str] = []
        self.observation_spaces = {agent: _observation_space() for agent in self.possible_agents}
        self.action_spaces: dict[str, Discrete[np.int64]] = {a: Discrete(len(ACTIONS)) for a in self.possible_agents}

    @property
    def id(self) -> str:
        """For `Research.export` and `Research.publish`."""
        return self._handle.id

    def observation_space(self, agent: str) -> gymnasium.Space[Features]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Options | None = None) -> tuple[dict[str, Features], Json]:
        """Without a seed, each episode has a fresh one. `options` may give `scenario` and `bot_seed`."""
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        transition = self._handle.reset(seed, self._rng, options)
        return self._observe(transition), transition["infos"]

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Features], dict[str, float], Json, Json, Json]:
        transition = self._handle.step(actions)
        rewards = {agent: float(reward) for agent, reward in transition["rewards"].items()}
        ended = transition["terminations"], transition["truncations"]
        return self._observe(transition), rewards, *ended, transition["infos"]

    def _observe(self, transition: Json) -> dict[str, Features]:
        self.agents = transition["agents"]
        return {agent: encode(observation) for agent, observation in transition["observations"].items()}

    def replay(self) -> Json:
        """The current episode, for `simulate verify` and the replay page."""
        return self._handle.research.replay(self.id)

    def close(self) -> None:
        self._handle.close()


class FighterEnv(gymnasium.Env[Features, np.int64]):
    """A duel against the house bot. The arguments are those of `FighterParallelEnv`."""

    def __init__(
        self,
        scenario: str = "duel-01",
        server: str | Research = "local",
        *,
        key: str | None = None,
        render_mode: None = None,
        **settings: Any,
    ) -> None:
        if render_mode is not None:
            raise ValueError("this environment does not render: open its replay() on a server's /replay page")
        if settings.get("seed") is not None:
            self.np_random = np.random.default_rng(settings["seed"])
        self._handle = _Handle(server, key, scenario=scenario, single_agent=True, **settings)
        self.observation_space = _observation_space()
        self.action_space = Discrete(len(ACTIONS))

    @property
    def id(self) -> str:
        """For `Research.export` and `Research.publish`."""
        return self._handle.id

    def reset(self, *, seed: int | None = None, options: Options | None = None) -> tuple[Features, Json]:
        """Without a seed, each episode has a fresh one. `options` may give `scenario` and `bot_seed`."""
        super().reset(seed=seed)
        transition = self._handle.reset(seed, self.np_random, options)
        return encode(transition["observations"]["p0"]), transition["infos"]["p0"]

    def step(self, action: np.int64 | int) -> tuple[Features, float, bool, bool, Json]:
        transition = self._handle.step({"p0": action})
        parts = ("observations", "rewards", "terminations", "truncations", "infos")
        observation, reward, terminated, truncated, info = (transition[part]["p0"] for part in parts)
        return encode(observation), float(reward), terminated, truncated, info

    def replay(self) -> Json:
        """The current episode, for `simulate verify` and the replay page."""
        return self._handle.research.replay(self.id)

    def close(self) -> None:
        self._handle.close()
