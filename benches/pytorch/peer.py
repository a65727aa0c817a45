"""Times PyTorch on the workloads of benches/src/bin/peer, with the same options, timing loop and line protocol."""

import argparse
import functools
import json
import os
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import data
import torch
import workloads
from torch import Tensor

RATE, BETA1, BETA2, EPS = 1e-3, 0.9, 0.999, 1e-8
EPISODE = 200


@dataclass
class Workload:
    step: Callable[[], Tensor | None]  # Gives the loss, if there is one, without waiting for it.
    probe: Callable[[], list[float]]  # Describes the first step.
    trains: bool


def norm(tensor: Tensor | None) -> float:
    assert tensor is not None
    return float(tensor.double().square().sum().sqrt())


def stateless(run: Callable[[], tuple[Tensor, Tensor | None]]) -> Callable[[], Workload]:
    """`run` gives the tensor to probe, and the loss."""

    def probe() -> list[float]:
        result = run()[0].flatten()
        return [norm(result), float(result[0]), float(result[-1])]

    return lambda: Workload(lambda: run()[1], probe, trains=False)


@dataclass(frozen=True)
class Peer:
    mode: str
    device: str
    batch_scale: int

    def tensor(self, array: data.Array) -> Tensor:
        tensor = torch.tensor(array, device=self.device)
        if self.mode == "f64" and tensor.is_floating_point():
            tensor = tensor.double()
        # On a CPU, convolution and pooling are faster with the channels last.
        if tensor.dim() == 4 and self.device == "cpu":
            tensor = torch.empty_like(tensor, memory_format=torch.channels_last).copy_(tensor)
        return tensor

    def compiled(self, function: Callable[[], Any], state: list[Tensor]) -> Callable[[], Any]:
        """On a GPU the result replays a CUDA graph, which needs to know the tensors that stay in place."""
        for tensor in state:
            torch._dynamo.mark_static_address(tensor)
        return torch.compile(function, fullgraph=True, dynamic=False, mode="reduce-overhead")

    def train_eagerly(self, loss_of: workloads.Loss, start: list[data.Array], x: Tensor, y: Tensor) -> Workload:
        p = [self.tensor(array).requires_grad_() for array in start]
        adam = torch.optim.Adam(p, RATE, (BETA1, BETA2), EPS, fused=True)

        def step() -> Tensor:
            adam.zero_grad()
            loss = loss_of(p, x, y)
            torch.autograd.backward(loss)
            adam.step()
            return loss.detach()

        return Workload(step, lambda: [norm(w.grad) for w in p], trains=True)

    def train_compiled(
        self, loss_of: workloads.Loss, start: list[data.Array], x: Tensor, y: Tensor
    ) -> Callable[[], Workload]:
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

    def elementwise(self) -> Callable[[], Workload]:
        x = self.tensor(data.fill(1, (self.batch_scale << 20,), 2.0))
        if self.mode == "compiled":
            return stateless(self.compiled(lambda: torch.func.grad_and_value(workloads.chain)(x), [x]))
        x.requires_grad_()

        def run() -> tuple[Tensor, Tensor]:
            loss = workloads.chain(x)
            return torch.autograd.grad(loss, x)[0], loss.detach()

        return stateless(run)

    def prepare(self, name: str) -> Callable[[], Workload] | None:
        """Returns what makes the workload in its starting state."""
        if problem := workloads.training(name, self.batch_scale):
            loss_of, start, x, y = problem[0], problem[1], self.tensor(problem[2]), self.tensor(problem[3])
            if self.mode == "compiled":
                return self.train_compiled(loss_of, start, x, y)
            return lambda: self.train_eagerly(loss_of, start, x, y)
        if (found := re.fullmatch(r"pass_([a-z]+)_(\d+)", name)) and found[1] in workloads.PASSES:
            x = self.tensor(data.fill(1, (int(found[2]), 4096), 1.0, 0.5))
            y, apply = -0.5 * x, workloads.PASSES[found[1]]
            return stateless(lambda: (apply(x, y), None))
        return self.elementwise() if name == "elementwise" else None

    def time(self, step: Callable[[], Tensor | None], count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            step()
        if self.device != "cpu":
            torch.cuda.synchronize(self.device)
        return time.perf_counter() - start

    def measure(self, fresh: Callable[[], Workload], seconds: float) -> dict[str, object]:
        samples: list[float] = []
        spent, block, block_seconds = 0.0, 1, 1e-3 if self.device == "cpu" else 1e-2
        while True:
            work = fresh()
            losses = [read_loss(work)]
            probe = work.probe()
            losses += [read_loss(work), read_loss(work)]
            self.time(work.step, 1)
            done = 0
            while not work.trains or done + block <= EPISODE:
                elapsed = self.time(work.step, block)
                samples.append(elapsed / block)
                spent, done = spent + elapsed, done + block
                block = max(1, min(100, int(block_seconds / samples[-1])))
                if spent >= seconds and len(samples) >= 3:
                    return {"ns": sorted(samples)[len(samples) // 2] * 1e9, "losses": losses, "probe": probe}


def read_loss(work: Workload) -> float:
    loss = work.step()
    return 0.0 if loss is None else float(loss)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["eager", "compiled", "f64"], help="f64 is eager, and gives the right answers")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--batch-scale", type=int, default=1)
    peer = Peer(**vars(parser.parse_args()))
    if threads := os.environ.get("PEERS_THREADS"):
        torch.set_num_threads(int(threads))
    # Equal precision: by default, PyTorch's convolutions round their inputs to TF32.
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.benchmark = True

    prepare = functools.cache(peer.prepare)
    for line in sys.stdin:
        name, seconds = line.split()
        fresh = prepare(name)
        print(json.dumps(peer.measure(fresh, float(seconds)) if fresh else {"skip": "unknown workload"}), flush=True)


if __name__ == "__main__":
    main()
