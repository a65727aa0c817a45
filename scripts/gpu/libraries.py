"""Environments in which shapegrad finds cuBLAS and NVRTC, or does not."""

import os
import sys
import tempfile
from pathlib import Path

OPTIONAL = ["libcublas.so", "libnvrtc.so"]


def searching(before: list[Path], after: list[Path]) -> dict[str, str]:
    folders = [*before, os.environ.get("LD_LIBRARY_PATH"), *after]
    return {"LD_LIBRARY_PATH": ":".join(str(folder) for folder in folders if folder)}


def offering(scratch: Path) -> dict[str, str]:
    """Offers the libraries of PyTorch's wheels, under the plain names that those leave out, after the user's own."""
    folders = [Path(tempfile.mkdtemp(dir=scratch))]
    for name in OPTIONAL:
        if found := next((file for path in sys.path for file in Path(path).glob(f"nvidia/*/lib/{name}.*")), None):
            (folders[0] / name).symlink_to(found)
            folders.append(found.parent)
    return searching([], folders)


def hiding(names: list[str], scratch: Path) -> dict[str, str]:
    """The loader gives up on a name at the first file that it finds, so an empty one hides the real library."""
    folder = Path(tempfile.mkdtemp(dir=scratch))
    for name in names:
        for version in ["", ".11", ".12", ".13"]:
            (folder / f"{name}{version}").touch()
    return searching([folder], [])
