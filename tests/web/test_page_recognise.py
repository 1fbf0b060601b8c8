"""The Recognise view in real Chromium, against a real server."""

import itertools
import re
import shlex
import sys

import psutil
import pytest
from helpers import orl_path, run_cli, scene
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>/آدا"


def centre(box, within):
    """Of one element, in shares of another's width and height."""
    inner, outer = box.bounding_box(), within.bounding_box()
    return tuple(
        (inner[start] + inner[size] / 2 - outer[start]) / outer[size]
        for start, size in [("x", "width"), ("y", "height")]
    )


def overlap(a, b):
    sides = [("x", "width"), ("y", "height")]
    return all(a[at] < b[at] + b[size] and b[at] < a[at] + a[size] for at, size in sides)


def paths_of(model, name):
    return [str(photo.path) for photo in model.photos(name)]


def test_photos_get_boxes_names_and_reasons_and_a_bad_one_gets_words(page, user, tmp_path):
    scene((2, 1, 4, 900, 200), size=(1400, 1000)).save(tmp_path / "scene.tiff")
    (tmp_path / "empty.jpg").touch()
    user.choose(orl_path(3, 1), tmp_path / "empty.jpg", tmp_path / "scene.tiff")
    expect(page.locator("#probe-status")).to_have_text(
        re.compile(r"2 faces in 2 photos, .* 1 photo failed\.")
    )
    expect(page.get_by_text("empty.jpg is empty")).to_be_visible()
    expect(page.locator("#probe-advice")).to_contain_text("classic recipe")
    crop, photo = page.locator("#results .result").all()
    expect(crop.get_by_role("heading")).to_have_text("s3")
    expect(crop).to_contain_text("This face is enrolled under this name")
    expect(photo.locator(".nearest bdi").first).to_have_text("s2")
    place = centre(photo.locator(".box"), photo.get_by_alt_text("The photo"))
    assert place == pytest.approx((1084 / 1400, 450 / 1000), abs=0.05)
    pictures = page.locator("#results img")
    expect(pictures).to_have_count(14)
    pictures.evaluate_all("all => Promise.all(all.map((each) => each.decode()))")  # or it raises


def test_a_dropped_photo_is_asked_about_again_when_the_command_line_enrols_it(page, server):
    expect(page.get_by_text("Drop photos here")).to_be_visible()
    files = page.evaluate_handle(
        """bytes => {
            const files = new DataTransfer();
            files.items.add(new File([new Uint8Array(bytes)], "face"));
            return files;
        }""",
        list(orl_path(32, 1).read_bytes()),
    )
    page.dispatch_event("#probe-drop", "drop", {"dataTransfer": files})
    expect(page.locator("#results h2")).to_have_text("Unknown")
    expect(page.locator("#probe-advice")).to_be_hidden()
    assert run_cli("enroll", MARKUP, orl_path(32, 1), "--model", server.path).returncode == 0
    expect(page.locator("#results h2")).to_have_text(MARKUP)
    expect(page.locator("#results .box")).to_have_text(MARKUP)


def labels_and_boxes(page):
    """In one step, as the boxes are drawn again when a new model answers."""
    return page.evaluate(
        """["#results .box > span", "#results .box"].map((selector) =>
          [...document.querySelectorAll(selector)].map((x) => x.getBoundingClientRect()))"""
    )


def test_clicks_on_a_group_start_a_gallery_and_no_label_covers_another(
    page, user, server, tmp_path
):
    user.start_with_no_model(server)
    group = tmp_path / "group.png"
    scene((2, 1, 1.5, 20, 90), (5, 1, 1.7, 150, 70), (12, 1, 1.5, 300, 90)).save(group)
    user.choose(group)
    boxes = page.locator("#results .box")
    expect(boxes).to_have_text([re.compile(r"\d Unknown")] * 3)
    lefts = page.evaluate("[...document.querySelectorAll('#results .box')].map(x => x.offsetLeft)")
    left, middle, right = (boxes.nth(lefts.index(x)) for x in sorted(lefts))
    long_name = "Wolfeschlegelsteinhausenbergerdorff"
    for box, name in [(left, long_name), (right, "Ada")]:
        user.settle()
        box.click()
        user.answer(name)
        expect(box).to_have_attribute("title", name)
    expect(middle).not_to_have_class(re.compile(r"\bknown"))
    named = sorted(server.model().recognize(group), key=lambda match: match.box)
    assert [match.name for match in named] == [long_name, None, "Ada"]

    for width in (1200, 360):
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate("new Promise(f => requestAnimationFrame(() => requestAnimationFrame(f)))")
        labels, faces = labels_and_boxes(page)
        assert all(label["width"] for label in labels)
        expect(left.locator("bdi")).to_be_visible()
        for one, other in itertools.permutations(range(3), 2):
            assert not overlap(labels[one], labels[other])
            head = faces[other]
            assert not overlap(
                labels[one], head | {"y": head["y"] - 20, "height": head["height"] + 40}
            )


