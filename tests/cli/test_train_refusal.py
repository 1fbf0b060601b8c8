"""`train` over an existing model goes ahead, unless something would be lost for good."""

import os
import re
import shutil
import zipfile

import numpy as np
import pytest
from helpers import ROOT, copy_orl, orl_face, orl_path

import eigenfaces

TRAIN = "train", "--no-figures", "--faces"


@pytest.fixture
def path(cli, tmp_path):
    """A model of Ada, Bob and Cy, trained from the folder `people`."""
    copy_orl(tmp_path / "people", {"Ada": 1, "Bob": 2, "Cy": 3}, [1, 2, 3])
    copy_orl(tmp_path / "others", {"Di": 4, "Ed": 5}, [1, 2, 3])
    assert cli(*TRAIN, "people").code == 0
    return tmp_path / "models" / "eigenfaces.npz"


@pytest.fixture
def refused(cli, path):
    """Train, see that nothing changed, train with --replace, and return the first one's message."""

    def attempt(*source):
        before, done = path.read_bytes(), cli(*TRAIN, *source)
        assert (done.code, done.out, path.read_bytes()) == (1, "", before)
        assert "--model" in done.err or "another path" in done.err
        assert "--replace" in done.err
        assert cli(*TRAIN, *source, "--replace").code == 0
        assert eigenfaces.load(path).names
        assert [each.name for each in path.parent.glob("[!.]*")] == [path.name]
        return done.err

    return attempt


def first_id(path, name):
    return eigenfaces.load(path).photos(name)[0].id


@pytest.mark.parametrize("flags", ["", "--holdout 1", "--size 23x28", "--recipe fisher"])
def test_the_same_source_is_never_refused(cli, path, flags):
    for arguments in (flags.split(), []):
        done = cli(*TRAIN, "people", *arguments)
        assert (done.code, "drops" in done.err) == (0, False)


def test_another_source_goes_ahead_and_names_who_is_dropped(cli, path):
    done = cli(*TRAIN, "others")
    assert (done.code, "drops Ada, Bob, Cy\n" in done.err) == (0, True)
    assert [each.name for each in path.parent.glob("[!.]*")] == [path.name]


@pytest.mark.parametrize("source", ["people", "others"])
def test_enrolled_photos_are_kept(cli, refused, source):
    cli("enroll", "Flo", orl_path(30, 1))
    cli("enroll", "Bob", orl_path(2, 8), orl_path(2, 9))
    message = refused(source)
    for words in ("1 photo of Flo", "2 photos of Bob", "eigenfaces refit"):
        assert words in message


@pytest.mark.parametrize("source", ["people", "others"])
def test_corrected_names_are_kept(cli, path, refused, source):
    cli("rename", "Ada", "Ida")
    cli("move", first_id(path, "Cy"), "Bob")
    assert set(re.findall(r"\d photos? of \w+", refused(source))) == {
        "3 photos of Ida",
        "1 photo of Bob",
    }


def test_a_model_that_enroll_started_is_kept(cli, path, refused):
    path.unlink()
    cli("enroll", "Flo", orl_path(30, 1))
    assert "1 photo of Flo" in refused("people")


def test_edits_that_the_source_also_has_are_no_loss(cli, path):
    cli("rename", "Ada", "Ida")
    cli("enroll", "Bob", orl_path(2, 9))
    os.rename("people/Ada", "people/Ida")
    shutil.copy(orl_path(2, 9), "people/Bob/new.pgm")
    assert cli(*TRAIN, "people").code == 0


@pytest.mark.parametrize("source", ["people", "others"])
def test_a_person_whose_photos_are_gone_is_kept(refused, source):
    shutil.rmtree("people/Bob")
    assert "no longer on disk (Bob)" in refused(source)


def test_a_person_whose_photos_were_written_over_is_kept(tmp_path, refused):
    copy_orl(tmp_path / "people", {"Bob": 20}, [1, 2, 3])
    assert "no longer on disk (Bob)" in refused("people")


