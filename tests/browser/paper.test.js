// Compiles what `--paper` writes, and reads the PDFs with poppler.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { rows, smallReport } from "./results.js";
import { scratch, somlab } from "./rig.js";

const small = smallReport();
const run = (cwd, command, ...words) => execFileSync(command, words, { cwd, encoding: "utf8" });

/** Answers the document's text. */
function compile(folder, name = "report") {
  // The second run knows the numbers of the floats.
  for (const mode of [["-draftmode"], []]) run(folder, "pdflatex", ...mode, "-halt-on-error", name);
  const log = readFileSync(join(folder, `${name}.log`), "latin1");
  assert.deepEqual(log.match(/^(Overfull|Missing character|LaTeX Warning: (Float too|Reference|Label)).*/gm), null);
  return run(folder, "pdftotext", `${name}.pdf`, "-");
}

/** The same with nothing to shrink a table that is too wide. */
function compileUnshrunk(folder) {
  const document = readFileSync(join(folder, "report.tex"), "utf8");
  const rigid = document.replace("\\sloppy", "$&\\renewcommand\\resizebox[3]{#3}");
  writeFileSync(join(folder, "rigid.tex"), rigid);
  return compile(folder, "rigid");
}

for (const [column, page, size] of [[240, 504, 8], [347, 347, 9]]) {
  test(`a paper with columns of ${column} points compiles, and all of it fits`, () => {
    const folder = join(scratch, `paper-${column}`);
    const format = ["--column-width", column, "--page-width", page, "--type-size", size];
    somlab("report", small, "--paper", folder, ...format.map(String));
    const text = compileUnshrunk(folder).replaceAll(/\s/g, "");
    assert.ok(text.includes("onerror=alert(1)>$&"), "a name stays text");
    assert.ok(text.includes(rows(small, "tables/ranking.csv")[1].time.replaceAll(" ", "")));

    const document = readFileSync(join(folder, "report.tex"), "utf8");
    const charts = readdirSync(join(small, "charts")).filter((it) => it.endsWith(".svg"));
    for (const name of charts.map((it) => it.replace(".svg", ""))) {
      for (const kind of ["column", "page"]) assert.ok(document.includes(`figures/${name}-${kind}.pdf`));
    }
    assert.doesNotMatch(run(folder, "pdffonts", "rigid.pdf"), / no +(yes|no) +(yes|no) /);
    for (const [kind, width] of [["column", column], ["page", page]]) {
      const file = `figures/gc-ranking-${kind}.pdf`;
      const boxes = run(folder, "pdftotext", "-bbox", file, "-");
      assert.ok(Math.abs(boxes.match(/page width="([\d.]+)/)[1] * (72.27 / 72) - width) < 0.01);
      assert.ok(boxes.includes(">semispace<") && !boxes.includes(">collector<"), "it has no title");
      const sizes = run(folder, "pdftohtml", "-xml", "-stdout", "-zoom", "1", file).matchAll(/ size="(\d+)"/g);
      assert.deepEqual(new Set([...sizes].map((it) => Number(it[1]))), new Set([size]));
    }
  });
}

test("the ranking in a results folder fits a plain article with booktabs", () => {
  const document = "\\documentclass{article}\\usepackage{booktabs}\\begin{document}";
  writeFileSync(join(small, "plain.tex"), `${document}\\input{tables/ranking}\\end{document}`);
  assert.match(compile(small, "plain"), /lowest\s+time/);
});

test("claims, characteristics and a history compile too", () => {
  for (const [name, ...words] of [
    ["reproduce", "--quick", "inline-cache-hits"],
    ["characterize", "trees:trees=30", "polymorphism:sends=999", "richards"],
    ["history", small, small],
  ]) {
    somlab(name, ...words, "--out", join(scratch, name), "--paper", join(scratch, name, "paper"));
    assert.match(compileUnshrunk(join(scratch, name, "paper")), /Figure 1:[^]*Workloads:/);
  }
});
