"""What a model's answers and decisions make of groups."""

from pathlib import Path

import numpy as np
import pytest

from eigenfaces import Group, GroupFace, Match
from eigenfaces.archive.naming import name_groups
from eigenfaces.faces.photos import Scanned
from eigenfaces.io.collections import Photo

BOX = 0, 0, 10, 10
ANSWERS = {
    "a": {"name": "Ada"},
    "f": {"name": "Ada", "distance": 0.9},  # from further off
    "b": {"name": "Bob"},
    "A": {"name": "Ada", "decision": "enrolled"},
    "B": {"name": "Bob", "decision": "enrolled"},
    "n": {"is_not": ("Ada",), "decision": "rejected"},
    "x": {"decision": "dismissed"},
    "?": {"status": "not_a_face"},
    ".": {},
}


def match(letter, box=BOX):
    usual = {"status": "unknown", "name": None, "distance": 0.5, "threshold": 1, "box": box}
    return Match(candidates=(), face=np.empty(0), **usual | ANSWERS[letter])


def named(*groups):
    """Each group is a letter for each face, the most typical first. So is each result."""
    faces = [
        tuple(GroupFace(Path(f"{number}-{at}{x}"), BOX) for at, x in enumerate(letters))
        for number, letters in enumerate(groups)
    ]
    judged = [
        (Scanned(Photo(face.path), []), [match(face.path.name[-1])]) for x in faces for face in x
    ]
    return [
        (each.name or (each.probably and f"{each.probably}?"), letters_of(each))
        for each in name_groups([Group(None, each) for each in faces], judged)
    ]


def letters_of(group):
    return "".join(face.path.name[-1] for face in group.faces)


@pytest.mark.parametrize(
    ("letters", "name"),
    [("aaa..", "Ada"), ("aa..", None), ("AA.A.....", "Ada"), ("....AAA", None), ("A....", None)],
)
def test_a_name_needs_most_faces_or_several_typical_ones_that_are_enrolled(letters, name):
    assert named(letters)[0][0] == name


def test_only_the_nearest_of_several_groups_gets_the_name():
    assert named("fffff", "aaa") == [("Ada?", "fffff"), ("Ada", "aaa")]


def test_groups_that_were_enrolled_as_one_person_are_joined():
    assert named("aaaa", "AAA.", "AAA") == [("Ada", "AAA.AAA"), ("Ada?", "aaaa")]


def test_a_face_that_is_not_ada_is_never_in_her_group():
    assert named("aaaaaa.nbx?") == [("Ada", "aaaaaa.")]


def test_an_enrolled_face_goes_to_its_own_person():
    assert named("AAAAB", "....B", "bbb") == [("Bob", "bbbBB"), ("Ada", "AAAA"), (None, "....")]


def test_a_group_that_is_not_ada_does_not_become_her_by_new_photos():
    assert named("nanaanaaa") == [(None, "nanaanaaa")]


@pytest.mark.parametrize("letters", ["xxx", "xx.", ".x..x.x.....", "xaxaxaaa"])
def test_a_dismissed_person_stays_away_with_their_new_photos(letters):
    assert named(letters) == []


@pytest.mark.parametrize("letters", [".x.....", "......xxx", "AAxAxAx"])
def test_dismissing_strays_does_not_dismiss_their_group(letters):
    assert named(letters)[0][1] == letters.replace("x", "")


def test_joined_groups_keep_one_face_of_a_photo():
    beside, paths = (50, 0, 10, 10), [Path(str(at)) for at in range(7)]
    one = Group(None, tuple(GroupFace(path, BOX) for path in paths[:4]))
    other = Group(None, tuple(GroupFace(path, beside) for path in paths[3:]))
    judged = [
        (Scanned(Photo(path), []), [match("A" if at < 3 else "."), match("A", beside)])
        for at, path in enumerate(paths)
    ]
    (ada,) = name_groups([one, other], judged)
    assert [face.box for face in ada.faces] == [BOX] * 3 + [beside] * 4
