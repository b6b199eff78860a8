// Notes in the corner of the page.

import { $, el, iconButton } from "./dom.js";

const messages = $("#messages");
const SECONDS_SHOWN = 10;

/** An open dialog makes the rest of the page inert, so the notes move into it and out again. */
export const raiseMessages = () => ($("dialog[open]") ?? document.body).append(messages);

export const newMessage = () => messages.appendChild(el("div", { className: "message" }));

/** An error stays until it is dismissed, and so does a message that `stays`. */
export function say(title, text, { failed = false, stays = failed, details, message = newMessage() } = {}) {
  message.classList.toggle("failed", failed);
  message.replaceChildren(
    el("div", {}, el("strong", {}, title), text && el("p", {}, text), details),
    iconButton("close", "Dismiss", () => message.remove()),
  );
  if (!stays) setTimeout(() => message.remove(), 1000 * SECONDS_SHOWN);
}

export const complain = (title, error) => say(title, error.message, { failed: true });
