"""Times JAX on the workloads of ../README.md. A step is one jitted function, which updates its buffers in place."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

import data
import jax
import jax.numpy as jnp
import problems
from jax import Array, lax
from problems import BETA1, BETA2, EPS, RATE, Sizes
from protocol import Fresh, Workload, read_options, serve

Loss = Callable[[list[Array], Array, Array], Array]
# The parameters, their first and second moments, and the count of steps.
State = tuple[list[Array], list[Array], list[Array], Array]


def linear(x: Array, p: list[Array], layer: int) -> Array:
    return x @ p[2 * layer] + p[2 * layer + 1]


def mse(out: Array, y: Array) -> Array:
    return jnp.square(out - y).mean()


def cross_entropy(logits: Array, y: Array) -> Array:
    return -jnp.take_along_axis(jax.nn.log_softmax(logits), y[:, None], 1).mean()


def tiny_mlp(p: list[Array], x: Array, y: Array) -> Array:
    return mse(linear(jnp.tanh(linear(jnp.tanh(linear(x, p, 0)), p, 1)), p, 2), y)


def mlp(p: list[Array], x: Array, y: Array) -> Array:
    return cross_entropy(linear(jax.nn.relu(linear(jax.nn.relu(linear(x, p, 0)), p, 1)), p, 2), y)


def conv_relu_pool(x: Array, w: Array, b: Array) -> Array:
    h = jax.nn.relu(lax.conv_general_dilated(x, w, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")) + b)
    n, rows, columns, channels = h.shape
    return h.reshape(n, rows // 2, 2, columns // 2, 2, channels).max((2, 4))


def cnn(p: list[Array], x: Array, y: Array) -> Array:
    h = conv_relu_pool(conv_relu_pool(x.reshape(-1, 28, 28, 1), p[0], p[1]), p[2], p[3])
    return cross_entropy(linear(h.transpose(0, 3, 1, 2).reshape(len(x), -1), p, 2), y)


def layer_norm(x: Array, gain: Array, bias: Array) -> Array:
    centred = x - x.mean(-1, keepdims=True)
    return centred * lax.rsqrt(jnp.square(centred).mean(-1, keepdims=True) + 1e-5) * gain + bias


def attention(q: Array, k: Array, v: Array) -> Array:
    _, tokens, _, head_width = q.shape
    q, k, v = (t.transpose(0, 2, 1, 3) for t in (q, k, v))
    scores = jnp.where(jnp.tri(tokens, dtype=bool), (q * head_width**-0.5) @ k.swapaxes(2, 3), -1e9)
    return (jax.nn.softmax(scores) @ v).transpose(0, 2, 1, 3)


def transformer(heads: tuple[int, ...], p: list[Array], x: Array, y: Array) -> Array:
    h = layer_norm(x, p[0], p[1])
    mixed = attention(*(linear(h, p, layer).reshape(heads) for layer in (1, 2, 3)))
    x = x + linear(mixed.reshape(x.shape), p, 4)
    h = jax.nn.gelu(linear(layer_norm(x, p[10], p[11]), p, 6), approximate=True)
    return mse(x + linear(h, p, 7), y)


def train(loss_of: Loss, parameters: list[data.Array], inputs: data.Array, targets: data.Array) -> Fresh:
    start = [array.transpose(2, 3, 1, 0) if array.ndim == 4 else array.T for array in parameters]
    x, y = jnp.array(inputs), jnp.array(targets)

    @partial(jax.jit, donate_argnums=0)
    def update(state: State, x: Array, y: Array) -> tuple[State, Array]:
        p, means, squares, count = state
        loss, grads = jax.value_and_grad(loss_of)(p, x, y)
        count = count + 1
        rate, spread = RATE / (1 - BETA1**count), 1 / (1 - BETA2**count)
        means = [BETA1 * m + (1 - BETA1) * g for m, g in zip(means, grads, strict=True)]
        squares = [BETA2 * v + (1 - BETA2) * g * g for v, g in zip(squares, grads, strict=True)]
        p = [w - rate * m / (jnp.sqrt(v * spread) + EPS) for w, m, v in zip(p, means, squares, strict=True)]
        return (p, means, squares, count), loss

    def fresh() -> Workload:
        p, means, squares = ([jnp.array(array * keep) for array in start] for keep in (1, 0, 0))
        state = p, means, squares, jnp.zeros((), jnp.float32)

        def step() -> Array:
            nonlocal state
            state, loss = update(state, x, y)
            return loss.block_until_ready()

        # After one step the first moment is the gradient times 1 - beta1.
        return Workload(step, lambda: [data.norm(m) / (1 - BETA1) for m in state[1]], trains=True)

    return fresh


def stateless(function: Callable[[Array], Array], values: Any, probe: Callable[[Array], list[float]]) -> Fresh:
    run, argument = jax.jit(jax.value_and_grad(function)), jnp.array(values)
    return lambda: Workload(lambda: run(argument)[0].block_until_ready(), lambda: probe(run(argument)[1]))


def chain(x: Array) -> Array:
    return (jax.nn.sigmoid(jnp.exp(x * x * -0.5) * jnp.tanh(x) + x) * x).sum()


def integrate(rates: Array) -> Array:
    each, start = tuple(rates), tuple(jnp.float64(value) for value in problems.ODE_START)
    end, _ = lax.scan(lambda state, _: (problems.ode_step(state, each), None), start, length=problems.ODE_STEPS)
    return problems.ode_loss(end)


def matmul(left: data.Array, right: data.Array, layout: str) -> Fresh:
    a, b = jnp.array(left), jnp.array(right)
    run = jax.jit(lambda a, b: (a.T if layout == "tn" else a) @ (b.T if layout == "nt" else b))

    def step() -> None:
        run(a, b).block_until_ready()

    return lambda: Workload(step, lambda: data.summary(run(a, b)))


def prepare(sizes: Sizes, name: str) -> Fresh | None:
    jax.config.update("jax_enable_x64", name == "scalar_ode")
    if problem := problems.training(name, sizes):
        losses: dict[str, Loss] = {"tiny_mlp": tiny_mlp, "mlp": mlp, "cnn": cnn}
        return train(losses.get(name) or partial(transformer, sizes.attention), *problem)
    if name == "elementwise":
        return stateless(chain, problems.elementwise_input(sizes), data.summary)
    if name == "scalar_ode":
        return stateless(integrate, problems.ode_rates(), lambda slopes: slopes.tolist())
    operands = problems.matmul(name)
    return matmul(*operands) if operands else None


def main() -> None:
    _, sizes = read_options(argparse.ArgumentParser(description=__doc__))
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    serve(partial(prepare, sizes))


if __name__ == "__main__":
    main()
