"""What the latest changes did, so that one can be taken back, or its lost answer fetched again."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from werkzeug.exceptions import Conflict

from eigenfaces.model.container import locked
from eigenfaces.model.figure_folder import erase_figures
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.web.live_model import LiveModel
from eigenfaces.web.refusals import Answer
from eigenfaces.web.splits import Splits
from eigenfaces.web.workers import MOST_CHANGES


class _State(NamedTuple):
    version: str  # of the model's file
    splits: list[str]


class _Step(NamedTuple):
    action: str
    model: Recognizer | None  # from before, or None if there was no file
    before: _State
    after: _State


class History:
    """Keeps the whole model and the splits from before the last action, to undo it exactly.

    An action is what the user did once. It may take several requests, which all carry its id.
    """

    def __init__(self, live: LiveModel) -> None:
        self.answers: deque[tuple[str, Answer]] = deque(maxlen=MOST_CHANGES)
        self._live, self._splits = live, Splits(live.path)
        self._step: _Step | None = None

    def undoable(self) -> str | None:
        """The id of the last action, unless something else has made a change since."""
        step = self._step
        return step.action if step and step.after == self._state() else None

    @contextmanager
    def recording(self, action: str) -> Iterator[None]:
        """Around a change of the model or the splits. One without an id cannot be undone."""
        with locked(self._live.path):
            state = before = self._state()
            model = self._live.snapshot().model if state.version and action else None
            if self._step and self.undoable() == action:
                model, before = self._step.model, self._step.before
            yield
            if (after := self._state()) != state:
                self._step = _Step(action, model, before, after) if action else None

    def undo(self, action: str) -> Recognizer | None:
        """Put back what was before this action, and return its model. Call it while `recording`."""
        if not (step := self._step) or self.undoable() != action:
            raise Conflict("the model has changed since, so that can no longer be undone")
        if step.before.version == step.after.version:
            self._splits.write(step.before.splits)
        elif step.model:
            step.model.save(self._live.path)
        else:
            erase_figures(self._live.path)
            self._live.path.resolve().unlink()
        return step.model

    def _state(self) -> _State:
        return _State(self._live.version(), self._splits.lines())
