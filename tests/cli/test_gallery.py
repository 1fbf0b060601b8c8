"""Each correction, checked against a model trained from scratch on what should be left."""

import errno
import os
import re
import shutil

import numpy as np
import pytest
from helpers import copy_orl, orl_face, orl_path, scene

import eigenfaces

posix = pytest.mark.skipif(os.name != "posix", reason="needs links, modes and flock")
TRAIN = "train", "--no-figures", "--faces"


@pytest.fixture
def folder(people, tmp_path):
    return shutil.copytree(people, tmp_path / "people")


@pytest.fixture
def figures(model, monkeypatch):
    """A folder of figures, which only list the names, since drawing is slow."""

    def draw(model, folder, format="png", **options):
        (folder / f"gallery.{format}").write_text(" ".join(model.names))

    monkeypatch.setattr("eigenfaces.plots.figures.save_figures", draw)
    folder = model.with_name("eigenfaces-figures")
    folder.mkdir()
    draw(eigenfaces.load(model), folder, "svg")
    return folder


def id_of(cli, name, file):
    (photo,) = (
        p for p in cli("photos", name, "--json").lines[0]["photos"] if p["path"].endswith(file)
    )
    return photo["id"]


def holds(path, person, photo):
    return orl_face(person, photo).tobytes() in path.read_bytes()


def assert_as_if_trained(path, source, **settings):
    ours, fresh = eigenfaces.load(path), eigenfaces.train(source, **settings)
    probes = np.array([orl_face(person, 9).ravel() for person in range(1, 15)]).T
    assert (ours.names, ours.info()["counts"]) == (fresh.names, fresh.info()["counts"])
    for got, expected in zip(ours.identify(probes), fresh.identify(probes), strict=True):
        assert got.name == expected.name
        assert (got.distance, got.threshold) == pytest.approx(
            (expected.distance, expected.threshold), rel=1e-3
        )


def test_a_removed_photo_is_gone_and_the_other_ids_stay(cli, model, folder):
    before, gone = cli("photos", "--json").lines[0]["photos"], id_of(cli, "s3", "2.pgm")
    assert (len(before), set(before[0])) == (48, {"id", "name", "path", "doubt"})
    assert holds(model, 3, 2)
    assert cli("remove", "s3", "--photo", gone).code == 0
    after = cli("photos", "--json").lines[0]["photos"]
    assert [each["id"] for each in after] == [each["id"] for each in before if each["id"] != gone]
    assert not holds(model, 3, 2)
    (folder / "s3" / "2.pgm").unlink()
    assert_as_if_trained(model, folder)


def test_a_misfiled_photo_is_pointed_out_and_moved(cli, folder, tmp_path):
    shutil.copy(orl_path(2, 5), folder / "s1" / "5.pgm")
    assert re.search(r"Doubtful +1 photo.*`eigenfaces photos`", cli(*TRAIN, folder).out)
    first = cli("photos").out.splitlines()[1]
    assert re.match(r"\w+ +s1 +\S+5\.pgm .*s2", first)
    assert cli("move", first.split()[0], "s2").code == 0
    (folder / "s1" / "5.pgm").rename(folder / "s2" / "5.pgm")
    assert_as_if_trained(tmp_path / "models" / "eigenfaces.npz", folder)


def test_rename_merges_only_when_told_to(cli, model, folder, figures):
    before, refused = model.read_bytes(), cli("rename", "s1", "s2")
    assert (refused.code, model.read_bytes(), "merge" in refused.err) == (1, before, True)
    assert cli("rename", "s1", "Ada").code == 0
    assert (figures / "gallery.svg").read_text().split()[:2] == ["Ada", "s2"]
    (folder / "s1").rename(folder / "Ada")
    assert_as_if_trained(model, folder)
    (printed,) = cli("rename", "s3", "s2", "--merge", "--json").lines
    assert (printed["names"][:3], printed["counts"][:3]) == (["Ada", "s2", "s4"], [4, 8, 4])


def test_refit_needs_no_photos_and_keeps_the_settings_not_given(cli, people, folder, tmp_path):
    cli(*TRAIN, folder, "--metric", "euclidean", "--far", 0.1, "--components", 20)
    shutil.rmtree(folder)
    refitted = cli("refit", "--variance", 0.8, "--skip-components", 1).out
    assert re.sub("Dual PCA .*\n", "", refitted) == cli("info").out
    settings = {"metric": "euclidean", "far": 0.1, "variance": 0.8, "skip_components": 1}
    assert_as_if_trained(tmp_path / "models" / "eigenfaces.npz", people, **settings)


def test_a_gallery_starts_from_one_photo_and_can_be_emptied(cli, tmp_path):
    path, photo = tmp_path / "models" / "eigenfaces.npz", orl_path(5, 1)
    started = cli("enroll", "Ada", photo, photo, "--json")
    assert (started.lines[0]["added"], "a new one was started" in started.err) == (1, True)
    assert cli("recognize", photo, "--json").lines[0]["faces"][0]["name"] == "Ada"
    figures = path.with_name("eigenfaces-figures")
    figures.mkdir()
    (figures / "mean-face.png").write_text("Ada")
    assert cli("remove", "Ada").code == cli("info").code == cli("refit").code == 0
    assert cli("photos", "--json").lines == [{"photos": [], "rejections": []}]
    assert (holds(path, 5, 1), list(figures.iterdir())) == (False, [])
    assert cli("enroll", "Bob", orl_path(6, 1), "--json").lines[0]["names"] == ["Bob"]


