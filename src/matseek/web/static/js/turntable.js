// The large picture of the detail view: a lit preview that turns, one map, or else the thumbnail.

import { latestOnly, materialPath, pictureOf, request } from "./api.js";
import { $, ARROWS, segments } from "./dom.js";

const [table, picture, caption, light] = ["#turntable", "#turntable img", "#preview-caption", "#light"].map(
  $,
);
const [useTint, tint] = [$("#use-tint"), $("#tint")];
const KEY_DEGREES = 10;
const nextSignal = latestOnly();
const pose = { shape: "sphere", turn: 0, roll: 0 };
let lit; // the material that can be turned now: its name, its signal, and what is being drawn
let name;

export function showThumbnail(material, text) {
  nextSignal();
  name = material;
  lit = undefined;
  show("thumbnail", pictureOf(name, "thumbnail"), text);
}

export function showMap(role, text) {
  nextSignal();
  lit = undefined;
  show("map", pictureOf(name, `maps/${role}`), text);
  for (const button of $("#shapes").children) button.ariaPressed = false;
}

export const chosenTint = () => (useTint.checked ? tint.value : undefined);
export const showLit = () => chooseShape(pose.shape);

const chooseShape = segments($("#shapes"), (shape) => {
  pose.shape = shape;
  lit = { signal: nextSignal() };
  for (const button of $("#maps").children) button.ariaPressed = false;
  draw();
});

function show(kind, source, text) {
  if (picture.src.startsWith("blob:")) URL.revokeObjectURL(picture.src);
  picture.src = source;
  caption.textContent = text;
  table.dataset.shows = kind;
  table.tabIndex = lit ? 0 : -1;
}

// One frame is asked for at a time, always of the newest pose, so the preview never lags behind the hand.
async function draw(draft = false) {
  const view = lit;
  if (!view) return;
  view.next = { ...pose, light: light.value, tint: chosenTint(), draft };
  if (view.drawing) return;
  view.drawing = true;
  try {
    while (view.next) {
      const query = view.next;
      view.next = undefined;
      const frame = await (
        await request(`${materialPath(name)}/preview`, { query, signal: view.signal })
      ).blob();
      view.signal.throwIfAborted();
      show(
        query.shape,
        URL.createObjectURL(frame),
        query.shape === "sphere" ? "Drag to turn" : "Drag to move",
      );
    }
  } catch (error) {
    if (!view.signal.aborted) caption.textContent = error.message;
  }
  view.drawing = false;
}

function turnBy(across, down) {
  pose.turn += across;
  pose.roll += down;
  draw(true);
}

let last;
table.onpointerdown = (event) => {
  table.setPointerCapture(event.pointerId);
  last = event;
};
table.onpointermove = (event) => {
  if (!table.hasPointerCapture(event.pointerId)) return;
  // So that the surface under the pointer follows it.
  const degrees = (pose.shape === "sphere" ? 125 : 180) / table.clientWidth;
  turnBy((event.clientX - last.clientX) * degrees, (event.clientY - last.clientY) * degrees);
  last = event;
};
table.onkeydown = (event) => {
  if (!lit || !ARROWS[event.key]) return;
  event.preventDefault();
  turnBy(...ARROWS[event.key].map((step) => step * KEY_DEGREES));
};
table.onlostpointercapture = light.onchange = () => draw();
table.onkeyup = ({ key }) => ARROWS[key] && draw();
light.oninput = () => draw(true);
useTint.onchange = tint.onchange = () => draw();
tint.oninput = () => {
  useTint.checked = true;
  draw(true);
};
