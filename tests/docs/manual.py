"""Tests the code in the manual. blocks.py says how a page marks it.

manual.py compile ROOT CC CXX   compiles all of it
manual.py extract PAGE FILE     writes out the page's first program
manual.py run PAGE PROGRAM      runs that in an empty folder, and compares what it prints
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from blocks import Source, sources

WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Wno-unused", "-Wno-unused-parameter"]


def compiles(page: Path, source: Source, command: list[str]) -> bool:
    flags = subprocess.run(
        ["pkg-config", "--cflags", "jansson", *source.packages], capture_output=True, text=True
    )
    if flags.returncode != 0 and source.packages:
        print(f"{page.name}: skipped the code that needs {', '.join(source.packages)}")
        return True
    command = [*command, *WARNINGS, *shlex.split(flags.stdout), "-fsyntax-only", "-"]
    return subprocess.run(command, input=source.text.encode()).returncode == 0


def compile_all(root: Path, c_compiler: str, cpp_compiler: str) -> bool:
    include = f"-I{root / 'include'}"
    commands = {
        "c": [*shlex.split(c_compiler), include, "-xc", "-std=c11"],
        "cpp": [*shlex.split(cpp_compiler), include, "-xc++", "-std=c++17"],
    }
    pages = [*sorted(root.glob("*.md")), *sorted(root.glob("docs/**/*.md"))]
    outcomes = [
        compiles(page, source, commands[source.language])
        for page in pages
        for source in sources(page)
    ]
    print(f"{outcomes.count(False)} of {len(outcomes)} files failed")
    return bool(outcomes) and all(outcomes)


def first_program(page: Path) -> Source:
    return next(source for source in sources(page) if "int main(" in source.text)


def run(page: Path, program: Path) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        printed = subprocess.check_output([program.resolve()], cwd=folder, text=True)
    expected = first_program(page).output
    if printed != expected:
        print(f"{page.name} shows:\n{expected}but its program prints:\n{printed}")
    return printed == expected


def main(arguments: list[str]) -> int:
    match arguments:
        case ["compile", root, c_compiler, cpp_compiler]:
            return 0 if compile_all(Path(root), c_compiler, cpp_compiler) else 1
        case ["extract", page, file]:
            Path(file).write_text(first_program(Path(page)).text, encoding="utf-8")
            return 0
        case ["run", page, program]:
            return 0 if run(Path(page), Path(program)) else 1
    print(__doc__, file=sys.stderr)
    return 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
