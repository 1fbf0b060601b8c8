"""The Find view in real Chromium, against a real server."""

import shutil
from zipfile import ZipFile

from helpers import orl_face, scene
from PIL import Image
from playwright.sync_api import expect

import eigenfaces


def search(user, name):
    user.go_to("Find")
    user.page.get_by_label("Look for").select_option(name)
    status = user.page.locator("#find-status")
    expect(status).to_contain_text("Searched")
    return status


def test_an_untick_holds_and_confirming_takes_every_other_yes(page, user, server, album):
    for number in range(1, 31):  # more than are on show
        face = orl_face(2, 1 + number % 5).copy()
        face[0, number] ^= 1
        Image.fromarray(face).save(server.album / f"{number}.png")
    album({30: [1]})
    expect(search(user, "s2")).to_contain_text("30 yes, 1 unlikely")
    yes = page.get_by_role("region", name="Yes")
    expect(yes.get_by_role("button", name="Confirm all 30")).to_be_visible()
    first = yes.get_by_role("checkbox").first
    label = first.get_attribute("aria-label")
    first.uncheck()
    expect(page.locator("#find-status")).to_contain_text("29 yes, 1 you said no")
    expect(first).to_be_focused()
    expect(yes.get_by_role("button", name="Confirm the 29 ticked")).to_be_visible()

    page.reload()
    expect(page.get_by_role("region", name="You said no").get_by_label(label)).not_to_be_checked()
    user.press("Confirm all 29")
    expect(page.locator("#outcome")).to_contain_text("Enrolled 29 photos of s2.")
    user.go_to("People")
    page.locator("#gallery a", has_text="34 photos").click()
    user.press("Undo")
    expect(page.locator("#person-count")).to_have_text("5 photos")

    user.go_to("Find")
    page.get_by_label(label).check()
    expect(page.locator("#find-status")).to_contain_text("30 yes")
    assert not server.model().rejections
    page.get_by_label("Include s30/1.pgm").check()
    page.get_by_role("region", name="Unlikely").get_by_role("button", name="Confirm").click()
    expect(page.locator("#outcome")).to_contain_text("Enrolled 1 photo of s2.")


def test_only_those_under_probably_that_are_picked_are_acted_on(page, user, server, album, guess):
    photo, name = guess
    shutil.copy(photo, server.album)
    album()
    search(user, name)
    probably = page.get_by_role("region", name="Probably")
    expect(probably.get_by_role("checkbox")).not_to_be_checked()
    expect(probably.get_by_role("button", name="Confirm")).to_have_count(0)
    probably.get_by_role("checkbox").check()
    user.press(f"Not {name}")
    expect(page.locator("#find-status")).to_contain_text("1 you said no")
    assert [each.name for each in server.model().rejections] == [name]


def test_a_found_face_is_opened_downloaded_and_tagged(page, user, server, album, tmp_path):
    scene((2, 1, 2, 200, 100)).save(alone := tmp_path / "alone.png")
    scene((25, 1, 2.6, 60, 80), (2, 1, 1.7, 420, 140)).save(pair := server.album / "pair.png")
    server.path.unlink()
    user.serve(eigenfaces.enroll_into(server.path, "Ada", alone, create=True).model, server)
    album()
    page.set_viewport_size({"width": 360, "height": 500})
    search(user, "Ada")
    tile = page.locator("#found .tile").first
    tile.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    tile.click()
    expect(page.locator(".box.marked")).to_have_text("2 Ada")
    page.go_back()
    expect(tile).to_be_focused()
    assert page.evaluate("scrollY") == top > 0

    with page.expect_download() as download:
        page.get_by_role("link", name="Download the photos").click()
    assert download.value.suggested_filename == "Ada.zip"
    with ZipFile(download.value.path()) as archive:
        assert archive.read("pair.png") == pair.read_bytes()

    user.press("Write tags…")
    expect(page.get_by_role("dialog")).to_contain_text("1 name to be added")
    assert not pair.with_suffix(".png.xmp").exists()
    user.press("Write the tags")
    expect(page.locator("#outcome")).to_contain_text("1 name added")
    assert "Ada" in pair.with_suffix(".png.xmp").read_text()
