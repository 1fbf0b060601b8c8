"""The People and Face space views in real Chromium, against a real server."""

import re

import numpy as np
from helpers import copy_orl, orl_face, orl_path, scene
from playwright.sync_api import expect

import eigenfaces

MARKUP = "<img src=x onerror=alert(1)>/آدا&#=%"
BOXES = "all => all.map((each) => each.getBoundingClientRect().toJSON())"
PICTURE = """image => {
    const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
    canvas.drawImage(image, 0, 0);
    return canvas.getImageData(0, 0, image.naturalWidth, image.naturalHeight).data.join();
}"""


def shown(page, selector, part_of_url=""):
    """The pixels of a picture, once the one with such an address has arrived."""
    picture = page.locator(selector)
    expect(picture).to_have_attribute("src", re.compile(f".*{re.escape(part_of_url)}"))
    expect(picture).to_have_js_property("complete", True)
    return picture.evaluate(PICTURE)


def test_the_keyboard_enrols_and_removes_a_name_that_looks_like_markup(page, user, server):
    page.get_by_role("link", name="People").press("Enter")
    page.get_by_label("Find a name").fill("s11")
    page.get_by_label("Name", exact=True).fill(MARKUP)
    page.keyboard.press("Tab")
    with page.expect_file_chooser() as chooser:
        expect(page.locator(":focus")).to_have_text("Choose photos")
        page.keyboard.press("Enter")
    chooser.value.set_files([orl_path(32, 1), orl_path(32, 2), orl_path(1, 1)])
    page.get_by_role("button", name="Enrol 3 photos").press("Enter")
    expect(page.locator("#outcome")).to_contain_text(
        f"Enrolled 2 photos of {MARKUP}, and skipped 1."
    )
    skipped = page.locator("#outcome .notice", has_text="is already enrolled, as s1")
    expect(skipped.locator("img")).to_be_visible()
    expect(page.locator("#gallery h3").first).to_have_text(MARKUP)

    page.get_by_label("Find a name").fill("ONERROR")
    page.locator("#gallery a").press("Enter")
    expect(page.locator("h1:focus")).to_have_text(MARKUP)
    for keys in (["Escape"], ["Enter"], ["Tab", "Enter"]):  # only the last confirms
        user.settle()
        assert MARKUP in server.model().names
        expect(page.locator("#outcome")).not_to_contain_text("Removed")
        page.get_by_role("button", name="Remove person").press("Enter")
        expect(page.get_by_role("dialog")).to_contain_text(f"Remove {MARKUP}?")
        for key in keys:
            page.keyboard.press(key)
    expect(page.locator("#outcome .summary")).to_have_text(f"Removed {MARKUP}.")
    expect(page.get_by_text("Nobody has such a name")).to_be_visible()
    assert MARKUP not in server.model().names


def test_the_page_says_when_whole_photos_change_a_recipe_that_nobody_chose(
    page, user, server, tmp_path
):
    user.serve(eigenfaces.train(copy_orl(tmp_path / "crops", range(2, 6), range(1, 4))), server)
    expect(page.locator("#summary")).to_contain_text("classic")
    scene((30, 1, 2, 200, 100)).save(tmp_path / "ada.png")
    user.go_to("People")
    user.enrol("Ada", tmp_path / "ada.png")
    expect(page.locator("#outcome")).to_contain_text("The recipe is now robust")
    expect(page.locator("#summary")).to_contain_text("robust")


def test_what_is_done_during_an_enrolment_is_neither_ignored_nor_undone(page, user, server):
    held = user.hold("enroll")
    user.go_to("People")
    page.get_by_label("Name", exact=True).fill("Ada")
    user.choose(orl_path(32, 1), orl_path(32, 2), orl_path(32, 3))
    user.press("Leave out 3.pgm")
    user.press("Enrol 2 photos")
    save = next(held)
    expect(page.locator("#outcome progress")).to_be_visible()
    expect(page.locator("#tray button:visible")).to_have_count(0)
    page.get_by_label("Name", exact=True).fill("Grace")
    user.choose(orl_path(35, 4))
    save.continue_()
    expect(page.locator("#outcome")).to_contain_text("Enrolled 2 photos of Ada.")
    expect(page.get_by_label("Name", exact=True)).to_have_value("Grace")
    expect(page.locator("#tray img")).to_have_attribute("alt", "4.pgm")
    assert server.counts()["Ada"] == 2


