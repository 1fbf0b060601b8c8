"""What the user says of a face holds, and the page says what was stored. In real Chromium."""

import pytest
from helpers import orl_path
from playwright.sync_api import expect


@pytest.fixture
def answer(page):
    return page.locator("#results h2")


@pytest.fixture
def report(page):
    return page.locator("#outcome")


def settle(page):
    expect(page.locator("#probe-status")).to_contain_text("1 face in 1 photo")


def test_yes_enrols_a_guess_and_the_keyboard_undoes_it(page, user, server, guess, answer):
    photo, name = guess
    user.choose(photo)
    expect(answer).to_have_text(f"Probably {name}")
    expect(page.locator("#probe-status")).to_have_text("1 face in 1 photo, 1 to confirm.")
    page.get_by_role("button", name="Yes").press("Enter")
    expect(answer).to_have_text(name)
    expect(page.locator(":focus")).to_have_text("Wrong name?")
    assert [each.path.name for each in server.model().photos(name)[5:]] == [photo.name]
    user.settle()
    page.keyboard.press("Control+z")
    expect(answer).to_have_text(f"Probably {name}")
    assert server.counts()[name] == 5


def test_a_no_outlasts_the_slider_a_new_name_and_a_reload(page, user, server, guess, answer):
    photo, name = guess
    user.choose(photo)
    page.get_by_role("button", name="No", exact=True).dblclick()
    expect(answer).to_have_text("Unknown")
    expect(page.get_by_role("dialog")).to_have_count(0)
    user.press("Undo")
    expect(answer).to_have_text(f"Probably {name}")
    user.press("No")
    expect(answer).to_have_text("Unknown")
    expect(page.locator(":focus")).to_have_text("Name this face")
    assert [each.name for each in server.model().rejections] == [name]

    with page.expect_response("**/api/recognize?*far=0.1*"):
        page.get_by_label("How readily to give names").press("End")
    settle(page)
    expect(answer).to_have_text("Unknown")

    firm = server.model().rename(name, "Ada").refit(far=0.1)
    assert firm.without_rejections(firm.rejections).recognize(photo)[0].name == "Ada"
    firm.save(server.path)
    page.reload()
    user.choose(photo)
    expect(page.locator("#results")).to_contain_text("You said that this is not Ada")
    expect(answer).to_have_text("Unknown")

    user.press("Name this face")
    expect(page.locator("#suggestions")).not_to_contain_text("Ada")
    user.answer("Ada")
    expect(answer).to_have_text("Ada")


def test_presses_during_a_yes_do_nothing(page, user, server, guess, answer, report):
    (photo, name), held = guess, user.hold("enroll")
    user.choose(photo)
    page.get_by_role("button", name="Yes").dblclick()
    save = next(held)
    for label in ("No", "Yes, it’s them"):
        page.get_by_role("button", name=label, exact=True).click(force=True)
    expect(answer).to_have_text(f"Probably {name}")
    save.continue_()
    expect(report.locator(".summary span")).to_have_text([f"Enrolled 1 photo of {name}."])
    expect(answer).to_have_text(name)
    user.settle()  # a second request would be held, and keep the page busy
    assert (server.counts()[name], server.model().rejections) == (6, ())


def test_nobody_i_know_holds_until_it_is_taken_back(page, user, server, answer, album):
    model = server.model()
    photos = (orl_path(person, 6) for person in range(1, 13))
    user.choose(next(photo for photo in photos if model.recognize(photo)[0].name))
    user.press("Wrong name?")
    user.press("Nobody I know")
    expect(answer).to_have_text("Unknown")
    assert [each.name for each in server.model().rejections] == [None]
    user.go_to("People")
    page.get_by_role("link", name="1 face that you turned down").click()
    expect(page.locator("#rejected h2")).to_have_text("Set aside")
    expect(page.locator("#rejected img")).to_have_count(0)
    album({person: [6] for person in range(1, 13)})
    expect(page.locator("#rejected img")).to_be_visible()
    user.press("Take back 6.pgm")
    expect(page.locator("#rejected-count")).to_have_text("You have turned down no face.")
    assert not server.model().rejections


def test_nobody_i_know_removes_an_enrolled_face_until_it_is_undone(user, server, answer, report):
    user.choose(orl_path(3, 1))
    user.press("Wrong name?")
    user.press("Nobody I know")
    expect(report).to_contain_text("This is set aside")
    expect(answer).to_have_text("Unknown")
    assert server.counts()["s3"] == 4
    user.press("Undo")
    expect(report).to_contain_text("Undone: ")
    expect(answer).to_have_text("s3")
    assert not server.model().rejections
    assert server.counts()["s3"] == 5


def test_a_name_that_could_not_be_saved_is_kept(page, user, server, answer, report):
    user.choose(orl_path(32, 1))
    settle(page)
    server.close()
    page.locator("#results .box").click()
    user.answer("Ada")
    expect(report).to_contain_text("1 photo of Ada was not saved. The server did not answer.")
    server.start()
    expect(page.locator("#trouble")).to_be_hidden()
    settle(page)
    page.locator("#results .box").click()
    expect(page.get_by_label("Name, new or known")).to_have_value("Ada")
    user.press("Cancel")
    user.press("Try again")
    expect(answer).to_have_text("Ada")
    expect(report).not_to_contain_text("not saved")
    assert server.counts()["Ada"] == 1
