"""The routes of the served folder, in process."""

import csv
import io
import shutil
import time
from contextlib import ExitStack, closing
from zipfile import ZipFile

import pytest
from helpers import copy_orl, orl_path
from web.conftest import TOKEN, client_of

import eigenfaces
from eigenfaces.errors import InputError
from eigenfaces.web.app import create_app
from eigenfaces.web.collection import Collection
from eigenfaces.web.live_model import LiveModel
from eigenfaces.web.workers import Workers


@pytest.fixture
def folder(tmp_path):
    return copy_orl(tmp_path / "album", {"2020": 2, "=2021": 30}, range(4, 9))


@pytest.fixture
def serving(model_path, folder):
    """Starts an application on the folder, and waits until that is read."""

    def start(index=None):
        collection = stack.enter_context(closing(Collection(folder, index)))
        workers = stack.enter_context(closing(Workers()))
        client = client_of(create_app(LiveModel(model_path), workers, TOKEN, collection))
        while client.get("/api/status").json["folder"]["work"]:
            time.sleep(0.05)
        return client

    with ExitStack() as stack:
        yield start


def found(client, name="s2"):
    return client.get("/api/folder/find", query_string={"name": name}).json["faces"]


def test_find_answers_as_the_library_does_and_downloads_every_yes(serving, folder, twelve_people):
    copy_orl(folder, {"=other": 2}, [4])
    client, expected = serving(), eigenfaces.find("s2", folder, model=twelve_people).found
    assert [(folder / x["path"], x["answer"]) for x in found(client)] == [
        (each.path, each.answer) for each in expected
    ]
    theirs = [each.path for each in expected if each.answer == "yes"]
    assert len({path.name for path in theirs}) < len(theirs)
    with ZipFile(io.BytesIO(client.get("/api/folder/photos.zip?name=s2").data)) as archive:
        files = {folder / name: archive.read(name) for name in archive.namelist()}
    assert files == {path: path.read_bytes() for path in theirs}
    rows = csv.DictReader(client.get("/api/folder/photos.csv?name=s2").text[1:].splitlines())
    assert [row["path"] for row in rows] == list(map(str, theirs))


def test_a_rejection_reaches_the_commands_and_outlasts_a_restart(serving, folder, model_path):
    client = serving()
    face = next(x for x in found(client) if x["answer"] == "yes" and not x["enrolled"])
    client.post("/api/reject", data={"face": face["id"], "name": "s2"})
    assert eigenfaces.load(model_path).recognize(folder / face["path"])[0].is_not == ("s2",)
    again = serving()
    assert [x["id"] for x in found(again) if x["answer"] == "you said no"] == [face["id"]]
    assert [x["id"] for x in again.get("/api/rejections").json["rejections"]] == [face["id"]]


def test_nothing_outside_the_folder_is_given_out(serving, folder, tmp_path):
    outside = copy_orl(tmp_path / "private", [2], [1, 2]) / "s2"
    try:
        (folder / "link.pgm").symlink_to(outside / "1.pgm")
    except OSError:
        pytest.skip("this account cannot make links")
    (folder / "linked").symlink_to(outside, target_is_directory=True)
    (outside / "film.mp4").touch()
    (folder / "within.pgm").symlink_to(folder / "2020" / "4.pgm")
    client = serving()
    faces = found(client)
    assert len(faces) == 10
    (notice,) = client.get("/api/folder/groups").json["notices"]
    assert notice.endswith("linked: a link leads out of the folder")

    swapped = folder / faces[0]["path"]
    with client.get(f"/api/folder/photo?face={faces[0]['id']}") as answer:
        assert answer.data == swapped.read_bytes()
    swapped.unlink()
    swapped.symlink_to(outside / "2.pgm")
    for face in (faces[0]["id"], "../private/s2/1.pgm", outside / "1.pgm"):
        assert client.get("/api/folder/photo", query_string={"face": face}).status_code == 404
    with ZipFile(io.BytesIO(client.get("/api/folder/photos.zip?name=s2").data)) as archive:
        assert faces[0]["path"] not in archive.namelist()
    assert client.post("/api/folder/tags").json["changes"]
    assert not list(outside.glob("*.xmp"))


def test_with_an_index_a_restart_reads_no_photo(serving, tmp_path, monkeypatch):
    groups = serving(tmp_path / "faces.db").get("/api/folder/groups").json
    monkeypatch.setattr("eigenfaces.faces.scan.read_picture", None)
    assert serving(tmp_path / "faces.db").get("/api/folder/groups").json == groups
    assert [len(each["faces"]) for each in groups["groups"]] == [5, 5]


def test_a_split_outlasts_a_restart_and_moved_photos_until_it_is_undone(serving, folder):
    shutil.rmtree(folder)
    copy_orl(folder, [32], range(1, 11))

    def groups(client):
        listed = client.get("/api/folder/groups").json["groups"]
        return [(each["name"], [face["id"] for face in each["faces"]]) for each in listed]

    ((_, whole),) = groups(client := serving())
    client.post("/api/folder/split", data={"face": whole[0]})
    (_, one), (_, other) = groups(client)
    assert sorted(one + other) == sorted(whole)
    assert groups(serving()) == [(None, one), (None, other)]
    client.post("/api/folder/split", data={"face": one[-1]}, headers={"X-Change": "again.1"})
    assert len(groups(serving())) == 3
    client.post("/api/undo", data={"action": "again"})
    client.post("/api/folder/enroll", data={"name": "Ada", "face": one})
    assert groups(serving()) == groups(client) == [("Ada", one), (None, other)]
    (folder / "s32").rename(folder / "moved")
    assert [len(faces) for _, faces in groups(serving())] == [len(one), len(other)]


def test_tags_that_were_counted_for_an_earlier_model_are_not_written(serving, folder):
    client = serving()
    plan = client.get("/api/folder/tags").json
    client.post("/api/rename", data={"old": "s2", "new": "Ada"})
    assert client.post(f"/api/folder/tags?version={plan['version']}").status_code == 409
    assert plan["changes"]
    assert not list(folder.rglob("*.xmp"))


def test_photos_that_were_swapped_since_the_reading_are_tagged_as_they_are_now(serving, folder):
    client, known, stranger = serving(), folder / "2020/4.pgm", folder / "=2021/4.pgm"
    shutil.copy(orl_path(30, 4), known)
    shutil.copy(orl_path(2, 4), stranger)
    assert client.post("/api/folder/tags").status_code == 200
    assert not known.with_name("4.pgm.xmp").exists()
    assert ">s2<" in stranger.with_name("4.pgm.xmp").read_text("utf-8")


def test_a_wrong_folder_or_index_is_said_in_words(serving, model_path):
    with pytest.raises(InputError, match="is not a folder"):
        Collection(orl_path(1, 1))
    assert "not an eigenfaces index" in serving(model_path).get("/api/folder/groups").json["error"]
