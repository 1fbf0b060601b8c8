"""The page in real Chromium, against a real server."""

import re

import pytest
from helpers import orl_path, run_cli, scene
from playwright.sync_api import expect

import eigenfaces

MARKUP = "<img src=x onerror=alert(1)>/آدا"
PICTURE = """image => {
    const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
    canvas.drawImage(image, 0, 0);
    return canvas.getImageData(0, 0, image.naturalWidth, image.naturalHeight).data.join();
}"""


def go_to(page, view):
    page.get_by_role("link", name=view, exact=True).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, *paths):
    with page.expect_file_chooser() as chooser:
        press(page, "Choose photos")
    chooser.value.set_files(paths)


def centre(box, within):
    """Of one element, in shares of another's width and height."""
    inner, outer = box.bounding_box(), within.bounding_box()
    return tuple(
        (inner[start] + inner[size] / 2 - outer[start]) / outer[size]
        for start, size in [("x", "width"), ("y", "height")]
    )


def shown(page, selector, part_of_url=""):
    """The pixels of a picture, once the one with such an address has arrived."""
    picture = page.locator(selector)
    expect(picture).to_have_attribute("src", re.compile(f".*{re.escape(part_of_url)}"))
    expect(picture).to_have_js_property("complete", True)
    return picture.evaluate(PICTURE)


def test_photos_get_boxes_names_and_reasons_and_a_bad_one_gets_words(page, tmp_path):
    scene((2, 1, 4, 900, 200), size=(1400, 1000)).save(tmp_path / "scene.tiff")
    (tmp_path / "empty.jpg").touch()
    choose(page, orl_path(3, 1), tmp_path / "empty.jpg", tmp_path / "scene.tiff")
    expect(page.locator("#probe-status")).to_contain_text("2 faces in 3 photos")
    expect(page.get_by_text("empty.jpg is empty")).to_be_visible()
    expect(page.locator("#probe-advice")).to_contain_text("classic recipe")
    crop, photo = page.locator("#results .result").all()
    expect(crop.get_by_role("heading")).to_have_text("s3")
    expect(crop).to_contain_text("Distance 0.000 is under the threshold")
    expect(photo.locator(".nearest bdi").first).to_have_text("s2")
    place = centre(photo.locator(".box"), photo.get_by_alt_text("The photo"))
    assert place == pytest.approx((1084 / 1400, 450 / 1000), abs=0.05)
    widths = page.locator("#results img").evaluate_all("all => all.map(i => i.naturalWidth)")
    assert len(widths) == 14
    assert all(widths)


def test_a_dropped_photo_is_asked_about_again_when_the_command_line_enrols_it(page, model_path):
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
    assert run_cli("enroll", MARKUP, orl_path(32, 1), "--model", model_path).returncode == 0
    expect(page.locator("#results h2")).to_have_text(MARKUP)
    expect(page.locator("#results .box")).to_have_text(MARKUP)


def test_the_keyboard_enrols_and_removes_a_name_that_looks_like_markup(page, model_path):
    page.get_by_role("link", name="People").press("Enter")
    page.get_by_label("Name", exact=True).fill(MARKUP)
    page.keyboard.press("Tab")
    with page.expect_file_chooser() as chooser:
        expect(page.locator(":focus")).to_have_text("Choose photos")
        page.keyboard.press("Enter")
    chooser.value.set_files([orl_path(32, 1), orl_path(32, 2), orl_path(1, 1)])
    expect(page.locator("#tray img")).to_have_count(3)
    page.get_by_role("button", name="Enrol 3 photos").press("Enter")
    expect(page.locator("#enrol-outcome")).to_contain_text(f"Enrolled 2 photos of {MARKUP}.")
    expect(page.locator("#enrol-outcome")).to_contain_text("1.pgm is already enrolled, as s1")

    page.get_by_label("Find a name").fill("ONERROR")
    expect(page.locator("#gallery h3")).to_have_text(MARKUP)
    for keys in (["Escape"], ["Enter"], ["Tab", "Enter"]):  # only the last confirms
        assert MARKUP in eigenfaces.load(model_path).names
        expect(page.locator("#remove-outcome")).to_be_empty()
        page.get_by_label(f"Remove {MARKUP}").and_(page.locator("button")).press("Enter")
        expect(page.get_by_role("dialog")).to_contain_text(f"Remove {MARKUP}?")
        for key in keys:
            page.keyboard.press(key)
    expect(page.locator("#remove-outcome")).to_have_text(f"Removed {MARKUP}.")
    expect(page.get_by_text("Nobody has such a name")).to_be_visible()
    assert MARKUP not in eigenfaces.load(model_path).names


