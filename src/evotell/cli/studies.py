"""The commands `study` and `reproduce`."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from evotell.cli.files import UsageError
from evotell.core.extras import needs_extra
lazy from evotell.cli.study_file import read_study
lazy from evotell.problems import TSPLIBError
lazy from evotell.studies import StudyError, cftp
lazy from evotell.studies.report import overview, write_report
lazy from evotell.studies.thesis import grid, reproduction

Workers = Annotated[int, typer.Option(min=1, max=1024, help="How many processes to use.")]


class Paper(StrEnum):
    """What can be reproduced."""

    CFTP = "cftp"
    THESIS = "thesis"


def study(
    file: Annotated[Path, typer.Argument(help="The study's TOML file.")],
    out: Annotated[
        Path | None, typer.Option(help="The folder for the results. [default: FILE-results]")
    ] = None,
    workers: Workers = 1,
) -> None:
    """Compare strategies on problems over many seeds. Run it again to resume."""
    folder = out or file.with_name(f"{file.stem}-results")
    with _resumable(folder):
        trials = read_study(file).run(folder, workers=workers, progress=True)
    write_report(trials, folder, pictures=_can_draw())
    for problem, runs in trials.by_problem().items():
        print(f"## {problem}\n\n{overview(runs).markdown()}")
    typer.echo(f"The runs, their logs and the summaries are in {folder}", err=True)


def reproduce(
    paper: Annotated[Paper, typer.Argument(help="Which paper's experiments to run.")],
    *,
    tsplib: Annotated[
        Path | None,
        typer.Option(help="For the thesis: the folder of eil51, berlin52, eil76, pr76 and rat99."),
    ] = None,
    runs: Annotated[
        int | None,
        typer.Option(min=2, max=3000, help="Runs a setting. [default: 50 for cftp, 15 for thesis]"),
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="A small form, in seconds.")] = False,
    report_only: Annotated[
        bool, typer.Option("--report-only", help="For the thesis: report on the finished runs.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(help="The folder for the results. [default: PAPER-results]")
    ] = None,
    workers: Workers = 1,
) -> None:
    """Run a paper's experiments, and write its tables and figures. Run it again to resume."""
    if paper is Paper.CFTP and (tsplib or report_only):
        raise UsageError("--tsplib and --report-only are for the thesis alone")
    if paper is Paper.THESIS and quick == bool(tsplib):
        raise UsageError("give --tsplib DIR, the folder of TSPLIB's files, or else --quick")
    folder = out or Path(f"{paper}{'-quick' if quick else ''}-results")
    pictures = _can_draw()
    with _resumable(folder):
        if paper is Paper.CFTP:
            report = cftp.reproduce(
                folder, runs=runs, quick=quick, workers=workers, pictures=pictures, progress=True
            )
        else:
            report = reproduction.reproduce(
                grid.full_grid(tsplib) if tsplib else grid.quick_grid(),
                folder,
                runs=runs or (2 if quick else 15),
                workers=workers,
                run=not report_only,
                pictures=pictures,
                progress=True,
            )
    print(report)
    typer.echo(f"The results are in {folder}", err=True)


def _can_draw() -> bool:
    try:
        with needs_extra("plot"):
            import_module("matplotlib")
    except ModuleNotFoundError as error:
        typer.echo(f"There will be no plots. {error}", err=True)
        return False
    return True


@contextmanager
def _resumable(folder: Path) -> Iterator[None]:
    try:
        yield
    except (StudyError, TSPLIBError) as error:
        raise UsageError(str(error)) from None
    except KeyboardInterrupt:
        typer.echo(f"Stopped. The same command goes on from the runs in {folder}", err=True)
        raise typer.Exit(130) from None
