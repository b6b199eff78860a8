// Draw selections: over the photo, and cut out of it.

import { $, ARROWS, el } from "./dom.js";
import { pin } from "./viewport.js";

const [overlay, pins] = [$("#overlay"), $("#pins")];
const SIDE = 1400;
const OUTLINE = 2;

/** Steps of the golden angle keep neighbouring numbers far apart in hue. */
export const partColour = (number) => `hsl(${(number * 137.5 + 250) % 360} 85% 64%)`;

/** A selection from the server, with its black-and-white mask made into one of opacity. */
export async function withStencil(selection) {
  const mask = el("img", { src: selection.mask });
  await mask.decode();
  const stencil = el("canvas", { width: mask.width, height: mask.height });
  const pen = stencil.getContext("2d", { willReadFrequently: true });
  pen.drawImage(mask, 0, 0);
  const pixels = pen.getImageData(0, 0, mask.width, mask.height);
  for (let at = 0; at < pixels.data.length; at += 4) pixels.data[at + 3] = pixels.data[at];
  pen.putImageData(pixels, 0, 0);
  return { ...selection, stencil };
}

export function clearOverlay({ size }) {
  [overlay.width, overlay.height] = size.map((length) => Math.ceil((length * SIDE) / Math.max(...size)));
}

/** The selection keeps its own colours, which are what is to be compared; the rest is dimmed. */
export function drawSelection(photo, { stencil }) {
  clearOverlay(photo);
  const pen = overlay.getContext("2d");
  const stamp = (x = 0, y = 0) => pen.drawImage(stencil, x, y, overlay.width, overlay.height);
  pen.fillStyle = "rgb(12 12 14 / 0.58)";
  pen.fillRect(0, 0, overlay.width, overlay.height);
  for (const [x, y] of Object.values(ARROWS)) stamp(OUTLINE * x, OUTLINE * y);
  pen.globalCompositeOperation = "destination-out";
  stamp();
}

export function drawParts(photo, parts) {
  clearOverlay(photo);
  const pen = overlay.getContext("2d");
  pen.globalAlpha = 0.5;
  for (const { part, stencil } of parts) {
    const { width, height } = stencil;
    const tinted = el("canvas", { width, height }).getContext("2d");
    tinted.fillStyle = partColour(part);
    tinted.fillRect(0, 0, width, height);
    tinted.globalCompositeOperation = "destination-in";
    tinted.drawImage(stencil, 0, 0);
    pen.drawImage(tinted.canvas, 0, 0, overlay.width, overlay.height);
  }
  pins.replaceChildren(...parts.map(({ part, point }) => pin(partNumber(part), point)));
}

export function partNumber(number) {
  const label = el("span", { className: "part-number" }, String(number));
  label.style.background = partColour(number);
  return label;
}

export function drawClicks(marks) {
  const dot = ({ point, remove }) => pin(el("span", { className: "click" }, remove ? "−" : "+"), point);
  pins.replaceChildren(...marks.filter((mark) => mark.point).map(dot));
}

/** What was searched for, fitted into a square canvas. Without a selection, the whole photo. */
export function drawRegion(canvas, { photo, selection }) {
  const [left, top, right, bottom] = selection?.box ?? [0, 0, ...photo.size];
  const scale = canvas.width / Math.max(right - left, bottom - top);
  const corner = [left + right, top + bottom].map((twice) => (canvas.width - twice * scale) / 2);
  const place = [...corner, ...photo.size.map((length) => length * scale)];
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.imageSmoothingQuality = "high";
  if (selection) {
    pen.drawImage(selection.stencil, ...place);
    pen.globalCompositeOperation = "source-in";
  }
  pen.drawImage(photo.picture, ...place);
  return canvas;
}
