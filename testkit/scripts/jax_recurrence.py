"""A recurrent cell, whose state starts out as integers."""

import jax
import jax.numpy as jnp

SETTINGS = {"batch": 4, "steps": 12, "features": 8, "state": 16, "rate": 0.1}


def initialize(features, state):
    return {
        "inward": jnp.full((features, state), 0.1),
        "around": jnp.eye(state) * 0.5,
        "outward": jnp.ones((state, 1)),
    }


def unroll(weights, inputs):
    def cell(state, x):
        mixed = x @ weights["inward"] + state @ weights["around"]
        return jnp.tanh(mixed), mixed

    start = jnp.full((SETTINGS["batch"], SETTINGS["state"]), 0, dtype="int32")
    last, _ = jax.lax.scan(cell, start, inputs)
    return last @ weights["outward"]


def loss(weights, inputs, targets):
    penalty = sum(jnp.sum(value**2) for value in weights.values())
    return jnp.mean((unroll(weights, inputs) - targets) ** 2) + 0.01 * penalty


def describe(weights):
    for name, value in weights.items():
        print(f"{name}: {value.shape} {value.dtype}")


def train():
    weights = initialize(SETTINGS["features"], SETTINGS["state"])
    describe(weights)
    inputs = jnp.ones((SETTINGS["steps"], SETTINGS["batch"], SETTINGS["features"]))
    targets = jnp.zeros((SETTINGS["batch"], 1))
    for epoch in range(5):
        value, slopes = jax.value_and_grad(loss)(weights, inputs, targets)
        weights = {name: weights[name] - SETTINGS["rate"] * slopes[name] for name in weights}
        print(epoch, float(value))


if __name__ == "__main__":
    train()
