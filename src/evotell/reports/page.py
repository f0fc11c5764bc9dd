"""The report: one HTML file."""

from os import PathLike
from pathlib import Path

from evotell.core.extras import needs_extra
from evotell.reports.files import destination, write_whole
from evotell.reports.subject import Subject, read
lazy from evotell.reports.layout import render


def report[X](run: Subject[X], path: str | PathLike[str], /, *, title: str | None = None) -> None:
    """Write a page about a run, as one HTML file that needs no network, server or script.

    It has the answer and what its reason means. Then, as far as they apply: the progress, the runs
    and their optima, each parameter against the value, the sensitivity, the failures, the
    constraints, a fit's residuals, and the front. Nothing is evaluated. It needs the extra `plot`.

    Args:
        run: A result, a front, an optimizer, or the `NoResult` of a run in which all failed.
        path: The file, which must end in `.html`. It is replaced whole, or not at all.
        title: The page's title. By default it is the file's name.

    Raises:
        TypeError: If `run` is none of those.
        ValueError: If `path` has another ending, or holds a checkpoint.
    """
    file: Path = destination(path, ".html", ".htm")
    with needs_extra("plot"):
        write_whole(file, render(*read(run), file.stem if title is None else title))
