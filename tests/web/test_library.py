"""The library on WebAssembly."""

import json
from collections.abc import Callable, Iterator
from typing import Any

import pytest
from browser import ROOT, build_module, module_page
from playwright.sync_api import Browser, Error

SAMPLES = ROOT / "tests/files/samples"
WEIGHTS = (SAMPLES / "net.safetensors").read_bytes()
REFERENCE = (SAMPLES / "net_io.safetensors").read_bytes()

Call = Callable[..., Any]


@pytest.fixture(scope="module", autouse=True)
def built() -> None:
    build_module()


@pytest.fixture
def call(browser: Browser) -> Iterator[Call]:
    """Calls an export of a fresh module. Bytes go as a `Uint8Array`."""
    script = """([name, values]) => {
        const result = library[name](...values.map((value) => Array.isArray(value) ? Uint8Array.from(value) : value));
        return ArrayBuffer.isView(result) ? [...result] : result;
    }"""
    with module_page(browser) as page:
        yield lambda name, *values: page.evaluate(
            script, [name, [list(value) if isinstance(value, bytes) else value for value in values]]
        )


def refusal(call: Call, *arguments: object) -> str:
    """The message of an error that was returned, which a panic is not."""
    with pytest.raises(Error) as caught:
        call(*arguments)
    message = caught.value.message.splitlines()[0]
    assert "panicked" not in message and "RuntimeError" not in message
    return message


def test_the_vector_kernels_match_plain_loops(call: Call) -> None:
    assert call("has_simd")
    call("check_products")
    call("check_convolutions")


def test_a_panic_reaches_the_caller_in_words(call: Call) -> None:
    with pytest.raises(Error, match="panicked at .*\n.*needs at least 1 example"):
        call("load_batches", 5, 0)


def test_pytorchs_weights_load_from_bytes_and_give_its_output(call: Call) -> None:
    assert call("distance_from_pytorch", WEIGHTS, REFERENCE) < 1e-5
    assert call("distance_from_pytorch", (SAMPLES / "net_f16.safetensors").read_bytes(), REFERENCE) < 5e-3


def test_weights_that_are_cut_short_are_refused(call: Call) -> None:
    assert "cut short" in refusal(call, "distance_from_pytorch", WEIGHTS[:-4], REFERENCE)


@pytest.mark.parametrize("shape", [[2**32 + 1], [2**16, 2**16], [2**30 + 1]])
def test_sizes_past_32_bits_do_not_wrap(call: Call, shape: list[int]) -> None:
    wrapped = 0 if len(shape) == 2 else 4
    header = json.dumps({"x": {"dtype": "F32", "shape": shape, "data_offsets": [0, wrapped]}}).encode()
    file = len(header).to_bytes(8, "little") + header + bytes(wrapped)
    # A file that opened would be refused later, for the weights that it lacks.
    assert "head.weight" not in refusal(call, "distance_from_pytorch", file, REFERENCE)


def test_a_tensor_too_large_for_the_memory_is_an_error(call: Call) -> None:
    for rows, columns in [(2**16, 2**16), (2**15, 2**15), (2**15, 2**14)]:
        assert str(rows) in refusal(call, "allocate", rows, columns)
    assert call("allocate", 1000, 1000) == 1_000_000


@pytest.mark.parametrize("function", ["open_file", "save_file"])
def test_a_path_is_an_error(call: Call, function: str) -> None:
    message = refusal(call, function, "model.safetensors")
    assert "model.safetensors" in message and "not supported on this platform" in message


def test_there_is_one_thread_and_a_loader_needs_no_other(call: Call) -> None:
    assert "must be 1 on WebAssembly, not 2" in refusal(call, "set_threads", 2)
    call("set_threads", 1)
    assert call("load_batches", 5, 2) == [2, 2, 1]


def test_the_benchmarks_step_learns(browser: Browser) -> None:
    with module_page(browser) as page:
        losses = page.evaluate("() => { const w = new library.Workload(); return [...Array(10)].map(() => w.step()) }")
    assert losses[0] > 2 and losses[-1] < losses[0] / 2
