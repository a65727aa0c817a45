// The loss curve, as SVG at its real size so that its labels stay readable on a narrow screen.

const MARGIN = { left: 44, right: 12, top: 10, bottom: 42 };
/** The loss axis starts with these powers of ten, and grows downwards if it must. */
const POWERS = { lowest: -3, highest: 1 };

function element(name, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.textContent = text;
  return node;
}

export function drawCurve(svg, reports) {
  if (reports.length === 0) return;
  const { epochs } = reports[0];
  const [left, right] = [MARGIN.left, svg.clientWidth - MARGIN.right];
  const [top, bottom] = [MARGIN.top, svg.clientHeight - MARGIN.bottom];
  const losses = reports.flatMap((report) => [report.trainLoss, report.testLoss]).filter((loss) => loss > 0);
  const lowest = Math.min(POWERS.lowest, Math.floor(Math.log10(Math.min(...losses))));
  const x = (epoch) => left + ((right - left) * epoch) / epochs;
  const y = (power) => bottom - ((bottom - top) * (power - lowest)) / (POWERS.highest - lowest);

  const parts = [element("text", { x: (left + right) / 2, y: bottom + 38 }, "Epoch")];
  for (let power = lowest; power <= POWERS.highest; power++) {
    parts.push(element("line", { x1: left, x2: right, y1: y(power), y2: y(power) }));
    parts.push(element("text", { class: "loss", x: left - 8, y: y(power) + 4 }, Number(`1e${power}`)));
  }
  for (let epoch = 0; epoch <= epochs; epoch += 10) {
    parts.push(element("text", { x: x(epoch), y: bottom + 18 }, epoch));
  }
  for (const set of ["train", "test"]) {
    const points = reports.map((report) => [x(report.epoch), y(Math.max(lowest, Math.log10(report[`${set}Loss`])))]);
    const [cx, cy] = points.at(-1);
    parts.push(element("polyline", { class: set, points: points.join(" ") }));
    parts.push(element("circle", { class: set, cx, cy, r: 3.5 }));
  }
  svg.replaceChildren(...parts);
}
