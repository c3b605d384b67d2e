"""The table that says which strings are integers goes wherever a save's values go."""
import json
import os
from pathlib import Path
from typing import Any

from driver import WORLDS, CommandTest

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
