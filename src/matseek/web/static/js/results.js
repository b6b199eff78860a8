// The panel beside the photo: from marks to a drawn selection, and then to its matches.

import { latestOnly } from "./api.js";
import { blankCard, fillCards } from "./cards.js";
import { openDetail } from "./detail.js";
import { $, counted, el, emptyState, percent } from "./dom.js";
import { filterMenus } from "./filters.js";
import { clearSketch } from "./gestures.js";
import { libraryIsEmpty, onLibrary } from "./library.js";
import {
  clearOverlay,
  drawClicks,
  drawParts,
  drawRegion,
  drawSelection,
  partNumber,
  withStencil,
} from "./overlay.js";

const MATCHES = 24;
const MATCHES_PER_PART = 3;
const [panel, list, verdict, weight] = ["#results", "#matches", "#verdict", "#color-weight"].map($);
const nextSignal = latestOnly();
let again = () => {};
const filters = filterMenus($("#photo-filters"), () => again());
const queryFor = (k) => ({ ...filters.query(), color: weight.value, k });
weight.onchange = () => again();
onLibrary((_, changed) => changed && again({ quietly: true }));

/** `onpart(number)` is called when a part is chosen to be the selection. */
export async function showResults(photo, onpart, { quietly = false } = {}) {
  if (quietly && photo?.split) return; // a search for each part is too slow to repeat while indexing
  const signal = nextSignal();
  again = (options) => showResults(photo, onpart, options);
  if (!photo) return list.replaceChildren();
  panel.ariaBusy = !quietly;
  if (!list.querySelector(".card")) list.replaceChildren(blankCards(9));
  try {
    await (photo.split ? showParts(photo, onpart, signal) : showSelection(photo, signal));
    if (!quietly) list.scrollTop = 0;
  } catch (error) {
    if (signal.aborted) return;
    clearSketch();
    announce("");
    const remedy = error.ofSelection ? ["Undo", () => $("#undo").click()] : ["Try again", () => again()];
    list.replaceChildren(emptyState("alert", "No results", error.message, remedy));
  }
  panel.ariaBusy = false;
}

export function forgetResults() {
  list.replaceChildren();
  announce("");
}

async function showSelection(photo, signal) {
  const json = { marks: photo.marks };
  drawClicks(photo.marks);
  const selection = photo.marks.length ? await selected(photo, json, signal) : undefined;
  signal.throwIfAborted();
  if (selection) drawSelection(photo, selection);
  else clearOverlay(photo);
  clearSketch();
  drawRegion($("#region"), { photo, selection });
  $("#subject").textContent = selection ? `Selection, ${shareOf(selection)} of the photo` : "Whole photo";
  if (libraryIsEmpty()) return showEmptyLibrary();

  const found = await photo.ask("search", { json, query: queryFor(MATCHES), signal });
  signal.throwIfAborted();
  if (!found.matches.length) return showNothingPasses();
  const [good, weak] = selection
    ? ["The closest materials, best first.", "These are the nearest."]
    : Array(2).fill("Click a surface to search for it alone.");
  announce(found.good_match ? good : `No good match. ${weak}`, !found.good_match);
  $("#photo-tint").replaceChildren(swatch(found.matches[0].tint));
  list.replaceChildren(cardsOf(found.matches, { photo, selection }));
}

async function selected(photo, json, signal) {
  try {
    return await withStencil(await photo.ask("selection", { json, signal }));
  } catch (error) {
    if (!signal.aborted) {
      clearOverlay(photo); // the last selection must not pass for this one
      $("#region").getContext("2d").reset();
      $("#subject").textContent = "No selection";
      error.ofSelection = error.status < 500;
    }
    throw error;
  }
}

async function showParts(photo, onpart, signal) {
  photo.parts ??= await Promise.all((await photo.ask("parts", { signal })).map(withStencil));
  signal.throwIfAborted();
  drawParts(photo, photo.parts);
  drawRegion($("#region"), { photo });
  $("#subject").textContent = counted(photo.parts.length, "part");
  if (libraryIsEmpty()) return showEmptyLibrary();

  announce("Choose one to refine it and see more.");
  const rows = photo.parts.map((part) => partRow(photo, part, onpart));
  list.replaceChildren(...rows);
  panel.ariaBusy = false;
  for (const [index, selection] of photo.parts.entries()) {
    const query = queryFor(MATCHES_PER_PART);
    const found = await photo.ask("search", { json: { marks: [{ part: selection.part }] }, query, signal });
    signal.throwIfAborted();
    if (!found.matches.length) return showNothingPasses();
    const heading = rows[index].firstChild;
    if (!found.good_match) heading.append(el("span", { className: "small warning" }, "No good match"));
    heading.append(swatch(found.matches[0].tint));
    rows[index].lastChild.replaceWith(cardsOf(found.matches, { photo, selection }));
  }
}

function partRow(photo, selection, onpart) {
  const heading = el(
    "button",
    { className: "bare", ariaLabel: `Select part ${selection.part}`, onclick: () => onpart(selection.part) },
    partNumber(selection.part),
    drawRegion(el("canvas", { className: "region", width: 64, height: 64 }), { photo, selection }),
    el("span", { className: "small" }, `${shareOf(selection)} of the photo`),
  );
  heading.onpointerenter = () => photo.split && drawSelection(photo, selection);
  heading.onpointerleave = () => photo.split && drawParts(photo, photo.parts);
  return el("section", { className: "part" }, heading, blankCards(MATCHES_PER_PART));
}

const shareOf = ({ share }) => (share < 0.01 ? "under 1%" : percent(share));
const blankCards = (length) => el("div", { className: "cards" }, ...Array.from({ length }, blankCard));
const cardsOf = (matches, region) =>
  fillCards(el("div", { className: "cards" }), matches, (index) =>
    openDetail(matches, index, { ...region, tint: matches[index].tint }),
  );

function swatch(tint) {
  const title = "The photo's colour. To give it to a material, tick Tint when you export";
  const patch = el("i");
  patch.style.background = tint;
  return el("span", { className: "swatch small", title }, patch, tint);
}

function announce(text, warning = false) {
  $("#photo-tint").replaceChildren();
  verdict.textContent = text;
  verdict.classList.toggle("warning", warning);
}

function showNothingPasses() {
  announce("");
  list.replaceChildren(
    emptyState("search", "No material fits", "None passes these filters.", filters.remedy()),
  );
}

function showEmptyLibrary() {
  announce("");
  const action = ["Add a folder", () => (location.hash = "library")];
  list.replaceChildren(
    emptyState("folder", "The library is empty", "There is nothing to match yet.", action),
  );
}
