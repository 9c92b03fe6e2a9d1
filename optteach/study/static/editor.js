// Edits rectangles by pointer and keyboard. It knows geometry only: whether they are allowed is for the server to say.

import { boxOf, draw, drawBox, drawCell, drawGrid } from "./picture.js";

const [TOP, LEFT, BOTTOM, RIGHT] = [0, 1, 2, 3];
const MOST = 2;
const GRIP = { inside: 0.22, outside: 0.33 }; // in cells; the middle of each stays free for moving and drawing
const FINGER_PX = { inside: 14, outside: 32 };
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const around = (a, b) => a.map((edge, side) => (side < BOTTOM ? Math.min : Math.max)(edge, b[side]));
const area = ([top, left, bottom, right]) => (bottom - top + 1) * (right - left + 1);
const span = (word, from, to) => (from === to ? `${word} ${from + 1}` : `${word}s ${from + 1} to ${to + 1}`);

export const describe = ([top, left, bottom, right]) => `${span("row", top, bottom)}, ${span("column", left, right)}`;

export class Editor {
  rectangles = [];
  chosen = 0;
  #locked = false;
  #history = [];
  #drag = null;

  /** `changed()` is called after each edit or choice, and `refused(why)` for an edit that cannot be made. */
  constructor(svg, size, { changed, refused }) {
    Object.assign(this, { svg, size, changed, refused });
    drawGrid(svg, size);
    this.highlight = draw(svg, "g");
    // These stay in the page for good, so that a redraw does not drop the focus.
    this.guesses = Array.from({ length: MOST }, () => draw(svg, "g", { class: "guess", role: "img" }));
    this.cells = draw(svg, "g", { "aria-hidden": true });
    this.warnings = draw(svg, "g");
    svg.addEventListener("pointerdown", (event) => this.#press(event));
    svg.addEventListener("pointermove", (event) => this.#follow(event));
    svg.addEventListener("pointerup", (event) => this.#release(event, true));
    svg.addEventListener("pointercancel", (event) => this.#release(event, false));
    svg.addEventListener("mousedown", (event) => event.preventDefault()); // #press decides what gets the focus
    // Otherwise Chromium takes a quick drag for a fling, and spends the next tap on stopping it.
    svg.addEventListener("touchmove", (event) => event.touches.length === 1 && event.preventDefault(), { passive: false });
  }

  get locked() {
    return this.#locked;
  }

  /** A locked board takes no edit, and looks it. */
  set locked(value) {
    this.#locked = value;
    this.svg.setAttribute("aria-busy", value);
    if (value) this.#drag = null;
  }

  /** Begin a round. `newest` is the cell to point out, if any. */
  load(rectangles, cells, newest) {
    this.#history = [];
    this.highlight.replaceChildren();
    this.cells.replaceChildren();
    if (newest) drawBox(this.highlight, boxOf(newest), "newest", 0.02);
    for (const cell of cells) drawCell(this.cells, cell).classList.toggle("arriving", !newest || cell === newest);
    this.warn(null);
    // The rectangle nearest to the new cell is the likeliest to be edited.
    const reach = rectangles.map((rectangle) => (newest ? area(around(rectangle, boxOf(newest))) - area(rectangle) : 0));
    this.chosen = reach.indexOf(Math.min(...reach));
    this.#show(rectangles);
  }

  /** Mark what the server found wrong. */
  warn(problem) {
    this.warnings.replaceChildren();
    for (const cell of problem?.cells ?? []) drawBox(this.warnings, boxOf(cell), "violated", 0.08);
    this.svg.classList.toggle("touching", Boolean(problem?.touching));
  }

  focus() {
    const goal = this.rectangles.length ? this.guesses[this.chosen] : document.getElementById("add");
    goal.focus({ preventScroll: true });
  }

  /** For each tool, why it cannot be used now, or false. None suggests an edit, since the edits are what is measured. */
  get obstacles() {
    const count = this.rectangles.length;
    return {
      add: count === MOST && "Two rectangles is the most.",
      delete: count === 0 && "There is no rectangle to delete.",
      merge: count < MOST && "Merging needs two rectangles.",
      undo: this.#history.length === 0 && "There is nothing to undo in this round.",
    };
  }

  use(tool) {
    if (this.locked || this.#drag) return;
    if (this.obstacles[tool]) return this.refused(this.obstacles[tool]);
    const now = this.rectangles;
    if (tool === "undo") this.#show(this.#history.pop());
    if (tool === "delete") this.#edit(now.filter((_, index) => index !== this.chosen));
    if (tool === "merge") this.#edit([around(...now)]);
    if (tool === "add") {
      this.chosen = now.length;
      this.#edit([...now, this.#farCorner()]);
    }
    this.focus();
  }

  chooseOther() {
    if (this.locked || this.#drag || this.rectangles.length < MOST) return;
    this.chosen = 1 - this.chosen;
    this.#show(this.rectangles);
    this.focus();
  }

  /** Move or resize the chosen rectangle with an arrow key. Says whether the key was one. */
  nudge({ key, shiftKey }) {
    if (!Object.hasOwn(ARROWS, key) || !this.rectangles.length) return false;
    if (this.locked || this.#drag) return true;
    const held = this.rectangles[this.chosen];
    const next = shiftKey ? this.#resized(held, [BOTTOM, RIGHT], ...ARROWS[key]) : this.#moved(held, ...ARROWS[key]);
    this.#edit(this.#withChosen(next));
    this.focus();
    return true;
  }

  #moved([top, left, bottom, right], down, across) {
    down = clamp(down, -top, this.size - 1 - bottom);
    across = clamp(across, -left, this.size - 1 - right);
    return [top + down, left + across, bottom + down, right + across];
  }

  #resized(rectangle, sides, down, across) {
    return rectangle.map((edge, side) => {
      if (!sides.includes(side)) return edge;
      const goal = edge + (side % 2 ? across : down);
      return side < BOTTOM ? clamp(goal, 0, rectangle[side + 2]) : clamp(goal, rectangle[side - 2], this.size - 1);
    });
  }

  #farCorner() {
    const last = this.size - 1;
    const [top, left, bottom, right] = this.rectangles[0] ?? [last, last, last, last];
    return boxOf([top + bottom < last ? last : 0, left + right < last ? last : 0]);
  }

  #withChosen(rectangle) {
    return Object.assign([...this.rectangles], { [this.chosen]: rectangle });
  }

  #point({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
  }

  #cellAt({ x, y }) {
    return boxOf([y, x].map((value) => clamp(Math.floor(value), 0, this.size - 1)));
  }

  /** How far into and beyond a rectangle a pointer takes hold of its edge, in cells. */
  #reach(pointerType) {
    if (pointerType !== "touch") return GRIP;
    const cellPx = this.svg.getScreenCTM().a;
    // No second rectangle may begin in the cells next to one, so a finger can have all of them.
    const outside = clamp(FINGER_PX.outside / cellPx, GRIP.outside, 1);
    return { inside: Math.max(GRIP.inside, FINGER_PX.inside / cellPx), outside };
  }

