"""savekit verify --schema, against the verdicts of the game's own load."""

import copy
import json
import os
import random
import subprocess
from pathlib import Path
from typing import Any, Iterator

from driver import COMMAND, SAVES, WORLDS, CommandTest

REALM_SCHEMA = SAVES / "realm/realm.schema"
STRANGE: tuple[Any, ...] = (
    None, True, -1, 0, 7, 100, 70000, 2.75, "NaN", "", "junk", "cross", "lamp", "x" * 12,
    "AAAA", [], [1], [0] * 5, ["hasted"], {}, {"rank": 5, "mana": []})
ID = {"key": "id", "kind": "int", "bits": 32, "required": True, "id": True}


def record(name: str) -> dict[str, Any]:
    return {"kind": "record", "type": name}


def reference(key: str, name: str) -> dict[str, Any]:
    return {"key": key, "kind": "optional", "of": {"kind": "reference", "type": name}}


def places(value: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[Any, ...]]:
    items = value.items() if isinstance(value, dict) else enumerate(
        value[:4] if isinstance(value, list) else [])
    for key, inner in items:
        if key not in ("$savekit", "$checksum", "version", "save_version", "type"):
            yield (*path, key)
            yield from places(inner, (*path, key))


def changed(save: Any, path: tuple[Any, ...], *value: Any) -> Any:
    """A copy with another value at the path or, given none, with nothing there."""
    save = holder = copy.deepcopy(save)
    for key in path[:-1]:
        holder = holder[key]
    if value:
        holder[path[-1]] = value[0]
    else:
        del holder[path[-1]]
    return save


