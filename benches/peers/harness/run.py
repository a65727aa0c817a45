"""Times shapegrad beside other libraries in interleaved rounds, and checks every answer."""

import argparse
import os
import platform
import re
import shlex
import shutil
import subprocess
import time
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path

from . import answers, prepare, tables
from .catalog import FOLDER, OURS, PEERS, SIZES, TAPE, USUAL, WORKLOADS, label, takes_part
from .measure import Contest, Plan, peak_gflops
from .results import Run, merge
from .worker import Failure, cores

GROUPS = {group: [n for n, w in WORKLOADS.items() if w.group == group] for group in ("steps", "models", "matmul")}


def names_from(known: Collection[str], groups: dict[str, list[str]]) -> Callable[[str], list[str]]:
    groups = {"all": list(known)} | groups

    def names(text: str) -> list[str]:
        chosen = [name for word in text.split(",") for name in groups.get(word, [word])]
        if unknown := [name for name in chosen if name not in known]:
            raise argparse.ArgumentTypeError(f"no {unknown[0]!r}; choose from {', '.join([*groups, *known])}")
        return [name for name in known if name in chosen]

    return names


def thread_counts(text: str) -> list[int]:
    if not all(count.isdecimal() and 1 <= int(count) <= len(cores()) for count in text.split(",")):
        raise argparse.ArgumentTypeError(f"takes numbers from 1 to {len(cores())}")
    return sorted(set(map(int, text.split(","))))


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    add, ours = parser.add_argument, shlex.quote(str(FOLDER.parent.parent / "target/release/peer"))
    add("--peers", type=names_from(PEERS, {"none": []}), default="all", help=f"of {','.join(PEERS)}; or none")
    add("--workloads", type=names_from(WORKLOADS, GROUPS), default="all", help=f"names, or of {','.join(GROUPS)}")
    add("--sizes", type=names_from(SIZES, {}), default=USUAL, help=f"of {','.join(SIZES)}; or all")
    add("--threads", type=thread_counts, default=str(min(2, len(cores()))), help="thread counts, as in 1,2")
    add("--tape", action="store_true", help="time the large workloads on shapegrad's tape too")
    add("--subject", type=shlex.split, default=ours, metavar="COMMAND", help="shapegrad's side")
    add("--rounds", type=int, default=5, help="turns that each library gets")
    add("--seconds", type=float, default=0.3, help="timed in a round; a quarter of that for a matmul")
    add("--timeout", type=float, default=900, help="seconds to wait for one answer")
    add("--json", type=Path, default=prepare.CACHE / "results.json", metavar="FILE", help="where the results go")
    add("--write-expected", action="store_true", help="work out the right answers with PyTorch in f64, and stop")
    options = parser.parse_args()
    options.cases = [(w, size) for w in options.workloads for size in options.sizes if size in WORKLOADS[w].sizes]
    if not options.cases:
        parser.error("none of these workloads has one of these sizes")
    if options.rounds < 1 or not 0 <= options.seconds < options.timeout:
        parser.error("--rounds is at least 1, and --seconds is from 0 up to --timeout")
    if not (options.write_expected or options.subject and shutil.which(options.subject[0])):
        build = "cargo build --release --package shapegrad-benches --features models"
        parser.error(f"--subject: {shlex.join(options.subject)!r} is not a program; `{build}` builds ours")
    prepare.CACHE.mkdir(parents=True, exist_ok=True)
    if options.json.is_dir() or not os.access(options.json.resolve().parent, os.W_OK):
        parser.error(f"--json: cannot write {options.json}")
    return options


def cpu_name() -> str:
    info = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    return found[1] if found else platform.machine()


def compare(options: argparse.Namespace) -> int:
    peers = {name: PEERS[name] for name in options.peers if any(takes_part(name, w) for w, _ in options.cases)}
    commands = {name: prepare.command(peer) for name, peer in peers.items()} | {OURS: options.subject}
    if options.tape:
        commands[TAPE] = [*options.subject, "--tape"]
    plan = Plan(commands, answers.load(), options.rounds, options.seconds, options.timeout)
    packages = prepare.python()[1] if any(peer.is_python for peer in peers.values()) else {}
    run = Run(cpu_name(), packages, prepare.RUSTFLAGS, options.subject, options.seconds, os.getloadavg()[0])

    # A workload has processes of its own, so that their peak memory is its own. The products share theirs.
    products = [workload for workload, _ in options.cases if workload in GROUPS["matmul"]]
    batches = [([w], size) for w, size in options.cases if w not in products] + [(products, USUAL)]
    start = time.monotonic()
    for workloads, size in batches:
        for threads in options.threads:
            with closing(Contest(plan, size, threads)) as contest:
                for workload in workloads:
                    prepare.say(f"{label(workload, size)}, threads {threads}")
                    run.rows.append(row := contest.measure(workload))
                    if size == USUAL and WORKLOADS[workload].flops and workload not in products:
                        row.peak_gflops = peak_gflops(threads, options.timeout)
                    run.save(options.json)
    print(tables.everything(merge([run])))
    prepare.say(f"{time.monotonic() - start:.0f} s, load {run.load_before:.1f} at the start. Saved {options.json}")
    return any(cell.error for row in run.rows for cell in row.cells.values())


def main() -> int | str:
    options = read_options()
    try:
        if options.write_expected:
            answers.rewrite(options.cases, options.timeout)
            return 0
        return compare(options)
    except (subprocess.CalledProcessError, OSError, Failure) as error:
        return f"error: {error}"
    except KeyboardInterrupt:
        return 130
