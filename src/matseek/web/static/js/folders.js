// The user's texture folders, and adding one.

import { $, counted, el, icon, iconButton, lastName } from "./dom.js";
import { runJob } from "./jobs.js";
import { onLibrary } from "./library.js";

function rootItem({ path, materials, offline }) {
  return el(
    "li",
    { title: path },
    icon("folder"),
    el(
      "div",
      {},
      el("span", { className: "name" }, lastName(path)),
      el(
        "span",
        { className: offline ? "small warning" : "small" },
        counted(materials, "material"),
        offline && ", offline",
      ),
    ),
    iconButton("update", `Update ${lastName(path)}`, () => runJob("index", { folder: path })),
  );
}

onLibrary(({ roots }, changed) => changed && $("#roots").replaceChildren(...roots.map(rootItem)));

$("#add-folder").onsubmit = async (event) => {
  event.preventDefault();
  const field = event.target.folder;
  const folder = field.value;
  field.value = "";
  if (!(await runJob("index", { folder }))) field.value ||= folder; // to be corrected, not typed again
};
