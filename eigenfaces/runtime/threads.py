"""Spread work over the cores: by whole photos, faces and blocks, not within small products.

The outermost call gets the threads. Work that already runs in a pool does its own parts in turn.
"""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_MOST_THREADS = 8  # each may hold a decoded photo

_in_pool = ContextVar("in_pool", default=False)
_limited = ContextVar("limited", default=False)

# NumPy parses a file's header with `ast`, which some Pythons (3.11.7) let only one thread use.
reading_arrays = threading.Lock()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Within this context, matrix products use one thread. Never yield inside it.

    BLAS threads wait for each other by spinning. On small products that gains nothing, and on a
    busy machine it is ten times slower. The limit holds for the whole process, and threadpoolctl
    lets only the thread that set it lift it, so it is the main thread's alone to set.
    """
    is_main = threading.current_thread() is threading.main_thread()
    with _blas().limit(limits=1) if is_main and not _limited.get() else nullcontext():
        token = _limited.set(True)
        try:
            yield
        finally:
            _limited.reset(token)


def core_count() -> int:
    """How many threads are worth starting."""
    return 1 if _in_pool.get() else min(os.cpu_count() or 1, _MOST_THREADS)


def even_parts(length: int, fewest: int, most: int) -> list[slice]:
    """Cut a range into parts of about `fewest` to `most`, so that the threads finish together."""
    threads = min(core_count(), length // fewest) if length >= 2 * fewest else 1
    n_parts = threads * math.ceil(length / (threads * most))
    return [slice(length * at // n_parts, length * (at + 1) // n_parts) for at in range(n_parts)]


def in_threads(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    """Like `map`, on every core."""
    with one_blas_thread():
        return list(streamed(work, items))


def side_by_side(
    first: Callable[[], _Item], second: Callable[[], _Result]
) -> tuple[_Item, _Result]:
    """Do two different jobs at once."""
    results: list[Any] = in_threads(lambda job: job(), [first, second])
    return results[0], results[1]


def streamed(
    work: Callable[[_Item], _Result], items: Sequence[_Item]
) -> Generator[_Result, None, None]:
    """Like `in_threads`, but never far ahead of whoever takes the results.

    It is for them to hold `one_blas_thread`, since only they know when they have finished.
    """
    if len(items) < 2 or (threads := min(core_count(), len(items))) < 2:
        yield from map(work, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    def pooled(item: _Item) -> _Result:
        _in_pool.set(True)
        return work(item)

    pending: deque[Future[_Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            pending.append(pool.submit(copy_context().run, pooled, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def _blas() -> Any:
    import numpy  # noqa: F401 - only libraries that are loaded can be found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
