"""One library's process, which stays alive between rounds."""

import contextlib
import json
import os
import queue
import signal
import subprocess
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Answer = dict[str, Any]


class Failure(Exception):
    """Why there is no result."""


def cores() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else list(range(os.cpu_count() or 1))


@contextlib.contextmanager
def confined(count: int) -> Iterator[None]:
    """A child inherits the CPU mask, which is the only limit on threads that XLA obeys."""
    allowed = cores()
    confine = getattr(os, "sched_setaffinity", lambda *_: None)
    confine(0, allowed[:count])
    try:
        yield
    finally:
        confine(0, allowed)


class Worker:
    def __init__(self, command: list[str], environment: dict[str, str], core_count: int) -> None:
        self.errors = tempfile.TemporaryFile("a+", errors="replace")
        self.lines: queue.Queue[str | None] = queue.Queue()
        try:
            with confined(core_count):
                self.process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=self.errors,
                    text=True,
                    errors="replace",
                    env=environment,
                    start_new_session=True,
                )
        except OSError as error:
            self.errors.close()
            raise Failure(f"cannot start: {error}") from None
        threading.Thread(target=self.read, daemon=True).start()

    def read(self) -> None:
        assert self.process.stdout
        with self.process.stdout as output:
            for line in output:
                self.lines.put(line)
        self.lines.put(None)

    def ask(self, workload: str, seconds: float, timeout: float) -> Answer:
        assert self.process.stdin
        with contextlib.suppress(BrokenPipeError):
            os.write(self.process.stdin.fileno(), f"{workload} {seconds}\n".encode())
        try:
            line = self.lines.get(timeout=timeout)
        except queue.Empty:
            raise Failure(f"no answer in {timeout:g} s") from None
        if line is None:
            self.errors.seek(0)
            raise Failure(f"exits without an answer\n{self.errors.read()[-1500:]}".rstrip())
        with contextlib.suppress(ValueError):
            if isinstance(answer := json.loads(line), dict):
                return answer
        raise Failure(f"not a JSON object: {line.strip()[:200]}")

    def peak_rss_mib(self) -> float | None:
        """Only Linux tells."""
        try:
            status = Path(f"/proc/{self.process.pid}/status").read_text()
            return int(status.split("VmHWM:")[1].split()[0]) / 1024
        except (OSError, IndexError):
            return None

    def close(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        try:
            self.process.wait(0.1)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        self.errors.close()
