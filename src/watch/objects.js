// The view of single objects and the references between them.

import { element } from "../../reports/src/page/page.js";
import { BOX, arrowPath, episodesOf, layOut, placeKey } from "./layout.js";
import { draw, formatCount, replayer, showFigures } from "./recording.js";
import { listSource, reveal } from "./source.js";

/**
 * @typedef {import("./recording.js").Figure} Figure
 * @typedef {import("./recording.js").Slot} Slot
 * @typedef {import("./layout.js").Box} Box
 */

/** Shortens the middle, since a name ends in its number. */
const clipped = (/** @type {string} */ text, /** @type {number} */ most) =>
  text.length > most ? `${text.slice(0, most - 5)}…${text.slice(-4)}` : text;
const slotMiddle = (/** @type {number} */ index) => BOX.head + (index + 0.5) * BOX.slot;

/**
 * What goes inside a box.
 * @param {string} title
 * @param {Slot[]} slots
 * @param {number} height
 */
function drawContents(title, slots, height) {
  const rows = slots.flatMap(({ name, text, targets }, index) => [
    draw("text", { x: 5, y: slotMiddle(index) + 4, class: "slot" }, clipped(name, text ? 10 : 14)),
    targets.length > 0
      ? draw("circle", { cx: BOX.width - 7, cy: slotMiddle(index), r: 2.5 })
      : draw("text", { x: BOX.width - 5, y: slotMiddle(index) + 4, class: "slot value" }, text),
  ]);
  const heading = draw("text", { x: 5, y: 15, class: "name" }, clipped(title, 13));
  return [draw("rect", { width: BOX.width, height, rx: 4 }), heading, ...rows];
}

/**
 * @param {Figure} figure
 * @param {number} height
 */
function drawFigure({ name, slots, count, bytes, site }, height) {
  const about = draw("title", {}, `${name}: ${bytes} bytes, at offset ${site.offset}, in ${site.space}`);
  const badge = count === null ? [] : [
    draw("circle", { cx: BOX.width - 2, cy: 1, r: 9, class: "count" }),
    draw("text", { x: BOX.width - 2, y: 5, class: "count" }, `${count}`),
  ];
  return [about, ...drawContents(name, slots, height), ...badge];
}

/**
 * Whether a step's sentence is about the reference from `holder`, or from a root, to `target`.
 * @param {import("./recording.js").Step | undefined} step
 * @param {number | undefined} holder
 * @param {number} target
 */
function isAbout(step, holder, target) {
  const [first, second] = step?.subjects ?? [];
  if (step?.action === "program") return step.subjects.some((it) => it === holder || it === target);
  if (step?.action === "scan" && second === undefined) return holder === first;
  return target === first && holder === second;
}

/**
 * @param {import("./recording.js").Run} run
 * @param {Element} panel
 * @returns {import("./recording.js").View}
 */
