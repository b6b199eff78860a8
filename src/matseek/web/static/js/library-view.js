// The library view: browse everything, or search by words or by likeness.

import { call, latestOnly } from "./api.js";
import { openDetail } from "./detail.js";
import { $, counted, emptyState } from "./dom.js";
import { filterMenus } from "./filters.js";
import { Grid } from "./grid.js";
import { libraryIsEmpty, onLibrary } from "./library.js";
import { Listing } from "./listing.js";

const FOUND = 240;
const TYPING_MS = 150;
const [words, shelves] = [$("#words"), $(".shelves")];
const grid = new Grid($("#grid"), openDetail);
const filters = filterMenus($("#library-filters"), () => list());
const nextSignal = latestOnly();
let like;
let typing;

function search({ text = "", like: name } = {}) {
  [words.value, like] = [text, name];
  location.hash = "library";
  list();
}

async function list({ keepPlace = false } = {}) {
  const [signal, text] = [nextSignal(), words.value.trim()];
  $("#show-all").hidden = !like && !text;
  $("#text-notice").hidden = !text;
  if (libraryIsEmpty()) return showEmptyLibrary();
  shelves.ariaBusy = !keepPlace;
  try {
    const query = filters.query();
    const asked = { query: { ...query, text, like, k: FOUND }, signal };
    const found = like || text ? await call("/search", asked) : undefined;
    const source = found?.matches ?? (await new Listing(query, signal, () => grid.draw(), showError).load(0));
    signal.throwIfAborted();
    const title = like ? `Like ${like}` : text ? `Best for “${text}”` : counted(source.length, "material");
    const cause = text ? "No material fits these words." : "No material passes these filters.";
    showState(title, !source.length && emptyState("search", "Nothing found", cause, filters.remedy()));
    $("#weak-notice").hidden = !found?.matches.length || found.good_match;
    grid.show(source, { keepPlace });
  } catch (error) {
    if (!signal.aborted) showError(error);
  }
}

function showState(title, state) {
  shelves.ariaBusy = false;
  $("#weak-notice").hidden = true;
  $("#listing").textContent = title;
  $("#grid").hidden = Boolean(state);
  $("#grid-state").hidden = !state;
  $("#grid-state").replaceChildren(state || "");
}

function showError(error) {
  showState("Library", emptyState("alert", "No results", error.message, ["Try again", () => list()]));
}

function showEmptyLibrary() {
  const text = "Add a folder of textures. Vendors' downloads work as they are, zipped or not.";
  showState("Library", emptyState("folder", "The library is empty", text));
}

words.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(() => search({ text: words.value }), TYPING_MS);
};
words.onkeydown = ({ key }) => {
  if (key === "Enter" && words.value) location.hash = "library";
  if (key === "ArrowDown") grid.focus();
  if (key === "Escape" && !words.value) words.blur();
};
$("#show-all").onclick = () => search();
addEventListener("library-search", ({ detail }) => search(detail));
onLibrary((state, changed) => {
  $("#text-notice").textContent = state.text_notices.join(" ");
  if (changed) list({ keepPlace: true });
});
