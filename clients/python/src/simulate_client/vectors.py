"""The calls of `/v1/vectors`. Each takes a vector's description, which says how to unpack its frames."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from .frames import Frame, write_actions
from .plans import Json, Plan, Repeat, Request, fetch, given, operation, path, post

BINARY = {"content-type": "application/octet-stream"}


@functools.lru_cache
def _route(vector_id: str, verb: str) -> str:
    return path("v1", "vectors", vector_id, verb, format="safetensors")


def _repeat(expect_step: int | None) -> Repeat:
    """`expect_step` makes a retry safe for nothing, where a key has the server store the whole reply."""
    return Repeat.WITH_KEY if expect_step is None else Repeat.FREELY


def _id_of(vector: Json) -> str:
    return vector if isinstance(vector, str) else str(vector["id"])


class VectorCalls:
    @operation
    def create_vector(
        self,
        game: str,
        count: int,
        *,
        config: Mapping[str, Json] | None = None,
        seed: int | None = None,
        agents: Sequence[str] | None = None,
    ) -> Plan[Json]:
        """Starts `count` games, and returns their description."""
        return fetch(post("/v1/vectors", given(game=game, count=count, config=config, seed=seed, agents=agents)))

    @operation
    def get_vector(self, vector: Json) -> Plan[Json]:
        """The present description. `vector` is an earlier one, or an id."""
        return fetch(Request("GET", path("v1", "vectors", _id_of(vector))))

    @operation
    def get_frame(self, vector: Json) -> Plan[Frame]:
        """The reply of the last step or reset, or a new vector's first observations."""
        return Frame((yield Request("GET", _route(vector["id"], "frame"))).body, vector["tensors"])

    @operation
    def step_vector(self, vector: Json, actions: ArrayLike, *, expect_step: int | None = None) -> Plan[Frame]:
        """Takes one action index in each game. Pass the last frame's `step` as `expect_step`: it is much quicker."""
        indices = np.asarray(actions)
        if indices.dtype.kind not in "iu":
            raise TypeError(f"actions must be integers, not {indices.dtype}")
        route = _route(vector["id"], "step") + ("" if expect_step is None else f"&expect_step={expect_step:d}")
        reply = yield Request("POST", route, write_actions(indices), BINARY, _repeat(expect_step))
        return Frame(reply.body, vector["tensors"])

    @operation
    def reset_vector(self, vector: Json, *, seed: int | None = None, expect_step: int | None = None) -> Plan[Frame]:
        """Starts every game again."""
        reply = yield post(
            _route(vector["id"], "reset"), given(seed=seed, expect_step=expect_step), _repeat(expect_step)
        )
        return Frame(reply.body, vector["tensors"])

    @operation
    def delete_vector(self, vector: Json) -> Plan[None]:
        """`vector` is a description or an id."""
        yield Request("DELETE", path("v1", "vectors", _id_of(vector)))
