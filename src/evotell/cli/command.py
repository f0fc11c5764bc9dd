"""The user's program, as a function of a candidate."""

import json
import os
import re
import subprocess
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import attrs

from evotell.cli.output import CommandError, answer, complaint
from evotell.driver.inputs.failure import describe_exit
from evotell.driver.inputs.returns import WithOutputs

NAME = re.compile(r"[^\W\d][\w.-]{0,99}")
_PLACEHOLDER = re.compile(
    rf"\{{(?P<escaped>\{{{NAME.pattern}\}})\}}|\{{(?P<name>{NAME.pattern})\}}"
)
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")

_TAIL = 8192
"""How many of the last bytes of a program's output are read."""
_RECORD = 2**25
"""How many are, if they end as JSON does. There is room for a million residuals."""


def check_placeholders(arguments: Sequence[str], parameters: Collection[str]) -> None:
    """Raise a ValueError for a `{name}` that stands for nothing."""
    for argument in arguments:
        for match in _PLACEHOLDER.finditer(argument):
            if (name := match["name"]) and name != "seed" and name not in parameters:
                raise ValueError(
                    f"{match[0]} is not a parameter. To pass it as it stands, write {{{match[0]}}}"
                )


@attrs.frozen
class Command:
    """Runs a program with no shell, and reads the last line that it prints."""

    arguments: Sequence[str]
    directory: Path
    worst: float | Mapping[str, float]

    def __call__(self, x: Mapping[str, object], seed: int) -> float | WithOutputs:
        """The program's value at a point.

        Raises:
            CommandError: If it cannot start, fails, or prints no value.
        """
        values = {"seed": seed, **x}
        arguments = [
            _PLACEHOLDER.sub(lambda m: m["escaped"] or _spelled(values.get(m["name"])), argument)
            for argument in self.arguments
        ]
        # Unlike pipes, files take any amount of output, and nobody waits for them to be closed.
        with TemporaryFile() as out, TemporaryFile() as err:
            try:
                status = subprocess.run(
                    arguments,
                    input=f"{json.dumps(x)}\n".encode(),
                    stdout=out,
                    stderr=err,
                    cwd=self.directory,
                    env=os.environ | {"EVOTELL_SEED": str(seed)},
                    check=False,
                ).returncode
            except (OSError, UnicodeError) as error:
                raise CommandError(f"{arguments[0]} cannot be run: {error}") from None
            printed, complaints = _last_lines(out), _last_lines(err)
        if status:
            raise CommandError(
                ": ".join([describe_exit(status), *complaint(complaints or printed)])
            )
        return answer(printed, self.worst)


def _spelled(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _last_lines(file: IO[bytes]) -> list[str]:
    end = file.seek(0, os.SEEK_END)
    start = file.seek(max(0, end - _TAIL))
    tail = file.read(_TAIL)
    if tail.rstrip().endswith(b"}") and b"\n" not in tail.strip():
        start = file.seek(max(0, end - _RECORD))
        tail = file.read(_RECORD)
    lines = _COLOUR.sub("", tail.decode("utf-8-sig", "replace")).splitlines()
    if start and lines:
        lines[0] = f"...{lines[0]}"  # the end of a longer line must not pass for a number
    return [line.strip() for line in lines if line.strip()]
