"""The right answers, which come from PyTorch in f64, and the check against them."""

import json
import math
from contextlib import closing
from dataclasses import replace

from . import prepare
from .catalog import FOLDER, PEERS, SIZES, WORKLOADS, label
from .worker import Answer, Failure

EXPECTED = FOLDER / "expected.json"

# A peer's known fault, as factors on the right probe. shapegrad gets no such allowance.
KNOWN_WRONG = {
    ("candle", "cnn"): (
        [1 / 16, 1 / 16, 1 / 4, 1 / 4, 1, 1],
        "max_pool2d passes back a quarter of the gradient; the work is the same, so the time stands",
    ),
}


def load() -> dict[str, Answer]:
    return dict(json.loads(EXPECTED.read_text()))


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)


def check(name: str, workload: str, answer: Answer, right: Answer) -> None:
    if not (is_number(answer.get("ns")) and answer["ns"] > 0):
        raise Failure("ns is not a positive number")
    limits, probe = WORKLOADS[workload], right["probe"]
    if known := KNOWN_WRONG.get((name, workload)):
        probe = [value * factor for value, factor in zip(probe, known[0], strict=True)]
    for part, wanted, tolerance, floor in [
        ("losses", right["losses"], limits.loss_tolerance, 0),
        ("probe", probe, limits.probe_tolerance, limits.probe_floor * max(map(abs, probe))),
    ]:
        given = answer.get(part)
        if not (isinstance(given, list) and len(given) == len(wanted)):
            raise Failure(f"{part} is not a list of {len(wanted)} numbers")
        for index, (value, exact) in enumerate(zip(given, wanted, strict=True)):
            if not (is_number(value) and abs(value - exact) <= tolerance * abs(exact) + floor):
                raise Failure(f"{part}[{index}] is {value}, expected {exact}")


def rewrite(cases: list[tuple[str, str]], timeout: float) -> None:
    """Works out the answers to these workloads at these sizes again, and keeps the others."""
    right, command = load(), prepare.command(replace(PEERS["torch"], arguments=("f64",)))
    for size in dict.fromkeys(size for _, size in cases):
        with closing(prepare.start(command + SIZES[size], 1, 1)) as worker:
            for workload in (workload for workload, its_size in cases if its_size == size):
                prepare.say(label(workload, size))
                answer = worker.ask(workload, 0, timeout)
                right[label(workload, size)] = {"losses": answer["losses"], "probe": answer["probe"]}
    lines = (f' "{case}": {json.dumps(answer)}' for case, answer in right.items())
    EXPECTED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
