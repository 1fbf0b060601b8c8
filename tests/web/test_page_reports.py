"""One press gives one summary, and a message leaves when it stops being true. In real Chromium."""

import re

import pytest
from helpers import orl_path, scene
from playwright.sync_api import expect


@pytest.fixture
def summary(page, user):
    user.go_to("People")
    return page.locator("#outcome .summary span")


def test_broken_faceless_and_crowded_photos_get_one_summary(page, user, server, summary, tmp_path):
    paths = [tmp_path / name for name in ("pair.png", "wall.png", "empty.jpg", "cut.pgm")]
    scene((22, 1, 2.6, 60, 80), (25, 1, 1.6, 420, 140)).save(paths[0])
    scene().save(paths[1])
    paths[2].touch()
    paths[3].write_bytes(orl_path(1, 1).read_bytes()[:500])
    user.enrol("Ada", *paths)
    expect(page.get_by_role("radio", name="Face 1")).to_be_focused()
    page.get_by_role("radio", name="Face 2").check()
    user.press("Enrol 2 photos")
    expect(summary).to_have_text(["Enrolled 1 photo of Ada, and skipped 3."])
    expect(summary).to_be_in_viewport(ratio=1)
    skips = page.locator("#outcome .notice", has_text="Skipped")
    expect(skips).to_contain_text(["empty.jpg", "cut.pgm", "wall.png"])
    expect(page.locator("#outcome")).not_to_contain_text("nobody")
    assert server.counts()["Ada"] == 1


def test_errors_are_kept_when_enrol_is_pressed_before_the_previews(page, user, summary, tmp_path):
    held = user.hold("recognize", times=1)
    (tmp_path / "empty.jpg").touch()
    user.enrol("Ada", tmp_path / "empty.jpg")
    expect(page.locator("#outcome progress")).to_be_visible()
    next(held).continue_()
    expect(summary).to_have_text(["No photo of Ada was enrolled."])
    expect(page.locator("#outcome .notice")).to_contain_text(["empty.jpg"])
    expect(page.get_by_label("Name", exact=True)).to_have_value("Ada")


def test_a_doubt_shows_its_own_photo_and_leaves_with_it(page, user, server, summary):
    user.enrol("s1", orl_path(2, 6), orl_path(1, 7))
    expect(summary).to_have_text(["Enrolled 2 photos of s1."])
    (doubted,) = [photo for photo in server.model().photos("s1") if photo.doubt]
    notice = page.locator("#outcome .notice", has_text=doubted.doubt)
    expect(notice.locator("img")).to_have_attribute("src", re.compile(rf"/{doubted.index}\.png"))

    user.serve(server.model().enroll("s9", orl_path(9, 6)), server)  # another 6.pgm
    expect(notice).to_be_visible()
    expect(summary).to_be_visible()
    server.model().move(doubted.id, "s2").save(server.path)
    expect(page.locator("#outcome .message")).to_have_count(0)


def test_a_confirmation_whose_answer_is_lost_is_reported_as_saved(page, user, server):
    page.route("**/api/confirm?*", lambda route: route.fetch() and route.abort())
    user.serve(server.model().enroll("s1", orl_path(2, 6)), server)
    page.goto(f"{server.url}#person=s1")
    user.press("Confirm 6.pgm")
    expect(page.locator("#outcome .summary")).to_contain_text("Confirmed that the photo shows s1.")
    assert not any(photo.doubt for photo in server.model().photos("s1"))


def test_a_name_that_is_nearly_taken_is_asked_about(user, server, summary):
    user.serve(server.model().enroll("Zoë", orl_path(32, 1)), server)
    for photo, choice, name in [(2, "Yes, Zoë", "Zoë"), (3, "No, zoe is someone else", "zoe")]:
        user.enrol("zoe", orl_path(32, photo))
        user.press(choice)
        expect(summary).to_have_text(f"Enrolled 1 photo of {name}.")
    assert (server.counts()["Zoë"], server.counts()["zoe"]) == (2, 1)


def test_moving_an_only_photo_says_that_its_person_goes(page, user, server, summary):
    user.serve(server.model().enroll("Ada", orl_path(2, 6)), server)
    page.locator("#gallery a", has_text="Ada").click()
    user.press("Move 6.pgm")
    expect(page.get_by_role("dialog")).to_contain_text("It is their only photo")
    user.answer("s2")
    expect(summary).to_contain_text("Ada has no other photo, and is no longer enrolled.")
    expect(page.locator("#person-view h1")).to_have_text("s2")
    user.press("Undo")
    expect(summary).to_contain_text("Undone: Moved the photo to s2.")
    assert server.counts()["Ada"] == 1


