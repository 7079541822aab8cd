"""A run's outputs are all finished aside, and only then put in place.

Each writer joins the delivery that is under way, or else makes one for its own file.
"""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from geo_regress.errors import DataError
from geo_regress.journal import stop_if_cancelled
from geo_regress.layers import atomic
from geo_regress.layers.source import Source
from geo_regress.notes import listing

_current: ContextVar["Delivery | None"] = ContextVar("delivery", default=None)


@dataclass
class Delivery:
    installs: list[tuple[Path, Callable[[], None]]] = field(default_factory=list)
    """Each output, and the step that puts it in place."""
    afterwards: list[Callable[[], object]] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)

    def stage(self, path: Path) -> Path:
        """A path with the same name in a hidden folder on the same disk."""
        self.folders.append(atomic.hidden_folder_beside(path))
        return self.folders[-1] / path.name


@contextmanager
def delivering() -> Iterator[Delivery]:
    """Put the block's outputs in place as it ends. An error says which of them were written."""
    if (joined := _current.get()) is not None:
        yield joined
        return
    delivery, written = Delivery(), list[Path]()
    token = _current.set(delivery)
    try:
        yield delivery
        stop_if_cancelled()
        for path, install in delivery.installs:
            with atomic.explained(path):
                install()
            written.append(path)
    except DataError as error:
        if written:
            unwritten = [path for path, _ in delivery.installs[len(written) :]]
            account = f"Written: {listing(written, 99)}. Not written: {listing(unwritten, 99)}."
        elif isinstance(error, atomic.HalfWrittenError):
            raise
        else:
            account = "Nothing was changed."
        raise DataError(f"{error} {account}") from error
    finally:
        _current.reset(token)
        for folder in delivery.folders:
            shutil.rmtree(folder, ignore_errors=True)
    for step in delivery.afterwards:
        step()


@contextmanager
def staging(path: Path, install: Callable[[Path], None], *, flushes: bool = True) -> Iterator[Path]:
    """A path to write aside. When the whole run has succeeded, `install` is called with it."""
    with delivering() as delivery, atomic.explained(path):
        staged = delivery.stage(path)
        yield staged
        if staged.is_file() and flushes:
            atomic.flush(staged)
        delivery.installs.append((path, lambda: install(staged)))


@contextmanager
def replacing(path: Path, *, overwrite: bool, made_from: Source | None = None) -> Iterator[Path]:
    """`staging` for one file. What it is `made_from` must stay as it is until the last moment."""

    def install(staged: Path) -> None:
        with atomic.locked([path] if overwrite else []):
            if made_from is not None:
                made_from.require_untouched()
            atomic.move_into_place(staged, path, overwrite=overwrite)

    with staging(path, install) as staged:
        yield staged
