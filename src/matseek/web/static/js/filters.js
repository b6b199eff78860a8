// The menus that narrow a search or a listing.

import { capital, el } from "./dom.js";
import { onLibrary } from "./library.js";

export const sourceName = (source) => (source === "library" ? "Your library" : source);

export function filterMenus(container, onchange) {
  const menu = (name, ariaLabel, any) => el("select", { name, ariaLabel, onchange }, new Option(any, ""));
  const menus = [
    menu("class", "Class", "Any class"),
    menu("source", "Source", "Any source"),
    menu("min_resolution", "Minimum resolution", "Any size"),
  ];
  const [classes, sources, sizes] = menus;
  sizes.append(...[1, 2, 4, 8].map((size) => new Option(`${size}K or more`, size * 1024)));
  container.append(...menus);
  onLibrary((state) => {
    if (classes.length > 1) return;
    classes.append(...state.classes.map((name) => new Option(capital(name), name)));
    sources.append(...state.sources.map((name) => new Option(sourceName(name), name)));
  });

  function clear() {
    for (const each of menus) each.value = "";
    onchange();
  }
  return {
    query: () => Object.fromEntries(menus.map((each) => [each.name, each.value])),
    /** The way out of an empty list, if a filter may be its cause. */
    remedy: () => menus.some((each) => each.value) && ["Clear the filters", clear],
  };
}
