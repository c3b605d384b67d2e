"""The table that says which strings are integers goes wherever a save's values go."""
import json
import os
from pathlib import Path
from typing import Any

from driver import SAVES, WORLDS, CommandTest

RELEASED = Path(os.environ["SAVEKIT_SOURCE"]) / "tests" / "fixtures" / "1.0"


class LargeIntegers(CommandTest):
    def table(self, name: str) -> Any:
        return json.loads(self.read(name))["$savekit"]["integers"]

    def setUp(self) -> None:
        super().setUp()
        self.places = self.table(WORLDS[0])
        self.assertIs(self.places[self.places[0]["lowest"]]["i64"], True)

    def test_convert_and_salvage_keep_it(self) -> None:
        self.output("convert", WORLDS[1], "converted")
        self.assertEqual(self.table("converted"), self.places)
        for number, save in enumerate(WORLDS):
            self.write("cut", self.read(save)[:-9])
            self.call("salvage", "cut", f"out{number}")
            self.assertEqual(self.table(f"out{number}"), self.places)

    def test_a_restore_keeps_it(self) -> None:
        edited = json.dumps(json.loads(self.read(WORLDS[0])), sort_keys=True).encode()
        for slot, backup in (("intact", self.read(WORLDS[0])), ("edited", edited)):
            self.write(f"json/{slot}.json.bak", backup)
            self.output("restore", "json", slot)
            self.assertEqual(self.table(f"json/{slot}.json"), self.places)

    def test_quotes_are_no_difference(self) -> None:
        self.assertEqual(self.output("diff", RELEASED / "world.json", WORLDS[0]), "")
        text = self.read(WORLDS[0]).replace(b'"9223372036854775807"', b"9223372036854775806")
        self.assertIn("i64", self.output("diff", self.write("less", text), WORLDS[0], status=1))

    def test_an_area_with_a_table_is_no_different_from_one_without(self) -> None:
        world = json.loads(self.read(WORLDS[0]))
        town = world["areas"]["town"]["json"]
        town.pop("$savekit", None)
        self.write("without", world)
        town["$savekit"] = {"format": 1, "integers": [{"visits": True}]}
        self.assertEqual(self.output("diff", "without", self.write("with", world)), "")
        world["stats"]["$savekit"] = 1
        self.assertIn("stats", self.output("diff", "with", self.write("key", world), status=1))

    def test_a_quoted_tag_chooses_its_variant(self) -> None:
        schema = ("--schema", SAVES / "realm/omen.schema")
        omen = json.loads((SAVES / "realm/omen.json").read_bytes())
        self.output("verify", self.write("sound", omen), *schema)
        self.assertIn('no Page has the id "8"',
                      self.refusal("verify", self.write("dangling", {**omen, "about": 8}), *schema,
                                   status=1))

    def test_salvage_without_the_header_takes_it_from_the_schema_or_warns(self) -> None:
        self.write("headless", self.read(WORLDS[0]).replace(b'"generation"', b"\0\0\0\0"))
        self.assertIn("beyond 2^53", self.output("salvage", "headless", "bare", status=1))
        report = self.output("salvage", "headless", "out", "--schema", SAVES / "json/world.schema",
                             status=1)
        self.assertNotIn("beyond 2^53", report)
        self.assertEqual(self.table("out"), self.places)
