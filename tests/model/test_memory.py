"""A model remembers what a user said of a face, wherever its photo goes."""

import pickle
import shutil

import numpy as np
import pytest
from helpers import ROOT, copy_orl, orl_path, scene
from PIL import Image, ImageOps

import eigenfaces
from eigenfaces import reject_in
from eigenfaces.detection.aligner import AlignedFace
from eigenfaces.detection.headshots import headshot, save_headshot
from eigenfaces.faces.keys import ByFace, cut_out_mark, same_face, with_keys
from eigenfaces.io.images import read_image

PROBE = orl_path(2, 7)
PAIR = (2, 7, 2.0, 40, 120), (3, 7, 1.6, 400, 150)


def photos_of(person, numbers):
    return [orl_path(person, number) for number in numbers]


def answer(model, photo=PROBE, **options):
    (match,) = model.recognize(photo, **options)
    return match


@pytest.fixture(scope="module")
def robust(dozen):
    return eigenfaces.train(dozen, recipe="robust")


@pytest.fixture(scope="module")
def pair(tmp_path_factory):
    scene(*PAIR).save(path := tmp_path_factory.mktemp("pair") / "pair.png")
    return path


@pytest.fixture
def cut_out(robust, pair, tmp_path):
    """Of the second face."""
    face, path = robust.recognize(pair)[1], tmp_path / "group-1" / "00001-pair.jpg"
    path.parent.mkdir()
    with Image.open(pair) as photo:
        headshot(photo, face.box).save(path, comment=cut_out_mark(face.key))
    return path


def test_a_cut_out_shows_only_the_face_that_it_was_cut_for(robust, tmp_path):
    key = answer(robust).key
    picture = scene((1, 5, 1.2, 10, 20), (2, 5, 1.2, 135, 20), size=(390, 180))
    picture.save(tmp_path / "plain.jpg")
    picture.save(tmp_path / "cut.jpg", comment=cut_out_mark(key))
    assert len(robust.recognize(tmp_path / "plain.jpg")) == 2
    match = answer(robust, tmp_path / "cut.jpg")
    assert (match.name, match.key) == ("s2", key)


def test_a_rejected_face_is_never_that_person(each_small_model):
    assert answer(each_small_model).name == "s2"
    model = each_small_model.reject(PROBE, name="s2")
    for options in ({}, {"far": 0.5}, {"threshold": 1e9}, {"person": "s2"}):
        match = answer(model, **options)
        assert "s2" not in (match.name, match.probably)
        assert (match.status == "known") == (match.distance < match.threshold)
        assert match.to_dict()["is_not"] == ["s2"]
    assert answer(model, person="s2").decision == "rejected"
    assert answer(model, orl_path(2, 5)) == answer(each_small_model, orl_path(2, 5))


def test_a_face_that_is_not_one_person_may_be_another(robust):
    twins = robust.enroll("twin", photos_of(2, [5, 6, 8]), refit=False)
    first = answer(twins).name
    assert {first, answer(twins.reject(PROBE, name=first)).name} == {"s2", "twin"}


def test_a_rejection_outlasts_every_change(small_model, tmp_path):
    model = small_model.reject(PROBE, name="s2").rename("s2", "Ada").refit(recipe="fisher")
    model.rename("Ada", "s1", merge=True).refit(shape=(56, 46)).save(tmp_path / "m.npz")
    model = pickle.loads(pickle.dumps(eigenfaces.load(tmp_path / "m.npz")))
    assert answer(model, PROBE.read_bytes()).is_not == ("s1",)
    assert answer(model.without_rejections(model.rejections)).name == "s1"


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_key_ignores_the_orientation_tag(robust, orientation, tmp_path):
    def saved(image, orientation):
        exif = Image.Exif()
        exif[0x0112] = orientation
        image.save(tmp_path / "photo.png", exif=exif)
        return tmp_path / "photo.png"

    # A mark on stored pixels, found by a box in the upright ones, has one key under any tag.

    stored = Image.new("L", (200, 100))
    stored.paste(255, (20, 10, 60, 40))
    keys = []
    for tag in (1, orientation):
        with Image.open(path := saved(stored, tag)) as image:
            left, top, right, bottom = ImageOps.exif_transpose(image).getbbox()
        face = AlignedFace(np.zeros(1), (left, top, right - left, bottom - top), detected=True)
        keys.append(with_keys([face], read_image(path))[0].key)
    assert keys[0] == keys[1]
    assert keys[0].endswith("@1000,1000,2000,3000")


