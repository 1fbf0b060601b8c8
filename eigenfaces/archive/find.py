"""Rank every face in a heap of photos by its likeness to one person."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from eigenfaces.archive.copies import copy_photos
from eigenfaces.archive.judging import Judgement, judge_each, what_to_expect
from eigenfaces.errors import InputError
from eigenfaces.faces.matrix import Skipped
from eigenfaces.faces.photos import photos_of
from eigenfaces.faces.scan import scan
from eigenfaces.io.collections import Photo
from eigenfaces.io.images import ImageSource
from eigenfaces.io.names import clean_name
from eigenfaces.matching.results import Match
from eigenfaces.model.api import empty_model
from eigenfaces.model.batch import check_model
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.checks import whole_number
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.wording import count


@dataclass(frozen=True)
class Found:
    """A face in a photo, judged against the wanted person alone."""

    path: Path
    match: Match

    @property
    def answer(self) -> str:
        """Whether it is them: "yes", "probably", "unlikely", "rejected" or "not a face"."""
        if self.match.ruled_out:
            return "rejected"
        if self.match.probably:
            return "probably"
        return {"known": "yes", "unknown": "unlikely"}.get(self.match.status, "not a face")

    def to_dict(self) -> dict[str, Any]:
        """The face as the command line prints it in JSON."""
        face = self.match.to_dict()
        keys = "box", "distance", "stranger_rate", "status", "decision"
        return {"path": str(self.path)} | {key: face[key] for key in keys}


@dataclass(frozen=True)
class Search:
    """What `find` found.

    Attributes
    ----------
    wanted : str
        The person's name, or what their photo is called.
    found : tuple of Found
        Likeliest first.
    photos, faces : int
        How many were searched.
    skipped : tuple of Skipped
        The photos that could not be read.
    showing : tuple of Path
        The photos of every "yes", however many were listed.
    expected_wrong : float or None
        How many of those are expected to be wrong. None if the model is uncalibrated.
    """

    wanted: str
    found: tuple[Found, ...]
    photos: int
    faces: int
    skipped: tuple[Skipped, ...]
    showing: tuple[Path, ...] = ()
    expected_wrong: float | None = None

    def summary(self) -> str:
        """What was searched and found, and how far to trust it, in plain words."""
        searched = f"searched {count(self.faces, 'face')} in {count(self.photos, 'photo')}"
        found = f'{count(len(self.showing), "photo")} with a "yes"'
        expected = what_to_expect(len(self.showing), self.expected_wrong, "answer")
        return "; ".join(filter(None, [f"{searched}, and found {found}", expected]))

    def save(self, folder: str | os.PathLike[str], *, progress: Progress = silent) -> list[Path]:
        """Copy the files in `showing` that the folder does not hold yet, and return the copies."""
        return copy_photos(self.showing, Path(folder), progress)


def find(
    wanted: ImageSource,
    photos: ImageSource | Sequence[ImageSource | Photo],
    *,
    model: Recognizer | None = None,
    top: int = 20,
    face: int | None = None,
    together_with: str | Sequence[str] = (),
    fdr: float | None = None,
    far: float | None = None,
    thorough: bool = False,
    detector: str = "auto",
    captions: Sequence[str] | None = None,
    index: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
) -> Search:
    """Look for one person in many photos. It lists the `top` nearest faces.

    Parameters
    ----------
    wanted : the name of someone in `model`, or a photo, which needs no model
        A photo is matched by `robust`, unless `model` is `empty_model(recipe)`.
    photos : a file, folder, bytes, PIL image or array, or a list of them
        One that cannot be read is skipped, with a notice.
    face : int, optional
        Which face of the wanted photo, from 1, as `recognize` lists them. By default the main one.
    together_with : names in `model`
        List only the faces that may be the wanted person, in photos that show all these too.
    fdr : float, optional
        The share of the "yes" answers that may be wrong. By default 1%.
    far : float, optional
        Judge each face alone instead, as `Recognizer.recognize` does.
    thorough, detector
        As for `Recognizer.recognize`.
    captions : sequence of str, optional
        What to call photos that are not files.
    index : path, optional
        A file that remembers the faces found, so that only new and changed photos are read.
    """
    whole_number(top, "top", 1)
    if model is not None:
        check_model(model)
    known = model
    model, name = _knowing(wanted, model, face, detector)
    others = [together_with] if isinstance(together_with, str) else together_with
    if others and model is not known:
        raise InputError(
            "only enrolled people can be looked for together; enrol each, and give their names",
            command="eigenfaces enroll",
        )
    people = list(dict.fromkeys([name, *(model.names[model.person(x)] for x in others)]))
    scanned = scan(
        photos_of(name, photos, captions),
        model.aligner(detector),
        index,
        weigh=True,
        thorough=thorough,
        progress=progress,
        task="Searching",
    )
    with closing(scanned):
        judgements = judge_each(model, scanned, people, fdr=fdr, far=far, pictures=top)
    return _search(name, judgements, top)


def _search(name: str, judgements: list[Judgement], top: int) -> Search:
    """From a judgement for the wanted person, and one for each who must be there too."""
    judged, *company = judgements
    faces = [
        Found(found.photo.path, match)
        for at, (found, matches) in enumerate(judged.photos)
        if all(any(x.name for x in other.photos[at][1]) for other in company)
        for match in matches
        if match.name or match.probably or not company
    ]
    faces.sort(key=lambda found: found.match.search_order)
    showing = tuple(dict.fromkeys(found.path for found in faces if found.match.name))
    expected_wrong = None
    if judged.expected_wrong is not None:
        expected_wrong = len(showing) * min(sum(each.share_wrong for each in judgements), 1)
    skipped = tuple(found.as_skipped() for found, _ in judged.photos if found.error)
    n_photos, n_faces = len(judged.photos) - len(skipped), sum(len(x) for _, x in judged.photos)
    return Search(name, tuple(faces[:top]), n_photos, n_faces, skipped, showing, expected_wrong)


def _knowing(
    wanted: ImageSource, model: Recognizer | None, face: int | None, detector: str
) -> tuple[Recognizer, str]:
    """A model that knows the wanted person, and their name in it."""
    if model is not None and isinstance(wanted, str):
        name = clean_name(wanted)
        if name in model.names or not os.path.isfile(wanted):
            model.person(name)  # refuses an unknown name, and suggests a known one
            return model, name
    name = Path(wanted).name if isinstance(wanted, str | os.PathLike) else "the example"
    nobody = empty_model() if model is None or model.names else model
    return nobody.enroll(name, wanted, face=face, detector=detector), name
