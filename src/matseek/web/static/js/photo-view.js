// The photo view: opening photos, the toolbar, and what each mark does to the selection.

import { $, el, iconButton, segments } from "./dom.js";
import { clearSketch, setPhotoSize, settings, watchGestures } from "./gestures.js";
import { complain, say } from "./messages.js";
import { clearOverlay, drawClicks } from "./overlay.js";
import { Photo } from "./photos.js";
import { forgetResults, showResults } from "./results.js";
import { fit, zoomBy } from "./viewport.js";

const MAX_OPEN = 16;
const HINTS = {
  select: "Click a surface, or drag a box. Shift adds, Alt subtracts.",
  brush: "Paint over a surface. Alt erases.",
};
const photos = [];
let current;
let opening = 0;

export async function openPhotos(files) {
  location.hash = "photo";
  if (files.length > MAX_OPEN) say(`Opening the first ${MAX_OPEN} of ${files.length} photos`);
  for (const file of files.slice(0, MAX_OPEN)) {
    $("#opening p").textContent = `Looking at ${file.name}`;
    $("#opening").hidden = !++opening;
    try {
      photos.push(await Photo.open(file));
      if (photos.length > MAX_OPEN) photos.shift().close();
      show(photos.at(-1));
    } catch (error) {
      complain(`Could not open ${file.name}`, error);
    }
    $("#opening").hidden = !--opening;
  }
}

function show(photo) {
  current = photo;
  $("#photo-view").classList.toggle("no-photo", !photo);
  $("#photos").replaceChildren(...photos.map(tabOf));
  forgetResults();
  if (photo) {
    $("#picture").src = photo.picture.src;
    fit(photo.size);
    setPhotoSize(photo.size);
    clearOverlay(photo);
    drawClicks([]);
    $("#stage").focus({ preventScroll: true });
  }
  update();
}

function tabOf(photo) {
  function close() {
    photos.splice(photos.indexOf(photo), 1)[0].close();
    show(photo === current ? photos.at(-1) : current);
  }
  const picture = el("img", { src: photo.picture.src, alt: photo.name, draggable: false });
  const tab = el(
    "button",
    { title: photo.name, ariaPressed: photo === current, onclick: () => show(photo) },
    picture,
  );
  return el("div", {}, tab, iconButton("close", `Close ${photo.name}`, close));
}

function update() {
  $("#undo").disabled = !current?.history.length;
  $("#clear").disabled = !current?.marks.length && !current?.split;
  $("#find-parts").ariaPressed = Boolean(current?.split);
  showResults(current, (part) => change([{ part }]));
}

function change(marks, split) {
  current.change(marks, split);
  update();
}

watchGestures((mark, mode) => {
  const { marks, split, size } = current;
  if (mode === "subtract") {
    // With nothing selected, the whole photo is; so that is what is taken from.
    change([...(marks.length ? marks : [{ box: [0, 0, ...size] }]), { ...mark, remove: true }]);
  } else if (split && mark.point && partAt(mark.point)) {
    change([{ part: partAt(mark.point) }]);
  } else {
    // Painting takes several strokes, so a new one goes on from those before it.
    const goesOn = mode === "add" || (mark.stroke && marks.at(-1)?.stroke);
    change([...(goesOn ? marks : []), mark]);
  }
});

function partAt([x, y]) {
  return current.parts?.find(({ stencil }) => {
    const scale = stencil.width / current.size[0];
    return stencil.getContext("2d").getImageData(x * scale, y * scale, 1, 1).data[3];
  })?.part;
}

const chooseMode = segments($("#modes"), (mode) => (settings.mode = mode));
const chooseTool = segments($("#tools"), (tool) => {
  settings.tool = $("#stage").dataset.tool = tool;
  $("#hint").textContent = HINTS[tool];
  $("#brush-size").hidden = tool !== "brush";
  $("#brush-ring").hidden = true;
  clearSketch();
});
chooseMode("new");
chooseTool("select");

$("#undo").onclick = () => {
  current.undo();
  update();
};
$("#clear").onclick = () => change([]);
$("#find-parts").onclick = () => current && change([], !current.split);
$("#open").onclick = $("#choose").onclick = () => $("#file").click();
$("#file").onchange = ({ target }) => {
  openPhotos([...target.files]);
  target.value = "";
};

export const photoKeys = {
  v: () => chooseTool("select"),
  b: () => chooseTool("brush"),
  p: () => $("#find-parts").click(),
  "[": () => $("#brush-size").stepDown(4),
  "]": () => $("#brush-size").stepUp(4),
  "+": () => zoomBy(1.4),
  "=": () => zoomBy(1.4),
  "-": () => zoomBy(1 / 1.4),
  0: () => fit(),
  escape: () => $("#clear").click(),
  "ctrl+z": () => $("#undo").click(),
};