def test_a_face_is_the_same_to_every_detector_and_alignment(robust, pair, each_detector):
    ours = robust.recognize(pair, detector="cascade")
    theirs = eigenfaces.empty_model().recognize(pair, detector=each_detector, thorough=True)
    assert [[same_face(x.key, y.key) for x in ours] for y in theirs] == [[1, 0], [0, 1]]


def test_one_of_several_faces_is_never_guessed(robust, pair):
    with pytest.warns(eigenfaces.Notice, match="has 2 faces; say which"):
        assert robust.reject(pair) is robust
    assert [x.name for x in robust.reject(pair, face=1).recognize(pair)] == [None, "s3"]
    with pytest.warns(eigenfaces.Notice, match="passed for s3"):
        assert [x.name for x in robust.reject(pair, name="s3").recognize(pair)] == ["s2", None]


def test_a_name_is_rejected_where_only_a_thorough_search_gave_it(robust):
    far = scene((21, 1, 8, 100, 20), (1, 4, 0.6, 4400, 500), size=(4800, 960))
    assert len(robust.recognize(far)) == 1
    with pytest.warns(eigenfaces.Notice, match="passed for s1"):
        model = robust.reject(far, name="s1")
    assert [x.is_not for x in model.recognize(far, thorough=True)] == [(), ("s1",)]


def test_a_snapshot_can_be_rejected_but_not_a_cut_out_without_a_key(robust, cut_out):
    snapshot = cut_out.with_name("20260101-120000-000_1_unknown.jpg")
    close = scene((2, 7, 1.5, 150, 150), (3, 7, 1.0, 290, 180))
    picture = headshot(close, robust.recognize(close)[0].box)
    for path in (snapshot, cut_out):
        save_headshot(picture, path)
    with pytest.warns(eigenfaces.Notice, match="00001-pair.jpg does not say which photo"):
        model = robust.reject(cut_out.parent)
    assert [each.path for each in model.rejections] == [snapshot]
    assert [x.decision for x in model.recognize(snapshot)] == ["dismissed", None]


def test_a_cut_out_stands_for_its_face_before_there_is_a_model(pair, cut_out, tmp_path):
    done = reject_in(path := tmp_path / "new.npz", cut_out.parent)
    assert (done.created, done.changed, reject_in(path, cut_out).changed) == (True, 1, 0)
    assert [x.decision for x in eigenfaces.load(path).recognize(pair)] == [None, "dismissed"]
    model = eigenfaces.enroll_into(path, "Ada", cut_out).model
    assert model.rejections == ()
    assert [x.decision for x in model.recognize(pair)] == [None, "enrolled"]
    assert model.enroll("Ada", pair, face=2) is model


def test_an_enrolled_face_is_its_person_but_not_to_an_evaluation(robust, tmp_path):
    model = robust.enroll("s1", stray := orl_path(3, 7), refit=False)
    match = answer(model, shutil.copy(stray, tmp_path), far=1e-9)
    assert (match.name, match.decision, match.distance < match.threshold) == (
        "s1",
        "enrolled",
        True,
    )
    assert model.identify(model.faces, far=1e-9)[-1].name is None
    doubted = model.refit()
    assert doubted.photos("s1")[-1].looks_like == "s3"
    assert answer(doubted, stray).decision is None


def test_an_older_model_knows_its_faces_by_their_pixels():
    model = eigenfaces.load(ROOT / "tests" / "fixtures" / "format-3-classic.npz")
    assert answer(model, orl_path(3, 1)).decision == "enrolled"
    assert model.reject(orl_path(3, 1)).photos("s3")[0].doubt == "It was rejected."


def test_rejecting_an_enrolled_face_doubts_it_until_that_is_taken_back(small_model):
    model = small_model.reject(photo := orl_path(2, 1), name="s2")
    (doubted,) = [each for each in model.photos() if each.doubt]
    assert (doubted.path, answer(model, photo, person="s2").name) == (photo, None)
    for undone in (model.enroll("s2", photo), model.confirm(doubted.id)):
        assert (undone.rejections, undone.doubts, answer(undone, photo).name) == ((), {}, "s2")


