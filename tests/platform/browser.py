"""Drives headless Chromium through its DevTools pipe."""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from typing import Any

PATIENCE = 60  # Seconds. Only a failing test waits this long.

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--remote-debugging-pipe"]


def wait_for(look: Callable[[], Any]) -> Any:
    """Returns the first true value that `look` gives."""
    deadline = time.monotonic() + PATIENCE
    while not (value := look()):
        if time.monotonic() > deadline:
            raise TimeoutError("what the test waited for did not happen")
        time.sleep(0.02)
    return value


class Browser:
    def __init__(self, profile: str) -> None:
        program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
        if not program:
            raise FileNotFoundError("install chromium, or name it in CHROMIUM")
        its_input, commands = os.pipe()
        answers, its_output = os.pipe()

        def connect_pipes() -> None:
            """Chromium reads descriptor 3 and writes descriptor 4."""
            clear = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (its_input, its_output)]
            for number, end in enumerate(clear, 3):
                os.dup2(end, number)

        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        self.process = subprocess.Popen(
            [program, *FLAGS, *as_root, f"--user-data-dir={profile}"], preexec_fn=connect_pipes,
            close_fds=False, start_new_session=True, stderr=subprocess.DEVNULL)
        os.close(its_input)
        os.close(its_output)
        self.commands, self.answers = commands, answers
        self.unread = b""
        self.last_id = 0

    def kill(self) -> None:
        """Gives the browser no chance to finish anything."""
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        os.close(self.commands)
        os.close(self.answers)

    def send(self, method: str, session: str = "", **parameters: Any) -> Any:
        self.last_id += 1
        command = {"id": self.last_id, "method": method, "params": parameters}
        if session:
            command["sessionId"] = session
        os.write(self.commands, json.dumps(command).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.last_id:
            pass
        if "error" in answer:
            raise RuntimeError(f"{method}: {answer['error']}")
        return answer["result"]

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            if not (more := os.read(self.answers, 1 << 16)):
                raise EOFError("the browser has gone")
            self.unread += more
        message, _, self.unread = self.unread.partition(b"\0")
        return json.loads(message)


class Tab:
    """A page with an Emscripten program in it. `first` is a script to run before the page's own."""

    def __init__(self, browser: Browser, address: str, first: str = "") -> None:
        self.browser = browser
        target = browser.send("Target.createTarget", url="about:blank")["targetId"]
        self.session = browser.send("Target.attachToTarget", targetId=target,
                                    flatten=True)["sessionId"]
        self.send("Page.enable")
        self.send("Page.addScriptToEvaluateOnNewDocument", source=first)
        self.send("Page.navigate", url=address)
        self.wait_until_running()

    def send(self, method: str, **parameters: Any) -> Any:
        return self.browser.send(method, self.session, **parameters)

    def evaluate(self, script: str) -> Any:
        answer = self.send("Runtime.evaluate", expression=script, awaitPromise=True,
                           returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{script}: {answer['exceptionDetails']}")
        return answer["result"].get("value")

    def wait_until_running(self) -> None:
        wait_for(lambda: self.evaluate("window.Module?.calledRun && !window.leaving"))

    def reload(self) -> None:
        self.evaluate("window.leaving = true")
        self.send("Page.reload")
        self.wait_until_running()

    def press(self, code: str, frames: int = 2) -> None:
        """Holds a key down for that many frames."""
        self.send("Input.dispatchKeyEvent", type="rawKeyDown", code=code)
        for _ in range(frames):
            self.evaluate("new Promise(requestAnimationFrame)")
        self.send("Input.dispatchKeyEvent", type="keyUp", code=code)
