"""A run's figures as Markdown tables and an SVG chart."""

import itertools

from bench_samples import (BINARY, JSON, JSON_PEERS, PLAIN_PEERS, UNCOMPRESSED, WORKLOADS,
                           ZSTD_PEERS, Case, Results, contenders_of)
from bench_targets import Target, memory_beyond_state

Row = list[str]


def table(heading: Row, rows: list[Row]) -> str:
    """The first column is text; the others are aligned as numbers."""
    widths = [max(4, *map(len, column)) for column in zip(heading, *rows)]
    rule = ["-" * widths[0]] + ["-" * (width - 1) + ":" for width in widths[1:]]
    return "".join(
        "| " + " | ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) + " |\n"
        for row in [heading, rule, *rows])


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def workload_table(results: Results, workload: str) -> str:
    rows = []
    for contender in contenders_of(workload):
        saving, loading = Case(workload, contender, "save"), Case(workload, contender, "load")
        times, memory, size = ["", "", ""], ["", ""], 0
        if save := results.get(saving):
            times[:2] = figure(save.first), figure(save.warm) if save.repeats > 1 else ""
            memory[0], size = f"{memory_beyond_state(saving, save) / 1e6:.1f}", save.size
        if load := results.get(loading):
            times[2] = figure(load.first)
            memory[1], size = f"{memory_beyond_state(loading, load) / 1e6:.1f}", load.size
        if size:
            rows.append([contender, *times, figure(size / 1000), *memory])
    heading = [workload, "First save, ms", "Next save, ms", "Load, ms", "File, kB", "Save, MB",
               "Load, MB"]
    return table(heading, rows) if rows else ""


def other_table(results: Results, with_scaling: bool) -> str:
    rows = [[" ".join(filter(None, [case.workload, case.operation, case.variant])) +
             f", {case.contender}",
             figure(samples.warm if case.operation == "stall" else samples.first),
             f"{samples.growth / 1e6:.1f}"]
            for case, samples in results.items()
            if case.operation not in ("save", "load") or (case.variant and with_scaling)]
    return table(["Operation", "Time, ms", "Peak growth, MB"], rows) if rows else ""


def figure_tables(results: Results, with_scaling: bool) -> str:
    tables = [workload_table(results, workload) for workload in WORKLOADS]
    return "\n".join(filter(None, [*tables, other_table(results, with_scaling)]))


def target_row(name: str, target: Target) -> Row:
    decimals = {"x": 2, "": 0}.get(target.unit, 1)
    return [name, f"{target.measured:.{decimals}f}{target.unit}",
            f"{'≤' if target.at_most else '≥'} {target.bound:g}{target.unit}",
            f"{target.aim:g}{target.unit}" if target.aim else "",
            "met" if target.margin >= 0 else "NOT MET"]


def target_table(targets: list[Target], every_row: bool) -> str:
    """Without `every_row`, a group shows its misses, or else its worst case."""
    rows = []
    for group, grouped in itertools.groupby(targets, lambda target: target.group):
        members = list(grouped)
        missed = [target for target in members if target.margin < 0]
        if every_row or not group or missed:
            rows += [target_row(f"{group}: {target.name}" if group else target.name, target)
                     for target in (members if every_row or not group else missed)]
        else:
            worst = min(members, key=lambda target: target.margin)
            rows.append(target_row(f"{group} (worst of {len(members)}: {worst.name})", worst))
    met = sum(target.margin >= 0 for target in targets)
    return (table(["Target", "Measured", "Needed", "Aim", "Result"], rows) +
            f"\n{met} of {len(targets)} comparisons meet their targets.\n")


def chart_panel(results: Results, title: str, cases: list[Case], left: int, top: int) -> list[str]:
    bars = sorted((results[case].first, case.contender) for case in cases if case in results)
    # jansson would flatten every other bar, so it is left to the tables.
    bars = [bar for bar in bars if bar[1] != "jansson"]
    parts = [f'<text x="{left}" y="{top}" font-weight="bold">{title}</text>']
    for row, (time, contender) in enumerate(bars):
        y = top + 24 + 22 * row
        width = 200 * time / bars[-1][0]
        colour = "#1f6feb" if contender.startswith("savekit") else "#afb8c1"
        parts += [f'<text x="{left}" y="{y}">{contender}</text>',
                  f'<rect x="{left + 150}" y="{y - 12}" width="{width:.1f}" height="15" '
                  f'fill="{colour}"/>',
                  f'<text x="{left + 156 + width:.1f}" y="{y}">{figure(time)}</text>']
    return parts


def chart(results: Results) -> str:
    parts = ['<svg xmlns="http://www.w3.org/2000/svg" width="840" height="400" '
             'font-family="sans-serif" font-size="13" fill="#24292f">',
             '<rect width="840" height="400" fill="white"/>']
    for name, contenders, top in [("JSON", [JSON, *JSON_PEERS], 28),
                                  ("Binary", [BINARY, *ZSTD_PEERS], 136),
                                  ("Uncompressed", [UNCOMPRESSED, *PLAIN_PEERS], 268)]:
        for operation, left in [("save", 16), ("load", 432)]:
            cases = [Case("world", contender, operation) for contender in contenders]
            parts += chart_panel(results, f"{name} {operation}, ms", cases, left, top)
    return "\n".join([*parts, "</svg>\n"])