def test_of_several_faces_the_page_asks_which(page, user, server, tmp_path):
    user.start_with_no_model(server)
    scene((2, 1, 2.6, 60, 80), (5, 1, 1.6, 420, 140)).save(pair := tmp_path / "pair.png")
    user.go_to("People")
    page.get_by_label("Name", exact=True).fill("Ada")
    user.choose(pair)
    user.press("Enrol 1 photo")
    expect(page.get_by_role("radio", name="Face 1")).to_be_focused()
    assert not server.path.exists()
    page.get_by_role("radio", name="Face 2").check()
    user.press("Enrol 1 photo")
    expect(page.locator("#gallery h3")).to_have_text("Ada")
    larger, smaller = server.model().recognize(pair)
    assert (larger.name, smaller.name, smaller.box[0] > 320) == (None, "Ada", True)


def test_the_camera_starts_a_model_of_one_photo_and_removing_it_leaves_nobody(page, user, server):
    user.start_with_no_model(server)
    user.go_to("Find")
    user.go_to("People")
    expect(page.locator("#gallery-empty")).to_contain_text("One photo is enough")
    page.get_by_label("Name", exact=True).fill(" Ada ")
    user.press("Use the camera")
    user.press("Take a photo")
    user.press("Enrol 1 photo")
    expect(page.locator("#gallery h3")).to_have_text("Ada")
    assert server.counts() == {"Ada": 1}
    user.go_to("Face space")
    expect(page.locator("#map .dots circle")).to_have_count(1)
    assert shown(page, "#mixed")
    user.go_to("Recognise")
    user.press("Use the camera")
    expect(page.locator("#live .box")).to_have_text("Ada")
    expect(page.locator("#probe-advice")).to_be_hidden()
    user.press("Freeze, to name a face")
    expect(page.locator("#results .nearest bdi")).to_have_text("Ada")

    page.goto(f"{server.url}#person=Ada")
    user.press("Remove camera 1.jpg")
    expect(page.get_by_role("dialog")).to_contain_text("It is their only photo")
    user.press("Remove")
    expect(page.locator("#summary")).to_have_text("Nobody is enrolled yet")
    assert server.model().names == ()
    user.go_to("Recognise")
    expect(page.locator("#results h2")).to_have_text("Unknown")
    user.go_to("Face space")
    expect(page.get_by_role("link", name="Enrol someone")).to_be_visible()


def test_a_misfiled_photo_comes_first_with_its_reason_and_can_be_moved(page, user, server):
    model = server.model().enroll("s1", orl_path(2, 6)).enroll("Ada", orl_path(32, 1))
    (misfiled,) = [photo for photo in model.photos("s1") if photo.doubt]
    user.serve(model, server)
    user.go_to("People")
    expect(page.locator("#health")).to_contain_text(f"for {model.info()['accuracy']:.0%} of them")
    expect(page.locator("#health .photos a")).to_have_text("Ada (1)")
    page.locator("#health .doubts").get_by_role("link", name="s1 (1)", exact=True).click()
    expect(page.locator("#photos .file")).to_have_text([f"{n}.pgm" for n in (6, 1, 2, 3, 4, 5)])
    expect(page.locator("#photos li").first).to_contain_text(misfiled.doubt)
    pixels = np.array(shown(page, "#photos .doubtful img").split(","), int)[::4]
    np.testing.assert_array_equal(pixels, orl_face(2, 6).ravel())

    user.press("Move 6.pgm")
    page.locator("#suggestions").get_by_role("button", name="s2", exact=True).click()
    expect(page.locator("#person-count")).to_have_text("5 photos")
    user.press("Remove 3.pgm")
    user.press("Remove")
    expect(page.locator("#photos .file")).to_have_text([f"{n}.pgm" for n in (1, 2, 4, 5)])
    assert (server.counts()["s1"], server.counts()["s2"]) == (4, 6)


def test_a_button_that_is_drawn_during_a_change_says_that_it_must_wait(page, user):
    page.goto(f"{page.url}#person=s1")
    held = user.hold("move")
    user.press("Move 1.pgm")
    user.answer("s2")
    answer = (save := next(held)).fetch()
    expect(page.locator("#person-count")).to_have_text("4 photos")
    expect(page.get_by_role("button", name="Move 2.pgm", exact=True)).to_be_disabled()
    save.fulfill(response=answer)
    expect(page.get_by_role("button", name="Move 2.pgm", exact=True)).to_be_enabled()


