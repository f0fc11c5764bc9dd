"""The command that writes a job's report, and its history."""

from pathlib import Path
from typing import Annotated

import typer

from evotell.cli.files import UsageError
from evotell.cli.jobs import JobFile, stored_run
lazy from evotell.reports import page, sheets
lazy from evotell.reports.files import destination


def report(
    path: JobFile,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A page ending in .html, or the history ending in .csv. By default JOB.html.",
        ),
    ] = None,
) -> None:
    """Write a page about the run, even while `run` is at work, and print the file's name."""
    optimizer = stored_run(path)
    try:
        file = destination(output or path.with_suffix(".html"), ".html", ".htm", ".csv")
        if file.suffix.lower() == ".csv":
            sheets.write_history(optimizer, file)
        else:
            page.report(optimizer, file, title=path.stem)
    except (ValueError, ModuleNotFoundError) as error:
        raise UsageError(str(error)) from None
    typer.echo(file)
