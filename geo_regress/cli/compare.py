"""The `compare` command: set models side by side."""

from typing import Any

import click

from geo_regress.cli.runner import run_job
from geo_regress.cli.shared import Command, flags, report_flags, take
from geo_regress.options import CompareOptions

_EXAMPLES = """\b
Examples:
  geo-regress compare stores.gpkg "sales ~ income" "sales ~ income + age"
  geo-regress compare first.json second.json --report compare.html

A MODEL is a formula, which needs the LAYER, or a file from --save-model. A formula may start with
the command that should fit it, as in "lag: sales ~ income"."""


@click.command(
    cls=Command,
    params=[
        click.Argument(["models"], metavar="[LAYER] MODEL MODEL...", nargs=-1, required=True),
        *flags(CompareOptions),
        *report_flags("Save the tables and a chart of intervals as an offline page."),
    ],
    epilog=_EXAMPLES,
)
def compare(models: tuple[str, ...], **values: Any) -> str:
    """Set formulas or saved models side by side, and rank them."""
    from geo_regress.api.compare import CompareJob

    return run_job(lambda: CompareJob.plan(models, take(values, CompareOptions)), values)
