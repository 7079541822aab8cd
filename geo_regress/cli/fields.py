"""The `fields` command: list a file's layers and fields."""

from typing import Any

import click

from geo_regress.cli.shared import Command, flags, json_flag, style
from geo_regress.options import SourceOptions


@click.command(
    cls=Command,
    params=[click.Argument(["path"], metavar="LAYER"), *flags(SourceOptions), json_flag()],
    epilog="\b\nExample:\n  geo-regress fields stores.gpkg",
)
def fields(path: str, as_json: bool, **options: Any) -> str:
    """List a file's layers and fields, with type, nulls and range."""
    from geo_regress.api.fields import describe
    from geo_regress.outputs.records import to_json
    from geo_regress.outputs.summaries.fields import inventory

    described = describe(path, options)
    return (
        to_json({"layers": list(map(vars, described))}) if as_json else inventory(described, style)
    )
