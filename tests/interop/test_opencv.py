"""Models carried to and from OpenCV, against the real cv2.face and a file worked by hand."""

import gzip
import json
import math
import os
import subprocess
import warnings
from dataclasses import replace

import numpy as np
import pytest
from helpers import ROOT, orl_face, run_cli, stop_for_lack_of_tool
from PIL import Image

import eigenfaces
from eigenfaces import Faces, InputError, ModelError, Notice
from eigenfaces.interop.opencv import export_opencv, import_opencv

PYTHONS = [each for each in os.getenv("EIGENFACES_CV2_FACE_PYTHON", "").split(os.pathsep) if each]
SYNTAXES = ["yml", "xml", "json"]
AWKWARD_NAMES = [
    *["007", "1e5", ".inf", "true", "null", "-", "~", "#x", "a: b", " padded ", "a\tb", "a\nb"],
    *['"Al"', "'Al'", '"', '"a" "b"', "O'Neil", "back\\slash", "[x", "{x", "]x", "<&>", "Zoë 李"],
]


@pytest.fixture(params=PYTHONS or [None])
def cv2_face(request, tmp_path):
    if request.param is None:
        stop_for_lack_of_tool("EIGENFACES_CV2_FACE_PYTHON does not name a Python that has cv2.face")

    def run(*arguments, named=(), names=(), **arrays):
        np.savez(tmp_path / "job.npz", named=named, names=names, **arrays)
        command = [request.param, ROOT / "tests" / "cv2_face.py", tmp_path, *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def thumbnails(people, photos):
    """ORL at 23x28, which makes small files."""
    return np.array([orl_face(person, photo)[::4, ::4] for person in people for photo in photos])


def small_model(names=("a", "b", "c", "d"), **options):
    images = thumbnails(range(1, len(names) + 1), (1, 2, 3))
    faces = Faces.from_images(images, ["?"] * len(images))
    faces = replace(faces, labels=[name for name in names for _ in range(3)])
    return eigenfaces.train(faces, **{"metric": "euclidean"} | options)


def nearest(model, images):
    matches = model.identify(images.reshape(len(images), -1).T)
    return [match.candidates[0].name for match in matches], [match.distance for match in matches]


def matrix(values, kind="d"):
    rows, cols = np.shape(values)
    data = np.ravel(values).tolist()
    return f"!!opencv-matrix {{ rows: {rows}, cols: {cols}, dt: {kind}, data: {data} }}"


def by_hand(folder, wrapper="opencv_eigenfaces:", **changes):
    """Two flat 4x4 faces, of grey 90 and 110: the eigenface is all 1/4, and they weigh -+40."""
    nodes = {
        "threshold": "30.",
        "mean": matrix([[100] * 16]),
        "eigenvalues": matrix([[1600]]),
        "eigenvectors": matrix([[0.25]] * 16),
        "projections": f"[ {matrix([[-40]])}, {matrix([[40]])} ]",
        "labels": matrix([[7], [3]], "i"),
        "labelsInfo": '[ { label: 3, value: "007" }, { label: 7, value: Ada } ]',
    } | changes
    indent = "   " if wrapper else ""
    lines = [f"{indent}{name}: {value}" for name, value in nodes.items() if value is not None]
    path = folder / "by_hand.yml"
    path.write_text("\n".join(["%YAML:1.0", "---", wrapper, *lines, ""]), encoding="utf-8")
    return path


def flat(*greys):
    return np.array([np.full((4, 4), grey, np.uint8) for grey in greys])


def test_opencv_gives_our_answers_for_all_orl_probes(cv2_face, orl_halves, tmp_path):
    enrolled, probes = orl_halves
    model = eigenfaces.train(enrolled, metric="euclidean")
    export_opencv(model, tmp_path / "m.yml")
    theirs = cv2_face("read", "m.yml", probes=probes.images)
    ours = model.identify(probes.matrix, threshold=model.threshold)
    named = [theirs["names"][label] if label >= 0 else None for label in theirs["labels"]]
    assert named == [m.candidates[0].name if m.distance < m.threshold else None for m in ours]
    known = [index for index, name in enumerate(named) if name]
    assert 0 < len(known) < 200  # the threshold was carried over too
    expected = [ours[index].distance for index in known]
    np.testing.assert_allclose(np.take(theirs["distances"], known), expected, rtol=0, atol=1e-4)


def test_a_cosine_model_runs_in_opencv_as_euclidean_with_no_limit(cv2_face, orl_halves, tmp_path):
    enrolled, probes = orl_halves
    with pytest.warns(Notice, match="Euclidean distance, not cosine.*every stranger"):
        export_opencv(eigenfaces.train(enrolled, n_components=20), tmp_path / "m.xml")
    theirs = cv2_face("read", "m.xml", probes=probes.images)
    euclidean = eigenfaces.train(enrolled, n_components=20, metric="euclidean")
    names, distances = nearest(euclidean, probes.images)
    assert [f"s{label + 1}" for label in theirs["labels"]] == names
    np.testing.assert_allclose(theirs["distances"], distances, rtol=0, atol=1e-4)


def test_we_give_opencvs_answers_for_all_orl_probes(cv2_face, orl_halves, tmp_path):
    enrolled, probes = orl_halves
    labels = np.array([10 * int(name[1:]) for name in enrolled.labels], np.int32)
    theirs = cv2_face(
        "train", "m.yml", 50, images=enrolled.images, labels=labels, probes=probes.images
    )
    matches = import_opencv(tmp_path / "m.yml", shape=(112, 92)).identify(probes.matrix)
    assert [match.name for match in matches] == [str(label) for label in theirs["labels"]]
    distances = [match.distance for match in matches]
    np.testing.assert_allclose(distances, theirs["distances"], rtol=0, atol=1e-4)


@pytest.mark.parametrize("extension", [*SYNTAXES, "yml.gz"])
def test_every_syntax_of_opencvs_is_read(cv2_face, tmp_path, extension):
    names, probes = ["007", "Zoë 李", "O'Neil"], thumbnails((1, 2, 3), (4, 5))
    job = {"images": thumbnails((1, 2, 3), (1, 2)), "labels": np.int32([0, 0, 1, 1, 2, 2])}
    theirs = cv2_face(
        "train", f"m.{extension}", 4, named=[0, 1, 2], names=names, probes=probes, **job
    )
    found, distances = nearest(import_opencv(tmp_path / f"m.{extension}", shape=(28, 23)), probes)
    assert found == [names[label] for label in theirs["labels"]]
    np.testing.assert_allclose(distances, theirs["distances"], rtol=0, atol=1e-4)


@pytest.mark.parametrize("extension", [*SYNTAXES, "json.gz"])
def test_awkward_names_reach_opencv_and_come_back(cv2_face, tmp_path, extension):
    model = small_model(AWKWARD_NAMES)
    export_opencv(model, tmp_path / f"m.{extension}")
    assert cv2_face("read", f"m.{extension}", probes=[])["names"] == list(model.names)
    assert import_opencv(tmp_path / f"m.{extension}").labels == model.labels


def test_opencvs_noise_component_is_dropped_and_reported(cv2_face, tmp_path):
    images, labels = thumbnails((1, 2, 3), (1, 2)), np.int32([0, 0, 1, 1, 2, 2])
    job = {"images": images, "labels": labels, "probes": thumbnails((1, 2, 3), (4, 5))}
    at_full_rank = cv2_face("train", "five.yml", 5, **job)
    cv2_face("train", "default.yml", **job)
    with pytest.warns(Notice, match="only 5 of the 6 components"):
        model = import_opencv(tmp_path / "default.yml", shape=(28, 23))
    np.testing.assert_allclose(nearest(model, job["probes"])[1], at_full_rank["distances"])


@pytest.mark.parametrize("names", [["a"], ["a", "b"], ["a", "b", "c", "d"]])
def test_a_round_trip_keeps_distances_and_threshold(tmp_path, names):
    model, path = small_model(names), tmp_path / "Zoë 李" / "модель.YAML.gz"
    with warnings.catch_warnings(action="error"):
        export_opencv(model, path)
        import_opencv(path).save(tmp_path / "back.npz")
    back, probes = eigenfaces.load(tmp_path / "back.npz"), thumbnails(range(1, 7), (8, 9))
    assert (back.shape, back.threshold, back.labels) == (model.shape, model.threshold, model.labels)
    assert nearest(back, probes)[0] == nearest(model, probes)[0]
    np.testing.assert_allclose(nearest(back, probes)[1], nearest(model, probes)[1], atol=1e-6)


@pytest.mark.parametrize("extension", SYNTAXES)
@pytest.mark.parametrize("name", ["a\x01b", "x" * 5000, "$base64$abc", "\x1b[0m"], ids=range(4))
def test_a_name_survives_or_is_reported(tmp_path, name, extension):
    with warnings.catch_warnings(record=True, action="always") as notices:
        export_opencv(small_model([name, "y", "z"]), tmp_path / f"m.{extension}")
    names = import_opencv(tmp_path / f"m.{extension}").names
    assert len(names) == 3
    assert (name in names) != any("cannot hold" in str(each.message) for each in notices)


def test_labels_without_names_keep_their_numbers_on_the_way_back(tmp_path):
    export_opencv(
        import_opencv(by_hand(tmp_path, labelsInfo="[]"), shape=(4, 4)), tmp_path / "m.json"
    )
    written = json.loads((tmp_path / "m.json").read_text())["opencv_eigenfaces"]
    assert written["labels"]["data"] == [7, 3]


@pytest.mark.parametrize("wrapper", ["opencv_eigenfaces:", "my_model:", ""])
def test_a_model_worked_by_hand(tmp_path, wrapper):
    model = import_opencv(by_hand(tmp_path, wrapper), shape=(4, 4))
    assert nearest(model, flat(92, 115)) == (["Ada", "007"], [8, 20])
    assert model.threshold == 30
    np.testing.assert_array_equal(model.gallery_face(1), flat(110)[0])


def test_a_file_from_a_windows_editor_is_read(tmp_path):
    path = by_hand(tmp_path)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert import_opencv(path, shape=(4, 4)).names == ("007", "Ada")


def test_names_that_are_not_utf8_are_reported(tmp_path):
    path = by_hand(tmp_path)
    path.write_bytes(path.read_bytes().replace(b"Ada", b"Zo\xeb"))
    with pytest.warns(Notice, match="not all UTF-8"):
        assert import_opencv(path, shape=(4, 4)).names == ("007", "Zo\ufffd")


@pytest.mark.parametrize("threshold", [None, "0", ".Inf", "1.7976931348623157e+308"])
def test_opencvs_ways_of_saying_no_limit(tmp_path, threshold):
    with pytest.warns(Notice, match="no threshold"):
        model = import_opencv(by_hand(tmp_path, threshold=threshold), shape=(4, 4))
    assert model.threshold == math.inf


@pytest.mark.parametrize(
    ("info", "names", "notice"),
    [
        ("[ { label: 7, value: Ada } ]", ["Ada", "3"], "no name"),
        ("[ { label: 7, value: Al }, { label: 3, value: Al } ]", ["Al (7)", "Al (3)"], "several"),
        ('[ { label: 7, value: "3" } ]', ["3 (7)", "3 (3)"], "several"),
    ],
)
def test_different_labels_stay_different_people(tmp_path, info, names, notice):
    with pytest.warns(Notice, match=notice):
        assert import_opencv(by_hand(tmp_path, labelsInfo=info), shape=(4, 4)).labels == names


def test_a_model_of_unit_pixels_is_scaled_to_grey_levels(tmp_path):
    projections = f"[ {matrix([[-0.8]])}, {matrix([[0.8]])} ]"
    path = by_hand(tmp_path, mean=matrix([[0.4] * 16]), projections=projections, threshold="0.2")
    with pytest.warns(Notice, match="255 times"):
        model = import_opencv(path, shape=(4, 4))
    assert nearest(model, flat(51, 154)) == (["Ada", "007"], pytest.approx([0, 4]))
    assert model.threshold == pytest.approx(51)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"mean": None}, "no mean"),
        ({"mean": matrix([[100] * 15])}, "15 pixels"),
        ({"mean": matrix([[100] * 4] * 4)}, "one row or column"),
        ({"mean": matrix([[100] * 16]).replace("100]", ".Nan]")}, "NaN"),
        ({"mean": matrix([[100] * 16]).replace("cols: 16", "cols: 17")}, "ill-formed"),
        ({"mean": matrix([[30000] * 16])}, "8-bit"),
        ({"eigenvalues": matrix([[4], [1]])}, "2 eigenvalues"),
        ({"eigenvalues": matrix([[0]])}, "all the same"),
        ({"eigenvectors": matrix([[0.25] * 16])}, r"shape \(1, 16\)"),
        ({"eigenvectors": matrix([[0.5]] * 16)}, "orthonormal"),
        ({"projections": f"[ {matrix([[1, 2]])}, {matrix([[1]])} ]"}, "not every projection"),
        ({"projections": "[]"}, "2 labels for 0"),
        ({"labels": matrix([[1, 2, 3]], "i")}, "3 labels for 2"),
        ({"labels": matrix([[1.5, 2]])}, "integers"),
        ({"labelsInfo": "[ Ada ]"}, "has no label"),
        ({"threshold": "-1"}, "threshold"),
        ({"threshold": "high"}, "threshold"),
        ({"face_height": 5, "face_width": 4}, "faces of 4x5"),
        ({"wrapper": "opencv_fisherfaces:"}, "a Fisherfaces model"),
        ({"wrapper": "opencv_lbphfaces:"}, "an LBPH model"),
    ],
)
def test_parts_that_do_not_fit_are_refused(tmp_path, changes, message):
    with pytest.raises(ModelError, match=message) as caught:
        import_opencv(by_hand(tmp_path, **changes), shape=(4, 4))
    assert "by_hand.yml" in str(caught.value)


