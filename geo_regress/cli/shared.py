"""Flags made from the declared options, and the `Command` that shows progress and errors."""

from itertools import pairwise
from typing import Any

import click

from geo_regress.cli import progress
from geo_regress.errors import DataError, GeoRegressError, UsageError
from geo_regress.notes import printable
from geo_regress.options import Options, PageOptions, flag

_STYLES: dict[str, dict[str, Any]] = {
    "heading": {"bold": True},
    "pass": {"fg": "green"},
    "warn": {"fg": "yellow"},
    "fail": {"fg": "red", "bold": True},
    "not_applicable": {"dim": True},
}
_ONE_VALUE = {
    "y": "A model explains one field: run it once for each, and name predictors with -x.",
    "where": "Join the conditions in one, with AND.",
}


class Flag(click.Option):
    """An option that is listed under a section of the help."""

    def __init__(self, section: str, *names: str, **settings: Any) -> None:
        super().__init__(names, **settings)
        self.section = section


class Command(click.Command):
    """Shows progress while it runs, and turns our errors into one message and an exit status."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                section = parameter.section if isinstance(parameter, Flag) else "Help"
                sections.setdefault(section, []).append(record)
        for section, records in sections.items():
            with formatter.section(section):
                formatter.write_dl(records, col_max=24)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Left to itself, click lets the last of two values replace the first without a word."""
        for word, following in pairwise(args):
            if word == "--xy" and "," in following and " " not in following:
                raise click.UsageError(f"--xy takes two names: --xy {following.replace(',', ' ')}")
        given = self.make_parser(ctx).parse_args(list(args))[2]
        for option in given:
            takes_one = isinstance(option, Flag) and not (option.multiple or option.is_flag)
            if takes_one and given.count(option) > 1 and not ctx.resilient_parsing:
                remedy = _ONE_VALUE.get(option.name or "", "Give it once.")
                ctx.meta["refusal"] = UsageError(f"{option.opts[0]} is given twice. {remedy}")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        error: GeoRegressError
        as_lines = ctx.params.pop("progress", False)
        try:
            with progress.lines() if as_lines else progress.spinner():
                if "refusal" in ctx.meta:
                    raise ctx.meta["refusal"]
                text = super().invoke(ctx)
        except GeoRegressError as raised:
            error = raised
        except MemoryError:
            error = DataError("The job ran out of memory. Use fewer terms, neighbours or features.")
        else:
            click.echo(text)
            return
        if as_lines:
            progress.send(error=printable(error))
        else:
            click.echo(f"{style('Error:', 'fail')} {printable(error)}", err=True)
        ctx.exit(error.exit_status)


def flags(options: type[Options]) -> list[Flag]:
    """A flag for each declared option. One that is not given comes through as None or empty."""
    kinds: dict[str, dict[str, Any]] = {
        "field_pair": {"nargs": 2},
        "pairs": {"multiple": True},
        "texts": {"multiple": True},
        "layers": {"multiple": True},
        "flag": {"is_flag": True},
        "flag_or_text": {"is_flag": False, "flag_value": True, "type": click.UNPROCESSED},
    }
    return [
        Flag(
            option.section,
            flag(member.name),
            member.name,
            metavar=option.metavar or None,
            help=option.help + (f" Default: {member.default}." if member.default else ""),
            **kinds.get(option.kind, {}),
        )
        for member, option in options.declared()
    ]


def json_flag() -> Flag:
    return Flag("Output", "--json", "as_json", is_flag=True, help="Print JSON instead of text.")


def script_flags() -> list[Flag]:
    """For a program that runs a long command."""
    help = "Report progress and errors as lines of JSON on standard error."
    reads = "A file or FILE#LAYER that the calling program reads, and no output may replace."
    writes = "One that the calling program will write, and that may replace no input."
    return [
        json_flag(),
        Flag("Output", "--progress", is_flag=True, help=help),
        Flag("Output", "--also-reads", metavar="FILE", multiple=True, help=reads),
        Flag("Output", "--also-writes", metavar="FILE", multiple=True, help=writes),
    ]


def report_flags(help: str) -> list[Flag]:
    """For a command whose one output is a report with no map."""
    return [
        Flag("Output", "--report", metavar="FILE", help=help),
        Flag("Output", "--open", is_flag=True, help="Open the report in a browser."),
        overwrite_flag(),
        *script_flags(),
    ]


def take(values: dict[str, Any], options: type[Options]) -> dict[str, Any]:
    """The values of one set of options."""
    return {
        member.name: values[member.name]
        for member, _ in options.declared()
        if member.name in values
    }


def overwrite_flag() -> Flag:
    return Flag("Output", "--overwrite", is_flag=True, help="Replace output files that exist.")


def page_options(values: dict[str, Any], *page_flags: str) -> dict[str, Any]:
    """The values of the page options, which make sense only beside a flag that saves a page."""
    options = take(values, PageOptions)
    given = [name for name, value in options.items() if value]
    if given and all(values[name] is None for name in page_flags):
        pages = " or ".join(f"{flag(name)} FILE" for name in page_flags)
        raise UsageError(f"{flag(given[0])} applies to a page. Add {pages}.")
    return options


def style(text: str, role: str) -> str:
    """Colour for a terminal. `click.echo` strips it in a pipe."""
    return click.style(text, **_STYLES[role])
