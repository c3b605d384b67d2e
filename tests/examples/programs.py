"""Runs the examples that need no window. Usage: programs.py ADVENTURE-GAME COIN-TOUR"""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ADVENTURE, TOUR = (Path(argument).resolve() for argument in sys.argv[1:])

# Visits every room, and so shows where everything is.
SURVEY = ["look", "inventory", "go field", "go forest", "go field", "go cave", "go vault"]


class Programs(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def play(self, *commands: str) -> list[str]:
        """Starts the adventure, and returns its answer to each command."""
        script = "".join(f"{command}\n" for command in (*commands, "quit"))
        printed = subprocess.check_output(
            [str(ADVENTURE), "saves"], input=script, cwd=self.folder, text=True
        )
        return printed.split("\n> ")[1:-1]

    def test_a_new_process_finds_the_same_world(self) -> None:
        moves = ["take lamp", "take box", "go forest", "take key", "go field", "go cave",
                 "go vault", "take crown", "put crown in box", "go cave", "drop box",
                 "go field", "drop key", "go cave"]
        before = self.play(*moves, "save", *SURVEY)[len(moves):]
        self.assertEqual(before[0], "Saved.\n")
        self.assertIn("  a wooden box\n    a golden crown\n", before[1])
        self.assertIn("an iron chest", before[-1])
        self.assertTrue((self.folder / "saves/adventure.sav").exists())

        self.assertEqual(self.play("load", *SURVEY)[1:], before[1:])
        self.assertNotEqual(self.play(*SURVEY), before[1:])

    def test_slots_are_separate(self) -> None:
        self.play("save empty handed", "take lamp", "save lit")
        answers = self.play("load lit", "inventory", "load empty handed", "inventory")
        self.assertIn("lamp", answers[1])
        self.assertIn("nothing", answers[3])

    def test_a_damaged_slot_changes_nothing_and_offers_its_backup(self) -> None:
        self.play("go forest", "save", "go field", "save")
        slot = self.folder / "saves/adventure.sav"
        slot.write_bytes(slot.read_bytes()[:-1])
        answers = self.play("take lamp", "load", "inventory", "backup")
        self.assertIn("type: backup adventure", answers[1])
        self.assertIn("lamp", answers[2])
        self.assertIn("a pine forest", answers[3])

    def test_the_old_save_can_be_played_to_the_end(self) -> None:
        shutil.copy(Path(__file__).parent / "samples/adventure/save.bin", self.folder)
        answers = self.play("import", "go vault", "go field", "take key", "go cave", "go vault",
                            "take crown", "go cave", "go field")
        self.assertIn("a small cave", answers[0])
        self.assertIn("locked gate", answers[1])
        self.assertIn("You have won", answers[-1])

    def test_the_tour_goes_as_it_says(self) -> None:
        printed = subprocess.check_output([TOUR, self.folder], text=True)
        self.assertIn("(120.5, 300), with score 9 and best score 12", printed)
        self.assertEqual(printed.count("(100, 200), with score 7 and best score 7"), 2)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
