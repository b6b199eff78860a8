// Where the photo lies on the stage: fitted, zoomed and panned.

import { $, clamp } from "./dom.js";

const [stage, frame] = [$("#stage"), $("#frame")];
const MARGIN = 16;
const MAX_ZOOM = 12;
let size = [1, 1];
let zoom = 1;
let centre = [0.5, 0.5]; // the place of the photo that is in the middle of the stage

const room = () => [stage.clientWidth - 2 * MARGIN, stage.clientHeight - 2 * MARGIN];

/** Pixels of the screen to one of the photo. */
export const scale = () => zoom * Math.min(...room().map((length, axis) => length / size[axis]));

export function fit(photoSize = size) {
  [size, zoom] = [photoSize, 1];
  place();
}

/** A pointer's place in pixels of the photo, which may be outside it. */
export function photoPoint({ clientX, clientY }) {
  const { left, top } = frame.getBoundingClientRect();
  return [(clientX - left) / scale(), (clientY - top) / scale()];
}

export function zoomBy(factor, about = centre.map((share, axis) => share * size[axis])) {
  const before = zoom;
  zoom = clamp(zoom * factor, 1, MAX_ZOOM);
  centre = about.map((at, axis) => at / size[axis] + ((centre[axis] - at / size[axis]) * before) / zoom);
  place();
}

export function panBy(screenPixels) {
  centre = centre.map((share, axis) => share - screenPixels[axis] / (scale() * size[axis]));
  place();
}

export function centreOn(point) {
  centre = point.map((at, axis) => at / size[axis]);
  place();
}

/** Put an element of the frame at a pixel of the photo. */
export function pin(element, [x, y]) {
  Object.assign(element.style, { left: `${(100 * x) / size[0]}%`, top: `${(100 * y) / size[1]}%` });
  return element;
}

function place() {
  if (!stage.clientWidth) return;
  const [width, height] = size.map((length) => length * scale());
  centre = [width, height].map((length, axis) => {
    const slack = Math.max(0, 0.5 - room()[axis] / length / 2);
    return clamp(centre[axis], 0.5 - slack, 0.5 + slack);
  });
  const [left, top] = [
    stage.clientWidth / 2 - centre[0] * width,
    stage.clientHeight / 2 - centre[1] * height,
  ];
  for (const [name, value] of Object.entries({ left, top, width, height })) frame.style[name] = `${value}px`;
}

new ResizeObserver(place).observe(stage);
stage.addEventListener("wheel", (event) => {
  event.preventDefault();
  // A pinch on a touchpad comes as small turns of the wheel with Ctrl held.
  zoomBy(Math.exp(-clamp(event.deltaY, -60, 60) * (event.ctrlKey ? 0.01 : 0.004)), photoPoint(event));
});
