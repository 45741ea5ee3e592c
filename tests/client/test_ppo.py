"""The example's hand-written gradients are those of PPO's loss."""

import numpy as np

from ppo import Learner, Settings


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(1)
    settings = Settings(hidden=(6, 5), entropy_weight=0.3)
    learner = Learner(4, 3, settings)
    network = learner.network
    network.weights = [rng.normal(size=weight.shape) for weight in network.weights]
    network.biases = [rng.normal(size=bias.shape) for bias in network.biases]
    observations, advantages, targets = rng.normal(size=(40, 4)), rng.normal(size=40), rng.normal(size=40)
    actions, rows = rng.integers(3, size=40), np.arange(40)
    masks = (rng.random((40, 3)) < 0.7) | np.eye(3, dtype=bool)[actions]

    def policy():
        outputs = network.forward(observations)[-1]
        weights = np.exp(outputs[:, :3]) * masks
        return weights / weights.sum(axis=1, keepdims=True), outputs[:, 3]

    old = policy()[0][rows, actions] * rng.uniform(0.6, 1.4, size=40)

    def loss():
        odds, values = policy()
        ratio = odds[rows, actions] / old
        objective = np.minimum(ratio * advantages, ratio.clip(0.8, 1.2) * advantages)
        entropy = -(odds * np.log(np.where(masks, odds, 1))).sum(axis=1)
        return (-objective + 0.5 * (values - targets) ** 2 / 2 - 0.3 * entropy).mean()

    layers = network.forward(observations)
    slope = learner.loss_slope(layers[-1], masks, actions, np.log(old), advantages, targets)
    for array, gradient in zip(network.weights + network.biases, network.gradients(layers, slope), strict=True):
        for place in np.ndindex(array.shape):
            before = loss()
            array[place] += 1e-7
            assert np.isclose((loss() - before) / 1e-7, gradient[place], atol=1e-3)
            array[place] -= 1e-7
