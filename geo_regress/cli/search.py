"""The `search` command: try every subset of some terms."""

from typing import Any

import click

from geo_regress.cli.runner import run_job
from geo_regress.cli.shared import Command, Flag, flags, report_flags, take
from geo_regress.options import SearchOptions

_EXAMPLES = """\b
Examples:
  geo-regress search stores.gpkg "sales ~ age + log(income) + format + parking"
  geo-regress search soil.shp -y Zinc -x Clay -x pH -x Depth --sign Clay=+"""
_FIRST = ("Search", "Criteria")


@click.command(
    cls=Command,
    params=[
        click.Argument(["path"], metavar="LAYER"),
        click.Argument(["formula"], required=False),
        Flag("Model", "-y", metavar="FIELD", help="Instead of a formula: the field to explain."),
        Flag("Model", "-x", metavar="FIELD", multiple=True, help="A candidate. Repeatable."),
        *sorted(flags(SearchOptions), key=lambda flag: flag.section not in _FIRST),
        *report_flags("Save the findings as an offline page."),
    ],
    epilog=_EXAMPLES,
)
def search(path: str, formula: str | None, **values: Any) -> str:
    """Try every subset of some terms, and recommend a model."""
    from geo_regress.api.running import read_formula
    from geo_regress.api.search import SearchJob

    candidates = read_formula(formula, values["y"], values["x"])
    return run_job(lambda: SearchJob.plan(path, candidates, take(values, SearchOptions)), values)
