// Results folders for the tests of the pages.

import { cpSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, scratch, somlab } from "./rig.js";

/** A name that each of HTML, a shell, a spreadsheet and LaTeX would take for more than text. */
export const HOSTILE = "=</script><img src=x onerror=alert(1)> $&_#%{'é中\\relax";

/** The rows of a CSV file, each keyed by the header. */
export function rows(...path) {
  const lines = readFileSync(join(...path), "utf8").trimEnd().split("\n");
  const fields = (line) =>
    [...`${line},`.matchAll(/("(?:[^"]|"")*"|[^,]*),/g)].map(([, field]) =>
      field.replace(/^"|"$/g, "").replaceAll('""', '"').replace(/^'/, ""),
    );
  const [header, ...rest] = lines.map(fields);
  return rest.map((row) => Object.fromEntries(row.map((field, at) => [header[at], field])));
}

/** Measures an experiment, in which a configuration may exhaust its heap. */
export function measure(name, experiment) {
  const [file, folder] = [join(scratch, `${name}.toml`), join(scratch, name)];
  writeFileSync(file, experiment);
  try {
    somlab("compare", file, "--out", folder);
  } catch (error) {
    if (error.status !== 4) throw error;
  }
  return folder;
}

/** Two parts, with a heap that is too small for one collector, and a workload named `HOSTILE`. */
export function smallReport() {
  const folder = measure(
    "small",
    `invocations = 3
     iterations = 3
     warmup = 1
     tier = ["interpreter"]
     workloads = ["trees:trees=30,kept=4", "polymorphism:degree=2,sends=5000", "polymorphism:degree=3,sends=4999"]
     [[part]]
     title = "Collectors"
     dispatch = ["lookup", "pic"]
     gc = ["mark-sweep", "semispace", "generational"]
     heap = ["1MiB"]
     [[part]]
     title = "No collector"
     gc = ["none", "mark-sweep"]
     heap = ["256KiB", "16MiB"]`.replaceAll(/^ +/gm, ""),
  );
  const edit = (name, change) =>
    writeFileSync(join(folder, name), change(readFileSync(join(folder, name), "utf8")));
  const old = "polymorphism:degree=3,sends=4999";
  edit("results.csv", (text) => text.replaceAll(`"${old}"`, () => `'${HOSTILE}`));
  edit("manifest.json", (text) => text.replaceAll(`"${old}"`, () => JSON.stringify(HOSTILE)));
  somlab("report", folder);
  return folder;
}

export function version1Report() {
  const folder = join(scratch, "version-1");
  cpSync(join(root, "tests/harness/version-1"), folder, { recursive: true });
  somlab("report", folder);
  return folder;
}

/**
 * A folder with every configuration of `matrix.toml`, which would take ten hours to measure. One
 * workload is measured under one dispatch strategy. Its rows stand for the rest, each scaled by a
 * factor for its configuration and by some noise for its process.
 */
export function wholeMatrix({ iterations = 3, processes = 3 } = {}) {
  const matrix = readFileSync(join(root, "workloads/experiments/matrix.toml"), "utf8");
  const seed = measure(
    "seed",
    matrix
      .replace("suite:size=small", "web:size=small")
      .replace('["all"]', '["pic"]')
      .replace(/invocations = \d+/, "invocations = 1")
      .replace(/iterations = \d+/, `iterations = ${iterations}`)
      .replace(/warmup = \d+/, `warmup = ${iterations >> 1}`),
  );
  const names = (what) => somlab("list", what).match(/^\S+/gm);
  const suite = readdirSync(join(root, "workloads/suite"));
  const workloads = names("workloads").filter((it) => suite.includes(it)).map((it) => `${it}:size=small`);
  const dispatch = names("dispatch");
  const manifest = JSON.parse(readFileSync(join(seed, "manifest.json"), "utf8"));
  Object.assign(manifest, { rows: null, terms: [] });
  Object.assign(manifest.experiment, { invocations: processes, max_invocations: processes });
  for (const part of manifest.experiment.parts) Object.assign(part, { workloads, dispatch });

  const [header, ...lines] = readFileSync(join(seed, "results.csv"), "utf8").trimEnd().split("\n");
  const runs = lines.reduce(addToRun, new Map());
  const folder = join(scratch, "matrix");
  mkdirSync(folder);
  writeFileSync(join(folder, "manifest.json"), JSON.stringify(manifest));
  writeFileSync(join(folder, "results.csv"), `${header}\n`);
  let state = 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  for (const workload of workloads) {
    for (const [place, strategy] of dispatch.entries()) {
      const copies = [...runs.values()].flatMap((run) => {
        const factor = (1 + 1 / (1 + place)) * (0.8 + 0.4 * random());
        const count = run[0][8] === "timed" ? processes : 1;
        return Array.from({ length: count }, (_, process) =>
          copy(run, [workload, strategy, process + 1], factor * (0.95 + 0.1 * random())),
        );
      });
      writeFileSync(join(folder, "results.csv"), copies.join(""), { flag: "a" });
    }
  }
  somlab("report", folder);
  return folder;
}

function addToRun(runs, line) {
  const fields = line.split(",");
  const key = fields.slice(0, 10).join();
  if (!runs.has(key)) runs.set(key, []);
  runs.get(key).push(fields);
  return runs;
}

/** Only a first process has a log, of at most 60 pauses in so large an experiment. */
function copy(run, [workload, strategy, process], factor) {
  const logged = run.filter((fields) => fields[11] === "logged_pause");
  const step = Math.ceil(logged.length / 60);
  const kept = new Set(logged.filter((_, place) => process === 1 && place % step === 0));
  const line = (fields) => {
    const isScaled = ["time", "cpu_time"].includes(fields[11]);
    const value = isScaled ? Math.round(fields[12] * factor) : fields[12];
    return `${fields.with(0, workload).with(2, strategy).with(9, process).with(12, value).join()}\n`;
  };
  return run.filter((fields) => fields[11] !== "logged_pause" || kept.has(fields)).map(line).join("");
}