@pytest.mark.parametrize(
    "tidy",
    [
        lambda: os.remove("people/Bob/1.pgm"),
        lambda: os.rename("people/Bob/1.pgm", "people/Cy/9.pgm"),
        lambda: os.rename("people/Bob", "people/Robert"),
    ],
    ids=["delete a photo", "move a photo", "rename a person"],
)
def test_tidying_the_source_is_no_loss(cli, path, tidy):
    tidy()
    assert cli(*TRAIN, "people").code == 0


def test_a_source_that_moved_is_no_loss(cli, path):
    os.rename("people", "moved")
    assert cli(*TRAIN, "moved").code == 0


def test_photos_are_found_from_another_folder(cli, path, monkeypatch):
    monkeypatch.chdir("others")
    assert cli(*TRAIN, ".", "--model", path).code == 0


def test_pixel_data_is_safe_while_its_file_holds_it(cli, path, refused):
    def save(people):
        faces = [orl_face(person, photo) for person in people for photo in (1, 2)]
        np.savez("faces.npz", images=faces, labels=np.repeat(people, 2))

    save([1, 2])
    for source in ("faces.npz", "faces.npz", "people", "faces.npz"):
        assert cli(*TRAIN, source).code == 0
    save([3, 4])
    assert "no longer on disk (1, 2)" in refused("faces.npz")


def test_the_refusal_comes_before_any_photo_is_read(cli, refused, monkeypatch):
    cli("enroll", "Flo", orl_path(30, 1))
    monkeypatch.setattr(
        "eigenfaces.model.saved.load_faces", lambda *_, **__: pytest.fail("too late")
    )
    assert cli(*TRAIN, "people").code == 1


def with_array(path, name, array):
    with np.load(path) as old:
        arrays = {**old, name: array}
    with zipfile.ZipFile(path, "w") as archive:
        for key, each in arrays.items():
            with archive.open(f"{key}.npy", "w") as member:
                np.save(member, each)


def test_the_files_own_record_of_edits_is_believed(path, refused):
    with_array(path, "edited", np.arange(9) == 0)
    assert "(1 photo of Ada)" in refused("others")


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: with_array(path, "eigenfaces_format", np.array(99)), "format 99"),
        (lambda path: path.write_bytes(path.read_bytes()[:-99]), "cut off"),
        (flip_a_byte, "damaged"),
        (lambda path: path.write_text("notes"), "not an eigenfaces model"),
    ],
    ids=["newer", "cut off", "damaged", "foreign"],
)
def test_a_file_that_cannot_be_read_is_kept(path, refused, spoil, cause):
    spoil(path)
    assert cause in refused("people")


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_format_is_replaced_by_training_on_its_own_faces(cli, tmp_path, version):
    old = shutil.copy(ROOT / "tests" / "fixtures" / f"format-{version}-classic.npz", tmp_path)
    faces = eigenfaces.load(old).faces
    np.savez("faces.npz", images=faces.images, labels=faces.labels)
    assert cli(*TRAIN, "faces.npz", "--model", old).code == 0


def test_the_library_trains_into_a_file_as_the_command_does(cli, path):
    (printed,) = cli(*TRAIN, "people", "--holdout", 1, "--metric", "euclidean", "--json").lines
    training = eigenfaces.train_into("m.npz", "people", holdout=1, metric="euclidean")
    assert (training.to_dict(), training.holdout["probes"]) == (printed, 3)
    eigenfaces.enroll_into("m.npz", "Flo", orl_path(30, 1))
    with pytest.raises(eigenfaces.ModelError, match="1 photo of Flo"):
        eigenfaces.train_into("m.npz", "people")
    eigenfaces.train_into("m.npz", "others", replace=True)
    assert eigenfaces.load("m.npz").names == ("Di", "Ed")


def test_an_imported_model_gives_way_only_to_photos_of_its_people(cli, path, refused):
    assert cli("export", "m.yml").code == cli("import", "m.yml", "--replace").code == 0
    assert cli(*TRAIN, "people").code == 0
    assert cli("import", "m.yml", "--replace").code == 0
    assert "no longer on disk (Ada" in refused("others")