def test_the_camera_is_mirrored_with_its_boxes_and_stops_on_leaving(page):
    press(page, "Use the camera")
    expect(page.locator("#live .nearest bdi").first).to_have_text("s2")
    expect(page.locator("#probe-advice")).to_contain_text("does poorly on webcam faces")
    across = page.evaluate("""() => {
        const [box, video] = ["#live .box", "#live video"]
            .map((selector) => document.querySelector(selector).getBoundingClientRect());
        return (box.x + box.width / 2 - video.x) / video.width;
    }""")
    assert across == pytest.approx(1 - 191 / 640, abs=0.05)
    track = page.locator("#live video").evaluate_handle("video => video.srcObject.getTracks()[0]")
    go_to(page, "People")
    expect(page.locator("#people-view")).to_be_visible()
    assert track.evaluate("track => track.readyState") == "ended"


def test_with_no_model_the_camera_starts_one_and_then_knows_the_person(page, model_path):
    model_path.unlink()
    expect(page.get_by_role("heading", name="Nobody is enrolled yet")).to_be_visible()
    go_to(page, "Enrol someone")
    page.get_by_label("Name", exact=True).fill(" Ada ")
    press(page, "Use the camera")
    different = set()
    for number in range(30):  # the camera alternates between two frames
        press(page, "Take a photo")
        different.add(page.locator("#tray img").nth(number).get_attribute("src"))
        if len(different) > 1:
            break
    page.locator("#enrol-submit").click()
    expect(page.locator("#gallery h3")).to_have_text("Ada")
    assert eigenfaces.load(model_path).names == ("Ada",)
    go_to(page, "Recognise")
    press(page, "Use the camera")
    expect(page.locator("#live .box")).to_have_text("Ada")
    expect(page.locator("#probe-advice")).to_be_hidden()
    press(page, "Freeze this frame")
    expect(page.locator("#results h2")).to_have_text("Ada")
    go_to(page, "Face space")
    expect(page.locator("#map circle").first).to_be_attached()


def test_sliders_and_the_map_change_the_built_face(page):
    go_to(page, "Face space")
    mean, whole = shown(page, "[alt='The mean face']"), shown(page, "#mixed")
    assert whole != mean
    page.locator("#rebuild").press("Home")
    assert shown(page, "#mixed", "components=0&") == mean
    page.get_by_label("Add eigenface 2").press("End")
    assert shown(page, "#mixed", "add=0%2C3") not in (mean, whole)
    press(page, "Reset")
    assert shown(page, "#mixed", "add=0%2C0") == whole
    expect(page.locator("#map circle")).to_have_count(60)
    page.locator("#map circle").last.click()
    expect(page.locator("#start-person option:checked")).to_have_text("s12")
    assert shown(page, "#mixed", "face=59") != whole
    page.get_by_label("Start from").first.select_option(label="The mean face")
    assert shown(page, "#mixed", "mix.png?components") == mean


def test_every_view_fits_a_phone_even_with_a_long_name(page, model_path):
    eigenfaces.enroll_into(model_path, "Wolfeschlegelstein" * 5, orl_path(32, 1))
    page.set_viewport_size({"width": 320, "height": 640})
    choose(page, orl_path(32, 1))
    for view in ("Recognise", "People", "Face space"):
        go_to(page, view)
        expect(page.locator("main > section:visible")).to_contain_text("Wolfeschlegelstein")
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, view


def test_a_refused_camera_and_a_stopped_server_are_told_in_words(page, server):
    page.context.clear_permissions()
    page.context.grant_permissions([])
    press(page, "Use the camera")
    expect(page.locator("#probe-error")).to_contain_text("may not use the camera")
    server.kill()
    expect(page.locator("#trouble")).to_contain_text("The server is not answering")