def test_renaming_to_a_name_that_is_taken_merges_only_if_confirmed(page, user, server):
    page.goto(f"{server.url}#person=s1")
    user.press("Rename or merge")
    user.answer("Ada")
    expect(page.locator("#person-view h1")).to_have_text("Ada")
    for choice in ("Cancel", "Merge"):
        expect(page.locator("#person-count")).to_contain_text("5 photos")
        assert server.counts()["Ada"] == 5
        user.press("Rename or merge")
        user.answer("s2")
        expect(page.locator("#choosing")).to_contain_text("Merge Ada into s2?")
        user.press(choice)
    expect(page.locator("#person-count")).to_contain_text("10 photos")
    assert server.counts() == {"s2": 10} | {f"s{person}": 5 for person in range(3, 13)}
    user.press("Add photos")
    expect(page.locator(":focus")).to_have_text("Choose photos")
    expect(page.get_by_label("Name", exact=True)).to_have_value("s2")


def test_every_view_fits_a_phone_with_500_people_and_a_long_name(page, user, server, orl):
    long_name = "Wolfeschlegelstein" * 5
    small = orl.images[:, ::4, ::4]
    images = np.concatenate([small, small[:100, :, ::-1]])
    names = [long_name, "Hausenbergerdorffstein", *(f"p{number}" for number in range(498))]
    user.serve(eigenfaces.train(eigenfaces.Faces.from_images(images, names)), server)
    page.set_viewport_size({"width": 320, "height": 640})
    user.choose(orl_path(1, 1))
    for view in ("Recognise", "Find", "Face space", "People"):
        if view != "Recognise":
            user.go_to(view)
        if view == "People":
            expect(page.locator("#gallery li")).to_have_count(60)
            user.press("Show more")
            expect(page.locator(":focus h3")).to_have_text("p59")
            page.get_by_label("Find a name").fill("wolfe")
        expect(page.locator("main > section:visible")).to_contain_text(long_name)
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, view
    page.locator("#gallery a").click()
    expect(page.locator("#photos li")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 320

    user.go_to("People")
    page.get_by_label("Find a name").fill("")
    lines = "name => name.getClientRects().length"
    assert page.locator("#gallery h3 bdi", has_text="Hausen").evaluate(lines) == 1


def test_sliders_change_the_built_face_and_outlast_a_change_of_the_model(page, user, server):
    user.go_to("Face space")
    mean, whole = shown(page, "[alt='The mean face']"), shown(page, "#mixed")
    assert whole != mean
    page.locator("#rebuild").press("Home")
    assert shown(page, "#mixed", "components=0&") == mean
    page.get_by_label("Add eigenface 2").press("End")
    assert shown(page, "#mixed", "add=0%2C3") not in (mean, whole)
    user.press("Reset")
    assert shown(page, "#mixed", "add=0%2C0") == whole
    page.locator("#start-person").select_option(label="The mean face")
    assert shown(page, "#mixed", "mix.png?components") == mean

    page.locator("#start-person").select_option("s7")
    page.locator("#start-photo").select_option(label="3")
    page.locator("#rebuild").fill("9")
    page.get_by_label("Add eigenface 1").press("Home")
    user.serve(server.model().remove("s1"), server)
    assert shown(page, "#mixed", "face=27&components=9&add=-3%2C0")


def test_reading_the_folder_leaves_a_slider_in_the_users_hand(page, user, album):
    user.go_to("Face space")
    slider = page.get_by_label("Add eigenface 1")
    slider.focus()
    album({1: [6]})
    expect(slider).to_be_focused()


def test_two_people_fill_the_map_and_a_click_picks_the_nearest_dot(page, user, server, pick):
    for recipe in ("classic", "fisher", "robust"):
        check_the_map(page, user, server, pick([1, 2], range(1, 11)), recipe)


def check_the_map(page, user, server, faces, recipe):
    user.serve(eigenfaces.train(faces, recipe=recipe), server)
    user.go_to("Face space")
    expect(page.locator("#map")).to_be_in_viewport(ratio=1)
    boxes = page.locator("#map .dots circle").evaluate_all(BOXES)
    dots = np.array([[b["x"] + b["width"] / 2, b["y"] + b["height"] / 2] for b in boxes])
    assert (np.ptp(dots, axis=0) > 0.8 * page.locator("#map").bounding_box()["width"]).all()
    for click in np.rint(dots[::7] + np.random.default_rng(0).normal(0, 6, (3, 2))):
        page.mouse.click(*click)
        nearest = np.linalg.norm(dots - click, axis=1).argmin()
        expect(page.locator("#start-photo")).to_have_value(str(nearest))
        expect(page.locator("#map-face")).to_have_text(faces.labels[nearest])
        expect(page.locator("#map-face")).to_be_in_viewport(ratio=1)
        assert shown(page, "#map-face img", f"faces/{nearest}.png")
