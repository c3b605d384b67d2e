#!/usr/bin/env python3
"""Checks that each mistake in misdeclared.c is a compile error, with no warning flags.

Usage: misdeclared.py c|c++ COMPILER [ARGUMENT...]
"""

import re
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).with_name("misdeclared.c")


def main() -> int:
    language, *compiler = sys.argv[1:]
    standard = "-std=c11" if language == "c" else "-std=c++17"
    if not any(word.startswith("-std=") for word in compiler):
        compiler.append(standard)
    include = SOURCE.parents[2] / "include"
    command = [*compiler, "-x", language, "-fsyntax-only", f"-I{include}", str(SOURCE)]
    subprocess.run([*command, "-Wall", "-Wextra", "-Werror"], check=True)
    mistakes = re.findall(r"\bWRONG_\w+", SOURCE.read_text(encoding="utf-8"))
    accepted = [
        mistake
        for mistake in mistakes
        if subprocess.run([*command, f"-D{mistake}"], capture_output=True).returncode == 0
    ]
    for mistake in accepted:
        print(f"{mistake} compiles as {language}")
    print(f"{len(mistakes) - len(accepted)} of {len(mistakes)} mistakes are compile errors")
    return 1 if accepted or not mistakes else 0


if __name__ == "__main__":
    sys.exit(main())
