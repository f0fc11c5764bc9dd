"""The list of commands. Each imports what is heavy only once it runs."""

from collections.abc import Callable
from functools import wraps
from typing import Annotated
lazy from importlib.metadata import version

import typer

from evotell.cli import jobs, report, studies
from evotell.cli.files import UsageError
from evotell.driver.storage.checkpoint import CheckpointError

app: typer.Typer = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"evotell {version('evotell')}")
        raise typer.Exit


@app.callback()
def _evotell(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Optimize any program by evolutionary algorithms."""


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def register[**P](command: Callable[P, None], *, ignore_unknown_options: bool = False) -> None:
    """Add a command, under the function's name. Mistakes end it with a message and status 2."""

    @wraps(command)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> None:
        try:
            command(*args, **kwargs)
        except BrokenPipeError:
            raise
        except (UsageError, CheckpointError, OSError) as error:
            typer.echo(f"evotell: {_explain(error)}", err=True)
            raise typer.Exit(2) from None

    app.command(context_settings={"ignore_unknown_options": ignore_unknown_options})(guarded)


register(jobs.run)
register(jobs.ask)
# A negative value looks like an option.
register(jobs.tell, ignore_unknown_options=True)
register(jobs.fail)
register(jobs.cancel)
register(jobs.status)
register(report.report)
register(studies.study)
register(studies.reproduce)
