"""The one way in which every task's command runs: plan, check the outputs, work, save, print."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from geo_regress.cli.destinations import Destinations
from geo_regress.cli.shared import style

if TYPE_CHECKING:
    from geo_regress.api.running import Job, Reportable


def run_job(plan: "Callable[[], Job[Reportable]]", values: dict[str, Any]) -> str:
    """What to print. `values` are those of the command's flags."""
    from geo_regress.api.running import View
    from geo_regress.outputs.records import to_json

    destinations, job = Destinations(values), plan()
    destinations.check(job.source, job.inputs)
    found = job.run()
    saved = destinations.save(found)
    full, hints = values.get("full", False), not values.get("no_hints")
    if not values["as_json"]:
        return found._text(View(full, hints, saved.messages, style))
    # This summary has the notes on writing, but lists no files.
    summary = found._text(View(full, hints, list(map(str, saved.notes))))
    return to_json({**found._record(saved.names, saved.notes), "summary": summary})
