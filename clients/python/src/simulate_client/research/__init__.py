"""Simultaneous-move environments, over HTTP or in a local `simulate research` process."""

import gymnasium

from .connections import HttpResearch, LocalResearch, Research, connect
from .encoding import ACTIONS, OBSERVATION_SIZE, encode
from .environments import FighterEnv, FighterParallelEnv

__all__ = [
    "ACTIONS",
    "OBSERVATION_SIZE",
    "FighterEnv",
    "FighterParallelEnv",
    "HttpResearch",
    "LocalResearch",
    "Research",
    "connect",
    "encode",
]

gymnasium.register("Fighter-v1", "simulate_client.research:FighterEnv")