  /** The rectangle under a point, with the sides within reach: none in its middle. */
  #grip({ x, y }, pointerType) {
    const { inside, outside } = this.#reach(pointerType);
    const grips = this.rectangles.map(([top, left, bottom, right], index) => {
      const depths = [y - top, x - left, bottom + 1 - y, right + 1 - x];
      const quarters = [(bottom + 1 - top) / 4, (right + 1 - left) / 4]; // the middle half is always for moving
      const sides = [TOP, LEFT, BOTTOM, RIGHT].filter((side) => depths[side] < Math.min(inside, quarters[side % 2]));
      const distance = -Math.min(...depths);
      return { index, sides, distance, miss: Math.max(distance, GRIP.outside), area: area(this.rectangles[index]) };
    });
    // Of two that are hit, the smaller goes first, or one that lies within the other could never be reached.
    return grips.filter(({ distance }) => distance < outside).sort((a, b) => a.miss - b.miss || a.area - b.area)[0];
  }

  #press(event) {
    if (this.locked || this.#drag || event.button !== 0) return;
    const from = this.#point(event);
    const grip = this.#grip(from, event.pointerType);
    if (!grip && this.obstacles.add) return this.refused(this.obstacles.add);
    if (!grip && Math.min(from.x, from.y, this.size - from.x, this.size - from.y) < 0) return;
    this.svg.setPointerCapture(event.pointerId);
    this.#drag = { pointer: event.pointerId, from, sides: grip?.sides, before: this.rectangles };
    this.chosen = grip?.index ?? this.rectangles.length;
    this.#show(grip ? this.rectangles : this.#withChosen(this.#cellAt(from)));
    this.focus();
  }

  #follow(event) {
    const to = this.#point(event);
    if (!this.#drag) {
      this.svg.style.cursor = this.#cursor(this.#grip(to, event.pointerType));
    } else if (event.pointerId === this.#drag.pointer) {
      const { from, sides, before } = this.#drag;
      const shift = [Math.round(to.y - from.y), Math.round(to.x - from.x)];
      let next = around(this.#cellAt(from), this.#cellAt(to));
      if (sides?.length) next = this.#resized(before[this.chosen], sides, ...shift);
      else if (sides) next = this.#moved(before[this.chosen], ...shift);
      if (!same(next, this.rectangles[this.chosen])) this.#show(this.#withChosen(next));
    }
  }

  #release(event, keep) {
    if (event.pointerId !== this.#drag?.pointer) return;
    const { before } = this.#drag;
    this.#drag = null;
    if (keep && !same(before, this.rectangles)) this.#history.push(before);
    this.#show(keep ? this.rectangles : before);
  }

  #cursor(grip) {
    if (!grip) return this.obstacles.add ? "default" : "crosshair";
    const compass = [TOP, BOTTOM, LEFT, RIGHT].filter((side) => grip.sides.includes(side)).map((side) => "nwse"[side]);
    return compass.length ? `${compass.join("")}-resize` : "move";
  }

  #edit(rectangles) {
    if (!same(rectangles, this.rectangles)) this.#history.push(this.rectangles);
    this.#show(rectangles);
  }

  #show(rectangles) {
    this.rectangles = rectangles;
    this.chosen = clamp(this.chosen, 0, Math.max(0, rectangles.length - 1));
    this.guesses.forEach((guess, index) => {
      const rectangle = rectangles[index];
      guess.replaceChildren();
      guess.toggleAttribute("hidden", !rectangle);
      guess.classList.toggle("chosen", index === this.chosen);
      guess.setAttribute("tabindex", index === this.chosen ? 0 : -1); // so Tab reaches the tools and keeps the choice
      if (!rectangle) return;
      guess.setAttribute("aria-label", `Rectangle over ${describe(rectangle)}`);
      drawBox(guess, rectangle, "shape");
      const [top, left, bottom, right] = rectangle;
      for (const cy of [top, bottom + 1]) {
        for (const cx of [left, right + 1]) draw(guess, "circle", { class: "handle", cx, cy, r: 0.11 });
      }
    });
    this.changed();
  }
}
