"""Spread work over the cores: by whole photos, faces and blocks, not within small products."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_MOST_THREADS = 8  # each may hold a decoded photo


_limit = ExitStack()
_limit_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Within this context, matrix products use one thread.

    BLAS threads wait for each other by spinning. On small products that gains nothing, and on a
    busy machine it is ten times slower. The limit holds for the whole process, and threadpoolctl
    lets only the thread that set it lift it, so it is the main thread's alone to set.
    """
    global _limit_users
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    if not _limit_users:
        _limit.enter_context(_blas().limit(limits=1))
    _limit_users += 1  # generators may leave in another order than they came
    try:
        yield
    finally:
        _limit_users -= 1
        if not _limit_users:
            _limit.close()


def core_count() -> int:
    """How many threads are worth starting."""
    return min(os.cpu_count() or 1, _MOST_THREADS)


def in_threads(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> Iterator[_Result]:
    """Like `map`, on every core, and never far ahead of whoever takes the results."""
    with one_blas_thread():
        yield from _in_pool(work, items) if len(items) > 1 else map(work, items)


def _in_pool(work: Callable[[_Item], _Result], items: Sequence[_Item]) -> Iterator[_Result]:
    from concurrent.futures import Future, ThreadPoolExecutor

    threads = core_count()
    pending: deque[Future[_Result]] = deque()
    pool = ThreadPoolExecutor(threads)
    try:
        for item in items:
            pending.append(pool.submit(work, item))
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
