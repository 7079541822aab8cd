"""Lets `python -m geo_regress` stand for the `geo-regress` command."""

from geo_regress.cli import run

if __name__ == "__main__":
    run()
