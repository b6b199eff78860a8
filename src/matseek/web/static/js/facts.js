// What is known of a material, as a list of terms.

import { el, iconButton } from "./dom.js";
import { complain, say } from "./messages.js";

const CONVENTIONS = { opengl: "OpenGL", directx: "DirectX" };
const TAGS_SHOWN = 14;

export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    say("Copied", text);
  } catch {
    complain("Could not copy", new Error("The browser does not let this page use the clipboard."));
  }
}

function metres(sides) {
  const [factor, unit] = Math.max(...sides) < 1 ? [100, "cm"] : [1, "m"];
  return `${sides.map((side) => Number((factor * side).toPrecision(3))).join(" × ")} ${unit}`;
}

const breakable = (path) => el("span", {}, ...path.split(/(?<=[\\/])/).flatMap((step) => [step, el("wbr")]));

export function factsOf(material, ontag) {
  const { source, link, folder, physical_size: size, normal_convention: normals, tags, notes } = material;
  const tag = (text) => el("button", { className: "tag", onclick: () => ontag(text) }, text);
  const facts = {
    "Tile size": size ? metres(size) : folder ? "Not stated" : "Known once downloaded",
    Resolution: material.resolution && `${material.resolution.join(" × ")} px`,
    Normals: normals && `${CONVENTIONS[normals]} (${material.normal_origin})`,
    Source:
      link?.startsWith("https://") &&
      el("a", { href: link, target: "_blank", rel: "noreferrer" }, `${source} ↗`),
    Licence: link && "CC0",
    Folder:
      folder &&
      el(
        "div",
        { className: "path" },
        breakable(folder),
        iconButton("copy", "Copy the path", () => copy(folder)),
      ),
    Tags: tags.length && el("div", { className: "tags" }, ...tags.slice(0, TAGS_SHOWN).map(tag)),
    Notes: notes.length && el("ul", {}, ...notes.map((note) => el("li", {}, note))),
  };
  return Object.entries(facts).flatMap(([term, value]) =>
    value ? [el("dt", {}, term), el("dd", {}, value)] : [],
  );
}
