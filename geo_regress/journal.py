"""What a running task reports, step by step, and the way to stop it.

Tasks call `step` and `tell`. An interface wraps a task in `listening` and `collecting`.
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


Listener = Callable[[Step], object]
_listeners: ContextVar[tuple[tuple[Listener | None, Event | None], ...]] = ContextVar(
    "listeners", default=()
)
_notes: ContextVar[list[Note] | None] = ContextVar("notes", default=None)


@contextmanager
def listening(listener: Listener | None = None, cancel: Event | None = None) -> Iterator[None]:
    """Follow the progress of the tasks in a `with` block, and stop them if need be.

    It holds for tasks started in this thread. A pool's workers each need their own block.

    Parameters
    ----------
    listener : callable, optional
        Gets each `Step`.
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
        if listener:
            listener(Step(label, share, seconds_left))
    stop_if_cancelled()


def stop_if_cancelled() -> None:
    if any(cancel and cancel.is_set() for _, cancel in _listeners.get()):
        raise Cancelled("Cancelled. Nothing was changed.")


@contextmanager
def collecting() -> Iterator[list[Note]]:
    """Gather what the block has to `tell`, for a command to print."""
    token = _notes.set(notes := list[Note]())
    try:
        yield notes
    finally:
        _notes.reset(token)


def tell(note: Note) -> None:
    """Say what a saved file holds. With no one collecting, as in a script, that is logged."""
    if (notes := _notes.get()) is not None:
        notes.append(note)
        return
    import logging  # Here, because --help has no need of it.

    logging.getLogger("geo_regress").warning(note.message)
