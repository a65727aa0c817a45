"""Times shapegrad beside PyTorch in interleaved rounds, and checks each answer against PyTorch in f64."""

import argparse
import asyncio
import statistics
import sys
import time
from pathlib import Path
from typing import Any

from process import Failure, Process
from report import Report, table

OURS, CAPTURED, EAGER, COMPILED, EXACT = "shapegrad", "shapegrad captured", "PyTorch eager", "PyTorch compiled", "f64"
WGPU = "shapegrad on wgpu"
TIMED = [OURS, CAPTURED, EAGER, COMPILED, WGPU]
# How many times as fast as eager PyTorch each should be.
GOALS = {"tiny_mlp": 3, "mlp": 3, "elementwise": 3, "cnn": 1, "transformer": 1}
# How many arrays of the input's size each pass reads or writes.
PASSES = {"copy": 2, "relu": 2, "add": 3, "sum": 1, "rowsum": 1, "columnsum": 1}
ROW_BYTES = 4 * 4096

Case = tuple[str, int]  # A workload, and the multiple of its usual batch.


def require_agreement(answer: Any, exact: Any) -> None:
    """The floor is for gradients that are zero but for rounding."""
    for part, relative, floor in [("losses", 1e-4, 0), ("probe", 1e-3, 1e-6 * max(map(abs, exact["probe"])))]:
        pairs = zip(answer[part], exact[part], strict=False)
        if len(answer[part]) != len(exact[part]) or not all(abs(a - b) <= relative * abs(b) + floor for a, b in pairs):
            raise Failure(f"wrong {part}: {answer[part]}, not {exact[part]}")


