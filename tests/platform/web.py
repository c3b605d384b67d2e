"""The web build in a real browser. Usage: web.py BUILD_FOLDER [unittest's arguments]"""

import json
import os
import sys
import tempfile
import threading
import unittest
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from browser import Browser, Tab, wait_for

BUILD = sys.argv.pop(1)

OPEN_STORE = """new Promise(resolve => {
    indexedDB.open('savekit').onsuccess = event => resolve(event.target.result);
})"""

# Keeps a transaction open until `holding` is cleared. The library's must queue behind it.
HOLD_STORE = OPEN_STORE + """.then(database => {
    window.holding = true;
    const table = database.transaction('stamps', 'readwrite').objectStore('stamps');
    (function again() { if (holding) table.count().onsuccess = again; })();
})"""

# Breaks IndexedDB in the ways that browsers do. Opening fails while `outage` is set, and for the
# next `failedOpens` times. After `loseConnections()`, those that were open throw for ever, with no
# close event, as in WebKit. The next `abortedWrites` transactions that write are aborted.
FAULTS = """
    Object.assign(window, {outage: false, failedOpens: 0, abortedWrites: 0, opens: 0});
    const lost = () => new DOMException('the connection is lost', 'UnknownError');
    const used = new Set(), dead = new Set();
    window.loseConnections = () => used.forEach(connection => dead.add(connection));

    const realOpen = IDBFactory.prototype.open;
    IDBFactory.prototype.open = function (...given) {
        opens++;
        if (!outage && failedOpens-- <= 0) return realOpen.apply(this, given);
        const request = {error: lost()};
        setTimeout(() => request.onerror());
        return request;
    };

    const realTransaction = IDBDatabase.prototype.transaction;
    IDBDatabase.prototype.transaction = function (...given) {
        used.add(this);
        if (dead.has(this)) throw lost();
        const transaction = realTransaction.apply(this, given);
        if (given[1] == 'readwrite' && abortedWrites-- > 0) {
            queueMicrotask(() => transaction.abort());
        }
        return transaction;
    };
"""

NOTE_DURABILITY = """
    window.durabilities = [];
    const realTransaction = IDBDatabase.prototype.transaction;
    IDBDatabase.prototype.transaction = function (...given) {
        const transaction = realTransaction.apply(this, given);
        if (transaction.mode == 'readwrite') durabilities.push(transaction.durability);
        return transaction;
    };
"""

