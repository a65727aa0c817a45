"""The options, the timing loop and the line protocol of ../README.md."""

import argparse
import functools
import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from problems import Sizes

# How many steps a model trains for before it starts afresh, so that all libraries are timed on like values.
EPISODE = 200


@dataclass
class Workload:
    step: Callable[[], Any]  # Gives the loss, if there is one.
    probe: Callable[[], list[float]]  # Describes the first step.
    trains: bool = False
    is_slow: bool = False  # It is set up and checked once, and goes on from round to round.


# Makes a workload in its starting state.
Fresh = Callable[[], Workload]


def read_options(parser: argparse.ArgumentParser) -> tuple[argparse.Namespace, Sizes]:
    parser.add_argument("--batch-scale", type=int, default=1)
    parser.add_argument("--batch-one", action="store_true")
    parser.add_argument("--odd", action="store_true")
    options = parser.parse_args()
    return options, Sizes(options.batch_scale, options.batch_one, options.odd)


class Timer:
    """`wait` is for a device that works behind the host's back, and returns when it is idle."""

    def __init__(self, wait: Callable[[], None] | None) -> None:
        self.wait = wait
        # On a GPU a block is longer, so that the wait at its end is a small part of it.
        self.block_seconds = 1e-2 if wait else 1e-3
        self.kept: dict[Fresh, tuple[Workload, dict[str, list[float]]]] = {}

    def time(self, step: Callable[[], Any], count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            step()
        if self.wait:
            self.wait()
        return time.perf_counter() - start

    def start(self, fresh: Fresh) -> tuple[Workload, dict[str, list[float]]]:
        """Takes the first three steps, which show whether a workload is right and warm it up."""
        work = fresh()
        losses = [read_loss(work)]
        probe = work.probe()
        started = work, {"losses": [*losses, read_loss(work), read_loss(work)], "probe": probe}
        if work.is_slow:
            self.kept[fresh] = started
        else:
            self.time(work.step, 1)
        return started

    def round(self, fresh: Fresh, seconds: float) -> dict[str, object]:
        samples: list[float] = []
        spent, block = 0.0, 1
        while True:
            (work, evidence), done = self.kept.get(fresh) or self.start(fresh), 0
            while work.is_slow or not work.trains or done + block <= EPISODE:
                elapsed = self.time(work.step, block)
                samples.append(elapsed / block)
                spent, done = spent + elapsed, done + block
                block = max(1, min(100, int(self.block_seconds / samples[-1])))
                if spent >= seconds and len(samples) >= (1 if work.is_slow else 3):
                    return {"ns": sorted(samples)[len(samples) // 2] * 1e9, **evidence}


def read_loss(work: Workload) -> float:
    loss = work.step()
    return 0.0 if loss is None else float(loss)


def serve(prepare: Callable[[str], Fresh | None], wait: Callable[[], None] | None = None) -> None:
    """`prepare` runs once for each name, and gives nothing for one that it does not know."""
    prepare, timer = functools.cache(prepare), Timer(wait)
    for line in sys.stdin:
        name, seconds = line.split()
        fresh = prepare(name)
        print(json.dumps(timer.round(fresh, float(seconds)) if fresh else {"skip": "unknown workload"}), flush=True)
