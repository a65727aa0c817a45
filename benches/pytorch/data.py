"""Inputs and parameters from the formula of benches/src/bin/peer/data.rs, so that both sides start from one state."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float32] | NDArray[np.int64]


def uniform(stream: int, count: int) -> NDArray[np.float64]:
    mixed = np.arange(count, dtype=np.uint32) + np.uint32(stream << 24)
    for _ in range(3):
        mixed = (mixed ^ (mixed >> 15)) * np.uint32(747796405) + np.uint32(1)
    return (mixed >> 8).astype(np.float64) / 2.0**23 - 1.0


def fill(stream: int, shape: tuple[int, ...], scale: float = 1.0, offset: float = 0.0) -> Array:
    return (offset + scale * uniform(stream, math.prod(shape))).astype(np.float32).reshape(shape)


def labels(count: int) -> Array:
    return (5.0 * (uniform(2, count) + 1.0)).astype(np.int64)


def parameters(*layers: tuple[int, ...]) -> list[Array]:
    """A shape of rank 1 is a layer norm. Any other shape is a weight, followed by its bias."""
    arrays: list[Array] = []
    for shape in layers:
        stream, is_norm = 10 + len(arrays), len(shape) == 1
        scale = 0.1 if is_norm else 1.0 / math.sqrt(math.prod(shape[1:]))
        arrays += [fill(stream, shape, scale, float(is_norm)), fill(stream + 1, shape[:1], scale)]
    return arrays
