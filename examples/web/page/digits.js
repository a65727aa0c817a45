// The test digits, each with the model's guess.

const SIDE = 8;

function picture(pixels) {
  const image = new ImageData(SIDE, SIDE);
  // Black ink on nothing, which the style sheet inverts for a dark page.
  pixels.forEach((ink, index) => (image.data[4 * index + 3] = 255 * ink));
  const canvas = Object.assign(document.createElement("canvas"), { width: SIDE, height: SIDE });
  canvas.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  return canvas;
}

export function showDigits(list, { pixels, labels }) {
  const tiles = Array.from(labels, (label, index) => {
    const tile = document.createElement("li");
    const ink = pixels.subarray(index * SIDE * SIDE, (index + 1) * SIDE * SIDE);
    tile.append(picture(ink), document.createElement("span"));
    tile.dataset.label = label;
    return tile;
  });
  list.replaceChildren(...tiles);
}

/** Returns how many are correct. */
export function showGuesses(list, guesses) {
  guesses.forEach((guess, index) => {
    const tile = list.children[index];
    if (tile.textContent === String(guess)) return;
    tile.lastChild.textContent = guess;
    tile.classList.toggle("wrong", guess !== Number(tile.dataset.label));
  });
  return list.querySelectorAll("li:not(.wrong)").length;
}
