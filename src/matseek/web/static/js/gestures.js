// Pointer and keys on the stage, as marks: points, boxes and brush strokes.

import { $, ARROWS, clamp } from "./dom.js";
import { centreOn, panBy, photoPoint, pin, scale } from "./viewport.js";

const [stage, sketch, ring, crosshair] = ["#stage", "#sketch", "#brush-ring", "#crosshair"].map($);
const [box, stroke] = sketch.children;
const DRAG_PIXELS = 6;
const MAX_STROKE_POINTS = 2000;

export const settings = { tool: "select", mode: "new" };
let size = [1, 1];
let aim = [0, 0];
let drag;
let spaceHeld = false;

const brushRadius = () => $("#brush-size").valueAsNumber;
const inside = (point) => point.every((at, axis) => at >= 0 && at < size[axis]);
const onPhoto = (point, past = 0) => point.map((at, axis) => clamp(Math.floor(at), 0, size[axis] - 1 + past));
const distance = (from, to) => Math.hypot(to[0] - from[0], to[1] - from[1]) * scale();

export function setPhotoSize(photoSize) {
  size = photoSize;
  sketch.setAttribute("viewBox", `0 0 ${size[0]} ${size[1]}`);
  pin(crosshair, (aim = size.map((length) => length / 2)));
}

/** The shape that was drawn stays on the photo until the server's mask takes its place. */
export function clearSketch() {
  if (drag) return;
  box.setAttribute("width", 0);
  stroke.setAttribute("points", "");
}

/** `onmark(mark, mode)` */
export function watchGestures(onmark) {
  stage.oncontextmenu = (event) => event.preventDefault();
  stage.onpointerdown = (event) => {
    if (drag) return;
    clearSketch();
    stage.classList.remove("by-keys");
    stage.setPointerCapture(event.pointerId);
    const tool = event.button === 1 || spaceHeld ? "pan" : settings.tool;
    drag = { tool, pointer: event.pointerId, mode: modeOf(event), path: [photoPoint(event)] };
    sketch.dataset.mode = drag.mode;
    follow(event);
  };
  stage.onpointermove = follow;
  stage.onpointerleave = () => (ring.hidden = true);
  stage.onpointerup = stage.onpointercancel = (event) => {
    if (event.pointerId !== drag?.pointer) return;
    const [mark, mode] = [event.type === "pointerup" && markOf(drag), drag.mode];
    drag = undefined;
    if (mark) onmark(mark, mode);
    else clearSketch();
  };
  stage.onkeydown = (event) => {
    if (ARROWS[event.key]) {
      const step = Math.max(...size) / (event.shiftKey ? 10 : 50);
      pin(crosshair, (aim = onPhoto(aim.map((at, axis) => at + step * ARROWS[event.key][axis]))));
      centreOn(aim);
    } else if (event.key === "Enter") {
      const dab = { stroke: [aim], radius: brushRadius() / scale() };
      onmark(settings.tool === "brush" ? dab : { point: onPhoto(aim) }, modeOf(event));
    } else return;
    stage.classList.add("by-keys");
    event.preventDefault();
  };
  stage.onkeyup = ({ key }) => key === "Tab" && stage.classList.add("by-keys");
  for (const type of ["keydown", "keyup", "blur"]) addEventListener(type, watchSpace);
}

function watchSpace(event) {
  if (event.type !== "blur" && event.key !== " ") return;
  spaceHeld = event.type === "keydown" && stage.matches(":hover");
  stage.classList.toggle("panning", spaceHeld);
  if (stage.matches(":hover") && !event.target.matches?.("input")) event.preventDefault();
}

function modeOf(event) {
  if (event.altKey || event.button === 2) return "subtract";
  return event.shiftKey ? "add" : settings.mode;
}

function follow(event) {
  const { left, top } = stage.getBoundingClientRect();
  ring.hidden = settings.tool !== "brush" || spaceHeld;
  ring.style.width = `${2 * brushRadius()}px`;
  Object.assign(ring.style, { left: `${event.clientX - left}px`, top: `${event.clientY - top}px` });
  if (event.pointerId !== drag?.pointer) return;

  const [point, { tool, path }] = [photoPoint(event), drag];
  if (tool === "pan") {
    panBy(point.map((at, axis) => (at - path[0][axis]) * scale()));
  } else if (tool === "brush") {
    if (distance(path.at(-1), point) > 3 && path.length < MAX_STROKE_POINTS) path.push(point);
    stroke.setAttribute("points", [path[0], ...path].join(" "));
    stroke.setAttribute("stroke-width", (2 * brushRadius()) / scale());
  } else if (drag.box || distance(path[0], point) > DRAG_PIXELS) {
    const corners = [path[0], point].map((corner) => onPhoto(corner, 1));
    const [x, y, right, bottom] = [Math.min, Math.max].flatMap((pick) =>
      [0, 1].map((axis) => pick(corners[0][axis], corners[1][axis])),
    );
    drag.box = [x, y, right, bottom];
    for (const pair of Object.entries({ x, y, width: right - x, height: bottom - y }))
      box.setAttribute(...pair);
  }
}

function markOf({ tool, path, box: edges }) {
  if (tool === "brush") {
    const tenths = path.map((point) => point.map((at) => Math.round(10 * at) / 10));
    return path.some(inside) && { stroke: tenths, radius: brushRadius() / scale() };
  }
  if (edges) return edges[0] < edges[2] && edges[1] < edges[3] && { box: edges };
  return tool === "select" && inside(path[0]) && { point: onPhoto(path[0]) };
}
