import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { HOSTILE, rows, smallReport, version1Report, wholeMatrix } from "./results.js";
import { assertFitsWidth, inEachBrowser, isDark, scratch, somlab } from "./rig.js";

const small = smallReport();
const matrix = wholeMatrix();
const old = version1Report();
const [claims, traits, history] = ["claims", "traits", "history"].map((it) => join(scratch, it));
somlab("reproduce", "--quick", "inline-cache-hits", "--out", claims);
somlab("characterize", "trees:trees=30", "polymorphism:sends=999", "richards", "--out", traits);
somlab("history", small, small, "--out", history);
const index = (folder) => join(folder, "index.html");
const claim = join(claims, "inline-cache-hits/claim.html");
const everyPage = [...[small, old, claims, traits, history].map(index), claim];

const PART = "[data-part='1']";
const settled = (page) => page.waitForFunction(() => !document.querySelector("[aria-busy=true]"));
const texts = (page, selector) =>
  page.evaluate(
    (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility()).map((it) => it.textContent),
    selector,
  );
const unfold = (page) => page.$$eval("details", (all) => all.forEach((it) => (it.open = true)));

/** Works the controls of a part: `level` toggles a box, and `[name, value]` picks from a list. */
async function choose(page, steps, part = PART) {
  for (const step of steps) {
    if (Array.isArray(step)) await page.select(`${part} select[name=${step[0]}]`, step[1]);
    else await (await page.evaluateHandle(findBox, part, step)).click();
    await settled(page);
  }
}

function findBox(part, level) {
  return [...document.querySelectorAll(`${part} input`)].find((box) => box.value === level);
}

async function shownRanking(page, part = PART) {
  await settled(page);
  return page.$eval(`${part} .ranking table`, ({ rows: [header, ...rest] }) =>
    rest.map((row) => {
      const cells = [...row.cells].map((it) => [header.cells[it.cellIndex].textContent, it.textContent]);
      return Object.fromEntries(cells.filter(([name]) => name));
    }),
  );
}

function assertSameFigures(shown, stored) {
  const columns = Object.keys(shown[0]);
  assert.ok(columns.includes("time") && columns.includes("verdict"));
  const narrowed = stored.map((row) => Object.fromEntries(columns.map((it) => [it, row[it]])));
  assert.deepEqual(shown, narrowed);
}

/** Runs the command that the page gives, through a shell as a reader would. */
async function runShownCommand(page, part = PART) {
  const [command] = await texts(page, `${part} .command`);
  const words = execFileSync("sh", ["-c", `printf '%s\\n' ${command}`], { encoding: "utf8" });
  somlab(...words.trimEnd().split("\n").slice(1));
}

async function assertEqualsCommand(page, folder, part = PART, file = "ranking.csv") {
  await runShownCommand(page, part);
  assertSameFigures(await shownRanking(page, part), rows(folder, "selection/tables", file));
}

