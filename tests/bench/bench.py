"""Measures savekit beside other serializers. docs/performance.md has the method."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import bench_report
from bench_samples import (BINARY, JSON, LISTED_SIZES, WORKLOADS, Bench, Case, Results,
                           contenders_of)
from bench_targets import all_targets

PAGE = Path(__file__).resolve().parents[2] / "docs/performance.md"
SAMPLES = 11
PEER_PACKAGES = ["libjansson-dev", "rapidjson-dev", "libsimdjson-dev", "libcereal-dev",
                 "libflatbuffers-dev", "libprotobuf-c-dev", "libzstd-dev"]


class Suites:
    """Each suite prepares its files, then has its cases take turns."""

    def __init__(self, bench: Bench, rounds: int, only: str) -> None:
        self.bench = bench
        self.rounds = rounds
        self.only = only

    def chosen(self, *contenders: str) -> list[str]:
        return [contender for contender in contenders if re.search(self.only, contender)]

    def save_and_load(self, saves: list[Case], rounds: int) -> None:
        for case in saves:
            self.bench.untimed(case, "save")
        loads = [case._replace(operation="load") for case in saves if case.contender != "bare"]
        self.bench.take_turns([case for case in saves if case.contender != "simdjson"], rounds)
        self.bench.take_turns(loads, rounds)

    def workload(self, workload: str) -> None:
        saves = [Case(workload, name, "save") for name in self.chosen(*contenders_of(workload))]
        # A coin save is nearly all waiting for the disk, which varies widely.
        self.save_and_load(saves, self.rounds * (9 if workload == "coin" else 1))

    def stall(self) -> None:
        cases = [Case("world", name, "stall") for name in self.chosen(JSON, BINARY, "flatbuffers")]
        self.bench.take_turns(cases, self.rounds)
        for case in cases:
            if case.contender != "flatbuffers":
                self.bench.untimed(case, "load")

    def migrate(self) -> None:
        cases = [Case("world", name, "migrate", "old")
                 for name in self.chosen(JSON, BINARY, "jansson")]
        for case in cases:
            self.bench.untimed(case, "save-old")
        self.bench.take_turns(cases, self.rounds)

    def declared(self) -> None:
        for load, current in (("load-evolved", "save-evolved"), ("load-moved", "save-moved"),
                              ("load-typed", "save")):
            cases = [Case("world", name, load, variant)
                     for name in self.chosen(JSON, BINARY) for variant in ("old", "new")]
            for case in cases:
                self.bench.untimed(case, "save-old" if case.variant == "old" else current)
            self.bench.take_turns(cases, self.rounds)
            self.bench.clear()

    def references(self) -> None:
        for operation in ("save", "load"):
            self.bench.take_turns(
                [Case("graph", name, operation + suffix, variant)
                 for name in self.chosen(JSON, BINARY)
                 for suffix, variant in (("", "by-id"), ("-no-id", "numbered"))], self.rounds)

    def listing(self) -> None:
        for name in self.chosen(JSON, BINARY):
            cases = [Case("world", name, "list", variant) for variant in LISTED_SIZES]
            for case in cases:
                self.bench.fill_slots(case)
            os.sync()
            self.bench.take_turns(cases, self.rounds)
            self.bench.clear()

    def scaling(self) -> None:
        for workload in WORKLOADS:
            saves = [Case(workload, name, "save", variant, scale)
                     for name in self.chosen(JSON, BINARY)
                     for variant, scale in (("onefold", 1), ("tenfold", 10))]
            self.save_and_load(saves, min(self.rounds, 5))
            self.bench.clear()


MEASURES: dict[str, Callable[[Suites], None]] = {
    "stall": Suites.stall, "migrate": Suites.migrate, "declared": Suites.declared,
    "references": Suites.references, "list": Suites.listing, "scaling": Suites.scaling}


def output_of(*command: str) -> str:
    return subprocess.check_output(command, text=True).strip()


def describe_machine(scratch: Path) -> str:
    processor = re.findall(r"Model name:\s*(.*)", output_of("env", "LC_ALL=C", "lscpu"))[0]
    file_system = output_of("findmnt", "--noheadings", "-o", "FSTYPE", "-T", str(scratch))
    compiler = output_of(os.environ.get("CC", "cc"), "--version").splitlines()[0]
    versions = output_of("dpkg-query", "--show", "--showformat=${Package} ${Version}\n",
                         *PEER_PACKAGES)
    peers = re.findall(r"^(?:lib)?(\S+)-dev ([\d.]+)", versions, re.MULTILINE)
    return (f"Measured on {os.cpu_count()} cores of {processor}, on {file_system}, with {compiler}."
            f"\nLibraries: {', '.join(' '.join(peer) for peer in peers)}.\n")


def write_docs(results: Results, machine: str) -> None:
    sections = {"machine": machine,
                "targets": bench_report.target_table(all_targets(results), every_row=False),
                "figures": bench_report.figure_tables(results, with_scaling=False)}
    page = PAGE.read_text(encoding="utf-8")
    for name, text in sections.items():
        start, end = f"<!-- {name} -->\n", f"<!-- end of {name} -->"
        page = page[:page.index(start)] + f"{start}\n{text}\n" + page[page.index(end):]
    PAGE.write_text(page, encoding="utf-8")
    PAGE.with_suffix(".svg").write_text(bench_report.chart(results), encoding="utf-8")


def parse_options() -> argparse.Namespace:
    names = [*WORKLOADS, *MEASURES]
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help=f"what to measure; by default all of {', '.join(names)}")
    parser.add_argument("--samples", type=int, default=SAMPLES, help="samples for each figure")
    parser.add_argument("--only", default="", metavar="REGEX", help="which contenders to run")
    parser.add_argument("--folder", type=Path, help="where to save; by default the build folder")
    parser.add_argument("--write-docs", action="store_true",
                        help="put a full run's figures in docs/performance.md")
    parser.add_argument("--programs", type=Path, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if not set(options.names) <= set(names) or options.samples < 1:
        parser.error(f"give at least one sample, and names among {', '.join(names)}")
    if options.write_docs and (options.names or options.only or options.samples != SAMPLES):
        parser.error("--write-docs needs a full run")
    options.names = options.names or names
    return options


def main() -> None:
    options = parse_options()
    with tempfile.TemporaryDirectory(dir=options.folder or options.programs) as scratch:
        machine = describe_machine(Path(scratch)) if options.write_docs else ""
        bench = Bench(options.programs, Path(scratch))
        suites = Suites(bench, options.samples, options.only)
        for name in options.names:
            print(f"Measuring {name}", file=sys.stderr)
            if name in MEASURES:
                MEASURES[name](suites)
            else:
                suites.workload(name)
            bench.clear()
    print(bench_report.figure_tables(bench.results, with_scaling=True))
    print(bench_report.target_table(all_targets(bench.results), every_row=True))
    if options.write_docs:
        write_docs(bench.results, machine)


if __name__ == "__main__":
    main()
