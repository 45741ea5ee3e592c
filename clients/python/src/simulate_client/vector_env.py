"""A vector as a Gymnasium vector environment."""

import contextlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from .errors import NotFound
from .frames import Frame
from .plans import Json
from .step_transport import StepTransport
from .vectors import VectorCalls

Array = NDArray[Any]
Info = dict[str, Any]


class _Connection(VectorCalls, StepTransport):
    pass


class VectorEnv(gymnasium.vector.VectorEnv[Array, ArrayLike, Array]):
    """Many games on a server, stepped at once. You play every seat that no bot holds.

    An observation is for the seat to move, `info["seat"]`. A reward is for the seat that just moved, and
    `info["rewards"]` has every seat's. A game that ends starts again in the same step, leaving its last observation
    in `info["final_obs"]`.
    """

    def __init__(
        self,
        url: str | None,
        game: str,
        num_envs: int,
        config: Mapping[str, Json] | None = None,
        agents: Sequence[str] | None = None,
        **connection: Any,
    ) -> None:
        """`connection` takes a client's options, such as `timeout` and `retry_for`."""
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
        self._frame: Frame | None = None
        self._server = _Connection(url, **connection)
        try:
            self.vector = self._server.create_vector(game, num_envs, config=config, agents=agents)
        except BaseException:
            self._server.close()
            raise
        layout = self.vector["tensors"]
        self.num_envs = self.vector["count"]
        if layout["amounts"]:
            high = np.array([1] * layout["bits"] + [np.inf] * layout["amounts"], np.float32)
            self.single_observation_space = spaces.Box(0, high, dtype=np.float32)
        else:
            self.single_observation_space = spaces.Box(0, 1, layout["shape"], np.uint8)
        self.single_action_space = spaces.Discrete(layout["num_actions"])
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        """Made only when asked for, since its bounds are four times the size of all the observations."""
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, Info]:
        """`seed` decides the cards, the bots' choices and `sample_legal_actions`."""
        if options:
            raise ValueError(f"reset takes no options, but was given {', '.join(options)}")
        super().reset(seed=seed)
        # Asked for, because a step that was interrupted may have been applied.
        step = self._server.get_vector(self.vector)["step"]
        self._frame = frame = self._server.reset_vector(self.vector, seed=seed, expect_step=step)
        return frame.observations, self._info(frame)

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, Info]:
        """An illegal index raises `IllegalAction`, which names its game, and no game moves."""
        last = self._latest()
        self._frame = frame = self._server.step_vector(self.vector, actions, expect_step=last.step)
        info = self._info(frame)
        ended = frame.terminated | frame.truncated
        if ended.any():
            finals = np.empty(self.num_envs, object)
            finals[ended] = np.fromiter(frame.final_observations, object, len(frame.final_observations))
            info |= {"final_obs": finals, "_final_obs": ended, "final_info": {}, "_final_info": ended.copy()}
        rewards = frame.rewards.ravel()[np.arange(0, frame.rewards.size, frame.rewards.shape[1]) + last.seat]
        return frame.observations, rewards, frame.terminated, frame.truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """One row for each game, true at its legal action indices."""
        return self._latest().action_masks()

    def sample_legal_actions(self) -> NDArray[np.int64]:
        """A uniformly random legal action for each game."""
        return self._latest().sample_legal_actions(self.np_random)

    def close_extras(self, **_: Any) -> None:
        """Deletes the vector."""
        with self._server, contextlib.suppress(NotFound):
            self._server.delete_vector(self.vector)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _latest(self) -> Frame:
        if self._frame is None:
            raise gymnasium.error.ResetNeeded("call reset() first")
        return self._frame

    def _info(self, frame: Frame) -> Info:
        info: Info = {"seat": frame.seat.copy(), "rewards": frame.rewards}
        if (skipped := frame.skipped_rewards) is not None:
            info["skipped_rewards"] = skipped
        return info | {f"_{name}": np.ones(self.num_envs, np.bool_) for name in info}
