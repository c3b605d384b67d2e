"""show, info, verify and diff."""

import base64
import json
import os
import resource
import subprocess
from pathlib import Path
from typing import Any

from driver import COMMAND, SAVES, WORLDS, CommandTest


def without_stamps(save: Any) -> Any:
    if not isinstance(save, dict):
        return save
    return {key: without_stamps(value) for key, value in save.items() if key[:1] != "$"}


class Show(CommandTest):
    def test_both_formats_show_the_same_values(self) -> None:
        expected = without_stamps(json.loads(self.read(WORLDS[0])))
        for world in WORLDS:
            self.assertEqual(without_stamps(self.show(world)), expected)
            self.assertEqual(self.output("show", "-", stdin=self.read(world)),
                             self.output("show", world))

    def test_paths(self) -> None:
        paths = {"score": 1234, "grid[1][2]": -6, "actors[id=7].name": "Ada",
                 ".props[tag=lamp].wear": 5, 'props[tag="lamp"].wear': 5,
                 r'stats["a.b \"c\""]': 0, 'stats[""]': -1, "areas.town.json.visits": 3}
        for world in WORLDS:
            for path, value in paths.items():
                self.assertEqual(self.show(world, path), value)
            self.assertEqual(self.show(world, "areas.cave")["json"]["visits"], 1)

    def test_an_id_may_come_long_after_the_start_of_its_record(self) -> None:
        rows: Any = [7, {"id": [1]}, *({"n": n, "pad": [0] * 99999, "id": n} for n in (1, 2))]
        self.assertEqual(self.show(self.write("a", {"rows": rows}), "rows[id=2].n"), 2)

    def test_wrong_paths(self) -> None:
        for path in ("scroe", "grid[2]", "score.x", "score[0]", "actors[id=8]", "grid.x"):
            self.assertIn(f"there is no {path}\n", self.refusal("show", WORLDS[1], path))
        for path in ("grid[", "grid[-1]", "grid[]", "grid[0", 'stats["a', "stats..wins"):
            self.assertIn("a path looks like", self.refusal("show", WORLDS[1], path))

    def test_a_large_save_streams(self) -> None:
        if os.environ["SANITIZERS"] != "none":
            self.skipTest("sanitizers need memory of their own")
        most = (SAVES / "json/crowd.json").stat().st_size // 2
        header_slack = 100  # The two headers have random numbers, of any length.
        for name in ("json/crowd.json", "binary/crowd.sav"):
            for path, size in (("", 2 * most - header_slack),
                               ("entities[99999].id", len("99999\n"))):
                done = subprocess.run(
                    [COMMAND, "show", SAVES / name, path], capture_output=True,
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (most, most)))
                self.assertEqual(done.stderr, b"")
                self.assertGreaterEqual(len(done.stdout), size)


class Info(CommandTest):
    def test_the_header_and_the_largest_parts(self) -> None:
        for world, name in zip(WORLDS, ("JSON", "binary")):
            header, fields, areas = self.output("info", world).split("\n\n")
            self.assertRegex(header, f"format: +{name}\nversion: +1\ngeneration: +1\nsaved: +2")
            self.assertRegex(header, f"size: +{len(self.read(world))} bytes\nchecksum: +holds")
            sizes = {line.split()[-1]: int(line.split()[0]) for line in fields.splitlines()[1:]}
            self.assertEqual(list(sizes.values()), sorted(sizes.values(), reverse=True))
            self.assertGreater(sizes["areas"], 10 * sizes["score"])
            self.assertEqual([line.split()[-1] for line in areas.splitlines()],
                             ["area", "cave", "town", "cellar"])


class Verify(CommandTest):
    def test_sound_saves(self) -> None:
        edited = self.write("edited.json", self.read(WORLDS[0]).replace(b"1234", b"4321"))
        lines = self.output("verify", *WORLDS, edited, self.write("plain.json", {})).splitlines()
        self.assertEqual(lines[:2], [f"{world}: OK" for world in WORLDS])
        self.assertIn("OK (edited", lines[2])
        self.assertIn("OK (plain", lines[3])

    def test_damage_is_located(self) -> None:
        binary = self.read(WORLDS[1])
        many = ", ".join(f'"k{number}": 0' for number in [*range(40), 7])
        area = {"areas": {"cave": {"type": "level", "binary": "AAAA"}}}
        for content, reason in (
            (b'{"a": [1,\n 2', "cut short (line 2"),
            (b'{"a": [{"b": 1,\n"b": 2}]}', "a[0].b: the key is there twice (line 2, column 1)"),
            (f"{{{many}}}".encode(), "k7: the key is there twice"),
            (area, "cave: "),
            (b"", "empty"),
            (binary[:-1], "bad: "),
            (binary[:-40] + bytes([binary[-40] ^ 1]) + binary[-39:], "bad: "),
        ):
            self.assertIn(reason, self.refusal("verify", self.write("bad", content), status=1))

    def test_one_bad_file_does_not_stop_the_rest(self) -> None:
        done = self.call("verify", self.write("bad", b"{"), WORLDS[0], status=1)
        self.assertEqual(done.stdout, b"json/world.json: OK\n")
        self.call("verify", "absent", "bad", status=2)


