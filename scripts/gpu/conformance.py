"""The conformance suite on the GPU, through CUDA, alone and under compute-sanitizer, and through wgpu."""

import argparse
import asyncio
import itertools
import re
import time
from pathlib import Path

import libraries
from process import Failure, Process
from report import Report

SUITES = ["reference", "ops", "devices"]
# The other tools are slower, and the reference cases alone reach every kernel that uses shared memory.
SANITIZED = {"memcheck": SUITES, "racecheck": SUITES[:1], "initcheck": SUITES[:1], "synccheck": SUITES[:1]}


async def run_suite(name: str, process: Process, report: Report, deadline: float, proof: str = "") -> None:
    """A run counts only if tests passed and its output matches `proof`."""
    start = time.monotonic()
    try:
        log = await process.finish(deadline)
        passed = re.search(r"test result: ok\. ([1-9]\d*) passed", log)
        if not passed or not re.search(proof, log):
            raise Failure(f"no summary of a clean run: {process.last_words()}")
        report.check(name, True, f"{passed[1]} tests in {time.monotonic() - start:.0f} s")
    except Failure as failure:
        report.check(name, False, str(failure))
    report.logs[name] = process.log()


def suite_on(device: str, bundle: Path, command: list[str], environment: dict[str, str]) -> Process:
    """One test runs at a time, since a device has one record of faults."""
    environment = {"SHAPEGRAD_DEVICE": device, "CARGO_MANIFEST_DIR": str(bundle), **environment}
    return Process([*command, "--test-threads=1"], environment)


async def run_wgpu(bundle: Path, scratch: Path, options: argparse.Namespace, report: Report, deadline: float) -> None:
    if options.no_wgpu:
        return
    async with asyncio.TaskGroup() as tasks:
        for name in ["wgpu", *SUITES]:
            process = suite_on("wgpu", bundle, [str(scratch / "bin" / name), "--show-output"], {})
            tasks.create_task(run_suite(f"conformance on wgpu: {name}", process, report, deadline))
    # Without the GPU's Vulkan driver, wgpu would pass every test on the processor.
    found = re.search(r"^adapter: (.*)", report.logs["conformance on wgpu: wgpu"], re.MULTILINE)
    adapter = found[1] if found else "none"
    report.check("wgpu runs on a GPU", bool(found) and "in software" not in adapter, adapter)


async def run(bundle: Path, scratch: Path, options: argparse.Namespace, report: Report, deadline: float) -> None:
    def suite(name: str, prefix: list[str], environment: dict[str, str]) -> Process:
        # The ignored tests are huge, which only a sanitizer minds.
        selection = [] if prefix or options.no_huge_tests else ["--include-ignored"]
        return suite_on("cuda", bundle, [*prefix, str(scratch / "bin" / name), *selection], environment)

    # The plain runs go first and get half the time at most, so that neither kind can starve the other.
    halfway = (time.monotonic() + deadline) / 2
    setups = {"conformance": {}, "conformance without cuBLAS and NVRTC": libraries.hiding(libraries.OPTIONAL, scratch)}
    async with asyncio.TaskGroup() as tasks:
        for (setup, environment), name in itertools.product(setups.items(), SUITES):
            tasks.create_task(run_suite(f"{setup}: {name}", suite(name, [], environment), report, halfway))

    # Tests provoke errors such as running out of memory on purpose. Our own matrix product is the one to examine.
    flags = ["--error-exitcode=99", "--report-api-errors=no", "--print-limit=20"]
    environment = {"SHAPEGRAD_CUDA_NO_CACHE": "1"} | libraries.hiding(["libcublas.so"], scratch)
    async with asyncio.TaskGroup() as tasks:
        for tool, names in SANITIZED.items():
            for name in names:
                process = suite(name, [options.sanitizer, f"--tool={tool}", *flags], environment)
                tasks.create_task(
                    run_suite(f"{tool}: {name}", process, report, deadline, "SUMMARY: 0 (errors|hazards)")
                )