def test_a_crowd_at_phone_width_has_no_label_over_a_face(page, user, server, tmp_path):
    user.start_with_no_model(server)
    crowd = [(1 + n, 1, 1.2, 10 + 125 * (n % 9), 10 + 145 * (n // 9)) for n in range(27)]
    scene(*crowd, size=(1140, 450)).save(tmp_path / "crowd.png")
    page.set_viewport_size({"width": 360, "height": 740})
    user.choose(tmp_path / "crowd.png")
    expect(page.locator("#probe-status")).to_contain_text("faces in 1 photo")
    labels, faces = labels_and_boxes(page)
    labels = [label for label in labels if label["width"]]
    assert len(faces) > 20
    assert labels
    assert not any(overlap(face, label) for face in faces for label in labels)


def test_the_advice_against_the_classic_recipe_leaves_once_it_is_taken(page, user, server):
    user.press("Use the camera")
    user.press("Use robust")
    expect(page.locator("#probe-advice")).to_be_hidden()
    assert server.model().info()["recipe"] == "robust"


def test_correcting_the_name_of_an_enrolled_face_moves_it(page, user, server):
    user.choose(orl_path(3, 1))
    user.press("Wrong name?")
    user.answer("Ada")
    expect(page.locator("#outcome")).to_contain_text("Moved the photo to Ada.")
    model = server.model()
    assert (len(model.photos("s3")), len(model.photos("Ada"))) == (4, 1)
    assert paths_of(model, "Ada")[0].endswith("1.pgm")


def test_the_slider_trades_mistakes_for_names_and_can_be_kept(page, user, server, guess):
    photo, name = guess
    user.choose(photo)
    expect(page.locator("#results h2")).to_have_text(f"Probably {name}")
    expect(page.locator("#fpir")).to_contain_text("About 1 stranger in 100 gets a name")
    page.get_by_label("How readily to give names").press("End")
    expect(page.locator("#fpir")).to_contain_text("About 1 stranger in 10 gets a name")
    expect(page.locator("#results h2")).to_have_text(name)
    assert server.model().info()["far"] == 0.01
    user.press("Keep this setting")
    expect(page.get_by_text("Keep this setting")).to_be_hidden()
    assert server.model().info()["far"] == 0.1


def test_the_camera_is_mirrored_with_its_boxes_stops_on_leaving_and_may_be_refused(page, user):
    user.press("Use the camera")
    expect(page.locator("#live .nearest bdi").first).to_have_text("s2")
    expect(page.locator("#probe-advice")).to_contain_text("does poorly on webcam faces")
    across = """() => {
        const [box, video] = ["#live .box", "#live video"]
            .map((selector) => document.querySelector(selector)?.getBoundingClientRect());
        return box && (box.x + box.width / 2 - video.x) / video.width;
    }"""  # there is no box while an answer is late
    user.wait_until(lambda: page.evaluate(across) == pytest.approx(1 - 191 / 640, abs=0.05))
    track = page.locator("#live video").evaluate_handle("video => video.srcObject.getTracks()[0]")
    user.go_to("People")
    assert track.evaluate("track => track.readyState") == "ended"

    page.context.clear_permissions()
    page.context.grant_permissions([])
    user.press("Use the camera")
    expect(page.locator("#booth-error")).to_contain_text("may not use the camera")


def test_nobody_stays_in_view_while_the_server_is_suspended(page, user, server):
    in_view, process = page.get_by_text("In view:"), psutil.Process(server.process.pid)
    user.press("Use the camera")
    expect(in_view).to_be_visible()
    process.suspend()
    try:
        expect(page.locator("#live")).to_contain_text("Waiting for the server")
        expect(in_view.or_(page.locator("#live .box"))).to_have_count(0)
        process.resume()
        expect(in_view).to_be_visible()
        process.suspend()
        user.press("Stop the camera")
        assert in_view.count() == 0
    finally:
        process.resume()


@pytest.mark.parametrize(
    ("view", "shutter"), [("Recognise", "Freeze, to name a face"), ("People", "Take a photo")]
)
def test_a_slow_camera_has_no_shutter_until_its_first_frame(page, user, view, shutter):
    wake = page.evaluate_handle("""() => {
        const canvas = document.createElement("canvas");
        navigator.mediaDevices.getUserMedia = async () => canvas.captureStream();
        return () => setInterval(() => canvas.getContext("2d").fillRect(0, 0, 9, 9), 50);
    }""")
    user.go_to("Find")
    user.go_to(view)
    user.press("Use the camera")
    page.locator("video").evaluate_all("""async (videos) => {
        while (!videos.some((video) => video.srcObject)) await new Promise(requestAnimationFrame);
    }""")
    assert page.get_by_text(shutter).is_hidden()
    wake.evaluate("wake => wake()")
    expect(page.get_by_text(shutter)).to_be_visible()
    assert page.locator("video:visible").evaluate("video => video.videoWidth") == 300


def test_photos_and_shots_outlast_a_stopped_server(page, user, server):
    server.close()
    user.choose(orl_path(3, 1), orl_path(4, 2))
    expect(page.locator("#probe-status")).to_have_text("2 photos failed.")
    expect(page.locator("#results .error")).to_contain_text(["1.pgm: ", "2.pgm: "])
    user.go_to("People")
    user.press("Use the camera")
    user.press("Take a photo")
    expect(page.locator("#trouble")).to_contain_text("The server is not answering")
    advice = page.locator("#trouble").text_content().partition("run: ")[2]
    words = [word.strip('"') for word in shlex.split(advice, posix=sys.platform != "win32")]
    assert words == [
        "eigenfaces",
        "serve",
        *map(str, [server.album, "--model", server.path, "--port", server.port]),
    ]

    server.start()
    expect(page.get_by_alt_text("camera 1.jpg")).to_be_visible()
    user.go_to("Recognise")
    expect(page.locator("#results h2")).to_have_text(["s3", "s4"])
    expect(page.locator(".error:visible")).to_have_count(0)
