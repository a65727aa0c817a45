"""Whatever a worker does wrong is reported, and never becomes a time."""

import json
import math
import shlex
import subprocess
import sys
import tempfile
import unittest
from contextlib import closing
from pathlib import Path

from harness import answers
from harness.catalog import FOLDER, OURS, USUAL, WORKLOADS, label
from harness.measure import Contest, Plan
from harness.results import Row
from harness.worker import Failure


def fake(behaviour: str) -> list[str]:
    return [sys.executable, str(FOLDER / "tests/fake_worker.py"), behaviour]


def measure(commands: dict[str, list[str]], size: str = USUAL, timeout: float = 60) -> Row:
    with closing(Contest(Plan(commands, answers.load(), 3, 0, timeout), size, 1)) as contest:
        return contest.measure("mlp")


class Workers(unittest.TestCase):
    def test_the_ratio_is_of_medians_and_leaves_out_a_fast_wrong_peer(self) -> None:
        row = measure({OURS: fake("right"), "torch": fake("slow"), "jax": fake("wrong-later"), "dfdx": fake("skips")})
        self.assertEqual((row.ns(OURS), row.fastest_peer, row.ratio), (200, "torch", 3))
        self.assertRegex(str(row.cells["jax"].error), r"probe\[0\] is 0.218\d*, expected 0.216")
        self.assertEqual((row.cells["dfdx"].skip, row.cells["dfdx"].error), ("not today", None))

    def test_a_faulty_worker_is_reported(self) -> None:
        for command, timeout, error in [
            (fake("dies"), 60, "exits without an answer\nout of memory"),
            (fake("silent"), 0.2, "no answer in 0.2 s"),
            (fake("chatty"), 60, "not a JSON object: loading..."),
            (fake("skips"), 60, "declines: not today"),
            ([str(FOLDER / "no-such-program")], 60, "cannot start"),
        ]:
            with self.subTest(error):
                row = measure({OURS: command}, timeout=timeout)
                self.assertIn(error, str(row.cells[OURS].error))
                self.assertIsNone(row.ns(OURS))

    def test_another_size_reaches_the_worker_and_has_its_own_answer(self) -> None:
        self.assertEqual(measure({OURS: fake("right")}, "odd").ns(OURS), 200)
        self.assertIsNone(measure({OURS: [*fake("right"), "--odd"]}).ns(OURS))

    def test_a_wrong_answer_fails_the_run_and_is_saved(self) -> None:
        for behaviour, status in [("right", 0), ("wrong-later", 1)]:
            with self.subTest(behaviour), tempfile.TemporaryDirectory() as folder:
                results, subject = Path(folder) / "results.json", shlex.join(fake(behaviour))
                options = ["--peers=none", "--workloads=tiny_mlp", "--rounds=2", f"--subject={subject}"]
                run = subprocess.run([str(FOLDER / "run"), *options, f"--json={results}"], capture_output=True)
                self.assertEqual((run.returncode, b"FAIL" in run.stdout), (status, status == 1))
                self.assertEqual(bool(json.loads(results.read_text())["rows"][0]["cells"][OURS]["error"]), status == 1)


class Answers(unittest.TestCase):
    def test_every_case_has_a_right_answer(self) -> None:
        cases = {label(name, size) for name, workload in WORKLOADS.items() for size in workload.sizes}
        self.assertEqual(cases, set(answers.load()))

    def test_each_part_is_checked(self) -> None:
        right = {"ns": 1, "losses": [3.0, 2.0, 1.0], "probe": [1.0, 0.0]}
        answers.check(OURS, "mlp", right | {"losses": [3.0002, 2, 1], "probe": [1.0009, 9e-7]}, right)
        for part, wrong in [
            ("ns", 0),
            ("ns", "1"),
            ("losses", [3, 2, 1.0002]),
            ("losses", [3, 2]),
            ("losses", None),
            ("probe", [1.002, 0]),
            ("probe", [1, 2e-6]),
            ("probe", [math.nan, 0]),
            ("probe", [True, 0]),
        ]:
            with self.subTest(wrong), self.assertRaisesRegex(Failure, f"^{part}"):
                answers.check(OURS, "mlp", right | {part: wrong}, right)

    def test_generated_tokens_must_be_exact(self) -> None:
        right = {"ns": 1, "losses": [500_000] * 3, "probe": [1]}
        with self.assertRaisesRegex(Failure, "^losses"):
            answers.check(OURS, "gpt2_generate", right | {"losses": [500_001] * 3}, right)

    def test_a_known_fault_is_allowed_to_its_peer_alone(self) -> None:
        right = {"ns": 1, "losses": [], "probe": [16] * 6}
        faulty = right | {"probe": [1, 1, 4, 4, 16, 16]}
        answers.check("candle", "cnn", faulty, right)
        with self.assertRaises(Failure):
            answers.check(OURS, "cnn", faulty, right)
