"""geo-regress explore"""

from functools import partial
from typing import Any

import click

from geo_regress.cli.destinations import Destinations
from geo_regress.cli.shared import (
    Command,
    Flag,
    as_json,
    flags,
    overwrite_flag,
    script_flags,
    style,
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
    from geo_regress.api.explore import Survey
    from geo_regress.outputs.summaries.explore import exploration_summary

    destinations = Destinations(values)
    survey = Survey.plan(path, fields, take(values, SpatialOptions))
    destinations.check(survey.source, survey.inputs)
    found = survey.run()
    saved = destinations.save(found)
    if values["as_json"]:
        return as_json(found.to_dict(), partial(exploration_summary, found), saved.notes)
    return exploration_summary(found, saved.messages, style)
