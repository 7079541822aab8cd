"""Progress on standard error: a spinner for a person, or lines of JSON for a program."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from geo_regress.journal import Step, listening
from geo_regress.version import __version__


def send(**event: object) -> None:
    click.echo(json.dumps(event), err=True)


@contextmanager
def lines() -> Iterator[None]:
    """The version comes first, so that the reader knows what it is talking to."""

    def show(step: Step) -> None:
        if step.share is None:
            send(step=step.label)
        else:
            send(step=step.label, percent=int(100 * step.share))

    send(version=__version__)
    with listening(show):
        yield


@contextmanager
def spinner() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.text import Text

    with (
        Console(stderr=True).status("Starting") as status,
        listening(lambda step: status.update(Text(in_words(step)))),
    ):
        yield


def in_words(step: Step) -> str:
    """As the spinner shows it.

    >>> in_words(Step("Searching", 0.25, 150))
    'Searching: 25%, about 2 min left'
    """
    text = step.label if step.share is None else f"{step.label}: {int(100 * step.share)}%"
    if (left := step.seconds_left) is None:
        return text
    return f"{text}, about {f'{left:.0f} s' if left < 90 else f'{left / 60:.0f} min'} left"
