"""The examples in the README and the manual."""

import re
import types
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
_BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)


def blocks(page):
    """The language, file name and text of each block of code."""
    return _BLOCK.findall((ROOT / page).read_text("utf-8"))


def write_files(page, folder):
    """Save the blocks that have a file name."""
    for _, name, text in blocks(page):
        if name:
            (folder / name).write_text(text, "utf-8")


@cache
def shrink():
    """The strategy that the manual shows how to write."""
    [text] = (text for _, name, text in blocks("docs/writing-strategies.md") if name == "shrink.py")
    module = types.ModuleType("shrink")
    exec(text, vars(module))
    return module.Shrink
