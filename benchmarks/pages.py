"""Running cases in parallel, and putting the tables of results into the docs."""

import argparse
import json
import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"
CACHE = Path(__file__).parent / ".cache"


def cached(name, compute):
    """A peer's result, kept on disk: the peers take an hour, and do not change with evotell."""
    path = CACHE / f"{name}.json"
    if not path.exists():
        text = json.dumps(compute())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return json.loads(path.read_text())


def table(header, rows):
    """Markdown, with the first column on the left and the others on the right."""
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (header, rule, *rows))


def publish(page, name, text):
    """Replace what stands between <!-- name --> and the next <!-- end -->."""
    path = DOCS / page
    before, _, after = re.split(
        f"(?s)(?<=<!-- {name} -->)(.*?)(?=<!-- end -->)", path.read_text("utf-8")
    )
    path.write_text(f"{before}\n{text}\n{after}", "utf-8")


def command(description, page, tables, parser=None):
    """Print the tables that are asked for. Each is a function of the arguments and their `map`."""
    parser = parser or argparse.ArgumentParser()
    parser.description = description
    parser.add_argument("tables", nargs="*", help=f"by default all of: {', '.join(tables)}")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--write", action="store_true", help=f"put them into docs/{page}")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(tables):
        parser.error(f"unknown tables: {', '.join(unknown)}")
    # A process that is not forked cannot find the functions of a package's __main__.
    with ProcessPoolExecutor(arguments.workers, multiprocessing.get_context("fork")) as pool:
        arguments.map = lambda *work: list(pool.map(*work))
        for name in arguments.tables or tables:
            text = tables[name](arguments)
            print(f"\n{name}\n\n{text}", flush=True)
            if arguments.write:
                publish(page, name, text)
