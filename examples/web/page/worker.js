// Trains away from the page's thread. The first message gives a seed, and each later one asks for another epoch.

import loadModule, { Training } from "./shapegrad_web.js";

let training;
let epoch = 0;
let milliseconds = 0;

async function begin(seed) {
  try {
    await loadModule();
  } catch (error) {
    throw new Error(`the module did not load. It needs a browser with WebAssembly SIMD. (${error.message})`);
  }
  training = new Training(seed);
  return { pixels: training.pixels(), labels: training.labels() };
}

function advance() {
  const start = performance.now();
  training.run_epoch();
  milliseconds += performance.now() - start;
  epoch += 1;
}

onmessage = async ({ data: { seed } }) => {
  try {
    const digits = training ? advance() : await begin(seed);
    const [trainLoss, testLoss] = training.losses();
    const guesses = training.guesses();
    postMessage({ digits, epoch, epochs: Training.epochs(), milliseconds, trainLoss, testLoss, guesses });
  } catch (error) {
    postMessage({ failure: error.message });
  }
};
