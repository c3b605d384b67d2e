"""Exported schemas, as another implementation of JSON Schema reads them."""

import copy
import json
import os
import unittest
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator

from driver import SAVES, CommandTest

SOURCE = Path(os.environ["SAVEKIT_SOURCE"])


def load(path: Path) -> Any:
    return json.loads(path.read_bytes())


def validator(path: Path) -> Any:
    Draft202012Validator.check_schema(load(path))
    return Draft202012Validator(load(path))


class Generated(unittest.TestCase):
    def test_random_saves_pass(self) -> None:
        saves = list(SAVES.glob("random-*.json"))
        self.assertTrue(saves)
        for save in saves:
            validator(save.with_suffix(".json.schema")).validate(load(save))

    def test_a_tag_beyond_2_to_the_53_passes_with_quotes_or_without(self) -> None:
        rules = validator(SAVES / "realm/omen.schema")
        omen = load(SAVES / "realm/omen.json")
        rules.validate(omen)
        rules.validate({**omen, "sign": int(omen["sign"])})
        self.assertFalse(rules.is_valid({**omen, "sign": "-9007199254740995"}))

    def test_each_wrong_value_fails(self) -> None:
        rules = validator(SAVES / "json/world.schema")
        world: Any = {**load(SAVES / "json/world.json"), "tiles": []}
        rules.validate(world)
        wrongs: dict[str, Any] = {
            "version": 2, "score": 1.5, "title": "x" * 16, "items 1 used": 1,
            "lowest i8": -129,
            "highest u64": "many", "oddities 0": "nan", "facing": "up", "effects": ["up"],
            "grid 0": [1, 2], "recent": [1] * 5, "items 0 value": "7", "items 0 door": "attic",
            "items 0 wieght": 1, "stats wins": None, "quests x": {}, "exits up": [1, 2],
            "leader": "Ada", "actors 0": {}, "skill unlocks 0 name": 1, "digest": "A" * 12,
            "areas town json visits": "3",
        }
        for path, value in wrongs.items():
            save = place = copy.deepcopy(world)
            *outer, last = [int(step) if step.isdigit() else step for step in path.split()]
            for step in outer:
                place = place[step]
            place[last] = value
            self.assertFalse(rules.is_valid(save), path)


class Examples(CommandTest):
    def test_their_real_saves_pass(self) -> None:
        for game in ("coin", "adventure", "rpg"):
            rules = validator(SOURCE / "examples" / game / "schema.json")
            saves = [self.show(path) for path in (SOURCE / "examples" / game).glob("past-saves/*")]
            version = rules.schema["x-savekit"]["save"]["version"]
            current = [save for save in saves if save.get("version") == version]
            self.assertTrue(current, game)
            for save in current:
                rules.validate(save)

    def test_samples_with_a_wrong_type_or_range_fail(self) -> None:
        rules = validator(SOURCE / "examples/coin/schema.json")
        version = rules.schema["x-savekit"]["save"]["version"]
        faults = {"v3": [], "missing-keys": [], "whole-number-with-point": [],
                  "score-text": ["score"], "score-fraction": ["score"],
                  "score-negative": ["score"], "outside-world": ["player_x"],
                  "position-nan": ["player_y"], "coin-three-numbers": ["coins"]}
        for name, keys in faults.items():
            save = self.show(SOURCE / "tests/examples/samples/coin" / f"{name}.json")
            errors = rules.iter_errors({**save, "version": version})
            self.assertEqual([error.path[0] for error in errors], keys, name)
