"""PPO with action masks, in NumPy. It knows nothing of any one game.

The method is that of Schulman, Wolski, Dhariwal, Radford and Klimov, "Proximal Policy Optimization Algorithms" (2017),
with the advantages of Schulman, Moritz, Levine, Jordan and Abbeel, "High-Dimensional Continuous Control Using
Generalized Advantage Estimation" (2015).
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Step: TypeAlias = Callable[[Array], tuple[Array, Array, Array, Array]]
"""Plays an action in each game. Returns observations, masks, rewards, and which games ended and began again."""


@dataclass(frozen=True)
class Settings:
    hidden: tuple[int, ...] = (128, 128)
    horizon: int = 16
    epochs: int = 2
    minibatch: int = 512
    learning_rate: float = 2e-3
    discount: float = 0.97
    smoothing: float = 0.9
    clip: float = 0.2
    value_weight: float = 0.5
    entropy_weight: float = 0.01


class Network:
    """A ReLU perceptron, trained with Adam."""

    def __init__(self, sizes: list[int], rng: np.random.Generator) -> None:
        self.weights = [rng.normal(0, (2 / n) ** 0.5, (n, m)).astype(np.float32) for n, m in pairwise(sizes)]
        # Small outputs make the first policy uniform.
        self.weights[-1] *= 0.01
        self.biases = [np.zeros(size, np.float32) for size in sizes[1:]]
        self._moments = [(np.zeros_like(array), np.zeros_like(array)) for array in self.weights + self.biases]
        self._updates = 0

    def forward(self, inputs: Array) -> list[Array]:
        """Every layer's values, from the inputs to the outputs."""
        layers = [inputs.reshape(len(inputs), -1).astype(np.float32, copy=False)]
        for depth, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True), 1):
            total = layers[-1] @ weight + bias
            layers.append(total if depth == len(self.weights) else np.maximum(total, 0))
        return layers

    def gradients(self, layers: list[Array], slope: Array) -> list[Array]:
        """Of the weights and then the biases, given the loss's slope at the outputs."""
        of_weights, of_biases = [], []
        for depth in reversed(range(len(self.weights))):
            of_weights.append(layers[depth].T @ slope)
            of_biases.append(slope.sum(axis=0))
            if depth:
                slope = slope @ self.weights[depth].T * (layers[depth] > 0)
        return of_weights[::-1] + of_biases[::-1]

    def descend(self, gradients: list[Array], learning_rate: float) -> None:
        self._updates += 1
        rate = learning_rate * (1 - 0.999**self._updates) ** 0.5 / (1 - 0.9**self._updates)
        for array, gradient, (mean, square) in zip(self.weights + self.biases, gradients, self._moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient * gradient - square)
            array -= rate * mean / (np.sqrt(square) + 1e-8)


class Learner:
    """One network gives a logit for each action, and then the value."""

    def __init__(self, inputs: int, actions: int, settings: Settings | None = None, seed: int = 0) -> None:
        self.settings = settings or Settings()
        self.rng = np.random.default_rng(seed)
        self.network = Network([inputs, *self.settings.hidden, actions + 1], self.rng)

    def best_actions(self, observations: Array, masks: Array) -> Array:
        best: Array = log_policy(self.network.forward(observations)[-1], masks).argmax(axis=1)
        return best

    def improve(self, step: Step, observations: Array, masks: Array) -> tuple[Array, Array, float]:
        """Plays `horizon` steps from these games and learns from them.

        Returns the games as they then stand, and the reward for each episode that ended.
        """
        record = []
        for _ in range(self.settings.horizon):
            outputs = self.network.forward(observations)[-1]
            logs = log_policy(outputs, masks)
            actions = (logs + self.rng.gumbel(size=logs.shape)).argmax(axis=1)
            before = (observations.copy(), masks.copy(), actions, logs[np.arange(len(logs)), actions], outputs[:, -1])
            observations, masks, rewards, ended = step(actions)
            record.append((*before, rewards.copy(), ended.copy()))
        *samples, values, rewards, ended = (np.stack(column) for column in zip(*record, strict=True))
        advantages = self._advantages(values, rewards, ended, self.network.forward(observations)[-1][:, -1])
        samples += [(advantages - advantages.mean()) / (advantages.std() + 1e-8), advantages + values]
        self._learn([column.reshape(-1, *column.shape[2:]) for column in samples])
        return observations, masks, float(rewards.sum() / max(ended.sum(), 1))

    def _advantages(self, values: Array, rewards: Array, ended: Array, last_values: Array) -> Array:
        advantages, later, next_values = np.zeros_like(values), np.zeros_like(last_values), last_values
        for time in reversed(range(len(values))):
            discount = self.settings.discount * np.logical_not(ended[time])
            surprise = rewards[time] + discount * next_values - values[time]
            advantages[time] = later = surprise + discount * self.settings.smoothing * later
            next_values = values[time]
        return advantages

    def _learn(self, columns: list[Array]) -> None:
        count = len(columns[0])
        for _ in range(self.settings.epochs):
            for rows in np.array_split(self.rng.permutation(count), max(count // self.settings.minibatch, 1)):
                observations, *rest = (column[rows] for column in columns)
                layers = self.network.forward(observations)
                slope = self.loss_slope(layers[-1], *rest)
                self.network.descend(self.network.gradients(layers, slope), self.settings.learning_rate)

    def loss_slope(
        self, outputs: Array, masks: Array, actions: Array, old_logs: Array, advantages: Array, targets: Array
    ) -> Array:
        """The slope of the mean of: -clipped objective + value_weight * error^2 / 2 - entropy_weight * entropy."""
        settings, rows = self.settings, np.arange(len(outputs))
        logs = log_policy(outputs, masks)
        odds = np.exp(logs)
        ratio = np.exp(logs[rows, actions] - old_logs)
        unclipped = np.where(advantages > 0, ratio < 1 + settings.clip, ratio > 1 - settings.clip)
        push = advantages * ratio * unclipped
        entropy = -(odds * logs).sum(axis=1, keepdims=True)
        slope: Array = np.empty_like(outputs)
        slope[:, :-1] = odds * (push[:, None] + settings.entropy_weight * (logs + entropy))
        slope[rows, actions] -= push
        slope[:, -1] = settings.value_weight * (outputs[:, -1] - targets)
        return slope / len(outputs)


def log_policy(outputs: Array, masks: Array) -> Array:
    """Each action's log probability. An illegal one's is low enough never to be drawn, and finite."""
    logits = np.where(masks, outputs[:, :-1], np.float32(-1e9))
    logits -= logits.max(axis=1, keepdims=True)
    logs: Array = logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
    return logs
