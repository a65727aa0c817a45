"""The losses of the small workloads, in PyTorch."""

from collections.abc import Callable
from functools import partial

import torch.nn.functional as F
from problems import Sizes
from torch import Tensor

Loss = Callable[[list[Tensor], Tensor, Tensor], Tensor]


def linear(x: Tensor, p: list[Tensor], layer: int) -> Tensor:
    return F.linear(x, p[2 * layer], p[2 * layer + 1])


def tiny_mlp(p: list[Tensor], x: Tensor, y: Tensor) -> Tensor:
    return F.mse_loss(linear(linear(linear(x, p, 0).tanh(), p, 1).tanh(), p, 2), y)


def mlp(p: list[Tensor], x: Tensor, y: Tensor) -> Tensor:
    return F.cross_entropy(linear(linear(linear(x, p, 0).relu(), p, 1).relu(), p, 2), y)


def cnn(p: list[Tensor], x: Tensor, y: Tensor) -> Tensor:
    h = F.max_pool2d(F.conv2d(x, p[0], p[1], padding=1).relu(), 2)
    h = F.max_pool2d(F.conv2d(h, p[2], p[3], padding=1).relu(), 2)
    return F.cross_entropy(linear(h.flatten(1), p, 2), y)


def transformer(heads: tuple[int, ...], p: list[Tensor], x: Tensor, y: Tensor) -> Tensor:
    rows, width = x.shape
    h = F.layer_norm(x, (width,), p[0], p[1])
    q, k, v = (linear(h, p, layer).view(*heads).transpose(1, 2) for layer in (1, 2, 3))
    mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
    x = x + linear(mixed.transpose(1, 2).reshape(rows, width), p, 4)
    h = F.gelu(linear(F.layer_norm(x, (width,), p[10], p[11]), p, 6), approximate="tanh")
    return F.mse_loss(x + linear(h, p, 7), y)


def loss_of(name: str, sizes: Sizes) -> Loss:
    losses: dict[str, Loss] = {"tiny_mlp": tiny_mlp, "mlp": mlp, "cnn": cnn}
    return partial(transformer, sizes.attention) if name == "transformer" else losses[name]


def chain(x: Tensor) -> Tensor:
    return ((((x * x * -0.5).exp() * x.tanh()) + x).sigmoid() * x).sum()


# Each is one pass over memory. `copy` is the yardstick for the others.
PASSES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "copy": lambda x, _: x.clone(),
    "relu": lambda x, _: x.relu(),
    "add": lambda x, y: x + y,
    "sum": lambda x, _: x.sum(),
    "rowsum": lambda x, _: x.sum(1),
    "columnsum": lambda x, _: x.sum(0),
}
