"""Times PyTorch on the workloads of ../README.md, on a CPU or a GPU."""

import argparse
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import data
import problems
import torch
import torch.nn.functional as F
import torch_models as models
import torch_steps as steps
from problems import BETA1, BETA2, EPS, RATE, Sizes
from protocol import Fresh, Workload, read_options, serve
from torch import Tensor

# torch.compile unrolls a Python loop, so it compiles this many Euler steps and runs them again and again.
ODE_CHUNK = 20


def norm(tensor: Tensor | None) -> float:
    assert tensor is not None
    return data.norm(tensor.cpu())


def stateless(run: Callable[[], tuple[Tensor, Any]]) -> Fresh:
    """`run` gives the tensor to probe, and the loss."""
    return lambda: Workload(lambda: run()[1], lambda: data.summary(run()[0].cpu()))


def train_eagerly(loss_of: steps.Loss, p: list[Tensor], optimizer: Any, x: Tensor, y: Tensor) -> Workload:
    for w in p:
        w.requires_grad_()

    def step() -> Tensor:
        optimizer.zero_grad()
        loss = loss_of(p, x, y)
        torch.autograd.backward(loss)
        optimizer.step()
        return loss.detach()

    return Workload(step, lambda: [norm(w.grad) for w in p], trains=True)


