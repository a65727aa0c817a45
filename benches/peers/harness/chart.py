"""The ratios as an SVG chart: a panel for each thread count, with bars from 1 on a logarithmic axis."""

import math
from dataclasses import dataclass
from xml.etree import ElementTree

from .catalog import OURS
from .results import Row
from .tables import ratio_text
from .worker import Failure

MARGIN, LABELS, PLOT, VALUES, TOP, LINE = 16, 176, 230, 136, 92, 21
# A longer bar is cut, so that one large win does not shrink the losses.
LARGEST = 8
TITLE = "The fastest peer's time over shapegrad's"
VERDICTS = {"met": "target met", "missed": "faster, but under the target", "lost": "slower, and under the target"}

# It has its own background, since a page's theme need not be the one that the browser prefers.
STYLE = """
text { font: 12px sans-serif; fill: #1f2328 }
.title { font-size: 15px; font-weight: bold } .heading, text.lost { font-weight: bold }
.paper { fill: #ffffff } .stripe { fill: #f3f5f7 } .faint { fill: #59636e }
.grid { fill: #d1d9e0 } .par { fill: #59636e } .target { fill: #1f2328 }
.met { fill: #3b82d6 } .missed { fill: #dba52a } .lost { fill: #d1242f }
@media (prefers-color-scheme: dark) {
  text, .target { fill: #f0f6fc }
  .paper { fill: #0d1117 } .stripe { fill: #171d26 } .faint, .par { fill: #9ea7b3 } .grid { fill: #3d444d }
  .missed { fill: #b98a1e } .lost { fill: #ff6a69 }
}
"""


class Canvas:
    def __init__(self, width: int, height: int) -> None:
        size = {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
        self.root = ElementTree.Element("svg", size, xmlns="http://www.w3.org/2000/svg", role="img")
        ElementTree.SubElement(self.root, "title").text = TITLE
        ElementTree.SubElement(self.root, "style").text = STYLE
        self.box("paper", 0, 0, width, height)

    def box(self, style: str, x: float, y: float, width: float, height: float) -> None:
        place = {"x": x, "y": y, "width": width, "height": height}
        ElementTree.SubElement(self.root, "rect", {"class": style} | {k: f"{v:.1f}" for k, v in place.items()})

    def text(self, style: str, x: float, y: float, words: str, anchor: str = "start") -> None:
        """`y` is the middle of the line."""
        place = {"class": style, "x": f"{x:.1f}", "y": f"{y + 4:.1f}", "text-anchor": anchor}
        ElementTree.SubElement(self.root, "text", place).text = words

    def target(self, x: float, y: float) -> None:
        self.box("target", x - 1, y - 8.5, 2, 17)


@dataclass(frozen=True)
class Axis:
    left: float
    powers: range  # Of two.

    def x(self, ratio: float) -> float:
        return self.left + PLOT * (math.log2(ratio) - self.powers[0]) / (len(self.powers) - 1)


def legend(canvas: Canvas) -> None:
    x, y = MARGIN, 46
    for style, meaning in VERDICTS.items():
        canvas.box(style, x, y - 5.5, 11, 11)
        canvas.text("", x + 16, y, meaning)
        x += 32 + 6 * len(meaning)
    canvas.target(x, y)
    canvas.text("", x + 8, y, "target")


def bar(canvas: Canvas, axis: Axis, y: float, row: Row) -> None:
    ratio, right = row.ratio, axis.left + PLOT
    if ratio is None:
        canvas.text("lost", right + 12, y, "failed" if row.cells[OURS].error else "no peer")
        return
    verdict = "met" if ratio >= row.target else "missed" if ratio >= 1 else "lost"
    start, end = sorted([axis.x(1), axis.x(min(ratio, LARGEST))])
    canvas.box(verdict, start, y - 5.5, max(end - start, 1), 11)
    if ratio > LARGEST:
        canvas.box("paper", end - 9, y - 5.5, 3, 11)
    canvas.target(axis.x(row.target), y)
    canvas.text("lost" if ratio < 1 else "", right + 38, y, ratio_text(ratio), "end")
    canvas.text("faint", right + 44, y, str(row.fastest_peer).removesuffix("-1"))


def draw(rows: list[Row]) -> str:
    shown = [value for row in rows if row.ratio for value in (row.ratio, row.target)]
    if not shown:
        raise Failure("there is no ratio to draw")
    powers = range(math.floor(math.log2(min(0.5, *shown))), math.ceil(math.log2(min(max(2, *shown), LARGEST))) + 1)
    middles = {label: TOP + LINE * (line + 0.5) for line, label in enumerate(dict.fromkeys(r.label for r in rows))}
    counts = sorted({row.threads for row in rows})
    width, bottom = 2 * MARGIN + LABELS + len(counts) * (PLOT + VALUES), TOP + LINE * len(middles)

    canvas = Canvas(width, bottom + 30)
    canvas.text("title", MARGIN, 22, TITLE)
    legend(canvas)
    for line, (label, y) in enumerate(middles.items()):
        if line % 2 == 0:
            canvas.box("stripe", MARGIN / 2, y - LINE / 2, width - MARGIN, LINE)
        canvas.text("", MARGIN, y, label)
    for panel, threads in enumerate(counts):
        axis = Axis(MARGIN + LABELS + panel * (PLOT + VALUES), powers)
        canvas.text("heading", axis.left, TOP - 14, "1 thread" if threads == 1 else f"{threads} threads")
        for tick in (2.0**power for power in powers):
            canvas.box("par" if tick == 1 else "grid", axis.x(tick) - 0.5, TOP, 1, bottom - TOP)
            canvas.text("faint", axis.x(tick), bottom + 12, f"{tick:g}×", "middle")
        for row in rows:
            if row.threads == threads:
                bar(canvas, axis, middles[row.label], row)
    ElementTree.indent(canvas.root, "")
    return ElementTree.tostring(canvas.root, "unicode") + "\n"
