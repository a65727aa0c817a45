"""Child processes that end by a deadline, which is a time on the monotonic clock."""

import asyncio
import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import AsyncIterator
from typing import Any


class Failure(Exception):
    """Why a step gave no result."""


class Process:
    """Its standard error goes to a log. So does its output, unless it `answers` questions."""

    def __init__(self, command: list[str], environment: dict[str, str], answers: bool = False) -> None:
        self.command, self.environment, self.answers = command, os.environ | environment, answers
        self.file = tempfile.TemporaryFile("a+", errors="replace")
        self.child: asyncio.subprocess.Process | None = None

    def log(self) -> str:
        self.file.seek(0)
        return self.file.read()

    def last_words(self) -> str:
        return (self.log().strip().splitlines() or ["no output"])[-1][:200]

    async def stop(self) -> None:
        """Ends it and whatever it started. The next question starts it afresh."""
        if self.child:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.child.pid, signal.SIGKILL)
            # A process that is stuck in the driver may outlive the signal.
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.child.communicate(), 1)
        self.child = None

    @contextlib.asynccontextmanager
    async def running(self, deadline: float) -> AsyncIterator[asyncio.subprocess.Process]:
        try:
            if time.monotonic() >= deadline:
                raise TimeoutError
            async with asyncio.timeout(deadline - time.monotonic()):
                self.child = self.child or await asyncio.create_subprocess_exec(
                    *self.command,
                    env=self.environment,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE if self.answers else self.file,
                    stderr=self.file,
                    start_new_session=True,
                )
                yield self.child
        except (OSError, Failure) as error:
            await self.stop()
            raise Failure("ran out of time" if isinstance(error, TimeoutError) else str(error)) from error

    async def finish(self, deadline: float) -> str:
        """Returns its output, if it succeeds."""
        async with self.running(deadline) as child:
            if status := await child.wait():
                raise Failure(f"exit status {status}: {self.last_words()}")
        await self.stop()
        return self.log()

    async def ask(self, line: str, deadline: float) -> Any:
        """Sends a line, and returns the line of JSON that answers it."""
        async with self.running(deadline) as child:
            assert child.stdin and child.stdout
            child.stdin.write(f"{line}\n".encode())
            answer = await child.stdout.readline()
            if not answer:
                raise Failure(f"exit status {await child.wait()}: {self.last_words()}")
            try:
                return json.loads(answer)
            except ValueError as error:
                raise Failure(f"answered {answer[:200]!r}") from error
