"""What the latest changes did, so that one can be taken back, or its lost answer fetched again."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from werkzeug.exceptions import Conflict

from eigenfaces.model.container import locked
from eigenfaces.model.figure_folder import erase_figures
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.web.live_model import LiveModel
from eigenfaces.web.refusals import Answer
from eigenfaces.web.workers import MOST_CHANGES


@dataclass(frozen=True)
class _Step:
    action: str
    before: Recognizer | None  # None if there was no file
    version: str  # of the file afterwards


class History:
    """Keeps the whole model from before the last action, which makes undoing it exact.

    An action is what the user did once. It may take several requests, which all carry its id.
    """

    def __init__(self, live: LiveModel) -> None:
        self.answers: deque[tuple[str, Answer]] = deque(maxlen=MOST_CHANGES)
        self._live = live
        self._step: _Step | None = None

    def undoable(self) -> str | None:
        """The id of the last action, unless something else has changed the model since."""
        step = self._step
        return step.action if step and step.version == self._live.version() else None

    @contextmanager
    def recording(self, action: str) -> Iterator[None]:
        """Around a change of the model's file. One without an id cannot be undone."""
        with locked(self._live.path):
            version, goes_on = self._live.version(), self.undoable() == action
            before = self._live.snapshot().model if version and action else None
            if goes_on and self._step:
                before = self._step.before
            yield
            if (after := self._live.version()) != version:
                self._step = _Step(action, before, after) if action else None

    def undo(self, action: str) -> Recognizer | None:
        """Put back the model from before this action, and return it. Call it while `recording`."""
        if not self._step or self.undoable() != action:
            raise Conflict("the model has changed since, so that can no longer be undone")
        if before := self._step.before:
            before.save(self._live.path)
        else:
            erase_figures(self._live.path)
            self._live.path.resolve().unlink()
        return before
