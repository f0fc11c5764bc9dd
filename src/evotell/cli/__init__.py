"""The `evotell` command."""

lazy from evotell.cli.app import app


def main() -> None:
    """Run the command that the process's arguments name."""
    app(prog_name="evotell")
