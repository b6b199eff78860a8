// A material as a sphere with its name, and rows of them.

import { pictureOf } from "./api.js";
import { ARROWS, capital, el, percent } from "./dom.js";
import { sourceName } from "./filters.js";

const GOOD_CONFIDENCE = 0.5;
export const kindOf = (entry) => `${capital(entry.class)} · ${sourceName(entry.source)}`;

export function card(entry, onclick) {
  const { name, confidence, offline } = entry;
  const strength = confidence >= GOOD_CONFIDENCE ? "good" : "weak";
  return el(
    "button",
    { className: "card", title: `${name}\n${kindOf(entry)}`, onclick },
    el("img", { src: pictureOf(name, "thumbnail"), alt: "", draggable: false }),
    el("span", { className: "name" }, name),
    el("span", { className: "kind" }, kindOf(entry)),
    confidence !== undefined &&
      el("span", { className: `badge ${strength}`, title: "Confidence" }, percent(confidence)),
    offline && el("span", { className: "badge offline" }, "Offline"),
  );
}

export const blankCard = () => el("div", { className: "card blank" }, el("i"), el("b"));

/** One tab stop, with arrow keys within it. */
export function fillCards(container, entries, onopen) {
  const cards = entries.map((entry, index) => card(entry, () => onopen(index)));
  cards.forEach((each, index) => (each.tabIndex = index ? -1 : 0));
  container.replaceChildren(...cards);
  container.onkeydown = (event) => {
    if (!ARROWS[event.key]) return;
    const [across, down] = ARROWS[event.key];
    const columns = cards.filter((each) => each.offsetTop === cards[0].offsetTop).length;
    cards[cards.indexOf(event.target) + across + down * columns]?.focus();
    event.preventDefault();
  };
  return container;
}
