"""Times the `mlp` step in headless Chromium against the native build on one thread, in interleaved rounds."""

import argparse
import json
import os
import subprocess
from pathlib import Path
from statistics import median

from browser import ROOT, build_module, chromium, module_page

ROUNDS = 9
SECONDS = 0.5

# As in `peer`, each round trains a fresh model, leaves out its first steps, and takes 200 at most.
TIME_STEPS = """(seconds) => {
    const workload = new library.Workload();
    for (let step = 0; step < 4; step++) workload.step();
    const times = [];
    for (const end = performance.now() + 1000 * seconds; performance.now() < end && times.length < 200; ) {
        const start = performance.now();
        workload.step();
        times.push(performance.now() - start);
    }
    workload.free();
    return times;
}"""


def native_milliseconds(peer: Path) -> float:
    one_thread = os.environ | {"PEERS_THREADS": "1"}
    answer = subprocess.check_output([peer], input=f"mlp {SECONDS}\n", text=True, env=one_thread)
    return float(json.loads(answer)["ns"]) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, help="a release build of `peer` to use, in place of building one")
    peer = parser.parse_args().peer
    if peer is None:
        build = ["cargo", "build", "--release", "--locked", "--bin", "peer", "--target-dir", "target"]
        subprocess.run(build, cwd=ROOT, check=True)
        peer = ROOT / "target/release/peer"
    elif not peer.is_file():
        parser.error(f"{peer} is not a file")
    build_module()

    with chromium() as browser:
        page = module_page(browser)
        # The browser optimises a function only once it has run for a while.
        page.evaluate(TIME_STEPS, 2 * SECONDS)
        rounds = [
            (median(page.evaluate(TIME_STEPS, SECONDS)), native_milliseconds(peer.resolve())) for _ in range(ROUNDS)
        ]
        print(f"Chromium {browser.version}: {median(wasm for wasm, _ in rounds):.1f} ms")
    print(f"native, one thread: {median(native for _, native in rounds):.1f} ms")
    ratios = [wasm / native for wasm, native in rounds]
    print(f"ratio: {median(ratios):.2f} (from {min(ratios):.2f} to {max(ratios):.2f} in {ROUNDS} rounds)")


if __name__ == "__main__":
    main()
