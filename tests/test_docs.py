"""Every example in the README and the manual runs, a page at a time."""

import shlex
import subprocess
import sys

import pytest

from tests.pages import ROOT, blocks, write_files

# Commands run in the page's own interpreter, since one for each would take longer than they do.
COMMAND = "from evotell.cli.app import app\nassert not app({!r}, standalone_mode=False)\n"


def examples(page):
    """The page's Python blocks that are not files, and its `$ evotell` commands, as code."""
    for language, name, text in blocks(page):
        if language == "python" and not name:
            yield text
        elif language == "console":
            for line in text.splitlines():
                if line.startswith("$ evotell "):
                    yield COMMAND.format(shlex.split(line, comments=True)[2:])


PAGES = [
    page.relative_to(ROOT).as_posix()
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
    if any(examples(page))
]


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, tmp_path):
    write_files(page, tmp_path)
    (tmp_path / "examples.py").write_text("\n".join(examples(page)), "utf-8")
    subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "examples.py"], cwd=tmp_path, check=True
    )
