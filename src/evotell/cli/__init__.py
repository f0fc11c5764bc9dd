"""The `evotell` command."""


def main() -> None:
    """Run the command that the process's arguments name."""
    from evotell.cli.app import app

    app(prog_name="evotell")
