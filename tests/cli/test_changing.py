"""convert, list, restore and check."""

import fcntl
import json
import os

from driver import WORLDS, CommandTest

SCHEMA = "json/world.schema"
PATTERNS = (("--like", WORLDS[1]), ("--schema", SCHEMA))


class Convert(CommandTest):
    def test_an_edit_goes_back(self) -> None:
        self.output("convert", WORLDS[1], "edit.json")
        self.assertEqual(self.output("verify", "edit.json"), "edit.json: OK\n")
        self.write("edit.json", self.read("edit.json").replace(b'"score": 1234', b'"score": 1'))
        for pattern in PATTERNS:
            self.call("convert", "edit.json", "back.sav", *pattern)
            self.assertIn("binary", self.output("info", "back.sav"))
            self.assertEqual(self.output("diff", WORLDS[1], "back.sav", status=1),
                             "score: 1234 -> 1\n")

    def test_a_slot_keeps_what_a_conversion_replaces(self) -> None:
        original = self.read(WORLDS[1])
        self.output("convert", WORLDS[1], "binary/world.json")
        self.write("edit.json", self.read(WORLDS[0]).replace(b'"score": 1234', b'"score": 1'))
        done = self.call("convert", "edit.json", WORLDS[1], "--like", WORLDS[1])
        self.assertIn(b"is now world.sav.replaced", done.stderr)
        self.assertEqual(self.read(WORLDS[1] + ".replaced"), original)
        self.assertEqual(self.show(WORLDS[1], "score"), 1)
        # The other format's file stays, and is outranked.
        slots = [line.split()[-1] for line in self.output("list", "binary").splitlines()
                 if line.startswith("slot") and "world" in line]
        self.assertEqual(slots, ["world.sav"])
        self.assertEqual(self.show("binary/world.json", "score"), 1234)

    def test_a_conversion_beside_a_slot_changes_nothing_of_it(self) -> None:
        before = self.output("list", "binary").splitlines()
        self.output("convert", "binary/later.sav", "binary/later.json")
        self.assertEqual(self.show("binary/later.json", "$savekit"),
                         self.show("binary/later.sav", "$savekit"))
        self.assertEqual(len(self.output("list", "binary").splitlines()), len(before) + 1)

    def test_a_slot_that_a_game_holds_is_left_alone(self) -> None:
        original = self.read(WORLDS[1])
        with open(self.folder / "binary/world.lock", "wb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self.assertIn("another program", self.refusal("convert", WORLDS[0], WORLDS[1],
                                                          "--like", WORLDS[1]))
        self.assertEqual(self.read(WORLDS[1]), original)

    def test_the_output_goes_through_a_link_and_keeps_its_mode(self) -> None:
        self.write("private.txt", b"old")
        (self.folder / "private.txt").chmod(0o600)
        (self.folder / "link.txt").symlink_to("private.txt")
        self.output("convert", WORLDS[1], "link.txt")
        self.assertEqual(self.show("private.txt", "score"), 1234)
        self.assertEqual((self.folder / "private.txt").stat().st_mode & 0o777, 0o600)

    def test_pipes(self) -> None:
        text = self.call("convert", "-", "-", stdin=self.read(WORLDS[1])).stdout
        binary = self.call("convert", "-", "-", *PATTERNS[0], stdin=text).stdout
        self.assertEqual(self.call("convert", "-", "-", stdin=binary).stdout, text)

    def test_a_refusal_leaves_the_output_alone(self) -> None:
        save = json.loads(self.read(WORLDS[0]))
        self.write("out.sav", b"precious")
        for content, reason in (({**save, "score": "many"}, "edit.json: score: "),
                                ({**save, "version": 2}, "it is of version 2, but"),
                                ({"version": 1}, "missing")):
            self.write("edit.json", content)
            for pattern in PATTERNS:
                self.assertIn(reason, self.refusal("convert", "edit.json", "out.sav", *pattern))
        self.assertIn("--like", self.refusal("convert", WORLDS[0], "out.sav"))
        self.assertIn("is JSON", self.refusal("convert", WORLDS[0], "out.sav", "--like", WORLDS[0]))
        self.assertEqual(self.read("out.sav"), b"precious")
        self.assertEqual(sorted(os.listdir(self.folder)),
                         ["binary", "edit.json", "json", "out.sav"])


class Folders(CommandTest):
    def rows(self) -> list[tuple[str, str, str]]:
        lines = [line.split() for line in self.output("list", "binary").splitlines()[1:]]
        return [(words[0], words[1], words[-1]) for words in lines if "later" in words[-1]]

    def test_a_damaged_slot_is_restored(self) -> None:
        backup = ("backup", "OK", "later.sav.bak")
        self.assertEqual(self.rows(), [("slot", "OK", "later.sav"), backup])
        self.write("binary/later.sav", self.read("binary/later.sav")[:100])
        self.assertEqual(self.rows(), [("slot", "DAMAGED", "later.sav"), backup])
        self.output("restore", "binary", "later")
        self.assertEqual(self.show("binary/later.sav", "score"), 1234)
        self.assertIn(("kept", "DAMAGED"), [row[:2] for row in self.rows()])

    def test_a_deleted_slot_is_restored_from_a_named_file(self) -> None:
        (self.folder / "binary/later.sav").unlink()
        self.output("restore", "binary", "later", self.rows()[0][2])
        self.assertEqual(self.show("binary/later.sav", "score"), 1234)

    def test_mistakes(self) -> None:
        self.assertIn("no such folder", self.refusal("list", "absent"))
        self.assertIn("world", self.refusal("restore", "binary", "world"))
        self.refusal("restore", "binary", "later", "../json/world.json")


class Check(CommandTest):
    def test_each_problem_is_a_line(self) -> None:
        self.assertEqual(self.output("check", SCHEMA, "-", stdin=self.read(SCHEMA)), "")
        changed = self.read(SCHEMA).replace(b'"deaths"', b'"losses"')
        lines = self.output("check", SCHEMA, self.write("new", changed), status=1).splitlines()
        self.assertEqual([line.split(";")[0] for line in lines],
                         ["deaths: the key is gone", "losses: the field is new"])
        self.assertIn("not a schema", self.refusal("check", SCHEMA, WORLDS[0]))
