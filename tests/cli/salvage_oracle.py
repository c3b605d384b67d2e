"""Checks what salvage wrote and reported against the undamaged save's values."""

import json
import re
from typing import Any


def join(path: str, key: str) -> str:
    if key and not re.search(r'[.\[\]="]', key):
        return f"{path}.{key}" if path else key
    return f"{path}[{json.dumps(key)}]"


class Oracle:
    """Raises AssertionError for a wrong value, an absent one that the report does not cover, or
    one that the report names although it is there."""

    def __init__(self, report: str) -> None:
        self.missing = set(re.findall(r"^missing: (.*)$", report, re.MULTILINE))
        self.moved = set(re.findall(r"^moved: (.*) and what follows", report, re.MULTILINE))

    def check(self, original: Any, saved: Any, path: str = "") -> None:
        if saved is None and f"the target of {path}, which is now null" in self.missing:
            return
        if isinstance(original, dict) and isinstance(saved, dict):
            self.check_object(original, saved, path)
        elif isinstance(original, list) and isinstance(saved, list):
            self.check_array(original, saved, path)
        else:
            assert original == saved, f"{path} is {saved!r}, not {original!r}"

    def check_object(self, original: dict[str, Any], saved: dict[str, Any], path: str) -> None:
        assert saved.keys() <= original.keys(), f"{path} has strange keys"
        is_area = list(original) in (["type", "json"], ["type", "binary"])
        assert not is_area or original == saved, f"{path} is half an area"
        name = path or "the save"
        whole = f"(any extras of|(any )?others in|the last entries of) {re.escape(name)}(,|$)"
        vague = path in self.missing or any(re.match(whole, line) for line in self.missing)
        in_gap = f"whatever came first in {name}" in self.missing
        for key, value in original.items():
            inner = join(path, key)
            if key in saved:
                if value != saved[key]:
                    self.check(value, saved[key], inner)
                assert inner not in self.missing or not saved[key], f"{inner} is not missing"
                in_gap = False
            else:
                assert vague or in_gap or inner in self.missing, f"{inner} is lost silently"
            in_gap = in_gap or f"whatever followed {inner}" in self.missing

    def check_array(self, original: list[Any], saved: list[Any], path: str) -> None:
        lost = len(original) - len(saved)
        kept = len(saved)
        if self.moved:
            kept = next((i for i in range(kept) if f"{path}[{i}]" in self.moved), kept)
        assert lost >= 0, f"{path} has grown"
        assert not lost or self.missing & {
            f"{path}[{kept}] to [{len(original) - 1}]",
            f"whatever followed {path}[{kept - 1}]" if kept else f"whatever came first in {path}",
            *([path] if not saved else []),
        }, f"{path} is short silently"
        for i, element in enumerate(saved):
            expected = original[i if i < kept else i + lost]
            if expected != element:
                inner = f"{path}[{i}]"
                nulled = tuple(f"the target of {inner}{after}" for after in ".[,")
                assert any(line.startswith(nulled) for line in self.missing), f"{inner} differs"
                self.check(expected, element, inner)
