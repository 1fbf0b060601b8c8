import os
import warnings
from collections import Counter
from pathlib import Path

import pytest
from helpers import ORL, orl_path
from PIL import Image

from eigenfaces.errors import InputError, Notice
from eigenfaces.io.atomic import MARK
from eigenfaces.io.collections import Photo, find_images, list_photos

pytestmark = pytest.mark.filterwarnings("error")  # a notice that no test expects is a failure

PGM = orl_path(1, 1).read_bytes()
PEOPLE = {"ada/1.pgm": "ada", "ada/2.pgm": "ada", "bob/1.pgm": "bob", "bob/2.pgm": "bob"}


def make(root, names, content=PGM):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def listed(root):
    return {photo.path.relative_to(root).as_posix(): photo.name for photo in list_photos(root)}


def link(path, target):
    try:
        path.symlink_to(target, target_is_directory=target.is_dir())
    except OSError:
        pytest.skip("this system does not allow symbolic links")


def test_orl_is_listed_in_natural_order():
    assert list_photos(ORL) == [
        Photo(orl_path(person, photo), f"s{person}")
        for person in range(1, 41)
        for photo in range(1, 11)
    ]


def test_a_persons_folder_is_searched_recursively_and_by_content(tmp_path):
    files = {"ada/2020/may/1.PGM": "ada", "ada/face": "ada", "007/1.txt": "007", "=1+1/a": "=1+1"}
    assert listed(make(tmp_path, files)) == files


def test_junk_is_ignored_quietly(tmp_path):
    make(tmp_path, PEOPLE)
    make(tmp_path, ["__MACOSX/ada/1.pgm", ".git/a.png", "ada/.thumbs/1.png", "ada/@eaDir/1.jpg"])
    junk = [".DS_Store", "ada/._1.jpg", "bob/Thumbs.db", "README", "logs/run.log", "ada/P1.txt"]
    make(tmp_path, junk, b"P1 is the first session")
    assert listed(tmp_path) == PEOPLE


def test_files_meant_as_images_are_listed_for_the_reader_to_report(tmp_path):
    make(make(tmp_path, PEOPLE), ["ada/empty.JPG", "ada/empty.log"], b"")
    link(tmp_path / "bob/gone.png", tmp_path / "nowhere")
    assert listed(tmp_path) == {**PEOPLE, "ada/empty.JPG": "ada", "bob/gone.png": "bob"}


def test_loops_of_links_add_nothing(tmp_path):
    root = make(tmp_path / "faces", PEOPLE)
    make(tmp_path, ["other/1.pgm"])
    links = {
        "ada/self": root / "ada",
        "ada/root": root,
        "ada/above": tmp_path,
        "ada/bob": root / "bob",
        "bob/ada": root / "ada",
        "alias": root / "ada",
        "knot": root / "knot",
    }
    for name, target in links.items():
        link(root / name, target)
    assert listed(root) == PEOPLE


def test_links_to_photos_and_people_elsewhere_are_followed(tmp_path):
    root = make(tmp_path / "faces", PEOPLE)
    store = make(tmp_path / "store", ["1.pgm"])
    link(root / "eve", store)
    link(store / "back", root)
    link(root / "ada/3.pgm", store / "1.pgm")
    assert listed(root) == {**PEOPLE, "eve/1.pgm": "eve", "ada/3.pgm": "ada"}


def test_a_flat_folder_names_people_by_file(tmp_path):
    files = {
        "ada.jpg": "ada",
        "ada_01.jpg": "ada",
        "ada-2.JPEG": "ada",
        "ada 3.png": "ada",
        "ada.4.jpg": "ada",
        "ada (2).jpg": "ada",
        "ada_01 (2).jpg": "ada",
        "ada - Copy.jpg": "ada",
        "ada.jpg.png": "ada",
        "ada.happy": "ada",
        "subject01.happy": "subject01",
        "subject01.sad.gif": "subject01",
        "subject02.happy": "subject02",
        "s1_10.pgm": "s1",
        "User.1.5.jpg": "User.1",
        "007_1.jpg": "007",
        "Mary_Ann_Lee_0001.jpg": "Mary_Ann_Lee",
        "john.smith.jpg": "john.smith",
        "john.doe.jpg": "john.doe",
        "J. Smith_1.jpg": "J. Smith",
        "Dr. Who": "Dr. Who",
        "李雷_1.jpg": "李雷",
    }
    assert listed(make(tmp_path, files)) == files


