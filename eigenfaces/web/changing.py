"""How a route makes a change: in its turn, with its notices, and on the record."""

from collections.abc import Callable
from typing import Any

from flask import request

from eigenfaces.errors import EigenfacesError, collecting_notices
from eigenfaces.runtime.progress import Progress
from eigenfaces.web import context
from eigenfaces.web.refusals import Answer, refusal

Work = Callable[[Progress], dict[str, Any]]


def change(work: Work) -> Answer:
    """Do the work once earlier changes are done, and add the notices to its answer."""
    history, id = context.history(), request.headers.get("X-Change", "")

    def noting(progress: Progress) -> Answer:
        with collecting_notices() as notices:
            try:
                answer, status = work(progress), 200
            except EigenfacesError as error:  # the notices say what was wrong with each photo
                answer, status = refusal(error)
        told = [{"message": str(each), "path": each.path and str(each.path)} for each in notices]
        history.answers.append((id, outcome := (answer | {"notices": told}, status)))
        return outcome

    return context.workers().change(noting)


def change_model(work: Work) -> Answer:
    """The same, for work that writes the model or its splits, which the page may want to undo."""
    history, action = context.history(), request.headers.get("X-Change", "").partition(".")[0]

    def recorded(progress: Progress) -> dict[str, Any]:
        with history.recording(action):
            return work(progress)

    return change(recorded)
