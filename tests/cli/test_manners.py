"""Arguments, help, and what reaches a terminal."""

import os
import pty
import re
import subprocess
from pathlib import Path

from driver import COMMAND, WORLDS, CommandTest


class Manners(CommandTest):
    def test_the_help_and_the_manuals_agree(self) -> None:
        usages = re.findall(r"^  (savekit \w+ .*)", self.output("--help"), re.MULTILINE)
        self.assertEqual(len(usages), 9)
        source = Path(os.environ["SAVEKIT_SOURCE"])
        for page in ("src/cli/savekit.1", "docs/command.md"):
            text = re.sub(r"\\f.|\\", "", (source / page).read_text(encoding="utf-8"))
            for usage in usages:
                self.assertIn(usage, text)
        self.assertIn("Usage: savekit diff A B", self.output("diff", "--help"))
        self.assertRegex(self.output("--version"), r"^savekit \d+\.\d+\.\d+\n$")

    def test_misuse(self) -> None:
        for arguments in ("", "shwo", "show", "show a b c", "show --like a", "diff a b --id",
                          "diff - -", "convert a b --like c --schema d", "show absent", "show ."):
            self.refusal(*arguments.split())
        self.assertEqual(self.show("--", self.write("-a", {})), {})

    def test_a_failed_write_is_trouble(self) -> None:
        with open(os.devnull, "rb") as unwritable:
            for command in ("show", "verify"):
                done = subprocess.run([COMMAND, command, WORLDS[0]], cwd=self.folder,
                                      stdout=unwritable, stderr=subprocess.PIPE)
                self.assertEqual(done.returncode, 2)
                self.assertIn(b"cannot write the output", done.stderr)

    def test_binary_is_not_sent_to_a_terminal(self) -> None:
        ends = pty.openpty()
        done = subprocess.run([COMMAND, "convert", WORLDS[0], "-", "--like", WORLDS[1]], timeout=60,
                              cwd=self.folder, stdout=ends[1], stderr=subprocess.PIPE)
        for end in ends:
            os.close(end)
        self.assertIn(b"not for a terminal", done.stderr)

    def test_control_characters_are_escaped(self) -> None:
        text = "\x1b[2J\x07\x7f\x9b%n"
        save = {text: text + "\udc9b", "areas": {text: {"type": text, "json": {}}}}
        name = self.write(f"json/{text}.json", save)
        self.write("json/a\x9b2J.json", {})
        bad = self.write("bad", b'{"\\u001b": \x1b}')
        for status, *arguments in (
            ("0", "show", name), ("0", "info", name), ("0", "verify", name), ("0", "list", "json"),
            ("1", "diff", WORLDS[0], name), ("1", "verify", bad), ("2", "show", WORLDS[0], text),
            ("2", text), ("2", "restore", "json", text),
        ):
            done = self.call(*arguments, status=int(status))
            self.assertNotRegex((done.stdout + done.stderr).decode(),
                                "[\x00-\x09\x0b-\x1f\x7f-\x9f]")
