"""What a model says of groups: whose they are, and which faces were put aside."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from eigenfaces.archive.groups import Group, GroupFace
from eigenfaces.io.boxes import is_same_face
from eigenfaces.matching.results import Match
from eigenfaces.model.batch import Recognised

_Answer: TypeAlias = tuple[GroupFace, Match | None]
_ENOUGH = 3  # faces, for a decision on them to hold for their group


def name_groups(
    groups: Iterable[Group], judged: Iterable[Recognised], min_size: int = 3
) -> tuple[Group, ...]:
    """Name the groups, and leave out whoever was dismissed. The largest comes first.

    `judged` is what `judge` says of their photos. One group at most has each name: the one that is
    nearest to that person, joined by any in which they were enrolled. Others are `probably` them.
    """
    matches = {found.photo.path: own for found, own in judged}
    answered = [[_answer(face, matches) for face in each.faces] for each in groups]
    named: dict[str, list[GroupFace]] = defaultdict(list)
    result, strays = [], []
    for answers in sorted(answered, key=_remoteness):
        enrolled = _enrolled_as(answers)
        name = enrolled or _recognised_as(answers)
        dismissed = [bool(match and match.decision == "dismissed") for _, match in answers]
        if not enrolled and _speak_for_all(dismissed):
            continue
        faces = [face for face, match in answers if _may_be(name, match)]
        strays += [x for x, match in answers if _is_enrolled(match) and x.name != name]
        if name and (enrolled or name not in named):
            named[name] += faces
        elif len(faces) >= min_size:
            result.append(Group(None, tuple(faces), probably=name))
    for face in strays:
        if face.name in named:
            named[face.name].append(face)
    result += [Group(name, _one_a_photo(faces, name)) for name, faces in named.items()]
    return tuple(sorted(result, key=lambda each: (-len(each.faces), each.faces[0].path)))


def _answer(face: GroupFace, matches: dict[Path, list[Match]]) -> _Answer:
    """A model that aligns otherwise has other boxes, and may have missed the face."""
    for match in matches.get(face.path, ()):
        if match.box == face.box or is_same_face(match.box, face.box):
            return replace(face, name=match.name), match
    return face, None


def _remoteness(answers: Sequence[_Answer]) -> tuple[bool, float]:
    distances = sorted(match.distance for face, match in answers if match and face.name)
    return not _enrolled_as(answers), distances[len(distances) // 2] if distances else 0


def _enrolled_as(answers: Sequence[_Answer]) -> str | None:
    names = [face.name if _is_enrolled(match) else None for face, match in answers]
    name = _commonest(names)
    return name if name and _speak_for_all([each == name for each in names]) else None


def _recognised_as(answers: Sequence[_Answer]) -> str | None:
    """The name that most of the faces got, unless the group was rejected as that person."""
    names = [face.name for face, _ in answers]
    name = _commonest(names)
    rejected = [bool(match and name in match.is_not) for _, match in answers]
    return name if 2 * names.count(name) > len(names) and not _speak_for_all(rejected) else None


def _speak_for_all(decided: Sequence[bool]) -> bool:
    """Whether a decision on some faces, listed most typical first, holds for the new ones too.

    Strays that were weeded out of a group are few, or lie at its edge.
    """
    at_its_heart = any(decided[: (len(decided) + 1) // 2])
    return at_its_heart and sum(decided) >= min(_ENOUGH, len(decided) // 2 + 1)


def _may_be(name: str | None, match: Match | None) -> bool:
    """Whether a face may stay in a group with this name, or with none."""
    if match is None:
        return True
    if match.decision == "dismissed" or match.status == "not_a_face" or name in match.is_not:
        return False
    return match.name in (None, name) or not (name or _is_enrolled(match))


def _is_enrolled(match: Match | None) -> bool:
    return bool(match and match.decision == "enrolled")


def _commonest(names: Iterable[str | None]) -> str | None:
    counts = Counter(name for name in names if name)
    return max(counts, key=counts.__getitem__, default=None)


def _one_a_photo(faces: Sequence[GroupFace], name: str) -> tuple[GroupFace, ...]:
    """Where joined groups share a photo, the face that has the name stays."""
    kept: dict[Path, GroupFace] = {}
    for face in faces:
        if face.path not in kept or face.name == name:
            kept[face.path] = face
    return tuple(kept.values())
