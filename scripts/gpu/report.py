"""What a run found, and the files that say so."""

import json
from dataclasses import dataclass, field
from pathlib import Path


def table(heading: list[str], rows: list[list[str]]) -> str:
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


@dataclass
class Report:
    facts: list[str] = field(default_factory=list)
    checks: list[tuple[str, bool, str]] = field(default_factory=list)
    sections: list[str] = field(default_factory=list)
    logs: dict[str, str] = field(default_factory=dict)
    rounds: dict[str, list[float]] = field(default_factory=dict)  # Nanoseconds a step, in each round.

    def check(self, name: str, passed: bool, detail: str) -> None:
        self.checks.append((name, passed, detail))
        print(f"{'ok    ' if passed else 'FAILED'} {name}: {detail}", flush=True)

    def failures(self) -> int:
        return sum(not passed for _, passed, _ in self.checks)

    def write(self, folder: Path) -> str:
        """Writes report.md, rounds.json and logs.txt, and returns the first."""
        rows = [[name, "ok" if passed else "**FAILED**", detail] for name, passed, detail in sorted(self.checks)]
        parts = ["# shapegrad on a GPU", "\n".join(f"- {fact}" for fact in self.facts)]
        parts += [table(["Check", "Result", "Detail"], rows), *self.sections]
        text = "\n\n".join([*parts, f"**{self.failures()} of {len(self.checks)} checks failed.**"]) + "\n"
        (folder / "report.md").write_text(text)
        (folder / "rounds.json").write_text(json.dumps(self.rounds, indent=1))
        # A sanitizer can print without end. Its first fault is at the start, and the summary at the end.
        logs = {
            name: log if len(log) < 200_000 else f"{log[:100_000]}\n[cut]\n{log[-100_000:]}"
            for name, log in self.logs.items()
        }
        (folder / "logs.txt").write_text("".join(f"==== {name}\n{log}\n" for name, log in logs.items()))
        return text
