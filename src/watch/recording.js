// The recording as `page.rs` stores it, and what the three views do alike with it.

import { make } from "../../reports/src/page/page.js";

/**
 * @typedef {[string, string]} Shade on a light page, and on a dark one
 * @typedef {{ sends: number, allocated: number }} Moment
 * @typedef {{ excerpt: number, offset: number }} Position
 * @typedef {{ method: string, file: string, first_line: number, text: string }} Excerpt
 *
 * @typedef {{ name: string, text: string, targets: number[] }} Slot
 * @typedef {{ offset: number, space: string, space_start: number }} Place
 * @typedef {{ name: string, bytes: number, site: Place, origin: Place | null, slots: Slot[],
 *   count: number | null, is_reachable: boolean, colour: string }} Figure
 * @typedef {{ moment: Moment, action: string, sentence: string, collection: number | null,
 *   position: Position | null, subjects: number[], objects: Record<string, Figure | null>,
 *   roots: Slot[] | null }} Step
 *
 * @typedef {[number, number, number, number]} SiteTotals sends, misses, links, invalidations
 * @typedef {[string, string[], SiteTotals]} SiteState the guard's kind, and the classes that it passes
 * @typedef {{ moment: Moment, outcome: string, sentence: string, subjects: number[],
 *   states: Record<string, SiteState>, totals: SiteTotals, own: SiteTotals }} SiteStep
 * @typedef {{ position: Position, selector: string }} CallSite
 *
 * @typedef {{ name: string, number: number | null, start: number, end: number }} Area
 * @typedef {{ collections: number, allocated: number, used: number, marked: number, moved: number }} Totals
 * @typedef {{ moment: Moment, is_pause: boolean, sentence: string, totals: Totals, spaces: number,
 *   layers: string[] }} Frame
 * @typedef {{ cell_bytes: number, columns: number, rows: number[], frames: Frame[], spaces: Area[][],
 *   is_told: boolean, is_sampled: boolean }} HeapMap
 *
 * @typedef {{ map: HeapMap, story: { steps: Step[] }, excerpts: Record<string, Excerpt>,
 *   sites: { sites: Record<string, CallSite>, steps: SiteStep[] } }} Run
 * @typedef {[string, Shade][]} Key names, each with its colour
 * @typedef {{ view: string, runs: Run[], keys: Record<string, Key> }} Recording
 */

/**
 * One run in one view.
 * @typedef {object} View
 * @property {{ moment: Moment, sentence: string }[]} steps
 * @property {(index: number) => boolean} isNotable whether "next event" stops there
 * @property {(index: number) => void} show draws the state after that step; -1 is before the first
 */

/**
 * The state after any step, from the changes that each step makes.
 * @template State
 * @param {() => State} start
 * @param {(state: State, index: number) => void} apply
 * @returns {(index: number) => State}
 */
export function replayer(start, apply) {
  let [state, reached] = [start(), -1];
  return (index) => {
    if (index < reached) [state, reached] = [start(), -1];
    while (reached < index) apply(state, ++reached);
    return state;
  };
}

/** @param {number} count */
export const formatCount = (count) => count.toLocaleString("en");

/** @param {number} bytes */
export function formatBytes(bytes) {
  const power = bytes < 10240 ? 0 : Math.min(3, Math.floor(Math.log2(bytes) / 10));
  const number = power === 0 ? bytes : Number((bytes / 1024 ** power).toFixed(1));
  return `${number} ${["bytes", "KiB", "MiB", "GiB"][power]}`;
}

/**
 * Fills a list of figures. Each keeps its exact value, which shows on hover.
 * @param {Element} list
 * @param {[string, number, (value: number) => string][]} figures
 */
export function showFigures(list, figures) {
  const entry = (/** @type {(typeof figures)[0]} */ [name, value, format]) => {
    const exact = { "data-name": name, "data-value": `${value}`, title: formatCount(value) };
    return make("div", {}, make("dt", {}, name), make("dd", exact, format(value)));
  };
  list.replaceChildren(...figures.map(entry));
}

/**
 * A new element of a drawing. Strings among its children stay text.
 * @param {string} tag
 * @param {Record<string, string | number>} [attributes]
 * @param {...(Node | string)} children
 */
export function draw(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, `${value}`);
  made.append(...children);
  return made;
}
