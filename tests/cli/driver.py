"""Running the command in a folder of its own, with copies of the small saves."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, Union

COMMAND = os.environ["COMMAND"]
SAVES = Path(os.environ["SAVES"])
WORLDS = ("json/world.json", "binary/world.sav")


class CommandTest(unittest.TestCase):
    def setUp(self) -> None:
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.folder = Path(temporary.name)
        for name in ("json", "binary"):
            shutil.copytree(SAVES / name, self.folder / name,
                            ignore=shutil.ignore_patterns("crowd*"))

    def call(self, *arguments: Union[str, Path], status: int = 0,
             stdin: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
        done = subprocess.run([COMMAND, *arguments], cwd=self.folder, input=stdin,
                              capture_output=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def output(self, *arguments: Union[str, Path], status: int = 0, stdin: bytes = b"") -> str:
        done = self.call(*arguments, status=status, stdin=stdin)
        self.assertEqual(done.stderr, b"")
        return done.stdout.decode()

    def refusal(self, *arguments: Union[str, Path], status: int = 2) -> str:
        done = self.call(*arguments, status=status)
        self.assertEqual(done.stdout, b"")
        self.assertRegex(done.stderr, b"^savekit: .*\n$")
        return done.stderr.decode()

    def loads(self, game: str, names: list[str]) -> list[str]:
        """For each file, what the game "realm" or "world" says: OK, edited, or a failure."""
        done = subprocess.run([os.environ["REALM"], game, *names], cwd=self.folder, check=True,
                              capture_output=True)
        return done.stdout.decode().splitlines()

    def show(self, *arguments: Union[str, Path]) -> Any:
        return json.loads(self.output("show", *arguments))

    def read(self, name: str) -> bytes:
        return (self.folder / name).read_bytes()

    def write(self, name: str, content: Any) -> str:
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        (self.folder / name).write_bytes(data)
        return name
