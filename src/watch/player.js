// The controls: which view is shown, and at which step. The address of the page keeps both.

import { darkMode, element, make, pageData } from "../../reports/src/page/page.js";
import { mapView } from "./map.js";
import { objectsView } from "./objects.js";
import { sitesView } from "./sites.js";

/**
 * @typedef {import("./recording.js").Moment} Moment
 * @typedef {{ moment: Moment, indices: number[] }} Beat a step of one run, or of both at once
 */

const recording = /** @type {import("./recording.js").Recording} */ (pageData("recording"));
const scrubber = element("#scrubber", HTMLInputElement);
const playButton = element("#play", HTMLButtonElement);
const [speed, colouring] = [element("#speed", HTMLSelectElement), element("#colouring", HTMLSelectElement)];

/** Only bytes are counted alike in both tiers, and only sends under all strategies. */
const CLOCKS = {
  objects: (/** @type {Moment} */ a, /** @type {Moment} */ b) => a.sends - b.sends || a.allocated - b.allocated,
  map: (/** @type {Moment} */ a, /** @type {Moment} */ b) => a.allocated - b.allocated,
  sites: (/** @type {Moment} */ a, /** @type {Moment} */ b) => a.sends - b.sends,
};
/** A sentence must be read, and a map only seen. In milliseconds. */
const BEAT_TIMES = { objects: 1400, map: 160, sites: 1400 };
/** @typedef {keyof typeof CLOCKS} ViewName */

/**
 * Puts the steps of the runs in the order of the program.
 * @param {import("./recording.js").View[]} views
 * @param {(a: Moment, b: Moment) => number} compare
 */
function interleave(views, compare) {
  /** @type {Beat[]} */
  const beats = [];
  for (let indices = views.map(() => -1); ; ) {
    const next = views.map((view, run) => view.steps[(indices[run] ?? 0) + 1]?.moment);
    const [moment] = next.filter((it) => it !== undefined).sort(compare);
    if (!moment) return beats;
    indices = indices.map((index, run) => index + Number(next[run] !== undefined && compare(next[run], moment) === 0));
    beats.push({ moment, indices });
  }
}

/** @param {ViewName} name */
function prepare(name) {
  const panels = [...document.querySelectorAll(`#${name} .run`)];
  const views = recording.runs.map((run, index) => {
    const panel = panels[index] ?? document.body;
    if (name === "map") return mapView(run, panel, recording.keys, () => colouring.value);
    return name === "objects" ? objectsView(run, panel) : sitesView(run, panel);
  });
  return { name, panels, views, beats: interleave(views, CLOCKS[name]) };
}

/** @type {Map<ViewName, ReturnType<typeof prepare>>} */
const prepared = new Map();
/** @type {ReturnType<typeof prepare> | undefined} */
let current;
let [position, timer, addressTimer] = [0, 0, 0];

/** Backquotes set off names. */
function sentenceNodes(/** @type {string} */ text) {
  return text.split("`").map((piece, place) => (place % 2 === 1 ? make("code", {}, piece) : piece));
}

/** @param {number} wanted */
function goTo(wanted) {
  if (!current) return;
  const { name, panels, views, beats } = current;
  position = Math.max(0, Math.min(beats.length - 1, wanted));
  views.forEach((view, run) => {
    const index = beats[position]?.indices[run] ?? -1;
    const sentence = element(".sentence", HTMLElement, panels[run]);
    sentence.replaceChildren(...sentenceNodes(view.steps[index]?.sentence ?? ""));
    sentence.classList.toggle("waiting", index === beats[position - 1]?.indices[run]);
    view.show(index);
  });
  const text = `Step ${position + 1} of ${beats.length}`;
  Object.assign(scrubber, { max: beats.length, value: position + 1, ariaValueText: text });
  element("#position", HTMLElement).textContent = text;
  for (const key of document.querySelectorAll("[data-key]")) key.toggleAttribute("hidden", key.getAttribute("data-key") !== colouring.value);
  // Browsers limit how often a page may change its address.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", `#view=${name}&step=${position + 1}&colour=${colouring.value}`), 300);
}

