"""The `explore` command: describe fields before a fit."""

from typing import Any

import click

from geo_regress.cli.runner import run_job
from geo_regress.cli.shared import (
    Command,
    Flag,
    flags,
    overwrite_flag,
    script_flags,
    take,
)
from geo_regress.options import PageOptions, SpatialOptions


@click.command(
    cls=Command,
    params=[
        click.Argument(["path"], metavar="LAYER"),
        click.Argument(["fields"], metavar="[FIELD]...", nargs=-1),
        *flags(SpatialOptions),
        Flag("Output", "--report", metavar="FILE", help="Save maps and charts as an offline page."),
        overwrite_flag(),
        *script_flags(),
        *flags(PageOptions),
    ],
    epilog="\b\nExample:\n  geo-regress explore stores.gpkg sales income --report explore.html",
)
def explore(path: str, fields: tuple[str, ...], **values: Any) -> str:
    """Describe fields, and their patterns, before a fit."""
    from geo_regress.api.explore import ExploreJob

    return run_job(lambda: ExploreJob.plan(path, fields, take(values, SpatialOptions)), values)
