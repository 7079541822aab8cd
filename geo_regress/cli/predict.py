"""The `predict` command: apply a saved model, or ask what if."""

from pathlib import Path
from typing import Any

import click

from geo_regress.cli.destinations import destination_flags
from geo_regress.cli.runner import run_job
from geo_regress.cli.shared import Command, flags, take
from geo_regress.errors import UsageError
from geo_regress.options import PredictOptions

_FILES = ("map", "report")
_EXAMPLES = """\b
Examples:
  geo-regress predict model.json sites.gpkg -o forecast.gpkg --map map.html
  geo-regress predict model.json income=52000 age=34
  geo-regress predict model.json countries.gpkg --set "gdp = gdp * 1.5"
  geo-regress predict model.json stores.gpkg --with transit=planned.shp"""


@click.command(
    cls=Command,
    params=[
        click.Argument(["path"], metavar="MODEL.json"),
        click.Argument(["inputs"], metavar="LAYER | FIELD=VALUE...", nargs=-1, required=True),
        *flags(PredictOptions),
        *destination_flags(_FILES),
    ],
    epilog=_EXAMPLES,
)
def predict(path: str, inputs: tuple[str, ...], **values: Any) -> str:
    """Apply a saved model to a layer or values, or ask what if."""
    from geo_regress.api.predict import PredictJob, load_model

    options = take(values, PredictOptions)
    return run_job(lambda: PredictJob.plan(load_model(path), _data(inputs), options), values)


def _data(inputs: tuple[str, ...]) -> str | dict[str, str]:
    if len(inputs) == 1 and ("=" not in inputs[0] or Path(inputs[0]).exists()):
        return inputs[0]
    if strays := [text for text in inputs if "=" not in text]:
        raise UsageError(f"Give one layer, or values written as FIELD=VALUE, not '{strays[0]}'.")
    typed = {name.strip(): value for name, _, value in (text.partition("=") for text in inputs)}
    if len(typed) < len(inputs):
        raise UsageError("A field is given two values. Give each once, or put the cases in a CSV.")
    return typed
