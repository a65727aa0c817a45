"""The workloads of benches/src/bin/peer, as PyTorch functions and their data."""

from collections.abc import Callable

import torch.nn.functional as F
from data import Array, fill, labels, parameters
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


def transformer(p: list[Tensor], x: Tensor, y: Tensor) -> Tensor:
    h = F.layer_norm(x, (256,), p[0], p[1])
    q, k, v = (linear(h, p, layer).view(-1, 128, 4, 64).transpose(1, 2) for layer in (1, 2, 3))
    mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
    x = x + linear(mixed.transpose(1, 2).reshape(-1, 256), p, 4)
    h = F.gelu(linear(F.layer_norm(x, (256,), p[10], p[11]), p, 6), approximate="tanh")
    return F.mse_loss(x + linear(h, p, 7), y)


def training(name: str, scale: int) -> tuple[Loss, list[Array], Array, Array] | None:
    """The loss, the parameters, the input and the target, with `scale` times the usual batch."""
    match name:
        case "tiny_mlp":
            return tiny_mlp, parameters((32, 8), (32, 32), (1, 32)), fill(1, (16 * scale, 8)), fill(2, (16 * scale, 1))
        case "mlp":
            return mlp, parameters((512, 784), (256, 512), (10, 256)), fill(1, (128 * scale, 784)), labels(128 * scale)
        case "cnn":
            start = parameters((16, 1, 3, 3), (32, 16, 3, 3), (10, 1568))
            return cnn, start, fill(1, (64 * scale, 1, 28, 28)), labels(64 * scale)
        case "transformer":
            start = parameters((256,), *[(256, 256)] * 4, (256,), (1024, 256), (256, 1024))
            return transformer, start, fill(1, (1024 * scale, 256)), fill(2, (1024 * scale, 256))
    return None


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
