"""Keep the names that photo software shows up to date with a model, and overrule no person."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from eigenfaces.archive.discoveries import DRIFT, FDR
from eigenfaces.archive.judging import Judgement, judge_photos, what_to_expect
from eigenfaces.archive.revising import Revision
from eigenfaces.detection.download import cache_folder
from eigenfaces.errors import ImageError, InputError, Notice, notify_all
from eigenfaces.faces.tags import Tags, name_at
from eigenfaces.io.boxes import is_same_face
from eigenfaces.io.collections import Photo, find_photos
from eigenfaces.io.collections.folders import sidecars_under
from eigenfaces.io.collections.photos import AnyPath
from eigenfaces.io.formats import has_image_suffix
from eigenfaces.io.xmp.ledger import LEDGER, Entry, digest
from eigenfaces.io.xmp.sidecars import (
    Namesakes,
    check_writable,
    read_sidecar,
    sidecar_path,
    write_sidecar,
)
from eigenfaces.matching.results import Match
from eigenfaces.model.batch import check_model
from eigenfaces.model.recognizer import Recognizer
from eigenfaces.runtime.progress import Progress, silent
from eigenfaces.runtime.wording import count

_WITNESSES = 40  # people, by one face of each of whom a guess knows its model


@dataclass(frozen=True)
class Tagged:
    """What `tag` did for one photo, or in a dry run would do.

    Attributes
    ----------
    path : Path
    sidecar : Path, or None if it concerns nobody or there is no such file
    names : tuple of str
        The people recognised, but for faces that a person has decided otherwise.
    added : tuple of str
        Those of them who were not tagged before, or were on another face.
    error : ImageError or None
        Why the photo was not tagged. Our names still follow a rename or a removal.
    removed : tuple of str
        The names of ours that were taken out.
    stranger_rate : float or None
        Of the weakest name added.
    """

    path: Path
    sidecar: Path | None = None
    names: tuple[str, ...] = ()
    added: tuple[str, ...] = ()
    error: ImageError | None = None
    removed: tuple[str, ...] = ()
    stranger_rate: float | None = None

    def to_dict(self) -> dict[str, Any]:
        """The result as the command line prints it in JSON."""
        return {
            "path": str(self.path),
            "sidecar": self.sidecar and str(self.sidecar),
            "names": list(self.names),
            "added": list(self.added),
            "error": self.error and str(self.error),
            "removed": list(self.removed),
        }


_Opinion = Callable[[Tags], tuple[Tagged, Revision]]


@dataclass(eq=False)
class TagPlan:
    """The changes that a batch of photos needs.

    Attributes
    ----------
    photos : list of Tagged
        What `write` will do, or has done.
    expected_wrong : float or None
        How many of all the names in the batch.
    """

    expected_wrong: float | None = None
    photos: list[Tagged] = field(default_factory=list)
    _to_write: dict[int, tuple[_Opinion, bool]] = field(default_factory=dict, repr=False)
    _namesakes: Namesakes = field(default_factory=Namesakes, repr=False)

    def changes(self) -> list[Tagged]:
        """The photos that gain or lose a name, the weakest new name first."""
        changed = [each for each in self.photos if each.added or each.removed]
        return sorted(changed, key=lambda each: (not each.added, -(each.stranger_rate or 0)))

    def summary(self) -> str:
        """Such as "12 names added and 1 removed, in 9 of 200 photos; expect ..."."""
        added = sum(len(each.added) for each in self.photos)
        removed = sum(len(each.removed) for each in self.photos)
        to_be = "to be " if self._to_write and added + removed else ""
        counts = (
            f"{count(added, 'name')} {to_be}added and {removed:,} removed, "
            f"in {len(self.changes()):,} of {count(len(self.photos), 'photo')}"
        )
        doubt = what_to_expect(sum(len(each.names) for each in self.photos), self.expected_wrong)
        return f"{counts}; {doubt}" if doubt else counts

    def write(self, progress: Progress = silent) -> list[Tagged]:
        """Make the changes. Each sidecar is read again first, so nothing written since is lost."""
        for done, (at, (opinion, alone)) in enumerate(self._to_write.items(), 1):
            planned = self.photos[at]
            try:
                with _one_writer():
                    tags = Tags(planned.path, self._namesakes, alone=alone)
                    tagged, revision = opinion(tags)
                    if revision.is_needed:
                        check_writable(tags.sidecar)
                        like = tags.sidecar if alone else tags.photo
                        write_sidecar(tags.sidecar, revision.packet, like)
                self.photos[at] = replace(tagged, error=planned.error)
            except ImageError as error:
                self.photos[at] = Tagged(planned.path, error=error)
            progress("Writing tags", done, len(self._to_write))
        self._to_write = {}
        return self.photos

    def _add(
        self, path: Path, opinion: _Opinion, error: ImageError | None = None, alone: bool = False
    ) -> None:
        """Where a photo cannot be tagged, names may still have to leave its sidecar."""
        alone = alone or bool(error)
        try:
            tagged, revision = opinion(tags := Tags(path, self._namesakes, alone=alone))
            if revision.is_needed and (tagged.removed or not alone):
                check_writable(tags.sidecar)
                self._to_write[len(self.photos)] = opinion, alone
        except ImageError as found:
            if not alone:
                return self._add(path, opinion, found)
            tagged = Tagged(path, error=found)
        if error or tagged.error or tagged.removed or not alone:
            self.photos.append(replace(tagged, error=error or tagged.error))
        return None

    def _add_orphans(self, folders: Iterable[Path], opinion: _Opinion) -> None:
        """Our sidecars whose photos have gone."""
        for sidecar in dict.fromkeys(chain.from_iterable(map(sidecars_under, folders))):
            photo = sidecar.with_suffix("")
            with suppress(ImageError):  # nothing shows a damaged one to be ours
                is_orphan = has_image_suffix(photo.name) and not os.path.lexists(photo)
                if is_orphan and LEDGER in read_sidecar(sidecar):
                    self._add(photo, opinion, alone=True)


def tag(
    photos: AnyPath | Iterable[AnyPath],
    *,
    model: Recognizer | None = None,
    dry_run: bool = False,
    clear: bool = False,
    fdr: float | None = None,
    far: float | None = None,
    thorough: bool = False,
    detector: str = "auto",
    index: str | os.PathLike[str] | None = None,
    progress: Progress = silent,
) -> list[Tagged]:
    """Bring our regions and keywords in each photo.jpg.xmp up to date. No photo is changed.

    Parameters
    ----------
    photos : a file or folder, or a list of them
        One that cannot be tagged has an `error`, and the others are still done.
    dry_run : bool
        Write no sidecar.
    clear : bool
        Take all of ours out instead, which needs no model.
    fdr, far, thorough, detector, index
        As for `find`.
    """
    if model is None and not clear:
        raise InputError("give a model to tag with, or ask to clear the tags")
    plan = plan_photos(
        photos,
        model=None if clear else model,
        fdr=fdr,
        far=far,
        thorough=thorough,
        detector=detector,
        index=index,
        progress=progress,
    )
    return plan.photos if dry_run else plan.write(progress)


def plan_photos(
    photos: AnyPath | Iterable[AnyPath],
    *,
    model: Recognizer | None,
    fdr: float | None = None,
    far: float | None = None,
    progress: Progress = silent,
    **scanning: Any,
) -> TagPlan:
    """What `tag` would change or, with no model, clear. The other options are `scan`'s."""
    places = list(map(Path, [photos] if isinstance(photos, str | os.PathLike) else photos))
    heap = find_photos(places)
    if model is not None:
        check_model(model)
        rule: dict[str, Any] = {"fdr": fdr, "far": far, "progress": progress}
        judged = judge_photos(model, heap, quiet=True, **rule, **scanning)
        return plan_tags(judged, model=model, folders=places, **rule)
    plan = TagPlan()
    for done, photo in enumerate(heap, 1):
        if _is_untagged(photo.path):
            plan.photos.append(Tagged(photo.path))
        else:
            plan._add(photo.path, _cleared)
        progress("Reading tags", done, len(heap))
    plan._add_orphans(places, _cleared)
    return plan


