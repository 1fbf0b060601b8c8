"""Folders that a walk enters only when they are named."""

import pytest
from helpers import copy_orl

from eigenfaces import Notice
from eigenfaces.io.collections import find_images, list_photos
from eigenfaces.io.collections.folders import GROUPS_MARK


@pytest.mark.parametrize(
    "name", ["Photos Library.photoslibrary", "iPhoto Library", "Catalog Previews.lrdata", "people"]
)
def test_a_library_or_a_grouping_is_passed_over_unless_it_is_named(tmp_path, name):
    own = copy_orl(tmp_path, {"Photo library": 1}, [1]) / "Photo library" / "1.pgm"
    inner = copy_orl(tmp_path / name, [2, 3], [1, 2])
    if name == "people":
        (inner / GROUPS_MARK).touch()
    with pytest.warns(Notice, match=f"left out .*{name}: .*name that folder"):
        assert find_images(tmp_path) == [own]
    assert (len(find_images(inner)), len(find_images(inner / "s2"))) == (4, 2)
    assert [photo.name for photo in list_photos(inner)] == ["s2", "s2", "s3", "s3"]
