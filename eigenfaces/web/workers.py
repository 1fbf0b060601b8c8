"""The few threads that do the heavy work, whichever of the server's many took the request.

Every thread that finds faces or fits a model keeps a detector and a pool of freed memory of its
own. Using always the same few keeps memory flat, and limits how many photos are decoded at once.
"""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, TypeVar

from werkzeug.exceptions import Conflict, TooManyRequests

from eigenfaces.runtime.progress import Progress
from eigenfaces.runtime.threads import core_count

MOST_CHANGES = 12  # running or waiting; each holds one of the server's threads
_MOST_READERS = 4
_Result = TypeVar("_Result")


class Workers:
    """Changes run one at a time, and photos are read beside them.

    Attributes
    ----------
    progress : dict or None
        The `task`, and the steps `done` and in `total`, of the change that is under way.
    """

    def __init__(self) -> None:
        self.progress: dict[str, Any] | None = None
        self._readers = ThreadPoolExecutor(min(core_count(), _MOST_READERS))
        self._searcher = ThreadPoolExecutor(1)
        self._changer = ThreadPoolExecutor(1)
        self._places = threading.Semaphore(MOST_CHANGES)

    def read(self, work: Callable[[], _Result]) -> _Result:
        """Run work that decodes a photo."""
        return _result(self._readers.submit(work))

    def search(self, work: Callable[[], _Result]) -> _Result:
        """Run work on all the faces of the folder."""
        return _result(self._searcher.submit(work))

    def change(self, work: Callable[[Progress], _Result]) -> _Result:
        """Run work that changes the model, once earlier changes are done."""
        if not self._places.acquire(blocking=False):
            raise TooManyRequests("too many changes are waiting; try again when they are done")
        try:
            return _result(self._changer.submit(self._reporting, work))
        finally:
            self._places.release()

    def close(self) -> None:
        """Finish the work that is under way, and refuse what waits."""
        for pool in (self._changer, self._searcher, self._readers):
            pool.shutdown(cancel_futures=True)

    def _reporting(self, work: Callable[[Progress], _Result]) -> _Result:
        def report(task: str, done: int, total: int) -> None:
            self.progress = {"task": task, "done": done, "total": total}

        report("Opening the model", 0, 0)
        try:
            return work(report)
        finally:
            self.progress = None


def _result(future: Future[_Result]) -> _Result:
    try:
        return future.result()
    except CancelledError as error:
        raise Conflict("the server is stopping, so nothing was done") from error
