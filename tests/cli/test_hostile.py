"""Small files that stand for very much, and files that try to drive a terminal."""

import base64
import ctypes
import ctypes.util
import os
import re
import resource
import struct
import subprocess
import unittest

from driver import COMMAND, CommandTest

XXHASH = ctypes.util.find_library("xxhash")
MEGABYTE = 1 << 20
LOW_LIMITS = "--limit-factor=0.002"  # About 4 MB of JSON.
CONTROLS = "\x1b[31m\x07\r\x7f\x9b2J".encode() + b"\x9b"

BOOL, UINT64, TEXT, AREAS = b"\0", b"\2\10", b"\6", b"\13"


def xxh3(data: bytes, seed: int = 0) -> int:
    function = ctypes.CDLL(XXHASH).XXH3_64bits_withSeed
    function.restype = ctypes.c_uint64
    return int(function(data, ctypes.c_size_t(len(data)), ctypes.c_uint64(seed)))


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def counted(data: bytes) -> bytes:
    return varint(len(data)) + data


def record(*fields: tuple[bytes, int]) -> bytes:
    rows = (counted(key) + varint(node) + b"\0\0" for key, node in fields)
    return b"\10\0" + varint(len(fields)) + b"".join(rows)


def list_of(node: int) -> bytes:
    return b"\11" + varint(node) + b"\0\0"


def column(value: int) -> bytes:
    """Of any number of rows, which all have this value."""
    return b"\x1f" + struct.pack("<I", value)


