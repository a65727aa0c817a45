"""Checks that NumPy and safetensors read what the example `rewrite` wrote.

    python check_rewritten.py FOLDER
"""

import json
import sys
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401 (it gives NumPy a bfloat16)
import numpy as np
from safetensors.numpy import load_file


def check(path: Path, arrays: dict[str, Any], expected: dict[str, Any]) -> None:
    assert arrays.keys() == expected.keys(), path
    for name, tensor in expected.items():
        values = [float(value) if isinstance(value, str) else value for value in tensor["values"]]
        wanted, found = np.array(values, tensor["dtype"]).reshape(tensor["shape"]), arrays[name]
        assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape), (path, name)
        assert found.tobytes() == wanted.tobytes(), (path, name)


def main(folder: Path) -> None:
    samples = json.loads((Path(__file__).parent / "samples/expected.json").read_text())
    written = {name: sample["tensors"] for name, sample in samples.items() if "/" not in name}
    for name, tensors in written.items():
        path = folder / f"{name}.safetensors"
        check(path, load_file(path), tensors)
        if name.endswith(".npy"):
            path = folder / f"{name}.npy"
            check(path, {"": np.load(path)}, tensors)
        else:
            path = folder / f"{name}.npz"
            check(path, dict(np.load(path)), {key: own for key, own in tensors.items() if own["dtype"] != "bfloat16"})
    for path in (folder / "weights", folder / "checkpoint"):
        weights = {name: array for name, array in load_file(path).items() if not name.startswith("resume/")}
        check(path, weights, written["net.safetensors"])
    print(f"Python read {2 * len(written) + 2} files to their expected values")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
