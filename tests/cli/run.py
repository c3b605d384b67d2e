"""Runs the command's tests. Usage: run.py SAVEKIT MAKE_SAVES REALM SANITIZERS"""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path


def main(command: str, make_saves: str, realm: str, sanitizers: str) -> int:
    with tempfile.TemporaryDirectory() as saves:
        subprocess.run([os.path.abspath(make_saves), saves], check=True)
        subprocess.run([os.path.abspath(realm), "make", f"{saves}/realm"], check=True)
        os.environ.update(REALM=os.path.abspath(realm))
        os.environ.update(COMMAND=os.path.abspath(command), SAVES=saves, SANITIZERS=sanitizers)
        tests = unittest.defaultTestLoader.discover(str(Path(__file__).parent))
        return not unittest.TextTestRunner(verbosity=2).run(tests).wasSuccessful()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