def test_health_offers_to_merge_two_names_of_one_person(page, user, server, summary):
    user.enrol("Ada", *(orl_path(2, photo) for photo in range(6, 11)))
    expect(page.locator("#health .duplicate")).to_contain_text(
        [re.compile("Ada and s2|s2 and Ada")]
    )
    user.press("Merge them")
    user.press("Keep Ada")
    expect(summary).to_have_text("Merged s2 into Ada.")
    expect(page.locator("#health .duplicate")).to_have_count(0)
    assert (server.counts()["Ada"], server.counts()["s2"]) == (10, 0)


def test_more_than_a_request_holds_is_sent_in_parts(page, user, server, summary):
    def lower_the_limit(route):
        route.fulfill(json=route.fetch().json() | {"upload_limit": 70_000})

    sent = []
    with page.expect_response("**/api/status?*"):
        page.route("**/api/status?*", lower_the_limit)
    page.on("request", lambda request: "/enroll" in request.url and sent.append(request))
    page.reload()
    user.enrol("Ada", *(orl_path(32, photo) for photo in range(1, 9)))  # of 10 kB each
    expect(summary).to_have_text(["Enrolled 8 photos of Ada."])
    assert (len(sent), server.counts()["Ada"]) == (3, 8)
    user.press("Undo")
    expect(summary).to_contain_text("Undone: Enrolled 8 photos of Ada.")
    assert server.counts()["Ada"] == 0
    page.unroute_all(behavior="ignoreErrors")


def test_saves_that_break_off_are_all_kept_under_their_own_names(page, user, server, summary):
    sent = []

    def lose(route):
        sent.append(route)
        route.abort() if len(sent) in (2, 3, 4) else route.continue_()

    page.route("**/api/enroll?*", lose)
    user.enrol("Ada", orl_path(32, 1), orl_path(33, 1))  # of one file name, so in two parts
    expect(summary).to_contain_text("Enrolled 1 photo of Ada. 1 photo of Ada was not saved.")
    expect(page.locator("#tray li")).to_contain_text(["Waits for Ada"])
    user.enrol("Bob", orl_path(35, 2))
    expect(summary).to_contain_text(["Bob was not saved", "Ada was not saved"])
    page.get_by_label("Name", exact=True).fill("Cy")
    user.choose(orl_path(36, 3))
    page.locator("#gallery a", has_text="s3").click()
    user.press("Add photos")
    page.get_by_role("button", name="Try again").last.click()
    expect(summary).to_contain_text(["Enrolled 1 photo of Ada.", "Bob was not saved"])
    user.press("Enrol 2 photos")
    expect(summary).to_have_text(["Enrolled 1 photo of Cy."])
    assert [server.counts()[name] for name in ("Ada", "Bob", "Cy", "s3")] == [2, 1, 1, 5]


def test_someone_elses_photos_under_a_name_are_asked_about_once(page, user, server, summary):
    user.enrol(" ", *(orl_path(32, photo) for photo in range(1, 6)))
    expect(summary).to_have_text("Type a name first.")
    page.get_by_label("Name", exact=True).fill("s1")
    for choice, total in [("Cancel", 5), ("Yes, it is s1", 10)]:
        user.press("Enrol 5 photos")
        expect(page.get_by_role("dialog")).to_contain_text("of the 5 photos")
        user.press(choice)
        expect(summary).to_contain_text("enrolled" if total == 5 else "Enrolled 5")
        assert server.counts()["s1"] == total
    assert not server.model().doubts


def test_reloading_with_a_camera_shot_waiting_asks_first(page, user):
    user.go_to("People")
    user.press("Use the camera")
    user.press("Take a photo")
    expect(page.get_by_alt_text("camera 1.jpg")).to_be_visible()
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
    expect(page.get_by_alt_text("camera 1.jpg")).to_be_visible()


def test_a_damaged_model_shows_only_the_error(page, user, server):
    sound = server.path.read_bytes()
    server.path.write_bytes(sound[:5000])
    for view in ("People", "Find", "Recognise"):
        user.go_to(view)
        expect(page.locator("#trouble")).to_contain_text(server.path.name)
        expect(page.locator("main > section:visible, #summary:visible")).to_have_count(0)
    server.path.write_bytes(sound)
    expect(page.get_by_text("Who is this?")).to_be_visible()
    expect(page.locator("#trouble")).to_be_hidden()
