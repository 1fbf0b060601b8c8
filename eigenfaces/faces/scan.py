"""From photos to aligned faces: the one route that every command, the library and the page take."""

import os
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from eigenfaces.detection.aligner import PICTURE_SIDE, AlignedFace, Aligner, Alignment
from eigenfaces.errors import ImageError, NoFaceError, Notice, notify_all
from eigenfaces.faces.keys import with_keys
from eigenfaces.faces.matrix import Skipped, notify_skipped
from eigenfaces.faces.photos import Scanned, as_photo
from eigenfaces.io.collections import Photo
from eigenfaces.io.formats import watch_command
from eigenfaces.io.images import ImageSource, Picture, read_image
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.threads import streamed

Choice: TypeAlias = Callable[[Scanned], list[AlignedFace]]
"""Which of a photo's faces are wanted. It raises `NoFaceError` if none will do."""

_THREADED_BYTES = 40_000  # smaller crops decode faster than threads can be handed them


def scan(
    photos: Sequence[Photo],
    aligner: Aligner,
    index: str | os.PathLike[str] | None = None,
    *,
    choose: Choice | None = None,
    weigh: bool = False,
    quiet: bool = False,
    progress: Progress = silent,
    task: str = "Reading photos",
    **searching: bool,
) -> Generator[Scanned, None, None]:
    """Yield each photo with its faces or its error, in order. Take them in `one_blas_thread`.

    Parameters
    ----------
    index : path, optional
        A file that remembers the faces found, so that only new and changed photos are read.
    choose : callable, optional
        Keeps some of a photo's faces. A photo that has none to choose from is then an error.
    weigh : bool
        Give each face its `weights` and `is_face`, as an index always does.
    quiet : bool
        The caller reports each error. Otherwise the scan ends with a notice of what it skipped.
    **searching
        The options of `Aligner.faces`.
    """
    weigh, thorough = weigh or index is not None, searching.get("thorough", False)
    animated: set[Path] = set()
    was_slow = False

    def search(photo: Photo) -> Scanned:
        nonlocal was_slow
        picture = read_picture(photo)
        if picture.animated:
            animated.add(photo.path)
        faces = with_keys(aligner.faces(picture, **searching), picture)
        tried = None if faces else aligner.tried(picture, thorough=thorough)
        was_slow = was_slow or weigh or not faces or faces[0].detected
        return Scanned(photo, _weighed(faces) if weigh else faces, picture.shape, tried)

    # A photo with several boxes is listed once for each, and searched once for all.
    search_file = lru_cache(8)(lambda path: search(Photo(path)))

    def look_at(photo: Photo) -> Scanned:
        try:
            if known and photo.image is None:
                found = known.recall(photo, search)
            elif photo.box:
                found = replace(search_file(photo.path), photo=photo)
            else:
                found = search(photo)
            return _chosen(found, choose, aligner.alignment) if choose else found
        except (ImageError, NoFaceError) as error:
            return Scanned(photo, [], error=error)

    skipped: list[Skipped] = []
    with ExitStack() as stack:
        known = None
        if index is not None:
            from eigenfaces.faces.index import open_index

            stamp = " ".join([aligner.stamp(), *sorted(key for key in searching if searching[key])])
            known = stack.enter_context(open_index(Path(index), stamp))
        may_be_crops = aligner.alignment.from_crops and not weigh
        in_turn = known or (may_be_crops and photos and not _is_large(photos[0]))
        spread = _spread(look_at, photos, lambda: bool(in_turn) and not was_slow)
        results = stack.enter_context(closing(spread))
        for done, scanned in enumerate(results, 1):
            if scanned.error and not quiet:
                skipped.append(scanned.as_skipped())
            yield scanned
            progress(task, done, len(photos))
        if known:
            known.prune({photo.under for photo in photos if photo.under})
    _point_out_frames(sorted(animated))
    notify_skipped(skipped)


def scan_one(
    source: ImageSource, aligner: Aligner, caption: str | None = None, **options: Any
) -> list[AlignedFace]:
    """The faces in one photo, whose error is raised. The options are those of `scan`."""
    (scanned,) = scan([as_photo(source, caption or "the image")], aligner, quiet=True, **options)
    if scanned.error:
        raise scanned.error
    return scanned.faces


def main_face_of(
    source: ImageSource, aligner: Aligner, caption: str, *, or_whole: bool = False
) -> AlignedFace:
    """The face that one photo is about, by size and centrality."""
    try:
        faces = scan_one(
            source,
            aligner,
            caption,
            choose=lambda found: found.faces,
            main_only=True,
            or_whole=or_whole,
        )
    except NoFaceError as error:
        raise NoFaceError(f"{error}; try a clearer, frontal photo") from None
    return faces[0]


def read_picture(photo: Photo) -> Picture:
    """A photo as it is first searched: upright, grey, and shrunk if it is large."""
    source = photo.path if photo.image is None else photo.image
    caption = None if isinstance(source, str | os.PathLike) else str(photo.path)
    return read_image(source, max_side=PICTURE_SIDE, caption=caption)


def _point_out_frames(paths: list[Path]) -> None:
    cure = "save the one you want as a photo, or watch a GIF as a video"
    notices = [
        Notice(f"only the first frame or page of {x} was read; {cure}", x, watch_command(x))
        for x in paths
    ]
    notify_all(notices, f"files were read only to their first frame or page; {cure}")


def _weighed(faces: list[AlignedFace]) -> list[AlignedFace]:
    from eigenfaces.features.face_classifier import are_faces
    from eigenfaces.features.face_space import DESCRIPTORS, face_space

    images = np.array([face.image for face in faces])
    found = zip(faces, DESCRIPTORS.project(images, face_space(0)).T, are_faces(images), strict=True)
    return [replace(face, weights=row, is_face=bool(passed)) for face, row, passed in found]


def _chosen(found: Scanned, choose: Choice, alignment: Alignment) -> Scanned:
    if found.faces:
        return Scanned(found.photo, choose(found), found.shape)
    which = ""
    if alignment.crop_shape:
        which = ", which is {1}x{0} among crops of {3}x{2}".format(
            *found.shape, *alignment.crop_shape
        )
    raise NoFaceError(f"no face was found in {found.photo.path}{which} ({found.tried})")


def _spread(
    look_at: Callable[[Photo], Scanned], photos: Sequence[Photo], is_quick: Callable[[], bool]
) -> Generator[Scanned, None, None]:
    """Small crops and indexed photos are taken in turn. Threads take over after a slow one."""
    done = 0
    while done < len(photos) and is_quick():
        yield look_at(photos[done])
        done += 1
    yield from streamed(look_at, photos[done:])


def _is_large(photo: Photo) -> bool:
    with suppress(OSError, ValueError):
        return photo.image is None and photo.path.stat().st_size > _THREADED_BYTES
    return False
