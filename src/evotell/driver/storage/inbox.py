"""Results that are told while a run holds the checkpoint. Each waits in a file beside it."""

import os
import shutil
from pathlib import Path

from evotell.driver.storage import journal
from evotell.driver.storage.checkpoint import beside
from evotell.driver.storage.journal import Point


def post(checkpoint: Path, result: Point) -> None:
    """Leave a result for whoever next reads or writes the checkpoint."""
    folder = beside(checkpoint, "inbox")
    folder.mkdir(exist_ok=True)
    with (folder / f"{result.id}-{os.urandom(6).hex()}").open("xb", buffering=0) as file:
        file.write(str(result).encode())
        os.fsync(file.fileno())


def read(checkpoint: Path) -> dict[Path, Point]:
    """The results that wait, by their files."""
    paths = sorted(beside(checkpoint, "inbox").glob("*"))
    return {path: e for path in paths for e in journal.read(path) if isinstance(e, Point)}


def clear(checkpoint: Path) -> None:
    """Drop the results of an earlier run under the same name."""
    shutil.rmtree(beside(checkpoint, "inbox"), ignore_errors=True)
