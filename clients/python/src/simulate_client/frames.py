"""A vector's reply. It stays packed until an array is asked for."""

import json
import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .plans import Json

DTYPES = {"BOOL": "?", "U8": "u1", "U16": "<u2", "I64": "<i8", "F32": "<f4"}
# NTH_BIT[8 * byte + n] is the place of the byte's nth set bit.
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little")
NTH_BIT: NDArray[np.int64] = np.argsort(1 - _BITS, axis=1, kind="stable").ravel()


def read_tensors(body: bytes) -> dict[str, NDArray[Any]]:
    """Read-only views of a safetensors body, whose own library would copy each."""
    start = 8 + int.from_bytes(body[:8], "little")
    return {
        name: np.frombuffer(
            body, DTYPES[entry["dtype"]], math.prod(entry["shape"]), start + entry["data_offsets"][0]
        ).reshape(entry["shape"])
        for name, entry in json.loads(body[8:start]).items()
    }


def write_actions(actions: NDArray[np.integer[Any]]) -> bytes:
    # Numbers that are no index go whole, for the server to name.
    dtype = "I64" if np.bitwise_or.reduce(actions, axis=None).item() >> 16 else "U16"
    data = actions.astype(DTYPES[dtype], copy=False).tobytes()
    header = json.dumps({"actions": {"dtype": dtype, "shape": actions.shape, "data_offsets": [0, len(data)]}})
    return len(header).to_bytes(8, "little") + header.encode() + data


def _unpack(packed: NDArray[np.uint8], count: int) -> NDArray[np.uint8]:
    return np.unpackbits(packed, axis=1, count=count, bitorder="little")


class Frame:
    """Where a vector's games stand, and what its last step did. Arrays have one row for each game.

    Attributes:
        step: The next request's `expect_step`.
        seat: The seat to move.
        rewards: What each seat gained in the step.
        terminated: The rules ended the episode, and the game has begun its next.
        truncated: A limit on its moves did.
    """

    def __init__(self, body: bytes, layout: Json) -> None:
        """`layout` is the vector's `tensors`."""
        self._layout = layout
        self._tensors = tensors = read_tensors(body)
        self.step = int(tensors["step"])
        self.seat: NDArray[np.int64] = tensors["seat"].astype(np.int64)
        self.rewards: NDArray[np.float32] = tensors["rewards"].copy()
        self.terminated: NDArray[np.bool_] = tensors["terminated"].copy()
        self.truncated: NDArray[np.bool_] = tensors["truncated"].copy()

    @cached_property
    def observations(self) -> NDArray[Any]:
        """For the seat to move: `uint8` planes in board games, `float32` in poker."""
        return self._observations("bits", "amounts")

    @cached_property
    def final_observations(self) -> NDArray[Any]:
        """One row for each game that ended, in order, for the seat that you moved."""
        return self._observations("final_bits", "final_amounts")

    @property
    def skipped_rewards(self) -> NDArray[np.float32] | None:
        """What each seat gained in episodes that ended before you had a move, if there were any."""
        skipped = self._tensors.get("skipped_rewards")
        return None if skipped is None else skipped.copy()

    def _observations(self, bits: str, amounts: str) -> NDArray[Any]:
        cells = _unpack(self._tensors[bits], self._layout["bits"])
        if self._layout["amounts"]:
            return np.concatenate([cells, self._tensors[amounts]], axis=1, dtype=np.float32)
        return cells.reshape(len(cells), *self._layout["shape"])

    def action_masks(self) -> NDArray[np.bool_]:
        """True at each legal action index."""
        games, width = len(self.seat), self._layout["num_actions"]
        if self._layout["legal"] == "mask":
            return _unpack(self._tensors["legal_mask"], width).view(np.bool_)
        masks = np.zeros((games, width), np.bool_)
        masks[np.repeat(np.arange(games), self._tensors["legal_counts"]), self._tensors["legal_actions"]] = True
        return masks

    def sample_legal_actions(self, rng: np.random.Generator) -> NDArray[np.int64]:
        """A uniform choice among each game's legal actions, without building their masks."""
        if self._layout["legal"] == "list":
            sizes = self._tensors["legal_counts"]
            ranks = sizes.cumsum(dtype=np.int64) - sizes + _below(sizes, rng)
            return np.asarray(self._tensors["legal_actions"].take(ranks), np.int64)
        masks = self._tensors["legal_mask"]
        games, width = masks.shape
        if width == 1:
            return NTH_BIT.take(8 * masks.ravel().astype(np.int64) + _below(np.bitwise_count(masks.ravel()), rng))
        # before[n] counts each game's legal actions ahead of its nth byte. NumPy is quick only along long rows.
        before = np.zeros((width + 1, games), np.uint16)
        before[1:] = np.bitwise_count(masks).T
        for byte in range(1, width):
            before[byte + 1] += before[byte]
        ranks = _below(before[-1], rng).astype(np.uint16)
        bytes_ = (before[1:] <= ranks).view(np.uint8).sum(axis=0, dtype=np.uint8).astype(np.int64)
        rows = np.arange(games)
        chosen = masks.take(rows * width + bytes_).astype(np.int64)
        return np.asarray(8 * bytes_ + NTH_BIT.take(8 * chosen + ranks - before.take(bytes_ * games + rows)), np.int64)


def _below(bounds: NDArray[Any], rng: np.random.Generator) -> NDArray[np.int32]:
    """Several times quicker than `rng.integers` with an array of bounds."""
    return np.asarray(rng.random(len(bounds)) * bounds, np.int32)
