"""savekit salvage: chosen damage, and a seeded sweep against an oracle."""

import json
import os
import random
import re
import struct
import subprocess
from typing import Any, Iterator

from driver import COMMAND, SAVES, WORLDS, CommandTest
from salvage_oracle import Oracle

SMALL = (SAVES / "realm/small.json").read_bytes()
BIG = (SAVES / "realm/big.sav").read_bytes()
SCHEMA = ("--schema", str(SAVES / "realm/realm.schema"))
ROUNDS = int(os.environ.get("SALVAGE_ROUNDS", "1"))


def pinned(save: bytes) -> bytes:
    """A header's random numbers vary in length, which would move all the seeded damage."""
    return re.sub(rb'"(playthrough|branch)": \d+', rb'"\1": 1234567', save, count=2)


def overwrite(save: bytes, at: int, junk: bytes) -> bytes:
    return (save[:at] + junk + save[at + len(junk):])[:len(save)]


def block_offsets(save: bytes) -> list[int]:
    offsets = [64]
    while not save.startswith(b"savekit end", offsets[-1] + 8):
        offsets.append(offsets[-1] + 20 + sum(struct.unpack_from("<II", save, offsets[-1] + 12)))
    return offsets


def damaged(save: bytes, count: int, seed: int) -> Iterator[tuple[str, bytes]]:
    """Garbage starts and ends with a few bytes that could pass for JSON. Between them it has one
    that cannot, since damage that leaves valid JSON cannot be found."""
    chance = random.Random(seed)

    def likely() -> bytes:
        return bytes(chance.choices(b'0123456789"",,]} \nab', k=chance.randrange(3)))

    for i in range(count):
        at = chance.randrange(len(save))
        size = chance.choice((4, 20, 100, 600, len(save) // 5))
        junk = (b"", bytes(size), likely() + b"\xff" + chance.randbytes(size) + likely(),
                chance.choice((b"\x00", b"\xff")))[i % 4]
        yield f"{len(junk)} bytes, {junk[:4]!r}, at {at}", (
            overwrite(save, at, junk) if junk else save[:at])


class Salvage(CommandTest):
    def salvage(self, save: bytes, *options: str, status: int = 1) -> tuple[Any, str]:
        report = self.output("salvage", self.write("in", save), "out", *options, status=status)
        self.assertEqual(self.read("in"), save)
        return json.loads(self.read("out")), report

    def values(self, save: bytes) -> Any:
        if save.startswith(b"{"):
            return json.loads(save)
        return json.loads(self.output("convert", "-", "-", stdin=save))

    def sweep(self, game: str, save: bytes, count: int, *options: str) -> None:
        save = pinned(save) if save.startswith(b"{") else save
        original = self.values(save)
        del original["$checksum"]
        cases: list[tuple[str, str, str]] = []
        for case, broken in damaged(save, count * ROUNDS, len(save) + len(options)):
            name = f"out{len(cases)}"
            done = subprocess.run([COMMAND, "salvage", "-", "-", *options], input=broken,
                                  capture_output=True)
            report = done.stderr.decode()
            with self.subTest(case, report=report):
                if done.returncode == 2:
                    self.assertRegex(report, "intact|nothing can be recovered|version is lost")
                    continue
                self.assertEqual(done.returncode, "missing: " in report)
                saved = json.loads(done.stdout)
                del saved["$checksum"]
                if "missing: $savekit\n" in report:
                    del saved["$savekit"]
                Oracle(report).check(original, saved)
                if broken != save:
                    cases.append((self.write(name, done.stdout), case, report))
        self.assertGreater(len(cases), count * ROUNDS // 2)
        if "--schema" in options:
            for (_, case, report), said in zip(cases, self.loads(game, [c[0] for c in cases])):
                self.assertIn("OUT fits the schema", report, case)
                self.assertIn(said, ("edited",) if "missing: " in report else ("edited", "OK"),
                              case)

    def test_sweep_of_json(self) -> None:
        self.sweep("world", self.read(WORLDS[0]), 200)
        self.sweep("world", self.read(WORLDS[0]), 200, "--schema", str(SAVES / "json/world.schema"))
        self.sweep("realm", SMALL, 200)
        self.sweep("realm", SMALL, 200, *SCHEMA)

    def test_sweep_of_binary(self) -> None:
        self.sweep("realm", BIG, 12)
        self.sweep("realm", BIG, 16, *SCHEMA)

    def test_a_whole_save_is_kept_whole(self) -> None:
        for save in (SMALL, BIG, *map(self.read, WORLDS)):
            saved, report = self.salvage(save, status=0)
            self.assertEqual(report, "nothing was lost\n")
            self.assertEqual(self.output("verify", "out"), "out: OK\n")
            self.assertEqual({**saved, "$checksum": 0}, {**self.values(save), "$checksum": 0})

    def test_edited_and_plain_json(self) -> None:
        saved, report = self.salvage(b'// mine\n{"a": [1, /* \x1b */ NaN,], "b": {},}',
                                     "--version", "1", status=0)
        self.assertEqual((saved["version"], saved["a"], saved["b"]), (1, [1, "NaN"], {}))
        self.assertIn("no checksum vouches", report)
        self.assertIn("edited", self.output("verify", "out"))
        saved, report = self.salvage(b'{"version":2,"a":[{"b":1},{"b":2},{"b":3', status=1)
        self.assertEqual(saved["a"], [{"b": 1}, {"b": 2}])
        self.assertIn("missing: whatever followed a[1]\n", report)

    def test_plain_json_may_have_its_version_under_another_key(self) -> None:
        plain = b'{"save_version": 3, "gold": 5}'
        self.assertIn("give --version N", self.refusal("salvage", self.write("in", plain), "out"))
        self.assertIn("another version_key", self.salvage(plain, "--version", "3", status=0)[1])
        self.salvage(plain, *SCHEMA, status=0)
        self.assertEqual(self.loads("realm", ["out"]), ["edited"])

    def test_a_checksum_that_an_editor_moved_is_not_the_end(self) -> None:
        save = json.dumps({"$checksum": "0" * 16, "version": 1, "a": 1, "b": 2}, indent=2)
        self.assertIn("missing: whatever followed a\n", self.salvage(save[:-4].encode())[1])

    def test_a_cut_keeps_what_came_before_it(self) -> None:
        cut = SMALL[:SMALL.index(b'"id": 103,') + 12]
        saved, report = self.salvage(cut)
        self.assertEqual(saved["allies"], self.values(SMALL)["allies"][:3])
        self.assertEqual(saved["$savekit"], self.values(SMALL)["$savekit"])
        self.assertIn("missing: whatever followed allies[2]\nmissing: whatever followed allies\n",
                      report)
        self.assertIn("missing: foes\nmissing: heights\nmissing: areas\nmissing: gold\n"
                      "missing: the target of hero.pet, which is now null\n",
                      self.salvage(cut, *SCHEMA)[1])

    def test_a_list_goes_on_after_a_gap_only_if_that_is_certain(self) -> None:
        allies = self.values(SMALL)["allies"]
        at = SMALL.index(b'"id": 103,')
        self.assertEqual(self.salvage(overwrite(SMALL, at + 7, b"\xff"))[0]["allies"],
                         allies[:3] + allies[4:])
        zeroed = overwrite(SMALL, at, bytes(100))
        saved, report = self.salvage(zeroed)
        self.assertEqual((saved["allies"], saved["gold"]), (allies[:3], 4321))
        self.assertIn("after the gap in allies, 15 whole values are left out", report)
        saved, report = self.salvage(zeroed, *SCHEMA)
        self.assertEqual([unit["id"] for unit in saved["allies"]],
                         [100, 101, 102, *range(105, 120)])
        self.assertIn("moved: allies[3] and", report)
        saved, report = self.salvage(overwrite(SMALL, SMALL.index(b'"id": 119,'), bytes(150)),
                                     *SCHEMA)
        self.assertEqual(saved["allies"], allies[:19])
        self.assertIn("missing: foes\n", report)

    def test_an_area_shows_damage_that_leaves_valid_json(self) -> None:
        at = SMALL.index(b'"binary": "') + 130
        saved, report = self.salvage(overwrite(SMALL, at, b"B" if SMALL[at] == 65 else b"A"))
        self.assertEqual(list(saved["areas"]), ["cave1", "cave2"])
        self.assertIn("missing: areas.cave0\n", report)

    def test_a_lost_version_is_never_guessed(self) -> None:
        for save in (overwrite(SMALL, 0, bytes(30)), overwrite(BIG, 0, bytes(30))):
            self.assertIn("give --version N", self.refusal("salvage", self.write("in", save), "x"))
            self.assertFalse((self.folder / "x").exists())
            saved, report = self.salvage(save, *SCHEMA)
            self.assertEqual((saved["save_version"], saved["gold"]), (3, 4321))
            self.assertEqual(report.count("missing: "), 1)
            self.assertIn("missing: $savekit\n", report)
        saved, report = self.salvage(overwrite(BIG, 16, b"\x09"), "--version", "3")
        self.assertIn("so OUT has 3, from --version", report)
        self.assertEqual(self.loads("realm", ["out"]), ["edited"])
        saved, report = self.salvage(overwrite(self.read(WORLDS[0]), 0, bytes(30)))
        self.assertEqual(saved["version"], 1)
        self.assertIn("--version says 2", self.refusal("salvage", WORLDS[0], "x", "--version=2"))
        self.assertIn("schema is for version 3", self.refusal("salvage", WORLDS[0], "x", *SCHEMA))

    def test_damage_to_the_frame_loses_no_data(self) -> None:
        whole = {**self.values(BIG), "$checksum": 0}
        for save in (BIG[:-20], BIG[:-3], BIG + b"junk", overwrite(BIG, 0, b"????????"),
                     overwrite(BIG, block_offsets(BIG)[2], b"checksum")):
            self.assertEqual({**self.salvage(save, status=0)[0], "$checksum": 0}, whole)
        self.assertEqual(self.salvage(SMALL[:-9], status=0)[0]["gold"], 4321)
        self.assertEqual(self.loads("realm", ["out"]), ["edited"])

    def test_binary_areas_survive_damage_before_them(self) -> None:
        whole = self.values(BIG)
        offsets = block_offsets(BIG)
        saved, report = self.salvage(overwrite(BIG, offsets[1] + 100, bytes(50)))
        self.assertEqual(saved["areas"], whole["areas"])
        self.assertIn("missing: hero.level\n", report)
        self.assertRegex(self.salvage(BIG[:offsets[2]])[1], r"missing: \w+\[\d+\] to \[11999\]\n")
        saved, report = self.salvage(overwrite(BIG, offsets[-4] + 100, bytes(50)))
        self.assertEqual(saved["foes"], whole["foes"])
        self.assertLessEqual({"cave0", "cave19"}, saved["areas"].keys())
        self.assertRegex(report,
                         r"missing: areas.cave\d+\n(.*\n)*missing: others in areas, \d of 20")
        headless = self.write("headless", overwrite(BIG, 100, bytes(50)))
        self.assertIn("--schema may recover", self.refusal("salvage", headless, "out"))
        self.assertEqual(self.salvage(self.read(headless), *SCHEMA)[0]["areas"], whole["areas"])

    def test_refusals(self) -> None:
        for save in (b"", bytes(500), b"hello", SMALL[:20], self.read(WORLDS[1])[:200]):
            self.assertIn("nothing", self.refusal("salvage", self.write("in", save), "out"))
        os.link(self.folder / WORLDS[0], self.folder / "link")
        for same in (WORLDS[0], f"./{WORLDS[0]}", "link"):
            self.assertIn("never changes IN", self.refusal("salvage", WORLDS[0], same))
        self.refusal("salvage", WORLDS[0], "out", "--version", "two")
        deep = self.write("deep", b'{"a": ' + b"[" * 5000)
        self.assertIn("limits.depth", self.refusal("salvage", deep, "out"))
        self.assertFalse((self.folder / "out").exists())

    def test_control_characters_are_escaped(self) -> None:
        save = b'{\n  "version": 1,\n  "\\u001b[2J": {\n    "a": "\x7f\xc2\x9b",\n    "b'
        done = self.call("salvage", "-", "-", stdin=save, status=1)
        self.assertNotRegex((done.stdout + done.stderr).decode(), "[\x00-\x09\x0b-\x1f\x7f-\x9f]")