inEachBrowser("the report", ({ open, downloaded }) => {
  test("opens with its findings, one chart and its contents", async (t) => {
    const page = await open(t, index(small));
    const kinds = await page.$$eval(".answer, figure, nav", (all) => all.map((it) => it.tagName));
    assert.deepEqual(kinds.slice(0, 4), ["DIV", "DIV", "FIGURE", "NAV"]);
    assertSameFigures(await shownRanking(page), rows(small, "tables/ranking.csv"));
    assert.ok(await page.$eval(`${PART} .ranking .scroll`, (it) => it.scrollWidth <= it.clientWidth), "no column is cut off");
    await unfold(page);
    const names = (await texts(page, "dt, dd")).join("\n");
    assert.ok(names.includes(`semispace\n${somlab("list", "gc").match(/^semispace +([^[\n]*\S)/m)[1]}`.replaceAll("`", "").trimEnd().slice(0, 40)));
    assert.match(names, /degree=2 \w+/);
  });

  test("each choice shows what its command writes", async (t) => {
    const page = await open(t, index(small));
    for (const steps of [
      [["baseline", "lookup / semispace"]],
      [HOSTILE],
      ["mark-sweep"],
      [["by", "gc"], ["baseline", "generational"]],
      ["pic", "mark-sweep", "trees:trees=30,kept=4"],
    ]) {
      await choose(page, steps);
      await assertEqualsCommand(page, small);
    }
    const before = await shownRanking(page);
    await page.reload();
    assert.deepEqual(await shownRanking(page), before);

    const second = "[data-part='2']";
    await choose(page, [["baseline", "mark-sweep / 16MiB heap"]], second);
    assert.ok((await shownRanking(page, second)).some((row) => row.time === "failed"));
    await assertEqualsCommand(page, small, second, "part2-ranking.csv");
  });

  test("a filter leaves no mean of what it left out", async (t) => {
    const page = await open(t, index(small));
    await unfold(page);
    const means = () => texts(page, `[data-summarizes='1'] :is(strong, figure), #chart-gc-ranking figure`);
    const panels = async () => (await texts(page, "#chart-time svg")).join();
    const [before, all] = [await means(), await panels()];
    assert.ok(before.length > 2 && all.includes("trees"));
    await choose(page, ["trees:trees=30,kept=4"]);
    assert.deepEqual(await means(), []);
    assert.ok((await panels()).includes("polymorphism") && !(await panels()).includes("trees"));
    assert.ok(!(await texts(page, `${PART} tr`)).join().includes("trees"));
    await page.click("[data-summarizes='1'] [data-resets]");
    assert.deepEqual([await means(), await panels()], [before, all]);
  });

  test("the keyboard filters, sorts, hides a series and reads values", async (t) => {
    const page = await open(t, index(small));
    const press = async (selector, ...keys) => {
      await page.focus(selector);
      for (const key of keys) await page.keyboard.press(key).then(() => settled(page));
    };
    await press(`${PART} input[value=lookup]`, "Tab", " ");
    assert.deepEqual(new Set((await shownRanking(page)).map((row) => row.dispatch)), new Set(["lookup"]));
    await press(`${PART} .ranking th:last-child button`, "Enter", "Enter");
    assert.match((await texts(page, `${PART} .command`))[0], /--sort 'longest pause' --reverse$/);
    await assertEqualsCommand(page, small);
    await press(`${PART} [type=reset]`, "Enter");

    const chart = "#chart-mutator-utilization";
    await press(`${chart} summary`, "Enter");
    await press(`${chart} .legend button`, " ");
    await press(`${chart} .if-large`, "ArrowRight");
    assert.match((await texts(page, ".tip"))[0], /^semispace [\d.]+%/);
    await page.keyboard.press("Escape");
    assert.deepEqual(await texts(page, ".tip"), []);
  });

  test("a chart's values are the stored ones, and show on hover", async (t) => {
    const page = await open(t, index(small));
    await unfold(page);
    const sizes = { ns: 1, µs: 1e3, ms: 1e6, s: 1e9, "×": 1 };
    for (const name of ["time", "pause-time", "gc-ranking", "gc-speed-up"]) {
      const marks = await page.$$(`#chart-${name} .if-large [data-tip]`);
      const stored = rows(small, `charts/${name}.csv`);
      assert.equal(marks.length, stored.length);
      for (const [place, row] of stored.entries()) {
        const tip = await marks[place].evaluate((it) => it.dataset.tip);
        const [, label, value, unit, low, high] = tip.match(/^(.*): ([\d.]+) ?(\S+)(?: \[(.*), (.*)\])?/);
        assert.equal(label, row.row);
        const step = 10 ** -(value.split(".")[1]?.length ?? 0);
        for (const [shown, exact] of [[value, row.value], [low ?? "", row.low], [high ?? "", row.high]]) {
          const error = Math.abs(shown - exact / sizes[unit]);
          assert.ok(error <= (shown.includes("e") ? shown / 2 : step / 1.999), `${tip} for ${exact}`);
        }
      }
      await marks[1].evaluate((it) => it.scrollIntoView({ block: "center" }));
      const { x, y, width, height } = await marks[1].boundingBox();
      await page.mouse.move(x + width / 2, y + height / 2);
      assert.deepEqual(await texts(page, ".tip"), [await marks[1].evaluate((it) => it.dataset.tip)]);
    }
    await page.click(`${PART} details:not([id]) th:nth-child(4) button`);
    const times = await texts(page, `${PART} details:not([id]) td:nth-child(4)`);
    const sorted = times.map((it) => parseFloat(it) * sizes[it.split(" ")[1]]);
    assert.deepEqual(sorted, sorted.toSorted((a, b) => a - b));
  });

  test("a chart is saved as PNG, on white even from a dark page", async (t) => {
    const page = await open(t, index(small), { dark: true });
    assert.ok(await isDark(page));
    await page.click("button[data-png]");
    const png = await downloaded("dispatch-by-gc.png");
    const [corner, darkShare] = await page.evaluate(async (source) => {
      const image = Object.assign(new Image(), { src: source });
      await image.decode();
      const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
      pen.drawImage(image, 0, 0);
      const { data } = pen.getImageData(0, image.height / 2, image.width, 1);
      return [data[0], data.filter((channel) => channel < 128).length / data.length];
    }, `data:image/png;base64,${png.toString("base64")}`);
    assert.ok(corner === 255 && darkShare > 0.01);
  });

  test("every page has its own title, whole links and text as text, and fits a phone", async (t) => {
    const titles = new Set();
    for (const file of everyPage) {
      const page = await open(t, file, { width: 390 });
      titles.add(await page.title());
      await unfold(page);
      await settled(page);
      assert.ok(!(await isDark(page)) && !(await page.$("img")));
      await assertFitsWidth(page, "h1, td, th, svg, svg text, select, .verdict");
      const links = await page.$$eval("a", (all) =>
        all.filter((it) => !(it.hash && document.getElementById(it.hash.slice(1)))).map((it) => it.href),
      );
      assert.deepEqual(links.filter((it) => it.includes("#") || !existsSync(fileURLToPath(it))), []);
    }
    assert.equal(titles.size, everyPage.length);
  });

  test("a claim's page draws its criterion, and its figure is the scoreboard's", async (t) => {
    const page = await open(t, index(claims));
    const follow = (link) => Promise.all([page.waitForNavigation(), page.click(link)]);
    await follow("td a");
    const [{ ours, verdict }] = rows(claims, "scoreboard.csv");
    assert.equal((await texts(page, ".verdict"))[0], verdict);
    const chart = await page.$("figure .if-large");
    const middleOf = async (selector) => {
      const { x, width } = await (await chart.$(selector)).evaluate((it) => it.getBoundingClientRect().toJSON());
      return [x + width / 2, width];
    };
    const [published] = await middleOf("[data-series='published: about 95%']");
    const [middle, width] = await middleOf("[data-series='holds: 92% to 98%']");
    const [mean] = await middleOf(`[data-tip='mean: ${ours}']`);
    assert.ok(Math.abs(published - middle) < 1);
    assert.ok(Math.abs(95 + (6 * (mean - middle)) / width - parseFloat(ours)) < 0.1);
    await follow("main a[href='index.html']");
    await follow(".back");
    await follow(".back");
    assert.equal(fileURLToPath(page.url()), index(claims));
  });

  test("the whole matrix leaves the browser little to do at first, and has any pair", async (t) => {
    const page = await open(t, index(matrix));
    await settled(page);
    const time = await page.evaluate(() => new Promise(requestAnimationFrame).then(() => performance.now()));
    // The time depends on the machine, so the limits are on what it is made of.
    // `$$eval` would take minutes, as it makes a handle for each element.
    const [parsed, drawn] = await page.evaluate(() => {
      const all = [...document.querySelectorAll("*")];
      return [all.length, all.filter((it) => it.checkVisibility()).length];
    });
    const bytes = statSync(index(matrix)).size;
    t.diagnostic(`ready after ${Math.round(time)} ms: ${bytes} bytes, ${parsed} elements, ${drawn} of them shown`);
    assert.ok(bytes < 14e6 && parsed < 120_000 && drawn < 5000);
    assertSameFigures(await shownRanking(page), rows(matrix, "tables/ranking.csv"));

    await page.click(`${PART} fieldset[name=workload] button[value=none]`);
    await choose(page, ["xml:size=small", ["baseline", "dnu / train / native"]]);
    await assertEqualsCommand(page, matrix);

    await choose(page, [["by", "gc"], ...["web", "cache", "graph", "logic", "search"].map((it) => `${it}:size=small`)]);
    assert.match((await texts(page, `${PART} .ranking .caution`))[0], /holds no mean for this choice/);
    assert.equal((await texts(page, `${PART} .ranking h4`)).length, 6);
  });
});
