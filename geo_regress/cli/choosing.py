"""What `search` and `compare` share: a report with no map, and text or JSON."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from geo_regress.cli.destinations import Destinations
from geo_regress.cli.shared import Flag, as_json, overwrite_flag, script_flags, style

if TYPE_CHECKING:
    from geo_regress.api.choosing import CompareJob, SearchJob


def report_flags(help: str) -> list[Flag]:
    return [
        Flag("Output", "--report", metavar="FILE", help=help),
        Flag("Output", "--open", is_flag=True, help="Open the report in a browser."),
        overwrite_flag(),
        *script_flags(),
    ]


def finish(
    job: "SearchJob | CompareJob", summary: Callable[..., str], values: dict[str, Any]
) -> str:
    """Check the report's path, run the job, and return what to print."""
    destinations = Destinations(values)
    destinations.check(job.source, job.inputs)
    found = job.run()
    written = destinations.save(found).messages
    if values["as_json"]:
        return as_json(found.to_dict(), partial(summary, found, shell=True))
    return summary(found, shell=True, written=written, style=style)