@pytest.mark.parametrize(
    "content", [b"", b"hello", b"{}", b"%YAML:1.0\n---\n", b"%YAML:1.0\n---\n- 1\n", b"PK\3\4\0"]
)
def test_other_files_are_refused(tmp_path, content):
    (tmp_path / "m.yml").write_bytes(content)
    with pytest.raises(ModelError, match="is not an OpenCV eigenfaces model"):
        import_opencv(tmp_path / "m.yml", shape=(4, 4))


@pytest.mark.parametrize("extension", [*SYNTAXES, "xml.gz"])
def test_a_file_that_is_cut_off_is_refused(tmp_path, extension):
    path = tmp_path / f"m.{extension}"
    export_opencv(small_model(), path)
    whole = path.read_bytes()
    for length in range(60, len(whole) - 400, len(whole) // 40):
        path.write_bytes(whole[:length])
        with pytest.raises(ModelError, match="damaged"):
            import_opencv(path)


def test_a_missing_or_wrong_size_is_answered_with_the_likely_one(tmp_path):
    path = tmp_path / "m.yml"
    export_opencv(small_model(), path)
    with pytest.raises(InputError, match=r"are not 28x23; try the shape \(28, 23") as refusal:
        import_opencv(path, shape=(23, 28))
    assert refusal.value.command == "--size 23x28"
    path.write_text(path.read_text().split("   face_height")[0])
    for shape in (None, (30, 30)):
        with pytest.raises(InputError, match=r"try the shape \(28, 23"):
            import_opencv(path, shape=shape)
    with pytest.warns(Notice, match=r"scrambled at 28x23; try the shape \(28, 23"):
        import_opencv(path, shape=(23, 28))


def test_an_imported_model_explains_but_cannot_change(tmp_path):
    export_opencv(small_model(), tmp_path / "m.yml")
    model, face = import_opencv(tmp_path / "m.yml"), thumbnails([2], [1])[0]
    (match,) = model.recognize(face)
    assert match.name == "b"
    assert np.abs(model.explain(match).neighbours[0] - face.astype(float)).mean() < 15
    assert model.recognize(np.zeros_like(face))[0].status == "unknown"
    for change in (lambda: model.enroll("e", face), lambda: model.remove("a")):
        with pytest.raises(ModelError, match="imported without its faces"):
            change()


@pytest.mark.parametrize("recipe", ["fisher", "robust"])
def test_only_the_classic_recipe_is_exported(tmp_path, recipe):
    with pytest.raises(ModelError, match="classic recipe"):
        export_opencv(small_model(recipe=recipe), tmp_path / "m.yml")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "content", [b"model: opencv_eigenfaces\n", gzip.compress(b"notes"), b"\x1f\x8b"], ids=range(3)
)
def test_export_leaves_other_files_alone(tmp_path, content):
    (tmp_path / "m.yml").write_bytes(content)
    with pytest.raises(ModelError, match="left alone"):
        export_opencv(small_model(), tmp_path / "m.yml")
    assert (tmp_path / "m.yml").read_bytes() == content