class Benchmark:
    def __init__(self, bundle: Path, scratch: Path, options: argparse.Namespace, report: Report) -> None:
        self.options, self.report = options, report
        self.timed = [peer for peer in TIMED if peer != WGPU or not options.no_wgpu]
        ours = [str(scratch / "bin/peer"), "--device"]
        torch = [sys.executable, str(bundle / "pytorch/peer_torch.py"), "--device", options.torch_device]
        commands = {OURS: [*ours, "cuda"], CAPTURED: [*ours, "cuda", "--capture"], WGPU: [*ours, "wgpu"]}
        commands |= {EAGER: [*torch, "eager"], COMPILED: [*torch, "compiled"], EXACT: [*torch, "f64"]}
        self.peers = {
            (peer, scale): Process([*command, "--batch-scale", str(scale)], {}, answers=True)
            for peer, command in commands.items()
            for scale in options.scales
        }
        self.steps = [(workload, scale) for scale in options.scales for workload in options.workloads]
        self.passes = {name: (f"pass_{name}_{options.rows}", options.scales[0]) for name in PASSES}
        self.runners = {case: self.timed for case in self.steps}
        self.runners |= {case: [EAGER] if name == "copy" else [OURS, EAGER] for name, case in self.passes.items()}
        self.device = "it gave no answer"
        self.exact: dict[Case, Any] = {}
        self.times: dict[tuple[str, Case], list[float]] = {}
        self.faults: dict[tuple[str, Case], str] = {}

    async def ask(self, peer: str, case: Case, seconds: float, deadline: float) -> Any:
        """Returns nothing if this peer has failed on this case, now or before."""
        if (peer, case) in self.faults:
            return None
        try:
            answer = await self.peers[peer, case[1]].ask(f"{case[0]} {seconds}", deadline)
            if "skip" in answer:
                raise Failure(answer["skip"])
            return answer
        except Failure as failure:
            self.faults[peer, case] = str(failure)
            return None

    async def warm_up(self, deadline: float) -> None:
        """Has PyTorch compile, and work out the right answers. This may share the GPU with other work."""

        async def warm(peer: str, scale: int) -> None:
            for case, runners in self.runners.items():
                if case[1] == scale and peer in [EXACT, *runners]:
                    answer = await self.ask(peer, case, 0, deadline)
                    if peer == EXACT and answer:
                        self.exact[case] = answer

        await asyncio.gather(*(warm(peer, scale) for peer, scale in self.peers if peer not in (OURS, CAPTURED, WGPU)))

    async def measure(self, deadline: float) -> None:
        """One peer works at a time. The passes are steady and slow to set up, so they get one round."""
        for case in [*self.runners, *self.steps * (self.options.rounds - 1)]:
            for peer in self.runners[case]:
                # One peer that hangs must not use up the time of the rest.
                answer_by = min(deadline, time.monotonic() + self.options.budget / 10)
                if not (answer := await self.ask(peer, case, self.options.seconds, answer_by)):
                    continue
                if peer == OURS:
                    self.device = answer["device"]
                try:
                    if case not in self.exact:
                        raise Failure(f"no right answer to compare with: {self.faults[EXACT, case]}")
                    require_agreement(answer, self.exact[case])
                    if peer == CAPTURED and not answer["replays"]:
                        raise Failure("no graph was replayed")
                    self.times.setdefault((peer, case), []).append(answer["ns"])
                except Failure as failure:
                    self.faults[peer, case] = str(failure)
                    self.times.pop((peer, case), None)

    def check_libraries(self) -> None:
        """shapegrad does without these if it must, which would make its times those of something else."""
        for library in ("cuBLAS", "NVRTC"):
            self.report.check(f"shapegrad has {library}", f"with {library}" in self.device, self.device)

    def median(self, peer: str, case: Case) -> float | None:
        return statistics.median(self.times[peer, case]) if (peer, case) in self.times else None

    def step_row(self, case: Case) -> list[str]:
        ours, captured, eager, compiled, _ = times = [self.median(peer, case) for peer in TIMED]
        ratios = [
            f"{b / a:.2f}" if a and b else "none" for a, b in [(ours, eager), (captured, eager), (captured, compiled)]
        ]
        return [
            case[0],
            str(case[1]),
            *(f"{ns / 1e3:.1f}" if ns else "none" for ns in times),
            *ratios,
            str(GOALS[case[0]]),
        ]

    def pass_row(self, name: str) -> list[str]:
        def rate(peer: str, name: str) -> float | None:
            ns = self.median(peer, self.passes[name])
            return PASSES[name] * self.options.rows * ROW_BYTES / ns if ns else None

        ours, theirs, copy = rate(OURS, name), rate(EAGER, name), rate(EAGER, "copy")
        share = f"{ours / copy:.0%}" if ours and copy else "none"
        return [name, *(f"{value:.4g}" if value else "none" for value in (ours, theirs)), share]

    async def finish(self) -> None:
        self.check_libraries()
        for (peer, scale), process in self.peers.items():
            await process.stop()
            self.report.logs[f"{peer}, batch x{scale}"] = process.log()
        for peer in self.timed:
            cases = [case for case, runners in self.runners.items() if peer in runners]
            faults = [
                f"{case[0]} x{case[1]}: {self.faults[peer, case]}" for case in cases if (peer, case) in self.faults
            ]
            self.report.logs[f"{peer}, faults"] = "\n".join(faults)
            detail = (
                f"{len(faults)} of {len(cases)} failed, first {faults[0][:300]}" if faults else "every answer is right"
            )
            self.report.check(f"benchmark: {peer}", not faults, detail)
        self.report.rounds = {f"{case[0]} x{case[1]}, {peer}": times for (peer, case), times in self.times.items()}

        ratios = ["Eager over ours", "Eager over captured", "Compiled over captured"]
        self.report.sections += [
            "## Steps\n\nMedian microseconds, in `f32` with TF32 off. The goal is for eager PyTorch's time over ours.",
            table(["Workload", "Batch x", *TIMED, *ratios, "Goal"], [self.step_row(case) for case in self.steps]),
            "## Passes over memory",
            f"GB/s read and written, on `[{self.options.rows}, 4096]`. The goal is 80% of a copy.",
            table(["Pass", OURS, EAGER, "Ours over a copy"], [self.pass_row(name) for name in PASSES]),
        ]