def plan_tags(
    judged: Judgement,
    *,
    model: Recognizer,
    folders: Iterable[Path] = (),
    fdr: float | None = None,
    far: float | None = None,
    progress: Progress = silent,
) -> TagPlan:
    """What would change for a batch that this model and rule judged, and in its `folders`."""
    plan, tagger = TagPlan(judged.expected_wrong), _Tagger(model, fdr, far)
    for done, (found, matches) in enumerate(judged.photos, 1):
        path, error = found.photo.path, found.error if isinstance(found.error, ImageError) else None
        if not error and not any(match.name for match in matches) and _is_untagged(path):
            plan.photos.append(Tagged(path))
        else:
            plan._add(path, partial(tagger.revise, matches), error)
        progress("Reading tags", done, len(judged.photos))
    plan._add_orphans(folders, partial(tagger.revise, []))
    notify_all(tagger.disputes, "faces keep their tags, although they look like someone else")
    notify_all(tagger.foreign, "tags were left, as another model wrote them")
    return plan


def _is_untagged(photo: Path) -> bool:
    return os.path.isfile(photo) and not os.path.lexists(sidecar_path(photo))


@contextmanager
def _one_writer() -> Iterator[None]:
    """Keep this user's other runs waiting. The lock lies in the cache, to leave albums clean."""
    from filelock import FileLock

    with ExitStack() as stack:
        with suppress(OSError):  # an account with no home may still tag
            stack.enter_context(FileLock(cache_folder() / "sidecars.lock", fallback_to_soft=False))
        yield


def _cleared(tags: Tags) -> tuple[Tagged, Revision]:
    revision = Revision(tags, {})
    return _outcome(tags, revision, removed=tuple(tags.guesses)), revision


def _outcome(tags: Tags, revision: Revision, **changes: Any) -> Tagged:
    tagged = Tagged(tags.photo, **changes)
    exists = bool(revision.packet) if revision.is_needed else os.path.exists(tags.sidecar)
    concerned = tagged.names or tagged.removed
    return replace(tagged, sidecar=tags.sidecar) if exists and concerned else tagged


