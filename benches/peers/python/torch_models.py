"""distilgpt2 and ResNet-18 in PyTorch, as functions of their parameters in the order of Hugging Face's files."""

from collections.abc import Iterator
from itertools import islice

import torch
import torch.nn.functional as F
from data import Shape
from torch import Tensor

Layers = list[tuple[Shape, int | None]]

# Weights repeat, so that they are quick to make. A prime above the vocabulary's size keeps all rows different.
PERIOD = 65_537
VOCABULARY, WIDTH, HEADS, BLOCKS = 50257, 768, 12, 6
STAGES = [(64, 64), (64, 64), (64, 128), (128, 128), (128, 256), (256, 256), (256, 512), (512, 512)]


def gpt2_layers() -> Layers:
    def projections(*shapes: Shape) -> Layers:
        return [(shape, shape[1]) for shape in shapes]

    norm: Layers = [((WIDTH,), WIDTH)]
    attention = norm + projections((WIDTH, 3 * WIDTH), (WIDTH, WIDTH))
    feed_forward = norm + projections((WIDTH, 4 * WIDTH), (4 * WIDTH, WIDTH))
    return [((VOCABULARY, WIDTH), None), ((1024, WIDTH), None), *(attention + feed_forward) * BLOCKS, *norm]


def gpt2_hidden(p: list[Tensor], tokens: Tensor, cache: Tensor | None = None, start: int = 0) -> Tensor:
    """The features of each position. Tokens after those in the cache come one at a time."""
    (batch, count), rest = tokens.shape, iter(p[2:])

    def norm(x: Tensor) -> Tensor:
        return F.layer_norm(x, (WIDTH,), next(rest), next(rest))

    def project(x: Tensor) -> Tensor:
        weight, bias = islice(rest, 2)
        return torch.addmm(bias, x, weight)

    x = (F.embedding(tokens, p[0]) + p[1][start : start + count]).view(-1, WIDTH)
    for block in range(BLOCKS):
        q, k, v = (t.view(batch, count, HEADS, -1).transpose(1, 2) for t in project(norm(x)).split(WIDTH, 1))
        if cache is not None:
            keys, values = cache[block, :, :, :, : start + count]
            keys[:, :, start:], values[:, :, start:] = k, v
            k, v = keys, values
        attended = F.scaled_dot_product_attention(q, k, v, is_causal=start == 0)
        x = x + project(attended.transpose(1, 2).reshape(-1, WIDTH))
        x = x + project(F.gelu(project(norm(x)), approximate="tanh"))
    return norm(x)


def gpt2_loss(p: list[Tensor], tokens: Tensor, following: Tensor) -> Tensor:
    return F.cross_entropy(F.linear(gpt2_hidden(p, tokens), p[0]), following.flatten())


@torch.inference_mode()
def gpt2_generate(p: list[Tensor], prompt: Tensor, count: int) -> tuple[Tensor, int]:
    """Continues one text greedily. Returns the scores of the last new token, and the sum of them all."""
    cache = p[0].new_empty(BLOCKS, 2, 1, HEADS, prompt.shape[1] + count, WIDTH // HEADS)
    unread, start, total = prompt, 0, 0
    for _ in range(count):
        logits = F.linear(gpt2_hidden(p, unread, cache, start)[-1:], p[0])
        start, unread = start + unread.shape[1], logits.argmax(1, keepdim=True)
        total += int(unread)
    return logits, total


def resnet_layers() -> Layers:
    convolutions = [(64, 3, 7, 7)]
    for inputs, outputs in STAGES:
        convolutions += [(outputs, inputs, 3, 3), (outputs, outputs, 3, 3)]
        convolutions += [(outputs, inputs, 1, 1)] if inputs != outputs else []
    layers: Layers = []
    for shape in convolutions:
        layers += [(shape, None), (shape[:1], shape[0])]
    return [*layers, ((1000, 512), 1000)]


def resnet_statistics(p: list[Tensor]) -> list[tuple[Tensor, Tensor]]:
    """The first running mean and variance of each batch norm."""
    return [(w.new_zeros(len(w)), w.new_ones(len(w))) for w in p if w.dim() == 4]


def resnet_logits(p: list[Tensor], statistics: list[tuple[Tensor, Tensor]], x: Tensor, training: bool) -> Tensor:
    rest: Iterator[Tensor] = iter(p)
    running = iter(statistics)

    def normalised_convolution(x: Tensor, stride: int) -> Tensor:
        weight, gain, bias = islice(rest, 3)
        x = F.conv2d(x, weight, stride=stride, padding=weight.shape[-1] // 2)
        return F.batch_norm(x, *next(running), gain, bias, training=training)

    x = F.max_pool2d(normalised_convolution(x, 2).relu_(), 3, 2, 1)
    for inputs, outputs in STAGES:
        y = normalised_convolution(normalised_convolution(x, outputs // inputs).relu_(), 1)
        x = y.add_(x if inputs == outputs else normalised_convolution(x, 2)).relu_()
    return F.linear(F.adaptive_avg_pool2d(x, 1).flatten(1), *rest)
