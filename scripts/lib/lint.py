"""Runs each checker that suits each file. scripts/lint sets up what this needs."""

import argparse
import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Command = list[str]

WINDOWS_FLAGS = ["--target=x86_64-w64-mingw32", "-idirafter", "/usr/include"]
WEB_FLAGS = ["--target=wasm32-unknown-emscripten", "-idirafter", "/usr/include",
             "--sysroot=/usr/share/emscripten/cache/sysroot"]


def tracked_files(paths: list[str]) -> list[Path]:
    listing = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths],
        text=True)
    return [Path(name) for name in listing.split("\0") if Path(name).is_file()]


def build_flags(build: Path) -> dict[Path, Command]:
    """The flags that decide how each source parses, as the build gives them."""
    flags: dict[Path, Command] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        kept = []
        for word in shlex.split(entry["command"]):
            if word.startswith("-I"):
                kept.append(f"-I{(build / word[2:]).resolve()}")
            elif word.startswith(("-D", "-W", "-std=", "-isystem", "-pthread")):
                kept.append(word)
        flags.setdefault((build / entry["file"]).resolve(), kept)
    return flags


def flags_for(source: Path, known: dict[Path, Command]) -> Command:
    """A source that this build leaves out borrows the flags of its nearest neighbour."""
    source = source.resolve()
    if source in known:
        return known[source]
    nearest = max(known, key=lambda other: (
        other.suffix == source.suffix, len(set(other.parents) & set(source.parents))))
    flags = known[nearest] + ["-Iinclude", "-Isrc", "-Itests"]
    if nearest.suffix != source.suffix:
        flags = [flag for flag in flags if not flag.endswith(("prototypes", "=c11"))]
        flags.append("-std=c++17")
    return flags


def source_checks(source: Path, flags: Command) -> list[Command]:
    """clang-tidy reports clang's warnings too, so only gcc needs a run of its own."""
    tidy = ["clang-tidy", "--quiet", str(source), "--", *flags]
    syntax = ["-fsyntax-only", "-Werror", *flags, str(source)]
    if source.stem.startswith("web") or source.stem.endswith("_web"):
        return [tidy + WEB_FLAGS]
    if "windows" in source.stem:
        return [tidy + WINDOWS_FLAGS, ["x86_64-w64-mingw32-gcc", *syntax, *WINDOWS_FLAGS[1:]]]
    return [tidy, ["gcc", *syntax]]


def header_checks(header: Path, flags: Command) -> list[Command]:
    """A public header stands alone, in both languages, under a game's strictest warnings."""
    warnings = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Wundef", "-Werror"]
    return [[compiler, "-fsyntax-only", *warnings, *flags, "-Iinclude", "-include", str(header),
             f"-std={standard}", "-x", language, "/dev/null"]
            for compiler in ("gcc", "clang")
            for language, standard in (("c", "c11"), ("c++", "c++17"))]


def pair_check(build: Path) -> Command:
    """In one file, names that are private to their sources can clash."""
    subprocess.run(["scripts/make-pair", str(build / "pair")], check=True)
    return ["gcc", "-std=c11", "-fsyntax-only", "-Wall", "-Wextra", "-Werror",
            "-fmax-errors=5", str(build / "pair/savekit.c")]


def sdl3_flags() -> Command | None:
    run = subprocess.run(["pkg-config", "--cflags", "sdl3"], capture_output=True, text=True)
    return None if run.returncode else shlex.split(run.stdout.replace("-I/", "-isystem/"))


def language_of(file: Path) -> str:
    if file.suffix:
        return file.suffix
    first_line = file.read_bytes().partition(b"\n")[0]
    if not first_line.startswith(b"#!"):
        return ""
    return ".py" if b"python" in first_line else ".sh"


def all_checks(files: list[Path], build: Path) -> list[Command]:
    def named(*languages: str) -> list[str]:
        return [str(file) for file in files if language_of(file) in languages]

    whole_set = [
        (["clang-format", "--dry-run", "--Werror"], named(".c", ".h", ".cpp", ".hpp")),
        (["shellcheck", "--external-sources", "--source-path=SCRIPTDIR"], named(".sh")),
        (["flake8"], named(".py")),
        (["mypy", "--strict", "--ignore-missing-imports", "--scripts-are-modules",
          f"--cache-dir={build}/mypy"], named(".py")),
    ]
    checks = [command + names for command, names in whole_set if names]
    if any(file.parts[0] == "src" for file in files):
        checks.append(pair_check(build))
    known = build_flags(build)
    for file in files:
        extra = sdl3_flags() if file.stem == "sdl3" else []
        if extra is None:
            print(f"lint: only the format of {file} is checked, as SDL3 is not installed")
        elif file.suffix in (".c", ".cpp"):
            checks += source_checks(file, flags_for(file, known) + extra)
        elif file.parts[0] == "include" and file.suffix == ".h":
            checks += header_checks(file, extra)
    return checks


def passes(check: Command) -> bool:
    run = subprocess.run(check, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if run.returncode:
        print(f"{check[0]}:\n{run.stdout}", flush=True)
    return run.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--jobs", type=int, required=True)
    parser.add_argument("paths", nargs="*")
    options = parser.parse_args()
    checks = all_checks(tracked_files(options.paths), options.build)
    if not checks:
        sys.exit("lint: none of those paths is a source file")
    with ThreadPoolExecutor(options.jobs) as pool:
        failures = list(pool.map(passes, checks)).count(False)
    print(f"lint: {failures} of {len(checks)} checks failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
