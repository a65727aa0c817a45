"""Interleaved rounds."""

import time
from contextlib import closing
from dataclasses import dataclass

from . import answers, prepare
from .catalog import PEERS, SIZES, WORKLOADS, label, takes_part
from .results import Cell, Row
from .worker import Answer, Failure, Worker

# Long enough for the pool of the worker that has just answered to stop spinning.
PAUSE_SECONDS = 0.02


@dataclass(frozen=True)
class Plan:
    commands: dict[str, list[str]]
    expected: dict[str, Answer]
    rounds: int
    seconds: float
    timeout: float


class Contest:
    """One process for each library, at one size and thread count."""

    def __init__(self, plan: Plan, size: str, threads: int) -> None:
        self.plan, self.size, self.threads = plan, size, threads
        self.workers: dict[str, Worker] = {}

    def measure(self, workload: str) -> Row:
        cells = {name: Cell() for name in self.plan.commands if takes_part(name, workload)}
        names = list(cells)
        for turn in range(self.plan.rounds if names else 0):
            first = turn * max(1, len(names) // self.plan.rounds) % len(names)
            for name in names[first:] + names[:first]:
                if not cells[name].has_stopped:
                    self.take_turn(name, workload, cells[name])
        return Row(workload, self.size, self.threads, cells)

    def take_turn(self, name: str, workload: str, cell: Cell) -> None:
        is_matmul = WORKLOADS[workload].group == "matmul"
        try:
            worker = self.worker(name)
            answer = worker.ask(workload, self.plan.seconds / (4 if is_matmul else 1), self.plan.timeout)
            if "skip" in answer:
                if name not in PEERS:
                    raise Failure(f"declines: {answer['skip']}")
                cell.skip = str(answer["skip"])
                return
            answers.check(name, workload, answer, self.plan.expected[label(workload, self.size)])
        except Failure as failure:
            cell.error = str(failure)
            if name in self.workers:
                self.workers.pop(name).close()
            return
        cell.rounds_ns.append(answer["ns"])
        if answers.is_number(answer.get("faults")):
            cell.faults.append(answer["faults"])
        # The products share a process, so its peak is none of theirs.
        cell.peak_rss_mib = None if is_matmul else worker.peak_rss_mib()
        time.sleep(PAUSE_SECONDS)

    def worker(self, name: str) -> Worker:
        if name not in self.workers:
            pool_size = 1 if name in PEERS and PEERS[name].has_one_thread else self.threads
            self.workers[name] = prepare.start(self.plan.commands[name] + SIZES[self.size], self.threads, pool_size)
        return self.workers[name]

    def close(self) -> None:
        for worker in self.workers.values():
            worker.close()


def peak_gflops(threads: int, timeout: float) -> float:
    with closing(prepare.start([prepare.built("peak")], threads, threads)) as worker:
        return float(worker.ask("fma", 0.3, timeout)["gflops"])