/** @param {boolean} isPlaying */
function setPlaying(isPlaying) {
  clearInterval(timer);
  playButton.textContent = isPlaying ? "Pause" : "Play";
  playButton.ariaPressed = `${isPlaying}`;
  if (!isPlaying || !current) return;
  const last = current.beats.length - 1;
  if (position === last) goTo(0);
  timer = setInterval(() => {
    goTo(position + 1);
    if (position === last) setPlaying(false);
  }, BEAT_TIMES[current.name] / Number(speed.value));
}

/** The next beat in that direction at which a run has come to a notable step. */
function nextEvent(/** @type {number} */ direction) {
  const { views = [], beats = [] } = current ?? {};
  const isEvent = (/** @type {number} */ at) =>
    beats[at]?.indices.some((index, run) => index !== beats[at - 1]?.indices[run] && views[run]?.isNotable(index));
  let at = position + direction;
  while (beats[at] && !isEvent(at)) at += direction;
  return at;
}

/** Stays at the same point of the program, as nearly as the new view can. */
function chooseView(/** @type {ViewName} */ name) {
  const moment = position > 0 ? current?.beats[position]?.moment : undefined;
  for (const tab of document.querySelectorAll("[data-view]")) {
    const isChosen = tab.getAttribute("data-view") === name;
    tab.ariaPressed = `${isChosen}`;
    element(`#${tab.getAttribute("data-view")}`, HTMLElement).hidden = !isChosen;
  }
  current = prepared.get(name) ?? prepare(name);
  prepared.set(name, current);
  setPlaying(false);
  const later = moment ? current.beats.findIndex((beat) => CLOCKS[name](beat.moment, moment) >= 0) : 0;
  goTo(later < 0 ? Infinity : later);
}

/** @type {Record<string, () => number>} */
const MOVES = {
  first: () => 0,
  "previous-event": () => nextEvent(-1),
  back: () => position - 1,
  forward: () => position + 1,
  "next-event": () => nextEvent(1),
  last: () => Infinity,
};
/** @type {Record<string, string>} */
const MOVE_KEYS = { Home: "first", PageUp: "previous-event", ArrowLeft: "back", ArrowRight: "forward", PageDown: "next-event", End: "last" };

function move(/** @type {string} */ name) {
  setPlaying(false);
  goTo(MOVES[name]?.() ?? position);
}

function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const names = [...document.querySelectorAll("[data-view]")].map((tab) => tab.getAttribute("data-view"));
  if ([...colouring.options].some((it) => it.value === wanted.get("colour"))) colouring.value = wanted.get("colour") ?? "";
  chooseView(/** @type {ViewName} */ (names.find((name) => name === wanted.get("view")) ?? recording.view));
  goTo(Math.trunc(Number(wanted.get("step")) || 1) - 1);
}

for (const name of Object.keys(MOVES)) element(`#${name}`, HTMLElement).addEventListener("click", () => move(name));
for (const tab of document.querySelectorAll("[data-view]")) {
  tab.addEventListener("click", () => chooseView(/** @type {ViewName} */ (tab.getAttribute("data-view"))));
}
playButton.addEventListener("click", () => setPlaying(playButton.ariaPressed !== "true"));
speed.addEventListener("change", () => setPlaying(playButton.ariaPressed === "true"));
scrubber.addEventListener("input", () => {
  setPlaying(false);
  goTo(scrubber.valueAsNumber - 1);
});
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey || target instanceof HTMLSelectElement) return;
  const name = MOVE_KEYS[key];
  const isToggle = key === " " && !(target instanceof Element && target.matches("button, summary"));
  if (name) move(name);
  if (isToggle) playButton.click();
  if (name || isToggle) event.preventDefault();
});
for (const [target, type] of /** @type {const} */ ([[colouring, "change"], [darkMode, "change"], [window, "resize"]])) {
  target.addEventListener(type, () => goTo(position));
}
addEventListener("hashchange", followAddress);
followAddress();
