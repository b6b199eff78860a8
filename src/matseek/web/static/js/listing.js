// Every material that passes a filter, fetched a page at a time as the grid asks for it.

import { call } from "./api.js";

const PAGE = 120;
const PAGES_KEPT = 40;

export class Listing {
  length = 0;
  #pages = new Map();
  #fetching = false;

  /** `onpage()` is called when more has come, and `onerror(error)` when it could not. */
  constructor(query, signal, onpage, onerror) {
    Object.assign(this, { query, signal, onpage, onerror });
  }

  at(index) {
    const number = Math.floor(index / PAGE);
    if (!this.#pages.has(number)) this.#want(number);
    return this.#pages.get(number)?.[index % PAGE];
  }

  async load(number) {
    const query = { ...this.query, offset: number * PAGE, limit: PAGE };
    const { total, materials } = await call("/materials", { query, signal: this.signal });
    this.length = total;
    this.#pages.set(number, materials);
    if (this.#pages.size > PAGES_KEPT) this.#pages.delete(this.#pages.keys().next().value);
    return this;
  }

  // One request at a time: dragging the scroll bar queues nothing, and the next drawing asks again.
  async #want(number) {
    if (this.#fetching) return;
    this.#fetching = true;
    try {
      await this.load(number);
    } catch (error) {
      return this.signal.aborted || this.onerror(error);
    }
    this.#fetching = false;
    this.onpage();
  }
}