def test_a_failed_first_enrolment_makes_no_model(cli, tmp_path):
    assert cli("enroll", "Ada", "missing.jpg").code == 1
    assert not (tmp_path / "models" / "eigenfaces.npz").exists()


def test_enroll_takes_the_face_that_recognize_lists_at_that_number(cli, tmp_path):
    scene((1, 1, 2, 40, 100), (5, 1, 1.5, 400, 120)).save(tmp_path / "two.png")
    assert cli("enroll", "Ada", "two.png", "--face", 2, "--detector", "cascade").code == 0
    faces = cli("recognize", "two.png", "--json").lines[0]["faces"]
    assert [(face["box"][0] > 350, face["name"]) for face in faces] == [
        (False, None),
        (True, "Ada"),
    ]
    rows = cli("recognize", "two.png").out.splitlines()[1:]
    assert [re.search(r" (\d): \d+x", row)[1] for row in rows] == ["1", "2"]
    assert " Ada  " in rows[1]
    assert cli("enroll", "Bob", "two.png", "--face", 3).code == 1


@posix
def test_figures_are_found_through_a_link(cli, model, figures, tmp_path):
    (tmp_path / "link.npz").symlink_to(model)
    assert cli("remove", "s1", "--model", "link.npz").code == 0
    assert [path.read_text()[:5] for path in figures.iterdir()] == ["s2 s3"]


def test_figures_that_cannot_be_deleted_stop_a_removal(cli, model, figures, monkeypatch):
    def refuse(path):
        raise PermissionError

    monkeypatch.setattr("pathlib.Path.unlink", refuse)  # permissions would not stop root
    done = cli("remove", "s1")
    assert (done.code, "s1" in eigenfaces.load(model).names) == (1, True)
    assert re.search(r"may show .*gallery\.svg", done.err)


@posix
def test_a_change_keeps_the_mode_and_the_owner(cli, model, tmp_path):
    model.chmod(0o640)
    if os.geteuid() == 0:
        os.chown(model, 1234, 5678)
    before = model.stat()
    assert cli("remove", "s1").code == cli(*TRAIN, copy_orl(tmp_path / "a", [20], [1, 2])).code == 0
    for path in (model, model.with_name(".eigenfaces.npz.lock")):
        found = path.stat()
        assert (found.st_mode, found.st_uid, found.st_gid) == (before.st_mode, *before[4:6])


@posix
@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_disk_without_locks_gives_a_clear_error(cli, model, monkeypatch, code):
    def refuse(*arguments):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr("fcntl.flock", refuse)
    before, done = model.read_bytes(), cli("remove", "s1")
    assert (done.code, model.read_bytes()) == (1, before)
    assert "on a disk that has file locks" in done.err


def test_verify_uses_a_model_only_if_one_is_given(cli, model):
    pair = "verify", orl_path(20, 1), orl_path(20, 4), "--json"
    beside, given = cli(*pair).lines, cli(*pair, "--model", model).lines
    model.unlink()
    assert beside == cli(*pair).lines != given


def test_confirm_ends_a_doubt(cli, model):
    assert "more like s2 than like s1" in cli("enroll", "s1", orl_path(2, 8)).err
    (doubted,) = [each for each in cli("photos", "--json").lines[0]["photos"] if each["doubt"]]
    assert cli("confirm", doubted["id"], "--json").lines[0]["doubts"] == 0
    assert cli("refit", "--json").lines[0]["doubts"] == 0


def test_verbose_gives_each_of_many_notices(cli, model, people):
    photos = sorted(people.glob("s[123]/*"))
    assert cli("enroll", "s1", *photos).err == "note: 12 photos were skipped (`--verbose`)\n"
    assert cli("enroll", "s1", *photos, "--verbose").err.count("is already enrolled") == 12


def test_a_rejection_is_listed_obeyed_and_undone(cli, model):
    rejecting = "reject", (photo := orl_path(2, 7)), "--name", "s2"
    assert cli(*rejecting).out == "Rejected    1 face, as not s2\n"
    assert "Rejections  1" in cli("info").out
    assert cli("photos", "s2").out.split()[-3:] == ["not", "s2", str(photo)]
    found = cli("find", "s2", photo, orl_path(30, 1), "--json", "--sheet", "sheet.png").lines
    assert [(x["status"], x["decision"]) for x in found] == [
        ("unknown", None),
        ("unknown", "rejected"),
    ]
    assert cli("reject", photo, "--face", 2).code == 1
    assert cli("reject", model.parent).code == 1  # it holds no photo
    assert cli(*rejecting, "--undo", "--json").lines[0]["rejections"] == 0
