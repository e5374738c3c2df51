"""Finds the library's methods that no case runs, by profiling the cases at a small size."""

import csv
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from cases import HERE, Case

SIZE = 30
INLINING = "inline-control,primitive-fast-paths"
# The library keeps each method's pattern on one line, indented by two.
PATTERN = re.compile(r"  ((?:\w+: \w+ )+|\w+ |[-~&|*/\\+=<>,@%]+ \w+ )= (?:\(|primitive$)")


class Library:
    def __init__(self, folder: Path) -> None:
        self.methods: set[str] = set()
        self.parents: dict[str, str] = {"Object class": "Class"}
        self.method_at: dict[str, str] = {}
        for file in folder.glob("*/*.som"):
            holder, method = file.stem, ""
            for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
                if (head := re.match(r"(\w+) = (\w*) ?\(", line)) and holder != "Object":
                    self.parents[holder] = head[2] or "Object"
                    self.parents[f"{holder} class"] = f"{self.parents[holder]} class"
                elif line.strip() == "----":
                    holder += " class"
                elif pattern := PATTERN.match(line):
                    method = f"{holder}>>{''.join(pattern[1].split()[::2])}"
                    self.methods.add(method)
                self.method_at[f"library/{file.parent.name}/{file.name}:{number}"] = method

    def lookup(self, holder: str, selector: str) -> str:
        while holder != "Object" and f"{holder}>>{selector}" not in self.methods:
            holder = self.parents.get(holder, "Object class" if holder.endswith(" class") else "Object")
        return f"{holder}>>{selector}"


def activity(somlab: str, library: Library, bodies: Sequence[str], folder: Path) -> Counter[str]:
    """For each method, the sends that found it and the sends that it made."""
    methods = "".join(f"case{index} = ( {body} )\n" for index, body in enumerate(bodies))
    calls = "".join(f"self case{index}. " for index in range(len(bodies)))
    (folder / "Job.som").write_text(f"Job = Jobs (\n{methods}run = ( {calls} ) )", encoding="utf-8")
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as tables:
        command = [
            somlab,
            "profile",
            "--only",
            "counts",
            "--without",
            INLINING,
            "--out",
            tables,
            "-cp",
            str(HERE / "support"),
        ]
        ended = subprocess.run([*command, "Job.som"], cwd=folder, capture_output=True, errors="replace", check=False)
        if ended.returncode != 0:
            place = re.findall(r"Job>>case(\d+)", ended.stderr)
            reason = ended.stdout.partition("ERROR: ")[2][:200] + ended.stderr[-1000:]
            sys.exit(f"error: a case fails: {bodies[int(place[-1]) if place else 0]}\n{reason}")
        with (Path(tables) / "call-sites.csv").open(encoding="utf-8") as table:
            for site in csv.DictReader(table):
                counts[library.method_at.get(site["place"].rpartition(":")[0], "")] += int(site["sends"])
                for receiver in re.findall(r"(\w+(?: class)?) [\d.]+%", site["receivers"]):
                    # A spreadsheet must not take a selector for a formula, so the table may quote it.
                    counts[library.lookup(receiver, site["selector"].lstrip("'"))] += int(site["sends"])
    return counts


def uncovered(somlab: str, cases: Sequence[Case], excuses: Sequence[str], folder: Path) -> list[str]:
    """A method that runs only while a case is set up is not covered."""
    library = Library(HERE.parents[1] / "vm/library")
    if stale := sorted(set(excuses) - library.methods):
        sys.exit(f"error: cases.txt excuses {stale[0]}, which the library does not have")
    missing = library.methods - set(excuses)
    for _, members in groupby(cases, key=lambda case: case.group):
        group = list(members)
        whole, setups = (
            activity(somlab, library, [case.statements(SIZE, operates) for case in group], folder)
            for operates in (True, False)
        )
        missing -= set(whole - setups)
    return sorted(missing)
