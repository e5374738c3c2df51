// The page of `somlab watch`.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertFitsWidth, inEachBrowser, isDark, scratch, somlab } from "./rig.js";

const [copying, tags, counts] = ["copying.html", "tags.html", "counts.json"].map((it) => join(scratch, it));
somlab("watch", "--lesson", "copying", "--out", copying);
// A selector and a string are a user's text, and these look like markup.
const program = join(scratch, "Tags.som");
writeFileSync(program, `Tags = ( | kept | </> text = ( kept := { text. Array new: 5 } )
  run = ( 1 to: 400 do: [ :i | self </> '</script><b>' ] ) )`);
somlab("watch", "--gc", "semispace", "--heap", "16KiB", "--stats", counts, program, "--out", tags);

const textOf = (page, selector) => page.$eval(selector, (it) => it.textContent);
const position = async (page) => Number((await textOf(page, "#position")).split(" ")[1]);
const figure = (page, view, name) => page.$eval(`#${view} [data-name="${name}"]`, (it) => Number(it.dataset.value));
const recordingOf = (page) => page.$eval("#recording", (it) => JSON.parse(it.textContent));

inEachBrowser("a watched run", ({ open }) => {
  test("buttons, keys and the slider step through both runs", async (t) => {
    const page = await open(t, copying);
    const [{ story }] = (await recordingOf(page)).runs;
    const sentence = (step) => story.steps[step - 1].sentence.replaceAll("`", "");
    await page.click("#forward");
    await page.keyboard.press("ArrowRight");
    await page.keyboard.press("ArrowRight");
    await page.click("#back");
    assert.equal(await position(page), 3);
    assert.equal(await textOf(page, "#objects .sentence"), sentence(3));

    await page.keyboard.press("PageDown");
    assert.match(await textOf(page, "#objects .sentence"), /stops for collection 1/);
    assert.equal(await figure(page, "objects", "garbage"), 2);
    await page.click("#next-event");
    await page.keyboard.press("End");
    assert.match(await textOf(page, "#objects .run:last-child .sentence"), /has ended/);

    const slider = await (await page.$("#scrubber")).boundingBox();
    await page.mouse.click(slider.x + slider.width / 2, slider.y + slider.height / 2);
    const step = await position(page);
    assert.ok(Math.abs(step - story.steps.length / 2) < 3);
    assert.equal(await textOf(page, "#objects .sentence"), sentence(step));
    const drawn = await page.$$eval("#objects .run:first-child [data-object]", (all) => all.length);
    assert.equal(drawn, 7);
  });

  test("it plays, pauses, and opens at a step", async (t) => {
    const page = await open(t, tags, { hash: "#view=map&step=5&colour=class" });
    assert.equal(await position(page), 5);
    await page.keyboard.press(" ");
    await page.waitForFunction(() => Number(document.querySelector("#scrubber").value) > 6);
    await page.click("#play");
    assert.equal(await textOf(page, "#play"), "Play");
  });

  test("the figures are the run's counters, and the map has the colours of its key", async (t) => {
    const page = await open(t, tags, { hash: "#view=map&step=9999" });
    const stored = JSON.parse(readFileSync(counts, "utf8"));
    const names = { collections: "collections", allocated: "bytes_allocated", moved: "copied_bytes", freed: "freed_bytes" };
    for (const [name, counter] of Object.entries(names)) assert.equal(await figure(page, "map", name), stored[counter]);

    // The share of the drawing that has a class's colour is the share of the heap that is in use.
    await page.select("#colouring", "class");
    const { keys, runs } = await recordingOf(page);
    const share = await page.$eval("canvas", (canvas, colours) => {
      const pixels = new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer);
      const hex = (it) => `#${[0, 8, 16].map((shift) => ((it >> shift) & 255).toString(16).padStart(2, "0")).join("")}`;
      const tally = new Map();
      for (const pixel of pixels) tally.set(pixel, (tally.get(pixel) ?? 0) + 1);
      const count = (wanted) => [...tally].filter(([it]) => wanted.includes(hex(it))).reduce((sum, it) => sum + it[1], 0);
      return count(colours) / count([...colours, "#e4e4e4"]);
    }, keys.class.map(([, [light]]) => light));
    const used = runs[0].map.frames.at(-1).totals.used / 16384;
    assert.ok(Math.abs(share - used) < 0.03, `${share} for ${used}`);

    await page.click("[data-view=sites]");
    await page.keyboard.press("End");
    assert.equal(await figure(page, "sites", "sends, with the library's"), stored.sends);
    assert.equal(await figure(page, "sites", "their misses"), stored.cache_misses);
    assert.match(await textOf(page, "#sites .source"), /'<\/script><b>' \] \)<\/>Tags1 of 400 missed/);
  });

  test("each view fits a phone, in the dark", async (t) => {
    const page = await open(t, copying, { width: 390, dark: true, hash: "#step=20" });
    assert.ok(await isDark(page));
    for (const view of ["objects", "map", "sites"]) {
      await page.click(`[data-view=${view}]`);
      await assertFitsWidth(page, `.controls > *, #${view} :is(.sentence, .figures dd, .box, canvas, .guard)`);
    }
  });
});
