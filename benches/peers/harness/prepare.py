"""Installs and builds the peers in a cache, and sets their environment."""

import functools
import os
import subprocess
import sys
from pathlib import Path

from .catalog import FOLDER, Peer
from .worker import Failure, Worker

USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CACHE = Path(os.environ.get("PEERS_CACHE") or USER_CACHE / "shapegrad-peers").resolve()
RUSTFLAGS = os.environ.get("PEERS_RUSTFLAGS", "-C target-cpu=native")


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@functools.cache
def python() -> tuple[str, dict[str, str]]:
    """An interpreter with the pinned packages, and the versions that it has."""
    requirements = FOLDER / "python" / "requirements.txt"
    pins = dict(line.split("==") for line in requirements.read_text().split())
    given = os.environ.get("PEERS_PYTHON")
    interpreter = given or str(CACHE / "venv" / "bin" / "python")

    def versions() -> dict[str, str]:
        code = "import sys, importlib.metadata as m; print(*map(m.version, sys.argv[1:]))"
        found = subprocess.run([interpreter, "-c", code, *pins], capture_output=True, text=True).stdout.split()
        return {package: version.split("+")[0] for package, version in zip(pins, found, strict=False)}

    if not given and not (Path(interpreter).exists() and versions() == pins):
        say(f"installing the Python peers in {CACHE / 'venv'}")
        subprocess.run([sys.executable, "-m", "venv", CACHE / "venv"], check=True)
        subprocess.run([interpreter, "-m", "pip", "install", "-q", "-r", requirements], check=True, stdout=sys.stderr)
    if not (found := versions()):
        raise Failure(f"{interpreter} lacks one of: {', '.join(pins)}")
    if found != pins:
        say(f"warning: {interpreter} has {found}, not the pinned {pins}")
    return interpreter, found


@functools.cache
def built(crate: str) -> str:
    """Returns a crate's program. It is built from a copy, so that every checkout can share one build."""
    for name in ("support", crate):
        for source in [*(FOLDER / "rust" / name).glob("Cargo.*"), *(FOLDER / "rust" / name).glob("src/*.rs")]:
            copy = CACHE / "sources" / source.relative_to(FOLDER / "rust")
            if not (copy.exists() and copy.read_bytes() == source.read_bytes()):
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(source.read_bytes())
    target = CACHE / "target" / crate
    program = target / "release" / f"{crate}-peer"
    if not program.exists():
        say(f"building {crate}")
    build = ["cargo", "build", "--quiet", "--release", "--locked", "--target-dir", str(target)]
    subprocess.run(build, cwd=CACHE / "sources" / crate, env=os.environ | {"RUSTFLAGS": RUSTFLAGS}, check=True)
    return str(program)


def command(peer: Peer) -> list[str]:
    program = [python()[0], str(FOLDER / "python" / peer.source)] if peer.is_python else [built(peer.source)]
    return [*program, *peer.arguments]


def start(command: list[str], core_count: int, pool_size: int) -> Worker:
    # These would override what OpenBLAS finds out about the processor.
    environment = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    environment |= {f"{pool}_NUM_THREADS": str(pool_size) for pool in ("OMP", "MKL", "RAYON", "MATMUL", "CANDLE")}
    environment |= {
        "PEERS_THREADS": str(pool_size),
        "OPENBLAS_NUM_THREADS": "1",
        "PYTHONDONTWRITEBYTECODE": "1",
        "TORCHINDUCTOR_CACHE_DIR": str(CACHE / "inductor"),
        "TORCHINDUCTOR_COMPILE_THREADS": "1",
        "JAX_COMPILATION_CACHE_DIR": str(CACHE / f"xla-{core_count}"),
    }
    return Worker(command, environment, core_count)
