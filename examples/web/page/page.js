// Starts the worker, and shows each report that it sends.

import { drawCurve } from "./curve.js";
import { showDigits, showGuesses } from "./digits.js";

/** An epoch takes a few milliseconds, which is too fast to follow. */
const PAUSE_MILLISECONDS = 80;

const byId = (id) => document.getElementById(id);

let stop = () => {};
let reports = [];

function show(report) {
  const { digits, epoch, epochs, milliseconds, testLoss, guesses } = report;
  if (digits) {
    reports = [];
    showDigits(byId("digits"), digits);
  }
  reports.push(report);
  drawCurve(byId("curve"), reports);

  const correct = showGuesses(byId("digits"), guesses);
  byId("tally").textContent =
    `It reads ${correct} of ${guesses.length} correctly, and never trained on them. ` +
    "A mistake shows its guess struck out, then the true digit.";
  byId("accuracy").textContent = `${((100 * correct) / guesses.length).toFixed(1)}%`;
  byId("loss").textContent = testLoss.toFixed(3);
  byId("epoch").textContent = `${epoch} of ${epochs}`;
  byId("time").textContent = `${(milliseconds / 1000).toFixed(2)} s`;
}

/** Each run has a worker of its own, so that it inherits nothing from one that failed. */
function train(fail) {
  stop();
  byId("failure").hidden = true;
  byId("status").textContent = "Training…";

  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  let pause;
  stop = () => {
    clearTimeout(pause);
    worker.terminate();
  };
  worker.onerror = (event) => fail(event.message ?? "the worker's scripts did not load.");
  worker.onmessage = ({ data: report }) => {
    if ("failure" in report) return fail(report.failure);
    show(report);
    if (report.epoch === report.epochs) {
      byId("status").textContent = "Done";
    } else {
      pause = setTimeout(() => worker.postMessage({}), byId("slow").checked ? PAUSE_MILLISECONDS : 0);
    }
  };
  worker.postMessage({ seed: byId("seed").valueAsNumber });
}

/** Trains once, and again on request. `fail` takes the cause of a failure, in words. */
export function start(fail) {
  byId("controls").onsubmit = (event) => {
    event.preventDefault();
    train(fail);
  };
  new ResizeObserver(() => drawCurve(byId("curve"), reports)).observe(byId("curve"));
  byId("controls").requestSubmit();
}
