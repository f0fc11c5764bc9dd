"""`python -m evotell` is the `evotell` command."""

from evotell.cli import main

if __name__ == "__main__":
    main()
