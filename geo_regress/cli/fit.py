"""geo-regress MODEL: one command for each declared model."""

from functools import partial
from typing import Any

import click

from geo_regress.cli.destinations import destination_flags
from geo_regress.cli.runner import run_job
from geo_regress.cli.shared import Command, Flag, flags, take
from geo_regress.options import ModelKind

_EXAMPLES = """\b
Examples:
{examples}

A formula may use + - : * and - 1, I(x^2), poly(x, 2), log, sqrt, C(field) and offset(), with
backticks or [brackets] round odd names. DIST takes a unit (500m, 75km, 2mi); a bare number is in
the layer's own units. Spatial predictors: distance(LAYER), count(LAYER, DIST), inside(LAYER,
FIELD), neighbours(FIELD), area() and length()."""
_FILES = ("map", "report", "save_model", "coefficients", "diagnostics", "save_weights")


def model_command(model: ModelKind) -> click.Command:
    parameters = [
        click.Argument(["path"], metavar="LAYER"),
        click.Argument(["formula"], required=False),
        Flag("Model", "-y", metavar="FIELD", help="Instead of a formula: the field to explain."),
        Flag("Model", "-x", metavar="FIELD", multiple=True, help="A predictor. Repeatable."),
        *flags(model.options),
        *destination_flags(_FILES),
        Flag("Output", "--no-hints", is_flag=True, help="Suggest a next step only for a check."),
    ]
    return Command(
        model.name,
        params=parameters,
        callback=partial(_run, model),
        help=model.help,
        epilog=_EXAMPLES.format(
            examples="\n".join(
                f"  geo-regress {model.name} {each}" for each in model.shell_examples
            )
        ),
    )


def _run(model: ModelKind, path: str, formula: str | None, **values: Any) -> str:
    from geo_regress.api.fit import FitJob
    from geo_regress.api.running import read_formula

    parsed, options = read_formula(formula, values["y"], values["x"]), take(values, model.options)
    return run_job(lambda: FitJob.plan(model, path, parsed, options), values)
