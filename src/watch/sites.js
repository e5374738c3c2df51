// The view of call sites: each guard beside the line that sends.

import { element, make } from "../../reports/src/page/page.js";
import { formatCount, replayer, showFigures } from "./recording.js";
import { listSource, reveal } from "./source.js";

/** @type {Record<string, string>} */
const GUARD_NAMES = { unlinked: "empty", hashed: "shared table:", displaced: "table row:" };

/**
 * @param {string} selector
 * @param {import("./recording.js").SiteState} state
 */
function describeGuard(selector, [kind, classes, [sends, misses]]) {
  const kinds = kind in GUARD_NAMES ? [make("i", {}, GUARD_NAMES[kind] ?? "")] : [];
  const cases = classes.map((name) => make("span", { class: "case" }, name));
  if (kind !== "unlinked" && classes.length === 0) cases.push(make("i", {}, "no entry"));
  const tally = `${formatCount(misses)} of ${formatCount(sends)} missed`;
  return [make("code", {}, selector), ...kinds, ...cases, make("span", { class: "tally" }, tally)];
}

/**
 * @param {import("./recording.js").Run} run
 * @param {Element} panel
 * @returns {import("./recording.js").View}
 */
export function sitesView({ sites: { sites, steps }, excerpts }, panel) {
  const box = element(".source", HTMLElement, panel);
  /** @type {{ id: string, selector: string, mark: HTMLElement, guard: HTMLElement, shown?: unknown }[]} */
  const rows = [];
  const inOrder = Object.entries(excerpts).sort(
    ([, left], [, right]) => left.file.localeCompare(right.file) || left.first_line - right.first_line,
  );
  for (const [number, excerpt] of inOrder) {
    const own = Object.entries(sites).filter(([, site]) => `${site.position.excerpt}` === number);
    own.sort(([, left], [, right]) => left.position.offset - right.position.offset);
    if (own.length === 0) continue;
    const { listing, marks } = listSource(excerpt, own.map(([, site]) => site.position.offset));
    for (const [id, { selector, position }] of own) {
      const [place, guard] = [marks.get(position.offset), make("div", { "data-site": id })];
      place?.beside.append(guard);
      if (place) rows.push({ id, selector, mark: place.mark, guard });
    }
    box.append(listing);
  }
  const statesAt = replayer(
    () => /** @type {Record<string, import("./recording.js").SiteState>} */ ({}),
    (states, index) => Object.assign(states, steps[index]?.states),
  );

  /** @param {number} index */
  function show(index) {
    const [states, step] = [statesAt(index), steps[index]];
    for (const row of rows) {
      const state = states[row.id];
      if (state !== row.shown || row.guard.childElementCount === 0) {
        const unsent = [make("code", {}, row.selector), make("span", { class: "tally" }, "not sent yet")];
        row.guard.replaceChildren(...(state ? describeGuard(row.selector, state) : unsent));
        row.shown = state;
      }
      const outcome = step?.subjects.includes(Number(row.id)) ? step.outcome : "";
      row.mark.className = outcome;
      row.guard.className = `guard ${outcome}`;
    }
    const subject = rows.find((row) => row.mark.className !== "");
    if (subject) reveal(box, subject.guard);
    const [sends = 0, misses = 0, links = 0, invalidations = 0] = step?.own ?? [];
    showFigures(element(".figures", HTMLElement, panel), [
      ["sends", sends, formatCount],
      ["misses", misses, formatCount],
      ["links", links, formatCount],
      ["invalidations", invalidations, formatCount],
      ["sends, with the library's", step?.totals[0] ?? 0, formatCount],
      ["their misses", step?.totals[1] ?? 0, formatCount],
    ]);
  }

  return { steps, show, isNotable: (index) => !["run", "hit"].includes(steps[index]?.outcome ?? "run") };
}
