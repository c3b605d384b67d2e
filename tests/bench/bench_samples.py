"""Runs the two benchmark programs, and checks that each load gave back what was saved."""

import json
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

WORKLOADS = ["coin", "world", "tiles", "graph", "rpg", "text", "towns"]
JSON, BINARY, UNCOMPRESSED = "savekit-json", "savekit-binary", "savekit-uncompressed"
JSON_PEERS = ["rapidjson", "simdjson", "jansson"]
PLAIN_PEERS = ["cereal", "flatbuffers", "protobuf-c"]
ZSTD_PEERS = [f"{peer}+zstd" for peer in PLAIN_PEERS]
LISTED_SLOTS = 1000
LISTED_SIZES = {"small": 10_000, "large": 1_000_000}


class Case(NamedTuple):
    """One figure. Cases that differ only in their operation share a folder."""

    workload: str
    contender: str
    operation: str
    variant: str = ""
    scale: float = 1


@dataclass
class Samples:
    firsts: list[float] = field(default_factory=list)
    lasts: list[float] = field(default_factory=list)
    growths: list[int] = field(default_factory=list)
    state: int = 0  # bytes of memory that the workload's state takes
    size: int = 0  # bytes in the slot's file
    count: int = 0
    repeats: int = 1

    @property
    def first(self) -> float:
        """Milliseconds for the first run in a fresh process."""
        return statistics.median(self.firsts)

    @property
    def warm(self) -> float:
        return statistics.median(self.lasts)

    @property
    def growth(self) -> float:
        """How far the first run raised the process's resident memory, at its peak."""
        return statistics.median(self.growths)


Results = dict[Case, Samples]


def contenders_of(workload: str) -> list[str]:
    ours = [JSON, BINARY, UNCOMPRESSED]
    if workload in ("coin", "world", "tiles"):
        bare = ["bare"] if workload == "coin" else []
        return ours + JSON_PEERS + PLAIN_PEERS + ZSTD_PEERS + bare
    return ours + ["rapidjson", "simdjson", "cereal", "cereal+zstd"]


def repeats_of(case: Case) -> int:
    if case.operation == "stall":
        return 5
    too_slow_to_matter = case.contender == "jansson" and case.workload != "coin"
    saves = case.operation in ("save", "save-no-id")
    return 2 if saves and case.scale == 1 and not too_slow_to_matter else 1


def slot_file(folder: Path) -> Path:
    return next(file for file in folder.glob("slot.*") if file.suffix in (".json", ".sav", ".peer"))


class Bench:
    def __init__(self, programs: Path, scratch: Path) -> None:
        self.programs = programs
        self.scratch = scratch
        self.results: Results = {}
        self.saved: dict[tuple[str, float], tuple[str, int]] = {}  # each state's digest and size

    def folder(self, case: Case) -> Path:
        return self.scratch / f"{case.workload}-{case.contender}-{case.variant}"

    def sample(self, case: Case, samples: Samples, repeats: int = 1) -> Samples:
        """Runs the case once, in a fresh process, and adds what it measured to `samples`."""
        folder = self.folder(case)
        folder.mkdir(exist_ok=True)
        ours = case.contender.startswith("savekit")
        command = [str(self.programs / ("bench_savekit" if ours else "peers/bench_peers")),
                   case.workload, case.contender, case.operation, str(folder), str(repeats),
                   str(case.scale)]
        run = subprocess.run(command, stdout=subprocess.PIPE, text=True)
        if run.returncode:
            sys.exit(f"This failed, with status {run.returncode}: {' '.join(command)}")
        sample = json.loads(run.stdout)
        if case.operation == "list":
            if sample["count"] != LISTED_SLOTS:
                sys.exit(f"{case} listed {sample['count']} good slots")
        else:
            digest, samples.state = self.saved.setdefault(
                (case.workload, case.scale), (sample["digest"], sample["state"]))
            if sample["digest"] != digest:
                sys.exit(f"{case} did not give back the state that was saved")
            if (case.contender, case.operation) != ("flatbuffers", "stall"):
                samples.size = slot_file(folder).stat().st_size
        samples.firsts.append(sample["times"][0])
        samples.lasts.append(sample["times"][-1])
        samples.growths.append(sample["growth"])
        samples.count, samples.repeats = sample["count"], repeats
        return samples

    def untimed(self, case: Case, operation: str) -> Samples:
        return self.sample(case._replace(operation=operation), Samples())

    def take_turns(self, cases: list[Case], rounds: int) -> None:
        """Each round starts with another case, so that none always has the same place."""
        for turn in range(rounds if cases else 0):
            start = turn * len(cases) // rounds
            for case in cases[start:] + cases[:start]:
                self.sample(case, self.results.setdefault(case, Samples()), repeats_of(case))

    def fill_slots(self, case: Case) -> None:
        """Fills the case's folder with copies of a world of the size that its variant names."""
        trial = self.untimed(case._replace(variant="trial", scale=0.01), "save")
        self.untimed(case._replace(scale=0.01 * LISTED_SIZES[case.variant] / trial.size), "save")
        original = slot_file(self.folder(case))
        for number in range(1, LISTED_SLOTS):
            shutil.copyfile(original, original.with_stem(f"copy_{number}"))

    def clear(self) -> None:
        for folder in self.scratch.iterdir():
            shutil.rmtree(folder)
