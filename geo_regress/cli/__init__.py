"""The command line. Commands import the library only once they run, so that help is instant."""

import gc
import io
import os
import sys

import click

from geo_regress import __version__
from geo_regress.cli.compare import compare
from geo_regress.cli.explore import explore
from geo_regress.cli.fields import fields
from geo_regress.cli.fit import model_command
from geo_regress.cli.plugin_installer import qgis_plugin
from geo_regress.cli.predict import predict
from geo_regress.cli.search import search
from geo_regress.options import MODELS, VERBATIM


@click.group(
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog='\b\nExample:\n  geo-regress ols stores.gpkg "sales ~ income" -o fit.gpkg --map m.html',
)
@click.version_option(__version__, prog_name="geo-regress")
def main() -> None:
    """Regression on GIS layers: new fields, plain verdicts and a residual map."""


_MODELS = map(model_command, MODELS.values())
for command in (fields, explore, *_MODELS, search, compare, predict, qgis_plugin):
    main.add_command(command)


def run() -> None:
    """Run one command as a whole process."""
    # Collecting cycles during imports, and freeing each object at exit, would take a fifth of a
    # small job's time. Every file is closed and synced before a command returns.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a file or pipe its own code page, which lacks most letters.
            encoding = None if stream.isatty() or "PYTHONIOENCODING" in os.environ else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    arguments = sys.argv[2:] if sys.argv[1:2] == [VERBATIM] else sys.argv[1:]
    try:
        # Left to itself on Windows, click would expand * and %NAME% in a formula.
        main(arguments, prog_name="geo-regress", windows_expand_args=False)
    except SystemExit as done:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(int(done.code or 0))
