// The frame around the views: which one shows, the theme, shortcuts, and photos dropped or pasted anywhere.

import { $ } from "./dom.js";
import "./folders.js";
import { resumeJobs } from "./jobs.js";
import "./library-view.js";
import { refreshLibrary } from "./library.js";
import { raiseMessages, say } from "./messages.js";
import { openPhotos, photoKeys } from "./photo-view.js";

const root = document.documentElement;

function showView() {
  const view = location.hash === "#library" ? "library" : "photo";
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== `${view}-view`;
  for (const link of $("nav").children) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
}
addEventListener("hashchange", showView);

root.style.colorScheme = localStorage.getItem("theme") ?? "";
$("#theme").onclick = () => {
  const unlikeSystem = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  root.style.colorScheme = root.style.colorScheme === unlikeSystem ? "" : unlikeSystem;
  localStorage.setItem("theme", root.style.colorScheme);
};

$("#show-keys").onclick = () => $("#keys").showModal();
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.addEventListener("close", raiseMessages);
  dialog.querySelector("[data-closes]").onclick = () => dialog.close();
  dialog.onpointerdown = ({ target }) => target === dialog && dialog.close(); // its backdrop
}

const keys = {
  1: () => (location.hash = "photo"),
  2: () => (location.hash = "library"),
  "/": () => {
    $("#words").focus();
    $("#words").select();
  },
  "?": () => $("#show-keys").click(),
  o: () => $("#file").click(),
};
addEventListener("keydown", (event) => {
  if ($("dialog[open]") || event.target.matches("input:not([type=range]), select")) return;
  // Some keyboards type [ and ] with AltGr, which Windows reports as Ctrl and Alt.
  const control = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const key = `${control ? "ctrl+" : ""}${event.key.toLowerCase()}`;
  const action = keys[key] ?? ($("#photo-view").hidden ? undefined : photoKeys[key]);
  if (!action) return;
  event.preventDefault();
  action();
});

function open(files) {
  $("dialog[open]")?.close();
  openPhotos(files);
}
addEventListener("paste", (event) => {
  const { files, types } = event.clipboardData;
  if (!files.length || (event.target.matches("input") && types.includes("text/plain"))) return;
  event.preventDefault();
  open([...files]);
});
addEventListener("dragover", (event) => {
  event.preventDefault();
  root.classList.toggle("dropping", event.dataTransfer.types.includes("Files"));
});
addEventListener("dragleave", (event) => event.relatedTarget || root.classList.remove("dropping"));
addEventListener("drop", (event) => {
  const { files, items } = event.dataTransfer;
  root.classList.remove("dropping");
  if (!files.length && event.target.matches("input")) return;
  event.preventDefault();
  if ([...items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
    location.hash = "library";
    say("To add a folder, paste its path", "A browser does not tell a page where a dropped folder is.");
  } else if (files.length) open([...files]);
  else say("That was not a file", "To use a picture from a web page, copy it there and paste it here.");
});

// The library may have been changed from a terminal, or a drive plugged in, while the user was away.
addEventListener("focus", () => refreshLibrary());
showView();
refreshLibrary();
resumeJobs();
