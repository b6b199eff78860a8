// Small pieces of page. Text only ever goes in as text: nothing here parses HTML.

export const $ = (selector) => document.querySelector(selector);

export function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export function icon(name) {
  const make = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const svg = make("svg");
  svg.classList.add("icon");
  svg.appendChild(make("use")).setAttribute("href", `#i-${name}`);
  return svg;
}

export const iconButton = (name, label, onclick) =>
  el("button", { className: "bare", title: label, ariaLabel: label, onclick }, icon(name));

/** What stands where there is nothing to show. `action` is a label and a function. */
export function emptyState(symbol, title, text, action) {
  return el(
    "div",
    { className: "state" },
    icon(symbol),
    el("h2", {}, title),
    el("p", {}, text),
    action && el("button", { onclick: action[1] }, action[0]),
  );
}

/** Buttons of which one is pressed. Gives a function that presses one by its value. */
export function segments(group, onchoose) {
  function press(value) {
    for (const button of group.children) button.ariaPressed = button.value === value;
    onchoose(value);
  }
  for (const button of group.children) button.onclick = () => press(button.value);
  return press;
}

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const lastName = (path) => path.split(/[\\/]/).findLast(Boolean) ?? path;
// Rounded down, so that a match short of good never shows as 50%.
export const percent = (share) => `${Math.floor(100 * share)}%`;
export const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
