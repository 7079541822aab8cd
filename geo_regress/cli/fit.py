"""geo-regress MODEL: one command for each declared model."""

from functools import partial
from typing import Any

import click

from geo_regress.cli.destinations import Destinations, destination_flags
from geo_regress.cli.shared import Command, Flag, as_json, flags, style, take
from geo_regress.options import Model

_EXAMPLES = """\b
Examples:
  geo-regress {name} stores.gpkg "sales ~ age + log(income)" -o fit.gpkg
  geo-regress {name} soil.shp -y Zinc -x "Clay %" --in-place --map map.html

A formula may use + - : * and - 1, I(x^2), poly(x, 2), log, sqrt, C(field) and offset(), with
backticks or [brackets] round odd names. DIST takes a unit (500m, 75km, 2mi); a bare number is in
the layer's own units. Spatial predictors: distance(LAYER), count(LAYER, DIST), inside(LAYER,
FIELD), neighbours(FIELD), area() and length()."""
_FILES = ("map", "report", "save_model", "coefficients", "diagnostics", "save_weights")


def model_command(model: Model) -> click.Command:
    parameters = [
        click.Argument(["path"], metavar="LAYER"),
        click.Argument(["formula"], required=False),
        Flag("Model", "-y", metavar="FIELD", help="Instead of a formula: the field to explain."),
        Flag("Model", "-x", metavar="FIELD", multiple=True, help="A predictor. Repeatable."),
        *flags(model.options),
        *destination_flags(_FILES),
    ]
    return Command(
        model.name,
        params=parameters,
        callback=partial(_run, model),
        help=model.help,
        epilog=_EXAMPLES.format(name=model.name),
    )


def _run(model: Model, path: str, formula: str | None, **values: Any) -> str:
    from geo_regress.api.models import Job
    from geo_regress.outputs.records import result_record
    from geo_regress.outputs.summaries.fit import summary

    destinations = Destinations(values)
    job = Job.plan(model.name, path, formula, values["y"], values["x"], take(values, model.options))
    destinations.check(job.source, job.inputs)
    fit = job.run()
    saved = destinations.save(fit)
    text = partial(summary, fit, full=values["full"], shell=True)
    if values["as_json"]:
        return as_json(result_record(fit, saved.names, saved.notes), text, saved.notes)
    return text(written=saved.messages, style=style)