@dataclass(frozen=True)
class Peer:
    mode: str
    device: str
    sizes: Sizes

    def tensor(self, array: data.Array) -> Tensor:
        tensor = torch.tensor(array, device=self.device)
        if self.mode == "f64" and tensor.is_floating_point():
            tensor = tensor.double()
        # On a CPU, convolution and pooling are faster with the channels last.
        if tensor.dim() == 4 and self.device == "cpu":
            tensor = torch.empty_like(tensor, memory_format=torch.channels_last).copy_(tensor)
        return tensor

    def compiled(self, function: Callable[..., Any], state: list[Tensor]) -> Callable[..., Any]:
        """On a GPU the result replays a CUDA graph, which needs to know the tensors that stay in place."""
        if self.device == "cpu":
            return torch.compile(function, fullgraph=True, dynamic=False, options={"cpp_wrapper": True})
        for tensor in state:
            torch._dynamo.mark_static_address(tensor)
        return torch.compile(function, fullgraph=True, dynamic=False, mode="reduce-overhead")

    def train(self, loss_of: steps.Loss, start: list[data.Array], x: Tensor, y: Tensor) -> Fresh:
        def fresh() -> Workload:
            p = [self.tensor(array) for array in start]
            return train_eagerly(loss_of, p, torch.optim.Adam(p, RATE, (BETA1, BETA2), EPS, fused=True), x, y)

        return self.train_compiled(loss_of, start, x, y) if self.mode == "compiled" else fresh

    def train_compiled(self, loss_of: steps.Loss, start: list[data.Array], x: Tensor, y: Tensor) -> Fresh:
        """Forward, backward and Adam are one graph."""
        p, means, squares = ([self.tensor(array) for array in start] for _ in range(3))
        count = torch.zeros((), device=self.device)

        def update() -> Any:
            grads, loss = torch.func.grad_and_value(loss_of)(p, x, y)
            count.add_(1)
            rate, spread = RATE / (1 - BETA1**count), 1 / (1 - BETA2**count)
            for w, m, v, g in zip(p, means, squares, grads, strict=True):
                m.copy_(BETA1 * m + (1 - BETA1) * g)
                v.copy_(BETA2 * v + (1 - BETA2) * g * g)
                w.sub_(rate * m / ((v * spread).sqrt() + EPS))
            return loss

        step = self.compiled(update, [*p, *means, *squares, count, x, y])

        def fresh() -> Workload:
            for w, array in zip(p, start, strict=True):
                w.copy_(self.tensor(array))
            for tensor in (*means, *squares, count):
                tensor.zero_()
            # After one step the first moment is the gradient times 1 - beta1.
            return Workload(step, lambda: [norm(m) / (1 - BETA1) for m in means], trains=True)

        return fresh

    def elementwise(self) -> Fresh:
        x = self.tensor(problems.elementwise_input(self.sizes))
        if self.mode == "compiled":
            return stateless(self.compiled(lambda: torch.func.grad_and_value(steps.chain)(x), [x]))
        x.requires_grad_()

        def run() -> tuple[Tensor, Tensor]:
            loss = steps.chain(x)
            return torch.autograd.grad(loss, x)[0], loss.detach()

        return stateless(run)

    def scalar_ode(self) -> Fresh:
        def scalars(values: Any) -> list[Tensor]:
            return [torch.tensor(v, dtype=torch.float64, device=self.device, requires_grad=True) for v in values]

        rates, start = scalars(problems.ode_rates()), tuple(scalars(problems.ODE_START))

        def chunk(state: Sequence[Tensor]) -> Sequence[Tensor]:
            for _ in range(ODE_CHUNK):
                state = problems.ode_step(state, rates)
            return state

        advance = self.compiled(chunk, []) if self.mode == "compiled" else chunk

        def run() -> tuple[Sequence[Tensor], Tensor]:
            state: Sequence[Tensor] = start
            for _ in range(problems.ODE_STEPS // ODE_CHUNK):
                state = advance(state)
            loss = problems.ode_loss(state)
            return torch.autograd.grad(loss, rates), loss.detach()

        return lambda: Workload(lambda: run()[1], lambda: [float(slope) for slope in run()[0]])

    def matmul(self, left: data.Array, right: data.Array, layout: str) -> Fresh:
        a, b = self.tensor(left), self.tensor(right)
        a, b = a.T if layout == "tn" else a, b.T if layout == "nt" else b
        product = a.new_zeros(a.shape[0], b.shape[1])

        def step() -> None:
            torch.mm(a, b, out=product)

        return lambda: Workload(step, lambda: data.summary(product.cpu()))

    def gpt2(self, trains: bool) -> Workload:
        p = [self.tensor(array) for array in data.parameters(models.gpt2_layers(), models.PERIOD)]
        if not trains:
            prompt = self.tensor(data.indices(1, (1, 8), models.VOCABULARY))
            return stateless(lambda: models.gpt2_generate(p, prompt, 20))()
        x, y = (self.tensor(data.indices(stream, (self.sizes.batch(2), 128), models.VOCABULARY)) for stream in (1, 2))
        return train_eagerly(models.gpt2_loss, p, torch.optim.AdamW(p, 5e-5, fused=True), x, y)

    def resnet(self, trains: bool) -> Workload:
        p = [self.tensor(array) for array in data.parameters(models.resnet_layers(), models.PERIOD)]
        statistics, batch = models.resnet_statistics(p), self.sizes.batch(8) if trains else 1
        x, y = self.tensor(data.fill(1, (batch, 3, 224, 224))), self.tensor(data.indices(2, (batch,), 1000))
        if not trains:
            return stateless(torch.inference_mode()(lambda: (models.resnet_logits(p, statistics, x, False), None)))()

        def loss_of(p: list[Tensor], x: Tensor, y: Tensor) -> Tensor:
            return F.cross_entropy(models.resnet_logits(p, statistics, x, True), y)

        return train_eagerly(loss_of, p, torch.optim.SGD(p, 1e-3, momentum=0.9, fused=True), x, y)

    def prepare(self, name: str) -> Fresh | None:
        if problem := problems.training(name, self.sizes):
            start, x, y = problem
            return self.train(steps.loss_of(name, self.sizes), start, self.tensor(x), self.tensor(y))
        if operands := problems.matmul(name):
            return self.matmul(*operands)
        if (found := re.fullmatch(r"pass_([a-z]+)_(\d+)", name)) and found[1] in steps.PASSES:
            rows = self.tensor(data.fill(1, (int(found[2]), 4096), 1.0, 0.5))
            others, apply = -0.5 * rows, steps.PASSES[found[1]]
            return stateless(lambda: (apply(rows, others), None))
        match name:
            case "elementwise":
                return self.elementwise()
            case "scalar_ode":
                return self.scalar_ode()
            case "gpt2_finetune" | "gpt2_generate" if self.mode != "compiled":
                return lambda: replace(self.gpt2(trains=name == "gpt2_finetune"), is_slow=True)
            case "resnet_train" | "resnet_infer" if self.mode != "compiled":
                return lambda: replace(self.resnet(trains=name == "resnet_train"), is_slow=True)
        return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["eager", "compiled", "f64"], help="f64 is eager, and gives the right answers")
    parser.add_argument("--device", default="cpu")
    options, sizes = read_options(parser)
    if threads := os.environ.get("PEERS_THREADS"):
        torch.set_num_threads(int(threads))
    # Equal precision: by default, PyTorch's convolutions round their inputs to TF32.
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    wait = None if options.device == "cpu" else lambda: torch.cuda.synchronize(options.device)
    serve(Peer(options.mode, options.device, sizes).prepare, wait)


if __name__ == "__main__":
    main()
