// Sorts tables, by the order that each row carries, and labels their cells for a narrow screen.

import { make } from "./page.js";

/**
 * Rows that have no value in the column come last in both directions.
 * @param {HTMLTableElement} table
 * @param {number} column
 * @param {boolean} isReversed
 */
export function sortTable(table, column, isReversed) {
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const place = Number(row.dataset.order?.split(" ")[column]);
    const first = Number(row.dataset.first);
    return { row, key: Number.isNaN(place) ? 1e9 + first : isReversed ? -place : place };
  });
  keyed.sort((a, b) => a.key - b.key);
  for (const { row } of keyed) table.tBodies[0].append(row);
  for (const heading of table.rows[0].cells) heading.removeAttribute("aria-sort");
  table.rows[0].cells[column].setAttribute("aria-sort", isReversed ? "descending" : "ascending");
}

/**
 * @param {HTMLTableElement} table
 * @param {(column: number, isReversed: boolean) => void} [onSort]
 */
export function enhanceTable(table, onSort = (...choice) => sortTable(table, ...choice)) {
  const headings = [...(table.tHead?.rows[0].cells ?? [])];
  const names = headings.map((heading) => heading.textContent ?? "");
  const rows = [...(table.tBodies[0]?.rows ?? [])];
  for (const [place, row] of rows.entries()) {
    row.dataset.first = `${place}`;
    if (!table.matches(".cards")) continue;
    for (const cell of row.cells) {
      if (["", "–"].includes(cell.textContent ?? "") && !cell.firstElementChild) continue;
      cell.dataset.label = names[cell.cellIndex];
    }
  }
  if (!rows[0]?.dataset.order) return;
  for (const [column, heading] of headings.entries()) {
    if (heading.matches(".unsorted")) continue;
    const button = make("button", { type: "button" }, names[column]);
    button.addEventListener("click", () => onSort(column, heading.ariaSort === "ascending"));
    heading.replaceChildren(button);
  }
}

for (const table of document.querySelectorAll("table")) {
  const fold = table.closest("details:not([open])");
  if (fold) fold.addEventListener("toggle", () => enhanceTable(table), { once: true });
  else enhanceTable(table);
}
