"""The command on saves that have a kind, and on rescue files, whose map keys may repeat."""

import shutil

from driver import SAVES, CommandTest

DIARIES = ("diary/json/diary.json", "diary/binary/diary.sav")
SCHEMA = ("--schema", "diary/diary.schema")
REPEATED = '"inn":1,"inn":3,"mill":2'


def squeezed(text: str) -> str:
    return "".join(text.split())


class KindsAndRescues(CommandTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(SAVES / "realm", self.folder / "diary",
                        ignore=shutil.ignore_patterns("big*"))

    def test_a_save_with_a_kind_fits_its_schema(self) -> None:
        for diary in DIARIES:
            self.assertEqual(self.output("verify", diary, *SCHEMA), f"{diary}: OK\n")
            self.assertIn("OUT fits the schema", self.output("salvage", diary, "out", *SCHEMA))
            self.assertEqual(self.show("out")["$savekit"]["kind"], "diary")

    def test_a_rescue_file_is_whole_but_does_not_fit(self) -> None:
        for diary in DIARIES:
            self.output("verify", f"{diary}.rescue")
            self.assertIn("mood: unknown name",
                          self.refusal("verify", f"{diary}.rescue", *SCHEMA, status=1))

    def test_a_repeated_key_is_shown(self) -> None:
        for diary in DIARIES:
            rescue = f"{diary}.rescue"
            self.assertIn(REPEATED, squeezed(self.output("show", rescue, "pages[0].visits")))
            self.assertIn("refused:    mood: the value 0", self.output("info", rescue))
            self.assertIn('.visits.inn (repeat 1): added 3\n',
                          self.output("diff", diary, rescue, status=1))
        self.output("diff", *(f"{diary}.rescue" for diary in DIARIES))

    def test_salvage_keeps_the_refused_values(self) -> None:
        for diary in DIARIES:
            rescue = self.read(f"{diary}.rescue")
            self.output("salvage", f"{diary}.rescue", "out")
            self.output("diff", f"{diary}.rescue", "out")
            self.write("headless", bytes(30) + rescue[30:])
            self.output("salvage", "headless", "out", "--version", "1", status=1)
            self.assertIn(REPEATED, squeezed(self.read("out").decode()))

    def test_salvage_onto_a_slot_keeps_what_was_there(self) -> None:
        slot = DIARIES[0]
        original = self.read(slot)
        cut = self.write("cut", original[:original.index(b'"day"')])
        done = self.call("salvage", cut, slot, status=1)
        self.assertIn(b"the file that was there is now diary.json.replaced\n", done.stderr)
        self.assertEqual(self.read(f"{slot}.replaced"), original)
        self.assertIn("edited", self.output("verify", slot, *SCHEMA))
        old, new = (self.show(name)["$savekit"] for name in (f"{slot}.replaced", slot))
        self.assertEqual((new["kind"], new["playthrough"]), ("diary", old["playthrough"]))
        self.assertGreater(new["order"], old["order"])
