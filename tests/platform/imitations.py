#!/usr/bin/env python3
"""Has gcc or clang imitate the quirks of toolchains that cannot be installed here.

Usage: imitations.py COMPILER [ARGUMENT...]
"""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMPILER = sys.argv[1:]
TABLES = ["tests/fixtures/world_tables.c", "tests/core/misdeclared.c"]
# With clang's own macro gone, the headers take either compiler for MSVC.
AS_MSVC = ["-D_MSC_VER=1930", "-U__clang__"]


def compile_c(*arguments: str, text: str | None = None) -> str:
    command = [*COMPILER, "-std=c11", "-Iinclude", "-Isrc", "-Itests", *arguments]
    return subprocess.run(command, cwd=ROOT, input=text, stdout=subprocess.PIPE, text=True,
                          check=True).stdout


class Msvc(unittest.TestCase):
    def test_tables_compile_where_signed_char_is_char(self) -> None:
        """Two associations of one _Generic that differ only in that are error C7700."""
        for source in TABLES:
            text = re.sub(r"\bsigned char\b", "char", compile_c(*AS_MSVC, "-E", source))
            compile_c("-fsyntax-only", "-w", "-x", "cpp-output", "-", text=text)

    def test_tables_define_no_type_in_parentheses(self) -> None:
        """That is warning C4116, which is on at every level."""
        for source in TABLES:
            text = compile_c(*AS_MSVC, "-E", "-P", source)
            tables = text[text.index("savekit_type_"):]
            self.assertIsNone(re.search(r"\(\s*(struct|union|enum)\s*\w*\s*\{", tables))

    @unittest.skipUnless(shutil.which("clang-query"), "needs clang-query")
    def test_the_library_negates_no_unsigned_value(self) -> None:
        """That is C4146, an error under /sdl. One is planted, to show that the search works."""
        query = ('match unaryOperator(hasOperatorName("-"), hasType(isUnsignedInteger()),'
                 " unless(isExpansionInSystemHeader()))")
        includes = [word for word in COMPILER if word.startswith("-I")]
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run([ROOT / "scripts/make-pair", folder], check=True)
            source = Path(folder, "savekit.c")
            with source.open("a", encoding="utf-8") as file:
                file.write("size_t planted(size_t size) { return -size; }\n")
            found = subprocess.check_output(
                ["clang-query", "-c", query, str(source), "--", "-std=c11", *includes], text=True)
        self.assertRegex(found, r"return -size;[^#]*\n1 match\.")

    def test_mistakes_in_tables_are_still_errors(self) -> None:
        subprocess.run([sys.executable, ROOT / "tests/core/misdeclared.py", "c", *COMPILER,
                        *AS_MSVC], check=True)


@unittest.skipUnless(sys.platform == "linux", "Android's headers are imitated by Linux's")
class Android(unittest.TestCase):
    def calls_sync_file_range(self, level: int) -> bool:
        assembly = compile_c("-D__ANDROID__", f"-D__ANDROID_API__={level}", "-S", "-o", "-",
                             "src/platform/posix_files.c")
        return "sync_file_range" in assembly

    def test_sync_file_range_is_called_only_from_api_26(self) -> None:
        self.assertFalse(self.calls_sync_file_range(25))
        self.assertTrue(self.calls_sync_file_range(26))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