def test_numbered_files_show_the_person_that_their_folder_names(tmp_path, monkeypatch):
    monkeypatch.chdir(make(tmp_path / "ada", ["1.pgm", "IMG_0042.jpg", "20240101_093000.jpg"]))
    with pytest.warns(Notice, match="all are taken to show ada"):
        assert [photo.name for photo in list_photos(".")] == ["ada"] * 3


def test_digits_joined_to_a_name_are_part_of_it_and_pointed_out(tmp_path):
    with pytest.warns(Notice, match="ada_1.jpg"):
        assert set(listed(make(tmp_path, ["ada1.jpg", "ada2.jpg"])).values()) == {"ada1", "ada2"}


@pytest.mark.parametrize(
    "files", [PEOPLE, {f"s{s}.{mood}": f"s{s}" for s in (1, 2, 3) for mood in ("sad", "happy")}]
)
def test_a_wrapper_folder_is_looked_through(tmp_path, files):
    wrapper = "unzipped/again"
    make(tmp_path / wrapper, files)
    make(tmp_path, ["__MACOSX/unzipped/a.jpg"])
    with pytest.warns(Notice, match="looking for people in"):
        assert listed(tmp_path) == {f"{wrapper}/{file}": name for file, name in files.items()}


@pytest.mark.parametrize(
    "files", [["1.pgm", "2.pgm"], ["beach.jpg", "party.jpg", "work.jpg"], ["1.jpg", "old/1.jpg"]]
)
def test_a_lone_persons_folder_is_no_wrapper(tmp_path, files):
    make(tmp_path / "ada", files)
    assert list(listed(tmp_path).values()) == ["ada"] * len(files)


@pytest.mark.parametrize(
    ("extra", "notice"),
    [("group.jpg", "group.jpg: not in any person's folder"), ("ada/3.NEF", "3.NEF: the format")],
)
def test_a_photo_that_is_left_out_gets_a_notice(tmp_path, extra, notice):
    with pytest.warns(Notice, match=notice):
        assert listed(make(tmp_path, [*PEOPLE, extra])) == PEOPLE


def test_a_small_subfolder_of_a_flat_folder_gets_a_notice(tmp_path):
    make(tmp_path, ["ada_1.jpg", "bob_1.jpg", "figures/mean.png"])
    with pytest.warns(Notice, match="left out .*figures"):
        assert listed(tmp_path) == {"ada_1.jpg": "ada", "bob_1.jpg": "bob"}


def test_empty_and_unreadable_folders_get_a_notice(tmp_path, monkeypatch):
    make(tmp_path, [*PEOPLE, "locked/1.pgm"])
    (tmp_path / "eve").mkdir()
    scandir = os.scandir

    def refuse_locked(path):
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as patch, warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always")
        patch.setattr(os, "scandir", refuse_locked)
        assert listed(tmp_path) == PEOPLE
        with pytest.raises(InputError, match="Permission denied"):
            list_photos(tmp_path / "locked")
    assert "locked: cannot be opened" in str(notices[1].message)
    assert "eve: the folder is empty" in str(notices[0].message)


def test_composed_and_decomposed_folders_are_one_person(tmp_path):
    make(tmp_path, ["Zoe\u0308/1.pgm", "Zo\u00eb/2.pgm", "bob/1.pgm"])
    assert Counter(listed(tmp_path).values()) == {"Zo\u00eb": 2, "bob": 1}


def test_names_that_differ_only_in_case_are_pointed_out(tmp_path):
    with pytest.warns(Notice, match='"Ada" and "ada" are taken as two people'):
        assert len(set(listed(make(tmp_path, ["Ada_1.jpg", "ada_2.jpg"])).values())) == 2


def test_a_source_without_photos_is_refused(tmp_path):
    make(tmp_path, ["README"], b"nothing yet")
    for source, cause in [
        (tmp_path, "holds no images"),
        (tmp_path / "gone", "does not exist"),
        ("", "does not exist"),
        (orl_path(1, 1), "single image"),
    ]:
        with pytest.raises(InputError, match=cause):
            list_photos(source)


