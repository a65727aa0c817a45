"""Checks the cases in a folder with onnx.checker and ONNX Runtime: `check.py FOLDER`."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnxruntime.tools.mobile_helpers import usability_checker
from onnxruntime.tools.onnx_model_utils import ModelProtoWithShapeInfo, optimize_model
from safetensors.numpy import load_file

TOLERANCE = 1e-4
FATAL = 4  # ONNX Runtime logs each error that it raises, and some are expected.


class Fault(Exception):
    """A case is not what it should be."""


def difference(name: str, found: NDArray[Any], expected: NDArray[Any]) -> tuple[float, float]:
    """The largest error, relative to values above 1, and the largest absolute one. Only floats may have any."""
    if (found.dtype, found.shape) != (expected.dtype, expected.shape):
        raise Fault(f"`{name}` is {found.shape} of {found.dtype}, not {expected.shape} of {expected.dtype}")
    is_float = expected.dtype.kind == "f"
    is_equal = (found == expected) | (np.isnan(found) & np.isnan(expected))
    found, expected = found[~is_equal].astype(np.float64), expected[~is_equal].astype(np.float64)
    with np.errstate(invalid="ignore"):
        errors = np.abs(found - expected) / np.maximum(1, np.abs(expected))
    is_wrong = ~(errors <= TOLERANCE) | (not is_float)
    if is_wrong.any():
        raise Fault(f"`{name}` has {found[is_wrong][:4]} for {expected[is_wrong][:4]}")
    return float(errors.max(initial=0)), float(np.abs(found - expected).max(initial=0))


def run(session: onnxruntime.InferenceSession, sample: dict[str, NDArray[Any]]) -> list[NDArray[Any]]:
    return list(session.run(None, {given.name: sample[f"input {n}"] for n, given in enumerate(session.get_inputs())}))


def compare(session: onnxruntime.InferenceSession, sample: dict[str, NDArray[Any]]) -> list[tuple[float, float]]:
    outputs = zip(session.get_outputs(), run(session, sample), strict=True)
    return [difference(output.name, found, sample[f"output {n}"]) for n, (output, found) in enumerate(outputs)]


def check_refusal(session: onnxruntime.InferenceSession, sample: dict[str, NDArray[Any]], message: str) -> None:
    try:
        run(session, sample)
    except Exception as error:  # ONNX Runtime's errors have no other common base.
        if message in str(error):
            return
        raise
    raise Fault(f"it ran, where it should say: {message}")


def check_core_ml(path: Path) -> str:
    """Does what `check_onnx_model_mobile_usability` does for Core ML, and demands its best verdict."""
    with tempfile.TemporaryDirectory() as folder:
        optimized = Path(folder) / path.name
        optimize_model(path, optimized, use_external_initializers=True)
        model = ModelProtoWithShapeInfo(optimized).model_with_shape_info
    reports = []
    for kind in ("mlprogram", "neuralnetwork"):
        found = usability_checker.check_coreml_partitions(model, True, f"coreml_supported_{kind}_ops.md")
        verdict = found.suitability().name
        reports.append(f"{kind} {verdict}, {found.num_supported_nodes} of {found.num_nodes} nodes")
        if verdict != "YES":
            raise Fault(f"Core ML: {reports[-1]}; unsupported: {found.unsupported_ops}")
    return f"; Core ML: {', '.join(reports)}"


def check(case: Path) -> str:
    path, samples = case / "model.onnx", sorted(case.glob("*.safetensors"))
    if not samples:
        raise Fault("it has no samples")
    onnx.checker.check_model(path, full_check=True)
    if (weights := case / "weights.txt").exists():
        held = {tensor.name for tensor in onnx.load(path, load_external_data=False).graph.initializer}
        if missing := set(weights.read_text().splitlines()) - held:
            raise Fault(f"it lacks the weights {sorted(missing)}")
    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    if (refusal := case / "refuses.txt").exists():
        for sample in samples:
            check_refusal(session, load_file(sample), refusal.read_text())
        return f"refuses {len(samples)} inputs"
    error, absolute = np.max([pair for sample in samples for pair in compare(session, load_file(sample))], axis=0)
    core_ml = check_core_ml(path) if (case / "coreml.txt").exists() else ""
    outputs = len(session.get_outputs())
    return f"{outputs} outputs at {len(samples)} sizes, error {error:.1e} ({absolute:.1e} absolute){core_ml}"


def main() -> None:
    onnxruntime.set_default_logger_severity(FATAL)
    cases, failures = sorted(Path(sys.argv[1]).iterdir()), 0
    for case in cases:
        try:
            print(f"{case.name}: {check(case)}")
        except Exception as error:
            print(f"{case.name}: FAILED: {error}")
            failures += 1
    if failures or not cases:
        sys.exit(f"{failures} of {len(cases)} cases failed")


if __name__ == "__main__":
    main()