# Notes each pause that the page asks for, and cuts it short.
HURRY = """
    window.pauses = [];
    const realTimeout = setTimeout;
    window.setTimeout = (action, pause = 0) => {
        pauses.push(pause);
        return realTimeout(action);
    };
"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


def probe(tab: Tab, call: str, slot: str = "slot", value: int = 0, noise: int = 0) -> str:
    """See probe_web.c, which knows each call by its first letter."""
    arguments = json.dumps([ord(call[0]), slot, value, noise])
    types = "['number', 'string', 'number', 'number']"
    return str(tab.evaluate(f"Module.ccall('probe', 'string', {types}, {arguments})"))


def stored_json(tab: Tab, path: str) -> Any:
    """A file as IndexedDB has it, or None."""
    return tab.evaluate(OPEN_STORE + f""".then(database => new Promise(resolve => {{
        const request = database.transaction('contents').objectStore('contents').get('{path}');
        request.onsuccess = () =>
            resolve(request.result && JSON.parse(new TextDecoder().decode(request.result)));
    }}))""")


class BrowserTest(unittest.TestCase):
    browser: Browser
    profile: str

    @classmethod
    def setUpClass(cls) -> None:
        profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(profile.cleanup)
        cls.profile = profile.name
        cls.browser = Browser(cls.profile)
        cls.addClassCleanup(lambda: cls.browser.kill())

    def setUp(self) -> None:
        """A port of its own gives each test an origin, and so a store, of its own."""
        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=BUILD))
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.origin = f"http://127.0.0.1:{server.server_port}"


class CoinGame(BrowserTest):
    def test_the_coin_game_loads_its_save_after_a_reload(self) -> None:
        tab = Tab(self.browser, f"{self.origin}/examples/coin-game.html")
        tab.press("ArrowRight", frames=10)
        tab.press("F5")
        saved = wait_for(lambda: stored_json(tab, "/savekit/savekit-coin/slot_1.json"))
        self.assertGreater(saved["player_x"], 400)

        tab.reload()
        for key in ("F9", "Digit2", "F5"):
            tab.press(key)
        again = wait_for(lambda: stored_json(tab, "/savekit/savekit-coin/slot_2.json"))
        for field in ("player_x", "coins", "score"):
            self.assertEqual(again[field], saved[field])


class Plain(BrowserTest):
    """Each class below runs these again, on the probe that meson.build links under its name."""

    @classmethod
    def page(cls) -> str:
        return f"tests/platform/probe-{cls.__name__.lower()}.html"

    def open_probe(self, first: str = "") -> Tab:
        return Tab(self.browser, f"{self.origin}/{self.page()}", first)

    def finish(self, tab: Tab, call: str, slot: str = "slot", **state: int) -> str:
        """Makes a call that must not succeed at once, and returns its outcome."""
        self.assertRegex(probe(tab, call, slot, **state), "^PENDING")
        return str(wait_for(lambda: probe(tab, "poll")))

    def save(self, tab: Tab, value: int, slot: str = "slot") -> None:
        self.assertRegex(self.finish(tab, "save", slot, value=value), "^OK")

    def test_a_save_is_not_done_until_indexeddb_has_it(self) -> None:
        tab = self.open_probe()
        for call in ("save", "background save"):
            tab.evaluate(HOLD_STORE)
            self.assertRegex(probe(tab, call, value=1), "^PENDING")
            tab.evaluate("new Promise(resolve => setTimeout(resolve, 200))")
            self.assertEqual(probe(tab, "poll"), "")
            tab.evaluate("holding = false")
            self.assertRegex(wait_for(lambda: probe(tab, "poll")), "^OK")

    def test_a_done_save_outlives_a_killed_browser(self) -> None:
        tab = self.open_probe()
        self.save(tab, 1)
        self.save(tab, 2)
        self.browser.kill()
        type(self).browser = Browser(self.profile)
        self.assertEqual(self.open_probe().evaluate("loadInMain"), "OK: 2")

    def test_writes_ask_for_strict_durability(self) -> None:
        """Killing the browser cannot show this, since the system's cache outlives it."""
        tab = self.open_probe(NOTE_DURABILITY)
        self.save(tab, 1)
        self.assertEqual(set(tab.evaluate("durabilities")), {"strict"})

    def test_a_game_can_have_a_database_of_its_own(self) -> None:
        own = "var Module = {savekitDatabase: 'own'}"
        self.save(self.open_probe(own), 1)
        self.assertRegex(self.open_probe().evaluate("loadInMain"), "^EMPTY")
        self.assertEqual(self.open_probe(own).evaluate("loadInMain"), "OK: 1")

    def test_a_deleted_slot_stays_deleted(self) -> None:
        tab = self.open_probe()
        self.save(tab, 1, "kept \u00e9")
        self.save(tab, 2, "gone")
        self.assertRegex(self.finish(tab, "delete", "gone"), "^OK")
        tab.reload()
        self.assertRegex(probe(tab, "load", "gone"), "^EMPTY")
        self.assertEqual(probe(tab, "load", "kept \u00e9"), "OK: 1")

    def test_a_full_quota_leaves_the_slot_as_it_was(self) -> None:
        blank = Tab(self.browser, f"{self.origin}/{self.page()}", "indexedDB.open = 0")
        blank.send("Storage.overrideQuotaForOrigin", origin=self.origin, quotaSize=1 << 20)
        tab = self.open_probe()
        self.save(tab, 1)
        self.assertRegex(self.finish(tab, "save", value=2, noise=2 << 20), "^NO_SPACE")
        self.assertEqual(probe(tab, "load"), "OK: 1")
        self.save(tab, 3)
        tab.reload()
        self.assertEqual(probe(tab, "load"), "OK: 3")

    def test_two_tabs_keep_each_other_s_saves(self) -> None:
        first, second = self.open_probe(), self.open_probe()
        self.save(first, 1, "shared")
        self.save(second, 2, "other")
        self.assertRegex(self.finish(second, "save", "shared", value=3), "^IO.*another tab")
        self.assertEqual(probe(second, "load", "shared"), "OK: 1")
        self.save(second, 4, "shared")
        first.reload()
        self.assertEqual(probe(first, "load", "shared"), "OK: 4")
        self.assertEqual(probe(first, "load", "other"), "OK: 2")

    def test_blocked_storage_is_not_an_empty_slot(self) -> None:
        tab = self.open_probe("indexedDB.open = () => { throw new DOMException('denied'); }")
        self.assertRegex(probe(tab, "load"), "^IO.*IndexedDB")
        self.assertRegex(probe(tab, "save"), "^IO.*IndexedDB")

    def test_a_save_gets_past_a_lost_connection_or_an_aborted_write(self) -> None:
        tab = self.open_probe(FAULTS)
        self.save(tab, 1)
        tab.evaluate("loseConnections()")
        self.save(tab, 2)
        tab.evaluate("abortedWrites = 1")
        self.save(tab, 3)
        tab = self.open_probe(FAULTS + "failedOpens = 1")
        self.assertEqual(tab.evaluate("loadInMain"), "OK: 3")

    def test_saving_goes_on_after_an_outage_and_the_failed_save_is_undone(self) -> None:
        tab = self.open_probe(FAULTS)
        self.save(tab, 1)
        tab.evaluate("outage = true; loseConnections()")
        self.assertRegex(self.finish(tab, "save", value=2), "^IO.*IndexedDB")
        self.assertRegex(probe(tab, "load"), "^IO.*IndexedDB")
        tab.evaluate("outage = false")
        wait_for(lambda: not probe(tab, "load").startswith("IO"))
        self.assertEqual(probe(tab, "load"), "OK: 1")
        self.save(tab, 3, "other")
        tab.reload()
        self.assertEqual(probe(tab, "load"), "OK: 1")
        self.assertEqual(probe(tab, "load", "other"), "OK: 3")

    def test_an_outage_at_the_start_ends_without_a_call_from_the_game(self) -> None:
        self.save(self.open_probe(), 1)
        tab = self.open_probe(FAULTS + "outage = true")
        self.assertRegex(tab.evaluate("loadInMain"), "^IO.*IndexedDB")
        wait_for(lambda: tab.evaluate("opens > 6"))
        tab.evaluate("outage = false")
        wait_for(lambda: tab.evaluate("FS.analyzePath('/saves/slot.sav').exists"))
        self.assertEqual(probe(tab, "load"), "OK: 1")
        self.save(tab, 2)

    def test_a_long_outage_is_tried_every_five_seconds(self) -> None:
        tab = self.open_probe(FAULTS + HURRY + "outage = true")
        wait_for(lambda: tab.evaluate("opens > 30"))
        tab.evaluate("outage = false")
        self.assertEqual(max(tab.evaluate("pauses")), 5000)


class Synchronous(Plain):
    pass


IS_EMSCRIPTEN_4 = os.path.exists(f"{BUILD}/tests/platform/probe-strict.html")
NEEDS_EMSCRIPTEN_4 = unittest.skipUnless(IS_EMSCRIPTEN_4, "needs Emscripten 4")


@unittest.skipIf(IS_EMSCRIPTEN_4, "is built with Emscripten 3 only")
class Optimized(Plain):
    pass


@NEEDS_EMSCRIPTEN_4
class WasmFS(Plain):
    pass


@NEEDS_EMSCRIPTEN_4
class Strict(Plain):
    pass


@NEEDS_EMSCRIPTEN_4
class JSPI(Plain):
    pass


if __name__ == "__main__":
    unittest.main()
