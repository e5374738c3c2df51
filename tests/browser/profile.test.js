// The pages of `somlab profile` and `somlab explain`.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertFitsWidth, inEachBrowser, scratch, somlab } from "./rig.js";

const [profile, why] = [join(scratch, "profile"), join(scratch, "why")];
// A selector is a user's text, and this one looks like markup.
const program = join(scratch, "Tags.som");
writeFileSync(program, "Tags = ( yourself = ( ) </> n = ( 1 to: n do: [ :i | self yourself ] ) run = ( self </> 2000000 ) )");
somlab("profile", "--dispatch", "lookup", "--only", "time", "--out", profile, program);
const said = somlab("explain", program, "--b", "dispatch=lookup", "--invocations", "3", "--out", why);

/** The fields of the row of a CSV file that has that one. */
function rowWith(file, field) {
  return readFileSync(file, "utf8").split("\n").map((line) => line.split(",")).find((row) => row.includes(field));
}

/** The percentage of the profile's time whose stacks have that frame. */
function shareWithin(frame) {
  const stacks = readFileSync(join(profile, "stacks.folded"), "utf8").trimEnd().split("\n");
  const time = (lines) => lines.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
  return (100 * time(stacks.filter((line) => line.includes(frame)))) / time(stacks);
}

const box = (name) => `.flame .boxes button[aria-label="${name}"]`;
const SECOND_ROW = '[style^="top:calc(1 "]';
const textOf = (page, selector) => page.$eval(selector, (it) => it.textContent);
const widthOf = (page, selector) =>
  page.$eval(selector, (it) => (100 * it.getBoundingClientRect().width) / it.parentElement.clientWidth);
const focused = (page) => page.evaluate(() => document.activeElement.getAttribute("aria-label"));

inEachBrowser("a profile", ({ open }) => {
  test("a box is as wide as the stored share, which a search finds too", async (t) => {
    const page = await open(t, join(profile, "index.html"));
    const stored = Number(rowWith(join(profile, "methods.csv"), "Tags>></>")[1]);
    assert.equal(await textOf(page, box("Tags>></>")), "Tags>></>");
    assert.ok(Math.abs((await widthOf(page, box("Tags>></>"))) - stored) < 0.3);

    await page.type(".flame [type=search]", "LOOKUPS");
    // A search counts the work below a box too, such as the loading of the method that a lookup finds.
    assert.ok(Math.abs(parseFloat(await textOf(page, ".found")) - shareWithin("[lookups and misses]")) < 0.5);
    assert.ok(await page.$(`${box("Tags>></>")}.unmatched`));

    await page.click(".flame .inverted");
    const lookups = Number(rowWith(join(profile, "parts.csv"), "lookups and misses")[0]);
    assert.ok(Math.abs((await widthOf(page, `${box("[lookups and misses]")}${SECOND_ROW}`)) - lookups) < 0.5);
  });

  test("the mouse and the keyboard zoom", async (t) => {
    const page = await open(t, join(profile, "index.html"), { width: 390 });
    await assertFitsWidth(page, ".flame .boxes button");
    const lookups = box("[lookups and misses]");
    await page.click(box("Tags>></>"));
    await page.keyboard.press("ArrowDown");
    assert.match(await focused(page), /^#yourself .*Tags.som:1:/);
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    assert.ok((await widthOf(page, lookups)) > 99.5);
    assert.match(await textOf(page, ".details"), /^\[lookups and misses\].*% of all/);
    await page.keyboard.press("Escape");
    assert.ok((await widthOf(page, lookups)) < 99);
    assert.equal(await focused(page), "all");
  });

  test("an explanation shows what was printed and stored", async (t) => {
    const page = await open(t, join(why, "index.html"), { width: 390 });
    assert.equal(await textOf(page, ".answer"), said.trim().split("\n").at(-1).replaceAll("`", ""));
    await assertFitsWidth(page, ".answer, .bars .value");
    const bars = await page.$$eval(".bars .part", (all) => all.map((it) => it.textContent));
    const [, number, unit] = bars.find((it) => it.startsWith("lookups")).match(/\+([\d.]+) (\S+)$/);
    const stored = Number(rowWith(join(why, "parts.csv"), "lookups and misses")[4]);
    assert.ok(Math.abs((number * { "µs": 1e3, ms: 1e6, s: 1e9 }[unit]) / stored - 1) < 0.01);
    assert.equal((await page.$$(box("Tags>></>"))).length, 2);
  });
});