class _Tagger:
    """Weighs a model's answers against the tags that a photo has."""

    def __init__(self, model: Recognizer, fdr: float | None, far: float | None) -> None:
        self._model, self._fdr, self._far = model, fdr, far
        self._level = float(fdr or FDR) if far is None else 1.0
        # Whose each name is or else was, and all that each person has been called.
        self._owners = {was.strip(): now.strip() for was, now in model.memory.renames}
        self._names = {
            x.strip(): set(map(str.strip, model.memory.names_of(x))) for x in model.names
        }
        self._owners |= {name: name for name in self._names}
        keys = [digest([key]) for key in model.stored_faces.keys] if model.stored_faces else []
        firsts = dict(zip(model.labels[::-1], keys[::-1], strict=False)).values()
        self._faces, self._witnesses = set(keys), tuple(sorted(firsts)[:_WITNESSES])
        self.disputes: list[Notice] = []
        self.foreign: list[Notice] = []

    def revise(self, matches: list[Match], tags: Tags) -> tuple[Tagged, Revision]:
        ours = {name: x for name, x in tags.guesses.items() if self._wrote(name, x)}
        guesses: dict[str, Entry] = {}
        rates: dict[str, float | None] = {}
        theirs = tags.faces + tags.doubtful
        if tags.alone:  # no face can be seen, so only the names can follow
            kept = ((self._owners[name], x) for name, x in ours.items() if name in self._owners)
            guesses = {name: guess.named(name) for name, guess in kept}
        else:
            matches = matches + self._unseen(ours.values(), matches, tags)
        for match in sorted(matches, key=lambda match: (not match.name, match.distance)):
            area = tags.stored.to_area(match.box)
            before = {name: x for name, x in ours.items() if is_same_face(x.area, area)}
            name = (match.name or self._still(match, before) or "").strip()
            if not name or name in rates:
                continue
            if (given := name_at(area, theirs)) == name:
                rates[name] = None
            elif given:
                message = f"a face in {tags.photo} keeps its tag, {given}, but looks like {name}"
                self.disputes.append(Notice(message, tags.photo))
            elif name not in dict(theirs) and not self._is_refused(name, tags.deleted_at(area)):
                rate = rates[name] = match.stranger_rate
                rule = {"fdr": self._level, "stranger_rate": float(rate or 0)}
                guesses[name] = Entry.of("guess", name, area, model=self._witnesses, **rule)
        for name, entry in tags.guesses.items():
            named = theirs + [(other, each.area) for other, each in guesses.items()]
            if name not in ours and name not in dict(named) and not name_at(entry.area, named):
                guesses[name] = entry
                message = f"{tags.sidecar} keeps the tag {name}, which another model wrote"
                self.foreign.append(Notice(message, tags.photo, "--clear"))
        old = tags.guesses
        stayed = {x for x in old if x in guesses and is_same_face(old[x].area, guesses[x].area)}
        added = tuple(name for name in guesses if name not in stayed)
        revision = Revision(tags, guesses)
        return _outcome(
            tags,
            revision,
            names=tuple(rates),
            added=added,
            removed=tuple(name for name in old if name not in {*stayed, *dict(theirs)}),
            stranger_rate=max(filter(None, map(rates.get, added)), default=None),
        ), revision

    def _wrote(self, name: str, guess: Entry) -> bool:
        """A model that knows neither the name nor the faces of the one that guessed has no say."""
        is_known = name in self._owners or self._model.memory.was_removed(name)
        return is_known or not self._faces.isdisjoint(guess.model)

    def _still(self, match: Match, before: dict[str, Entry]) -> str | None:
        """The bar for a name moves with the batch. One that met it stays, in a subfolder too."""
        if self._far is not None or match.stranger_rate is None or not match.probably:
            return None
        for name, guess in before.items():
            is_theirs = name in self._names[match.probably.strip()]
            is_as_like = match.stranger_rate <= max(self._level, DRIFT * guess.stranger_rate)
            if is_theirs and is_as_like and guess.fdr <= self._level:
                return match.probably
        return None

    def _is_refused(self, name: str, deleted: list[Entry]) -> bool:
        """A deleted name may have been this person's, unless it is known only as another's."""
        return any(
            any(map(each.is_of, self._names[name])) or not any(map(each.is_of, self._owners))
            for each in deleted
        )

    def _unseen(self, guesses: Iterable[Entry], matches: list[Match], tags: Tags) -> list[Match]:
        """Matches for tagged faces that only a thorough search finds."""

        def is_on(guess: Entry, match: Match) -> bool:
            return is_same_face(guess.area, tags.stored.to_area(match.box))

        unseen = [x for x in guesses if not any(is_on(x, match) for match in matches)]
        if not unseen:
            return []
        rule: dict[str, Any] = {"fdr": self._fdr, "far": self._far}
        again = judge_photos(self._model, [Photo(tags.photo)], thorough=True, quiet=True, **rule)
        return [match for match in again.photos[0][1] if any(is_on(x, match) for x in unseen)]