@pytest.mark.parametrize("extension", [*SYNTAXES, "yml.gz"])
def test_export_replaces_an_earlier_export(tmp_path, extension):
    for names in ("abc", "xyz"):
        export_opencv(small_model(names), tmp_path / f"m.{extension}")
    assert import_opencv(tmp_path / f"m.{extension}").names == ("x", "y", "z")


def test_export_needs_an_extension_that_opencv_knows(tmp_path):
    with pytest.raises(InputError, match=r"\.yml, \.xml or \.json"):
        export_opencv(small_model(), tmp_path / "m.gz")


def test_the_commands_export_and_import_without_losing_faces(tmp_path):
    small_model().save(tmp_path / "models" / "eigenfaces.npz")
    assert "12 faces of 4 people" in run_cli("export", "m.yml", cwd=tmp_path).stdout
    refused = run_cli("import", "m.yml", cwd=tmp_path)
    assert (refused.returncode, "--replace" in refused.stderr) == (1, True)
    assert eigenfaces.load(tmp_path / "models" / "eigenfaces.npz").has_faces
    forced = run_cli("import", "m.yml", "--replace", "--json", cwd=tmp_path)
    assert json.loads(forced.stdout)["has_faces"] is False
    assert "cannot enrol" in forced.stderr
    Image.fromarray(thumbnails([3], [1])[0]).save(tmp_path / "c.png")
    answer = run_cli("recognize", "c.png", "--json", cwd=tmp_path)
    assert json.loads(answer.stdout)["faces"][0]["name"] == "c"


def test_the_import_command_asks_for_a_size(tmp_path):
    path = by_hand(tmp_path)
    asked = run_cli("import", path, cwd=tmp_path)
    assert (asked.returncode, "--size" in asked.stderr) == (2, True)
    done = run_cli("import", path, "--size", "4x4", cwd=tmp_path)
    assert "2 people with 1 photo each" in done.stdout