@pytest.mark.parametrize("parts", [("train", "val"), ("Training set", "b")])
def test_the_parts_of_a_data_set_are_not_people(tmp_path, parts):
    make(tmp_path, [f"{part}/{file}" for part in parts for file in PEOPLE])
    with pytest.raises(InputError, match=f"not people; name one part, such as .*{parts[0]},"):
        list_photos(tmp_path)
    assert listed(tmp_path / parts[0]) == PEOPLE


@pytest.mark.parametrize("albums", [range(2019, 2023), ["holiday", "work", "party"]])
def test_people_may_sort_their_photos_alike(tmp_path, albums):
    files = {f"{who}/{album}/1.pgm": who for who in ("ada", "bob") for album in albums}
    assert listed(make(tmp_path, files)) == files


def test_a_cameras_file_among_named_ones_is_nobody_called_img(tmp_path):
    with pytest.raises(InputError, match=r"IMG_0042.jpg does not say whom it shows"):
        list_photos(make(tmp_path, ["ada_1.jpg", "bob_1.jpg", "IMG_0042.jpg"]))


def test_a_lone_folder_that_may_be_a_person_or_a_wrapper_is_asked_about(tmp_path):
    files = {f"{who}_{number}.jpg": who for who in ("ada", "bob") for number in (1, 2)}
    make(tmp_path / "unzipped", files)
    with pytest.raises(InputError, match="may be one person, or hold ada, bob"):
        list_photos(tmp_path)
    assert listed(tmp_path / "unzipped") == files


def test_people_may_be_called_val_and_dev_and_have_parts_of_their_own(tmp_path):
    files = {f"{who}/{part}/1.pgm": who for who in ("Dev", "Val") for part in ("train", "test")}
    assert listed(make(tmp_path, files)) == files


def test_a_video_is_left_out_with_a_notice_that_points_to_watch(tmp_path):
    make(make(tmp_path, PEOPLE), ["ada/clip.mp4"], b"\0\0\0\x18ftypisom")
    with pytest.warns(Notice, match="clip.mp4: a video") as notices:
        assert listed(tmp_path) == PEOPLE
    assert notices[0].message.command.startswith("eigenfaces watch ")
    with pytest.raises(InputError, match="is a video"):
        list_photos(tmp_path / "ada/clip.mp4")


def test_a_picture_that_we_drew_is_passed_over_unless_it_is_named(tmp_path):
    figure = make(tmp_path, PEOPLE) / "models" / "figure.jpg"
    figure.parent.mkdir()
    Image.new("L", (9, 9)).save(figure, comment=MARK)
    with pytest.warns(Notice, match="figure.jpg: drawn by eigenfaces"):
        assert listed(tmp_path) == PEOPLE
    assert find_images(figure) == [figure]


def test_find_images_expands_folders_and_keeps_named_files(tmp_path):
    make(tmp_path, ["a/10.pgm", "a/2.pgm", "a/b/1.pgm", "a/._2.pgm", ".named"])
    found = find_images([tmp_path / "gone.jpg", str(tmp_path / "a"), tmp_path / ".named"])
    expected = ["gone.jpg", "a/2.pgm", "a/10.pgm", "a/b/1.pgm", ".named"]
    assert found == [tmp_path / name for name in expected]
    assert find_images(tmp_path / "a/b") == [tmp_path / "a/b/1.pgm"]


def test_find_images_points_out_a_folder_without_any(tmp_path):
    with pytest.warns(Notice, match="holds no images"):
        assert find_images([tmp_path]) == []


@pytest.mark.skipif("EIGENFACES_DATA" not in os.environ, reason="EIGENFACES_DATA is not set")
@pytest.mark.parametrize(
    ("source", "people", "each"),
    [("yale-a", 15, 11), ("yale-b", 20, 65), ("lfw/strangers", 620, 1)],
)
def test_public_sets_are_read_as_distributed(source, people, each):
    photos = list_photos(Path(os.environ["EIGENFACES_DATA"], source))
    assert list(Counter(photo.name for photo in photos).values()) == [each] * people
