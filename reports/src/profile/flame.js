// Draws each flame graph of a page, from the data of flame.rs.

import { element, make, pageData } from "../page/page.js";

/**
 * @typedef {object} Graph
 * @property {string[]} names
 * @property {[string, string][]} kinds
 * @property {[number, number, number, number, number[] | null][]} nodes
 */

/**
 * @typedef {object} Box
 * @property {string} name
 * @property {string} kind
 * @property {string} color
 * @property {number} own
 * @property {number} total
 * @property {number[] | null} forms
 * @property {Box | null} parent
 * @property {Box[]} children
 */

const FORM_NAMES = ["interpreted", "in native code", "inlined"];
/** A narrower box is drawn only after zooming in, and one needs LABEL_PIXELS for its name. */
const LEAST_PIXELS = 1.5;
const LABEL_PIXELS = 24;

/** @returns {Box} One that stands for all the time. */
function newRoot() {
  return { name: "all", kind: "", color: "var(--grid)", own: 0, total: 0, forms: null, parent: null, children: [] };
}

/**
 * Sums and sorts a tree, and answers its boxes, the root first.
 * @param {Box[]} boxes Each comes after its parent.
 */
function summed(boxes) {
  for (const box of [...boxes].reverse()) {
    box.total += box.own;
    if (box.parent) box.parent.total += box.total;
    box.children.sort((left, right) => right.total - left.total);
  }
  return boxes;
}

/** @param {Graph} graph */
function outermostFirst({ names, kinds, nodes }) {
  const boxes = [newRoot()];
  for (const [above, name, kindNumber, own, forms] of nodes) {
    const [kind, color] = kinds[kindNumber] ?? ["", ""];
    const parent = boxes[above + 1] ?? null;
    const box = { name: names[name] ?? "", kind, color, own, total: 0, forms, parent, children: [] };
    parent?.children.push(box);
    boxes.push(box);
  }
  return summed(boxes);
}

/** @param {Box[]} stacks The boxes of the usual tree. */
function innermostFirst(stacks) {
  const root = newRoot();
  const boxes = [root];
  for (const innermost of stacks.filter((box) => box.own > 0)) {
    let parent = root;
    for (let frame = innermost; frame.parent; frame = frame.parent) {
      let box = parent.children.find((child) => child.name === frame.name);
      if (!box) {
        box = { ...frame, own: 0, total: 0, forms: null, parent, children: [] };
        parent.children.push(box);
        boxes.push(box);
      }
      parent = box;
    }
    parent.own += innermost.own;
  }
  return summed(boxes);
}

