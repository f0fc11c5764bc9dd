"""Writing a file so that nothing is lost."""

import zipfile
from os import PathLike
from pathlib import Path

from evotell.driver.storage.replacing import replacing


def destination(path: str | PathLike[str], *suffixes: str) -> Path:
    """A path that a user gave, once it is known not to be that of a checkpoint or a job.

    Raises:
        ValueError: If it has none of the suffixes, or holds a checkpoint all the same.
    """
    path = Path(path)
    if path.suffix.lower() not in suffixes:
        endings = " or ".join(suffixes)
        raise ValueError(f"the file's name must end in {endings}, got {str(path)!r:.200}")
    if path.is_file() and zipfile.is_zipfile(path):
        raise ValueError(f"{path} holds a checkpoint or another archive: choose another name")
    return path


def write_whole(path: Path, text: str) -> None:
    """Replace a file in one step, so that an interruption leaves no part of one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        # A file name in an error's message may hold bytes that are not text.
        file.write(text.encode(errors="backslashreplace"))