def zeros(rows: int) -> bytes:
    return bytes(-(-rows // 1024))


def binary_save(nodes: list[bytes], values: bytes, version: int = 1) -> bytes:
    header = struct.pack("<8sIII", b"\x89SVK\r\n\x1a\n", 1, 0, version).ljust(56, b"\0")
    stream = counted(counted(b"version") + b"".join(nodes)) + values
    sizes = struct.pack("<III", len(stream), len(stream), 0)
    block_sum = xxh3(b"", xxh3(stream, xxh3(sizes)))
    return (header + struct.pack("<QQ", xxh3(header), block_sum) + sizes + stream
            + struct.pack("<Q", block_sum ^ xxh3(header)) + b"savekit end\n")


def repeating_key(length: int, rows: int) -> bytes:
    nodes = [record((b"rows", 1), (b"areas", 2)), list_of(3), AREAS,
             record((b"k" * length, 4)), BOOL]
    return binary_save(nodes, column(rows) + zeros(rows) + b"\0")


def sharing_a_key(*variants: list[int]) -> bytes:
    """An empty list of records with a tag "t", and a field "v" for each list of its values."""
    fields = [counted(b"t") + b"\3\10\0"]
    fields += [counted(b"v") + b"\3\0" + counted(bytes(values)) for values in variants]
    tagged = b"\10\0" + varint(len(fields)) + b"".join(fields)
    return binary_save([record((b"rows", 1)), list_of(2), tagged, UINT64], column(0))


def holding(areas: list[bytes]) -> dict[str, object]:
    entries = ({"type": "t", "binary": base64.b64encode(area).decode()} for area in areas)
    return {"version": 1, "areas": {f"a{i}": entry for i, entry in enumerate(entries)}}


def cap_resources() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    resource.setrlimit(resource.RLIMIT_FSIZE, (16 * MEGABYTE, 16 * MEGABYTE))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if "address" not in os.environ["SANITIZERS"]:
        resource.setrlimit(resource.RLIMIT_DATA, (100 * MEGABYTE, 100 * MEGABYTE))


@unittest.skipUnless(XXHASH, "forging a save needs xxHash as a shared library")
class Hostile(CommandTest):
    def capped(self, line: str) -> tuple[int, bytes, bytes]:
        """The exit status, the output and the errors. The output is a file, to be capped too."""
        with open(self.folder / "output", "wb") as output:
            done = subprocess.run([COMMAND, *line.split()], cwd=self.folder, stdout=output,
                                  stderr=subprocess.PIPE, preexec_fn=cap_resources)
        return done.returncode, self.read("output"), done.stderr

    def assert_too_big(self, line: str) -> bytes:
        status, output, errors = self.capped(line)
        self.assertEqual(status, 2, (line, errors))
        self.assertRegex(errors, b"work_limit.*--limit-factor", line)
        return output

    def test_a_tag_value_that_is_listed_twice_has_one_place(self) -> None:
        self.write("twice", sharing_a_key([5, 6, 5], [7], [8]))
        self.assertIn('["t",{"5":true,"6":true,"7":true,"8":true}]',
                      "".join(self.output("convert", "twice", "-").split()))

    def test_no_tag_value_may_choose_two_fields_with_one_key(self) -> None:
        clashes: list[list[list[int]]] = [
            [[5, 6], [7], [8, 6]], [[5], [7], [7]], [[], [7]], [[7], []]]
        for variants in clashes:
            self.write("clash", sharing_a_key(*variants))
            self.assertIn(b"two rows have this key", self.capped("convert clash -")[2], variants)

    def test_a_repeated_key_is_refused_before_anything_is_written(self) -> None:
        self.write("bomb", repeating_key(5000, 3_000_000))
        self.write("wrapped", holding([self.read("bomb")]))
        for line in ("show bomb", "show bomb areas", "info bomb", "diff bomb bomb",
                     "convert bomb -", "convert bomb out", "salvage bomb out", "show wrapped"):
            self.assertEqual(self.assert_too_big(line), b"")
        self.assertFalse((self.folder / "out").exists())

    def test_so_is_a_save_that_is_checked_against_a_schema(self) -> None:
        version = self.show("binary/world.sav", "version")
        nodes = [record((b"tiles", 1)), list_of(2), record((b"k" * 5000, 3)), BOOL]
        values = column(1_000_000) + zeros(1_000_000)
        self.write("bomb", binary_save(nodes, values, version))
        status, _, errors = self.capped("verify bomb --schema binary/world.schema")
        self.assertEqual(status, 1)
        self.assertIn(b"work_limit", errors)

    def test_so_are_lists_of_short_lists(self) -> None:
        nodes = [record((b"rows", 1)), list_of(2), list_of(3), b"\4\1" + counted(b"n" * 900)]
        batch = column(100) + zeros(100 * 1024)
        self.write("bomb", binary_save(nodes, column(100 * 1024) + batch * 100))
        self.assertEqual(self.assert_too_big("show bomb"), b"")

    def test_salvage_is_bounded_without_the_header(self) -> None:
        save = repeating_key(5000, 1_000_000)
        self.write("bomb", save[:30] + b"?" + save[31:])
        self.assert_too_big(f"salvage bomb out --version 1 {LOW_LIMITS}")

    def test_a_struct_that_is_shared_counts_each_time(self) -> None:
        nodes = [record((b"a" * 300, i + 1), (b"b" * 300, i + 1)) for i in range(18)]
        self.write("bomb", binary_save([*nodes, record()], b""))
        for line in ("show bomb", "salvage bomb out"):
            self.assert_too_big(f"{line} {LOW_LIMITS}")

    def test_escapes_count_as_they_are_written(self) -> None:
        nodes = [record((b"rows", 1)), list_of(2), record((b"\1" * 1000, 3)), BOOL]
        self.write("bomb", binary_save(nodes, column(4000) + zeros(4000)))
        self.assert_too_big(f"show bomb {LOW_LIMITS}")

    def test_a_cut_file_is_refused_before_it_is_salvaged(self) -> None:
        self.write("bomb", repeating_key(5000, 3_000_000)[:-5])
        self.assert_too_big("salvage bomb out")

    def test_a_set_counts_only_the_flags_that_it_has(self) -> None:
        flags = b"\5\2" + counted(b"a") + counted(b"b" * 20000)
        first_row_has_b = b"\x20\2" + b"\3\x08\1\xff\x08\0\3" + b"\1\x08\2\0"
        self.write("sets", binary_save([record((b"rows", 1)), list_of(2), flags],
                                       column(1024) + first_row_has_b + b"\0"))
        self.assertEqual(self.capped(f"convert sets - {LOW_LIMITS}")[0], 0)

    def test_areas_share_the_limit(self) -> None:
        area = repeating_key(1000, 3000)
        self.write("one", holding([area]))
        self.write("many", holding([area] * 20))
        self.assertEqual(self.capped(f"show one {LOW_LIMITS}")[0], 0)
        self.assert_too_big(f"show many {LOW_LIMITS}")

    def test_diff_cannot_repeat_a_long_path_without_end(self) -> None:
        for name, value in ("a", 0), ("b", 1):
            self.write(name, {"k" * 5000: [value] * 5000})
        self.write("a", self.read("a").replace(b" ", b""))
        self.assert_too_big(f"diff a b {LOW_LIMITS}")

    def test_diff_holds_no_more_than_the_limit(self) -> None:
        self.write("a", {"k": [0] * 400_000})
        self.write("b", {"k": [0] * 400_001})
        status, _, errors = self.capped(f"diff a b {LOW_LIMITS}")
        self.assertEqual(status, 2)
        self.assertRegex(errors, b"limits.memory.*--limit-factor")

    def test_diff_does_not_hold_a_large_save_whole(self) -> None:
        rows = [{"id": i, "cells": [0] * 200} for i in range(3000)]  # 14 MB as values.
        self.write("a", {"rows": rows})
        self.write("b", {"rows": [{**row, "seen": True} for row in reversed(rows)]})
        self.write("none", {"rows": None})
        self.assertEqual(self.capped(f"diff a a {LOW_LIMITS}"), (0, b"", b""))
        lines = [f"rows[id={i}].seen: added true" for i in range(3000)]
        self.assertEqual(self.output("diff", "a", "b", LOW_LIMITS, status=1).splitlines(),
                         [*lines, "rows: the order changed"])
        self.assertRegex(self.output("diff", "a", "none", LOW_LIMITS, status=1),
                         r'^rows: \[{"id": 0, "cells": .{180}\.\.\. -> null\n$')

    def test_diff_looks_inside_large_binary_areas(self) -> None:
        for name, rows in ("a", 3000), ("b", 3001):
            self.write(name, holding([repeating_key(10, rows), repeating_key(20_000, rows - 3000)]))
        first, second = self.output("diff", "a", "b", status=1).splitlines()
        self.assertEqual(first, 'areas.a0.json.rows[3000]: added {"kkkkkkkkkk": false}')
        self.assertEqual(second, 'areas.a1.json.rows[0]: added {"' + "k" * 198 + "...")

    def test_the_limits_can_be_raised(self) -> None:
        self.write("large", repeating_key(1000, 8000))
        self.assert_too_big(f"convert large - {LOW_LIMITS}")
        self.assertEqual(self.capped("convert large - --limit-factor 0.04")[0], 0)
        self.assertEqual(self.capped("convert large - --limit-factor 1e30")[0], 0)
        for factor in ("0", "-1", "nan", "2x", ""):
            self.assertIn("above 0", self.refusal("info", "large", f"--limit-factor={factor}"))

    def test_no_command_prints_a_control_character(self) -> None:
        area = b'{/* ' + CONTROLS + b' */\r\t"sign": "\xc2\x9b\x7f"}'
        areas = b"\1" + counted(CONTROLS) + counted(CONTROLS) + b"\0" + counted(area)
        text = column(len(CONTROLS)) + CONTROLS
        nodes = [record((CONTROLS, 1), (b"name", 2), (b"areas", 3), (b"deeper", 4)),
                 TEXT, b"\4\1" + counted(CONTROLS), AREAS, list_of(3)]
        save = binary_save(nodes, text + zeros(1) + areas + column(1) + areas)
        self.write("binary-save", save)
        self.write("json-save", b'{"version": 1, "\xc2\x9b": ' + area + b"}")
        self.write("wrapped", holding([save]))
        self.write("other", {"version": 1})
        for name in ("binary-save", "json-save", "wrapped"):
            lines = [f"show {name}", f"info {name}", f"verify {name}", f"diff {name} other",
                     f"salvage {name} -"]
            for line in lines + ["convert binary-save -"]:
                status, output, errors = self.capped(line)
                self.assertIn(status, (0, 1), (line, errors))
                self.assertIsNone(re.search("[\0-\t\v-\x1f\x7f-\x9f]", (output + errors).decode()),
                                  line)
        self.call("convert", "binary-save", "converted")
        self.assertEqual(self.output("verify", "converted"), "converted: OK\n")
