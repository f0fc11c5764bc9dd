"""Every example in the README and the manual runs, a page at a time."""

import subprocess
import sys

import pytest

from tests.pages import ROOT, blocks, write_files

PAGES = [
    page.relative_to(ROOT).as_posix()
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
    if any(language == "python" and not name for language, name, _ in blocks(page))
]


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, tmp_path):
    write_files(page, tmp_path)
    code = [text for language, name, text in blocks(page) if language == "python" and not name]
    (tmp_path / "examples.py").write_text("\n".join(code), "utf-8")
    subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "examples.py"], cwd=tmp_path, check=True
    )
