"""geo-regress predict"""

from functools import partial
from pathlib import Path
from typing import Any

import click

from geo_regress.cli.destinations import Destinations, destination_flags
from geo_regress.cli.shared import Command, as_json, flags, style, take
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
    from geo_regress.api.predict import load_model
    from geo_regress.outputs.summaries.predict import prediction_record, prediction_summary

    destinations, model = Destinations(values), load_model(path)
    source, options = model.plan(_data(inputs), take(values, PredictOptions))
    destinations.check(source, model.inputs(source, options))
    prediction = model.run(source, options)
    saved = destinations.save(prediction)
    text = partial(prediction_summary, prediction, full=values["full"])
    if values["as_json"]:
        return as_json(prediction_record(prediction, saved.names, saved.notes), text, saved.notes)
    return text(written=saved.messages, style=style)


def _data(inputs: tuple[str, ...]) -> str | dict[str, str]:
    if len(inputs) == 1 and ("=" not in inputs[0] or Path(inputs[0]).exists()):
        return inputs[0]
    if strays := [text for text in inputs if "=" not in text]:
        raise UsageError(f"Give one layer, or values written as FIELD=VALUE, not '{strays[0]}'.")
    typed = {name.strip(): value for name, _, value in (text.partition("=") for text in inputs)}
    if len(typed) < len(inputs):
        raise UsageError("A field is given two values. Give each once, or put the cases in a CSV.")
    return typed
