// What is known of the library as a whole, for the views that follow it.

import { call } from "./api.js";
import { $, el, icon } from "./dom.js";

const listeners = [];
let known;

/** `listener(state, changed)`; `changed` is true when listings and results may be out of date. */
export const onLibrary = (listener) => listeners.push(listener);
export const libraryIsEmpty = () => known?.materials === 0;

export async function refreshLibrary({ changed = false } = {}) {
  let state;
  try {
    state = await call("/library");
  } catch (error) {
    return showNotices([error.message]);
  }
  changed ||= JSON.stringify(state) !== JSON.stringify(known);
  known = state;
  showNotices(state.materials ? state.notices : []); // an empty library has a page of its own
  for (const listener of listeners) listener(state, changed);
}

function showNotices(notices) {
  $("#notices").replaceChildren(...notices.map((notice) => el("p", {}, icon("alert"), notice)));
}
