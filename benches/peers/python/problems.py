"""The sizes and the data of the workloads that both PyTorch and JAX run."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import data
import numpy as np
from data import Array, Shape, fill, indices
from numpy.typing import NDArray

RATE, BETA1, BETA2, EPS = 1e-3, 0.9, 0.999, 1e-8
ODE_STEPS, ODE_DT, ODE_START = 1000, 0.05, (0.97, 0.02, 0.01, 0.0)


@dataclass(frozen=True)
class Sizes:
    batch_scale: int
    batch_one: bool
    odd: bool

    def batch(self, usual: int) -> int:
        return (1 if self.batch_one else usual - self.odd) * self.batch_scale

    @property
    def attention(self) -> tuple[int, int, int, int]:
        """The transformer's batch, tokens, heads, and the width of a head."""
        return (self.batch(8), 127, 5, 51) if self.odd else (self.batch(8), 128, 4, 64)


def with_biases(*weights: Shape) -> list[Array]:
    return list(data.parameters((shape, shape[0]) for shape in weights))


def linear_layers(widths: Sequence[int]) -> list[Array]:
    return with_biases(*((outputs, inputs) for inputs, outputs in pairwise(widths)))


def training(name: str, sizes: Sizes) -> tuple[list[Array], Array, Array] | None:
    """The parameters, the input and the target."""
    match name:
        case "tiny_mlp":
            batch, widths = sizes.batch(16), (7, 31, 33, 1) if sizes.odd else (8, 32, 32, 1)
            return linear_layers(widths), fill(1, (batch, widths[0])), fill(2, (batch, 1))
        case "mlp":
            batch, widths = sizes.batch(128), (783, 509, 251, 11) if sizes.odd else (784, 512, 256, 10)
            return linear_layers(widths), fill(1, (batch, widths[0])), indices(2, (batch,), 10)
        case "cnn":
            batch, (first, second, classes) = sizes.batch(64), (15, 31, 11) if sizes.odd else (16, 32, 10)
            start = with_biases((first, 1, 3, 3), (second, first, 3, 3), (classes, second * 7 * 7))
            return start, fill(1, (batch, 1, 28, 28)), indices(2, (batch,), 10)
        case "transformer":
            batch, tokens, heads, head_width = sizes.attention
            width, hidden = heads * head_width, 1021 if sizes.odd else 1024
            start = with_biases((width,), *[(width, width)] * 4, (width,), (hidden, width), (width, hidden))
            return start, fill(1, (batch * tokens, width)), fill(2, (batch * tokens, width))
    return None


def elementwise_input(sizes: Sizes) -> Array:
    return fill(1, (sizes.batch(1 << 20),), 2.0)


def ode_rates() -> NDArray[np.float64]:
    return np.array([0.9, 0.4, 0.2, 0.05]) * (1.0 + 0.1 * data.uniform(10, 4))


def ode_step(state: Sequence[Any], rates: Sequence[Any]) -> tuple[Any, ...]:
    s, e, i, r = state
    a, b, c, d = rates[0] * s * i, rates[1] * e, rates[2] * i, rates[3] * r
    return s + (d - a) * ODE_DT, e + (a - b) * ODE_DT, i + (b - c) * ODE_DT, r + (c - d) * ODE_DT


def ode_loss(state: Sequence[Any]) -> Any:
    s, e, i, r = state
    return s * s + e * e + i * i + r * r


def matmul(name: str) -> tuple[Array, Array, str] | None:
    """The operands as they are stored, and `tn`, `nt` or `nn` for which is used transposed."""
    found = re.fullmatch(r"matmul_(\d+)x(\d+)x(\d+)(?:_(tn|nt))?", name)
    if not found:
        return None
    (m, k, n), layout = map(int, found.groups()[:3]), found[4] or "nn"
    return fill(1, (k, m) if layout == "tn" else (m, k)), fill(2, (n, k) if layout == "nt" else (k, n)), layout