def test_training_again_keeps_rejections_and_brings_nobody_back(tmp_path):
    people = copy_orl(tmp_path / "people", {"Zoë King": 1, "Bob": 2, "Eve": 3}, [1, 2, 3])
    shutil.copy(orl_path(2, 4), people / "Bob" / "with_zoë-king.pgm")
    eigenfaces.train_into(path := tmp_path / "m.npz", people)
    reject_in(path, PROBE, name="Bob")
    reject_in(path, orl_path(9, 1), name="Zoë King")
    reject_in(path, people / "Zoë King" / "1.pgm")
    eigenfaces.remove_from(path, "Zoë King")
    reject_in(path, people / "Zoë King" / "2.pgm")
    assert b"zo\\u00eb" not in path.read_bytes().lower()
    with pytest.raises(eigenfaces.ModelError, match=r"were removed \(Zoë King\)"):
        eigenfaces.train_into(path, people)
    shutil.move(people / "Zoë King", tmp_path)
    assert answer(eigenfaces.train_into(path, people).model).is_not == ("Bob",)
    shutil.move(tmp_path / "Zoë King", people)
    with pytest.raises(eigenfaces.ModelError, match="were removed"):
        eigenfaces.train_into(path, people)
    eigenfaces.train_into(path, people, replace=True)
    assert len(eigenfaces.train_into(path, people).model.rejections) == 3


def test_someone_who_was_renamed_and_removed_stays_out_under_any_name(tmp_path):
    people = copy_orl(tmp_path / "people", {"Zelda": 1, "Bob": 2, "Eve": 3}, [1, 2])
    shutil.copy(orl_path(2, 4), people / "Bob" / "with-Zelda.pgm")
    eigenfaces.train_into(path := tmp_path / "m.npz", people)
    eigenfaces.update(path, lambda model: model.rename("Zelda", "Yvonne").rename("Yvonne", "Xenia"))
    assert eigenfaces.load(path).memory.names_of("Xenia") == ["Xenia", "Yvonne", "Zelda"]
    eigenfaces.remove_from(path, "Xenia")
    assert not any(name in path.read_bytes() for name in (b"Xenia", b"Yvonne", b"Zelda"))
    with pytest.raises(eigenfaces.ModelError, match=r"were removed \(Zelda\)"):
        eigenfaces.train_into(path, people)


def test_rejections_follow_someone_whose_folder_was_renamed(tmp_path):
    people = copy_orl(tmp_path / "people", {"Ada": 1, "Bob": 2, "Eve": 3}, [1, 2, 3])
    eigenfaces.train_into(path := tmp_path / "m.npz", people)
    reject_in(path, PROBE, name="Bob")
    reject_in(path, PROBE, name="Eve")
    (people / "Bob").rename(people / "Robert")
    (people / "Eve" / "1.pgm").rename(people / "Ada" / "4.pgm")
    (people / "Eve").rename(tmp_path / "Eve")
    model = eigenfaces.train_into(path, people, replace=True).model
    assert (answer(model).is_not, model.memory.renames) == (("Robert",), (("Bob", "Robert"),))


@pytest.mark.parametrize("impostor", [3, 30])
def test_a_batch_of_someone_else_is_doubted_as_one(each_small_model, impostor, tmp_path):
    with pytest.warns(eigenfaces.Notice) as notices:
        each_small_model.enroll("s2", photos_of(impostor, range(5, 10))).save(tmp_path / "m.npz")
    assert ["5 new photos may not be s2" in str(x.message) for x in notices] == [True]
    model = eigenfaces.load(tmp_path / "m.npz").refit()
    assert [bool(each.doubt) for each in model.photos("s2")] == [False] * 4 + [True] * 5
    assert answer(model, orl_path(impostor, 10)).name != "s2"
    assert model.calibration.accuracy == pytest.approx(
        each_small_model.calibration.accuracy, abs=0.05
    )


def test_enrolment_asks_once_and_only_in_doubt(saved):
    asked = []

    def enrol(person, reply):
        photos = photos_of(person, range(5, 10))
        return eigenfaces.enroll_into(saved, "s2", photos, ask=lambda x: asked.append(x) or reply)

    assert (enrol(2, False).added, asked) == (5, [])
    assert (enrol(3, False).added, len(eigenfaces.load(saved).photos("s2"))) == (0, 9)
    assert ["of the 5 photos" in each.sentence for each in asked] == [True]
    assert not any(each.doubt for each in enrol(30, True).model.photos("s2"))


def test_a_look_up_by_face_finds_what_comparing_with_every_key_does():
    random = np.random.default_rng(0)
    places = ["", "@0,0,3000,3000", "@500,500,3000,3000", "@9000,9000,900,900"]
    keys = [f"{random.integers(12):032x}{random.choice(places)}" for _ in range(60)] + [""]
    by_face = ByFace(keys, range(len(keys)))
    for key in [*keys, "f" * 32]:
        assert by_face[key] == [at for at, each in enumerate(keys) if same_face(key, each)]
