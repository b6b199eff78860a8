// A grid of any length that keeps only the visible cards in the page.

import { blankCard, card } from "./cards.js";
import { ARROWS, clamp, el } from "./dom.js";

const WIDE = { width: 148, row: 176 };
const NARROW = { width: 116, row: 156 };
const EDGE = 12;
// Browsers limit an element's height. Past this, a pixel of the scroll bar stands for several of the grid.
const MAX_HEIGHT = 8_000_000;

export class Grid {
  #scroller;
  #sheet = el("div", { className: "sheet-of-cards" });
  #cards = new Map(); // by index
  #source = { length: 0 };
  #columns = 1;
  #row = WIDE.row;
  #cursor = 0; // the card that the Tab key reaches
  #wantsFocus = false;
  #onopen;

  constructor(scroller, onopen) {
    this.#scroller = scroller;
    this.#onopen = onopen;
    scroller.append(this.#sheet);
    scroller.onscroll = () => this.draw();
    scroller.onkeydown = (event) => this.#onKey(event);
    new ResizeObserver(() => this.draw()).observe(scroller);
  }

  /** `source` has a `length`, and `at(index)`, which gives nothing for an entry that is on its way. */
  show(source, { keepPlace = false } = {}) {
    this.#source = source;
    if (!keepPlace) this.#scroller.scrollTop = this.#cursor = 0;
    this.draw();
  }

  focus(index = this.#cursor) {
    this.#cursor = clamp(index, 0, this.#source.length - 1);
    const { clientHeight, scrollTop } = this.#scroller;
    const rowTop = Math.floor(this.#cursor / this.#columns) * this.#row;
    const top = clamp(scrollTop * this.#speed(), rowTop + this.#row + 2 * EDGE - clientHeight, rowTop);
    this.#scroller.scrollTop = top / this.#speed();
    this.#wantsFocus = true;
    this.draw();
  }

  draw() {
    const { clientWidth, clientHeight } = this.#scroller;
    if (!clientWidth) return;
    const room = clientWidth - 2 * EDGE;
    const { width, row } = room < 500 ? NARROW : WIDE;
    const columns = Math.max(1, Math.floor(room / width));
    [this.#columns, this.#row] = [columns, row];
    this.#sheet.style.height = `${Math.min(this.#height(), MAX_HEIGHT)}px`;
    const { scrollTop } = this.#scroller;
    const top = scrollTop * this.#speed();
    const first = Math.max(0, Math.floor(top / row) - 1) * columns;
    const end = Math.min(this.#source.length, (Math.ceil((top + clientHeight) / row) + 1) * columns);

    for (const [index, { element }] of this.#cards) {
      if (index >= first && index < end) continue;
      element.remove();
      this.#cards.delete(index);
    }
    const reachable = clamp(this.#cursor, first, end - 1);
    for (let index = first; index < end; index++) {
      const element = this.#cardAt(index);
      element.style.left = `${EDGE + ((index % columns) * room) / columns}px`;
      element.style.top = `${EDGE + Math.floor(index / columns) * row - top + scrollTop}px`;
      Object.assign(element.style, { width: `${room / columns}px`, height: `${row}px` });
      element.tabIndex = index === reachable ? 0 : -1;
    }
    if (this.#wantsFocus) this.#cards.get(this.#cursor)?.element.focus({ preventScroll: true });
    this.#wantsFocus = false;
  }

  #cardAt(index) {
    const [entry, old] = [this.#source.at(index), this.#cards.get(index)];
    if (old && old.entry === entry) return old.element;
    const element = entry ? card(entry, () => this.#onopen(this.#source, index)) : blankCard();
    element.onfocus = () => (this.#cursor = index);
    this.#wantsFocus ||= old?.element === document.activeElement;
    old?.element.remove();
    this.#cards.set(index, { entry, element });
    return this.#sheet.appendChild(element);
  }

  #height() {
    return Math.ceil(this.#source.length / this.#columns) * this.#row + 2 * EDGE;
  }

  #speed() {
    const { clientHeight } = this.#scroller;
    return Math.max(1, (this.#height() - clientHeight) / (MAX_HEIGHT - clientHeight));
  }

  #onKey(event) {
    const page = Math.max(1, Math.floor(this.#scroller.clientHeight / this.#row)) * this.#columns;
    const [across, down] = ARROWS[event.key] ?? [0, 0];
    const jumps = { PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity };
    const step = jumps[event.key] ?? across + down * this.#columns;
    if (!step) return;
    event.preventDefault();
    this.focus(this.#cursor + step);
  }
}