/** @param {number} nanoseconds */
function timeText(nanoseconds) {
  const [size, unit] = nanoseconds >= 1e9 ? [1e9, "s"] : nanoseconds >= 1e6 ? [1e6, "ms"] : [1e3, "µs"];
  return `${Number((nanoseconds / size).toPrecision(3))} ${unit}`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
function shareText(part, whole) {
  return `${((100 * part) / (whole || 1)).toFixed(1)}%`;
}

class FlameGraph {
  /**
   * @param {HTMLElement} figure
   * @param {Graph} graph
   */
  constructor(figure, graph) {
    const boxes = outermostFirst(graph);
    this.root = boxes[0] ?? newRoot();
    this.zoomed = this.root;
    /** @type {Map<Box, HTMLButtonElement>} */
    this.buttons = new Map();
    this.area = element(".boxes", HTMLElement, figure);
    this.details = element(".details", HTMLElement, figure);
    this.search = element("[type=search]", HTMLInputElement, figure);
    this.found = element(".found", HTMLOutputElement, figure);
    this.reset = element(".reset", HTMLButtonElement, figure);

    const entries = graph.kinds.map(([kind, color]) => make("li", {}, make("span", { style: `background:${color}` }), kind));
    element(".legend", HTMLElement, figure).append(...entries);
    this.search.addEventListener("input", () => this.mark());
    this.reset.addEventListener("click", () => this.zoom(this.root));
    const inverted = element(".inverted", HTMLInputElement, figure);
    inverted.addEventListener("change", () => {
      this.root = (inverted.checked ? innermostFirst(boxes) : boxes)[0] ?? this.root;
      this.zoom(this.root);
      inverted.focus();
    });
    this.describe(this.root);
    this.draw();
    let width = this.area.clientWidth;
    new ResizeObserver(() => {
      if (width !== this.area.clientWidth) requestAnimationFrame(() => this.draw());
      width = this.area.clientWidth;
    }).observe(this.area);
  }

  /** @param {Box} box */
  zoom(box) {
    this.zoomed = box;
    this.reset.disabled = box === this.root;
    this.draw();
    this.buttons.get(box)?.focus();
  }

  draw() {
    this.buttons.clear();
    /** @type {Box[]} */
    const callers = [];
    for (let box = this.zoomed.parent; box; box = box.parent) callers.unshift(box);
    callers.forEach((box, row) => this.addButton(box, row, 0, 1, Infinity).classList.add("caller"));

    const pixels = this.area.clientWidth;
    let rows = 0;
    /** @type {(box: Box, row: number, left: number) => void} */
    const place = (box, row, left) => {
      const width = box === this.zoomed ? 1 : box.total / this.zoomed.total;
      if (width * pixels < LEAST_PIXELS) return;
      this.addButton(box, row, left, width, width * pixels);
      rows = Math.max(rows, row + 1);
      for (const child of box.children) {
        place(child, row + 1, left);
        left += child.total / this.zoomed.total;
      }
    };
    place(this.zoomed, callers.length, 0);
    this.area.style.height = `calc(${rows} * var(--row))`;
    this.area.replaceChildren(...this.buttons.values());
    this.mark();
  }

  /**
   * @param {Box} box
   * @param {number} row
   * @param {number} left A share of the graph's width, as is the next.
   * @param {number} width
   * @param {number} pixels
   */
  addButton(box, row, left, width, pixels) {
    const style = `top:calc(${row} * var(--row));left:${100 * left}%;width:${100 * width}%;background:${box.color}`;
    const tabindex = box === this.zoomed ? "0" : "-1";
    const button = make("button", { type: "button", style, tabindex, "aria-label": box.name }, pixels < LABEL_PIXELS ? "" : box.name);
    button.addEventListener("click", () => this.zoom(box));
    // A box that is drawn under a resting pointer must not take the details from the keyboard.
    button.addEventListener("pointermove", () => this.describe(box));
    button.addEventListener("focus", () => this.describe(box));
    button.addEventListener("keydown", (event) => this.move(box, event));
    this.buttons.set(box, button);
    return button;
  }

  /**
   * @param {Box} box
   * @param {KeyboardEvent} event
   */
  move(box, event) {
    if (event.key === "Escape") return this.zoom(this.root);
    const siblings = box.parent?.children ?? [];
    /** @type {Record<string, Box | null | undefined>} */
    const targets = {
      ArrowUp: box.parent,
      ArrowDown: box.children.find((child) => this.buttons.has(child)),
      ArrowLeft: siblings[siblings.indexOf(box) - 1],
      ArrowRight: siblings[siblings.indexOf(box) + 1],
    };
    if (event.key in targets) event.preventDefault();
    const target = targets[event.key];
    if (target) this.buttons.get(target)?.focus();
  }

  /** @param {Box} box */
  describe(box) {
    const facts = [`${timeText(box.total)}, ${shareText(box.total, this.root.total)} of all`];
    if (box.children.length > 0 && box.own > 0) facts.push(`${timeText(box.own)} in itself`);
    const forms = (box.forms ?? []).flatMap((time, form) => (time > 0 ? [`${shareText(time, box.total)} ${FORM_NAMES[form]}`] : []));
    if (forms.length > 0) facts.push(forms.join(", "));
    this.details.replaceChildren(make("strong", {}, box.name), make("br"), facts.join("; "));
  }

  mark() {
    const wanted = this.search.value.trim().toLowerCase();
    /** @type {(box: Box) => boolean} */
    const matches = (box) => box !== this.root && box.name.toLowerCase().includes(wanted);
    for (const [box, button] of this.buttons) button.classList.toggle("unmatched", wanted !== "" && !matches(box));
    // A match below a match is part of its time.
    /** @type {(box: Box) => number} */
    const time = (box) => (matches(box) ? box.total : box.children.reduce((sum, child) => sum + time(child), 0));
    this.found.value = wanted && `${shareText(time(this.root), this.root.total)} of all`;
  }
}

const flameGraphs = /** @type {Graph[]} */ (pageData("flames"));
for (const figure of document.querySelectorAll("figure")) {
  const graph = flameGraphs[Number(figure.dataset["graph"])];
  if (graph) new FlameGraph(figure, graph);
}
