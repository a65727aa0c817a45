"""What a run measured, and its file."""

import json
import statistics
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .catalog import OURS, PEERS, SIZES, WORKLOADS, label
from .worker import Failure


@dataclass
class Cell:
    """One library's rounds of one workload."""

    rounds_ns: list[float] = field(default_factory=list)
    faults: list[float] = field(default_factory=list)  # Page faults a step, in each round.
    peak_rss_mib: float | None = None
    skip: str | None = None
    error: str | None = None

    @property
    def has_stopped(self) -> bool:
        return self.skip is not None or self.error is not None

    @property
    def ns(self) -> float | None:
        """One wrong answer voids all rounds."""
        return None if self.has_stopped or not self.rounds_ns else statistics.median(self.rounds_ns)


@dataclass
class Row:
    workload: str
    size: str
    threads: int
    cells: dict[str, Cell]
    peak_gflops: float | None = None

    @property
    def label(self) -> str:
        return label(self.workload, self.size)

    @property
    def target(self) -> float:
        return WORKLOADS[self.workload].target

    def ns(self, name: str | None) -> float | None:
        return self.cells[name].ns if name in self.cells else None

    def rss(self, name: str | None) -> float | None:
        return self.cells[name].peak_rss_mib if name and self.ns(name) else None

    @property
    def fastest_peer(self) -> str | None:
        return min(((ns, name) for name in PEERS if (ns := self.ns(name))), default=(0, None))[1]

    @property
    def leanest_peer(self) -> str | None:
        return min(((rss, name) for name in PEERS if (rss := self.rss(name))), default=(0, None))[1]

    @property
    def ratio(self) -> float | None:
        return quotient(self.ns(self.fastest_peer), self.ns(OURS))


def quotient(above: float | None, below: float | None) -> float | None:
    return above / below if above and below else None


@dataclass
class Run:
    cpu: str
    python_packages: dict[str, str]
    rustflags: str
    subject: list[str]
    seconds: float
    load_before: float
    rows: list[Row] = field(default_factory=list)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")

    @staticmethod
    def load(path: Path) -> "Run":
        try:
            saved = json.loads(path.read_text())
            rows = [
                Row(**row | {"cells": {name: Cell(**cell) for name, cell in row["cells"].items()}})
                for row in saved["rows"]
            ]
            return Run(**saved | {"rows": sorted(rows, key=position)})
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise Failure(f"{path} does not hold the results of a run: {error!r}") from None


def position(row: Row) -> tuple[int, int, int]:
    return list(SIZES).index(row.size), list(WORKLOADS).index(row.workload), row.threads


def merge(runs: Iterable[Run]) -> list[Row]:
    """A later row replaces an earlier one whole, since times compare only within a run."""
    return sorted({position(row): row for run in runs for row in run.rows}.values(), key=position)
