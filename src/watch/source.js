// A method's text, line by line, with a mark on each of some of its words.

import { make } from "../../reports/src/page/page.js";

const SOURCE_WORD = /^(?:[\p{L}_][\p{L}\p{N}_]*:?|[-+*/\\<>=~,@%&|?!]+|.)/u;

/**
 * Each line has an empty place beside it.
 * @param {import("./recording.js").Excerpt} excerpt
 * @param {number[]} offsets in characters
 * @returns {{ listing: HTMLElement, marks: Map<number, { mark: HTMLElement, beside: HTMLElement }> }}
 */
export function listSource(excerpt, offsets) {
  const file = excerpt.file.split("/").at(-1) ?? "";
  const heading = make("div", { class: "method" }, make("b", {}, excerpt.method), ` in ${file}`);
  const [listing, marks] = [make("div", { class: "listing" }, heading), new Map()];
  const pending = [...new Set(offsets)].sort((left, right) => right - left);
  let start = 0;
  for (const [index, line] of excerpt.text.split("\n").entries()) {
    const [letters, code, beside] = [[...line], make("code"), make("div", { class: "beside" })];
    let done = 0;
    while ((pending.at(-1) ?? Infinity) <= start + letters.length) {
      const offset = pending.pop() ?? 0;
      const column = Math.max(done, offset - start);
      const word = letters.slice(column).join("").match(SOURCE_WORD)?.[0] ?? "";
      const mark = make("mark", {}, word);
      code.append(letters.slice(done, column).join(""), mark);
      marks.set(offset, { mark, beside });
      done = column + [...word].length;
    }
    code.append(letters.slice(done).join(""));
    const number = make("span", { class: "number" }, `${excerpt.first_line + index}`);
    listing.append(make("div", { class: "line" }, number, code, beside));
    start += letters.length + 1;
  }
  return { listing, marks };
}

/**
 * Scrolls a box, and not the page, until something in it can be seen.
 * @param {Element} box
 * @param {Element} inner
 */
export function reveal(box, inner) {
  const [frame, target] = [box.getBoundingClientRect(), inner.getBoundingClientRect()];
  if (target.top < frame.top || target.bottom > frame.bottom) {
    box.scrollTop += target.top - frame.top - frame.height / 3;
  }
}
