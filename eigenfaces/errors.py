"""What the library raises and warns of. It never prints or exits.

A message is plain words that suit Python, the page and the command line alike. Its `command`, if
it has one, is the flag or command that carries out the cure, which only the command line shows.
An error with several cures has the others in `or_else`.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path


class EigenfacesError(Exception):
    """Base of every error raised for bad input. The message gives the cause and the cure."""

    def __init__(
        self, message: str, *, command: str | None = None, or_else: Sequence[str] = ()
    ) -> None:
        super().__init__(message)
        self.command, self.or_else = command, or_else


class InputError(EigenfacesError, ValueError):
    """An argument, array or collection of photos cannot be used as given."""


class ImageError(InputError):
    """One image or video cannot be read. A batch can carry on without it."""


class NoFaceError(InputError):
    """A photo that had to show a face shows none."""


class ModelError(EigenfacesError):
    """A model file cannot be read or written, or the model cannot do what was asked."""


class RecipeError(InputError, ModelError):
    """The recipe that was asked for, or that a model names, is not installed or does not work."""


class DetectorError(EigenfacesError):
    """The face detector that was asked for is not available."""


class Notice(UserWarning):
    """The work went on, but the user should know how.

    `path` is the photo that it is about, if any. If it sums up many notices, they are its `parts`.
    """

    def __init__(
        self,
        message: str,
        path: Path | None = None,
        command: str | None = None,
        parts: Sequence["Notice"] = (),
    ) -> None:
        super().__init__(message)
        self.path, self.command, self.parts = path, command, tuple(parts)


_MOST_OF_A_KIND = 10
_collected: ContextVar[list[Notice] | None] = ContextVar("collected", default=None)


def notify(message: str, path: Path | None = None, *, command: str | None = None) -> None:
    """Issue a `Notice`. The command line shows each as one line on stderr."""
    _issue(Notice(message, path, command))


def notify_all(notices: Sequence[Notice], summary: str, *, command: str = "--verbose") -> None:
    """Issue notices of one kind or, if they are many, their count followed by `summary`."""
    many = len(notices) > _MOST_OF_A_KIND
    for each in (
        [Notice(f"{len(notices):,} {summary}", None, command, notices)] if many else notices
    ):
        _issue(each)


def _issue(notice: Notice) -> None:
    if (notices := _collected.get()) is None:
        warnings.warn(notice, stacklevel=4)
    else:
        notices.extend(notice.parts or [notice])


@contextmanager
def collecting_notices() -> Iterator[list[Notice]]:
    """Gather this work's notices in place of issuing them. Other threads' work is not affected."""
    notices: list[Notice] = []
    token = _collected.set(notices)
    try:
        yield notices
    finally:
        _collected.reset(token)
