import base64
import io
import json
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, orl_face, orl_path, run_cli, scene
from PIL import Image, ImageOps
from web.conftest import client_of

import eigenfaces
from eigenfaces.cli import main
from eigenfaces.interop.opencv import export_opencv, import_opencv
from eigenfaces.web import live_model, workers
from eigenfaces.web.routes import changes


def orl_upload(person, photo):
    return io.BytesIO(orl_path(person, photo).read_bytes()), f"{photo}.pgm"


def upload(image, kind="PNG", **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return io.BytesIO(file.getvalue()), "photo"


def recognize(client, photo, query=""):
    return client.post(f"/api/recognize?{query}", data={"photo": photo})


def enroll(client, name, *photos):
    return client.post("/api/enroll", data={"name": name, "photo": list(photos)})


def multipart(name=None):
    """A form of one photo, and a name as bytes that no client library would let through."""
    part = b'--b\r\nContent-Disposition: form-data; name="%s"%s\r\n\r\n%s\r\n'
    photo = part % (b"photo", b'; filename="1.pgm"', orl_path(20, 1).read_bytes())
    return (part % (b"name", b"", name) if name else b"") + photo + b"--b--\r\n"


@pytest.fixture
def cli(capsys):
    """Runs a command with --json, in this process, and returns its lines."""

    def run(command, *words):
        with suppress(SystemExit):
            main(command, [*map(str, words), "--json"])
        return [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def pixels(picture):
    """Of a response or a data URL."""
    content = base64.b64decode(picture.split(",")[1]) if isinstance(picture, str) else picture.data
    return np.array(Image.open(io.BytesIO(content)).convert("L"), float)


def test_info_and_recognize_answer_as_the_command_line_does(client, model_path):
    info = run_cli("info", "--model", model_path, "--json")
    assert client.get("/api/info").json == json.loads(info.stdout)
    line = run_cli("recognize", "8.pgm", "--model", model_path, "--json", cwd=orl_path(3, 8).parent)
    assert recognize(client, orl_upload(3, 8)).json == json.loads(line.stdout)


def test_faces_in_a_scene_get_the_answers_that_the_library_gives(client, twelve_people):
    """Their frames are searched for, so a stricter threshold applies than to a crop."""
    photo = scene((2, 7, 2, 20, 100), (30, 1, 2.2, 220, 90), (5, 1, 1.8, 450, 120))
    expected = [match.to_dict() for match in twelve_people.recognize(photo)]
    assert recognize(client, upload(photo)).json["faces"] == expected
    assert {face["status"] for face in expected} == {"known", "unknown"}


def test_photos_and_corrections_answer_as_their_commands_do(client, model_path, tmp_path, cli):
    twin = shutil.copy(model_path, tmp_path / "twin.npz")
    first, second = (each["id"] for each in client.get("/api/photos?name=s3").json["photos"][:2])
    steps = [
        ("remove", {"name": "s3", "photo": first}, ["s3", "--photo", first]),
        ("move", {"id": second, "name": "Ada"}, [second, "Ada"]),
        ("rename", {"old": "s4", "new": "Bob"}, ["s4", "Bob"]),
        ("rename", {"old": "s5", "new": "Bob", "merge": 1}, ["s5", "Bob", "--merge"]),
        ("refit", {"far": 0.05, "components": 9}, ["--far", 0.05, "--components", 9]),
        ("refit", {"metric": "euclidean"}, ["--metric", "euclidean"]),
    ]
    for command, form, words in steps:
        answer = client.post(f"/api/{command}", data=form).json
        del answer["notices"]
        assert answer == cli(command, *words, "--model", twin)[0]
    counts = dict(zip(answer["names"], answer["counts"], strict=True))
    assert [counts.get(name) for name in ("s3", "Ada", "Bob", "s5")] == [3, 1, 10, None]
    assert (answer["far"], answer["components"], answer["metric"]) == (0.05, 9, "euclidean")
    assert client.get("/api/photos").json == cli("photos", "--model", twin)[0]


@pytest.mark.parametrize("by_photo", [False, True])
def test_find_answers_as_its_command_does(client, model_path, cli, tmp_path, monkeypatch, by_photo):
    monkeypatch.chdir(tmp_path)
    for name, person, photo in [("like.png", 3, 6), ("a.png", 30, 1), ("b.png", 3, 7)]:
        scene((person, photo, 2, 40, 60), size=(300, 320)).save(name)
    Path("c.png").write_text("words")

    def sent(name):
        return io.BytesIO(Path(name).read_bytes()), name

    wanted = {"like": sent("like.png")} if by_photo else {"name": "s3"}
    heap = ["a.png", "b.png", "c.png"]
    answer = client.post("/api/find?far=0.1", data=wanted | {"photo": [*map(sent, heap)]}).json
    words = ["like.png" if by_photo else "s3", *heap, "--far", 0.1, "--model", model_path]
    assert answer["faces"] == cli("find", *words)
    assert [each["path"] for each in answer["faces"] + answer["skipped"]] == [
        "b.png",
        "a.png",
        "c.png",
    ]


def test_find_never_takes_a_name_for_a_file_on_the_server(client):
    answer = client.post("/api/find", data={"name": str(orl_path(1, 1)), "photo": orl_upload(1, 2)})
    assert answer.status_code == 400
    assert "nobody called" in answer.json["error"]


def test_far_moves_the_threshold_as_in_the_library(client, twelve_people):
    faces = [recognize(client, orl_upload(3, 8), f"far={far}").json["faces"] for far in (0.01, 0.1)]
    assert faces[1] == [twelve_people.recognize(orl_path(3, 8), far=0.1)[0].to_dict()]
    assert faces[0][0]["threshold"] < faces[1][0]["threshold"]


@pytest.mark.parametrize(
    ("route", "kind", "body"),
    [
        ("enroll", "multipart/form-data; boundary=b", multipart(b"Ren\xe9")),
        ("enroll?name=Ren%E9", "multipart/form-data; boundary=b", multipart()),
        ("rename", "application/x-www-form-urlencoded", b"old=s1&new=Ren%E9"),
        ("rename", "application/x-www-form-urlencoded", b"old=s1&new=Ren\xe9"),
    ],
    ids=["multipart", "query", "escaped", "raw"],
)
def test_a_name_that_is_not_utf8_is_refused(client, route, kind, body):
    answer = client.post(f"/api/{route}", data=body, content_type=kind)
    assert answer.status_code == 400
    assert "not valid UTF-8" in answer.json["error"]


def test_a_name_that_was_stored_garbled_can_be_put_right(client, model_path):
    eigenfaces.update(model_path, lambda model: model.rename("s1", "Ren\ufffd"))
    answer = client.post("/api/rename", data={"old": "Ren\ufffd", "new": "René 100%E9"})
    assert answer.json["names"][0] == "René 100%E9"


def test_an_explanation_shows_the_face_its_neighbour_and_parts_that_add_up(client):
    face = recognize(client, orl_upload(4, 2), "explain=1&top=5").json["faces"][0]
    pictures = face["explanation"]
    assert face["name"] == "s4"
    assert len(pictures["neighbours"]) == len(face["candidates"]) == 5
    np.testing.assert_array_equal(pixels(pictures["face"]), orl_face(4, 2))
    np.testing.assert_array_equal(pixels(pictures["neighbours"][0]), orl_face(4, 2))
    residual = (pixels(pictures["residual"]) / 127.5 - 1) * 64
    assert np.abs(pixels(pictures["reconstruction"]) + residual - orl_face(4, 2)).mean() < 0.5


@pytest.mark.parametrize("orientation", range(1, 9))
def test_boxes_and_previews_are_upright(client, orientation):
    upright = scene((2, 1, 2, 40, 60), size=(400, 300))
    exif = Image.Exif()
    exif[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)  # the turn that undoes this one
    stored = ImageOps.exif_transpose(Image.open(upload(upright, exif=exif)[0]))
    exif[0x0112] = orientation
    preview = client.post("/api/preview", data={"photo": upload(stored, exif=exif)}).json
    assert preview["shape"] == [300, 400]
    assert np.abs(pixels(preview["image"]) - np.array(upright)).mean() < 2
    x, y, w, h = recognize(client, upload(stored, exif=exif)).json["faces"][0]["box"]
    assert abs(x + w / 2 - 132) < 25
    assert abs(y + h / 2 - 180) < 35


def test_a_large_preview_is_shrunk_but_gives_the_original_shape(client):
    photo = upload(scene(size=(3001, 2000)), "TIFF")
    preview = client.post("/api/preview", data={"photo": photo}).json
    assert preview["shape"] == [2000, 3001]
    assert pixels(preview["image"]).shape[1] == 1024


@pytest.mark.parametrize("content", [b"", b"words", orl_path(1, 1).read_bytes()[:500]])
@pytest.mark.parametrize("route", ["recognize", "preview", "enroll"])
def test_a_bad_image_is_refused_by_name(client, route, content):
    form = {"name": "Ada", "photo": (io.BytesIO(content), "bröken.jpg")}
    answer = client.post(f"/api/{route}", data=form)
    assert answer.status_code == 400
    assert "bröken.jpg" in answer.json["error"]


@pytest.mark.parametrize(
    "name", ["../a/b.png", "<b>x</b>", "007", "unknown", "=1+1", 'O"Neil, Jr', "李 小龙", "آدا"]
)
def test_a_name_survives_enrolment_recognition_and_removal(client, name):
    assert enroll(client, name, orl_upload(20, 1), orl_upload(20, 2)).json["added"] == 2
    assert recognize(client, orl_upload(20, 1)).json["faces"][0]["name"] == name
    after = client.post("/api/remove", data={"name": name}).json
    assert after["names"] == [f"s{person}" for person in range(1, 13)]


def test_composed_and_decomposed_accents_are_one_person(client):
    enroll(client, "Zo\u00eb", orl_upload(20, 1))
    assert enroll(client, "Zoe\u0308", orl_upload(20, 2)).json["people"] == 13


def test_enrolment_reports_what_it_skipped_and_whom_a_newcomer_resembles(client):
    brighter = upload(Image.fromarray(orl_face(2, 1) + 1))
    answer = enroll(client, "Ada", brighter, orl_upload(3, 4), (io.BytesIO(b"?"), "x.jpg")).json
    assert (answer["added"], answer["looks_like"]) == (1, "s2")
    assert {each["path"] for each in answer["skipped"]} == {"4.pgm", "x.jpg"}
    assert {each["path"] for each in answer["notices"]} >= {"4.pgm", "x.jpg"}


def test_enrolment_lists_the_photos_it_added_and_removing_them_undoes_it(client):
    before = client.get("/api/photos").json
    added = enroll(client, "s3", orl_upload(3, 9), orl_upload(3, 1), orl_upload(3, 7)).json[
        "photos"
    ]
    assert [(each["name"], each["path"]) for each in added] == [("s3", "9.pgm"), ("s3", "7.pgm")]
    assert enroll(client, "s3", orl_upload(3, 9)).json["photos"] == []
    client.post("/api/remove", data={"name": "s3", "photo": [each["id"] for each in added]})
    assert client.get("/api/photos").json == before


def test_removal_draws_the_saved_figures_again_in_their_format(client, model_path):
    from eigenfaces.plots import save_figures

    folder = model_path.with_name("model-figures")
    written = save_figures(eigenfaces.load(model_path), folder, format="svg")
    before = [path.read_bytes() for path in written]
    assert client.post("/api/remove", data={"name": "s1"}).status_code == 200
    assert all(path.read_bytes() != old for path, old in zip(written, before, strict=True))


def test_the_first_enrolment_creates_a_model_and_photos_make_it_robust(client, model_path):
    model_path.unlink()
    status = client.get("/api/status").json
    assert (status["version"], status["error"]) == (None, None)
    assert "there is no model" in recognize(client, orl_upload(1, 1)).json["error"]

    def photo(number):
        return upload(scene((2, number, 2, 200, 100)))

    (face,) = recognize(client, photo(1), "allow_missing=1&explain=1").json["faces"]
    assert (face["status"], face["distance"], face["candidates"]) == ("unknown", None, [])
    assert "no face was found" in enroll(client, "Ada", upload(scene())).json["error"]
    assert not model_path.exists()
    answer = enroll(client, "Ada", photo(1), photo(3)).json
    assert (answer["names"], answer["added"], answer["recipe"]) == (["Ada"], 2, "robust")
    assert recognize(client, photo(1)).json["faces"][0]["name"] == "Ada"
    assert len(client.get("/api/gallery").json["map"]) == 2


@pytest.mark.parametrize("recipe", ["classic", "robust"])
def test_a_model_of_the_first_format_is_shown_and_takes_another_rate(client, model_path, recipe):
    shutil.copy(ROOT / "tests" / "fixtures" / f"format-1-{recipe}.npz", model_path)
    gallery = client.get("/api/gallery").json
    assert gallery["takes_far"]
    assert [each["name"] for each in gallery["photos"]] == eigenfaces.load(model_path).labels
    assert recognize(client, orl_upload(1, 1), "far=0.1").status_code == 200


def test_an_imported_model_is_shown_but_takes_no_other_rate(client, model_path, twelve_people):
    export_opencv(twelve_people, model_path.with_suffix(".yml"))
    import_opencv(model_path.with_suffix(".yml"), shape=(112, 92)).save(model_path, replace=True)
    assert not client.get("/api/gallery").json["takes_far"]
    assert "fixed threshold" in recognize(client, orl_upload(1, 1), "far=0.1").json["error"]


def test_a_damaged_model_is_reported_and_not_replaced(client, model_path):
    damaged = model_path.read_bytes()[:5000]
    model_path.write_bytes(damaged)
    assert "damaged" in client.get("/api/status").json["error"]
    assert enroll(client, "Ada", orl_upload(20, 1), orl_upload(20, 2)).status_code == 409
    assert model_path.read_bytes() == damaged


def test_a_change_from_the_command_line_is_seen_and_outdates_face_numbers(client, model_path):
    version = client.get("/api/gallery").json["version"]
    assert client.get(f"/api/faces/0.png?version={version}").status_code == 200
    assert run_cli("remove", "s1", "--model", model_path).returncode == 0
    assert "s1" not in client.get("/api/info").json["names"]
    assert client.get(f"/api/faces/0.png?version={version}").status_code == 409
    np.testing.assert_array_equal(pixels(client.get("/api/faces/0.png")), orl_face(2, 1))


def test_a_model_that_is_replaced_while_loading_is_loaded_again(
    client, model_path, twelve_people, monkeypatch
):
    replacements = [twelve_people.remove("s1")]

    def load_then_replace(path):
        model = eigenfaces.load(path)
        if replacements:
            replacements.pop().save(path)
        return model

    monkeypatch.setattr(live_model, "load", load_then_replace)
    np.testing.assert_array_equal(pixels(client.get("/api/faces/0.png")), orl_face(2, 1))


def test_recognition_and_progress_answer_during_an_enrolment(client, monkeypatch):
    fitting, may_go_on = threading.Event(), threading.Event()

    def held_enrolment(*arguments, progress, **options):
        def hold(task, done, total):
            progress(task, done, total)
            if task == "Fitting":
                fitting.set()
                may_go_on.wait(60)

        return eigenfaces.enroll_into(*arguments, progress=hold, **options)

    monkeypatch.setattr(changes, "enroll_into", held_enrolment)
    with ThreadPoolExecutor() as pool:
        enrolment = pool.submit(enroll, client_of(client.application), "Ada", orl_upload(20, 1))
        assert fitting.wait(60)
        face = recognize(client, orl_upload(2, 1)).json["faces"][0]
        work = client.get("/api/status").json["work"]
        may_go_on.set()
    assert (face["name"], work["task"]) == ("s2", "Fitting")
    assert enrolment.result().json["added"] == 1
    assert client.get("/api/status").json["work"] is None


def test_a_change_beyond_the_queue_is_refused_and_later_ones_are_taken(client):
    changer, may_go_on = client.application.config["WORKERS"], threading.Event()
    with ThreadPoolExecutor(workers.MOST_CHANGES + 1) as pool:
        queued = [
            pool.submit(changer.change, lambda _: may_go_on.wait(60))
            for _ in range(workers.MOST_CHANGES + 1)
        ]
        assert next(as_completed(queued)).exception().code == 429
        assert enroll(client, "Ada", orl_upload(20, 1)).status_code == 429
        may_go_on.set()
    assert enroll(client, "Ada", orl_upload(20, 1)).status_code == 200


@pytest.mark.parametrize("has_model", [True, False])
def test_enrolments_made_at_once_all_count(client, model_path, has_model):
    if not has_model:
        model_path.unlink()

    def enroll_one(person):
        photos = orl_upload(person, 1), orl_upload(person, 2)
        return enroll(client_of(client.application), f"s{person}", *photos).status_code

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(enroll_one, range(21, 25))) == [200] * 4
    assert eigenfaces.load(model_path).names[-4:] == ("s21", "s22", "s23", "s24")


def test_face_space_agrees_with_the_svd(client):
    faces = np.array([orl_face(p, n).ravel() for p in range(1, 13) for n in range(1, 6)], float)
    mean = faces.mean(axis=0)
    _, singular, axes = np.linalg.svd(faces - mean, full_matrices=False)
    axes *= np.sign(axes[np.arange(60), np.abs(axes).argmax(axis=1)])[:, np.newaxis]
    weights = (faces - mean) @ axes.T
    expected = {
        "mix.png": mean,
        "mix.png?face=7&components=0": mean,
        "mix.png?face=7&components=4": mean + weights[7, :4] @ axes[:4],
        "mix.png?add=0,-2": mean - 2 * singular[1] / np.sqrt(60) * axes[1],
        "eigenfaces/2.png": 127.5 * (1 + axes[2] / axes[2].max()),
    }
    for route, picture in expected.items():
        shown = pixels(client.get(f"/api/{route}")).ravel()
        np.testing.assert_allclose(shown, picture.clip(0, 255), atol=0.51, err_msg=route)
    gallery = client.get("/api/gallery").json
    np.testing.assert_allclose(gallery["map"], weights[:, :2], atol=0.1)
    assert gallery["owners"] == np.repeat(range(12), 5).tolist()


@pytest.mark.parametrize(
    ("request_line", "status", "words"),
    [
        ("GET faces/60.png", 404, "the last is 59"),
        ("GET eigenfaces/999.png", 404, "no eigenface 999"),
        ("GET mix.png?face=-1", 400, "from 0 to 59"),
        ("GET mix.png?components=1.5", 400, "whole number"),
        ("GET mix.png?add=nan", 400, "commas"),
        ("GET mix.png?add=1e308", 400, "commas"),
        ("GET mix.png?add=1,,2", 400, "commas"),
        ("GET mix.png?add=" + ",".join("0" * 60), 400, "at most"),
        ("GET remove?name=s1", 405, "not allowed"),
        ("POST recognize", 400, "no photo"),
        ("POST recognize?top=0", 400, "from 1 to 100"),
        ("POST enroll", 400, "names nobody"),
        ("POST remove", 400, "names nobody"),
        ("POST remove?name=s1&name=s2", 400, "give it once"),
        ("POST remove?name=s1&photo=", 400, "photo"),
        ("POST remove?name=s1&photo=nothing", 400, "nothing"),
        ("POST move?name=s1", 400, "names no photo"),
        ("POST confirm?id=nothing", 400, "nothing"),
        ("POST rename?old=s1&new=s2", 400, "merge"),
        ("POST rename?old=s1&new=s2&merge=yes", 400, "from 0 to 1"),
        ("POST rename?old=s1&new=%20", 400, "blank"),
        ("POST refit?recipe=best", 400, "classic"),
        ("POST refit?far=nan", 400, "between 0 and 1"),
        ("POST refit?detector=eyes", 400, "cascade"),
        ("POST recognize?far=0", 400, "between 0 and 1"),
        ("POST enroll?name=Ada&face=0", 400, "from 1"),
        ("POST reject", 400, "give each face"),
        ("POST reject?key=nothing", 400, "not a face's key"),
        ("POST undo?action=nothing", 409, "no longer be undone"),
        ("GET outcome?id=nothing", 404, "never arrived"),
        ("GET folder/groups", 409, "serve FOLDER"),
        ("GET photos?name=Ada", 400, "nobody called Ada"),
    ],
)
def test_a_wrong_request_is_refused_in_words(client, model_path, request_line, status, words):
    (method, route), before = request_line.split(), model_path.read_bytes()
    answer = client.open(f"/api/{route}", method=method)
    assert answer.status_code == status
    assert words in answer.json["error"]
    assert model_path.read_bytes() == before


def test_a_second_photo_is_refused_and_not_dropped(client):
    assert "not 2" in recognize(client, [orl_upload(1, 1), orl_upload(1, 2)]).json["error"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_site_can_neither_read_nor_change_the_gallery(client, headers):
    """These are only headers on a request that is handled in process."""
    for rule in client.application.url_map.iter_rules():
        if rule.rule.startswith("/api"):
            route = re.sub("<.*>", "0", rule.rule)
            method = "POST" if "POST" in rule.methods else "GET"
            answer = client.open(route, method=method, data={"name": "s1"}, headers=headers)
            assert answer.status_code == 403, route
    assert client.get("/api/info").json["people"] == 12


def test_a_link_from_another_site_opens_the_page(client):
    with client.get("/", headers={"Sec-Fetch-Site": "cross-site"}) as answer:
        assert answer.status_code == 200
        assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]


def act(client, action, route, **form):
    return client.post(f"/api/{route}", data=form, headers={"X-Change": f"{action}.{route}"})


def state(path):
    model = eigenfaces.load(path)
    return model.info(), model.photos(), model.faces.confirmed, model.faces.edited, model.memory


def test_undo_puts_back_all_that_an_action_changed(client, model_path):
    doubted = enroll(client, "s1", orl_upload(2, 6)).json["photos"][0]["id"]
    client.post("/api/confirm", data={"id": doubted})
    before = state(model_path)
    act(client, "a", "move", id=doubted, name="s2")
    act(client, "a", "rename", old="s3", new="s4", merge=1)
    assert state(model_path) != before
    assert client.get("/api/status").json["undo"] == "a"
    assert client.post("/api/undo?action=a").status_code == 200
    assert state(model_path) == before
    assert client.get("/api/status").json["undo"] is None


def test_undo_never_takes_away_a_later_change_or_brings_back_a_removed_person(client, model_path):
    act(client, "a", "rename", old="s1", new="Ada")
    eigenfaces.update(model_path, lambda model: model.rename("s2", "Bob"))
    assert client.post("/api/undo?action=a").status_code == 409
    act(client, "b", "rename", old="s3", new="Cy")
    act(client, "", "remove", name="Ada")
    assert [client.post(f"/api/undo?action={x}").status_code for x in ("b", "")] == [409, 409]
    assert eigenfaces.load(model_path).names[:3] == ("Bob", "Cy", "s4")


def test_undoing_the_first_enrolment_leaves_no_model(client, model_path):
    model_path.unlink()
    act(client, "a", "enroll", name="Ada", photo=orl_upload(1, 1))
    assert client.post("/api/undo?action=a").status_code == 200
    assert not model_path.exists()
