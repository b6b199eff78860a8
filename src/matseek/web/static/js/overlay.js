// Draw selections: over the photo, and cut out of it.

import { $, ARROWS, clamp, el } from "./dom.js";
import { pin, scale } from "./viewport.js";

const [overlay, pins] = [$("#overlay"), $("#pins")];
const [MIN_SIDE, MAX_SIDE] = [300, 2400];
const OUTLINE = 1.25;

// As on the command's sheets.
const COLOURS = "4fa3ff ff9f40 52d273 ff6bb5 ffe14d a98bff 3fe0e0 ff5c5c b8e356 f0f0f0 c98f6b 7fa8a0".split(
  " ",
);
const partColour = (number) => `#${COLOURS[(number - 1) % COLOURS.length]}`;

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
  const side = clamp(Math.max(...size) * scale() * devicePixelRatio, MIN_SIDE, MAX_SIDE);
  [overlay.width, overlay.height] = size.map((length) => Math.ceil((length * side) / Math.max(...size)));
}

/** The selection keeps its own colours, which are what is to be compared; the rest is dimmed. */
export function drawSelection(photo, { stencil }) {
  clearOverlay(photo);
  const pen = overlay.getContext("2d");
  const stamp = (x = 0, y = 0) => pen.drawImage(stencil, x, y, overlay.width, overlay.height);
  const reach = OUTLINE * devicePixelRatio;
  pen.fillStyle = "rgb(12 12 14 / 0.58)";
  pen.fillRect(0, 0, overlay.width, overlay.height);
  for (const [x, y] of Object.values(ARROWS)) stamp(reach * x, reach * y);
  pen.globalCompositeOperation = "destination-out";
  stamp();
}

export function drawParts(photo, parts) {
  clearOverlay(photo);
  const pen = overlay.getContext("2d");
  pen.globalAlpha = 0.55;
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

/** What was searched for, filling a square canvas. A long or scattered selection shows its thickest part. */
export function drawRegion(canvas, { photo, selection }) {
  const [width, height] = photo.size;
  const { box = [0, 0, width, height], point = [width / 2, height / 2], share = 1 } = selection ?? {};
  const extents = [box[2] - box[0], box[3] - box[1]];
  const side = Math.min(
    1.5 * Math.min(...extents),
    1.3 * Math.sqrt(share * width * height),
    Math.max(...extents),
    width,
    height,
  );
  const zoom = canvas.width / side;
  const corner = extents.map((extent, axis) => {
    const [middle, slack] = [box[axis] + extent / 2, Math.max(0, extent - side) / 2];
    const centre = clamp(point[axis], middle - slack, middle + slack);
    return -zoom * clamp(centre - side / 2, 0, photo.size[axis] - side);
  });
  const place = [...corner, width * zoom, height * zoom];
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.imageSmoothingQuality = "high";
  if (selection) {
    pen.fillStyle = "rgb(0 0 0 / 0.2)"; // its surroundings stay, faintly
    pen.fillRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(selection.stencil, ...place);
    pen.globalCompositeOperation = "source-in";
  }
  pen.drawImage(photo.picture, ...place);
  return canvas;
}
