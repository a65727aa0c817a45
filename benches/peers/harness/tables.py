"""Results as Markdown, with columns padded for a terminal."""

import math
import statistics

from .answers import KNOWN_WRONG
from .catalog import OURS, PEERS, TAPE, TENFOLD, USUAL, WORKLOADS, takes_part
from .results import Row, quotient

NOISY_SPREAD = 0.15
UNITS = [(1e9, "s"), (1e6, "ms"), (1e3, "µs"), (0, "ns")]

Line = dict[str, str]


def table(title: str, lines: list[Line]) -> str:
    """Nothing, if there are no lines."""
    if not lines:
        return ""
    headings = list(lines[0])
    widths = [max(3, len(heading), *(len(line[heading]) for line in lines)) for heading in headings]
    cells = [headings, ["-" * width for width in widths], *(list(line.values()) for line in lines)]
    padded = (" | ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)) for line in cells)
    return f"### {title}\n\n" + "".join(f"| {line} |\n" for line in padded)


def figure(value: float | None, unit: str = "") -> str:
    return "-" if value is None else f"{value:.{0 if value >= 100 else 1 if value >= 10 else 2}f}{unit}"


def ratio_text(ratio: float) -> str:
    """Rounded down, so that a miss never reads as its target."""
    places = 2 if ratio < 10 else 0
    return f"{math.floor(ratio * 10**places + 1e-9) / 10**places:.{places}f}"


def time_of(row: Row, name: str | None) -> str:
    if name not in row.cells:
        return "-"
    cell = row.cells[name]
    if cell.ns is None:
        return "FAIL" if cell.error else "skip"
    noise = "≈" if max(cell.rounds_ns) - min(cell.rounds_ns) > NOISY_SPREAD * cell.ns else ""
    if tokens := WORKLOADS[row.workload].tokens:
        return noise + figure(tokens * 1e9 / cell.ns, " tokens/s")
    size, unit = next((size, unit) for size, unit in UNITS if cell.ns >= size)
    return noise + figure(cell.ns / (size or 1), f" {unit}")


def case(row: Row) -> Line:
    return {"Workload": f"`{row.label}`", "Threads": str(row.threads)}


def comparison(row: Row) -> Line:
    ratio = row.ratio
    return case(row) | {
        "Fastest peer": row.fastest_peer or "-",
        "Theirs": time_of(row, row.fastest_peer),
        "Ours": time_of(row, OURS),
        "Ratio": "-" if ratio is None else ratio_text(ratio),
        "Target": f"{row.target:g}",
        "Met": "-" if ratio is None else "yes" if ratio >= row.target else "no" if ratio >= 1 else "**no, slower**",
    }


def all_times(rows: list[Row]) -> list[Line]:
    names = [name for name in [*PEERS, OURS] if any(name in row.cells for row in rows)]
    return [case(row) | {name: time_of(row, name) for name in names} for row in rows]


def tape(row: Row) -> Line:
    ratio = quotient(row.ns(TAPE), row.ns(OURS))
    return case(row) | {"Macro": time_of(row, OURS), "Tape": time_of(row, TAPE), "Tape over macro": figure(ratio)}


def memory(row: Row) -> Line:
    faults = row.cells[OURS].faults
    return case(row) | {
        "Leanest peer": row.leanest_peer or "-",
        "Theirs": figure(row.rss(row.leanest_peer), " MiB"),
        "Ours": figure(row.rss(OURS), " MiB"),
        "Ours over theirs": figure(quotient(row.rss(OURS), row.rss(row.leanest_peer))),
        "Our page faults a step": figure(statistics.median(faults) if faults else None),
    }


def growth(rows: list[Row]) -> list[Line]:
    usual = {(row.workload, row.threads): row for row in rows if row.size == USUAL}
    return [
        case(small)
        | {
            "Time": figure(quotient(large.ns(OURS), small.ns(OURS)), "x"),
            "Peak RSS": figure(quotient(large.rss(OURS), small.rss(OURS)), "x"),
        }
        for large in rows
        if large.size == TENFOLD and (small := usual.get((large.workload, large.threads)))
    ]


def share_of_peak(row: Row) -> Line:
    ours, theirs = (quotient(WORKLOADS[row.workload].flops, row.ns(name)) for name in (OURS, row.fastest_peer))
    shares = [f"{share:.0%}" if (share := quotient(rate, row.peak_gflops)) else "-" for rate in (ours, theirs)]
    return case(row) | {
        "Peak GFLOP/s": figure(row.peak_gflops),
        "Our GFLOP/s": figure(ours),
        "Our share": shares[0],
        "Fastest peer's share": shares[1],
    }


def notes(rows: list[Row]) -> str:
    """Whatever the tables would otherwise hide, with the cases that it holds for."""
    cases: dict[str, list[str]] = {}
    for row in rows:
        found = []
        for name, cell in row.cells.items():
            if cell.error:
                found.append(f"FAIL {name}, threads {row.threads}: {cell.error}")
            elif cell.skip:
                found.append(f"{name} skips: {cell.skip}")
            elif known := KNOWN_WRONG.get((name, row.workload)):
                found.append(f"{name}: {known[1]}")
        if absent := [name for name in PEERS if takes_part(name, row.workload) and name not in row.cells]:
            found.append(f"Run without {', '.join(absent)}")
        for note in found:
            cases.setdefault(note, []).append(f"`{row.label}`")
    rounds = sorted({len(cell.rounds_ns) for row in rows for cell in row.cells.values() if cell.ns})
    lines = [
        f"Times are medians. Rounds: {', '.join(map(str, rounds))}. ≈ marks rounds over {NOISY_SPREAD:.0%} apart.",
        *(f"{note} ({', '.join(dict.fromkeys(labels))})" for note, labels in cases.items()),
    ]
    return "### Notes\n\n" + "".join(f"- {line}\n" for line in lines)


def everything(rows: list[Row]) -> str:
    def of(group: str) -> list[Row]:
        return [row for row in rows if WORKLOADS[row.workload].group == group and row.fastest_peer]

    sections = [
        table("The fastest peer's time over ours", [comparison(row) for row in rows if row.size == USUAL]),
        table("The same at other sizes", [comparison(row) for row in rows if row.size != USUAL]),
        table("Every library's step", all_times(of("steps"))),
        table("Every library's product", all_times(of("matmul"))),
        table("The tape", [tape(row) for row in rows if TAPE in row.cells]),
        table("Peak RSS of the whole process", [memory(row) for row in rows if row.rss(OURS)]),
        table("Our growth at ten times the batch", growth(rows)),
        table("Share of the measured FMA peak", [share_of_peak(row) for row in rows if row.peak_gflops]),
        notes(rows),
    ]
    return "\n".join(filter(None, sections))