class VerifySchema(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        self.realm = json.loads((SAVES / "realm/small.json").read_bytes())

    def fault(self, save: Any, status: int = 1) -> str:
        return self.refusal("verify", self.write("a", save), "--schema", REALM_SCHEMA,
                            status=status)

    def test_a_row_may_skip_keep_or_replace_what_is_unknown(self) -> None:
        schema = ("--schema", SAVES / "farm.schema")
        farm = {"version": 1, "barn": ["rice", "rye"], "field": ["rice"], "favourite": "rice",
                "barn$kept": '{"place":0,"value":"wheat"}\n{"place":2,"value":"oats"}\n'}
        self.assertIn("OK", self.output("verify", self.write("a", farm), *schema))
        for key, value in (("field", [3]), ("barn$kept", "{}")):
            self.refusal("verify", self.write("a", {**farm, key: value}), *schema, status=1)

    def agree(self, game: str, save: Any, schema: Path) -> None:
        chance = random.Random(1)
        cases = [(path, value) for path in places(save)
                 for value in [(), *((strange,) for strange in chance.sample(STRANGE, 3))]
                 if path[0] not in ("colour", "trail")]  # Proxies have checks of their own.
        names = [self.write(f"{i}", changed(save, path, *value))
                 for i, (path, value) in enumerate(cases)]
        done = subprocess.run([COMMAND, "verify", "--schema", schema, *names], cwd=self.folder,
                              capture_output=True)
        passed = {line.split(":")[0] for line in done.stdout.decode().splitlines()}
        self.assertTrue(len(names) // 10 < len(passed) < len(names))
        for name, case, said in zip(names, cases, self.loads(game, names)):
            self.assertEqual(name in passed, said in ("OK", "edited"), (case, said))

    def test_it_agrees_with_the_game(self) -> None:
        self.agree("world", json.loads(self.read(WORLDS[0])), SAVES / "json/world.schema")
        self.agree("realm", self.realm, REALM_SCHEMA)

    def test_sound_saves_pass(self) -> None:
        self.output("verify", *WORLDS, "--schema", SAVES / "json/world.schema")
        self.output("verify", SAVES / "realm/big.sav", "--schema", REALM_SCHEMA)
        for schema in SAVES.glob("random-*.schema"):
            self.output("convert", schema.with_suffix(""), "twin", "--schema", schema)
            self.output("verify", schema.with_suffix(""), "twin", "--schema", schema)
        former = changed(self.realm, ("hero",), {"rank": 5, "mood": "cross", "mana": [1]})
        self.output("verify", self.write("a", former), "--schema", REALM_SCHEMA)
        header_last = dict(reversed(self.realm.items()))
        self.output("verify", self.write("a", header_last), "--schema", REALM_SCHEMA)

    def test_the_examples_released_schemas(self) -> None:
        for schema in Path(os.environ["SAVEKIT_SOURCE"]).glob("examples/*/schema.json"):
            done = subprocess.run([COMMAND, "verify", "--schema", schema,
                                   *schema.parent.glob("past-saves/*")], capture_output=True)
            self.assertIn(b": OK", done.stdout)
            for line in done.stderr.splitlines():
                self.assertIn(b"cannot be judged", line)

    def test_faults_have_paths_in_both_formats(self) -> None:
        for path, value, message in (
            (("hero", "level"), 100, "hero.level: expected 1 to 99, found 100"),
            (("foes", 2, "name"), "x" * 12, "foes[2].name: expected at most 11 bytes"),
            (("foes", 2, "target"), 55, 'foes[2].target: no Unit has the id "55"'),
            (("foes", 2, "id"), 100, 'foes[2].id: another Unit has the id "100"'),
            (("areas", "cave1", "json", "depth"), 0, "areas.cave1.depth: expected 1 to 1000"),
        ):
            self.assertIn(message, self.fault(changed(self.realm, path, value)))
            self.output("convert", "a", "b", "--schema", REALM_SCHEMA)
            self.assertIn(message, self.fault(self.read("b")))
        self.assertIn('hero.mood: unknown name "clam"; did you mean "calm"?',
                      self.fault(changed(self.realm, ("hero", "mood"), "clam")))

    def test_a_key_that_variants_share_may_come_before_its_tag(self) -> None:
        def verify(status: int, **members: Any) -> bytes:
            save = self.write("a", {**members, "pages": [{"number": 7}]})
            return self.call("verify", save, "--schema", SAVES / "realm/diary.schema",
                             status=status).stderr

        verify(0, about=7, mood="calm")
        verify(0, about=8, mood="angry")
        self.assertIn(b'about: no Page has the id "8"', verify(1, about=8, day=1, mood="calm"))
        self.assertIn(b'about: no Page has the id "8"', verify(1, about=8))

    def verify_by(self, types: Any, save: Any, status: int) -> bytes:
        """Against a schema with these types, whose root is Game."""
        model = {"version": 1, "version_key": "version", "types": types,
                 "root": {"kind": "record", "type": "Game"}}
        schema = self.write("schema", {"x-savekit": {"format": 1, "save": model}})
        return self.call("verify", self.write("a", save), "--schema", schema, status=status).stderr

    def test_a_games_table_has_its_rows_whatever_the_save_has(self) -> None:
        types = {
            "Game": {"fields": [
                {"key": "doors", "kind": "table", "rows": ["1", "2"], "of": record("Door")},
                reference("last", "Door")]},
            "Door": {"fields": [ID, {"key": "shut", "kind": "bool", "required": True}]}}
        self.verify_by(types, {"doors": [{"id": 1}], "last": 2}, 0)
        self.assertIn(b'last: no Door has the id "3"', self.verify_by(types, {"last": 3}, 1))
        self.assertIn(b'doors[1].id: in the game\'s table no Door has the id "3"',
                      self.verify_by(types, {"doors": [{"id": 1}, {"id": 3}]}, 1))

    def test_a_struct_shares_its_ids_with_its_copy_for_maps(self) -> None:
        name = {"key": "name", "kind": "text"}
        types: Any = {
            "Game": {"fields": [{"key": "host", **record("Guest")},
                                {"key": "guests", "kind": "map", "of": record("Guest_2")},
                                reference("favourite", "Guest")]},
            "Guest": {"fields": [{"key": "name", "kind": "optional", "of": name}, ID]},
            "Guest_2": {"fields": [name, ID], "copy_of": record("Guest")}}
        save = {"host": {"name": None, "id": 1}, "guests": {"Ann": {"id": 2}}, "favourite": 2}
        self.verify_by(types, save, 0)
        self.assertIn(b'has the id "2"', self.verify_by(types, changed(save, ("host", "id"), 2), 1))
        types["Guest_2"]["fields"] = [name]
        self.assertIn(b"a copy of a struct differs", self.verify_by(types, save, 2))

    def test_a_floats_bound_is_a_float(self) -> None:
        # The float nearest to 2.7 is above the double nearest to it.
        schema = self.write("schema", REALM_SCHEMA.read_bytes().replace(b"2.5", b"2.7"))
        for speed, status in ((2.7, 0), (2.7000003, 1)):
            save = self.write("a", changed(self.realm, ("hero", "speed"), speed))
            self.call("verify", save, "--schema", schema, status=status)

    def test_a_schema_with_an_empty_range_is_refused(self) -> None:
        save = self.write("a", changed(self.realm, ("hero", "speed"), 1000))
        for bound in (b"-9.5", b'"NaN"'):
            schema = self.write("schema", REALM_SCHEMA.read_bytes().replace(b"2.5", bound))
            self.assertIn("a range is empty",
                          self.refusal("verify", save, "--schema", schema, status=2))

    def test_another_version_cannot_be_judged(self) -> None:
        self.assertIn("cannot be judged: it is of version 2, and the schema is for version 3",
                      self.fault({"save_version": 2, "old": 1}, status=2))
        newer = changed(self.realm, ("areas", "cave1", "json", "version"), 2)
        self.assertIn("areas.cave1: cannot be judged", self.fault(newer, status=2))
        self.assertIn("hero.level", self.fault(changed(newer, ("hero", "level"), 0)))
        self.assertIn('no area type "den"',
                      self.fault(changed(self.realm, ("areas", "cave0", "type"), "den"), status=2))
        self.refusal("verify", WORLDS[0], "--schema", WORLDS[0])
