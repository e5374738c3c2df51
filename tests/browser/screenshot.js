// Saves a picture of a page, to look at:
//   node tests/browser/screenshot.js PAGE.html OUT.png [--width 390] [--height 2000] [--dark] [--firefox]

import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { launch } from "./rig.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    width: { type: "string", default: "1280" },
    height: { type: "string" },
    dark: { type: "boolean" },
    firefox: { type: "boolean" },
  },
});
const [file, hash = ""] = positionals[0].split("#");
const browser = await launch(values.firefox ? "firefox" : "chromium", { dark: values.dark });
const page = await browser.newPage();
page.on("pageerror", console.error);
await page.setViewport({ width: Number(values.width), height: Number(values.height ?? 844) });
await page.goto(`${pathToFileURL(file).href}#${hash}`);
await page.screenshot({ path: positionals[1], fullPage: !values.height });
await browser.close();
