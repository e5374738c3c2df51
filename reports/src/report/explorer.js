// The controls of a report. Every number that they show was stored by `explorer.rs`.

import { element, make, pageData } from "../page/page.js";
import { enhanceTable, sortTable } from "../page/table.js";

/**
 * @typedef {{ name: string, settings: string[] }} Ranked
 * @typedef {{ rankings: Ranked[], views: Record<string, [number, number]>, chunks: string[],
 *   sameness: [number, number] }} Stored
 * @typedef {{ label: string, levels: string, cells: string[], order: string, ranked: boolean,
 *   look: string }} Row
 * @typedef {{ header: string[], rows: Row[], against: string[], conclusion: string, limits: string,
 *   coverage: string }} View
 * @typedef {{ name: string, boxes: HTMLInputElement[] }} Axis
 */

/** A longer ranking shows the rest on request. */
const FIRST_ROWS = 25;

/** @param {string} word */
function shellWord(word) {
  return /^[\w=:,.+/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** @param {string} text In which backquotes set off what a reader would type. */
function proseNodes(text) {
  return text.split("`").map((piece, place) => (place % 2 ? make("code", {}, piece) : piece));
}

/** @param {string} text Such as `1.23× [1.10, 1.38]`. */
function numbersIn(text) {
  return (text.match(/[\d.]+(e-?\d+)?/g) ?? []).map(Number);
}

class Explorer {
  /**
   * @param {HTMLElement} section
   * @param {Stored} stored
   * @param {boolean} isOnlyPart
   */
  constructor(section, stored, isOnlyPart) {
    this.section = section;
    this.stored = stored;
    this.number = section.dataset.part ?? "";
    this.isOnlyPart = isOnlyPart;
    this.form = element("form", HTMLFormElement, section);
    this.by = element("[name=by]", HTMLSelectElement, this.form);
    this.baselines = element("[name=baseline]", HTMLSelectElement, this.form);
    this.output = element(".ranking", HTMLElement, section);
    /** @type {Axis[]} */
    this.axes = [...this.form.querySelectorAll("fieldset")].map((set) => ({
      name: set.name,
      boxes: [...set.querySelectorAll("input")],
    }));
    /** @type {Map<number, Promise<string[]>>} */
    this.unpacked = new Map();
    this.choice = { baseline: "", sort: "", isReversed: false };
    this.showsAllRows = false;
    this.wasNarrowed = false;
    /** Counts updates, so that one that was overtaken shows nothing. */
    this.turn = 0;
    this.readAddress();
    this.listen();
    this.form.hidden = this.axes.length === 0;
  }

  listen() {
    this.form.addEventListener("change", ({ target }) => {
      if (target === this.baselines) this.choice.baseline = this.baselines.value;
      if (target === this.by) this.choice = { baseline: "", sort: "", isReversed: false };
      this.update();
    });
    this.form.addEventListener("reset", (event) => {
      event.preventDefault();
      for (const box of this.axes.flatMap((axis) => axis.boxes)) box.checked = true;
      this.by.selectedIndex = 0;
      this.choice = { baseline: "", sort: "", isReversed: false };
      this.update();
    });
    for (const button of this.form.querySelectorAll("fieldset button")) {
      button.addEventListener("click", () => {
        const boxes = button.closest("fieldset")?.querySelectorAll("input") ?? [];
        for (const box of boxes) box.checked = button.getAttribute("value") === "all";
        this.update();
      });
    }
    for (const button of document.querySelectorAll(`[data-resets="${this.number}"]`)) {
      button.addEventListener("click", () => this.form.reset());
    }
  }

  /** The choices, as the options of `somlab report`. @returns {[string, string][]} */
  options() {
    /** @type {[string, string][]} */
    const options = this.by.selectedIndex > 0 ? [["by", this.by.value]] : [];
    for (const { name, boxes } of this.axes) {
      const [on, off] = [true, false].map((state) => boxes.filter((box) => box.checked === state));
      const [option, named] = on.length > 0 && on.length <= off.length ? ["only", on] : ["without", off];
      for (const box of named) options.push([option, `${name}=${box.value}`]);
    }
    if (this.choice.baseline) options.push(["baseline", this.choice.baseline]);
    if (this.choice.sort) options.push(["sort", this.choice.sort]);
    if (this.choice.isReversed) options.push(["reverse", ""]);
    return options;
  }

  command() {
    const isFile = location.protocol === "file:";
    const folder = isFile ? decodeURIComponent(location.pathname.replace(/\/[^/]*$/, "")) : "DIR";
    const words = ["somlab", "report", folder, ...(this.isOnlyPart ? [] : ["--part", this.number])];
    if (this.by.length > 1 && this.by.selectedIndex === 0) words.push("--by", this.by.value);
    for (const [name, value] of this.options()) words.push(`--${name}`, ...(value ? [value] : []));
    return words.map(shellWord).join(" ");
  }

  /** The address keeps the choices, for a reload or a link. */
  writeAddress() {
    const address = new URL(location.href);
    const own = [...address.searchParams.keys()].filter((it) => it.startsWith(`${this.number}.`));
    for (const key of own) address.searchParams.delete(key);
    for (const [name, value] of this.options()) {
      address.searchParams.append(`${this.number}.${name}`, value);
    }
    if (address.href !== location.href) history.replaceState(null, "", address);
  }

  readAddress() {
    const given = (/** @type {string} */ name) =>
      new URLSearchParams(location.search).getAll(`${this.number}.${name}`);
    for (const { name, boxes } of this.axes) {
      const only = given("only").filter((level) => level.startsWith(`${name}=`));
      for (const box of boxes) {
        const level = `${name}=${box.value}`;
        box.checked = !given("without").includes(level) && (!only.length || only.includes(level));
      }
    }
    const by = this.stored.rankings.findIndex((ranked) => ranked.name === given("by")[0]);
    this.by.selectedIndex = Math.max(by, 0);
    const [baseline = "", sort = ""] = [given("baseline")[0], given("sort")[0]];
    this.choice = { baseline, sort, isReversed: given("reverse").length > 0 };
  }

  /** Each level that is not chosen, as `axis=level`, with the strategies that it shows as one. */
  leftOut() {
    return new Set(
      this.axes.flatMap(({ name, boxes }) =>
        boxes
          .filter((box) => !box.checked)
          .flatMap(({ value }) => [value, ...(name === "dispatch" ? value.split(" = ") : [])])
          .map((level) => `${name}=${level}`),
      ),
    );
  }

  async update() {
    const turn = ++this.turn;
    const leftOut = this.leftOut();
    this.filterTheRest(leftOut);
    const ranked = this.stored.rankings[this.by.selectedIndex];
    if (ranked) {
      this.output.ariaBusy = "true";
      const view = await this.view(ranked);
      const shown = view ? this.ranking(view, leftOut) : await this.withoutMeans(ranked, leftOut);
      if (turn !== this.turn) return;
      const command = make("code", { class: "command" }, this.command());
      const note = make("p", { class: "note" }, "For this choice as files, with its charts: ", command);
      this.output.replaceChildren(...shown, ...(this.options().length > 0 ? [note] : []));
      this.output.ariaBusy = "false";
    }
    for (const links of this.section.querySelectorAll(".of-everything")) {
      links.classList.toggle("left-out", this.options().length > 0);
    }
    this.writeAddress();
  }

  /**
   * Hides what is not chosen. Whatever mixes chosen levels with others is put away whole.
   * @param {Set<string>} leftOut
   */
  filterTheRest(leftOut) {
    const narrowed = this.axes.filter(({ boxes }) => boxes.some((box) => !box.checked));
    if (narrowed.length === 0 && !this.wasNarrowed) return;
    this.wasNarrowed = narrowed.length > 0;
    const isOut = (/** @type {string | null | undefined} */ levels) =>
      levels?.split("\n").some((level) => leftOut.has(level)) ?? false;
    for (const summary of document.querySelectorAll(`[data-summarizes="${this.number}"]`)) {
      summary.classList.toggle("outdated", this.wasNarrowed);
    }
    for (const figure of this.section.querySelectorAll("figure")) {
      const follows = figure.dataset.follows?.split(" ") ?? [];
      const mixes = narrowed.some(({ name }) => !follows.includes(name));
      const isOutdated = mixes || isOut(figure.dataset.held);
      figure.closest(".replaceable")?.classList.toggle("outdated", isOutdated);
      for (const part of figure.querySelectorAll("[data-levels]")) {
        part.classList.toggle("left-out", isOut(part.getAttribute("data-levels")));
      }
    }
    for (const table of this.section.querySelectorAll("table")) {
      if (this.output.contains(table) && this.stored.rankings.length > 0) continue;
      const names = [...table.rows[0].cells].map((cell) => cell.textContent);
      for (const row of table.tBodies[0].rows) {
        const levels = [...row.cells].map((cell) => `${names[cell.cellIndex]}=${cell.textContent}`);
        row.classList.toggle("left-out", isOut(levels.join("\n")));
      }
    }
  }

  /**
   * @param {Ranked} ranked
   * @param {HTMLInputElement} [alone] A level to take in place of those that are chosen on its axis.
   * @returns {Promise<View | undefined>}
   */
  async view(ranked, alone) {
    const masks = ranked.settings.map((setting) => {
      const boxes = this.axes.find(({ name }) => name === setting)?.boxes ?? [];
      const has = (/** @type {HTMLInputElement} */ box) =>
        alone && boxes.includes(alone) ? box === alone : box.checked;
      return boxes.map((box) => Number(has(box))).join("");
    });
    const [chunk, place] = this.stored.views[[ranked.name, ...masks].join(" ")] ?? [];
    if (chunk === undefined) return undefined;
    const views = this.unpacked.get(chunk) ?? unpack(this.stored.chunks[chunk]);
    this.unpacked.set(chunk, views);
    return JSON.parse((await views)[place]);
  }

  /**
   * @param {View} view
   * @param {Set<string>} leftOut
   */
  ranking(view, leftOut) {
    const rows = chosenRows(view, leftOut);
    this.offerBaselines(rows);
    const said = rows.length === view.rows.length ? view.conclusion : view.limits;
    const isNew = leftOut.size > 0 || this.by.selectedIndex > 0;
    return [
      ...(isNew && said ? [make("p", { class: "answer" }, ...proseNodes(said))] : []),
      ...this.table(view, rows),
    ];
  }

  /**
   * What stands in the place of a mean that is not stored: a ranking for each level, if there is one.
   * @param {Ranked} ranked
   * @param {Set<string>} leftOut
   */
  async withoutMeans(ranked, leftOut) {
    const chosen = (/** @type {Axis} */ axis) => axis.boxes.filter((box) => box.checked);
    if (this.axes.some((axis) => chosen(axis).length === 0)) return [notice("Nothing is chosen.")];
    const shown = [notice("This page holds no mean for this choice. The command below works it out.")];
    const axis = this.axes.find((it) => {
      const count = chosen(it).length;
      return ranked.settings.includes(it.name) && count > 1 && count < it.boxes.length;
    });
    const boxes = axis ? chosen(axis) : [];
    const views = await Promise.all(boxes.map((box) => this.view(ranked, box)));
    for (const [place, view] of views.entries()) {
      if (!view) continue;
      const rows = chosenRows(view, leftOut);
      if (shown.length === 1) this.offerBaselines(rows);
      shown.push(make("h4", {}, `${boxes[place].value} alone`), ...this.table(view, rows));
    }
    return shown;
  }

  /** A baseline that is no longer among the ranked rows gives way to the lowest time. @param {Row[]} rows */
  offerBaselines(rows) {
    const labels = rows.filter((row) => row.ranked).map((row) => row.label);
    if (!labels.includes(this.choice.baseline)) this.choice.baseline = "";
    this.baselines.replaceChildren(
      make("option", { value: "" }, "the lowest time"),
      ...labels.sort().map((value) => make("option", { value }, value)),
    );
    this.baselines.value = this.choice.baseline;
  }

  /**
   * @param {View} view
   * @param {Row[]} rows
   * @returns {HTMLElement[]}
   */
  table(view, rows) {
    if (rows.length === 0) return [notice("Nothing that is chosen has a result.")];
    const { baseline } = this.choice;
    const reference = rows.find((row) => row.ranked && (!baseline || row.label === baseline));
    const against = reference && view.against[view.rows.indexOf(reference)];
    if (baseline && !reference) return [notice(`${baseline} has no result here.`)];
    if (reference && !against) {
      const lack = `This page holds no comparison with ${reference.label} for this choice.`;
      return [notice(`${lack} The command below works it out.`)];
    }
    const compared = against ? against.split("\n").map((line) => line.split("\t")) : [];
    const time = view.header.indexOf("time");
    const lacksProcessor = compared[0]?.length === 2 && view.header[time + 2] === "processor time";
    const columns = [...view.header.keys()].filter((it) => !lacksProcessor || it !== time + 2);
    const texts = rows.map((row) => {
      const own = compared[view.rows.indexOf(row)] ?? [];
      const cells = row.cells.toSpliced(time, own.length, ...own);
      return row === reference && !baseline ? cells.with(time + 1, "lowest time") : cells;
    });
    const plot = this.plotter(texts.filter((_, place) => rows[place].ranked).map((it) => it[time]));

    const heading = (/** @type {number} */ column) =>
      make("th", column === time + 1 ? { class: "unsorted" } : {}, view.header[column]);
    const table = make("table", { class: "cards" });
    const headings = columns.map(heading).toSpliced(time, 0, make("th", { class: "unsorted" }));
    table.createTHead().append(make("tr", {}, ...headings));
    table.createTBody();
    for (const [place, row] of rows.entries()) {
      const keys = row.order.split(" ");
      const order = columns.map((column) => keys[column]).toSpliced(time, 0, "-").join(" ");
      const cell = (/** @type {number} */ column) => {
        const role = column < time ? "name" : column === time + 1 ? "words" : "figure";
        // Where room is short, an interval goes below its value in one piece.
        const pieces = role === "figure" ? texts[place][column].split(/( )(?=\[)/) : [texts[place][column]];
        return make("td", { class: role }, ...pieces.map((it) => (it === " " ? it : make("span", {}, it))));
      };
      const drawn = make("td", { class: "plot" }, ...(row.ranked ? [plot(texts[place][time], row.look)] : []));
      const line = make("tr", { "data-order": order }, ...columns.map(cell).toSpliced(time, 0, drawn));
      line.classList.toggle("reference", row === reference);
      table.tBodies[0].append(line);
    }
    return [...this.sortable(table), make("p", { class: "note" }, view.coverage)];
  }

  /** @param {HTMLTableElement} table */
  sortable(table) {
    const names = [...table.rows[0].cells].map((cell) => cell.textContent ?? "");
    const { sort, isReversed } = this.choice;
    enhanceTable(table, async (column, isReversed) => {
      this.choice = { ...this.choice, sort: names[column], isReversed };
      await this.update();
      this.output.querySelector("th[aria-sort]")?.querySelector("button")?.focus();
    });
    if (sort && names.includes(sort)) sortTable(table, names.indexOf(sort), isReversed);
    const shown = [make("div", { class: "scroll" }, table)];
    const rows = [...table.tBodies[0].rows];
    if (this.showsAllRows || rows.length <= FIRST_ROWS + 5) return shown;
    for (const row of rows.slice(FIRST_ROWS)) row.hidden = !row.matches(".reference");
    const more = make("button", { type: "button", class: "more" }, `Show all ${rows.length} rows`);
    more.addEventListener("click", () => {
      this.showsAllRows = true;
      for (const row of rows) row.hidden = false;
      more.remove();
    });
    return [...shown, more];
  }

  /**
   * Answers a function that draws one of the `ratios`, as it is printed, on a scale that fits them all.
   * @param {string[]} ratios
   */
  plotter(ratios) {
    const ends = ratios.map(numbersIn).flatMap(([value, low = value, high = value]) => [
      Math.max(low, value / 2),
      Math.min(high, value * 2),
    ]);
    const all = [...ends, ...this.stored.sameness].filter((it) => it > 0).map(Math.log);
    const [least, most] = [Math.min(...all), Math.max(...all)];
    const at = (/** @type {number} */ ratio) =>
      Math.max(0, Math.min(100, (100 * (Math.log(ratio) - least)) / (most - least)));
    const span = (/** @type {string} */ kind, /** @type {number[]} */ [low, high]) =>
      make("span", { class: kind, style: `left: ${at(low)}%; right: ${100 - at(high)}%` });
    const looks = new Map(
      this.axes.flatMap(({ name, boxes }) => boxes.map((it) => [`${name}=${it.value}`, it.parentElement])),
    );
    return (/** @type {string} */ text, /** @type {string} */ look) => {
      const [value, low = value, high = value] = numbersIn(text);
      const marker = span("marker", [value, value]);
      marker.append(looks.get(look)?.querySelector("svg")?.cloneNode(true) ?? make("i"));
      const parts = [span("margin", this.stored.sameness), span("one", [1, 1]), span("bar", [low, high])];
      const drawn = make("div", { title: text, "aria-hidden": "true" }, ...parts, marker);
      drawn.style.color = looks.get(look)?.dataset.color ?? "";
      return drawn;
    };
  }
}

/**
 * @param {View} view
 * @param {Set<string>} leftOut
 */
function chosenRows(view, leftOut) {
  return view.rows.filter((row) => !row.levels.split("\n").some((level) => leftOut.has(level)));
}

/**
 * @param {string} text
 * @returns {HTMLElement}
 */
function notice(text) {
  return make("p", { class: "caution" }, text);
}

/** @param {string} packed */
async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return (await new Response(stream).text()).split("\n");
}

const storedParts = /** @type {Record<string, Stored>} */ (pageData("rankings"));
for (const [number, stored] of Object.entries(storedParts)) {
  const section = element(`section[data-part="${number}"]`, HTMLElement);
  new Explorer(section, stored, Object.keys(storedParts).length === 1 && number === "1").update();
}
