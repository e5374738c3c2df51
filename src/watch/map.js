// The view of the whole heap: a bar for each cell, in order of address.

import { darkMode, element, make } from "../../reports/src/page/page.js";
import { draw, formatBytes, formatCount, showFigures } from "./recording.js";

/** The layers of a frame, as `layers.rs` orders them. The changes come last. */
const [FILL, CLASS, AGE, ALLOCATED, MARKED, MOVED_IN, MOVED_OUT, FREED] = [0, 1, 2, 3, 4, 5, 6, 7];
const FULL_LEVEL = 8;
const ROW = { label: 16, bar: 22, gap: 3, skip: 12 };

/**
 * A layer is a letter for each cell, or a dot for what the frame before had there. A number repeats that.
 * @param {string} text
 * @param {Uint8Array} before
 */
function decodeLayer(text, before) {
  const layer = before.slice();
  let cell = 0;
  for (const [, letter = ".", repeats] of text.matchAll(/(\D)(\d*)/g)) {
    const end = cell + Number(repeats || 1);
    if (letter !== ".") layer.fill(letter.charCodeAt(0) - "a".charCodeAt(0), cell, end);
    cell = end;
  }
  return layer;
}

/**
 * The parts of one cell's bar from the bottom up, each as its place in the key and its height.
 * @param {number[]} values
 * @param {string} mode
 * @returns {[number, number][]}
 */
function partsOf(values, mode) {
  const of = (/** @type {number} */ layer) => values[layer] ?? 0;
  if (mode !== "change") return [[of(mode === "class" ? CLASS : AGE), of(FILL)]];
  const rest = Math.max(0, of(FILL) - of(ALLOCATED) - of(MARKED) - of(MOVED_IN));
  const heights = [rest, ...[ALLOCATED, MARKED, MOVED_IN, MOVED_OUT, FREED].map(of)];
  // Between two frames, the same memory may have been used many times.
  const scale = FULL_LEVEL / Math.max(FULL_LEVEL, heights.reduce((sum, it) => sum + it));
  return heights.map((height, place) => [place, height * scale]);
}

/**
 * @param {import("./recording.js").Run} run
 * @param {Element} panel
 * @param {Record<string, import("./recording.js").Key>} keys
 * @param {() => string} colouring
 * @returns {import("./recording.js").View}
 */
