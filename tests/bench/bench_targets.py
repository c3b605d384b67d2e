"""What savekit sets out to achieve, and how a run's figures compare with it."""

from collections.abc import Iterator
from typing import NamedTuple

from bench_samples import (BINARY, JSON, JSON_PEERS, PLAIN_PEERS, UNCOMPRESSED, WORKLOADS,
                           ZSTD_PEERS, Case, Results, Samples)

FORMATS = {JSON: "JSON", BINARY: "binary"}
# A label, its operation, and which of a process's runs counts.
TIMINGS = [("first save", "save", "first"), ("next save", "save", "warm"),
           ("load", "load", "first")]


class Target(NamedTuple):
    group: str  # what several targets show together; empty for one that stands alone
    name: str
    measured: float
    bound: float
    unit: str = "x"
    at_most: bool = False
    aim: float | None = None

    @property
    def margin(self) -> float:
        return self.bound - self.measured if self.at_most else self.measured - self.bound


def best_of(results: Results, workload: str, contenders: list[str], operation: str,
            measure: str) -> tuple[float, str] | None:
    """The lowest figure among the contenders that were run, and whose it is."""
    cases = [Case(workload, contender, operation) for contender in contenders]
    return min(((getattr(results[case], measure), case.contender)
                for case in cases if case in results), default=None)


def speedups(results: Results, workload: str, contender: str, peers: list[str],
             operations: list[str]) -> Iterator[tuple[str, float]]:
    for label, operation, measure in TIMINGS:
        ours = best_of(results, workload, [contender], operation, measure)
        theirs = best_of(results, workload, peers, operation, measure)
        if ours and theirs and operation in operations:
            yield f"{label}, against {theirs[1]}", theirs[0] / ours[0]


def world_targets(results: Results) -> Iterator[Target]:
    for name, contender, peers, operations, bound, aim in [
        ("JSON", JSON, ["rapidjson"], ["save"], 2, 2.4),
        ("JSON", JSON, ["simdjson"], ["load"], 2, 2.2),
        ("Binary", BINARY, ZSTD_PEERS, ["save", "load"], 2, 3),
        ("Uncompressed", UNCOMPRESSED, PLAIN_PEERS, ["save"], 2, 2.5),
        ("Uncompressed", UNCOMPRESSED, PLAIN_PEERS, ["load"], 1.6, 2.3),
    ]:
        for label, ratio in speedups(results, "world", contender, peers, operations):
            yield Target("", f"{name} {label}", ratio, bound, aim=aim)
    ours = best_of(results, "world", [BINARY], "save", "size")
    theirs = best_of(results, "world", ZSTD_PEERS, "save", "size")
    if ours and theirs:
        yield Target("", f"Binary size, less than {theirs[1]}", 100 * (1 - ours[0] / theirs[0]),
                     10, "%", aim=20)


def format_targets(results: Results, contender: str, name: str) -> Iterator[Target]:
    def pair(operation: str, variant: str, other: Case) -> Iterator[tuple[Samples, Samples]]:
        case = Case("world", contender, operation, variant)
        if case in results and other in results:
            yield results[case], results[other]

    for ours, other in pair("stall", "", Case("world", "flatbuffers", "stall")):
        yield Target("", f"Background stall, {name}, against flatbuffers' warm encode",
                     other.warm / ours.warm, 2, aim=4)
    for ours, other in pair("migrate", "old", Case("world", "jansson", "migrate", "old")):
        yield Target("", f"Scoped migration, {name}, against jansson", other.first / ours.first,
                     2, aim=4)
        yield Target("", f"Scoped migration, {name}, memory over the state's",
                     ours.growth / ours.state, 3, at_most=True)
    for load, way, most in (("load-evolved", "changes in the tables", 1.2),
                            ("load-moved", "declared moves", 1.2),
                            ("load-typed", "a typed step", 2)):
        for ours, other in pair(load, "old", Case("world", contender, load, "new")):
            yield Target("", f"Load with {way}, {name}, over a current one",
                         ours.first / other.first, most, at_most=True)
    for operation in ("save", "load"):
        numbered = results.get(Case("graph", contender, f"{operation}-no-id", "numbered"))
        by_id = results.get(Case("graph", contender, operation, "by-id"))
        if numbered and by_id:
            yield Target("References with no id, over those with one", f"{name} {operation}",
                         numbered.first / by_id.first, 1, at_most=True)
    for ours, other in pair("list", "large", Case("world", contender, "list", "small")):
        yield Target("Listing 1 MB saves, over 10 KB ones", name, ours.first / other.first, 1.5,
                     at_most=True)
    for label, ratio in speedups(results, "coin", contender, ["bare"], ["save"]):
        yield Target("Coin save, over the bare write", f"{name} {label.partition(',')[0]}",
                     1 / ratio, 1.3, at_most=True)
    if rpg := results.get(Case("rpg", contender, "save")):
        yield Target("Areas encoded by an rpg save", name, rpg.count, 1, "", at_most=True)


def memory_beyond_state(case: Case, samples: Samples) -> float:
    if case.operation == "save":
        return samples.growth
    # savekit's rpg state also holds every area in its encoded form.
    encoded = samples.size if case.workload == "rpg" and "savekit" in case.contender else 0
    return max(0, samples.growth - samples.state - encoded)


def peak_memory(case: Case, samples: Samples) -> float:
    return samples.growth + (samples.state if case.operation == "save" else 0)


def workload_targets(results: Results, workload: str) -> Iterator[Target]:
    any_peer, like_peer = "Speed against the best peer", "Speed at like compression"
    for group, name, contender, peers in [(any_peer, "JSON", JSON, JSON_PEERS),
                                          (any_peer, "binary", BINARY, PLAIN_PEERS + ZSTD_PEERS),
                                          (like_peer, "binary", BINARY, ZSTD_PEERS),
                                          (like_peer, "uncompressed", UNCOMPRESSED, PLAIN_PEERS)]:
        for label, ratio in speedups(results, workload, contender, peers, ["save", "load"]):
            yield Target(group, f"{workload}, {name} {label}", ratio, 1)
    for contender, name in (FORMATS | {UNCOMPRESSED: "uncompressed"}).items():
        for operation in ("save", "load"):
            case = Case(workload, contender, operation)
            label = f"{workload}, {name} {operation}"
            if case in results:
                yield Target("Memory beyond the state", label,
                             memory_beyond_state(case, results[case]) / 1e6, 8, " MB", True)
            small = results.get(case._replace(variant="onefold"))
            large = results.get(case._replace(variant="tenfold", scale=10))
            if small and large:
                yield Target("Time at ten times the size", label, large.first / small.first, 12,
                             at_most=True)
                # Memory is counted in pages, of which a coin save may need none.
                yield Target("Memory at ten times the size", label,
                             peak_memory(case, large) / max(peak_memory(case, small), 4096), 12,
                             at_most=True)


def all_targets(results: Results) -> list[Target]:
    targets = list(world_targets(results))
    for contender, name in FORMATS.items():
        targets += format_targets(results, contender, name)
    for workload in WORKLOADS:
        targets += workload_targets(results, workload)
    return sorted(targets, key=lambda target: target.group)
