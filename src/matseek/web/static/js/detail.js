// One material, close up: preview, maps, facts, neighbours, download and export.

import { call, latestOnly, materialPath, pictureOf } from "./api.js";
import { blankCard, fillCards, kindOf } from "./cards.js";
import { $, ARROWS, capital, el, percent } from "./dom.js";
import { copy, factsOf } from "./facts.js";
import { runJob } from "./jobs.js";
import { raiseMessages } from "./messages.js";
import { drawRegion } from "./overlay.js";
import { chosenTint, showLit, showMap, showThumbnail } from "./turntable.js";

const [dialog, download, exporting] = ["#detail", "#download", "#export"].map($);
const SIMILAR = 6;
const ROLES = ["color", "normal", "roughness", "metalness", "height", "occlusion", "opacity", "emission"];
const nextSignal = latestOnly();
const busy = new Set(); // names being downloaded or exported
let shown;

/** `entries` has a `length` and `at(index)`. `region` is what a photo was searched for, with its tint. */
export function openDetail(entries, index, region) {
  const entry = index >= 0 && entries.at(index);
  if (!entry) return;
  shown = { entries, index, region, name: entry.name, confidence: entry.confidence };
  $("#previous").ariaDisabled = index === 0;
  $("#next").ariaDisabled = index === entries.length - 1;
  $("#beside").hidden = !region;
  if (region) drawRegion($("#beside canvas"), region);
  exporting.size.value = ""; // it was meant for another material
  // A tint stays while stepping through matches, so that they can be compared in one colour.
  if (!dialog.open) [$("#use-tint").checked, $("#tint").value] = [false, region?.tint ?? "#808080"];
  showHeading(entry);
  if (!dialog.open) dialog.showModal();
  raiseMessages();
  load();
}

function showHeading(entry) {
  const { confidence } = shown;
  $("#detail-name").textContent = entry.name;
  $("#detail-kind").textContent =
    kindOf(entry) + (confidence === undefined ? "" : ` · ${percent(confidence)} confidence`);
}

async function load() {
  const [signal, { name }] = [nextSignal(), shown];
  if (!document.activeElement.closest("#detail > header")) dialog.focus(); // what had the focus is replaced
  showThumbnail(name, "Reading the maps");
  $("#similar").replaceChildren(...Array.from({ length: SIMILAR }, blankCard));
  dialog.ariaBusy = true;
  try {
    showMaterial(await call(materialPath(name), { signal }));
  } catch (error) {
    if (signal.aborted) return;
    showThumbnail(name, error.message);
    for (const part of ["#facts", "#maps"]) $(part).replaceChildren();
    download.hidden = exporting.hidden = $("#preview-controls").hidden = true;
  }
  dialog.ariaBusy = false;
  showSimilar(name, signal);
}

function showMaterial(material) {
  const { name, source, folder, offline } = material;
  const atHand = Boolean(folder) && !offline;
  showHeading(material);
  $("#facts").replaceChildren(...factsOf(material, (text) => searchLibrary({ text })));
  $("#maps").replaceChildren(...(atHand ? mapButtons(material) : []));
  $("#preview-controls").hidden = !atHand;
  download.hidden = Boolean(folder);
  download.querySelector("p").textContent =
    `Adds its maps to your library, from ${source}. Exporting does that too.`;
  exporting.hidden = offline;
  exporting.querySelector("button").classList.toggle("primary", atHand);
  enableButtons();
  if (atHand) showLit();
  else if (offline) showThumbnail(name, "Offline. Connect its drive to see its maps, or to export it.");
  else showThumbnail(name, "Not downloaded yet, so no maps or lit preview.");
}

function mapButtons({ name, maps, map_details: details }) {
  return ROLES.filter((role) => maps[role]).map((role) => {
    const label = role === "color" ? "Colour" : capital(role);
    // A listed file can turn out to hold no such map.
    const picture = el("img", {
      src: pictureOf(name, `maps/${role}`),
      alt: "",
      onerror: () => button.remove(),
    });
    const button = el("button", { title: maps[role] }, picture, label);
    button.onclick = () => {
      for (const each of $("#maps").children) each.ariaPressed = each === button;
      showMap(role, details[role] ? `${label}: ${details[role]}` : label);
    };
    return button;
  });
}

async function showSimilar(name, signal) {
  const explain = (text) => $("#similar").replaceChildren(el("p", { className: "small" }, text));
  try {
    const { matches } = await call("/search", { query: { like: name, k: SIMILAR }, signal });
    // Their confidence is of likeness to this material, and would pass for a match with the photo.
    const entries = matches.map((match) => ({ ...match, confidence: undefined }));
    if (entries.length)
      fillCards($("#similar"), entries, (index) => openDetail(entries, index, shown.region));
    else explain("There is no other material yet.");
  } catch (error) {
    if (!signal.aborted) explain(error.message);
  }
}

function enableButtons() {
  for (const form of [download, exporting]) form.querySelector("button").disabled = busy.has(shown.name);
}

async function order(kind, form) {
  const { name } = shown;
  const given = [...new FormData(form)].filter(([, value]) => value.trim());
  if (form === exporting && chosenTint()) given.push(["tint", chosenTint()]);
  const lackedMaps = !download.hidden;
  busy.add(name);
  dialog.focus();
  enableButtons();
  const outcome = await runJob(kind, { name, ...Object.fromEntries(given) });
  busy.delete(name);
  enableButtons();
  if (!outcome || !lackedMaps || !dialog.open || shown.name !== name) return;
  shown.name = outcome.material;
  load();
}

function searchLibrary(detail) {
  dialog.close();
  dispatchEvent(new CustomEvent("library-search", { detail }));
}

const step = (by) => openDetail(shown.entries, shown.index + by, shown.region);
$("#previous").onclick = () => step(-1);
$("#next").onclick = () => step(1);
$("#copy-name").onclick = () => copy(shown.name);
$("#more-like").onclick = () => searchLibrary({ like: shown.name });
for (const form of [download, exporting]) {
  form.onsubmit = (event) => {
    event.preventDefault();
    order(form.id, form);
  };
}
dialog.onkeydown = (event) => {
  const across = ARROWS[event.key]?.[0];
  if (across && !event.defaultPrevented && !event.target.matches("input, select")) step(across);
};