export function mapView({ map }, panel, keys, colouring) {
  const { frames, rows, columns, cell_bytes: cellBytes } = map;
  const canvas = make("canvas", { role: "img", "aria-label": "A map of the heap" });
  const [detail, marker] = [make("p", { class: "note detail" }), draw("line", { y2: 100, class: "now" })];
  const most = Math.max(1, ...frames.map((frame) => frame.totals.used));
  const end = Math.max(1, frames.at(-1)?.moment.allocated ?? 0);
  const points = frames.map(({ moment, totals }) => `${(1000 * moment.allocated) / end},${98 - (96 * totals.used) / most}`);
  const curve = draw("svg", { viewBox: "0 0 1000 100", preserveAspectRatio: "none", class: "curve", "aria-hidden": "true" });
  curve.append(draw("polyline", { points: points.join(" ") }), marker);
  const about = `Bytes in use at each frame, up to ${formatBytes(most)}, against bytes allocated:`;
  element(".picture", HTMLElement, panel).append(canvas, detail, make("p", { class: "note" }, about), curve);

  let before = Array.from({ length: FREED + 1 }, () => new Uint8Array(rows.length * columns));
  const empty = before;
  const decoded = frames.map(({ layers }) => (before = before.map((it, layer) => decodeLayer(layers[layer] ?? "", it))));
  let bottom = 0;
  const tops = rows.map((row, index) => {
    const top = bottom + (index > 0 && rows[index - 1] !== row - 1 ? ROW.skip : 0);
    bottom = top + ROW.label + ROW.bar + ROW.gap;
    return top;
  });
  let shown = -1;
  const areasShown = () => map.spaces[frames[shown]?.spaces ?? -1] ?? [];
  const valuesAt = (/** @type {number} */ cell) => (decoded[shown] ?? empty).map((layer) => layer[cell] ?? 0);
  const titleOf = (/** @type {import("./recording.js").Area} */ it) => `${it.name} ${it.number ?? ""}`.trim();

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {number} index of the row
   * @param {number} width
   */
  function drawRow(pen, index, width) {
    const [start, top] = [(rows[index] ?? 0) * columns * cellBytes, tops[index] ?? 0];
    const [style, theme, mode] = [getComputedStyle(canvas), Number(darkMode.matches), colouring()];
    const [muted, stripe, grid] = ["--muted", "--stripe", "--grid"].map((it) => style.getPropertyValue(it));
    const snap = (/** @type {number} */ x) => Math.round(x * devicePixelRatio) / devicePixelRatio;
    const xOf = (/** @type {number} */ offset) => snap(Math.max(0, Math.min(1, (offset - start) / columns / cellBytes)) * width);
    const fill = (/** @type {string | undefined} */ colour, /** @type {[number, number, number, number]} */ ...box) => {
      pen.fillStyle = colour ?? "";
      pen.fillRect(...box);
    };
    const areas = areasShown().filter((area) => xOf(area.end) > xOf(area.start));
    fill(stripe, 0, top + ROW.label, width, ROW.bar);
    for (const area of areas) {
      const [left, length] = [xOf(area.start), xOf(area.end) - xOf(area.start)];
      fill(grid, left, top + ROW.label, length, ROW.bar);
      fill(keys.space?.find(([name]) => name === area.name)?.[1][theme], left, top + ROW.label - 4, Math.max(1, length - 1), 3);
      const label = [titleOf(area), `${area.number ?? area.name}`].find((it) => pen.measureText(it).width + 6 < length);
      pen.fillStyle = muted ?? "";
      if (label) pen.fillText(label, left + 1, top + ROW.label - 6);
    }
    for (let column = 0; column < columns; column++) {
      const [left, right] = [xOf(start + column * cellBytes), xOf(start + (column + 1) * cellBytes)];
      let y = top + ROW.label + ROW.bar;
      for (const [place, level] of partsOf(valuesAt(index * columns + column), mode)) {
        const height = (ROW.bar * level) / FULL_LEVEL;
        if (level > 0) fill(keys[mode]?.[place]?.[1][theme], left, (y -= height), right - left, height);
      }
    }
    for (const area of areas.filter((it) => it.start >= start)) fill(style.getPropertyValue("--paper"), xOf(area.start), top + ROW.label, 1, ROW.bar);
    if (index > 0 && rows[index - 1] !== (rows[index] ?? 0) - 1) {
      pen.fillStyle = muted ?? "";
      pen.fillText(`⋯ ${formatBytes(start - ((rows[index - 1] ?? 0) + 1) * columns * cellBytes)} in which no object ever lies`, width / 2 - 90, top - 2);
    }
  }

  canvas.addEventListener("pointermove", describeCell);
  canvas.addEventListener("pointerdown", describeCell);
  /** @param {PointerEvent} event */
  function describeCell({ offsetX, offsetY }) {
    const index = Math.max(0, tops.findLastIndex((top) => top <= offsetY));
    const column = Math.max(0, Math.min(columns - 1, Math.floor((offsetX / canvas.clientWidth) * columns)));
    const [values, offset] = [valuesAt(index * columns + column), ((rows[index] ?? 0) * columns + column) * cellBytes];
    const area = areasShown().find(({ start, end }) => start <= offset && offset < end);
    const name = (/** @type {string} */ key, /** @type {number} */ place) => keys[key]?.[place]?.[0];
    const changes = partsOf(values, "change").filter(([place, level]) => place > 0 && level > 0);
    const facts = values[FILL]
      ? [`up to ${values[FILL]}/${FULL_LEVEL} full`, `mostly ${name("class", values[CLASS] ?? 0)}`, `age ${name("age", values[AGE] ?? 0)}`]
      : ["no object"];
    const all = [...(area ? [titleOf(area)] : []), ...facts, ...changes.map(([place]) => name("change", place))];
    detail.textContent = `This cell: ${all.join("; ")}.`;
  }

  /** @param {number} index */
  function show(index) {
    shown = index;
    const [width, pen] = [canvas.clientWidth, canvas.getContext("2d")];
    [canvas.width, canvas.height] = [width * devicePixelRatio, bottom * devicePixelRatio];
    canvas.style.height = `${bottom}px`;
    if (!pen) return;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "11px system-ui, sans-serif";
    rows.forEach((_, row) => drawRow(pen, row, width));
    detail.textContent = `A cell is ${formatBytes(cellBytes)}, and a row ${formatBytes(cellBytes * columns)}. Point at a cell to read it.`;
    const { collections = 0, allocated = 0, used = 0, marked = 0, moved = 0 } = frames[index]?.totals ?? {};
    for (const side of ["x1", "x2"]) marker.setAttribute(side, `${(1000 * allocated) / end}`);
    const format = (/** @type {number} */ bytes) => (map.is_sampled && !map.is_told && bytes > 0 ? "about " : "") + formatBytes(bytes);
    showFigures(element(".figures", HTMLElement, panel), [
      ["collections", collections, formatCount],
      ["allocated", allocated, formatBytes],
      ["in use", used, formatBytes],
      [map.is_told || marked === 0 ? "marked" : "kept in place", marked, format],
      ["moved", moved, format],
      ["freed", Math.max(0, allocated - used), formatBytes],
    ]);
  }

  return { steps: frames, show, isNotable: (index) => Boolean(frames[index]?.is_pause) && !frames[index - 1]?.is_pause };
}