export function objectsView({ story: { steps }, excerpts }, panel) {
  const [holder, source] = [".picture", ".source"].map((it) => element(it, HTMLElement, panel));
  const [ground, objects, arrows] = [draw("g"), draw("g"), draw("g", { class: "arrows" })];
  const picture = draw("svg", { role: "img", "aria-label": "Objects and references" }, ground, objects, arrows);
  holder?.append(picture);
  const episodes = episodesOf(steps);
  const stateAt = replayer(
    () => ({ figures: /** @type {Map<number, Figure>} */ (new Map()), roots: /** @type {Slot[]} */ ([]) }),
    (state, index) => {
      for (const [id, figure] of Object.entries(steps[index]?.objects ?? {})) {
        if (figure) state.figures.set(Number(id), figure);
        else state.figures.delete(Number(id));
      }
      state.roots = steps[index]?.roots ?? state.roots;
    },
  );
  /** An object keeps its element, so that it is seen to move. @type {Map<number, SVGElement>} */
  const elements = new Map();
  let shownIndex = -1;

  /** @param {import("./recording.js").Position | null | undefined} position */
  function showSource(position) {
    const excerpt = position && excerpts[position.excerpt];
    if (!excerpt || !source) return source?.replaceChildren();
    const { listing, marks } = listSource(excerpt, [position.offset]);
    source.replaceChildren(listing);
    for (const { mark } of marks.values()) reveal(source, Object.assign(mark, { className: "link" }));
  }

  /** @param {number} index */
  function show(index) {
    const [step, episode] = [steps[index], episodes[Math.max(index, 0)]];
    if (!episode || !holder) return;
    const freed = step?.action === "free" ? step.subjects.map((id) => stateAt(index - 1).figures.get(id)) : [];
    const { figures, roots } = stateAt(index);
    const width = holder.clientWidth;
    const { rootLane, lanes, boxes, height } = layOut(episode, width);
    // Only a move of the collector's is to look like one.
    const isNext = Math.abs(index - shownIndex) === 1 && episode === episodes[shownIndex];
    objects.setAttribute("class", isNext ? "gliding" : "");
    picture.setAttribute("viewBox", `0 0 ${width} ${height}`);
    shownIndex = index;

    const subjects = new Set(step?.subjects);
    const at = (/** @type {Box} */ box) => `translate(${box.x}px, ${box.y}px)`;
    const addBox = (/** @type {Box} */ box, /** @type {string} */ kind, /** @type {Node[]} */ contents) =>
      ground.append(draw("g", { class: `box ${kind}`, style: `transform: ${at(box)}` }, ...contents));
    const boxOf = (/** @type {number} */ id) => {
      const figure = figures.get(id);
      return figure && boxes.get(placeKey(figure.site));
    };
    const addArrows = (/** @type {Box} */ box, /** @type {Slot[]} */ slots, /** @type {number | undefined} */ id) =>
      slots.forEach(({ targets }, place) => {
        for (const target of targets) {
          const to = boxOf(target);
          const isLit = isAbout(step, id, target);
          if (to) arrows.append(draw("path", { d: arrowPath(box, box.y + slotMiddle(place), to), class: isLit ? "lit" : "" }));
        }
      });

    ground.replaceChildren();
    arrows.replaceChildren();
    const names = new Map([...figures.values()].map(({ site }) => [site.space_start, site.space]));
    for (const lane of [{ ...rootLane, start: NaN, name: "roots" }, ...lanes]) {
      ground.append(draw("rect", { y: lane.top, width, height: lane.height, rx: 6, class: "lane" }));
      ground.append(draw("text", { x: BOX.margin, y: lane.top + 15, class: "lane" }, names.get(lane.start) ?? lane.name));
    }
    roots.forEach((root, place) => {
      const [box, slots] = [rootLane.boxes[place], [{ ...root, name: root.text.split(">>").at(-1) ?? "", text: "" }]];
      if (!box) return;
      addBox(box, "root", [draw("title", {}, `${root.name} ${root.text}`), ...drawContents(root.name, slots, box.height)]);
      addArrows(box, slots, undefined);
    });
    const vacant = new Map(boxes);
    for (const { site } of figures.values()) vacant.delete(placeKey(site));
    const addTrace = (/** @type {import("./recording.js").Place} */ place, /** @type {string[]} */ [kind, name, text]) => {
      const box = vacant.get(placeKey(place));
      vacant.delete(placeKey(place));
      if (box) addBox(box, kind ?? "", drawContents(name ?? "", [{ name: text ?? "", text: "", targets: [] }], box.height));
      return box;
    };
    for (const figure of freed) if (figure) addTrace(figure.site, ["freed", figure.name, "freed"]);
    for (const [id, figure] of figures) {
      const [box, ghost] = [boxOf(id), figure.origin && addTrace(figure.origin, ["ghost", figure.name, "has moved"])];
      if (!box) continue;
      if (ghost && id === step?.subjects[0]) {
        arrows.append(draw("path", { d: arrowPath(ghost, ghost.y + slotMiddle(0), box), class: "lit forward" }));
      }
      const drawn = elements.get(id) ?? objects.appendChild(draw("g", { "data-object": id }));
      elements.set(id, drawn);
      const kinds = [figure.colour, figure.is_reachable ? "" : "garbage", subjects.has(id) ? "subject" : ""];
      drawn.setAttribute("class", `box ${kinds.join(" ")}`);
      drawn.style.transform = at(box);
      drawn.replaceChildren(...drawFigure(figure, box.height));
      addArrows(box, figure.slots, id);
    }
    // What is lit is drawn last, over the arrows that it joins.
    arrows.append(...arrows.querySelectorAll(".lit"));
    for (const box of vacant.values()) addBox(box, "vacant", [draw("rect", { width: BOX.width, height: box.height, rx: 4 })]);
    for (const [id, drawn] of elements) if (!figures.has(id) && elements.delete(id)) drawn.remove();

    const all = [...figures.values()];
    showFigures(element(".figures", HTMLElement, panel), [
      ["objects drawn", all.length, formatCount],
      ["garbage", all.filter((figure) => !figure.is_reachable).length, formatCount],
      ["bytes", all.reduce((sum, figure) => sum + figure.bytes, 0), formatCount],
    ]);
    showSource(step?.position);
  }

  return { steps, show, isNotable: (index) => ["pause", "resume"].includes(steps[index]?.action ?? "") };
}
