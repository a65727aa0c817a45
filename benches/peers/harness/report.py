"""Prints the results of one or more runs as Markdown tables, and draws their ratios."""

import argparse
from pathlib import Path

from . import chart, tables
from .catalog import USUAL
from .results import Run, merge
from .worker import Failure


def main() -> int | str:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("results", nargs="+", type=Path, help="files from `run --json`; a later row replaces an earlier one")
    add("--chart", type=Path, metavar="FILE", help="where to write an SVG chart of the usual sizes")
    add("--sizes-chart", type=Path, metavar="FILE", help="the same for the other sizes")
    options = parser.parse_args()
    try:
        runs = [Run.load(path) for path in options.results]
        if len(cpus := sorted({run.cpu for run in runs})) > 1:
            raise Failure(f"these runs are from different processors: {', '.join(cpus)}")
        rows = merge(runs)
        for path, is_usual in [(options.chart, True), (options.sizes_chart, False)]:
            if path:
                path.write_text(chart.draw([row for row in rows if (row.size == USUAL) == is_usual]), "utf-8")
    except (OSError, Failure) as error:
        return f"error: {error}"
    print(tables.everything(rows))
    return 0
