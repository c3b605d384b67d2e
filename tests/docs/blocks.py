"""Finds the C and C++ in a page of the manual, and joins it into source files.

```c, ```cpp        Code at file scope. It follows the page's earlier blocks of that language,
                    unless it has `#include <savekit.h>`, which starts a new file.
```c body           Statements. They go in a void function that has `kit`, `config` and `result`.
```c needs=sdl3     The file needs that pkg-config package, and is skipped without it.
<!-- c ... -->      Code at file scope that readers do not see. Each marker has a line to itself.
```text output      What the program before it prints.
"""

import re
import textwrap
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

HEADERS = ("savekit.h", "stdio.h", "stdlib.h", "string.h")
BLOCK = re.compile(
    r"^ *(?:```(?P<info>.*)\n(?P<shown>(?:.*\n)*?) *```"
    r"|<!-- (?P<hidden_info>c|cpp)\n(?P<hidden>(?:.*\n)*?) *-->)$",
    re.MULTILINE,
)


@dataclass
class Block:
    words: list[str]
    line: int
    text: str


@dataclass
class Source:
    language: str
    text: str = ""
    packages: list[str] = field(default_factory=list)
    output: str = ""


def blocks(page: Path) -> Iterator[Block]:
    text = page.read_text(encoding="utf-8")
    for match in BLOCK.finditer(text):
        words = (match["info"] or match["hidden_info"] or "text").split()
        line = text.count("\n", 0, match.start()) + 2
        yield Block(words, line, textwrap.dedent(match["shown"] or match["hidden"] or ""))


def code(page: Path, block: Block) -> str:
    """The block as it is compiled, marked so that errors point into the page."""
    text = f'#line {block.line} "{page.as_posix()}"\n{block.text}'
    if "body" not in block.words:
        return text
    parameters = "savekit *kit, savekit_config config, savekit_result result"
    head = f"void line_{block.line}({parameters})"
    return f"{head};\n{head} {{ (void)kit, (void)config, (void)result; {{\n{text}}} }}\n"


def sources(page: Path) -> list[Source]:
    found: list[Source] = []
    current: dict[str, Source] = {}
    for block in blocks(page):
        language = block.words[0]
        if block.words == ["text", "output"]:
            found[-1].output += block.text
        if language not in ("c", "cpp"):
            continue
        stands_alone = "#include <savekit.h>" in block.text
        if stands_alone or language not in current:
            prelude = "" if stands_alone else "".join(f"#include <{name}>\n" for name in HEADERS)
            current[language] = Source(language, prelude)
            found.append(current[language])
        current[language].text += code(page, block)
        current[language].packages += re.findall(r"needs=(\S+)", " ".join(block.words))
    return found
