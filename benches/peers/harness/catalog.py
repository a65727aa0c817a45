"""What there is to measure: the workloads, their sizes, and who runs them."""

import math
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent

OURS, TAPE = "shapegrad", "tape"

USUAL, TENFOLD = "usual", "x10"
# The options that give a worker each size.
SIZES = {USUAL: [], "odd": ["--odd"], "batch1": ["--batch-one"], TENFOLD: ["--batch-scale", "10"]}


@dataclass(frozen=True)
class Workload:
    group: str
    target: float  # How many times as fast as the fastest peer we mean to be.
    sizes: tuple[str, ...] = (USUAL,)
    is_large: bool = False  # The tape is timed too.
    flops: int | None = None  # Of the products and convolutions that a step of the usual size needs.
    tokens: int | None = None  # How many a step generates.
    loss_tolerance: float = 1e-4
    probe_tolerance: float = 1e-3
    # As a share of the probe's largest number. It is for gradients that are zero but for rounding.
    probe_floor: float = 1e-6


def training_flops(first: int, rest: int) -> int:
    """From the multiply-adds of a forward pass. Backward repeats each twice, but the input needs no gradient."""
    return 2 * (2 * first + 3 * rest)


MLP_FLOPS = 128 * training_flops(784 * 512, 512 * 256 + 256 * 10)
CNN_FLOPS = 64 * training_flops(28 * 28 * 9 * 16, 14 * 14 * 9 * 16 * 32 + 1568 * 10)
# The first norm is trained, so every product needs both gradients. A token attends to itself and those before it.
TRANSFORMER_FLOPS = 8 * training_flops(0, 128 * (4 * 256 * 256 + 2 * 256 * 1024) + 2 * 256 * (128 * 129 // 2))

MATMUL_TARGETS = {"16x16x16": 1.5, "64x64x64": 1.2} | dict.fromkeys(
    "256x256x256 1024x1024x1024 128x784x512_nt 128x512x256_nt 128x256x10_nt 128x10x256 128x256x512 "
    "10x128x256_tn 256x128x512_tn 512x128x784_tn".split(),
    0.95,
)

WORKLOADS = {
    "tiny_mlp": Workload("steps", 4, tuple(SIZES)),
    "mlp": Workload("steps", 1.2, tuple(SIZES), is_large=True, flops=MLP_FLOPS),
    "cnn": Workload("steps", 2, tuple(SIZES), is_large=True, flops=CNN_FLOPS),
    "transformer": Workload("steps", 1.2, tuple(SIZES), is_large=True, flops=TRANSFORMER_FLOPS),
    "elementwise": Workload("steps", 1.5, (USUAL, "odd", TENFOLD), loss_tolerance=1e-3, probe_tolerance=1e-4),
    "scalar_ode": Workload("steps", 2, loss_tolerance=1e-9, probe_tolerance=1e-9, probe_floor=0),
    "gpt2_finetune": Workload("models", 1.2, is_large=True),
    "gpt2_generate": Workload("models", 1.2, tokens=20, loss_tolerance=0),
    # In f32, PyTorch's own gradients are up to 1.5e-3 from those in f64.
    "resnet_train": Workload("models", 1.2, is_large=True, probe_tolerance=5e-3),
    "resnet_infer": Workload("models", 1.2),
} | {
    f"matmul_{shape}": Workload("matmul", target, flops=2 * math.prod(map(int, shape.split("_")[0].split("x"))))
    for shape, target in MATMUL_TARGETS.items()
}


@dataclass(frozen=True)
class Peer:
    source: str  # A file in python/, or a crate in rust/.
    arguments: tuple[str, ...]
    groups: tuple[str, ...]
    has_one_thread: bool = False

    @property
    def is_python(self) -> bool:
        return self.source.endswith(".py")


PEERS = {
    "torch": Peer("peer_torch.py", ("eager",), ("steps", "models", "matmul")),
    "torch-compile": Peer("peer_torch.py", ("compiled",), ("steps",)),
    "jax": Peer("peer_jax.py", (), ("steps", "matmul")),
    "candle": Peer("candle", (), ("steps",)),
    "dfdx": Peer("dfdx", (), ("steps",)),
    "burn": Peer("burn", (), ("steps",)),
    "matrixmultiply-1": Peer("matmul", ("matrixmultiply",), ("matmul",), has_one_thread=True),
    "matrixmultiply": Peer("matmul", ("matrixmultiply",), ("matmul",)),
    "gemm": Peer("matmul", ("gemm",), ("matmul",)),
}


def takes_part(name: str, workload: str) -> bool:
    if name in PEERS:
        return WORKLOADS[workload].group in PEERS[name].groups
    return name == OURS or WORKLOADS[workload].is_large


def label(workload: str, size: str) -> str:
    return workload if size == USUAL else f"{workload} {size}"
