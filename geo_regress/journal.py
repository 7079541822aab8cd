"""What a running task reports, step by step, and the way to stop it.

Tasks call `step` and `tell`. An interface wraps a task in `listening` to show them.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event

from geo_regress.errors import GeoRegressError
from geo_regress.notes import Note


class Cancelled(GeoRegressError):
    """The task was asked to stop, and has written nothing."""


@dataclass(frozen=True)
class Step:
    """The start of a piece of work, or progress through it."""

    label: str
    share: float | None = None
    """How much of it is done, from 0 to 1, if that is known."""
    seconds_left: float | None = None


Listener = Callable[[Step | Note], None]
_listeners: ContextVar[tuple[tuple[Listener, Event | None], ...]] = ContextVar(
    "listeners", default=()
)


@contextmanager
def listening(listener: Listener, cancel: Event | None = None) -> Iterator[None]:
    """Follow the progress of the tasks in a `with` block, and stop them if need be.

    Parameters
    ----------
    listener : callable
        Gets each `Step`, and each `Note` on a file that was saved.
    cancel : threading.Event, optional
        Once it is set, from any thread, the next step raises `Cancelled`.

    Examples
    --------
    >>> import geo_regress as gr
    >>> steps = []
    >>> with gr.listening(steps.append):
    ...     fit = gr.ols("stores.gpkg", "sales ~ income")
    >>> steps[0].label
    'Reading stores'
    """
    token = _listeners.set((*_listeners.get(), (listener, cancel)))
    try:
        yield
    finally:
        _listeners.reset(token)


def step(label: str, share: float | None = None, seconds_left: float | None = None) -> None:
    for listener, _ in _listeners.get():
        listener(Step(label, share, seconds_left))
    stop_if_cancelled()


def stop_if_cancelled() -> None:
    if any(cancel and cancel.is_set() for _, cancel in _listeners.get()):
        raise Cancelled("Cancelled. Nothing was changed.")


def tell(note: Note) -> None:
    """Say what a saved file holds. With no one listening, as in a script, that is logged."""
    for listener, _ in _listeners.get():
        listener(note)
    if not _listeners.get():
        import logging  # Here, because --help has no need of it.

        logging.getLogger("geo_regress").warning(note.message)
