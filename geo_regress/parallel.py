"""Running independent blocks of work on every core, or on a Dask cluster."""

import os
import pickle
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from geo_regress.errors import DataError, UsageError
from geo_regress.journal import step

Answer = TypeVar("Answer")
CONNECT_SECONDS = 3
WORKER_SECONDS = 30
_TASKS_PER_THREAD = 3

_client: ContextVar[Any] = ContextVar("client", default=None)


def map_blocks(
    function: Callable[..., Answer],
    blocks: Iterable[Any],
    *,
    shared: Sequence[Any] = (),
    label: str = "Working",
    stays_here: bool = False,
) -> list[Answer]:
    """`function(block, *shared)` for each block, in order.

    The function must be importable and change none of its arguments, so that any worker can run
    a block, and run it again. It should spend its time in calls that release the GIL. Work that
    `stays_here` is not worth sending to a cluster.
    """
    blocks, answers, start = list(blocks), [], time.monotonic()
    run = _on_threads if stays_here or _client.get() is None else _on_cluster
    with closing(run(function, blocks, shared)) as finished:
        for answer in finished:
            answers.append(answer)
            done, spent = len(answers) / len(blocks), time.monotonic() - start
            step(label, done, spent / done - spent if spent > 1 else None)
    return answers


@contextmanager
def running_on(scheduler: Any) -> Iterator[None]:
    """Send blocks to a `distributed.Client`, or to the scheduler at an address. None is here."""
    if scheduler is None:
        yield
        return
    try:
        import distributed
    except ImportError:
        raise UsageError(
            "--scheduler needs Dask. Install it with: pip install distributed"
        ) from None
    is_ours = not isinstance(scheduler, distributed.Client)
    try:
        client = (
            distributed.Client(str(scheduler), timeout=CONNECT_SECONDS, set_as_default=False)
            if is_ours
            else scheduler
        )
    except (OSError, ValueError):
        raise DataError(
            f"No Dask scheduler answers at {scheduler}. Check the address, such as "
            "tcp://127.0.0.1:8786, and that the scheduler is running."
        ) from None
    token = _client.set(client)
    try:
        yield
    finally:
        _client.reset(token)
        if is_ours:
            client.close()


def _on_threads(function: Callable[..., Answer], blocks: list[Any], shared: Sequence[Any]) -> Any:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if len(blocks) < 2 or cores == 1:
        yield from (function(block, *shared) for block in blocks)
        return
    # Each thread has a block of its own, so the linear algebra must not start threads too.
    with one_thread():
        pool = ThreadPoolExecutor(cores)
        try:
            yield from pool.map(lambda block: function(block, *shared), blocks)
        finally:
            pool.shutdown(cancel_futures=True)  # Ctrl-C waits for the running blocks alone.


def one_thread() -> AbstractContextManager[Any]:
    """Keeps linear algebra on the calling thread. Idle BLAS threads spin, and slow ours down."""
    return _thread_pools().limit(limits=1)


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _on_cluster(function: Callable[..., Answer], blocks: list[Any], shared: Sequence[Any]) -> Any:
    import distributed

    client, futures = _client.get(), []
    try:
        client.wait_for_workers(1, timeout=WORKER_SECONDS)
        size = len(blocks) // (_TASKS_PER_THREAD * max(sum(client.nthreads().values()), 1)) + 1
        with warnings.catch_warnings(action="ignore"):  # Dask would rather have data scattered.
            # Each batch carries the shared part. As a dependency it would travel less, but Dask
            # can deadlock when a worker dies while another is fetching from it.
            common = pickle.dumps(shared)
            for start in range(0, len(blocks), size):
                work = pickle.dumps((function, blocks[start : start + size]))
                futures.append(client.submit(_run_batch, work, common, pure=False))
        for future in futures:
            yield from future.result()
    except (OSError, CancelledError, ImportError, distributed.KilledWorker) as error:
        raise DataError(
            f"The Dask cluster could not do the work ({str(error)[:120] or 'it went away'}). "
            "Check that it has workers, each with this version of geo-regress."
        ) from None
    finally:
        for future in futures:
            future.release()


def _run_batch(work: bytes, common: bytes) -> list[Any]:
    """Dask would take tuples and lists among the blocks for tasks, so they travel as bytes."""
    (function, blocks), shared = pickle.loads(work), pickle.loads(common)
    return [function(block, *shared) for block in blocks]