class Diff(CommandTest):
    def changes(self, before: Any, after: Any, *options: str) -> list[str]:
        files = self.write("a.json", before), self.write("b.json", after)
        return self.output("diff", *files, *options, status=1).splitlines()

    def test_across_formats(self) -> None:
        self.assertEqual(self.output("diff", *WORLDS), "")
        for pair in ((WORLDS[0], "binary/later.sav"), (WORLDS[1], "json/later.json")):
            self.assertEqual(self.output("diff", *pair, status=1).splitlines(), [
                "score: 1234 -> 1235", "props[tag=lamp].wear: 5 -> 6",
                "areas.cellar.json.visits: 0 -> 1"])

    def test_spelling_is_no_change(self) -> None:
        a = self.write("a.json", b'{"a": 9, "b": "A", "c": [NaN, 1e2]} // note')
        b = self.write("b.json", b'{"c": ["NaN", 100,], "b": "\\u0041", "a": 9.0}')
        self.assertEqual(self.output("diff", a, b), "")

    def test_near_values_differ(self) -> None:
        pairs: Any = ((2**60, 2**60 + 1), (0.0, -0.0), (1, "1"), (None, False), ([], {}))
        for before, after in pairs:
            self.assertEqual(self.changes({"a": before}, {"a": after}),
                             [f"a: {json.dumps(before)} -> {json.dumps(after)}"])

    def test_records_are_matched_by_id(self) -> None:
        before = [{"id": 1, "hp": 5}, {"id": 2, "hp": 6}, {"id": 3}]
        after = [{"id": 4}, {"id": 2, "hp": 7}, {"id": 1, "hp": 5}]
        self.assertEqual(self.changes({"a": before}, {"a": after}), [
            "a[id=2].hp: 6 -> 7", 'a[id=3]: removed {"id": 3}', 'a[id=4]: added {"id": 4}',
            "a: the order changed"])
        self.assertEqual(self.changes({"a": [{"n": "x.y", "b": 1}]}, {"a": [{"n": "x.y"}]},
                                      "--id=n"), ['a[n="x.y"].b: removed 1'])

    def test_large_elements_are_the_same_however_they_are_spelled(self) -> None:
        self.assertEqual(self.changes({"a": [[1] * 5000]}, {"a": [9, [1.0] * 5000]}),
                         ["a[0]: added 9"])

    def test_other_lists_go_by_position(self) -> None:
        self.assertEqual(self.changes({"a": [1, 2, 3]}, {"a": [1, 9, 2, 3]}), ["a[1]: added 9"])
        self.assertEqual(self.changes({"a": [{"id": 1}, {"id": 1}]}, {"a": [{"id": 2}, {"id": 3}]}),
                         ["a[0].id: 1 -> 2", "a[1].id: 1 -> 3"])


class WhatIsAnArea(CommandTest):
    """Only an object with just a type and a content, outside lists and other areas."""

    def lookalikes(self, key: str, content: Any) -> list[Any]:
        area = {"type": "level", key: content}
        return [{key: content}, area, {"a": {key: content}}, {"a": {**area, "more": 1}},
                {"a": {**area, "type": 1}}, {"a": [area]},
                {"a": {"type": "level", "json": {"inner": area}}}]

    def test_a_key_named_json_does_not_hide_a_change(self) -> None:
        befores, afters = (self.lookalikes("json", {"$checksum": n}) for n in (1, 2))
        for before, after in zip(befores, afters):
            files = self.write("a", before), self.write("b", after)
            self.assertIn("json.$checksum: 1 -> 2\n", self.output("diff", *files, status=1))

    def test_a_key_named_binary_keeps_its_name_and_its_text(self) -> None:
        texts = [base64.b64encode(self.read(name)).decode()
                 for name in (WORLDS[1], "binary/later.sav")]
        for before, after in zip(*(self.lookalikes("binary", text) for text in texts)):
            files = self.write("a", before), self.write("b", after)
            path, change = self.output("diff", *files, status=1).split(": ")
            self.assertEqual(change, f'"{texts[0]}" -> "{texts[1]}"\n')
            self.assertEqual(self.show("a", path), texts[0])
        self.assertIn("  binary\n", self.output("info", self.write("a", {"binary": texts[0]})))

    def test_a_damaged_area_stays_in_base64(self) -> None:
        for text in ("AAAA", "A" * 400_000, "?"):
            save = {"areas": {"cave": {"binary": text, "type": "level"}}, "after": 1}
            self.assertEqual(self.show(self.write("a", save)), save)
            self.assertEqual(self.show("a", "areas.cave.binary"), text)


class OtherGames(CommandTest):
    def test_every_sample(self) -> None:
        samples = sorted(Path(os.environ["SAVEKIT_SAMPLES"], "other-games").glob("*.json"))
        if not samples:
            self.skipTest("the sample saves are absent")
        for sample in samples:
            values = json.loads(sample.read_bytes())
            self.assertEqual(self.show(sample), values)
            self.assertIn(": OK", self.output("verify", sample))
            self.assertIn("plain JSON", self.output("info", sample))
            self.assertEqual(self.output("diff", sample, self.write("copy.json", values)), "")
            self.assertEqual(
                self.output("diff", sample, self.write("copy.json", {**values, "x": 1}), status=1),
                "x: added 1\n")
            self.output("diff", samples[0], sample, status=int(sample != samples[0]))
