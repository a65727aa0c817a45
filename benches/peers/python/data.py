"""Inputs and parameters from a formula, so that every library starts from the same numbers."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float32] | NDArray[np.int64]
Shape: TypeAlias = tuple[int, ...]


def uniform(stream: int, count: int) -> NDArray[np.float64]:
    """The start of a stream of numbers from -1 up to 1."""
    mixed = np.arange(count, dtype=np.uint32) + np.uint32(stream << 24)
    for _ in range(3):
        mixed = (mixed ^ (mixed >> 15)) * np.uint32(747796405) + np.uint32(1)
    return (mixed >> 8).astype(np.float64) / 2.0**23 - 1.0


def fill(stream: int, shape: Shape, scale: float = 1.0, offset: float = 0.0, period: int | None = None) -> Array:
    """With a period, the stream starts over after that many values."""
    count = math.prod(shape)
    return np.resize((offset + scale * uniform(stream, min(count, period or count))).astype(np.float32), shape)


def indices(stream: int, shape: Shape, limit: int) -> Array:
    return (limit / 2 * (uniform(stream, math.prod(shape)) + 1.0)).astype(np.int64).reshape(shape)


def parameters(layers: Iterable[tuple[Shape, int | None]], period: int | None = None) -> Iterator[Array]:
    """A layer is its weight's shape and the length of its bias, if it has one. A weight of rank 1 is a norm's gain."""
    stream = 10
    for shape, bias in layers:
        is_gain = len(shape) == 1
        scale = 0.1 if is_gain else 1.0 / math.sqrt(math.prod(shape[1:]))
        yield fill(stream, shape, scale, float(is_gain), period)
        if bias:
            yield fill(stream + 1, (bias,), scale)
        stream += 2 if bias else 1


def norm(values: Any) -> float:
    return math.sqrt(np.square(np.asarray(values), dtype=np.float64).sum())


def summary(values: Any) -> list[float]:
    """The probe of a single array: its norm, its first element and its last."""
    flat = np.asarray(values).ravel()
    return [norm(flat), float(flat[0]), float(flat[-1])]
