"""What the library raises and warns of. It never prints or exits."""

import warnings


class EigenfacesError(Exception):
    """Base of every error raised for bad input. The message gives the cause and the cure."""


class InputError(EigenfacesError, ValueError):
    """An argument, array or collection of photos cannot be used as given."""


class ImageError(InputError):
    """One image or video cannot be read. A batch can carry on without it."""


class NoFaceError(InputError):
    """A photo that had to show a face shows none."""


class ModelError(EigenfacesError):
    """A model file cannot be read or written, or the model cannot do what was asked."""


class DetectorError(EigenfacesError):
    """The face detector that was asked for is not available."""


class Notice(UserWarning):
    """The work went on, but the user should know how."""


def notify(message: str) -> None:
    """Issue a `Notice`. The command line shows each as one line on stderr."""
    warnings.warn(message, Notice, stacklevel=3)
