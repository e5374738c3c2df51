// Opens pages in the Chromium and Firefox that are on the PATH.
// SOMLAB names the executable that writes the pages, and BROWSERS may name just one browser.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const root = resolve(import.meta.dirname, "../..");
/** A folder that goes when the tests of a file end. */
export const scratch = mkdtempSync(join(tmpdir(), "somlab-pages-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

/** Runs somlab in the project's folder, and answers what it printed. */
export function somlab(...words) {
  const executable = resolve(process.env.SOMLAB ?? join(root, "target/release/somlab"));
  return execFileSync(executable, words, { cwd: root, encoding: "utf8", stdio: "pipe" });
}

const onPath = (name) => execFileSync("which", [name], { encoding: "utf8" }).trim();

/** Both browsers prefer dark pages if `dark`, and save downloads in `downloads`. */
export function launch(name, { dark = false, downloads = scratch } = {}) {
  if (name === "firefox") {
    return puppeteer.launch({
      browser: "firefox",
      executablePath: onPath("firefox"),
      extraPrefsFirefox: {
        "layout.css.prefers-color-scheme.content-override": dark ? 0 : 1,
        "browser.download.folderList": 2,
        "browser.download.dir": downloads,
        "browser.download.alwaysOpenPanel": false,
      },
    });
  }
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  return puppeteer.launch({
    executablePath: onPath("chromium"),
    args: ["--disable-gpu", "--disable-quic", "--disable-component-update", ...asRoot].concat(
      `--blink-settings=preferredColorScheme=${dark ? 0 : 1}`,
    ),
    downloadBehavior: { policy: "allow", downloadPath: downloads },
  });
}

/**
 * Declares the same tests for each browser. `declare` gets:
 * - `open(t, file, { width, dark, hash })`, which answers a Puppeteer page. The test `t` fails if
 *   the page throws, logs an error or asks the network for anything;
 * - `downloaded(name)`, which waits for a download, and answers its bytes;
 * - `browser`, the browser's name.
 */
export function inEachBrowser(title, declare) {
  for (const browser of (process.env.BROWSERS ?? "chromium,firefox").split(",")) {
    describe(`${title}, in ${browser}`, () => {
      const downloads = mkdtempSync(join(scratch, "downloads-"));
      const running = new Map();
      const instance = (dark) => {
        if (!running.has(dark)) running.set(dark, launch(browser, { dark, downloads }));
        return running.get(dark);
      };
      before(() => instance(false));
      after(() => Promise.all([...running.values()].map(async (it) => (await it).close())));

      async function open(t, file, { width = 1280, dark = false, hash = "" } = {}) {
        const page = await (await instance(dark)).newPage();
        const faults = [];
        page.on("pageerror", (error) => faults.push(error.message));
        page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
        page.on("request", (it) => /^(https?|wss?):/.test(it.url()) && faults.push(it.url()));
        t.after(async () => {
          await page.close();
          assert.deepEqual(faults, []);
        });
        await page.setViewport({ width, height: 844 });
        await page.goto(pathToFileURL(file).href + hash);
        return page;
      }

      async function downloaded(name) {
        const path = join(downloads, name);
        for (const deadline = Date.now() + 30_000; Date.now() < deadline; await sleep(50)) {
          // Firefox holds the name with an empty file until the download is complete.
          const bytes = existsSync(path) ? readFileSync(path) : [];
          if (bytes.length > 0) return bytes;
        }
        throw new Error(`${name} was not downloaded`);
      }

      declare({ open, downloaded, browser });
    });
  }
}

/** Fails if the page scrolls sideways, or if anything that `selector` finds is off the screen. */
export async function assertFitsWidth(page, selector = "h1") {
  const faults = await page.evaluate((selector) => {
    const all = [...document.querySelectorAll(selector)];
    const { clientWidth, scrollWidth } = document.documentElement;
    const isOutside = ({ left, right, width }) => width > 0 && (left < -1 || right > clientWidth + 1);
    return [
      ...(all.length === 0 ? ["nothing matches"] : []),
      ...(scrollWidth > clientWidth ? [`the page is ${scrollWidth} pixels wide`] : []),
      ...all.filter((it) => isOutside(it.getBoundingClientRect())).map((it) => it.textContent),
    ];
  }, selector);
  assert.deepEqual(faults, []);
}

/** Whether the page is light text on a dark ground. */
export function isDark(page) {
  return page.evaluate(() => {
    const { color, backgroundColor } = getComputedStyle(document.body);
    const [ink, paper] = [color, backgroundColor].map((it) => Number(it.match(/\d+/)[0]));
    return paper < ink;
  });
}
