"""The Groups view in real Chromium, against a real server."""

from helpers import copy_orl, orl_path, scene
from playwright.sync_api import expect

PEOPLE = {2: range(6, 11), 30: range(1, 5), 35: [1]}  # only s2 is enrolled


def test_a_group_is_weeded_and_named_and_no_slip_or_reload_loses_anything(
    page, user, server, album, tmp_path
):
    (server.album / "cut.jpg").write_text("broken")
    album(PEOPLE)
    user.go_to("Groups")
    titles, odd = page.locator("#grouped h2"), page.get_by_label("Include s30/2.pgm")
    expect(titles).to_have_text(["Group 1 5 · is this s2?", "Group 2 4"])
    expect(page.locator("#groups-status")).to_contain_text("2 groups in 10 photos, and 1 face in")
    expect(page.locator("#folder-notices")).to_contain_text("cut.jpg")

    # Playwright's own mouse never starts a drag.
    browser, box = (
        page.context.new_cdp_session(page),
        page.locator(".tile img").first.bounding_box(),
    )
    page.evaluate("addEventListener('dragstart', (event) => (dragged = !event.defaultPrevented))")
    for type, by in [("mousePressed", 0), ("mouseMoved", 10), ("mouseMoved", 200)]:
        where = {"x": box["x"] + 60 + by, "y": box["y"] + 60, "button": "left", "clickCount": 1}
        browser.send("Input.dispatchMouseEvent", {"type": type, **where})
    browser.send("Input.dispatchMouseEvent", {"type": "mouseReleased", **where})
    assert not page.evaluate("window.dragged")
    user.drag(orl_path(1, 1))
    expect(page.locator("#outcome")).to_contain_text("Nothing was added")

    odd.uncheck()
    expect(page.locator("#outcome")).to_contain_text("set aside")
    page.reload()
    expect(odd).not_to_be_checked()
    user.press("Name the 3 ticked")
    user.answer("  ")
    expect(page.get_by_role("dialog")).to_contain_text("Type a name first.")
    user.answer("<b>Ada</b>")
    expect(titles.last).to_have_text("<b>Ada</b> 4")
    model = server.model()
    assert sorted(each.path.stem for each in model.photos("<b>Ada</b>")) == ["1", "3", "4"]
    assert [(each.path.name, each.name) for each in model.rejections] == [("2.pgm", "<b>Ada</b>")]

    user.go_to("People")
    user.drag(tmp_path)
    expect(page.locator("#outcome")).to_contain_text("That folder holds no photos.")
    user.drag(copy_orl(tmp_path, [9], [6, 7]))
    expect(page.locator("#tray li")).to_have_count(2)
    user.press("Undo the last change")
    expect(page.locator("#summary")).to_contain_text("12 people")
    user.go_to("Groups")
    expect(page.get_by_role("button", name="Name the 3 ticked")).to_be_visible()


def test_a_group_is_refused_split_and_dismissed_for_good(page, user, server, album):
    album(PEOPLE)
    user.go_to("Groups")
    titles = page.locator("#grouped h2")
    user.press("Not s2")
    expect(titles).to_have_text(["Group 1 5", "Group 2 4"])
    split = page.get_by_role("region", name="Group 1").get_by_role("button", name="Split")
    split.click()
    expect(titles).to_have_count(3)
    page.reload()
    user.press("Undo the last change")
    expect(titles).to_have_text(["Group 1 5", "Group 2 4"])
    split.click()
    expect(titles).to_have_count(3)
    page.get_by_role("region", name="Group 2").get_by_role("button", name="Dismiss").press("Enter")
    expect(titles).to_have_count(2)
    expect(page.locator("h2:focus")).to_have_text("Group 3 4")
    page.get_by_role("region", name="Group 3").get_by_role("button", name="Dismiss").click()
    expect(titles).to_have_count(1)

    user.press("Show 1 face")
    page.get_by_label("Include s35/1.pgm").check()
    page.locator("#ungrouped").get_by_role("button", name="Name th").click()
    user.answer("Cy")
    expect(page.locator("#groups-status")).to_contain_text("0 faces in none")
    assert server.counts()["Cy"] == 1

    server.close()
    server.start(token="another-token-after-a-restart")
    expect(page.locator("#trouble")).to_contain_text("open the address")
    page.goto(f"{server.printed}#groups")
    expect(titles).to_have_count(1)
    assert page.url == f"{server.url}#groups"


def test_a_late_list_of_groups_does_not_tick_a_face_again(page, user, album):
    album(PEOPLE)
    user.go_to("Groups")
    first, second = (page.get_by_label(f"Include s30/{photo}.pgm") for photo in (1, 2))
    first.wait_for()
    lists = user.hold("folder/groups")
    first.uncheck()
    late = next(lists)
    answer, saves = late.fetch(), user.hold("reject")
    second.uncheck()
    with page.expect_request_finished(lambda request: "/groups" in request.url):
        late.fulfill(response=answer)
    next(saves).continue_()
    next(lists)
    expect(second).not_to_be_checked()


def test_the_copies_in_a_group_are_counted_and_not_listed(page, user, server, album):
    copy_orl(server.album, {"copies": 30}, range(1, 4))
    album({30: range(1, 5)})
    user.go_to("Groups")
    user.press("Name these 7")
    user.answer("Ada")
    expect(page.locator("#outcome .message")).to_contain_text(["4 photos of Ada, and skipped 3"])
    expect(page.locator("#outcome .message")).to_have_count(1)


def test_a_gallery_is_started_from_pairs_by_keyboard_on_a_phone(page, user, server, album):
    for photo in range(1, 5):
        sizes = (2.4, 1.9) if photo % 2 else (1.9, 2.4)  # so that their numbers swap
        pair = scene((2, photo, sizes[0], 50, 90), (30, photo, sizes[1], 370, 90))
        pair.save(server.album / f"{photo}.png")
    page.set_viewport_size({"width": 360, "height": 640})
    user.start_with_no_model(server)
    album()
    user.go_to("Groups")
    page.locator("#grouped h2").first.focus()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def name_next(name, tabs):
        user.settle()
        for key in ["Tab"] * tabs + ["Enter"]:
            page.keyboard.press(key)
        page.keyboard.type(f"{name}\n")

    name_next("Ada", 1)
    expect(page.get_by_role("heading", name="Ada 4")).to_be_focused()
    name_next("Ada", 2)
    expect(page.get_by_role("dialog")).to_contain_text("Another face is enrolled as Ada in 4 of")
    page.keyboard.press("Escape")
    expect(page.locator("#outcome")).to_contain_text("Nothing was enrolled.")
    name_next("Ben", 0)
    expect(page.get_by_role("heading", name="Ben 4")).to_be_focused()
    expect(page.locator("h2:focus")).to_be_in_viewport()
    assert server.counts() == {"Ada": 4, "Ben": 4}
    assert not server.model().doubts
    page.keyboard.press("Control+z")
    expect(page.get_by_role("heading", name="Group 2 4")).to_be_focused()
